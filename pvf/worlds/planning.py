"""Exact values of a known MDP.

A policy's values solve the linear system V = r + γPV. The optimal values solve
V(s) = max over a of Q(s, a), where Q(s, a) = r(s, a) + γ Σ P(s′ | s, a) V(s′).
"""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from pvf._inputs.checks import Array, as_ids, as_numbers, check_gamma, refuse
from pvf.worlds.mdp import MDP, as_mdp
from pvf.worlds.values import ROUNDING, TIE, UNDERFLOW, chain_values, sweep
from pvf.worlds.wavefront import improve


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """V* as `values`, Q* as `q`, and each state's first best action as `policy`."""

    values: Array
    q: Array
    policy: Array

    def __repr__(self) -> str:
        return f"Solution({len(self.values)} states)"

    def mistakes(self, actions: ArrayLike) -> Array:
        """The states where `actions` falls short of the best value to nine digits."""
        actions = as_ids("actions", actions, self.q.shape[1])
        if actions.shape != self.policy.shape:
            raise ValueError(f"give one action for each of {len(self.policy)} states")
        loss = self.q.max(axis=1) - self.q[np.arange(len(actions)), actions]
        return np.flatnonzero(loss > 1e-9 * np.abs(self.values))


def lookahead(mdp: MDP, values: ArrayLike, gamma: float) -> Array:
    """Q(s, a) from V. Its maximum over a is one Bellman backup of V."""
    mdp, values = as_mdp(mdp), as_numbers("values", values)
    if values.shape != (mdp.n_states,):
        raise ValueError(f"values must have shape ({mdp.n_states},): {values.shape}")
    future = mdp.transitions @ (check_gamma(gamma) * values)
    return mdp.rewards + future.reshape(mdp.rewards.shape)


def greedy(
    q: ArrayLike, incumbent: Array | None = None, slack: Array | float = 0.0
) -> Array:
    """The best action in each row of `q`: the incumbent on a tie, or else the first.

    Actions tie when they differ by no more than rounding, plus `slack`.

    >>> greedy(np.array([[1.0, 2.0], [3.0, 3.0]]), incumbent=np.array([0, 1]))
    array([1, 1])
    """
    q = np.asarray(q, dtype=float)
    if q.ndim != 2 or not q.shape[1]:
        raise ValueError(f"q must have shape (states, actions), not {q.shape}")
    best = reduce(np.maximum, q.T)  # far quicker than max(axis=1) on short rows
    refuse("the best of q", best, ~(best < np.inf), "action values must be finite")
    enough = best - TIE * np.abs(best) - slack
    if incumbent is None:
        return (q >= enough[:, None]).argmax(axis=1)
    actions = np.array(incumbent)
    beaten = np.flatnonzero(q[np.arange(len(q)), actions] < enough)
    actions[beaten] = (q[beaten] >= enough[beaten, None]).argmax(axis=1)
    return actions


def evaluate_policy(mdp: MDP, policy: Any, gamma: float) -> Array:
    """V = (I − γP)⁻¹r, for a policy in any form that `MDP.action_chances` takes.

    >>> from pvf import chain
    >>> evaluate_policy(chain(3, rewards={2: 1}), [1, 1, 1], gamma=0.5)
    array([0.5, 1. , 2. ])
    """
    transitions, rewards = as_mdp(mdp).under(policy)
    return chain_values(check_gamma(gamma) * transitions, rewards, rewards)


def solve(mdp: MDP, gamma: float) -> Solution:
    """The optimal values and policy, by policy iteration.

    While the policy keeps changing, a few sweeps stand in for its evaluation. The
    answer is always a policy that was evaluated exactly and could not be improved.

    >>> from pvf import chain
    >>> solve(chain(3, rewards={2: 1}), gamma=0.5).policy
    array([1, 1, 1])
    """
    mdp, gamma = as_mdp(mdp), check_gamma(gamma)
    rewards = mdp.rewards
    policy, values, distances = _first_guess(mdp, gamma)

    def follow(policy: Array) -> tuple[sparse.csr_array, Array]:
        rows = np.arange(mdp.n_states) * mdp.n_actions + policy
        moves = mdp.transitions[rows]
        moves.data *= gamma
        return moves, rewards.take(rows)

    # In a maze the way to the nearest reward is often right, and a glance shows it.
    stable = False
    if distances.any():
        guess, values = policy, sweep(*follow(policy), values, 2)
        policy = greedy(lookahead(mdp, values, gamma), guess, UNDERFLOW)
        stable = (policy == guess).all()
    if not stable:
        # Take the least gain, or each would later set off others in turn.
        policy, values = improve(mdp, gamma, policy, values, distances, ROUNDING)
    met: set[bytes] = set()
    while True:
        moves, paid = follow(policy)
        values = chain_values(moves, paid, values)
        q = lookahead(mdp, values, gamma)
        better = greedy(q, policy, UNDERFLOW)
        if (better != policy).any() and paid.min() < 0 < paid.max():
            # Where gains and losses cancel, a value is only as exact as they are large.
            turnover = chain_values(moves, np.abs(paid), np.abs(values))
            better = greedy(q, policy, UNDERFLOW + 4 * ROUNDING * turnover)
        # Only rounding can bring back a policy that was improved upon.
        if (better == policy).all() or policy.tobytes() in met:
            return Solution(values, q, greedy(q))
        met.add(policy.tobytes())
        # From now on leave ties alone, or rounding could change them for ever.
        policy, values = improve(mdp, gamma, better, values, distances, TIE)


def _first_guess(mdp: MDP, gamma: float) -> tuple[Array, Array, Array]:
    """A policy that heads for the nearest unusual reward, values, and the distances."""
    size, moves = mdp.n_states, mdp.transitions
    middle = mdp.rewards.size // 2
    median = np.partition(mdp.rewards, middle, axis=None)[middle]
    usual = np.full(size, median / (1 - gamma))
    gains = lookahead(mdp, usual, gamma) - usual[0]
    prizes = reduce(np.maximum, gains.T)
    goals = np.flatnonzero(prizes > TIE * abs(usual[0]))
    distances = np.zeros(size)
    if gamma and 0 < len(goals) < size / 2:
        # A smaller prize is as good as the largest one, some more steps away.
        handicaps = (np.log(prizes[goals]) - np.log(prizes.max())) / np.log(gamma)
        distances = _distances(mdp, goals, handicaps)
        closer = (moves @ (1 / (2 + distances))).reshape(gains.shape)
        kept = goals[distances[goals] >= 1 + handicaps]  # no other is worth leaving for
        closer[kept] += gains[kept] / prizes[kept, None]
        gains = closer
    return greedy(gains), usual, distances


def _distances(mdp: MDP, goals: Array, handicaps: Array) -> Array:
    """One more than the least sum of a goal's handicap and the tries to get there."""
    size, moves = mdp.n_states, mdp.transitions
    tries = 1 / moves.data.clip(1e-9), moves.indices, moves.indptr[:: mdp.n_actions]
    backwards = sparse.csr_array(tries, shape=(size, size)).T.tocsr()
    # One more vertex leads to every goal.
    index = backwards.indices.dtype
    data = np.concatenate([backwards.data, 1 + handicaps])
    ends = np.concatenate([backwards.indices, goals], dtype=index)
    starts = np.concatenate([backwards.indptr, [len(data)]], dtype=index)
    edges = sparse.csr_array((data, ends, starts), shape=(size + 1, size + 1))
    return dijkstra(edges, indices=size)[:size]
