import numpy as np
from scipy import sparse

from pvf._numerics.magnitudes import series_sizes


def test_sizes_follow_a_series_over_two_hundred_orders_of_magnitude():
    shift = 0.1 * sparse.eye_array(200, k=-1, format="csr")
    ratios = series_sizes(shift, -np.eye(200)[0]) / 0.1 ** np.arange(200)
    assert 0.5 < ratios.min() <= ratios.max() < 2


def test_an_entry_that_is_zero_still_gets_a_positive_size():
    stay = 0.5 * sparse.eye_array(2, format="csr")
    assert series_sizes(stay, np.array([1.0, 0.0])).min() >= 1
    assert series_sizes(stay, np.zeros(2)).min() > 0
