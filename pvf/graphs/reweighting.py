"""Reward-adapted weights: equation 4 of Johns, Osentoski and Mahadevan (2007)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pvf._inputs.checks import (
    Array,
    as_numbers,
    check_positive,
    check_probability,
    refuse,
)
from pvf.graphs.graph import Graph, GraphLike, as_graph

FAINT = 1e-9  # an eigensolver can barely tell a lighter edge from none
LARGEST_EXPONENT = 230  # exp(−230) is 1e-100


def reward_adapted(
    graph: GraphLike,
    values: ArrayLike,
    sigma1: float = np.inf,
    sigma2: float = np.inf,
    f: Callable[[Array, Array], ArrayLike] = lambda here, there: abs(here - there),
    *,
    floor: float = 0.0,
) -> Graph:
    """Multiply the weight of each edge by exp(−dist(i, j)²/σ₁ − f(Vᵢ, Vⱼ)/σ₂).

    `values` has one V for each vertex, and `f` takes two arrays of them. Distances come
    from the graph's coordinates, or are 1 if it has none. If every factor would be
    under 1e-100, all are scaled up alike, which changes no eigenvector's shape.

    Small σs can all but cut the graph into pieces, so that its eigenvectors hang on
    weights lost to rounding. That is refused. With a `floor` such as 1e-6, no factor
    falls below that share of the largest, and every σ can be used.

    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> reward_adapted(path, [0, 0, 1], sigma2=1).degrees.round(3)
    array([1.   , 1.368, 0.368])
    """
    graph, values = as_graph(graph), as_numbers("values", values)
    sigmas = check_positive("sigma1", sigma1), check_positive("sigma2", sigma2)
    floor = check_probability("floor", floor)
    if values.shape != (len(graph),):
        raise ValueError(
            f"values must have shape ({len(graph)},), one for each vertex, not "
            f"{values.shape}; for values by state id, pass values[graph.states]"
        )
    edges = graph.weights.tocoo(copy=True)
    if not edges.nnz:
        return graph
    here, there = edges.coords
    gaps = as_numbers("f", f(values[here], values[there]))
    if gaps.shape != here.shape or not np.allclose(
        gaps, np.asarray(f(values[there], values[here])), atol=0
    ):
        raise ValueError("f(a, b) must give a number for each pair, and equal f(b, a)")
    refuse("f", gaps, gaps < 0, "f may not be negative")
    squares = np.ones(edges.nnz)
    if graph.coordinates is not None:
        squares = ((graph.coordinates[here] - graph.coordinates[there]) ** 2).sum(1)

    # Set aside what all edges share, or a huge dist²/σ₁ would swallow the other term.
    terms = list(zip((squares, gaps), sigmas, strict=True))
    with np.errstate(over="ignore"):
        shared = sum(term.min() / sigma for term, sigma in terms)
        exponents = sum((term - term.min()) / sigma for term, sigma in terms)
    exponents = np.nan_to_num(exponents)
    factors = np.exp(-(exponents - exponents.min()).clip(max=LARGEST_EXPONENT))
    factors = factors.clip(min=floor)
    _refuse_if_shattered(edges, factors >= FAINT)
    edges.data *= factors * np.exp(-min(shared + exponents.min(), LARGEST_EXPONENT))
    return graph.reweighted(edges)


def _refuse_if_shattered(edges: sparse.coo_array, firm: Array) -> None:
    """One faint cut is safe: its eigenvector is a step, however faint the cut is.

    With two, their order hangs on the faint weights, and so does a lone vertex's value.
    """
    strong = sparse.coo_array((edges.data * firm, edges.coords), edges.shape) > 0
    pieces = connected_components(strong)[0]
    stranded = np.setdiff1d(edges.row, edges.row[firm])
    if len(stranded) or pieces > connected_components(edges)[0] + 1:
        raise ValueError(
            f"sigma1 or sigma2 is so small that weights underflow: the graph falls "
            f"into {pieces} pieces, and rounding would decide its eigenvectors; raise "
            f"the sigmas, or pass floor=1e-6 to keep the pieces joined"
        )
