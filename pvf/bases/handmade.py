"""Features that a designer chooses: polynomials, bumps and tiles.

Each takes a batch of numbers, or of points with one in each row.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement, count, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from pvf._inputs.checks import (
    Array,
    as_numbers,
    as_points,
    check_count,
    check_memory,
    check_positive,
)
from pvf.bases.basis import Basis


def polynomial_basis(k: int) -> Basis:
    """The first k monomials in order of degree: 1, s, s², ... or 1, x, y, x², xy, ...

    >>> polynomial_basis(3)([2, 3])
    array([[1., 2., 4.],
           [1., 3., 9.]])
    """
    k = check_count("k", k)
    return lambda states: _products(
        _rows("states", states), k, np.polynomial.polynomial.polyvander
    )


def chebyshev_basis(k: int, low: ArrayLike, high: ArrayLike) -> Basis:
    """The same span as `polynomial_basis`, but well scaled between `low` and `high`.

    >>> chebyshev_basis(3, low=0, high=4)([0, 2])
    array([[ 1., -1.,  1.],
           [ 1.,  0., -1.]])
    """
    k, to_unit = check_count("k", k), _unit_box(low, high)
    table = np.polynomial.chebyshev.chebvander
    return lambda states: _products(2 * to_unit(states) - 1, k, table)


def rbf_basis(centers: ArrayLike, width: float, constant: bool = False) -> Basis:
    """A bump exp(−dist² / 2ℓ²) of `width` ℓ at each centre.

    With `constant`, a column of ones comes first.

    >>> rbf_basis([0, 2], width=1)([0]).round(3)
    array([[1.   , 0.135]])
    """
    places, width = _rows("centers", centers).copy(), check_positive("width", width)

    def basis(states: Any) -> Array:
        points = _rows("states", states, places.shape[1])
        check_memory("these bumps", 2 * len(points) * len(places), "use fewer centers")
        bumps = np.exp(cdist(points, places, "sqeuclidean") / (-2 * width**2))
        return np.column_stack([np.ones(len(bumps)), bumps]) if constant else bumps

    return basis


def tile_basis(tiles: int, low: ArrayLike, high: ArrayLike, tilings: int = 1) -> Basis:
    """Indicators of the cells of a grid with `tiles` cells along each axis.

    Further `tilings` repeat the grid, each shifted by a part of a cell. The outer
    cells reach to infinity, so every state lies in one cell of each tiling.

    >>> tile_basis(2, low=0, high=4)([1, 3])
    array([[1., 0.],
           [0., 1.]])
    """
    tiles, tilings = check_count("tiles", tiles), check_count("tilings", tilings)
    to_unit = _unit_box(low, high)
    shifts = (np.arange(tilings) + 0.5) / tilings - 0.5
    shifts += 1e-9  # a state on a border goes to the upper cell, however it is rounded

    def basis(states: Any) -> Array:
        points = to_unit(states)
        size, dimension = points.shape
        k = tilings * tiles**dimension
        check_memory(f"{k:,} tiles", size * k, "use fewer tiles or coordinates")
        features = np.zeros((size, k))
        for tiling, shift in enumerate(shifts):
            cells = np.floor(points * tiles + shift).clip(0, tiles - 1).astype(int)
            columns = np.ravel_multi_index(tuple(cells.T), (tiles,) * dimension)
            features[np.arange(size), tiling * tiles**dimension + columns] = 1
        return features

    return basis


def _rows(name: str, states: ArrayLike, dimension: int | None = None) -> Array:
    numbers = as_numbers(name, states)
    return as_points(
        name, numbers[:, None] if numbers.ndim == 1 else numbers, dimension
    )


def _unit_box(low: ArrayLike, high: ArrayLike) -> Callable[[Any], Array]:
    """The map that takes the box between `low` and `high` to the unit box."""
    corner = as_numbers("low", low).copy()
    sides = as_numbers("high", high) - corner
    if not (sides > 0).all():
        raise ValueError(f"high must exceed low in every coordinate: {high!r}, {low!r}")
    dimension = sides.size if sides.ndim else None
    return lambda states: (_rows("states", states, dimension) - corner) / sides


def _products(points: Array, k: int, table: Callable[..., Array]) -> Array:
    """The first k products of one polynomial in each coordinate, by total degree."""
    axes = range(points.shape[1])
    check_memory("these polynomials", 3 * k * (len(points) + 10), "lower k")
    terms = (
        np.bincount(np.array(factors, int), minlength=len(axes))
        for degree in count()
        for factors in combinations_with_replacement(axes, degree)
    )
    degrees = np.array(list(islice(terms, k)))
    features = np.ones((len(points), k))
    for axis in axes:
        features *= table(points[:, axis], degrees.max())[:, degrees[:, axis]]
    return features
