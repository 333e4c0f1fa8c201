"""Checks on the probabilities and rewards that make an `MDP`."""

from typing import Any

import numpy as np
from scipy import sparse

from pvf._inputs.checks import Array, as_ids, as_numbers, check_memory, refuse
from pvf._inputs.columns import as_per_state


def check_size(outcomes: int, remedy: str = "make the world smaller") -> None:
    """Refuse a model that is too large to build, before any of it is built."""
    check_memory(f"a model with {outcomes:,} outcomes", 22 * outcomes, remedy)


def read_matrices(transitions: Any, rewards: Any) -> tuple[Any, int, int]:
    """The columns of outcomes and the two counts, from a matrix for each action."""
    matrices = [sparse.coo_array(matrix, dtype=float) for matrix in transitions]
    table = as_numbers("rewards", rewards)
    size, count = len(np.atleast_1d(table)), len(matrices)
    shapes = {matrix.shape for matrix in matrices}
    if shapes != {(size, size)} or table.shape not in [(size,), (size, count)]:
        raise ValueError(
            f"an MDP needs one (n, n) matrix for each action and rewards of shape "
            f"(n,) or (n, actions), not {count} of {shapes} and {table.shape}"
        )
    stack = sparse.vstack(matrices, format="coo")
    actions, states = np.divmod(stack.row, size)
    paid = np.broadcast_to(table.reshape(size, -1), (size, count))[states, actions]
    return (states, actions, paid, stack.col, False, stack.data), size, count


def read_outcomes(outcomes: Any, n_states: int, n_actions: int) -> tuple[Array, ...]:
    """Six flat columns, in order of state and action, without what cannot happen."""
    check_size(max(np.broadcast(*outcomes).size, n_states * n_actions))
    given = [np.ravel(column) for column in np.broadcast_arrays(*outcomes)]
    states = as_ids("states", given[0], n_states)
    actions = as_ids("actions", given[1], n_actions)
    rewards = as_numbers("rewards", given[2])
    next_states = as_ids("next_states", given[3], n_states)
    terminated = as_ids("terminated", given[4], 2).astype(bool)
    chances = as_chances("probabilities", given[5])

    pairs = states * n_actions + actions
    totals = np.bincount(pairs, chances, n_states * n_actions)
    check_distributions("transitions[action, state]", totals.reshape(-1, n_actions).T)
    order = np.argsort(pairs, kind="stable")
    order = order[chances[order] > 0]
    columns = states, actions, rewards, next_states, terminated, chances / totals[pairs]
    return tuple(column[order] for column in columns)


def read_start(start: Any, n_states: int) -> Array:
    """A distribution over the states. None is uniform."""
    start = np.full(n_states, 1 / n_states) if start is None else start
    start = as_chances("start", as_per_state("start", start, n_states))
    check_distributions("start", np.asarray(start.sum()))
    return start / start.sum()


def as_chances(name: str, values: Any) -> Array:
    """An array of finite floats, none of them negative."""
    chances = as_numbers(name, values)
    refuse(name, chances, chances < 0, "it may not be negative")
    return chances


def as_state_chances(name: str, values: Any, n: int) -> Array:
    """A probability for each of n states. True and False count as 1 and 0."""
    chances = as_per_state(name, values, n)
    refuse(name, chances, (chances < 0) | (chances > 1), f"{name} must be from 0 to 1")
    return chances


def check_distributions(name: str, totals: Array) -> None:
    """Each of `totals` is a sum of probabilities, so it must be 1."""
    rule = "probabilities must sum to 1"
    refuse(f"the sum of {name}", totals, np.abs(totals - 1) > 1e-6, rule)
