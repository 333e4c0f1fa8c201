"""Representation Policy Iteration (Mahadevan, 2005): samples in, a policy out."""

from collections.abc import Callable

from pvf._inputs.checks import check_count, check_gamma
from pvf.bases.basis import GraphBasis
from pvf.bases.learned import learn_basis
from pvf.control.adaptive import Counts, adapt_and_iterate
from pvf.control.equations import Equations
from pvf.control.lspi import iterate
from pvf.control.results import Estimate, Result
from pvf.samples import Samples, check_samples


def rpi(
    samples: Samples,
    k: int,
    gamma: float,
    *,
    adapt: bool = True,
    laplacian: str | None = None,
    resample: Callable[[Callable], Samples] | None = None,
    max_iterations: int = 30,
) -> Result:
    """Learn a graph from the samples, and a policy on its k smoothest eigenvectors.

    `adapt=False` is the papers' algorithm: LSPI on those eigenvectors alone. That
    fails in mazes, so on state ids the default adds Bellman-error features to them
    for each policy. It takes up to 50,000 states and γ up to 0.999999, and its
    `weights` are one vector, those of V. On points `adapt` changes nothing.

    `resample` is the 2005 paper's optional step. After each iteration it is called
    with the current policy, the samples that it returns join the old ones, and the
    basis is built again.

    >>> from pvf import chain, collect
    >>> samples = collect(chain(6, rewards={5: 1}), 1000, seed=0)
    >>> rpi(samples, k=4, gamma=0.8).policy(range(6))
    array([1, 1, 1, 1, 1, 1])
    """
    gamma = check_gamma(gamma)
    max_iterations = check_count("max_iterations", max_iterations)
    if resample is not None and not callable(resample):
        raise TypeError("resample must be a function from a policy to new Samples")

    def gather(estimate: Estimate | None) -> Samples:
        nonlocal samples
        if resample and estimate:
            samples = samples + resample(estimate.policy)
        return samples

    def counts(estimate: Estimate | None = None) -> tuple[Counts, GraphBasis]:
        batch = gather(estimate)
        return Counts(batch, gamma), learn_basis(batch, k, laplacian)

    def equations(estimate: Estimate | None = None) -> Equations:
        batch = gather(estimate)
        return Equations(batch, learn_basis(batch, k, laplacian), gamma)

    if check_samples(samples).finite and adapt:
        return adapt_and_iterate(*counts(), max_iterations, resample and counts)
    return iterate(equations(), None, max_iterations, resample and equations)
