"""Least-squares policy iteration (Lagoudakis and Parr, 2003).

With the basis copied once for each action, LSTDQ evaluates a policy π by solving
Aw = b, where

    A = Σ φ(s, a) (φ(s, a) − γ φ(s′, π(s′)))ᵀ   and   b = Σ φ(s, a) r.

LSPI makes π greedy for the result, and repeats.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import linalg, sparse

from pvf._inputs.checks import Array, check_count, check_gamma, check_memory
from pvf._inputs.columns import features_of
from pvf._inputs.coverage import Coverage
from pvf._inputs.policies import as_action_chances
from pvf._numerics.least_squares import shortest_solution, whitening
from pvf._numerics.threads import one_blas_thread
from pvf.bases.basis import Basis, column_scales
from pvf.control.results import Estimate, Result
from pvf.samples import Samples, check_samples, distinct
from pvf.worlds.planning import greedy


@one_blas_thread()
def lstdq(samples: Samples, basis: Basis, gamma: float, policy: Any = None) -> Estimate:
    r"""The action values of one policy, from samples that any policy may have made.

    The weights solve :math:`Aw = b`, with sums over the samples:

    .. math::

        A &= \sum \phi(s, a) \bigl(\phi(s, a) \\
        &\qquad - \gamma\, \phi(s', \pi(s'))\bigr)^\top, \\
        b &= \sum \phi(s, a)\, r .

    The term in :math:`\gamma` is dropped where a step ends its episode.

    Parameters
    ----------
    samples : Samples
        The experience to learn from.
    basis : callable
        A function from a batch of states to their features, one row each.
    gamma : float
        The discount, from 0 up to but not including 1.
    policy : array or callable, optional
        An action or a row of probabilities for each state, or a function of a batch
        of states that returns those. The default picks evenly among the actions tried.

    Returns
    -------
    Estimate
        The fitted action values, and the policy that is greedy for them.

    Examples
    --------
    >>> loop = pvf.Samples([0], [0], [1.0], [0], [False])
    >>> pvf.lstdq(loop, pvf.polynomial_basis(1), gamma=0.5).q([0])
    array([[2.]])
    """
    equations = Equations(samples, basis, gamma)
    return equations.solve(equations.chances(policy))


@one_blas_thread()
def lspi(
    samples: Samples,
    basis: Basis,
    gamma: float,
    *,
    initial_policy: Any = None,
    max_iterations: int = 30,
) -> Result:
    r"""Alternate :func:`lstdq` with greedy improvement until a policy recurs.

    .. math:: \pi(s) \leftarrow \arg\max_a \phi(s, a)^\top w

    Parameters
    ----------
    samples : Samples
        The experience to learn from. Every iteration uses all of it.
    basis : callable
        A function from a batch of states to their features, one row each.
    gamma : float
        The discount, from 0 up to but not including 1.
    initial_policy : array or callable, optional
        The first policy, in any form that :func:`lstdq` takes. The default is uniform.
    max_iterations : int
        The most policies to evaluate.

    Returns
    -------
    Result
        If the run did not converge, its estimate is the one with the least Bellman
        error, among those in the cycle or else in the second half of the run.

    Examples
    --------
    >>> samples = pvf.collect(pvf.chain(4, rewards={3: 1}), 500, seed=0)
    >>> pvf.lspi(samples, pvf.polynomial_basis(3), gamma=0.8).policy(range(4))
    array([1, 1, 1, 1])
    """
    equations = Equations(samples, basis, gamma)
    pi = equations.chances(initial_policy)
    # A policy that leaves nothing to chance has actions to keep on a tie.
    policy = pi.argmax(axis=1) if (pi.max(axis=1) == 1).all() else None
    history, evaluated, cycle = [], [], 0
    for _ in range(check_count("max_iterations", max_iterations)):
        estimate = equations.solve(pi)
        history.append(estimate)
        evaluated.append(policy)
        policy = greedy(equations.q(estimate), policy, estimate.slack)
        pi = np.eye(samples.n_actions)[policy]
        repeats = [old is not None and (old == policy).all() for old in evaluated[::-1]]
        if any(repeats):
            cycle = repeats.index(True) + 1
            break
    if cycle == 1:
        return Result(estimate, tuple(history), converged=True)
    candidates = history[-cycle:] if cycle else history[len(history) // 2 :]
    best = greedy([[-equations.bellman_error(one) for one in candidates]])[0]
    return Result(candidates[best], tuple(history), converged=False, cycle=cycle)


class Equations:
    """LSTDQ's equations Aw = b, with all that no policy changes added up once.

    φ(s, a) is zero outside the copy of the basis that belongs to a. So b has a part
    for each action a, and A has a block for each action a and next action a′.
    """

    def __init__(self, samples: Samples, basis: Basis, gamma: float) -> None:
        self.coverage = Coverage.of(check_samples(samples))
        self.samples, self.basis, self.gamma = samples, basis, check_gamma(gamma)
        self.states, self.starts, self.ends = samples.indexed()
        self.allowed = self.coverage.allowed(self.states)
        self.Phi = features_of(basis, self.states)
        scales = column_scales(self.Phi)
        sums = [self._sums(a, scales) for a in range(samples.n_actions)]
        self.frames, self.present, self.b, self.arrivals = zip(*sums, strict=True)
        # Solving holds up to five arrays as large as A, and as many tables like Q.
        numbers = 5 * (sum(map(len, self.b)) ** 2 + self.allowed.size)
        check_memory("LSTDQ", numbers, "use fewer features, actions or samples")

    def _sums(self, a: int, scales: Array) -> tuple:
        """Add up the samples of action a, visiting each distinct state only once."""
        t = np.flatnonzero(self.samples.actions == a)
        starts, s = distinct(self.starts[t])
        Phi, visits = self.Phi[starts], np.bincount(s)[:, None]
        # Features that are nearly dependent would make A nearly singular. Φ @ frame
        # has the same span, and so gives the same Q, but is orthonormal on the samples.
        frame = whitening(np.sqrt(visits) * Phi, scales)
        here = Phi @ frame
        present = here.T @ (visits * here)  # Σ φ(s, a) φ(s, a)ᵀ
        b = here.T @ np.bincount(s, self.samples.rewards[t])  # Σ φ(s, a) r

        # For each next state, Σ φ(s, a) over the steps that arrive there and go on.
        ends, s_next = distinct(self.ends[t])
        going = 1.0 * ~self.samples.terminated[t]
        counts = sparse.coo_array((going, (s_next, s)), shape=(len(ends), len(starts)))
        return frame, present, b, (ends, counts @ here)

    def solve(self, pi: Array) -> Estimate:
        """LSTDQ, for a policy given as a row of probabilities for each of `states`."""
        edges = np.cumsum([0, *map(len, self.b)])
        part = [slice(*pair) for pair in pairwise(edges)]  # each action's share of w

        # A = Σ φ(s, a) φ(s, a)ᵀ − γ Σ φ(s, a) π(a′ | s′) φ(s′, a′)ᵀ
        A = linalg.block_diag(*self.present)
        for a, (ends, here) in enumerate(self.arrivals):
            for a_next, chances in enumerate(pi[ends].T):
                if len(used := chances.nonzero()[0]):
                    there = self.Phi[ends[used]]
                    there *= chances[used, None]
                    future = here[used].T @ there @ self.frames[a_next]
                    A[part[a], part[a_next]] -= self.gamma * future
        w = shortest_solution(A, np.concatenate(self.b))

        # Back to the basis as it was given, with a column of weights for each action.
        weights = np.column_stack([F @ w[part[a]] for a, F in enumerate(self.frames)])
        rounding = 1e-9 * np.linalg.norm(w) / np.sqrt(len(self.samples))
        return Estimate(self.basis, weights, self.coverage, float(rounding))

    def chances(self, policy: Any) -> Array:
        """A policy's probabilities at `states`; None is uniform over what was tried."""
        if policy is None:
            return self.allowed / self.allowed.sum(axis=1, keepdims=True)
        size, n_actions = self.allowed.shape
        if callable(policy):
            return as_action_chances(policy(self.states), size, n_actions)
        return as_action_chances(policy, self.samples.n_states, n_actions)[self.states]

    def q(self, estimate: Estimate) -> Array:
        """`estimate.q(states)`, without computing the features again."""
        return np.where(self.allowed, self.Phi @ estimate.weights, -np.inf)

    def bellman_error(self, estimate: Estimate) -> float:
        """The mean square of r + γ max Q(s′, ·) − Q(s, a) over the samples."""
        Q, samples = self.q(estimate), self.samples
        future = np.where(samples.terminated, 0, Q.max(axis=1)[self.ends])
        delta = samples.rewards + self.gamma * future - Q[self.starts, samples.actions]
        return float(np.mean(delta**2))
