"""The representation step of RPI: from samples to a graph to its eigenvectors."""

from math import isqrt

import numpy as np

from pvf._inputs.checks import Array, check_count
from pvf.bases.eigen import Eigenbasis, eigenbasis
from pvf.graphs.neighbors import farthest_points, knn_graph
from pvf.graphs.transitions import transition_graph
from pvf.samples import Samples, check_samples

LANDMARKS = 1000
LANDMARKS_PER_FEATURE = 10
NEIGHBORS = 15


def learn_basis(samples: Samples, k: int, laplacian: str | None = None) -> Eigenbasis:
    """The k smoothest eigenvectors of the graph that the samples trace out.

    Ids give the transition graph, and by default its combinatorial Laplacian. Points
    are scaled to a unit box and thinned to evenly spread landmarks. These give a
    neighbour graph, and by default its random walk.

    >>> from pvf import chain, collect
    >>> learn_basis(collect(chain(5, rewards={}), 1000, seed=0), k=3)
    Eigenbasis(3 functions on 5 vertices)
    """
    if check_samples(samples).finite:
        return eigenbasis(transition_graph(samples), k, laplacian or "combinatorial")
    points, _, _ = samples.indexed()
    scale = _sides(points)
    count = max(LANDMARKS, LANDMARKS_PER_FEATURE * check_count("k", k))
    landmarks = points[farthest_points(points / scale, count)]
    # Few points get few neighbours, since a complete graph has no shape.
    graph = knn_graph(landmarks, min(NEIGHBORS, isqrt(len(landmarks))), scale=scale)
    return eigenbasis(graph, k, laplacian or "random_walk")


def _sides(points: Array) -> Array:
    """The sides of the points' box. One that is only rounding must not be magnified."""
    sides, sizes = np.ptp(points, axis=0), np.abs(points).max(axis=0)
    return np.where(sides > 1e-12 * sizes, sides, np.maximum(sizes, 1))
