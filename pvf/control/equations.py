"""LSTDQ's equations Aw = b, kept from one policy to the next.

With the basis copied once for each action, A = Σ φ(s, a) (φ(s, a) − γ φ(s′, π(s′)))ᵀ
and b = Σ φ(s, a) r. In coordinates that are orthonormal over each action's samples,
the first term of A is the identity. Only the second depends on the policy π.
"""

from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from pvf._inputs.checks import Array, check_gamma
from pvf._numerics.threads import in_halves, mixed, one_blas_thread
from pvf.bases.basis import Basis, column_scales, features_of
from pvf.control.results import Coverage, Estimate
from pvf.samples import Samples, distinct
from pvf.worlds.mdp import as_action_chances

BATCH = 1000  # rows of features, few enough to stay in the processor's cache


class Block(NamedTuple):
    """What the samples of one action give, in the coordinates φ @ `frame`."""

    frame: Array
    b: Array
    arrivals: Array  # the states s′ that follow the action, ascending
    before: Array  # for each of those, Σ φ(s) over the steps that arrive there
    turn: Array  # what `before` is still to be multiplied by


class Equations:
    """LSTDQ's sums over the samples, with all that no policy changes added up once."""

    def __init__(self, samples: Samples, basis: Basis, gamma: float) -> None:
        self.coverage = Coverage.of(samples)
        self.samples, self.basis, self.gamma = samples, basis, check_gamma(gamma)
        self.states, self.starts, self.ends = samples.indexed()
        self.features = features_of(basis, self.states)
        self.allowed = self.coverage.allowed(self.states)

        actions, count = range(samples.n_actions), samples.n_actions
        halves = in_halves(
            lambda half: [*map(self._block, actions[half])], count, self.features.size
        )
        self.blocks = [block for half in halves for block in half]
        self.b = np.concatenate([block.b for block in self.blocks])
        cuts = accumulate((len(block.b) for block in self.blocks), initial=0)
        self.places = [slice(*ends) for ends in pairwise(cuts)]
        # Σ φ(s, a) φ(s′)ᵀ, and each a′'s share under the `last` policy; at first, equal
        self.total = self._sums(np.ones((1, len(self.states))))[0]
        self.last = np.full((count, len(self.states)), 1 / count)
        self.sums = np.array([self.total / count] * count)

    def _block(self, action: int) -> Block:
        rows = np.flatnonzero(self.samples.actions == action)
        sources, source_of = distinct(self.starts[rows])
        here = weighted = self.features.take(sources, axis=0)
        if len(sources) < len(rows):
            weighted = np.sqrt(np.bincount(source_of))[:, None] * here
        if (quick := _quick_frame(weighted)) is not None:
            frame = turn = quick
        else:
            frame = _careful_frame(weighted / self._scales) / self._scales[:, None]
            # Sums of nearly dependent features would lose digits, so turn them first.
            here, turn = here @ frame, np.eye(frame.shape[1])
        b = np.bincount(source_of, self.samples.rewards[rows]) @ here @ turn
        # Only termination drops the next state's features.
        going = ~self.samples.terminated[rows]
        arrivals, arrival_of = distinct(self.ends[rows[going]])
        steps = np.ones(len(arrival_of)), (arrival_of, source_of[going])
        counts = sparse.coo_array(steps, shape=(len(arrivals), len(sources)))
        return Block(frame, b, arrivals, counts @ here, turn)

    @cached_property
    def _scales(self) -> Array:
        return column_scales(self.features)

    def _sums(self, weights: Array) -> Array:
        """Σ w(s′) φ(s, a) φ(s′)ᵀ for each row w of `weights`, at no cost for zeros."""
        k = self.features.shape[1]

        def over(half: slice) -> Array:
            sums = np.zeros((len(weights), len(self.b), k))
            for block, place in zip(self.blocks, self.places, strict=True):
                inside = slice(*block.arrivals.searchsorted([half.start, half.stop]))
                arrivals, before = block.arrivals[inside], block.before[inside]
                for total, row in zip(sums, weights.take(arrivals, 1), strict=True):
                    used = np.flatnonzero(row != 0)
                    products = np.zeros((len(block.turn), k))
                    for start in range(0, len(used), BATCH):
                        some = used[start : start + BATCH]
                        after = self.features.take(arrivals[some], axis=0)
                        after *= row[some, None]
                        products += before.take(some, axis=0).T @ after
                    if len(used):
                        total[place] = block.turn.T @ products
            return sums

        halves = in_halves(over, len(self.states), k * np.count_nonzero(weights != 0))
        return np.sum(halves, axis=0)

    @one_blas_thread()
    def solve(self, chances: Array) -> Estimate:
        """Evaluate the policy whose row of `chances` for each of `states` is given."""
        self._update(chances.T.copy())
        frames = [block.frame for block in self.blocks]
        future = np.hstack([*map(np.matmul, self.sums, frames)])
        solution = _shortest_solution(np.eye(len(self.b)) - self.gamma * future, self.b)
        parts = [solution[place] for place in self.places]
        weights = np.column_stack([*map(np.matmul, frames, parts)])
        slack = 1e-9 * np.linalg.norm(solution) / np.sqrt(len(self.samples))
        return Estimate(self.basis, weights, self.coverage, float(slack))

    def _update(self, policy: Array) -> None:
        """Bring `sums` up to date. `policy` has a row of chances for each action."""
        # Successive policies mostly agree, and then only the difference is summed.
        if np.count_nonzero(policy != 0) <= np.count_nonzero(policy != self.last):
            self.sums[:] = self.last[:] = 0
        change, self.last = policy - self.last, policy
        # Chances add up to 1, so the dearest action can have what the others leave.
        dearest = np.argmax([np.count_nonzero(row) for row in change != 0])
        change[dearest] = self.sums[dearest] = 0
        self.sums += self._sums(change)
        self.sums[dearest] = self.total - self.sums.sum(axis=0)

    def q(self, estimate: Estimate) -> Array:
        """`estimate.q(states)`, without computing the features again."""
        q = mixed(estimate.weights.T, self.features.T)
        q[~self.allowed.T] = -np.inf
        return q.T

    def chances(self, policy: Any) -> Array:
        """A policy's probabilities at `states`; None is uniform over what was tried."""
        if policy is None:
            return self.allowed / self.allowed.sum(axis=1, keepdims=True)
        size, n_actions = self.allowed.shape
        if callable(policy):
            return as_action_chances(policy(self.states), size, n_actions)
        return as_action_chances(policy, self.samples.n_states, n_actions)[self.states]

    def bellman_error(self, estimate: Estimate) -> float:
        """The mean square of r + γ max Q(s′, ·) − Q(s, a) over the samples."""
        q, samples = self.q(estimate), self.samples
        future = np.where(samples.terminated, 0, q.max(axis=1)[self.ends])
        errors = samples.rewards + self.gamma * future - q[self.starts, samples.actions]
        return float(np.mean(errors**2))


def _quick_frame(matrix: Array) -> Array | None:
    """F such that `matrix` @ F is orthonormal, or None if squaring loses digits."""
    with np.errstate(all="ignore"):
        products = matrix.T @ matrix
    lengths = np.sqrt(products.diagonal())
    if not lengths.min() > 1e-10 * lengths.max() + 1e-100:
        return None
    squares, axes = np.linalg.eigh(products / lengths / lengths[:, None])
    if squares[0] <= 1e-4 * squares[-1]:
        return None
    return axes / np.sqrt(squares) / lengths[:, None]


def _careful_frame(matrix: Array) -> Array:
    """The same by QR. Directions that the samples cannot see get no weight."""
    _, lengths, axes = np.linalg.svd(np.linalg.qr(matrix, "r"), full_matrices=False)
    kept = lengths > 1e-12 * lengths.max(initial=0)
    return axes[kept].T / lengths[kept]


def _shortest_solution(a: Array, b: Array) -> Array:
    """Elimination is far quicker than least squares, but needs A to be invertible."""
    invertible = len(b) and np.linalg.cond(a, 1) < 1e10
    return np.linalg.solve(a, b) if invertible else np.linalg.lstsq(a, b)[0]
