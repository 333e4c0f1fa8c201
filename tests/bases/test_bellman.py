import numpy as np
import pytest
from numpy.testing import assert_allclose

import pvf
from pvf.bases.bellman import bellman_features


def random_chain(seed, size=30):
    generator = np.random.default_rng(seed)
    walk = generator.dirichlet(np.full(size, 0.05), size)
    return walk, generator.normal(size=size), generator.normal(size=(size, 3))


@pytest.mark.parametrize("seed", range(5))
def test_each_feature_is_the_error_of_the_least_squares_fit_before_it(seed):
    walk, rewards, start = random_chain(seed)
    features, weights = bellman_features(walk, rewards, 0.9, start, count=6)
    assert features.shape == (30, 9)
    assert_allclose(features[:, :3], start)
    images = features - 0.9 * walk @ features
    for k in range(3, 9):
        error = rewards - images[:, :k] @ np.linalg.lstsq(images[:, :k], rewards)[0]
        assert np.corrcoef(error, features[:, k])[0, 1] == pytest.approx(1)
    assert_allclose(weights, np.linalg.lstsq(images, rewards)[0])


@pytest.mark.parametrize("seed", range(5))
def test_bellman_errors_span_the_krylov_space(seed):
    walk, rewards, _ = random_chain(seed)
    features, _ = bellman_features(walk, rewards, 0.9, count=5)
    for power in range(5):
        krylov = np.linalg.matrix_power(walk, power) @ rewards
        assert pvf.fit(features, krylov).mse < 1e-20


@pytest.mark.parametrize("gamma", [0, 0.5, 0.999])
@pytest.mark.parametrize("seed", range(5))
def test_without_a_count_the_fit_is_exact(seed, gamma):
    walk, rewards, start = random_chain(seed)
    repeated = np.column_stack([start, start, np.zeros(30)])
    features, weights = bellman_features(walk, rewards, gamma, repeated)
    expected = np.linalg.solve(np.eye(30) - gamma * walk, rewards)
    assert_allclose(features @ weights, expected, atol=1e-7)


def test_nothing_is_added_to_an_exact_fit():
    walk, rewards, _ = random_chain(0)
    assert bellman_features(walk, rewards, 0, count=5)[0].shape == (30, 1)
    assert bellman_features(walk, 0 * rewards, 0.9)[0].shape == (30, 0)
    assert bellman_features(walk, rewards, 0.9, np.eye(30))[0].shape == (30, 30)


def test_a_scale_keeps_the_digits_of_tiny_values():
    walk, rewards = pvf.chain(100, {0: 1}).under([0] * 100)
    values = 0.1 ** np.arange(100) / 0.9
    scale = values * np.random.default_rng(0).uniform(0.3, 3, 100)
    features, weights = bellman_features(walk, rewards, 0.1, scale=scale)
    assert_allclose(features @ weights, values, rtol=1e-9)


def test_errors_over_many_steps_keep_the_features_few():
    walk, rewards = pvf.chain(1000, {0: 1}).under([0] * 1000)
    features, weights = bellman_features(walk, rewards, 0.999)
    assert features.shape[1] < 100  # one-step errors would need all 1,000
    assert_allclose(features @ weights, 1000 * 0.999 ** np.arange(1000))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rewards": [1]}, "shape"),
        ({"start": [1, 1]}, "shape"),
        ({"scale": [1, 0]}, "positive"),
        ({"transitions": 3 * np.eye(2)}, "probabilities"),
        ({"count": -1}, "count"),
    ],
)
def test_bad_input_is_refused(change, cause):
    given = {"transitions": np.eye(2), "rewards": [0, 1], "gamma": 0.5}
    with pytest.raises(ValueError, match=cause):
        bellman_features(**given | change)


def test_the_units_of_the_starting_features_do_not_matter():
    chain = pvf.chain(50, {9: 1}).under(None)
    fits = [
        np.matmul(*bellman_features(*chain, 0.8, basis(range(50)), count=2))
        for basis in (pvf.polynomial_basis(5), pvf.chebyshev_basis(5, 0, 49))
    ]
    np.testing.assert_allclose(*fits, atol=1e-9)


def test_a_row_that_sums_past_one_is_refused_at_any_discount():
    with pytest.raises(ValueError, match="cannot exceed 1"):
        bellman_features([[0, 1.5], [0, 1]], [0, 1], gamma=0.5)
