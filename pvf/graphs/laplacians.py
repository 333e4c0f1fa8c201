"""The three Laplacians of a graph with weights W and diagonal degree matrix D."""

import numpy as np
from scipy import sparse

from pvf._inputs.checks import Array
from pvf.graphs.graph import Graph, GraphLike, as_graph

KINDS = ("combinatorial", "normalized", "random_walk")


def laplacian(graph: GraphLike, kind: str = "combinatorial") -> sparse.csr_array:
    """The sparse matrix L = D − W, D^(−1/2) L D^(−1/2), or D⁻¹L = I − P.

    `kind` is "combinatorial", "normalized" or "random_walk", in that order. An
    isolated vertex has a row of zeros in all three.

    >>> laplacian([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).toarray()
    array([[ 1., -1.,  0.],
           [-1.,  2., -1.],
           [ 0., -1.,  1.]])
    """
    if kind not in KINDS:
        raise ValueError(f"the Laplacian must be one of {KINDS}, not {kind!r}")
    graph = as_graph(graph)
    if graph.weights.data.max(initial=0) > 1e307 / len(graph):
        raise ValueError("the weights are so large that sums overflow; scale them down")
    # A self-loop cancels in D − W. Dropping it first spares the light edges beside it.
    edges = graph.weights - sparse.diags_array(graph.weights.diagonal())
    operator = (sparse.diags_array(edges.sum(axis=1)) - edges).tocsr()
    if kind == "combinatorial":
        return operator
    mass = masses(graph)
    rows = np.repeat(np.arange(len(graph)), np.diff(operator.indptr))
    if kind == "normalized":
        root = np.sqrt(mass)
        # In turn, since a product of tiny roots loses digits; in order, for symmetry.
        ends = root[rows], root[operator.indices]
        operator.data = operator.data / np.maximum(*ends) / np.minimum(*ends)
    else:
        operator.data /= mass[rows]
    return operator


def masses(graph: Graph) -> Array:
    """The diagonal of D, with 1 for an isolated vertex so that D has an inverse."""
    return np.where(graph.degrees > 0, graph.degrees, 1.0)
