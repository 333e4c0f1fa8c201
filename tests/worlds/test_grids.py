import gymnasium
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pvf
from pvf.worlds.grids import GridWorld, four_rooms, maze, rooms


def as_networkx(world):
    return nx.from_scipy_sparse_array(world.graph.weights)


@pytest.mark.parametrize("seed", range(10))
def test_graph_and_distances_match_networkx_on_random_maps(seed):
    marks = np.random.default_rng(seed).choice(list("..#"), (6, 9))
    world = GridWorld("\n".join(map("".join, marks)))
    oracle = nx.grid_2d_graph(6, 9)
    oracle.remove_nodes_from(map(tuple, np.argwhere(marks == "#")))
    cells = sorted(oracle)
    assert_array_equal(world.graph.coordinates, cells)
    assert_array_equal(world.graph.weights.toarray(), nx.to_numpy_array(oracle, cells))
    assert_array_equal(world.states(cells), range(len(cells)))
    steps = nx.multi_source_dijkstra_path_length(oracle, {cells[0], cells[-1]})
    expected = [steps.get(cell, np.inf) for cell in cells]
    assert_array_equal(world.distances([cells[0], cells[-1]]), expected)


def test_thin_walls_block_both_ways():
    world = GridWorld("+-+-+\n|S|G|\n+-+ +\n|   |\n+-+-+")
    assert world.moves.tolist() == [[0] * 4, [1, 3, 1, 1], [2, 2, 3, 2], [2, 3, 3, 1]]


def test_sideways_slips_and_holes_match_frozen_lake():
    env = gymnasium.make("FrozenLake8x8-v1")
    world = GridWorld(b"\n".join(map(b"".join, env.unwrapped.desc)).decode())
    ours = world.mdp(success=1 / 3, slip="sideways")
    theirs = pvf.MDP.from_gymnasium(env)
    assert_allclose(ours.transitions.toarray(), theirs.transitions.toarray())
    assert_allclose(ours.rewards, theirs.rewards)
    assert_allclose(ours.start, theirs.start)


@pytest.mark.parametrize("success", [1, 0.9, 0.3])
def test_values_have_a_closed_form_when_failed_moves_stay_put(success):
    world, gamma = maze(5, 6, seed=0, loops=0.2), 0.9
    mdp = world.mdp(success=success, goals=[(2, 3)], goal_reward=10, step_reward=-0.1)
    steps = world.distances([(2, 3)])
    discount = (success * gamma / (1 - gamma * (1 - success))) ** steps
    expected = (steps > 0) * (
        10 / gamma * discount - 0.1 * (1 - discount) / (1 - gamma)
    )
    assert_allclose(pvf.solve(mdp, gamma).values, expected, atol=1e-12)


def test_other_goals_replace_the_maps_and_leave_it_unchanged():
    world = GridWorld("S.HG")
    assert_allclose(pvf.solve(world.mdp(), 0.5).values, 0)
    assert_allclose(pvf.solve(world.mdp(goals=[2]), 0.5).values, [0.5, 1, 0, 1])
    assert (world.goals.tolist(), world.holes.tolist()) == ([3], [2])


def test_with_no_start_walks_restart_anywhere_every_hundred_steps():
    for mdp in GridWorld(".H.G").mdp(), GridWorld("SH.G").mdp(starts=[]):
        assert mdp.start.tolist() == [0.5, 0, 0.5, 0]
        assert mdp.episode_length == 100


@pytest.mark.parametrize("seed", range(3))
def test_walks_from_a_marked_start_reach_a_distant_goal(seed):
    samples = pvf.collect(GridWorld("S" + "." * 78 + "G"), 100_000, seed=seed)
    assert samples.states[0] == 0
    assert samples.rewards.sum() >= 5  # 16 are expected, and none in walks of 100


def test_walks_leave_a_start_that_is_walled_in():
    samples = pvf.collect(GridWorld("S#S."), 5000, seed=0)
    assert set(samples.states) == {0, 1, 2}


@pytest.mark.parametrize("walls", ["thin", "thick"])
@pytest.mark.parametrize("door", [1, 3])
@pytest.mark.parametrize("seed", [None, 0, 1])
def test_rooms_are_grids_that_only_their_doorways_join(walls, door, seed):
    world = rooms(2, 3, size=(4, 5), walls=walls, door=door, seed=seed)
    graph = as_networkx(world)
    for room in range(6):
        inside = graph.subgraph(np.flatnonzero(world.room == room))
        assert nx.is_isomorphic(inside, nx.grid_2d_graph(4, 5))
    crossings = [edge for edge in graph.edges if np.ptp(world.room[list(edge)])]
    assert len(crossings) == 7 * door * (2 if walls == "thick" else 1)
    ends = np.unique(crossings)
    expected = ends if walls == "thin" else np.flatnonzero(world.room < 0)
    assert len(world.doorways) == 7
    assert_array_equal(np.unique(world.doorways), expected)
    assert nx.is_connected(graph)


def test_doors_are_central_unless_seeded():
    world = rooms(1, 3, size=(21, 20))
    doors = [[[10, 19], [10, 20]], [[10, 39], [10, 40]]]
    assert world.cells[world.doorways].tolist() == doors
    first, again, other = (rooms(3, 3, seed=seed).doorways for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert_array_equal(rooms(2, 2, size=3, door=3).moves, rooms(size=6).moves)
    assert nx.number_connected_components(as_networkx(rooms(2, 2, door=0))) == 4


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (7, 4)])
def test_a_maze_is_a_spanning_tree_until_loops_are_added(shape):
    assert nx.is_tree(as_networkx(maze(*shape, seed=0)))
    assert_array_equal(maze(*shape, seed=0, loops=1).moves, rooms(size=shape).moves)
    assert_array_equal(maze(*shape, seed=3).moves, maze(*shape, seed=3).moves)


def test_a_million_cells_build():
    world = rooms(10, 10, size=100)
    assert world.graph.weights.nnz == 2 * (100 * 2 * 99 * 100 + 180)
    assert world.mdp().transitions.nnz == 4 * 10**6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.state(0, 1), "is a wall"),
        (lambda world: world.state(-1, 0), "count from 0"),
        (lambda world: world.state(0, 3), "from 0 to 2"),
        (lambda world: world.mdp(goals=(1, 2)), "list of cells"),
        (lambda world: world.mdp(goals=[5]), "from 0 to 4"),
        (lambda world: world.mdp(goals=[0]), "every start"),
        (lambda world: world.mdp(success=1.1), "probability"),
        (lambda world: world.mdp(slip="back"), "sideways"),
        (lambda world: world.mdp(goal_reward=np.nan), "finite"),
        (lambda _: rooms(1, 2, size=3, door=4), "must fit"),
        (lambda _: rooms(size=(1, 2, 3)), "height, width"),
        (lambda _: rooms(walls="none"), "thick"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(GridWorld("S#G\n..."))


def test_the_four_rooms_fall_apart_at_their_doorways():
    world = four_rooms(goals=[(1, 9)])
    doors = world.states([(2, 5), (5, 1), (6, 8), (9, 5)])
    inside = np.setdiff1d(np.arange(104), doors)
    walk = world.graph.weights[inside][:, inside].toarray() + np.eye(100)
    sizes = (np.linalg.matrix_power(walk, 16) > 0).sum(axis=1)
    assert sorted(sizes) == [20] * 20 + [25] * 50 + [30] * 30
    assert world.cells[world.goals].tolist() == [[1, 9]]
