import networkx as nx
import numpy as np
import pytest
from pytest import approx

from pvf import as_graph, eigenbasis
from pvf.bases.eigen import sweep_cut
from pvf.graphs.cuts import cheeger_constant, conductance
from pvf.worlds.grids import rooms


def check_cheeger_inequality(graph):
    """λ₁/2 ≤ h ≤ the sweep's conductance ≤ √(2λ₁). Says if the sweep found h."""
    graph = as_graph(graph)
    h, found = cheeger_constant(graph), sweep_cut(graph).conductance
    gap = eigenbasis(graph, 2, "normalized").eigenvalues[1]
    assert np.diff([gap / 2, h, found, np.sqrt(2 * gap)]).min() > -1e-12
    return found == approx(h)


@pytest.mark.parametrize(
    ("graph", "h", "gap"),
    [
        (nx.path_graph(10), 1 / 9, 0.060307),
        (nx.cycle_graph(10), 0.2, 0.190983),
        (nx.complete_graph(6), 0.6, 1.2),
        (nx.barbell_graph(5, 0), 1 / 21, 0.072601),
    ],
)
def test_known_constants(graph, h, gap):
    assert cheeger_constant(graph) == approx(h)
    assert sweep_cut(graph).conductance == approx(h)
    assert eigenbasis(graph, 2, "normalized").eigenvalues[1] == approx(gap, abs=1e-6)


def test_the_inequality_holds_on_the_whole_atlas():
    graphs = [g for g in nx.graph_atlas_g() if len(g) > 1 and nx.is_connected(g)]
    assert len(graphs) == 995
    # The count depends a little on how ties and repeated eigenvalues are settled.
    assert sum(map(check_cheeger_inequality, graphs)) == approx(870, abs=10)


@pytest.mark.parametrize("seed", range(20))
def test_the_inequality_holds_with_weights_and_self_loops(seed):
    weights = np.random.default_rng(seed).lognormal(0, 4, (9, 9))
    check_cheeger_inequality(weights + weights.T)


@pytest.mark.parametrize("door", [1, 4])
def test_the_sweep_finds_the_door(door):
    world = rooms(1, 2, size=30, door=door)
    cut = sweep_cut(world.graph)
    assert np.array_equal(cut.inside, world.room == world.room[cut.order[0]])
    assert cut.conductance == approx(door / (4 * 30 * 29 + door))


@pytest.mark.parametrize("other", [nx.path_graph(4), nx.empty_graph(1)])
def test_a_disconnected_graph_is_cut_for_nothing(other):
    graph = nx.disjoint_union(nx.cycle_graph(5), other)
    cut = sweep_cut(graph)
    assert cut.conductance == conductance(graph, cut.inside) == 0
    assert cut.inside.sum() == 5


def test_one_vertex_has_no_cut():
    with pytest.raises(ValueError, match="one vertex"):
        sweep_cut([[0]])
