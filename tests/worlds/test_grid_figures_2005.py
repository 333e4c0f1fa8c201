"""The grid experiments of Mahadevan (2005), against independent dense calculations."""

import numpy as np
import pytest
from pytest import approx

import pvf
from pvf.worlds.grids import rooms

THREE_ROOMS = rooms(1, 3, size=(21, 20))


def optimal_values(world, gamma):
    """V = 10γ^(d − 1) at distance d from the top right corner, the goal included."""
    goal = world.state(0, world.shape[1] - 1)
    values = pvf.solve(world.mdp(goals=[goal], goal_reward=10), gamma).values.copy()
    values[goal] = 10 / gamma
    assert values == approx(10 * gamma ** (world.distances([goal]) - 1))
    return values


def test_figures_1_to_3_three_rooms():
    basis = pvf.eigenbasis(THREE_ROOMS.graph, 20)
    expected = [0, 0.0007652, 0.002539, 0.02234, 0.02234, 0.02234]
    assert basis.eigenvalues[:6] == approx(expected, rel=2e-4, abs=1e-12)
    values = optimal_values(THREE_ROOMS, 0.99)
    errors = [pvf.fit(basis.vectors[:, :k], values).mse for k in (9, 20)]
    assert errors == approx([0.024587, 0.003694], abs=1e-6)
    # The second eigenvector changes sign in the middle room, not at a door.
    left = basis.vectors[:, 1] * basis.vectors[0, 1] > 0
    assert np.array_equal(left, THREE_ROOMS.cells[:, 1] < 30)


@pytest.mark.parametrize(
    ("gamma", "median", "margin"), [(0.9, 0.90, 0.02), (0.99, 0.20, 0.06)]
)
def test_figure_4_a_few_noisy_samples(gamma, median, margin):
    world, generator = rooms(1, 2, size=(8, 5)), np.random.default_rng(0)
    features, values = (
        pvf.eigenbasis(world.graph, 5).vectors,
        optimal_values(world, gamma),
    )
    correlations = []
    for _ in range(2000):
        seen = generator.choice(80, 14, replace=False)
        noisy = values[seen] * generator.normal(1, 0.1**0.5, 14)
        fitted = features @ pvf.fit(features[seen], noisy).weights
        correlations.append(np.corrcoef(fitted, values)[0, 1])
    assert np.median(correlations) == approx(median, abs=margin)


@pytest.mark.parametrize(
    ("world", "gamma", "expected"),
    [(rooms(size=20), 0.9, [0.040, 0.00017]), (THREE_ROOMS, 0.99, [0.0041, 0.016])],
)
def test_figure_5_polynomials_in_two_coordinates_win_only_without_walls(
    world, gamma, expected
):
    y, x = (world.cells / world.shape).T
    quartics = np.column_stack([x**i * y**j for i in range(5) for j in range(5 - i)])
    bases = pvf.eigenbasis(world.graph, 15).vectors, quartics
    errors = [pvf.fit(basis, optimal_values(world, gamma)).mse for basis in bases]
    assert errors == approx(expected, rel=0.02)


def test_figure_5_powers_of_the_state_number_lose():
    values = 10 * 0.9 ** (rooms(size=20).distances([(19, 19)]) - 1)
    powers = np.vander(np.arange(1.0, 401), 15)
    assert pvf.fit(powers, values).mse == approx(1.66, abs=0.01)
    # Unscaled, least squares drops most of the columns as rounding noise.
    unscaled = powers @ np.linalg.lstsq(powers, values)[0]
    assert np.mean((unscaled - values) ** 2) == approx(2.6, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_figure_9_good_values_can_hide_a_bad_policy(seed):
    mdp = rooms(size=10).mdp(goals=[(9, 9)], success=0.9, goal_reward=100)
    samples, exact = pvf.collect(mdp, 18_167, seed=seed), pvf.solve(mdp, 0.8).values
    for k, arriving in (5, 9), (20, 99):
        result = pvf.rpi(samples, k, 0.8, adapt=False)
        learned = result.q(range(99)).max(axis=1)
        assert np.corrcoef(learned, exact[:99])[0, 1] > 0.95
        assert np.sum(pvf.evaluate_policy(mdp, result.policy, 0.8) > 1e-9) == arriving
