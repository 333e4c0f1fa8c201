from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from pvf._numerics import linear

N = 1500


def chain_to(ends):
    """A discounted walk that picks evenly among each state's row of `ends`."""
    entries = np.full(ends.size, 0.9999 / ends.shape[1])
    return sparse.csr_array(
        (entries, (np.indices(ends.shape)[0].ravel(), ends.ravel()))
    )


def systems():
    generator = np.random.default_rng(0)
    path = (np.arange(N)[:, None] + [-1, 1]).clip(0, N - 1)
    names = generator.permutation(N)
    yield "path", chain_to(path), (0, 1)
    yield "shuffled path", chain_to(path)[names][:, names], (2, 1)
    yield "random", chain_to(np.c_[generator.integers(N, size=(N, 4)), names]), (3, 0)


@pytest.mark.parametrize(("name", "M", "most"), list(systems()))
def test_each_shape_gets_the_solver_that_suits_it(name, M, most, monkeypatch):
    iterate, eliminate = Mock(wraps=linear.bicgstab), Mock(wraps=linear.splu)
    monkeypatch.setattr(linear, "bicgstab", iterate)
    monkeypatch.setattr(linear, "splu", eliminate)
    b = np.random.default_rng(1).random(N)
    x = linear.fixed_point(M, b, np.zeros(N))
    assert_allclose(x, np.linalg.solve(np.eye(N) - M.toarray(), b), rtol=1e-10)
    assert iterate.call_count <= most[0] and eliminate.call_count == most[1]


def test_turnover_counts_gains_and_losses_alike():
    M, b = sparse.csr_array([[0, 0.5], [0, 0]]), np.array([-1.0, 2.0])
    x = linear.fixed_point(M, b, b)
    assert_allclose([x, linear.turnover(M, b, x)], [[0, 2], [2, 2]])
