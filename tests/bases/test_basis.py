from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pvf


@pytest.mark.parametrize("seed", range(5))
def test_the_residual_is_orthogonal_to_the_features_in_any_units(seed):
    generator = np.random.default_rng(seed)
    features, values = generator.normal(size=(30, 4)), generator.normal(size=30)
    fit = pvf.fit(features * [1e-20, 1, 1e20, 1], values)
    assert_allclose(features.T @ (values - fit.values), 0, atol=1e-12)
    assert fit.mse == pytest.approx(np.mean((values - fit.values) ** 2))


@pytest.mark.parametrize("seed", range(5))
def test_the_best_orthogonal_columns_beat_every_other_choice(seed):
    generator = np.random.default_rng(seed)
    features = np.linalg.qr(generator.normal(size=(7, 7)))[0] * generator.random(7)
    values = generator.normal(size=7)
    errors = [pvf.fit(features[:, c], values).mse for c in combinations(range(7), 3)]
    assert pvf.fit(features, values, best=3).mse == pytest.approx(min(errors))


def test_repeated_and_empty_columns_do_no_harm():
    assert_allclose(pvf.fit([[1, 1, 0], [1, 1, 0]], [1, 3]).weights, [1, 1, 0])


@pytest.mark.parametrize(
    ("features", "options", "cause"),
    [
        (np.ones((3, 1)), {}, "shape"),
        ([[1], [np.nan]], {}, "finite"),
        (np.eye(2), {"best": 3}, "only 2"),
        (pvf.polynomial_basis(2), {}, r"basis\(states\)"),
    ],
)
def test_bad_fits_are_refused_with_the_cause(features, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        pvf.fit(features, [1, 2], **options)


def test_many_columns_are_fitted_as_each_would_be_alone():
    generator = np.random.default_rng(0)
    features, targets = generator.normal(size=(9, 3)), generator.normal(size=(9, 3))
    together = pvf.fit(features * [1, 10, 100], targets)
    for column, target in enumerate(targets.T):
        alone = pvf.fit(features * [1, 10, 100], target)
        assert_allclose(together.weights[:, column], alone.weights)
        assert_allclose(together.values[:, column], alone.values)
        assert_allclose(together.mse[column], alone.mse)


def test_the_first_features_are_a_basis_between_the_landmarks_too():
    points = np.random.default_rng(0).random((60, 2))
    basis = pvf.eigenbasis(pvf.knn_graph(points[:50], 6), 8)
    assert_allclose(basis.first(3)(points), basis(points)[:, :3])
    assert_allclose(basis.first(3).eigenvalues, basis.eigenvalues[:3])
    with pytest.raises(ValueError, match="only 8"):
        basis.first(9)
