"""Bellman-error features (Parr and others, 2007): add whatever the fit still lacks.

On the Markov chain P with rewards r, the fit V = Φw leaves the Bellman error
δ = r + γPV − V. Make δ a new column of Φ, choose w to minimise ‖δ‖, and repeat.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from pvf._inputs.checks import (
    Array,
    as_numbers,
    check_count,
    check_gamma,
    check_memory,
    refuse,
)
from pvf.graphs.graph import as_transitions

TOLERANCE = 1e-11
# A direction with less than this share of new length would mostly add rounding error.
NOVELTY = 1.3e-4
SMALLEST_SCALE = 1e-290


def bellman_features(
    transitions: Any,
    rewards: ArrayLike,
    gamma: float,
    start: ArrayLike | None = None,
    *,
    count: int | None = None,
    scale: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """Φ, the columns of `start` followed by Bellman errors, and the weights w.

    With `count`, that many errors are added, or fewer if there is nothing left to
    add. Without it they are added until δ vanishes. One error carries news of a
    reward only one step, so whenever one fails to halve ‖δ‖, later ones look further:
    δ + γPδ + ... + (γP)ᵐ⁻¹δ is the error over m steps. Each state's error is measured
    in units of its `scale`, by default the largest reward.

    >>> features, weights = bellman_features([[0, 1], [0, 1]], [0, 1], gamma=0.5)
    >>> features.shape, features @ weights
    ((2, 2), array([1., 2.]))
    """
    ahead = check_gamma(gamma) * as_transitions(transitions)
    rewards, size = as_numbers("rewards", rewards), ahead.shape[0]
    start = np.empty((size, 0)) if start is None else as_numbers("start", start)
    if scale is None:
        scale = np.full(size, np.abs(rewards).max(initial=0) or 1)
    scale = as_numbers("scale", scale)
    if start.ndim != 2 or not rewards.shape == scale.shape == (len(start),) == (size,):
        raise ValueError(
            f"{size} states need rewards and scale of shape ({size},) and start of "
            f"shape ({size}, k), not {rewards.shape}, {scale.shape} and {start.shape}"
        )
    refuse("scale", scale, scale <= 0, "errors are divided by it; make it positive")
    wanted = np.inf if count is None else check_count("count", count, least=0)
    check_memory("these features", 3 * size * min(count or 0, size), "lower count")

    # From here on every vector is divided by `scale`.
    ahead = (sparse.diags_array(1 / scale) @ ahead @ sparse.diags_array(scale)).tocsr()
    # No column may be lost to its units. Powers of two change none of its digits.
    units = 2.0 ** -np.frexp(np.linalg.norm(start, axis=0) * 0.7)[1]
    weighted = start * units * (scale.min() / scale)[:, None]
    left, lengths, axes = np.linalg.svd(weighted, full_matrices=False)
    kept = lengths > NOVELTY * lengths.max(initial=0)
    left, frame = left[:, kept], (axes[kept] * units).T / lengths[kept] * scale.min()
    # δ = r − (Φ − γPΦ)w, so keep a QR factorisation of Φ − γPΦ as it grows.
    images, triangle = np.linalg.qr(left - ahead @ left)
    images, shares = images.T, list(images.T @ (rewards / scale))
    error = rewards / scale - shares @ images
    added: list[Array] = []
    steps = 1
    while np.abs(error).max() > TOLERANCE and len(added) < wanted:
        feature, before = _accumulate(ahead, error, steps), np.linalg.norm(error)
        feature = feature / np.abs(feature).max()
        image, column = _orthogonalise(feature - ahead @ feature, images)
        if column[-1] > NOVELTY * np.linalg.norm(column):
            added.append(feature * scale)
            images = np.vstack([images, image / column[-1]])
            triangle = np.column_stack([np.pad(triangle, [(0, 1), (0, 0)]), column])
            shares.append(images[-1] @ error)
            error = _orthogonalise(error, images)[0]
        elif count is not None:
            break
        if count is None and np.linalg.norm(error) > 0.51 * before:
            steps += 1 + steps // 8
        if steps > 10_000 + 10 * size:
            raise ValueError(f"gamma = {gamma} is too near 1 to fit values; lower it")
    first, rest = np.split(np.linalg.solve(triangle, shares), [kept.sum()])
    return np.column_stack([start, *added]), np.concatenate([frame @ first, rest])


def value_scale(transitions: sparse.csr_array, rewards: Array, gamma: float) -> Array:
    """The order of magnitude of each state's value: Σ (γP)ᵗ|r|, roughly summed.

    Far from a reward, values can be 1e-100 and still decide the policy. A fit of
    absolute errors would lose them, so errors are measured against this.
    """
    ahead, sizes = gamma * transitions, np.abs(rewards)
    total, horizon = sizes.copy(), 1
    growing = total > 0
    while growing.any() and horizon < 4 * len(total):
        earlier = total.copy()
        for _ in range(horizon):
            sizes = ahead @ sizes
            total += sizes
        growing, horizon = total > 7.3 * earlier + SMALLEST_SCALE, 2 * horizon
    # A sum that is zero or unfinished is no guide, so it borrows a larger one.
    least = total[total > 0].min() if total.any() else 0
    return total.clip(min=max(least, total[growing].max(initial=SMALLEST_SCALE)))


def _accumulate(ahead: sparse.csr_array, error: Array, steps: int) -> Array:
    total = error
    for _ in range(steps - 1):
        total = error + ahead @ total
    return total


def _orthogonalise(vector: Array, rows: Array) -> tuple[Array, Array]:
    """What orthonormal `rows` leave of `vector`; its coordinates, then that length."""
    along = rows @ vector
    vector = vector - along @ rows
    again = rows @ vector  # a second pass removes what rounding left of the first
    vector = vector - again @ rows
    return vector, np.append(along + again, np.linalg.norm(vector))
