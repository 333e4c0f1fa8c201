"""Directed graphs, by way of Chung's (2005) Laplacian."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pvf._inputs.checks import check_probability
from pvf.graphs.graph import Graph, GraphLike, as_weights, own_states
from pvf.graphs.transitions import transition_graph
from pvf.samples import Samples

MOST_VERTICES = 2000
RAREST = 1e-10  # a smaller share of the walk's time is mostly rounding error


def directed_graph(graph: GraphLike | Samples, teleport: float = 0.01) -> Graph:
    """The symmetric weights (diag(ψ)P + Pᵀdiag(ψ))/2 of Chung's directed Laplacians.

    The walk P follows the directed weights, or for samples each move seen, with unit
    weights and no self-loops. With probability η = `teleport`, and always at a dead
    end, it jumps to a random vertex. The result's `degrees` are its stationary
    distribution ψ. Jumps make it dense, so the limit is 2,000 vertices.

    >>> cycle = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    >>> 6 * directed_graph(cycle, teleport=0).weights.toarray()
    array([[0., 1., 1.],
           [1., 0., 1.],
           [1., 1., 0.]])
    """
    teleport = check_probability("teleport", teleport)
    vertices, weights = _vertices_and_weights(graph)
    size = len(vertices)
    if size > MOST_VERTICES:
        raise ValueError(
            f"a directed graph is dense, so it is limited to {MOST_VERTICES:,} "
            f"vertices, not {size:,}; merge states, or ignore direction with "
            f"transition_graph(samples) or (W + W.T) / 2"
        )
    walk = weights.toarray()
    walk[~walk.any(axis=1)] = 1
    walk = (1 - teleport) * walk / walk.sum(axis=1, keepdims=True) + teleport / size
    psi = np.zeros(size)
    if teleport > RAREST or connected_components(walk > 0, connection="strong")[0] == 1:
        # ψP = ψ and Σψ = 1, as one system.
        psi = np.linalg.solve(np.eye(size) - walk.T + 1 / size, np.full(size, 1 / size))
    if psi.min() <= RAREST * psi.max():
        raise ValueError(
            f"with teleport={teleport}, the walk never or almost never returns to some "
            f"vertices, as they are transient or out of reach; try teleport=0.01"
        )
    flow = psi[:, None] * walk
    return vertices.reweighted((flow + flow.T) / 2)


def _vertices_and_weights(graph: GraphLike | Samples) -> tuple[Graph, sparse.csr_array]:
    """An undirected graph that names the vertices, and the weights with direction."""
    if isinstance(graph, Samples):
        vertices, (_, starts, ends) = transition_graph(graph), graph.indexed()
        moves = (starts != ends).astype(float), (starts, ends)
        return vertices, sparse.csr_array(moves, shape=vertices.weights.shape).sign()
    weights = as_weights(graph)
    if not isinstance(graph, Graph):
        graph = Graph(weights + weights.T, own_states(graph, weights.shape[0]))
    return graph, weights
