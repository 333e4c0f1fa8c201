"""Cuts, and the Cheeger constant: the least conductance of any cut.

The conductance h(S) of a set is the weight of the edges ∂S that leave it, divided by
the volume of the smaller side, or 0 if none leaves. A volume is a sum of degrees.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pvf._inputs.checks import Array, as_numbers
from pvf.graphs.graph import Graph, GraphLike, as_graph

MOST_VERTICES = 24
TIE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Cut:
    """A set S and its `conductance`. `inside` is true at the vertices of S."""

    inside: Array
    conductance: float

    def __repr__(self) -> str:
        sides = f"{self.inside.sum()} | {(~self.inside).sum()} vertices"
        return f"{type(self).__name__}({sides}, conductance={self.conductance:.4g})"


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Cut):
    """The best of the sets `order[: i + 1]`, whose conductances are `profile[i]`."""

    order: Array
    profile: Array


def conductance(graph: GraphLike, members: Any) -> float:
    """The conductance of a set, given as its states or as a mask over the vertices.

    >>> conductance([[0, 1, 0], [1, 0, 3], [0, 3, 2]], [0, 1])
    0.6
    """
    graph, members = as_cuttable(graph), list(members)
    if members and all(isinstance(member, bool | np.bool_) for member in members):
        inside = np.array(members)
    else:
        vertices = graph.index(members)
        if (vertices < 0).any():
            raise ValueError(f"the graph has no state {members[vertices.argmin()]}")
        inside = np.isin(np.arange(len(graph)), vertices)
        if len(members) == len(graph) > 2 >= inside.sum():
            raise ValueError("these look like a mask of numbers; give it as booleans")
    if len(inside) != len(graph) or inside.all() or not inside.any():
        raise ValueError(
            f"a cut must divide the graph's {len(graph)} vertices into two sides, but "
            f"this set holds {inside.sum()} of {len(inside)}"
        )
    return float(_conductances(graph.weights, inside[None])[0])


def cheeger_constant(graph: GraphLike) -> float:
    """The exact Cheeger constant, for a disconnected graph or up to 24 vertices.

    >>> cheeger_constant(np.ones((6, 6)) - np.eye(6))
    0.6
    """
    return cheeger_cut(graph).conductance


def cheeger_cut(graph: GraphLike) -> Cut:
    """A cut of least conductance, found by trying all 2ⁿ⁻¹ − 1."""
    graph = as_cuttable(graph)
    count, components = connected_components(graph.weights)
    if count > 1:
        return Cut(components == 0, 0.0)
    if len(graph) > MOST_VERTICES:
        raise ValueError(
            f"the exact constant tries every cut, so it takes at most {MOST_VERTICES} "
            f"vertices, not {len(graph)}; sweep_cut(graph).conductance bounds it above"
        )
    # Each number stands for the set of its bits. The last vertex stays outside.
    bits = 1 << np.arange(len(graph), dtype=np.int32)
    sets, weights = np.arange(1, bits[-1], dtype=np.int32), graph.weights.toarray()
    batches = np.array_split(sets[:, None], 1 + len(sets) // 2048)
    ratios = np.concatenate([_conductances(weights, b & bits > 0) for b in batches])
    return Cut(sets[_first_least(ratios)] & bits > 0, float(ratios.min()))


def sweep(graph: GraphLike, scores: ArrayLike) -> Sweep:
    """Sort the vertices by `scores`, and find the best place to split that order.

    Scores closer than 1e-9 of their range count as equal, and go in vertex order.
    """
    graph, scores = as_cuttable(graph), as_numbers("scores", scores)
    if scores.shape != (len(graph),):
        raise ValueError(f"scores must have shape ({len(graph)},), not {scores.shape}")
    order = np.argsort(scores)
    levels = np.cumsum(np.diff(scores[order]) > TIE * np.ptp(scores))
    order = order[np.lexsort((order, np.append(0, levels)))]

    # An edge between places i < j of the order leaves the sets i to j − 1.
    edges = sparse.triu(graph.weights[order][:, order], k=1, format="coo")
    boundaries = _range_sums(edges.row, edges.col, edges.data, len(graph) - 1)
    degrees = graph.degrees[order]
    profile = _ratio(boundaries, degrees.cumsum()[:-1], degrees[::-1].cumsum()[-2::-1])
    best = _first_least(profile)
    return Sweep(np.argsort(order) <= best, float(profile[best]), order, profile)


def as_cuttable(graph: GraphLike) -> Graph:
    """A `Graph` with a vertex for each side of a cut."""
    graph = as_graph(graph)
    if len(graph) < 2:
        raise ValueError("a graph of one vertex has no cut; give it at least two")
    return graph


def _conductances(weights: Any, sets: Array) -> Array:
    """The conductance of each row x of `sets`, from |∂S| = xᵀW(1 − x)."""
    inside, outside, degrees = 1.0 * sets, 1.0 * ~sets, weights.sum(axis=1)
    boundaries = np.vecdot(inside @ weights, outside)
    return _ratio(boundaries, inside @ degrees, outside @ degrees)


def _ratio(boundaries: Array, volumes: Array, others: Array) -> Array:
    return boundaries / np.where(boundaries > 0, np.minimum(volumes, others), 1)


def _first_least(ratios: Array) -> int:
    return int(np.argmax(ratios <= (1 + TIE) * ratios.min()))


def _range_sums(starts: Array, stops: Array, weights: Array, size: int) -> Array:
    """At each place, the total weight of the ranges [start, stop) that hold it.

    A running sum of +w and −w would lose a light bottleneck to rounding. So each range
    is split into blocks of 1, 2, 4, ... places, and nothing is ever subtracted.
    """
    totals, blocks = np.zeros(size), np.arange(size)
    while len(weights):
        totals += np.bincount(starts, weights * (starts % 2), size)[blocks]
        totals += np.bincount(stops - 1, weights * (stops % 2), size)[blocks]
        starts, stops, blocks = (starts + 1) // 2, stops // 2, blocks // 2
        left = starts < stops
        starts, stops, weights = starts[left], stops[left], weights[left]
    return totals
