"""The cut that the eigenvector φ₁ finds."""

from scipy.sparse.csgraph import connected_components

from pvf.bases.eigen import eigenbasis
from pvf.graphs.cuts import Sweep, as_cuttable, sweep
from pvf.graphs.graph import GraphLike


def sweep_cut(graph: GraphLike) -> Sweep:
    r"""The best threshold on the random walk's eigenvector :math:`\phi_1`.

    .. math:: h_G \le h(S) \le \sqrt{2 \lambda_1}

    Parameters
    ----------
    graph : Graph, networkx graph, sparse matrix or array
        The weights. A disconnected graph is swept one component after another.

    Returns
    -------
    Sweep
        The side :math:`S` where the eigenvector is low.

    Examples
    --------
    >>> pvf.sweep_cut(pvf.rooms(1, 2, size=5).graph)
    Sweep(25 | 25 vertices, conductance=0.01235)
    """
    graph = as_cuttable(graph)
    count, components = connected_components(graph.weights)
    if count > 1:
        return sweep(graph, components)
    return sweep(graph, eigenbasis(graph, 2, "random_walk").vectors[:, 1])
