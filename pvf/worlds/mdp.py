"""Finite Markov decision processes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from pvf._inputs.checks import (
    Array,
    as_ids,
    as_numbers,
    check_count,
    check_distributions,
    refuse,
)


class Outcomes(NamedTuple):
    """Everything that can happen in one step, with one entry for each way it can."""

    states: Array
    actions: Array
    rewards: Array
    next_states: Array
    terminated: Array
    probabilities: Array


@dataclass(frozen=True, eq=False, repr=False, init=False)
class MDP:
    """A finite world, with P(s′ | s, a) = transitions[a][s, s′].

    The matrices may be dense or sparse. `rewards` has shape (states, actions), or
    (states,) if the action does not matter. Episodes begin from the distribution
    `start`, uniform by default. For episodes that end, see `from_outcomes`.

    >>> stay, swap = [[1, 0], [0, 1]], [[0, 1], [1, 0]]
    >>> MDP([stay, swap], rewards=[0, 1])
    MDP(2 states, 2 actions)
    """

    outcomes: Outcomes
    n_states: int
    n_actions: int
    start: Array
    episode_length: int | None

    def __init__(
        self, transitions: Any, rewards: ArrayLike, start: ArrayLike | None = None
    ) -> None:
        matrices = [sparse.coo_array(matrix, dtype=float) for matrix in transitions]
        table = as_numbers("rewards", rewards)
        size, count = len(np.atleast_1d(table)), len(matrices)
        shapes = {matrix.shape for matrix in matrices}
        if shapes != {(size, size)} or table.shape not in [(size,), (size, count)]:
            raise ValueError(
                f"an MDP needs one (n, n) matrix for each action and rewards of shape "
                f"(n,) or (n, actions), not {count} of {shapes} and {table.shape}"
            )
        table = np.broadcast_to(table.reshape(size, -1), (size, count))
        stack = sparse.vstack(matrices, format="coo")
        actions, states = np.divmod(stack.row, size)
        never = np.zeros(stack.nnz, bool)
        outcomes = Outcomes(
            states, actions, table[states, actions], stack.col, never, stack.data
        )
        vars(self).update(vars(MDP.from_outcomes(outcomes, size, count, start)))

    @classmethod
    def from_outcomes(
        cls,
        outcomes: Outcomes,
        n_states: int,
        n_actions: int,
        start: ArrayLike | None = None,
        episode_length: int | None = None,
    ) -> "MDP":
        """An MDP from its `Outcomes`, whose columns may be any arrays that broadcast.

        `episode_length` tells `collect` when to cut a walk short and start again. It
        has no effect on values.
        """
        n_states = check_count("n_states", n_states)
        n_actions = check_count("n_actions", n_actions)
        given = Outcomes(*(np.ravel(part) for part in np.broadcast_arrays(*outcomes)))
        chances = _as_chances("probabilities", given.probabilities)
        columns = Outcomes(
            as_ids("states", given.states, n_states),
            as_ids("actions", given.actions, n_actions),
            as_numbers("rewards", given.rewards),
            as_ids("next_states", given.next_states, n_states),
            as_ids("terminated", given.terminated, 2).astype(bool),
            chances,
        )
        pairs = columns.states * n_actions + columns.actions
        totals = np.bincount(pairs, chances, n_states * n_actions)
        check_distributions(
            "transitions[action, state]", totals.reshape(-1, n_actions).T
        )
        columns = columns._replace(probabilities=chances / totals[pairs])
        order = np.argsort(pairs, kind="stable")
        order = order[chances[order] > 0]

        uniform = np.full(n_states, 1 / n_states)
        start = uniform if start is None else _as_chances("start", start)
        if start.shape != (n_states,):
            raise ValueError(f"start must hold {n_states} probabilities, one a state")
        check_distributions("start", np.asarray(start.sum()))
        mdp = object.__new__(cls)
        vars(mdp).update(
            outcomes=Outcomes(*(column[order] for column in columns)),
            n_states=n_states,
            n_actions=n_actions,
            start=start / start.sum(),
            episode_length=episode_length,
        )
        return mdp

    @classmethod
    def from_gymnasium(cls, env: Any) -> "MDP":
        """The model that a toy-text environment keeps in `env.unwrapped.P`."""
        model = getattr(getattr(env, "unwrapped", None), "P", None)
        if model is None:
            raise TypeError(
                "this environment has no table of transitions in env.unwrapped.P; "
                "sample it with pvf.collect instead"
            )
        _refuse_hidden_changes(env)
        rows = [
            (state, action, reward, next_state, terminated, chance)
            for state in range(len(model))
            for action in range(len(model[state]))
            for chance, next_state, reward, terminated in model[state][action]
        ]
        start = getattr(env.unwrapped, "initial_state_distrib", None)
        limit = getattr(env.spec, "max_episode_steps", None)
        outcomes = Outcomes(*np.array(rows, dtype=float).T)
        return cls.from_outcomes(outcomes, len(model), len(model[0]), start, limit)

    def __repr__(self) -> str:
        return f"MDP({self.n_states} states, {self.n_actions} actions)"

    @cached_property
    def transitions(self) -> sparse.csr_array:
        """P(s′ | s, a) in row s·n_actions + a, without the steps that terminate."""
        states, actions, _, next_states, terminated, chances = self.outcomes
        index = np.int32 if len(states) < 2**31 else np.int64  # short is quicker
        places = (
            (states * self.n_actions + actions)[~terminated].astype(index),
            next_states[~terminated].astype(index),
        )
        shape = self.n_states * self.n_actions, self.n_states
        return sparse.csr_array((chances[~terminated], places), shape=shape)

    @cached_property
    def rewards(self) -> Array:
        """The expected reward r(s, a), of shape (states, actions)."""
        states, actions, rewards, _, _, chances = self.outcomes
        totals = np.bincount(states * self.n_actions + actions, chances * rewards)
        return totals.reshape(self.n_states, self.n_actions)

    def action_chances(self, policy: Any) -> Array:
        """π(a | s) for any form of policy.

        A policy is an action for each state, a (states, actions) table of
        probabilities, a function of a batch of states that returns either, or None
        to choose uniformly.
        """
        shape = self.n_states, self.n_actions
        if policy is None:
            return np.full(shape, 1 / self.n_actions)
        if callable(policy):
            policy = policy(np.arange(self.n_states))
        return as_action_chances(policy, *shape)

    def under(self, policy: Any) -> tuple[sparse.csr_array, Array]:
        """The matrix P and rewards r of the Markov chain that a policy leaves."""
        return mix(self.action_chances(policy), self.transitions, self.rewards)


def mix(
    chances: Array, transitions: sparse.csr_array, rewards: Array
) -> tuple[sparse.csr_array, Array]:
    """Σ π(a | s) P(s′ | s, a) and Σ π(a | s) r(s, a), for the table `chances` of π."""
    places = chances.nonzero()[0], np.flatnonzero(chances)
    shape = len(chances), chances.size
    mixing = sparse.csr_array((chances[chances > 0], places), shape=shape)
    return mixing @ transitions, mixing @ rewards.ravel()


def as_action_chances(choices: ArrayLike, size: int | None, n_actions: int) -> Array:
    """A (size, n_actions) table of probabilities, from one or from `size` actions."""
    if size is None:
        raise TypeError("on continuous states the policy must be a function")
    table = _as_chances("policy", choices)
    if table.shape == (size,):
        actions = as_ids("policy", table, n_actions)
        return 1.0 * (actions[:, None] == np.arange(n_actions))
    if table.shape != (size, n_actions):
        raise ValueError(
            f"a policy must give actions of shape ({size},) or probabilities of shape "
            f"({size}, {n_actions}), not shape {table.shape}"
        )
    check_distributions("policy", table.sum(axis=1))
    return table / table.sum(axis=1, keepdims=True)


def _refuse_hidden_changes(env: Any) -> None:
    """The table must tell the whole story, so wrappers may only watch or limit time."""
    harmless = "gymnasium.wrappers.common", "gymnasium.wrappers.rendering"
    while env is not env.unwrapped and type(env).__module__ in harmless:
        env = env.env
    if env is not env.unwrapped or getattr(env, "fickle_passenger", False):
        raise TypeError(
            f"this {type(env).__name__} may not behave as env.unwrapped.P says; sample "
            f"it with pvf.collect, or remove the wrapper or option that changes it"
        )


def _as_chances(name: str, values: ArrayLike) -> Array:
    chances = as_numbers(name, values)
    refuse(name, chances, chances < 0, "it may not be negative")
    return chances
