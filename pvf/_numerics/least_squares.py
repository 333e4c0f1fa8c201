"""Least squares that keeps its digits when the columns are nearly dependent."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

# A direction with less than this share of new length would mostly add rounding error.
NOVELTY = 1.3e-4


def column_scales(features: Floats) -> Floats:
    """Each column's largest magnitude, so that no feature is lost to its units."""
    scales = np.maximum(features.max(axis=0), -features.min(axis=0))
    return np.where(scales > 0, scales, 1.0)


def whitening(matrix: Floats, scales: Floats, cutoff: float = 1e-12) -> Floats:
    """F such that the columns of `matrix` @ F are an orthonormal basis of its span.

    Columns are measured in units of their `scales`. A direction that is then shorter
    than `cutoff` times the longest is left out, so F may have fewer columns than rows.
    """
    triangle = np.linalg.qr(matrix / scales, "r")
    _, lengths, axes = np.linalg.svd(triangle, full_matrices=False)
    kept = lengths > cutoff * lengths.max(initial=0)
    return axes[kept].T / lengths[kept] / scales[:, None]


def shortest_solution(A: Floats, b: Floats) -> Floats:
    """The shortest w that solves Aw = b, or comes closest to it."""
    # Elimination is far quicker than least squares, but needs A to be invertible.
    invertible = len(b) and np.linalg.cond(A, 1) < 1e10
    return np.linalg.solve(A, b) if invertible else np.linalg.lstsq(A, b)[0]


class GrowingFit:
    """The least-squares fit of a target on columns that arrive one at a time.

    It keeps their QR factorisation, so a new column does not start the work again.
    `residual` is the target less its fit. The first `columns` must be independent.
    """

    def __init__(self, columns: Floats, target: Floats) -> None:
        axes, self._triangle = np.linalg.qr(columns)
        self._axes = axes.T
        self.residual, self._shares = self._split(target)

    def add(self, column: Floats) -> bool:
        """Fit on `column` too, unless the others almost span it. Say which it was."""
        rest, along = self._split(column)
        length = np.linalg.norm(rest)
        if length <= NOVELTY * np.linalg.norm(column):
            return False
        self._axes = np.vstack([self._axes, rest / length])
        self._triangle = np.pad(self._triangle, (0, 1))
        self._triangle[:, -1] = np.append(along, length)
        self.residual, gained = self._split(self.residual)
        self._shares = np.append(self._shares, gained[-1])
        return True

    def weights(self) -> Floats:
        """The weight of each column in the fit."""
        return np.linalg.solve(self._triangle, self._shares)

    def _split(self, vector: Floats) -> tuple[Floats, Floats]:
        """What the axes leave of `vector`, and its coordinates along them."""
        along = self._axes @ vector
        rest = vector - along @ self._axes
        again = self._axes @ rest  # a second pass removes what rounding left
        return rest - again @ self._axes, along + again
