"""What a learner returns: estimates of Q, and the policies that are greedy for them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pvf._inputs.checks import Array, as_ids, as_points, find
from pvf.bases.basis import Basis, features_of
from pvf.samples import Samples, check_samples
from pvf.worlds.planning import greedy


@dataclass(frozen=True, eq=False)
class Coverage:
    """Which actions the samples tried.

    `tried` has a row for each of the ids `seen`, and a last row for all other states
    that marks the actions tried anywhere. Points of `dimension` d have only that row.
    """

    seen: Array
    tried: Array
    n_states: int | None
    dimension: int | None

    @classmethod
    def of(cls, samples: Samples) -> "Coverage":
        """The coverage of samples that have something to teach."""
        if not check_samples(samples).rewards.any():
            raise ValueError(
                "the samples never saw a reward, so every policy looks equally good; "
                "collect more steps, or start some walks nearer to a reward"
            )
        anywhere = np.bincount(samples.actions, minlength=samples.n_actions)[None] > 0
        if not samples.finite:
            return cls(np.array([], int), anywhere, None, samples.states.shape[1])
        seen, starts, _ = samples.indexed()
        tried = np.zeros((len(seen), samples.n_actions), bool)
        tried[starts, samples.actions] = True
        tried[~tried.any(axis=1)] = anywhere
        return cls(seen, np.vstack([tried, anywhere]), samples.n_states, None)

    def check(self, states: Any) -> Array:
        """A batch of states, of the kind and range that the samples had."""
        if self.dimension is None:
            return as_ids("states", states, self.n_states)
        return as_points("states", states, self.dimension)

    def allowed(self, states: Array) -> Array:
        """For each state, the actions that there is evidence about."""
        if self.dimension is None:
            return self.tried[find(self.seen, states)]
        return self.tried.repeat(len(states), axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """Q(s, a) = basis(s) · weights[:, a]. Values within `slack` count as equal."""

    basis: Basis
    weights: Array
    coverage: Coverage
    slack: float

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.n_features} features)"

    @property
    def n_features(self) -> int:
        """The number of basis functions."""
        return len(self.weights)

    def q(self, states: Any) -> Array:
        """One row of action values for each state.

        An action never tried in a state where others were gets −∞. Its estimate would
        rest on no evidence, and where rewards are negative it would look best.
        """
        states = self.coverage.check(states)
        return np.where(self.coverage.allowed(states), self._predict(states), -np.inf)

    def policy(self, states: Any) -> Array:
        """The greedy action in each state; the first one, on a tie."""
        return greedy(self.q(states), slack=self.slack)

    def known(self, states: Any) -> Array:
        """Whether each id occurs in the samples. Points always count as known."""
        states = self.coverage.check(states)
        if self.coverage.dimension is None:
            return find(self.coverage.seen, states) >= 0
        return np.ones(len(states), bool)

    def _predict(self, states: Array) -> Array:
        # In batches, since the features of many states can outgrow memory.
        batches = np.array_split(states, len(states) // 50_000 + 1)
        return np.vstack([features_of(self.basis, b) @ self.weights for b in batches])


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A run of a learner: the `estimate` that it chose, and one for every iteration.

    `converged` says that the policy stopped changing. If it went round a loop
    instead, `cycle` is the loop's length; otherwise `cycle` is 0.
    """

    estimate: Estimate
    history: tuple[Estimate, ...]
    converged: bool
    cycle: int = 0

    def __repr__(self) -> str:
        ending = "converged" if self.converged else "not converged"
        ending = f"cycle of {self.cycle}" if self.cycle else ending
        features, iterations = self.estimate.n_features, len(self.history)
        return f"Result({features} features, {iterations} iterations, {ending})"

    @property
    def basis(self) -> Basis:
        """The features of the chosen estimate."""
        return self.estimate.basis

    @property
    def weights(self) -> Array:
        """The chosen estimate's weights: a row, or for V one number, per feature."""
        return self.estimate.weights

    def q(self, states: Any) -> Array:
        """One row of action values for each state; see `Estimate.q`."""
        return self.estimate.q(states)

    def policy(self, states: Any) -> Array:
        """The greedy action in each state."""
        return self.estimate.policy(states)

    def known(self, states: Any) -> Array:
        """Whether each state occurs in the samples."""
        return self.estimate.known(states)
