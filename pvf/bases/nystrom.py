"""The Nyström extension: an eigenvector's value at a point that is not a vertex.

Join x to the landmarks with weights wⱼ, let d(x) = Σ wⱼ, and solve the new row of
Lφ = λφ for φ(x):

    combinatorial   Σ wⱼ φⱼ / d(x)        / (1 − λ/d(x))
    normalized      Σ wⱼ φⱼ / √(d(x) dⱼ)  / (1 − λ)
    random walk     Σ wⱼ φⱼ / d(x)        / (1 − λ)

Each is a local mean, times a gain that restores what averaging took away. To make the
second a true mean, its √d(x) is replaced by Σ wⱼ/√dⱼ, which is the same where degrees
are equal. Otherwise the ripple of d(x) between landmarks would show in every φ.

Two things spoil this estimate. The gain has a pole. And at a landmark the wⱼ are not
quite the graph's own row, which has no self-loop, was made symmetric and may have
been reweighted. So the gain is limited, and what the estimate misses at the landmarks
is interpolated and added back.
"""

from typing import Any

import numpy as np
from scipy import sparse

from pvf._inputs.checks import Array
from pvf.graphs.neighbors import NeighborGraph

LARGEST_GAIN = 2.0


class Nystrom:
    """Eigenvectors as continuous, bounded functions that are exact at the landmarks.

    >>> from pvf.graphs.neighbors import knn_graph
    >>> pair = knn_graph([[0], [1]], neighbors=1)
    >>> extend = Nystrom(pair, np.array([[1], [-1]]), np.array([2]), "random_walk")
    >>> extend([[0], [0.25], [0.5]]).round(3)
    array([[1. ],
           [0.8],
           [0. ]])
    """

    def __init__(
        self, graph: NeighborGraph, vectors: Array, eigenvalues: Array, laplacian: str
    ) -> None:
        self.graph, self.eigenvalues, self.laplacian = graph, eigenvalues, laplacian
        weights, _ = graph.links(graph.states)
        degrees = weights.sum(axis=1)
        self.tilt = degrees**-0.5 if laplacian == "normalized" else np.ones(len(graph))
        self.tilted = np.ascontiguousarray(self.tilt[:, None] * vectors)
        self.missed = np.ascontiguousarray(vectors - self.estimate(weights))

    def __call__(self, states: Any) -> Array:
        """The eigenvectors at a batch of points, one row each."""
        return self.graph.extend(self._corrected, states)

    def estimate(self, weights: sparse.csr_array) -> Array:
        """The formulas alone, for points joined to the landmarks by `weights`."""
        totals = (weights @ self.tilt)[:, None]
        degrees = totals if self.laplacian == "combinatorial" else 1
        return weights @ self.tilted / totals * _gain(1 - self.eigenvalues / degrees)

    def _corrected(self, weights: sparse.csr_array, shares: sparse.csr_array) -> Array:
        return self.estimate(weights) + shares @ self.missed


def _gain(kept: Array) -> Array:
    """1 / `kept` up to the largest gain, then falling to zero at the pole and beyond.

    A mean that keeps nothing of an eigenvector has nothing to say about it.
    """
    return kept.clip(min=0) / kept.clip(min=1 / LARGEST_GAIN) ** 2
