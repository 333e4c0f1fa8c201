"""The Green's function G(A) = (I − A)⁻¹ of A = γP, from compressed dyadic powers.

Compress A ≈ QR and let B = RQ, which is smaller. The Woodbury identity gives
G(QR) = I + Q G(B) R, and G(B) = (I + B) G(B²), so::

    G(A) ≈ I + Q (I + B) G(B²) R.

Repeat on B² until nothing is left. No step needs P to be symmetric.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pvf._inputs.checks import Array, check_gamma
from pvf._numerics.threads import suitable_threads
from pvf.bases.wavelets import as_columns, check_compressible, compress
from pvf.graphs.graph import as_transitions


@dataclass(frozen=True, eq=False, repr=False)
class GreenFunction:
    """Call it on rewards r for the values (I − γP)⁻¹r.

    `factors` holds Q(I + B) and R for each level, finest first.
    """

    n_states: int
    factors: tuple[tuple[Array, Array], ...]

    def __repr__(self) -> str:
        return f"GreenFunction({self.n_states} states, {len(self.factors)} levels)"

    @property
    def sizes(self) -> list[int]:
        """The rank kept of (γP) to the power 2ʲ, for j = 0, 1, 2, ..."""
        return [len(down) for _, down in self.factors]

    def __call__(self, rewards: ArrayLike) -> Array:
        """The values of one reward for each state, or of several columns of them."""
        coarsened = [as_columns("rewards", rewards, self.n_states).copy()]
        for _, down in self.factors:
            coarsened.append(down @ coarsened[-1])
        values = coarsened.pop()
        for up, _ in reversed(self.factors):
            values = coarsened.pop() + up @ values
        return values


def green_function(
    transitions: Any, gamma: float, epsilon: float = 1e-10
) -> GreenFunction:
    """(I − γP)⁻¹ for a policy's matrix P of at most 2,500 states, as from `MDP.under`.

    A row of P may sum to less than 1, where episodes end.

    >>> green_function([[0, 1], [0, 1]], gamma=0.5)([0, 1]).round(6)
    array([1., 2.])
    """
    walk, gamma = as_transitions(transitions), check_gamma(gamma)
    check_compressible(size := walk.shape[0], epsilon)
    power = gamma * walk.toarray()
    factors: list[tuple[Array, Array]] = []
    with suitable_threads(size):
        for _ in range(64):  # by then every float below 1 has been squared to nothing
            q, rank = compress(power, epsilon)
            if not rank:
                return GreenFunction(size, tuple(factors))
            q = q[:, :rank]
            r = q.T @ power
            b = r @ q
            factors.append((q + q @ b, r))
            power = b @ b
            if np.abs(power).max() > size:
                break
    raise ValueError(f"the powers of γP do not fade at ε = {epsilon}; lower ε or gamma")
