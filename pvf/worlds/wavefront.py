"""Modified policy iteration: a few sweeps stand in for each policy's evaluation.

News of a reward spreads as a wave. Behind the wave values have settled, and ahead of it
nothing has happened yet. With the states in the order that it reaches them, the work
that matters lies in one slice.
"""

from collections.abc import Callable
from functools import reduce
from math import isqrt

import numpy as np
from scipy import sparse

from pvf._inputs.checks import Array
from pvf.worlds.mdp import MDP
from pvf.worlds.values import ROUNDING, TIE, UNDERFLOW

Pick = Callable[[Array | slice], sparse.csr_array]
SWEEPS = 12  # for each policy


def improve(
    mdp: MDP, gamma: float, policy: Array, values: Array, distances: Array, tie: float
) -> tuple[Array, Array]:
    """A better policy and nearly its values, given the `distances` from a reward.

    An action gives way only to one that gains more than the share `tie` of its value.
    """
    size, actions = mdp.rewards.shape
    order = np.argsort(distances, kind="stable")
    moves, rewards, reach = _renumbered(mdp, order)
    pick, first_rows = _picker(moves, gamma), actions * np.arange(size)
    policy, values = policy[order], values[order]
    start, stop, stalls = 0, size, 0
    for turn in range(2 + isqrt(size) // 2):  # exact solves grow dearer with size
        rows = first_rows[start:stop] + policy[start:stop]
        followed, paid = pick(rows), rewards.take(rows)
        for _ in range(min(2 + turn, SWEEPS)):
            np.add(followed @ values, paid, out=values[start:stop])

        # Only the states that can step into the slice have anything new to see.
        low, high = max(start - reach, 0), min(stop + reach, size)
        q = pick(slice(low * actions, high * actions)) @ values
        q = q.reshape(-1, actions)
        q += rewards[low:high]
        moving, settled = _back_up(q, policy[low:high], values[low:high], tie)
        if not len(moving):
            break
        first, last = low + moving[0], low + moving[-1]
        # An exact solve is quicker now, unless the wave is about to leave by itself.
        stalls += settled and first <= start
        if settled and not (reach < high == size and stalls < 3):
            break
        # The wave gains at most `reach` places a sweep, and now and then it runs back.
        start = first if first >= start else max(first - SWEEPS * reach, 0)
        stop = min(last + 1 + SWEEPS * reach, size)
    policy[order], values[order] = policy.copy(), values.copy()
    return policy, values


def _back_up(q: Array, policy: Array, values: Array, tie: float) -> tuple[Array, bool]:
    """Set `policy` and `values` by `q`. Which values moved? Has the policy settled?"""
    best = reduce(np.maximum, q.T)
    gains = best - q.take(np.arange(0, q.size, q.shape[1]) + policy)
    sizes = np.abs(best)
    beaten = np.flatnonzero(gains > tie * sizes + UNDERFLOW)
    policy[beaten] = q.take(beaten, axis=0).argmax(axis=1)
    moving = np.flatnonzero(np.abs(best - values) > ROUNDING * sizes + UNDERFLOW)
    values[:] = best
    return moving, bool((gains[beaten] < TIE * sizes[beaten]).all())


def _renumbered(mdp: MDP, order: Array) -> tuple[sparse.csr_array, Array, int]:
    """Transitions and rewards in that order, and the most places that a move spans."""
    size, actions, moves = mdp.n_states, mdp.n_actions, mdp.transitions
    if (np.diff(order) > 0).all():
        return moves, mdp.rewards, size
    places = np.empty(size, moves.indices.dtype)
    places[order] = np.arange(size)
    moves = moves[np.arange(size * actions).reshape(size, -1).take(order, 0).ravel()]
    moves.indices = places.take(moves.indices)
    sources = places.take(order).repeat(np.diff(moves.indptr[::actions]))
    reach = np.abs(moves.indices - sources).max(initial=0)
    return moves, mdp.rewards.take(order, axis=0), int(reach)


def _picker(matrix: sparse.csr_array, gamma: float) -> Pick:
    """`gamma * matrix[rows]`. It is far quicker with the rows padded to one length."""
    lengths, size = np.diff(matrix.indptr), matrix.shape[1]
    width = lengths.max()
    if not 0 < width * len(lengths) <= min(1.5 * matrix.nnz, 2**31 - 1):
        return (gamma * matrix).__getitem__
    short = np.flatnonzero(lengths < width)
    ends = matrix.indptr[short + 1].repeat(width - lengths[short])
    data, columns = np.insert(matrix.data, ends, 0), np.insert(matrix.indices, ends, 0)
    data *= gamma
    tables = data.reshape(-1, width), columns.reshape(-1, width)
    starts = np.arange(0, len(data) + 1, width, dtype=columns.dtype)

    def pick(rows: Array | slice) -> sparse.csr_array:
        data, columns = (
            table[rows] if isinstance(rows, slice) else table.take(rows, axis=0)
            for table in tables
        )
        parts = data.ravel(), columns.ravel(), starts[: len(data) + 1]
        return sparse.csr_array(parts, shape=(len(data), size))

    return pick
