"""Least-squares policy iteration (Lagoudakis and Parr, 2003).

With the basis copied once for each action, LSTDQ evaluates a policy π by solving
Aw = b, where A = Σ φ(s, a) (φ(s, a) − γ φ(s′, π(s′)))ᵀ and b = Σ φ(s, a) r. LSPI
makes π greedy for the result, and repeats.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pvf._inputs.checks import Array, check_count
from pvf.bases.basis import Basis
from pvf.control.equations import Equations
from pvf.control.results import Estimate, Result
from pvf.samples import Samples
from pvf.worlds.planning import greedy


def lstdq(samples: Samples, basis: Basis, gamma: float, policy: Any = None) -> Estimate:
    """The action values of one policy, from samples that any policy may have made.

    `policy` is an action or a row of probabilities for each state, or a function of
    a batch of states that returns those. The default chooses uniformly.

    >>> loop = Samples([0], [0], [1.0], [0], [False])
    >>> lstdq(loop, lambda states: np.ones((len(states), 1)), gamma=0.5).q([0])
    array([[2.]])
    """
    equations = Equations(samples, basis, gamma)
    return equations.solve(equations.chances(policy))


def lspi(
    samples: Samples,
    basis: Basis,
    gamma: float,
    *,
    initial_policy: Any = None,
    max_iterations: int = 30,
) -> Result:
    """Alternate LSTDQ with greedy improvement until a policy comes round again.

    The first policy is uniform unless `initial_policy` is given. If the run does not
    converge, the result is the estimate with the least Bellman error on the samples,
    among those in the cycle or, with no cycle, in the second half of the run.

    >>> from pvf import chain, collect, polynomial_basis
    >>> samples = collect(chain(4, rewards={3: 1}), 500, seed=0)
    >>> lspi(samples, polynomial_basis(3), gamma=0.8).policy(range(4))
    array([1, 1, 1, 1])
    """
    equations = Equations(samples, basis, gamma)
    return iterate(equations, initial_policy, max_iterations)


def iterate(
    equations: Equations,
    initial_policy: Any,
    max_iterations: int,
    renew: Callable[[Estimate], Equations] | None = None,
) -> Result:
    """LSPI's loop. `renew` may bring new samples and a new basis to each iteration."""
    chances = equations.chances(initial_policy)
    policy = chances.argmax(axis=1) if (chances == 1).sum() == len(chances) else None
    history: list[Estimate] = []
    evaluated: list[Array | None] = []
    cycle = 0
    for _ in range(check_count("max_iterations", max_iterations)):
        if renew and history:
            equations = renew(history[-1])
            policy = history[-1].policy(equations.states)
            chances = equations.chances(history[-1].policy)
            evaluated = []  # on new samples, an old policy no longer implies a cycle
        history.append(equations.solve(chances))
        evaluated.append(policy)
        policy = greedy(equations.q(history[-1]), policy, history[-1].slack)
        chances = np.eye(chances.shape[1]).take(policy, axis=0)
        repeats = [old is not None and (old == policy).all() for old in evaluated[::-1]]
        if any(repeats):
            cycle = repeats.index(True) + 1
            break
    if cycle == 1 or renew:
        return Result(history[-1], tuple(history), converged=cycle == 1)
    candidates = history[-cycle:] if cycle else history[len(history) // 2 :]
    errors = np.array([[-equations.bellman_error(one) for one in candidates]])
    return Result(candidates[greedy(errors)[0]], tuple(history), False, cycle)
