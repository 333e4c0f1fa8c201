"""Finite Markov decision processes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from pvf._inputs.checks import (
    Array,
    as_chances,
    as_ids,
    as_numbers,
    check_count,
    check_distributions,
    check_memory,
)
from pvf._inputs.environments import read_table
from pvf._inputs.policies import as_action_chances


class Outcomes(NamedTuple):
    """Everything that can happen in one step, with one entry for each way it can."""

    states: Any
    actions: Any
    rewards: Any
    next_states: Any
    terminated: Any
    probabilities: Any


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
        chances = as_chances("probabilities", given.probabilities)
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
        start = uniform if start is None else as_chances("start", start)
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
        columns, n_states, n_actions, start, limit = read_table(env)
        return cls.from_outcomes(Outcomes(*columns), n_states, n_actions, start, limit)

    @classmethod
    def from_samples(cls, samples: Any) -> "MDP":
        r"""The empirical model of some samples, also called certainty equivalence.

        .. math:: \hat P(s' \mid s, a) = \frac{N(s, a, s')}{N(s, a)}

        Here :math:`N` counts the samples, and :math:`\hat r(s, a)` is their mean
        reward. An action never tried in a state is taken to stay there and to pay the
        lowest reward seen, or 0 if that is lower. So it never beats an action that was
        tried, and an unexplored state is never a free exit from a world of costs.

        Parameters
        ----------
        samples : Samples
            Steps whose states are ids.

        Returns
        -------
        MDP
            A sparse model with the samples' states and actions. Its episodes start
            evenly among the states in which some action was tried.

        Examples
        --------
        >>> samples = pvf.Samples([0, 0], [0, 0], [1, 3], [0, 1], [False, False])
        >>> model = pvf.MDP.from_samples(samples)
        >>> model.transitions.toarray()
        array([[0.5, 0.5],
               [0. , 1. ]])
        >>> model.rewards
        array([[2.],
               [0.]])
        """
        if not getattr(samples, "finite", False):
            raise TypeError(
                f"a model needs Samples whose states are ids, not {samples!r:.80}"
            )
        n, n_actions = samples.n_states, samples.n_actions
        check_memory(f"a model of {n:,} states", 24 * n * n_actions, "renumber from 0")
        tries = np.zeros((n, n_actions), int)
        np.add.at(tries, (samples.states, samples.actions), 1)

        # Each untried action gets one made-up sample.
        s, a = np.nonzero(tries == 0)
        worst = np.full(len(s), min(samples.rewards.min(), 0))
        log = samples + type(samples)(s, a, worst, s, 0 * s) if len(s) else samples

        # Samples that differ only in their reward are the same outcome.
        shape = n, n_actions, n, 2
        steps = log.states, log.actions, log.next_states, log.terminated
        keys = np.ravel_multi_index(steps, shape)
        keys, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
        s, a, next_states, terminated = np.unravel_index(keys, shape)
        rewards = np.bincount(kinds, log.rewards) / counts
        chances = counts / tries[s, a].clip(min=1)
        outcomes = Outcomes(s, a, rewards, next_states, terminated, chances)
        explored = tries.any(axis=1)
        return cls.from_outcomes(outcomes, n, n_actions, explored / explored.sum())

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
        return as_action_chances(policy, self.n_states, self.n_actions)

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


def as_mdp(world: Any) -> MDP:
    """An MDP as it is, or a grid world's task with the default settings."""
    mdp = world.mdp() if callable(getattr(world, "mdp", None)) else world
    if not isinstance(mdp, MDP):
        raise TypeError(
            f"expected an MDP or a grid world, not a {type(world).__name__}; convert "
            f"with MDP.from_gymnasium(env) or MDP.from_samples(samples)"
        )
    return mdp
