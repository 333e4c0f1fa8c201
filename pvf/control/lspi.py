"""Least-squares policy iteration (Lagoudakis and Parr, 2003).

With the basis copied once for each action, LSTDQ evaluates a policy π by solving
Aw = b, where

    A = Σ φ(s, a) (φ(s, a) − γ φ(s′, π(s′)))ᵀ   and   b = Σ φ(s, a) r.

LSPI makes π greedy for the result, and repeats.
"""

from typing import Any

import numpy as np

from pvf._inputs.checks import Array, check_count, check_gamma, check_memory
from pvf._inputs.columns import features_of
from pvf._inputs.coverage import Coverage
from pvf._inputs.policies import as_action_chances
from pvf._numerics.feature_sums import FeatureSums
from pvf._numerics.least_squares import shortest_solution
from pvf._numerics.threads import one_blas_thread
from pvf.bases.basis import Basis
from pvf.control.results import Estimate, Result
from pvf.samples import Samples, check_samples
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
    gamma, batch = check_gamma(gamma), Batch(samples, basis)
    return _evaluate(batch, batch.chances(policy), gamma)


def _evaluate(batch: "Batch", pi: Array, gamma: float) -> Estimate:
    """LSTDQ, for a policy given as a row of probabilities for each state in `batch`."""
    # As in the chapter, row t of `here` is φ(s, a) and row t of `there` is
    # φ(s′, π(s′)). `sums` gives their products without building either.
    sums = batch.sums
    A = sums.here_here() - gamma * sums.here_there(pi)  # here.T @ (here - γ * there)
    b = sums.here_rewards()  # here.T @ rewards
    w = shortest_solution(A, b)

    rounding = 1e-9 * np.linalg.norm(w) / np.sqrt(len(batch.samples))  # of Q
    return Estimate(batch.basis, sums.by_action(w), batch.coverage, float(rounding))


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
    gamma, batch = check_gamma(gamma), Batch(samples, basis)
    pi = batch.chances(initial_policy)
    # A policy that leaves nothing to chance has actions to keep on a tie.
    policy = pi.argmax(axis=1) if (pi.max(axis=1) == 1).all() else None

    history, evaluated = [], []
    for _ in range(check_count("max_iterations", max_iterations)):
        # Evaluate the policy.
        estimate = _evaluate(batch, pi, gamma)
        history.append(estimate)
        evaluated.append(policy)
        # Make it greedy.
        policy = greedy(batch.q(estimate), policy, estimate.slack)
        pi = np.eye(samples.n_actions)[policy]
        # Stop if it was met before. Coming straight back, it has converged.
        repeats = [np.array_equal(old, policy) for old in reversed(evaluated)]
        cycle = repeats.index(True) + 1 if any(repeats) else 0
        if cycle == 1:
            return Result(estimate, tuple(history), converged=True)
        if cycle:
            break

    candidates = history[-cycle:] if cycle else history[len(history) // 2 :]
    errors = np.array([batch.bellman_error(one, gamma) for one in candidates])
    least = greedy([-errors])[0]  # of two that differ only by rounding, the first
    return Result(candidates[least], tuple(history), converged=False, cycle=cycle)


class Batch:
    """Samples with their features, which are computed once for each of `states`."""

    def __init__(self, samples: Samples, basis: Basis) -> None:
        self.samples, self.basis = check_samples(samples), basis
        self.coverage = Coverage.of(samples)
        self.states, s, s_next = samples.indexed()
        self.allowed = self.coverage.allowed(self.states)
        self.Phi = features_of(basis, self.states)
        self.steps = s, samples.actions, samples.rewards, s_next, samples.terminated
        self.sums = FeatureSums(self.Phi, self.steps, samples.n_actions)
        # Solving holds up to five arrays as large as A, and as many tables like Q.
        numbers = 5 * (self.sums.size**2 + self.allowed.size)
        check_memory("LSTDQ", numbers, "use fewer features, actions or samples")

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

    def bellman_error(self, estimate: Estimate, gamma: float) -> float:
        """The mean square of r + γ max Q(s′, ·) − Q(s, a) over the samples."""
        Q, (s, a, r, s_next, terminated) = self.q(estimate), self.steps
        future = np.where(terminated, 0, Q.max(axis=1)[s_next])
        return float(np.mean((r + gamma * future - Q[s, a]) ** 2))
