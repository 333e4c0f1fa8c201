"""Proto-value functions: the smoothest eigenvectors of a graph's Laplacian."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pvf._inputs.checks import Array, check_count
from pvf.bases.basis import Basis, GraphBasis
from pvf.bases.nystrom import Nystrom
from pvf.bases.spectrum import smallest_eigenpairs
from pvf.graphs.graph import GraphLike, as_graph
from pvf.graphs.neighbors import NeighborGraph


@dataclass(frozen=True, eq=False, repr=False)
class Eigenbasis(GraphBasis):
    """Eigenvectors of `laplacian` in the columns of `vectors`, smoothest first."""

    eigenvalues: Array
    laplacian: str

    def __call__(self, states: Any) -> Array:
        """The features of a batch of states; by Nyström, on a graph of points."""
        return self._extension(states)

    def first(self, k: int) -> "Eigenbasis":
        """The k smoothest eigenvectors, as a basis."""
        vectors = super().first(k).vectors
        return Eigenbasis(self.graph, vectors, self.eigenvalues[:k], self.laplacian)

    @cached_property
    def _extension(self) -> Basis:
        if isinstance(self.graph, NeighborGraph):
            return Nystrom(self.graph, self.vectors, self.eigenvalues, self.laplacian)
        return GraphBasis(self.graph, self.vectors)


def eigenbasis(
    graph: GraphLike, k: int, laplacian: str = "combinatorial"
) -> Eigenbasis:
    """The k solutions of Lφ = λφ with the smallest λ, from φ₀ on.

    `laplacian` is "combinatorial", "normalized" or "random_walk". The vectors are
    orthonormal; for the walk, in the inner product weighted by the degrees. Their
    signs, and their directions inside a repeated eigenvalue, depend on the graph
    alone, so the vectors for k are the first k of any larger request.

    >>> basis = eigenbasis([[0, 1, 0], [1, 0, 1], [0, 1, 0]], k=2)
    >>> basis.eigenvalues.round(6)
    array([0., 1.])
    >>> basis([0, 2]).round(3)
    array([[ 0.577,  0.707],
           [ 0.577, -0.707]])
    """
    graph = as_graph(graph)
    if check_count("k", k) > len(graph):
        raise ValueError(
            f"k is {k}, but the graph has only {len(graph)} vertices and so only that "
            f"many eigenvectors; lower k or collect more states"
        )
    eigenvalues, vectors = smallest_eigenpairs(graph, int(k), laplacian)
    return Eigenbasis(graph, vectors, eigenvalues, laplacian)
