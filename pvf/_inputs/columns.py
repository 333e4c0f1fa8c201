"""Checks on tables whose columns are functions: features, values and rewards."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike
from scipy import sparse

from pvf._inputs.checks import Array, as_numbers, check_count


def features_of(basis: Callable[[Any], Array], states: Any) -> Array:
    """Call a basis, which may be the reader's own, and check what comes back."""
    if not callable(basis):
        raise TypeError(
            "a basis must be a function of a batch of states; for a table of "
            "features, pass `lambda states: table[states]`"
        )
    features = basis(states)
    if sparse.issparse(features):
        raise TypeError("the basis must return a dense array; call .toarray() on it")
    features = as_numbers("features", features)
    if features.ndim != 2 or len(features) != len(states) or not features.shape[1]:
        raise ValueError(
            f"the basis must return one row for each state, of shape "
            f"({len(states)}, k), but it returned shape {features.shape}"
        )
    return features


def as_columns(name: str, values: ArrayLike, n: int) -> Array:
    """One function on n states, or several side by side."""
    table = as_numbers(name, values)
    if table.ndim not in (1, 2) or len(table) != n:
        raise ValueError(f"{name} must be of shape ({n},) or ({n}, m): {table.shape}")
    return table


def as_vertex_values(name: str, values: ArrayLike, n: int) -> Array:
    """One function on the n vertices of a graph."""
    column = as_numbers(name, values)
    if column.shape != (n,):
        raise ValueError(
            f"{name} must have shape ({n},), one for each vertex, not "
            f"{column.shape}; for {name} by state id, pass {name}[graph.states]"
        )
    return column


def check_columns(name: str, count: int, total: int) -> int:
    """A number of features to keep, out of `total`."""
    if check_count(name, count) > total:
        raise ValueError(f"{name} is {count}, but there are only {total} features")
    return count
