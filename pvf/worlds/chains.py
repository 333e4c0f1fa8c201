"""The chain: states in a row or a ring, with a step left and a step right."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from pvf._inputs.checks import (
    as_ids,
    as_numbers,
    check_count,
    check_memory,
    check_probability,
)
from pvf.worlds.mdp import MDP, Outcomes


def chain(
    n: int,
    rewards: Mapping[int, float] | ArrayLike,
    success: float = 1.0,
    closed: bool = False,
) -> MDP:
    """States 0 to n − 1, in which action 0 moves left and action 1 moves right.

    A move goes the other way with probability 1 − `success`. A step past an end stays
    put, or wraps around if the chain is `closed`. `rewards` maps states to what any
    action taken there pays, or lists that for every state.

    >>> chain(50, rewards={9: 1, 40: 1}, success=0.9)
    MDP(50 states, 2 actions)
    """
    n, success = check_count("n", n), check_probability("success", success)
    check_memory(f"a chain of {n:,} states", 80 * n, "use fewer")
    if isinstance(rewards, Mapping):
        paid = np.zeros(n)
        rewarded = as_ids("rewarded states", list(rewards), n)
        paid[rewarded] = as_numbers("rewards", list(rewards.values()))
    else:
        paid = as_numbers("rewards", rewards)
    if paid.shape != (n,):
        raise ValueError(f"rewards must be a dict such as {{0: 1}}, or {n} numbers")

    states, actions, slipped = np.ogrid[:n, :2, :2]
    targets = states + np.where(actions != slipped, 1, -1)
    next_states = targets % n if closed else targets.clip(0, n - 1)
    chances = np.where(slipped, 1 - success, success)
    never = np.array(False)
    outcomes = Outcomes(states, actions, paid[states], next_states, never, chances)
    return MDP.from_outcomes(outcomes, n, 2)
