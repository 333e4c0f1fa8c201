"""Policy iteration on a basis that grows to suit each policy.

The samples' counts give P(s′ | s, a) and r(s, a). Each round fits the policy's V on
the eigenvectors plus Bellman-error features, and improves the policy by looking one
step ahead. It ends where a table of the same counts would, and at a higher cost.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from pvf._inputs.checks import Array, find
from pvf.bases.basis import GraphBasis
from pvf.bases.bellman import bellman_features, value_scale
from pvf.control.results import Coverage, Estimate, Result
from pvf.samples import Samples
from pvf.worlds.mdp import mix

MOST_STATES = 50_000
SLACK = 1e-9  # action values this close, as a share of their scale, count as equal
LARGEST_GAMMA = 0.999999  # beyond it, wasting a step costs little more than SLACK
PLAIN_ROUNDS = 8


class Counts:
    """The model that the samples suggest, with a row for each state seen.

    A walk may be cut short in a state where nothing was ever tried. That state is
    worth 0, or, if some state offers only costs, the worst such cost for ever.
    Otherwise it would pass for a way out.
    """

    def __init__(self, samples: Samples, gamma: float) -> None:
        self.coverage, self.gamma = Coverage.of(samples), gamma
        if gamma > LARGEST_GAMMA:
            raise ValueError(
                f"gamma is {gamma}, so near 1 that rounding would hide the cost of a "
                f"wasted step; use at most {LARGEST_GAMMA}"
            )
        seen, starts, ends = samples.indexed()
        if len(seen) > MOST_STATES:
            raise ValueError(
                f"the samples hold {len(seen):,} states, and adapt=True is limited to "
                f"{MOST_STATES:,}; merge states, give them as points, or pass "
                f"adapt=False for a fixed basis"
            )
        self.allowed = self.coverage.allowed(seen)
        pairs, going = starts * samples.n_actions + samples.actions, ~samples.terminated
        visits = np.bincount(pairs, minlength=self.allowed.size)
        steps = np.ones(going.sum()), (pairs[going], ends[going])
        counts = sparse.csr_array(steps, shape=(len(visits), len(seen)))
        self.transitions = sparse.diags_array(1 / visits.clip(min=1)) @ counts
        rewards = np.bincount(pairs, samples.rewards, len(visits)) / visits.clip(min=1)
        self.rewards = rewards.reshape(self.allowed.shape)

        worst = self.lookahead(np.zeros(len(seen))).max(axis=1).min(initial=0)
        self.rewards[np.setdiff1d(ends[going], starts)] = worst / (1 - gamma)

    def under(self, chosen: Array) -> tuple[sparse.csr_array, Array]:
        """P and r for the policy that picks evenly among the `chosen` actions."""
        chances = chosen / chosen.sum(axis=1, keepdims=True)
        return mix(chances, self.transitions, self.rewards)

    def lookahead(self, values: Array) -> Array:
        """Q = r + γPV, or −∞ for an action never tried."""
        return np.where(self.allowed, self.rewards + self._future(values), -np.inf)

    def best(self, values: Array, scale: Array) -> Array:
        """Which actions tie for the best, given values known to SLACK · `scale`."""
        q = self.lookahead(values)
        sizes = np.abs(self.rewards) + self._future(np.maximum(scale, np.abs(values)))
        return q + SLACK * sizes >= (q - SLACK * sizes).max(axis=1, keepdims=True)

    def _future(self, values: Array) -> Array:
        return self.gamma * (self.transitions @ values).reshape(self.allowed.shape)


@dataclass(frozen=True, eq=False, repr=False)
class ValueEstimate(Estimate):
    """V(s) = basis(s) · weights, and Q by looking one step ahead on the `counts`."""

    basis: GraphBasis
    counts: Counts
    scale: Array

    def values(self, states: Any) -> Array:
        """The fitted V at each state; 0 at one never seen."""
        return self._rows(self._values, states, 0)

    def policy(self, states: Any) -> Array:
        """The greedy action in each state; the first one, on a tie."""
        return self.best(states).argmax(axis=1)

    def best(self, states: Any) -> Array:
        """For each state, which actions tie for the best."""
        return self._rows(self._best, states, self.coverage.tried[-1])

    @cached_property
    def _values(self) -> Array:
        return self.basis.vectors @ self.weights

    @cached_property
    def _q(self) -> Array:
        return self.counts.lookahead(self._values)

    @cached_property
    def _best(self) -> Array:
        return self.counts.best(self._values, self.scale)

    def _predict(self, states: Array) -> Array:
        return self._rows(self._q, states, 0)

    def _rows(self, table: Array, states: Any, unseen: Any) -> Array:
        places = find(self.coverage.seen, self.coverage.check(states))
        rows = table[places]
        rows[places < 0] = unseen
        return rows


def adapt_and_iterate(
    counts: Counts,
    basis: GraphBasis,
    max_iterations: int,
    renew: Callable[[Estimate], tuple[Counts, GraphBasis]] | None = None,
) -> Result:
    """Start from the uniform policy. `renew` may bring new samples to each round."""
    chosen = counts.allowed
    history: list[ValueEstimate] = []
    for done in range(max_iterations):
        if renew and history:
            counts, basis = renew(history[-1])
            chosen = _prefer(history[-1].best(counts.coverage.seen), counts.allowed)
        chain = *counts.under(chosen), counts.gamma
        scale = value_scale(*chain)
        features, weights = bellman_features(*chain, basis.vectors, scale=scale)
        grown = GraphBasis(basis.graph, features)
        history.append(ValueEstimate(grown, weights, counts.coverage, 0, counts, scale))

        # Where two rewards compete, their border may move by only one state a round.
        # So a run that drags on looks twice as far ahead each time.
        values = features @ weights
        for _ in range(min(2 ** max(done - PLAIN_ROUNDS, 0) - 1, len(values))):
            values = counts.lookahead(values).max(axis=1)
        evaluated, chosen = chosen, _prefer(chosen, counts.best(values, scale))
        if converged := np.array_equal(chosen, evaluated):
            break
    return Result(history[-1], tuple(history), converged)


def _prefer(incumbents: Array, candidates: Array) -> Array:
    """In each row, the incumbents that are still candidates, or else all candidates."""
    both = incumbents & candidates
    return np.where(both.any(axis=1, keepdims=True), both, candidates)
