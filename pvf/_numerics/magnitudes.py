"""The rough size of each entry of a series, where sizes span hundreds of digits."""

import numpy as np
from scipy import sparse

SMALLEST = 1e-290  # a little below this, floats run out of digits


def series_sizes(matrix: sparse.csr_array, vector: np.ndarray) -> np.ndarray:
    """Σ Mᵗ|v| over t ≥ 0, to an order of magnitude. Every entry is positive."""
    term = np.abs(vector)
    total, count = term.copy(), 1
    growing = total > 0
    # Sum twice as many terms each time, until no entry grows much.
    while growing.any() and count < 4 * len(total):
        earlier = total.copy()
        for _ in range(count):
            term = matrix @ term
            total += term
        growing, count = total > 7.3 * earlier + SMALLEST, 2 * count
    # A sum that is zero or unfinished is no guide, so it borrows a larger one.
    least = total[total > 0].min() if total.any() else 0
    return total.clip(min=max(least, total[growing].max(initial=SMALLEST)))
