"""Eigenvectors against a dense solver and closed forms, by each route to them."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pvf import as_graph, eigenbasis, knn_graph, laplacian
from pvf._numerics import lanczos, spectrum, transforms
from pvf._numerics.threads import in_turns
from pvf.graphs.laplacians import KINDS

every_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def rounds(monkeypatch):
    """The block width of each run of Lanczos, with the dense solver taken away."""
    widths = []

    def spy(transform, known, k, width, drift):
        widths.append(width)
        return lanczos.lanczos(transform, known, k, width, drift)

    monkeypatch.setattr(spectrum, "lanczos", spy)
    monkeypatch.delattr(spectrum, "_dense")
    return widths


def weights_of(graph):
    return nx.to_scipy_sparse_array(graph, dtype=float)


def grid(rows, columns, periodic=False):
    return weights_of(nx.grid_2d_graph(rows, columns, periodic))


def three_rooms():
    rooms = nx.grid_2d_graph(21, 60)
    walls = [((r, c), (r, c + 1)) for r in range(21) for c in (19, 39) if r != 10]
    rooms.remove_edges_from(walls)
    return weights_of(rooms)


def spider(legs, length):
    body = nx.Graph()
    for leg in range(legs):
        nx.add_path(body, [0, *range(1 + leg * length, 1 + (leg + 1) * length)])
    return weights_of(body)


def spread(weights, orders, seed=0):
    upper = sparse.triu(weights, format="csr")
    upper.data = 10 ** (-orders * np.random.default_rng(seed).random(upper.nnz))
    return upper + upper.T


def bridged(weight):
    """Three rooms in a row, joined by edges of that weight."""
    weights = sparse.block_diag([grid(10, 14), grid(11, 13), grid(9, 17)]).tolil()
    for edge in (70, 200), (210, 350):
        weights[edge] = weights[edge[::-1]] = weight
    return weights.tocsr()


def checker(weights, kind):
    """A function of k that checks `eigenbasis` against a dense solver."""
    dense = weights.toarray().astype(float)
    degrees = dense.sum(axis=1)
    root = np.sqrt(np.where((degrees > 0) & (kind != "combinatorial"), degrees, 1))
    operator = (np.diag(degrees) - dense) / root / root[:, None]
    exact, axes = np.linalg.eigh(operator)
    norm = exact[-1] or 1.0
    components = connected_components(dense > 0)[0]

    def check(k):
        basis = eigenbasis(weights, k, kind)
        values, vectors = basis.eigenvalues, basis.vectors
        if kind == "random_walk":
            vectors = vectors * root[:, None]
        errors = (operator @ vectors - vectors * values) / norm
        assert_allclose(values, exact[:k], rtol=0, atol=1e-8 * norm)
        assert np.linalg.norm(errors, axis=0).max() < 1e-8
        assert_allclose(vectors.T @ vectors, np.eye(k), rtol=0, atol=1e-8)
        assert (np.diff(values) >= 0).all() and (values >= 0).all()
        assert (values == 0).sum() == min(k, components)
        overlaps = axes.T @ vectors
        for cut in np.flatnonzero(np.diff(exact)[:k] > 1e-6 * norm) + 1:
            assert np.linalg.norm(overlaps[cut:, :cut]) < 1e-6
        return vectors

    return check


@every_kind
@pytest.mark.parametrize(
    "weights", [three_rooms(), grid(24, 24, periodic=True)], ids=["rooms", "torus"]
)
def test_every_k_is_right_and_starts_the_dense_answer(weights, kind):
    check = checker(weights, kind)
    dense = check(weights.shape[0] // 5)
    for k in range(5, 45):
        assert_allclose(check(k), dense[:, :k], rtol=0, atol=1e-8)


AWKWARD = {
    "cube": weights_of(nx.hypercube_graph(9)),
    "spider": spider(30, 15),
    "complete": weights_of(nx.complete_graph(100)),
    "copies": sparse.block_diag([grid(3, 4)] * 30),
    "isolated": sparse.block_diag([np.zeros((2, 2)), grid(17, 19), np.zeros((3, 3))]),
    "edgeless": sparse.csr_array((7, 7)),
    "one vertex": sparse.csr_array((1, 1)),
    "one loop": sparse.csr_array([[3.0]]),
    "loops": grid(18, 18) + sparse.diags_array(np.arange(324.0) % 3),
    "bool": grid(18, 18).astype(bool),
    "uint8": (200 * grid(18, 18)).astype(np.uint8),
    "float32": (0.1 * grid(18, 18)).astype(np.float32),
    "huge": 1e12 * grid(18, 18),
    "tiny": 1e-12 * grid(18, 18),
    "bridged": bridged(1e-5),
    "barely bridged": bridged(1e-300),
}


@every_kind
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs_up_to_k_equal_to_n(name, kind):
    size = AWKWARD[name].shape[0]
    check = checker(AWKWARD[name], kind)
    complete = check(size)
    for k in {min(k, size) for k in (1, 4, 12, 35)}:
        assert_allclose(check(k), complete[:, :k], rtol=0, atol=1e-7)


@every_kind
@pytest.mark.parametrize("orders", [12, 30, 300])
@pytest.mark.parametrize("shape", [(1, 40), (20, 20)])
def test_weights_of_every_magnitude(shape, orders, kind):
    weights = spread(grid(*shape), orders)
    check = checker(weights, kind)
    for k in 3, 20:
        assert_array_equal(check(k), check(k))


@every_kind
@pytest.mark.parametrize("weight", [1e-9, 1e-11, 1e-13])
def test_tiny_eigenvalues_do_not_spoil_the_vectors_after_them(weight, kind):
    check = checker(bridged(weight), kind)
    assert_allclose(check(12)[:, 3:], check(200)[:, 3:12], rtol=0, atol=1e-8)


@every_kind
@pytest.mark.parametrize("seed", range(8))
def test_random_graphs(seed, kind):
    random = np.random.default_rng(seed)
    size = int(random.integers(30, 500))
    edges = int(size * random.uniform(0.6, 4))
    weights = spread(weights_of(nx.gnm_random_graph(size, edges, seed)), 2, seed)
    checker(weights, kind)(int(random.integers(1, 30)))


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize("name", ["random", "cube", "crowded"])
def test_the_polynomial_route(name, kind, monkeypatch):
    monkeypatch.setattr(spectrum, "fills_in", lambda operator: True)
    random = weights_of(nx.gnm_random_graph(600, 3000, seed=0))
    graphs = {"random": random, "cube": AWKWARD["cube"], "crowded": spread(random, 30)}
    check = checker(graphs[name], kind)
    few, many = check(6), check(200)
    if name != "crowded":
        assert_allclose(few, many[:, :6], rtol=0, atol=1e-8)


def test_only_graphs_of_many_dimensions_avoid_factors():
    assert transforms.fills_in(laplacian(nx.gnm_random_graph(3000, 15000, seed=0)))
    assert transforms.fills_in(laplacian(nx.grid_graph([28, 29, 30])))
    assert transforms.fills_in(laplacian(nx.barabasi_albert_graph(5000, 4, seed=0)))
    assert not transforms.fills_in(laplacian(grid(60, 60)))
    assert not transforms.fills_in(laplacian(nx.wheel_graph(5000)))
    plane = knn_graph(np.random.default_rng(0).random((30_000, 2)), 10)
    assert not transforms.fills_in(laplacian(plane))
    assert not transforms.fills_in(laplacian(nx.balanced_tree(2, 11)))


@every_kind
@pytest.mark.parametrize("huge", [0, 10**9], ids=["SuperLU", "QDLDL"])
def test_two_threads_give_the_very_same_vectors(huge, kind, monkeypatch, rounds):
    monkeypatch.setattr(transforms, "HUGE", huge)
    for weights in grid(24, 24, periodic=True), spread(grid(23, 37), 8):
        check = checker(weights, kind)
        monkeypatch.setattr(lanczos, "LONG", 10**9)
        alone = check(12)
        monkeypatch.setattr(lanczos, "LONG", 0)
        assert_array_equal(check(12), alone)
    assert rounds


@pytest.mark.parametrize("sides", [(90, 90), (70, 131), (26, 26, 26)], ids=str)
def test_large_boxes_have_sums_of_a_paths_eigenvalues(sides, rounds):
    paths = [4 * np.sin(np.pi * np.arange(side) / (2 * side)) ** 2 for side in sides]
    box = nx.grid_graph(sides)
    basis = eigenbasis(box, 60)
    values, vectors = basis.eigenvalues, basis.vectors
    assert_allclose(values, np.sort(sum(np.ix_(*paths)), axis=None)[:60], atol=1e-11)
    assert_allclose(vectors.T @ vectors, np.eye(60), atol=1e-11)
    assert_allclose(laplacian(box) @ vectors, vectors * values, atol=1e-9)


@pytest.mark.parametrize("size", [50, 20_000])
def test_a_path_gives_cosines(size):
    angles = np.pi * np.arange(12) / size
    waves = np.cos(np.outer(np.arange(size) + 0.5, angles))
    basis = eigenbasis(nx.path_graph(size), 12)
    assert_allclose(basis.eigenvalues, 4 * np.sin(angles / 2) ** 2, rtol=1e-7)
    assert_allclose(basis.vectors, waves / np.linalg.norm(waves, axis=0), atol=1e-8)


@every_kind
@pytest.mark.parametrize("size", [20, 3000])
def test_a_ring_gives_a_cosine_and_then_a_sine(size, kind):
    angles = 2 * np.pi * np.arange(size) / size
    waves = [wave(j * angles) for j in (1, 2, 3) for wave in (np.cos, np.sin)]
    height = np.sqrt((1 if kind == "random_walk" else 2) / size)
    vectors = eigenbasis(nx.cycle_graph(size), 6, kind).vectors
    assert_allclose(vectors[:, 1:].T, height * np.array(waves[:5]), atol=1e-8)


@pytest.mark.parametrize("side", [10, 60])
def test_a_square_gives_products_of_cosines(side):
    cosines = np.cos(np.pi * np.outer(range(3), np.arange(side) + 0.5) / side)
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    order = [(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (1, 2)]
    products = [np.kron(cosines[down], cosines[across]) for down, across in order]
    assert_allclose(eigenbasis(grid(side, side), 7).vectors.T, products, atol=1e-8)


@every_kind
def test_each_component_has_one_positive_null_vector(kind):
    graph = nx.empty_graph(6)
    graph.add_edges_from([(0, 3), (3, 5), (2, 4)])
    basis = eigenbasis(graph, 4, kind)
    assert_array_equal(np.sign(basis.eigenvalues), [0, 0, 0, 1])
    assert_array_equal(np.sign(basis.vectors[:, :3]), np.eye(3)[[0, 1, 2, 0, 2, 0]])


@every_kind
@pytest.mark.parametrize("name", ["cube", "spider", "complete", "copies", "bool"])
def test_rounding_noise_does_not_move_the_vectors(name, kind):
    weights = AWKWARD[name].astype(float)
    noisy = weights.multiply(spread(weights, 1e-15))
    assert (noisy != weights).nnz
    ours, theirs = (eigenbasis(w, 33, kind).vectors for w in (weights, noisy))
    assert_allclose(ours, theirs, rtol=0, atol=1e-8)


def test_thousands_of_copies_give_a_valid_and_repeatable_choice():
    star = weights_of(nx.star_graph(4000))
    basis = eigenbasis(star, 6, "normalized")
    assert_allclose(basis.eigenvalues, [0, 1, 1, 1, 1, 1], atol=1e-10)
    assert_allclose(basis.vectors.T @ basis.vectors, np.eye(6), atol=1e-10)
    noisy = eigenbasis(star.multiply(spread(star, 1e-15)), 6, "normalized")
    assert_allclose(noisy.vectors, basis.vectors, atol=1e-8)


@pytest.mark.parametrize("size", [30, 600])
@pytest.mark.parametrize("weight", [1e-20, 1e-100, 5e-324])
def test_the_walk_is_right_at_a_vertex_that_has_almost_no_weight(size, weight):
    weights = weights_of(nx.path_graph(size + 1)).tolil()
    weights[0, 1] = weights[1, 0] = weight
    basis = eigenbasis(weights, 6, "random_walk")
    rest = eigenbasis(nx.path_graph(size), 6, "random_walk")
    assert_allclose(basis.vectors[1:], rest.vectors, atol=1e-8)
    # The walk always steps from vertex 0 to vertex 1.
    assert_allclose(basis.vectors[0], rest.vectors[0] / (1 - rest.eigenvalues), 1e-6)


@every_kind
def test_the_input_is_left_alone(kind):
    graph = as_graph(grid(18, 18))
    eigenbasis(graph, 5, kind)
    assert (graph.weights != grid(18, 18)).nnz == 0


def test_a_request_too_large_for_memory_is_refused():
    path = sparse.diags_array([np.ones(199_999)] * 2, offsets=[-1, 1])
    with pytest.raises(ValueError, match="GB.*lower k"):
        eigenbasis(path, 100_000)


def test_an_inaccurate_answer_is_never_returned(monkeypatch):
    def spoiled(*arguments):
        rows, converged = lanczos.lanczos(*arguments)
        return rows + 1e-6 * np.random.default_rng(0).random(rows.shape), converged

    monkeypatch.setattr(spectrum, "lanczos", spoiled)
    checker(grid(20, 23), "combinatorial")(5)


@pytest.mark.parametrize(
    ("weights", "widths"),
    [(grid(23, 37), [2]), (grid(30, 30), [2, 3]), (three_rooms(), [2, 3, 7])],
    ids=["simple", "pairs", "triple"],
)
def test_the_block_widens_only_past_the_number_of_copies(weights, widths, rounds):
    checker(weights, "combinatorial")(12)
    assert rounds == widths


def test_a_graph_of_very_many_edges_goes_to_the_dense_solver(monkeypatch):
    monkeypatch.delattr(spectrum, "lanczos")
    checker(spread(sparse.csr_array(1 - np.eye(600)), 1), "normalized")(5)


def test_a_graph_of_many_dimensions_needs_no_factors_and_few_steps(rounds, monkeypatch):
    monkeypatch.delattr(spectrum, "inverse")
    products = []

    def counted(operator, k):
        polynomial = transforms.chebyshev_filter(operator, k)
        return lambda vector: products.append(1) or polynomial(vector)

    monkeypatch.setattr(spectrum, "chebyshev_filter", counted)
    cloud = knn_graph(np.random.default_rng(0).random((4000, 6)), 10)
    basis = eigenbasis(cloud, 20)
    errors = laplacian(cloud) @ basis.vectors - basis.vectors * basis.eigenvalues
    assert np.abs(errors).max() < 1e-8
    assert rounds == [2] and 20 < len(products) < 120


@pytest.mark.parametrize(("huge", "unused"), [(0, "qdldl"), (10**9, "splu")])
def test_each_factorisation_is_used_where_it_pays(huge, unused, rounds, monkeypatch):
    monkeypatch.setattr(transforms, "HUGE", huge)
    monkeypatch.delattr(transforms, unused)
    monkeypatch.delattr(spectrum, "chebyshev_filter")
    checker(grid(23, 37), "combinatorial")(12)


def test_a_large_graph_shares_its_steps_between_threads(monkeypatch):
    asked = []

    def spy(step, numbers, helped):
        asked.append(helped)
        return in_turns(step, numbers, helped)

    monkeypatch.setattr(lanczos, "in_turns", spy)
    eigenbasis(grid(61, 73), 5)
    assert asked and all(asked)

    # The survey's steps each need the one before, so they cannot overlap.
    asked.clear()
    transforms.chebyshev_filter(laplacian(grid(61, 73)) / 8, 5)
    assert asked == [False]


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize("rim", ["ring", "path"])
def test_a_hub_takes_only_a_second_round(rim, kind, rounds, monkeypatch):
    monkeypatch.delattr(spectrum, "chebyshev_filter")
    size, steps = 10_000, np.arange(1, 20)
    if rim == "ring":  # a wheel
        edge, angles = nx.cycle_graph(size), 2 * np.pi * np.ceil(steps / 2) / size
    else:  # a chain whose every state can reset, with loops that level the degrees
        edge, angles = nx.path_graph(size), np.pi * steps / size
        edge.add_edges_from([(0, 0), (size - 1, size - 1)])
    edge.add_edges_from((size, vertex) for vertex in range(size))
    degree = 1 if kind == "combinatorial" else 3
    values = degree * eigenbasis(edge, 20, kind).eigenvalues[1:]
    assert_allclose(values - 1, 4 * np.sin(angles / 2) ** 2, rtol=1e-4)
    assert len(rounds) <= 3


@pytest.mark.parametrize("kind", KINDS[:2])
def test_eigenvalues_may_crowd_after_a_few_that_stand_apart(kind, rounds):
    wheels = nx.disjoint_union_all(nx.wheel_graph(size) for size in (400, 450, 500))
    nx.add_path(wheels, [0, 400, 850])
    checker(weights_of(wheels), kind)(15)
    assert len(rounds) <= 4


@pytest.mark.parametrize("size", [300, 4000])
def test_the_vectors_of_a_star_do_not_depend_on_k(size):
    star = nx.star_graph(size)
    many = eigenbasis(star, 70).vectors
    for k in 3, 20:
        assert_allclose(eigenbasis(star, k).vectors, many[:, :k], atol=1e-8)


def test_both_solvers_choose_alike_among_very_many_copies(monkeypatch):
    star = nx.star_graph(1800)
    dense = eigenbasis(star, 400).vectors
    monkeypatch.delattr(spectrum, "_dense")
    assert_allclose(eigenbasis(star, 20).vectors, dense[:, :20], atol=1e-8)


def test_a_round_that_loses_orthogonality_is_mended_by_the_next(rounds):
    # Its weights are mild, yet on it the first round's vectors fall short
    weights = sparse.load_npz(Path(__file__).with_name("drifting-graph.npz"))
    checker(weights, "random_walk")(20)


def test_a_cube_whose_eigenvalues_nearly_repeat():
    cube = spread(weights_of(nx.hypercube_graph(10)), 1e-7)
    checker(cube, "combinatorial")(150)


@pytest.mark.parametrize("seed", range(16))
def test_symmetric_graphs_with_hubs_and_noise(seed):
    random = np.random.default_rng(seed)
    shapes = grid(20, 20, periodic=True), spider(20, 20), AWKWARD["cube"], grid(1, 400)
    body = shapes[seed % 4]
    spokes = random.random((body.shape[0], random.integers(3))) < random.random() * 2
    spokes = sparse.csr_array(spokes)
    weights = sparse.block_array([[body, spokes], [spokes.T, None]])
    noisy = spread(weights, random.choice([0, 1e-11, 1e-9, 1e-7, 1e-4, 1, 6]), seed)
    checker(noisy, random.choice(KINDS))(int(random.integers(2, 30)))
