"""What a basis is, and the least-squares fit of a function on one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from pvf._inputs.checks import Array, as_numbers, check_count
from pvf._inputs.frozen import Frozen
from pvf.graphs.graph import Graph

Basis: TypeAlias = Callable[[Any], Array]


@dataclass(frozen=True, eq=False, repr=False)
class GraphBasis:
    """Features stored as the columns of `vectors`, one row for each vertex."""

    graph: Graph
    vectors: Array

    def __call__(self, states: Any) -> Array:
        """The features of a batch of states, one row each."""
        return self.graph.interpolate(self.vectors, states)

    def first(self, k: int) -> "GraphBasis":
        """The first k features, as a basis."""
        k = check_columns("k", k, self.vectors.shape[1])
        return GraphBasis(self.graph, self.vectors[:, :k])

    def __repr__(self) -> str:
        size, k = self.vectors.shape
        return f"{type(self).__name__}({k} functions on {size} vertices)"


def features_of(basis: Basis, states: Any) -> Array:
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


def column_scales(features: Array) -> Array:
    """Each column's largest magnitude, so that no feature is lost to its units."""
    scales = np.maximum(features.max(axis=0), -features.min(axis=0))
    return np.where(scales > 0, scales, 1.0)


def largest(name: str, count: int, sizes: Array) -> Array:
    """The places of the `count` largest `sizes`. Of two that tie, the first wins."""
    shares = (sizes / (sizes.max() or 1)).round(10)
    return np.argsort(-shares, kind="stable")[: check_columns(name, count, len(sizes))]


def check_columns(name: str, count: int, total: int) -> int:
    """A number of features to keep, out of `total`."""
    if check_count(name, count) > total:
        raise ValueError(f"{name} is {count}, but there are only {total} features")
    return count


class Fit(Frozen):
    """The `weights` w, the fitted `values` Φw and their mean squared error `mse`."""

    weights: Array
    values: Array
    mse: Any

    def __repr__(self) -> str:
        return f"Fit({len(self.weights)} weights, mse={np.mean(self.mse):.4g})"


def fit(features: ArrayLike, values: ArrayLike, *, best: int | None = None) -> Fit:
    """The weights w that minimise ‖Φw − values‖², for an (n, k) array Φ.

    With `best`, only that many columns are used: those that point most nearly along
    `values`. If the columns are orthogonal, no other choice does better.

    >>> line = fit([[1, 0], [1, 1], [1, 2]], [1, 3, 5])
    >>> line.weights.round(6)
    array([1., 2.])
    """
    if callable(features):
        raise TypeError("fit takes an array of features: pass basis(states)")
    table, target = as_numbers("features", features), as_numbers("values", values)
    if table.ndim != 2 or not table.size:
        raise ValueError(f"fit needs features of shape (n, k), not {table.shape}")
    if target.ndim not in (1, 2) or len(target) != len(table):
        raise ValueError(f"values must have shape (n,) or (n, m), not {target.shape}")
    used = np.arange(table.shape[1])
    scales = column_scales(table)
    scaled = table / scales
    if best is not None:
        # A scaled column is zero or at least 1 long.
        directions = scaled / np.linalg.norm(scaled, axis=0).clip(min=1)
        shares = (directions.T @ target).reshape(len(scales), -1)
        used = largest("best", best, np.hypot.reduce(shares, axis=1, initial=0))
    weights = np.zeros((table.shape[1], *target.shape[1:]))
    weights[used] = (np.linalg.lstsq(scaled[:, used], target)[0].T / scales[used]).T
    fitted = table @ weights
    mse = np.mean((fitted - target) ** 2, axis=0)
    return Fit(weights, fitted, mse if mse.ndim else float(mse))
