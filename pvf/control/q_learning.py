"""Q-learning (Watkins, 1989) with a linear function of features."""

import numpy as np

from pvf._inputs.checks import Array, check_count, check_gamma, check_positive
from pvf.bases.basis import Basis, features_of
from pvf.control.results import Coverage, Estimate, Result
from pvf.samples import Samples
from pvf.worlds.planning import greedy


def q_learning(
    samples: Samples,
    basis: Basis,
    gamma: float,
    *,
    rate: float = 0.5,
    passes: int = 10,
    seed: int = 0,
) -> Result:
    """Replay the samples in random order, each time moving w[:, a] by α δ φ(s).

    Here δ = r + γ max Q(s′, ·) − Q(s, a). In pass p the step size α is `rate` / p,
    divided by the largest ‖φ‖² so that the features' overall scale does not matter.
    The history has one estimate for each pass. `converged` says only that the last
    pass left the policy alone, since with features Q-learning need not converge.

    >>> from pvf import chain, collect
    >>> samples = collect(chain(4, rewards={3: 1}), 200, seed=0)
    >>> q_learning(samples, lambda states: np.eye(4)[states], 0.8).policy(range(4))
    array([1, 1, 1, 1])
    """
    coverage, gamma = Coverage.of(samples), check_gamma(gamma)
    rate, passes = check_positive("rate", rate), check_count("passes", passes)
    generator = np.random.default_rng(check_count("seed", seed, least=0))
    seen, starts, ends = samples.indexed()
    features = features_of(basis, seen)
    barred = np.where(coverage.allowed(seen), 0, -np.inf)
    discounts = np.where(samples.terminated, 0, gamma)
    columns = starts, samples.actions, samples.rewards, ends, discounts
    largest = (features**2).sum(axis=1).max() or 1
    # No true value is larger than this bound, so a thousand times it is a blow-up.
    bound = np.abs(samples.rewards).max() / (1 - gamma)

    weights = np.zeros((samples.n_actions, features.shape[1]))
    policies: list[Array | None] = [None]
    history = []
    for done in range(passes):
        step = rate / (done + 1) / largest
        order = generator.permutation(len(samples))
        rows = zip(*(column[order].tolist() for column in columns), strict=True)
        for state, action, reward, next_state, discount in rows:
            future = max((weights @ features[next_state] + barred[next_state]).tolist())
            error = reward + discount * future - weights[action] @ features[state]
            if not abs(error) < 1000 * bound:
                raise ValueError(
                    "Q-learning diverged on these features; lower rate, or use pvf.lspi"
                )
            weights[action] += step * error * features[state]
        history.append(Estimate(basis, weights.T.copy(), coverage, slack=0.0))
        policies.append(greedy(features @ weights.T + barred, policies[-1]))
    converged = bool(np.all(policies[-2] == policies[-1]))
    return Result(history[-1], tuple(history), converged)
