"""`lspi` beside an LSPI that rebuilds A from the full feature matrix.

The targets are 10× on 10⁵ finite samples and 1.5× on 5·10⁴ continuous ones. Both sides
compute features inside the timing, before the first of equally many iterations. The
peer does so for each state and next state, and `lspi` once for a state that is both.
"""

from functools import partial

import gymnasium
import numpy as np
from harness import print_races, race, timed

import pvf


def rebuilding_lspi(samples, basis, gamma, iterations):
    def spread(features, chances):
        return (chances[:, :, None] * features[:, None]).reshape(len(samples), -1)

    one_hot = np.eye(samples.n_actions)
    now = spread(basis(samples.states), one_hot[samples.actions])
    later = basis(samples.next_states) * ~samples.terminated[:, None]
    b = now.T @ samples.rewards
    chances = np.full((len(samples), samples.n_actions), 1 / samples.n_actions)
    for _ in range(iterations):
        a = now.T @ (now - gamma * spread(later, chances))
        weights = np.linalg.solve(a, b).reshape(samples.n_actions, -1).T
        chances = one_hot[(later @ weights).argmax(axis=1)]
    return weights


def radial(samples, side):
    """An even grid of bumps over the samples' box, as a basis that costs little."""
    low, sides = samples.states.min(axis=0), np.ptp(samples.states, axis=0)
    centers = np.indices((side, side)).reshape(2, -1).T / (side - 1)
    bumps = pvf.rbf_basis(centers, width=0.5 / (side - 1))
    return lambda states: bumps((states - low) / sides)


def problems():
    chain = pvf.collect(pvf.chain(50, {9: 1, 40: 1}, success=0.9), 10**5, seed=0)
    yield "chain, 20 PVFs", chain, [pvf.learn_basis(chain, 20)], 0.8
    grid = pvf.collect(
        pvf.rooms(2, 2, size=5).mdp(goals=[0], success=0.9), 10**5, seed=0
    )
    yield "four rooms, 30 PVFs", grid, [pvf.learn_basis(grid, 30)], 0.95
    env = gymnasium.make("MountainCar-v0", max_episode_steps=800)
    car = pvf.collect(env, 50_000, hold=8, seed=0)
    learned = [pvf.learn_basis(car, k) for k in (50, 100)]
    yield "MountainCar, 50 and 100 PVFs", car, learned, 0.9
    yield "MountainCar, 49 and 100 RBFs", car, [radial(car, 7), radial(car, 10)], 0.9


def agree(result, weights):
    error = np.abs(result.history[-1].weights - weights).max()
    return error < 1e-6 * np.abs(weights).max()


def compare(samples, basis, gamma):
    ours = partial(pvf.lspi, samples, basis, gamma)
    peer = partial(rebuilding_lspi, samples, basis, gamma, len(ours().history))
    return race(ours, {"NumPy": timed(peer)}, agree)


def lspi():
    for name, samples, bases, gamma in problems():
        races = [compare(samples, basis, gamma) for basis in bases]
        work = f"`lspi`, {len(samples):,} samples, {name}"
        print_races(work, races, target=10 if samples.finite else 1.5)
