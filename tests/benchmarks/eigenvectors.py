"""`eigenbasis` beside SciPy's eigsh, scikit-learn and PyGSP.

Every call starts from the same weights. Peers that take a tolerance get 1e-8, which is
the accuracy that pvf is checked to. A peer's time for the normalized Laplacian also
stands for the random walk, whose vectors it would get by one more division.
"""

import resource
import sys
from functools import partial

import networkx as nx
import numpy as np
import pygsp
from harness import print_mean, print_races, print_row, race, timed
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh
from sklearn.manifold import spectral_embedding

import pvf
from pvf.graphs.laplacians import KINDS
from pvf.graphs.neighbors import knn_graph

ACCURACY = 1e-8


def maze(side, walls=0.2):
    """The largest connected part of a square with randomly placed walls."""
    path = sparse.diags_array([np.ones(side - 1)] * 2, offsets=[-1, 1])
    free = np.flatnonzero(np.random.default_rng(0).random(side**2) >= walls)
    weights = sparse.kronsum(path, path, format="csr")[free][:, free]
    labels = csgraph.connected_components(weights)[1]
    largest = np.flatnonzero(labels == np.bincount(labels).argmax())
    return weights[largest][:, largest]


def cloud(size, dimension):
    return knn_graph(np.random.default_rng(0).random((size, dimension)), 10).weights


def with_pvf(weights, k, kind):
    return pvf.eigenbasis(weights, k, kind).vectors


def with_eigsh(weights, k, kind):
    operator = csgraph.laplacian(weights, normed=kind == "normalized").tocsc()
    return eigsh(operator, k, sigma=-1e-8, tol=ACCURACY)[1]


def with_scikit_learn(weights, k, kind):
    vectors = spectral_embedding(
        weights,
        n_components=k,
        norm_laplacian=kind == "normalized",
        drop_first=False,
        eigen_tol=ACCURACY,
        random_state=0,
    )
    return vectors * root_degrees(weights) if kind == "normalized" else vectors


def with_pygsp(weights, k, kind):
    graph = pygsp.graphs.Graph(sparse.csr_matrix(weights, copy=True), lap_type=kind)
    graph.logger.disabled = True
    graph.compute_fourier_basis(k)
    return graph.U


PEERS = {"eigsh": with_eigsh, "scikit-learn": with_scikit_learn, "PyGSP": with_pygsp}


def root_degrees(weights):
    return np.sqrt(weights.sum(axis=1))[:, None]


def agree(weights, kind, ours, theirs):
    """Whether the eigenvalues match. The residuals of pvf must be small regardless."""
    operator = csgraph.laplacian(weights, normed=kind != "combinatorial").tocsr()
    bound = ACCURACY * operator.diagonal().max()
    if kind == "random_walk":
        ours = ours * root_degrees(weights)
    values, others = ((v * (operator @ v)).sum(axis=0) for v in (ours, theirs))
    assert np.linalg.norm(operator @ ours - ours * values, axis=0).max() < bound
    assert np.abs(ours.T @ ours - np.eye(len(values))).max() < ACCURACY
    return np.abs(values - np.sort(others)).max() < bound


def compare(name, weights, k, peers, kinds=KINDS, target=1):
    """Print one row, with a race for each Laplacian."""
    weights = sparse.csr_array(weights)
    # scikit-learn takes only 32-bit indices.
    weights.indices = weights.indices.astype(np.int32)
    weights.indptr = weights.indptr.astype(np.int32)
    races = []
    for kind in kinds:
        if kind != "random_walk":
            runs = {p: timed(partial(PEERS[p], weights, k, kind)) for p in peers}
        ours = partial(with_pvf, weights, k, kind)
        races.append(race(ours, runs, partial(agree, weights, kind)))
    print_races(f"`eigenbasis`, {name} of {weights.shape[0]:,}, k = {k}", races, target)
    return races


def planar():
    # PyGSP does not factorise, so it falls further behind as a planar graph grows. It
    # runs on the small ones only.
    factorising = ["eigsh", "scikit-learn"]
    cases = [
        ("maze", maze(113), PEERS),
        ("2-D cloud", cloud(10_000, 2), PEERS),
        ("maze", maze(353), factorising),
        ("2-D cloud", cloud(100_000, 2), factorising),
    ]
    for k, target in (20, 2), (100, 3):
        races = []
        for name, weights, peers in cases:
            races += compare(name, weights, k, peers)
        print_mean(f"`eigenbasis`, planar, k = {k}", races, target)


def six_dimensions():
    # The other peers factorise, and here the factors fill in.
    weights = cloud(10_000, 6)
    for k in 20, 100:
        compare("6-D cloud", weights, k, ["PyGSP"])


def hubs():
    # A hub crowds the small eigenvalues together, far from zero.
    graphs = {
        "wheel": nx.wheel_graph(10_000),
        "star": nx.star_graph(9_999),
        "preferential attachment": nx.barabasi_albert_graph(10_000, 2, seed=0),
    }
    for name, graph in graphs.items():
        seconds, _ = timed(partial(with_pvf, pvf.as_graph(graph), 20, "combinatorial"))
        work = f"`eigenbasis`, {name} of 10,000, k = 20"
        print_row(work, f"{seconds:.2f} s", "", "", "10 s", met=seconds < 10)


def million():
    weights = maze(1000, walls=0)
    with_pvf(weights, 20, "combinatorial")
    gigabytes = peak_gigabytes()
    compare("grid", weights, 20, ["eigsh"], ["combinatorial"], target=1.5)
    work = "the same, peak memory of the process"
    print_row(work, f"{gigabytes:.2f} GB", "", "", "4 GB", met=gigabytes < 4)


def peak_gigabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
