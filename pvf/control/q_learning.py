"""Q-learning (Watkins, 1989) with a linear function of features."""

import numpy as np

from pvf._inputs.checks import check_count, check_gamma, check_positive, seeded
from pvf._inputs.columns import features_of
from pvf._inputs.coverage import Coverage
from pvf._numerics.threads import one_blas_thread
from pvf.bases.basis import Basis
from pvf.control.results import Estimate, Result
from pvf.samples import Samples, check_samples
from pvf.worlds.planning import greedy


@one_blas_thread()
def q_learning(
    samples: Samples,
    basis: Basis,
    gamma: float,
    *,
    rate: float = 0.5,
    passes: int = 10,
    seed: int = 0,
) -> Result:
    r"""Replay the samples in random order, and move the weights a little at each.

    .. math::

        \delta &= r + \gamma \max_{a'} \hat Q(s', a') - \hat Q(s, a), \\
        w &\leftarrow w + \alpha\, \delta\, \phi(s, a).

    Parameters
    ----------
    samples : Samples
        The experience to learn from.
    basis : callable
        A function from a batch of states to their features, one row each.
    gamma : float
        The discount, from 0 up to but not including 1.
    rate : float
        In pass p the step size α is `rate` / p, divided by the largest ‖φ‖² so that
        the features' overall scale does not matter.
    passes : int
        How many times to go through the samples.
    seed : int
        Fixes the order in which they are replayed.

    Returns
    -------
    Result
        Its history has one estimate for each pass. `converged` says only that the last
        pass left the policy alone, since with features Q-learning need not converge.

    Examples
    --------
    >>> samples = pvf.collect(pvf.chain(4, rewards={3: 1}), 200, seed=0)
    >>> pvf.q_learning(samples, pvf.chebyshev_basis(4, 0, 3), 0.8).policy(range(4))
    array([1, 1, 1, 1])
    """
    coverage, gamma = Coverage.of(check_samples(samples)), check_gamma(gamma)
    rate, passes = check_positive("rate", rate), check_count("passes", passes)
    generator = seeded(seed)
    seen, starts, ends = samples.indexed()
    Phi = features_of(basis, seen)
    barred = np.where(coverage.allowed(seen), 0, -np.inf)
    discounts = np.where(samples.terminated, 0, gamma)
    columns = starts, samples.actions, samples.rewards, ends, discounts
    # No true value is larger than this bound, so a thousand times it is a blow-up.
    bound = np.abs(samples.rewards).max() / (1 - gamma)

    w = np.zeros((samples.n_actions, Phi.shape[1]))  # a row for each action
    history, policy = [], None
    for done in range(passes):
        alpha = rate / (done + 1) / ((Phi**2).sum(axis=1).max() or 1)
        order = generator.permutation(len(samples))
        steps = zip(*(column[order].tolist() for column in columns), strict=True)
        for s, a, r, s_next, discount in steps:
            future = max((w @ Phi[s_next] + barred[s_next]).tolist())
            delta = r + discount * future - w[a] @ Phi[s]
            if not abs(delta) < 1000 * bound:
                raise ValueError("Q-learning diverged; lower rate, or use pvf.lspi")
            w[a] += alpha * delta * Phi[s]
        history.append(Estimate(basis, w.T, coverage, slack=0.0))
        improved = greedy(Phi @ w.T + barred, policy)
        converged, policy = bool(np.all(improved == policy)), improved
    return Result(history[-1], tuple(history), converged)
