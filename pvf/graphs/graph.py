"""The weighted, undirected graph that every basis is built on."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from pvf._inputs.checks import (
    Array,
    as_ids,
    as_numbers,
    as_points,
    find,
    refuse,
    refuse_mask,
)

# A Graph, a networkx graph, a SciPy sparse matrix or a dense array
GraphLike: TypeAlias = Any


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Graph:
    """Symmetric, non-negative `weights` between vertices that stand for `states`.

    `states` are ids, points or any labels. They default to the labels of a networkx
    graph, or else to 0, 1, 2, ... Optional `coordinates` place the vertices in space.
    Ids run below `n_states`, which may count states that the graph has never met.

    >>> path = Graph([[0, 1, 0], [1, 0, 2], [0, 2, 0]])
    >>> path, path.degrees
    (Graph(3 vertices, 2 edges), array([1., 3., 2.]))
    """

    weights: sparse.csr_array
    states: Array
    coordinates: Array | None
    n_states: int | None

    def __init__(
        self,
        weights: Any,
        states: Any = None,
        coordinates: Any = None,
        n_states: int | None = None,
    ) -> None:
        given, weights = weights, _symmetric(as_weights(weights))
        size = weights.shape[0]
        states = own_states(given, size) if states is None else np.array(states)
        if coordinates is not None:
            coordinates = as_points("coordinates", coordinates).copy()
        for name, rows in ("states", states), ("coordinates", coordinates):
            if rows is not None and len(rows) != size:
                raise ValueError(f"{size} vertices need {size} {name}, not {len(rows)}")
        if states.ndim == 1 and states.dtype.kind in "iu":
            states = as_ids("states", states, n_states)
            n_states = n_states or int(states.max()) + 1
            ids = np.sort(states)
            if (repeated := ids[1:][ids[1:] == ids[:-1]]).size:
                raise ValueError(f"state {repeated[0]} has two vertices; give it one")
        vars(self).update(
            weights=weights, states=states, coordinates=coordinates, n_states=n_states
        )

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        edges = sparse.triu(self.weights).nnz
        return f"{type(self).__name__}({len(self)} vertices, {edges} edges)"

    @cached_property
    def degrees(self) -> Array:
        """The row sums of the weights. A self-loop counts once."""
        return self.weights.sum(axis=1)

    def reweighted(self, weights: Any) -> "Graph":
        """The same vertices, and all else that the graph knows, with new weights."""
        plain = Graph(weights, self.states, self.coordinates, self.n_states)
        graph = object.__new__(type(self))
        vars(graph).update(vars(self) | vars(plain))
        vars(graph).pop("degrees", None)
        return graph

    def index(self, states: Any) -> Array:
        """The vertex of each state, or -1 for an id that the graph has never met.

        A graph of labels takes labels, or vertex numbers if no label is a number.
        """
        if self.n_states is not None:
            ids, vertices = self._ascending
            places = find(ids, as_ids("states", states, self.n_states))
            return np.where(places < 0, -1, vertices[places])
        if isinstance(states, str | tuple) and _hashable(states) in self._vertex_of:
            raise TypeError(f"give a batch of labels, such as [{states!r}], not one")
        refuse_mask("states", states := list(states))
        try:
            return np.array([self._vertex_of[_hashable(s)] for s in states], int)
        except KeyError as error:
            raise ValueError(f"the graph has no vertex labelled {error}") from None

    def interpolate(self, vectors: Array, states: Any) -> Array:
        """The rows of `vectors` at `states`; zeros for a state never met."""
        vertices = self.index(states)
        rows = vectors[vertices]
        rows[vertices < 0] = 0
        return rows

    @cached_property
    def _ascending(self) -> tuple[Array, Array]:
        return np.sort(self.states), np.argsort(self.states)

    @cached_property
    def _vertex_of(self) -> dict[Any, int]:
        labels = self.states.tolist() if self.states.ndim == 1 else self.states
        vertex_of = {_hashable(label): vertex for vertex, label in enumerate(labels)}
        if not any(isinstance(label, Real) for label in vertex_of):
            vertex_of |= {vertex: vertex for vertex in range(len(self))}
        return vertex_of


def as_graph(graph: GraphLike) -> Graph:
    """A `Graph` from any of the accepted forms. Node labels become its states."""
    return graph if isinstance(graph, Graph) else Graph(graph)


def as_weights(graph: GraphLike) -> sparse.csr_array:
    """A new square matrix of finite, non-negative weights, not always symmetric."""
    if isinstance(graph, Graph):
        return graph.weights.copy()
    if hasattr(graph, "adjacency"):
        graph = _networkx_weights(graph)
    listed = isinstance(graph, list | tuple) or hasattr(graph, "__array__")
    if not listed and not sparse.issparse(graph):
        raise TypeError(
            f"expected a graph or a matrix, not a {type(graph).__name__}; use a grid "
            f"world's .graph, or pvf.transition_graph(samples)"
        )
    matrix = graph if sparse.issparse(graph) else as_numbers("weights", graph)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
        raise ValueError(
            f"a graph needs a square matrix of weights with at least one vertex, "
            f"not one of shape {matrix.shape}"
        )
    if np.iscomplexobj(matrix):
        raise TypeError("weights must be real numbers, but they are complex")
    # Floats first: duplicate entries of a narrow type would overflow when summed.
    weights = sparse.csr_array(matrix.astype(float))
    weights.sum_duplicates()
    weights.eliminate_zeros()
    wrong = ~np.isfinite(weights.data) | (weights.data < 0)
    if wrong.any():
        row, column = (axis[wrong.argmax()] for axis in weights.tocoo().coords)
        raise ValueError(
            f"weights[{row}, {column}] is {weights[row, column]}, but weights must be "
            f"finite and not negative"
        )
    return weights


def as_transitions(transitions: Any) -> sparse.csr_array:
    """A Markov chain's matrix P. A row may sum to less than 1, where episodes end."""
    walk = as_weights(transitions)
    totals = walk.sum(axis=1)
    rule = "probabilities cannot exceed 1 in all; divide each row by its sum"
    refuse("the sum of transitions", totals, totals > 1 + 1e-6, rule)
    return walk


