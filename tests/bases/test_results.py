"""Every graph, cut and basis is frozen, pickles, and names vertices by their states."""

import dataclasses
import pickle

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse import csgraph

import pvf

WEIGHTS = pvf.rooms(1, 2, size=3).graph.weights
IDS = np.random.default_rng(0).permutation(40)[:18]
POINTS = np.random.default_rng(0).random((30, 2))
GRAPH, CLOUD = pvf.Graph(WEIGHTS, IDS), pvf.knn_graph(POINTS[:20], 4)

BASES = {
    "eigenvectors": (pvf.eigenbasis(GRAPH, 5), IDS),
    "labels": (pvf.eigenbasis(nx.path_graph("abcde"), 4), ["c", "a"]),
    "Nyström": (pvf.eigenbasis(CLOUD, 5, "normalized"), POINTS),
    "wavelets": (pvf.diffusion_wavelets(CLOUD), POINTS),
    "polynomials": (pvf.polynomial_basis(5), POINTS),
    "Chebyshev": (pvf.chebyshev_basis(5, [0, 0], [1, 2]), POINTS),
    "bumps": (pvf.rbf_basis(POINTS[:4], 0.3, constant=True), POINTS),
    "tiles": (pvf.tile_basis(2, 0, 1, tilings=2), POINTS),
}
RESULTS = {name: basis for name, (basis, _) in BASES.items()} | {
    "graph": GRAPH,
    "cloud": CLOUD,
    "reweighted": pvf.reward_adapted(CLOUD, POINTS[:20, 0], sigma2=1),
    "cut": pvf.cheeger_cut(GRAPH),
    "sweep": pvf.sweep_cut(GRAPH),
    "fit": pvf.fit(POINTS, POINTS**2),
    "green": pvf.green_function(WEIGHTS / 4, 0.5),
}


def arrays_in(value):
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            with pytest.raises(dataclasses.FrozenInstanceError):
                setattr(value, field.name, None)
            yield from arrays_in(getattr(value, field.name))
    elif isinstance(value, tuple):
        for part in value:
            yield from arrays_in(part)
    elif sparse.issparse(value):
        yield from (value.data, value.indices, value.indptr)
    elif isinstance(value, np.ndarray):
        yield value


@pytest.mark.parametrize("name", RESULTS)
def test_results_are_read_only_before_and_after_pickling(name):
    result = RESULTS[name]
    assert dataclasses.is_dataclass(result)
    copy = pickle.loads(pickle.dumps(result))
    for ours, theirs in zip(arrays_in(result), arrays_in(copy), strict=True):
        assert not ours.flags.writeable and not theirs.flags.writeable
        assert_array_equal(ours, theirs)


@pytest.mark.parametrize("name", BASES)
def test_a_basis_pickles_after_use(name):
    basis, states = BASES[name]
    features = basis(states)
    assert features.flags.writeable
    assert_array_equal(pickle.loads(pickle.dumps(basis))(states), features)


@pytest.mark.parametrize("name", ["eigenvectors", "labels", "Nyström", "wavelets"])
def test_a_basis_on_a_graph_gives_its_first_features(name):
    basis, states = BASES[name]
    assert_allclose(basis.first(3)(states), basis(states)[:, :3])
    with pytest.raises(ValueError, match="only"):
        basis.first(99)(states)
    with pytest.raises(ValueError, match="only 3"):
        basis.first(3).first(4)


def test_a_hand_made_basis_does_not_follow_its_arguments():
    centers, low = np.array([0.0, 1.0]), np.zeros(1)
    bases = pvf.rbf_basis(centers, 1), pvf.chebyshev_basis(2, low, [1])
    before = [basis([0.3]) for basis in bases]
    centers += 5
    low -= 5
    assert_array_equal([basis([0.3]) for basis in bases], before)


@pytest.mark.parametrize("states", [IDS, [f"cell {i}" for i in IDS], POINTS[:18]])
def test_whatever_names_a_vertex_is_its_state(states):
    graph, numbered = pvf.Graph(WEIGHTS, states), pvf.Graph(WEIGHTS)
    for find in pvf.cheeger_cut, pvf.sweep_cut:
        cut = find(graph)
        assert_array_equal(cut.states, graph.states[cut.inside])
        assert pvf.conductance(graph, cut.states) == pytest.approx(cut.conductance)
    assert_array_equal(graph.index(cut.order), pvf.sweep_cut(numbered).order)
    assert pvf.conductance(graph, cut.order[:4]) == pytest.approx(cut.profile[3])
    levels = (pvf.diffusion_wavelets(each).levels for each in (graph, numbered))
    for named, plain in zip(*levels, strict=True):
        assert_array_equal(graph.index(named.scaling_centers), plain.scaling_centers)
        assert_array_equal(graph.index(named.wavelet_centers), plain.wavelet_centers)


def test_scipy_takes_the_weights_however_they_were_indexed():
    places = np.array([[0, 1, 1, 2], [1, 0, 2, 1]], np.int64)
    weights = pvf.Graph(sparse.csr_array((np.ones(4), places))).weights
    assert_array_equal(csgraph.dijkstra(weights, indices=0), [0, 1, 2])
    assert csgraph.minimum_spanning_tree(weights).sum() == 2
