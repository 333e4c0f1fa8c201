"""`solve` beside QuantEcon's DiscreteDP at γ = 0.99, and on a city's map.

As a geometric mean over the worlds, `solve` must be no slower than the peer.
The peer is asked for eleven digits of the largest value. It leaves smaller values,
and the actions there, unresolved; `solve` must get those right too.

The map is Berlin_1_256.map from the Moving AI benchmarks (Sturtevant 2012). Give its
path in the environment variable PVF_BERLIN_MAP. With slipping moves, the target is 5 s.
"""

import os
from functools import partial
from math import isqrt

import numpy as np
from harness import print_mean, print_row, race, timed
from scipy import sparse

import pvf
from pvf.worlds.grids import maze, rooms
from pvf.worlds.mdp import Outcomes

GAMMA = 0.99


def random_mdp(size, n_actions=4, branches=5):
    generator = np.random.default_rng(0)
    outcomes = Outcomes(
        np.arange(size)[:, None, None],
        np.arange(n_actions)[:, None],
        generator.normal(size=(size, n_actions, 1)),
        generator.integers(size, size=(size, n_actions, branches)),
        False,
        generator.dirichlet(np.ones(branches), (size, n_actions)),
    )
    return pvf.MDP.from_outcomes(outcomes, size, n_actions)


def worlds(size):
    side = isqrt(size)
    slippery = {"success": 0.8, "slip": "sideways"}
    yield "grid", rooms(size=side).mdp(goals=[0])
    yield "slippery grid", rooms(size=side).mdp(goals=[0], **slippery)
    yield "slippery rooms", rooms(4, 4, size=side // 4).mdp(goals=[0], **slippery)
    yield "slippery maze", maze(side, side, seed=0).mdp(goals=[0], **slippery)
    yield "chain", pvf.chain(size, {size // 5: 1, 4 * size // 5: 1}, success=0.9)
    yield "random", random_mdp(size)


def as_peer(mdp):
    """QuantEcon has no termination, so an ending leads to an extra, idle state."""
    from quantecon.markov import DiscreteDP

    moves, rewards = mdp.transitions, mdp.rewards.ravel()
    if mdp.outcomes.terminated.any():
        endings = (1 - moves.sum(axis=1, dtype=float)).round(14)[:, None]
        moves = sparse.block_array([[moves, endings], [None, [[1.0]]]], format="csr")
        rewards = np.append(rewards, 0)
    pairs = np.divmod(np.arange(len(rewards)), mdp.n_actions)
    return DiscreteDP(rewards, moves, GAMMA, *pairs)


def peers(mdp, accuracy):
    """Value iteration, and modified policy iteration with k passes a turn.

    Plain policy iteration is left out, since its factors fill in on the random MDP.
    """
    run = partial(as_peer(mdp).solve, epsilon=accuracy, max_iter=10**5)
    modified = {f"QuantEcon MPI({k})": partial(run, "mpi", k=k) for k in (5, 20, 80)}
    return modified | {"QuantEcon VI": partial(run, "vi")}


def compare(mdp):
    ours = partial(pvf.solve, mdp, GAMMA)
    solution = ours()
    values, best = solution.values, solution.q.max(axis=1)
    np.testing.assert_allclose(best, values, rtol=1e-10, atol=1e-290)
    accuracy = 1e-11 * np.abs(values).max()

    def agree(solution, result):
        return np.abs(result.v[: mdp.n_states] - solution.values).max() < 10 * accuracy

    runs = {name: timed(peer) for name, peer in peers(mdp, accuracy).items()}
    return race(ours, runs, agree)


def berlin():
    work = "`solve`, Berlin with slipping moves"
    if "PVF_BERLIN_MAP" not in os.environ:
        print(f"| {work} | | | | 5 s | not run: set PVF_BERLIN_MAP |")
        return
    city = pvf.read_map(os.environ["PVF_BERLIN_MAP"])
    mdp = city.mdp(goals=[city.n_states // 2], success=0.8, slip="sideways")
    seconds, solution = timed(partial(pvf.solve, mdp, GAMMA))
    np.testing.assert_allclose(solution.q.max(axis=1), solution.values, rtol=1e-10)
    assert pvf.arrives(mdp, solution.policy, [city.n_states // 2]).mean() > 0.9
    print_row(work, f"{seconds:.3g}", "", "", "5 s", met=seconds < 5)


def solve():
    for compile_peer in peers(random_mdp(100), 1e-6).values():
        compile_peer()
    races = []
    for size in 10**4, 10**5:
        for name, mdp in worlds(size):
            races.append(one := compare(mdp))
            work = f"`solve`, {name}, {mdp.n_states:,} states"
            theirs = f"{one.peer}: {one.theirs:.3g}"
            # The target is for the mean, so a single world neither meets nor misses it.
            print(f"| {work} | {one.ours:.3g} | {theirs} | {one.speedup:.2f}× | | |")
    print_mean("`solve`", races, 1)
    berlin()