def own_states(graph: GraphLike, size: int) -> Array:
    """What a graph calls its vertices. A matrix only numbers them."""
    if isinstance(graph, Graph):
        return graph.states
    if not hasattr(graph, "adjacency"):
        return np.arange(size)
    labels = np.fromiter(graph, dtype=object)
    are_ids = all(isinstance(v, int | np.integer) and 0 <= v < 2**53 for v in labels)
    return labels.astype(np.int64) if are_ids else labels


def _symmetric(weights: sparse.csr_array) -> sparse.csr_array:
    """Forgive an asymmetry that is only rounding, and refuse any other."""
    transpose = weights.T.tocsr()
    gap = abs(weights - transpose)
    if not gap.nnz:
        return weights
    rows, columns = (gap > 1e-10 * weights).nonzero()
    if len(rows):
        row, column = rows[0], columns[0]
        raise ValueError(
            f"weights must be symmetric, but weights[{row}, {column}] is "
            f"{weights[row, column]} and weights[{column}, {row}] is "
            f"{weights[column, row]}; pass (W + W.T) / 2 to ignore direction, or use "
            f"pvf.directed_graph to respect it"
        )
    return weights.maximum(transpose)


def _networkx_weights(graph: Any) -> sparse.coo_array:
    """Read a networkx graph in its node order, without importing networkx."""
    vertex_of = {label: vertex for vertex, label in enumerate(graph)}
    edges = [
        (vertex_of[start], vertex_of[end], weight)
        for start, end, weight in graph.edges(data="weight", default=1)
    ]
    if not graph.is_directed():
        edges += [(end, start, weight) for start, end, weight in edges if start != end]
    starts, ends, weights = np.array(edges, dtype=float).reshape(-1, 3).T
    places = starts.astype(int), ends.astype(int)
    return sparse.coo_array((weights, places), shape=(len(graph), len(graph)))


def _hashable(label: Any) -> Any:
    nested = isinstance(label, np.ndarray | list | tuple)
    return tuple(map(_hashable, label)) if nested else label
