"""The values of a Markov chain: V = r + MV, where `moves` is M = γP."""

from functools import cache
from math import isqrt

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import bicgstab, splu

from pvf._inputs.checks import Array

UNDERFLOW = 1e-300  # below this, floats run out of digits
ROUNDING = 1e-15  # the share of a value that one sweep may get wrong
TIE = 1e-12  # action values this close, as a share of their size, count as equal


def sweep(moves: sparse.csr_array, rewards: Array, values: Array, count: int) -> Array:
    """Apply V ← r + MV, `count` times."""
    for _ in range(count):
        values = moves @ values
        values += rewards
    return values


def chain_values(moves: sparse.csr_array, rewards: Array, values: Array) -> Array:
    """Correct a guess until each state's equation holds to its own rounding.

    Elimination suits chains and grids, whose steps are short. Long jumps would fill
    its factors in, but they also mix the chain, so there an iteration is quick.
    """
    size, terms = len(rewards), np.diff(moves.indptr)
    system = cache(lambda: sparse.eye_array(size, format="csr") - moves)
    narrow, excess = _is_narrow(moves), np.inf
    if not narrow:
        values = _mixed_values(moves, rewards, values)
    for attempt in range(60):  # each gains seven digits, and values span hundreds
        if attempt:
            values = sweep(moves, rewards, values, isqrt(size) // 10 if narrow else 2)
        errors = rewards + moves @ values - values
        rounding = 2e-16 * (terms + 4) * (np.abs(rewards) + moves @ np.abs(values))
        with np.errstate(over="ignore"):
            before, excess = excess, (np.abs(errors) / (rounding + UNDERFLOW)).max()
        if excess <= 1:
            return values
        if narrow and attempt and excess >= before / 2:  # sweeps have stalled
            break
        if not narrow and attempt == 2 and _is_narrow(_renumbered(moves)):
            break
        if not narrow:
            errors[np.abs(errors) < rounding / 2] = 0  # noise would drown tiny values
            scale, most = np.abs(errors).max(), 60 if attempt < 2 else 3000
            with np.errstate(all="ignore"):
                step, status = bicgstab(
                    system(), errors / scale, rtol=1e-7, maxiter=most
                )
            if status <= 0:
                better = values + scale * step  # what all but cancels may be a true 0
                values = np.where(np.abs(better) < 1e-3 * np.abs(values), 0, better)
            elif attempt >= 2:
                break
    # The diagonal dominates, and pivoting on it keeps the digits of tiny values.
    order = "COLAMD" if _hubs(moves).any() else "MMD_AT_PLUS_A"
    factors = splu(system().tocsc(), order, diag_pivot_thresh=0, relax=1, panel_size=2)
    return factors.solve(rewards)


def _mixed_values(moves: sparse.csr_array, rewards: Array, values: Array) -> Array:
    """A better guess. Where a chain mixes, sweeps soon leave only a constant error."""
    leak, before = len(rewards) - moves.data.sum(), np.inf
    while leak > 0 and before > ROUNDING * np.abs(values).max():
        nearly = sweep(moves, rewards, values, 7)
        ahead = sweep(moves, rewards, nearly, 1)
        errors = ahead - nearly
        if not (spread := np.ptp(errors)) < before / 4:
            break
        values, before = ahead + errors.sum() / leak - errors.mean(), spread
    return values


def _is_narrow(moves: sparse.csr_array) -> bool:
    """Whether moves are certain, or change the state's number no more than a grid's."""
    size, terms = moves.shape[0], np.diff(moves.indptr)
    jumps = np.abs(moves.indices - np.arange(size).repeat(terms))
    return terms.max() <= 1 or jumps.mean() < 100 + 2 * isqrt(size)


def _renumbered(moves: sparse.csr_array) -> sparse.csr_array:
    """The moves not into hubs, in an order that keeps neighbours close."""
    rest = moves @ sparse.diags_array(1.0 - _hubs(moves))
    order = reverse_cuthill_mckee(rest)
    return rest[order][:, order]


def _hubs(moves: sparse.csr_array) -> Array:
    """States that very many others lead to, such as the one where play starts over."""
    size = moves.shape[0]
    return np.bincount(moves.indices, minlength=size) > 10 * isqrt(size)
