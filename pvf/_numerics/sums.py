"""Sums that stay accurate when their terms differ greatly in size."""

import numpy as np
from numpy.typing import NDArray


def range_sums(starts: NDArray, stops: NDArray, weights: NDArray, size: int) -> NDArray:
    """At each place, the total weight of the ranges [start, stop) that hold it.

    A running sum of +w and −w would lose a light range to rounding. So each range is
    split into blocks of 1, 2, 4, ... places, and nothing is ever subtracted.

    >>> range_sums(np.array([0, 0]), np.array([1, 2]), np.array([1e20, 1]), 3)
    array([1.e+20, 1.e+00, 0.e+00])
    """
    totals, blocks = np.zeros(size), np.arange(size)
    while len(weights):
        totals += np.bincount(starts, weights * (starts % 2), size)[blocks]
        totals += np.bincount(stops - 1, weights * (stops % 2), size)[blocks]
        starts, stops, blocks = (starts + 1) // 2, stops // 2, blocks // 2
        left = starts < stops
        starts, stops, weights = starts[left], stops[left], weights[left]
    return totals
