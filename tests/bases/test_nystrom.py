import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from pvf import eigenbasis
from pvf.bases.nystrom import nystrom
from pvf.graphs.laplacians import KINDS
from pvf.graphs.neighbors import knn_graph, radius_graph

each_laplacian = pytest.mark.parametrize("kind", KINDS)
POINTS = np.random.default_rng(0).random((120, 2))


def circle(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


def cut_down_the_middle(graph, factor):
    left = graph.states[:, 0] < 0.5
    return graph.reweighted(graph.weights * np.where(left[:, None] == left, 1, factor))


def wildly_reweighted(graph):
    factors = 10 ** np.random.default_rng(1).uniform(-4, 2, len(graph))
    return graph.reweighted(graph.weights * np.outer(factors, factors))


GRAPHS = {
    "plain": lambda: knn_graph(POINTS, 6),
    "one neighbour": lambda: knn_graph(POINTS, 1),
    "complete": lambda: knn_graph(POINTS[:9], 8),
    "one point": lambda: knn_graph(POINTS[:1], 1),
    "line": lambda: knn_graph(POINTS[:, :1], 6),
    "twenty dimensions": lambda: knn_graph(POINTS.reshape(12, 20), 3),
    "lattice": lambda: knn_graph(np.indices((9, 9)).reshape(2, -1).T, 4),
    "scaled": lambda: knn_graph(POINTS * [50, 0.1], 6, scale=[50, 0.1]),
    "constant coordinate": lambda: knn_graph(np.insert(POINTS, 1, 7, axis=1), 6),
    "narrow": lambda: knn_graph(POINTS, 6, sigma1=1e-3),
    "density weights": lambda: knn_graph(POINTS**2, 6, alpha=1),
    "radius": lambda: radius_graph(POINTS, 0.2),
    "isolated vertices": lambda: radius_graph(POINTS, 0.05),
    "cut": lambda: cut_down_the_middle(knn_graph(POINTS, 6), 1e-6),
    "reweighted": lambda: wildly_reweighted(knn_graph(POINTS, 6)),
}


@each_laplacian
@pytest.mark.parametrize("name", GRAPHS)
def test_every_eigenvector_is_exact_continuous_and_bounded(name, kind):
    graph, generator = GRAPHS[name](), np.random.default_rng(2)
    basis = eigenbasis(graph, len(graph), kind)  # all of them, so past every pole
    largest = np.abs(basis.vectors).max(axis=0)
    assert_allclose(basis(graph.states), basis.vectors, rtol=0, atol=1e-10)

    nudged = graph.states + 1e-10 * generator.normal(size=graph.states.shape)
    assert (np.abs(basis(nudged) - basis.vectors) < 1e-6 * largest).all()

    directions = generator.normal(size=(1000, graph.states.shape[1]))
    distances = np.r_[np.geomspace(0.01, 10, 900), np.geomspace(10, 1e307, 100)]
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        features = basis(graph.states[0] + distances[:, None] * directions)
    assert (np.abs(features) <= 3 * largest).all()


@each_laplacian
def test_nothing_jumps_where_the_neighbours_change(kind):
    basis = eigenbasis(knn_graph(POINTS, 6), 20, kind)

    def largest_step(steps):
        path = np.linspace([-0.2, 0.1], [1.2, 0.8], steps)
        return np.abs(np.diff(basis(path), axis=0)).max()

    # A jump would keep its size however finely the path were cut.
    assert largest_step(40_000) < 0.12 * largest_step(4_000)


@each_laplacian
def test_the_formulas_are_exact_on_the_graphs_own_rows(kind):
    graph = knn_graph(circle(np.arange(60) * np.pi / 30), 4)
    basis = eigenbasis(graph, 9, kind)
    again = nystrom(
        graph.weights, basis.vectors, basis.eigenvalues, graph.degrees, kind
    )
    assert_allclose(again, basis.vectors, atol=1e-6)


@each_laplacian
@pytest.mark.parametrize("size", [200, 800])
def test_a_circle_extends_to_sines_and_cosines(kind, size):
    def waves(angles):
        return np.hstack([circle(j * angles) for j in range(4)])

    angles, between = np.arange(size) * 2 * np.pi / size, np.linspace(0, 7, 999)
    basis = eigenbasis(knn_graph(circle(angles), 10), 7, kind)
    truth = waves(between) @ np.linalg.lstsq(waves(angles), basis.vectors)[0]
    nearest = basis.vectors[cdist(circle(between), circle(angles)).argmin(axis=1)]
    error = np.linalg.norm(basis(circle(between)) - truth)
    assert error < (15 / size) ** 2 * np.linalg.norm(truth)
    assert error < 0.25 * np.linalg.norm(nearest - truth)


@each_laplacian
def test_an_eigenvalue_exactly_on_the_pole(kind):
    basis = eigenbasis(knn_graph([[0], [1], [2]], 1, sigma1=np.inf), 2, kind)
    assert_allclose(basis.eigenvalues, [0, 1], atol=1e-12)
    odd = basis(np.linspace(-3, 5, 801)[:, None])[:, 1]
    assert np.abs(odd).max() < 1.5 * basis.vectors[0, 1]
    assert_allclose(odd, -odd[::-1], atol=1e-9)


@each_laplacian
@pytest.mark.parametrize("copies", [np.full(120, 2), np.r_[40, 3, np.ones(118, int)]])
def test_duplicate_points_are_reproduced(kind, copies):
    points = np.repeat(POINTS, copies, axis=0)
    basis = eigenbasis(knn_graph(points, 6), 15, kind)
    assert_allclose(basis(points), basis.vectors, rtol=0, atol=1e-10)
    assert_allclose(basis(points + 1e-10), basis.vectors, atol=1e-7)


@each_laplacian
def test_units_and_a_constant_coordinate_change_nothing(kind):
    def disguise(points):
        return np.insert(points * [1000, 0.01], 2, 5, axis=1)

    queries = np.random.default_rng(3).random((50, 2))
    plain = eigenbasis(knn_graph(POINTS, 6), 8, kind)
    other = eigenbasis(knn_graph(disguise(POINTS), 6, scale=[1000, 0.01, 1]), 8, kind)
    assert_allclose(other(disguise(queries)), plain(queries), atol=1e-7)


@each_laplacian
def test_a_reweighted_graph_keeps_its_step_between_the_landmarks(kind):
    lattice = np.indices((16, 16)).reshape(2, -1).T / 15
    basis = eigenbasis(cut_down_the_middle(knn_graph(lattice, 8), 1e-6), 2, kind)
    queries = np.random.default_rng(4).random((2000, 2))
    queries = queries[np.abs(queries[:, 0] - 0.5) > 1 / 30]
    first, second = basis(queries).T
    assert_allclose(second / first, np.sign(0.5 - queries[:, 0]), atol=0.2)


def test_a_million_queries_take_little_more_memory_than_the_answer():
    basis = eigenbasis(knn_graph(POINTS, 6), 4, "random_walk")
    queries = np.random.default_rng(5).random((1_000_000, 2))
    tracemalloc.start()
    features = basis(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < features.nbytes + 10e6
    assert_array_equal(features[::-9973], basis(queries[::-9973]))


def test_a_basis_survives_pickling():
    basis = eigenbasis(knn_graph(POINTS, 6), 4)
    features = basis(POINTS / 2)
    assert_array_equal(pickle.loads(pickle.dumps(basis))(POINTS / 2), features)


def test_a_large_batch_gives_each_point_what_a_small_one_does():
    basis = eigenbasis(knn_graph(POINTS, 6), 4, "random_walk")
    queries = np.random.default_rng(6).random((120_001, 2))
    queries[::7], queries[5] = queries[0], 1e300
    pieces = [basis(piece) for piece in np.array_split(queries, 120)]
    assert np.array_equal(basis(queries), np.vstack(pieces))
