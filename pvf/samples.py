"""Experience: a batch of steps (s, a, r, s′), and whether each ended its episode."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pvf._inputs.checks import Array, as_ids, as_numbers, as_points, check_count

COLUMNS = ("states", "actions", "rewards", "next_states", "terminated")
MOST_ACTIONS = 1_000


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Samples:
    """Five columns of equal length, with one row for each step.

    States of shape (n,) are ids counted from 0, and states of shape (n, d) are
    points. `terminated` means that nothing more can be earned, so it is false when a
    time limit cuts a walk short. `n_states` and `n_actions` default to one more than
    the largest id seen. Batches can be sliced, and joined with `+`.

    >>> samples = Samples([0, 1], [1, 1], [0.0, 1.0], [1, 2], [False, True])
    >>> samples + samples[:1]
    Samples(3 steps, 3 states, 2 actions)
    """

    states: Array
    actions: Array
    rewards: Array
    next_states: Array
    terminated: Array
    n_states: int | None
    n_actions: int

    def __init__(
        self,
        states: ArrayLike,
        actions: ArrayLike,
        rewards: ArrayLike,
        next_states: ArrayLike,
        terminated: ArrayLike,
        n_states: int | None = None,
        n_actions: int | None = None,
    ) -> None:
        if n_states is not None:
            n_states = check_count("n_states", n_states)
        if n_actions is not None:
            n_actions = check_count("n_actions", n_actions)
        states = _as_states("states", states, n_states)
        next_states = _as_states("next_states", next_states, n_states)
        actions = as_ids("actions", actions, n_actions)
        rewards = as_numbers("rewards", rewards).copy()
        terminated = _as_flags(terminated)
        given = states, actions, rewards, next_states, terminated
        columns = dict(zip(COLUMNS, given, strict=True))

        matched = actions.shape == rewards.shape == terminated.shape == states.shape[:1]
        if not matched or states.shape != next_states.shape:
            shapes = ", ".join(f"{name} {col.shape}" for name, col in columns.items())
            raise ValueError(
                f"the columns need equal lengths, and both kinds of state one shape, "
                f"but the shapes are: {shapes}"
            )
        if not len(actions):
            raise ValueError("the samples are empty; collect at least one step")
        if states.ndim == 1:
            n_states = n_states or int(max(states.max(), next_states.max())) + 1
        elif n_states is not None:
            raise ValueError("n_states is for ids of shape (n,), but these are points")
        n_actions = n_actions or int(actions.max()) + 1
        if n_actions > MOST_ACTIONS:
            raise ValueError(
                f"the action ids run to {n_actions - 1}, past the limit of "
                f"{MOST_ACTIONS} actions; number them 0, 1, 2, ..."
            )
        vars(self).update(columns, n_states=n_states, n_actions=n_actions)

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, rows: slice | ArrayLike) -> "Samples":
        if np.isscalar(rows):
            raise TypeError(
                "Samples take a slice or a mask, not one row; use samples[i : i + 1], "
                "or a column such as samples.states[i]"
            )
        columns = {name: getattr(self, name)[rows] for name in COLUMNS}
        return Samples(**columns, n_states=self.n_states, n_actions=self.n_actions)

    def __add__(self, other: "Samples") -> "Samples":
        if self.states.shape[1:] != check_samples(other).states.shape[1:]:
            raise ValueError(f"cannot join different kinds of state: {self}, {other}")
        columns = {
            name: np.concatenate([getattr(self, name), getattr(other, name)])
            for name in COLUMNS
        }
        n_states = max(self.n_states or 0, other.n_states or 0) or None
        n_actions = max(self.n_actions, other.n_actions)
        return Samples(**columns, n_states=n_states, n_actions=n_actions)

    def __repr__(self) -> str:
        space = (
            f"{self.n_states} states" if self.finite else f"{self.states.shape[1]}-D"
        )
        return f"Samples({len(self)} steps, {space}, {self.n_actions} actions)"

    @property
    def finite(self) -> bool:
        """Whether the states are ids, not points."""
        return self.states.ndim == 1

    def indexed(self) -> tuple[Array, Array, Array]:
        """The states seen, and where each state and next state stands among them.

        Ids come sorted and once each. Points may repeat, but a step that starts where
        the last one ended shares its point.
        """
        both = np.concatenate([self.states, self.next_states])
        if not self.finite:
            places = np.arange(len(both))
            joined = np.flatnonzero((self.states[1:] == self.next_states[:-1]).all(1))
            places[joined + 1] = joined + len(self)
            kept = places == np.arange(len(both))
            seen, places = both[kept], (kept.cumsum() - 1)[places]
        else:
            seen, places = distinct(both)
        return seen, places[: len(self)], places[len(self) :]


def distinct(ids: Array) -> tuple[Array, Array]:
    """The different ids in ascending order, and where each of `ids` is among them."""
    if ids.max(initial=0) > 20 * len(ids):  # otherwise counting is faster than sorting
        return np.unique(ids, return_inverse=True)
    present = np.bincount(ids) > 0
    return np.flatnonzero(present), (present.cumsum() - 1)[ids]


def check_samples(samples: Any) -> Samples:
    """Refuse anything but `Samples`."""
    if not isinstance(samples, Samples):
        raise TypeError(
            f"expected Samples, not a {type(samples).__name__}; make them with "
            f"pvf.collect(world, steps, seed=0) or pvf.Samples(...)"
        )
    return samples


def _as_states(name: str, states: ArrayLike, n_states: int | None) -> Array:
    if not isinstance(states, np.ndarray) or states.dtype.kind not in "iuf":
        try:
            states = as_numbers(name, states)
        except TypeError as error:
            raise TypeError(
                f"{error}. If they are labels, number both columns of states together "
                f"with np.unique(..., return_inverse=True)"
            ) from None
    if states.ndim >= 2:
        return as_points(name, states).copy()
    return as_ids(name, states, n_states)


def _as_flags(terminated: ArrayLike) -> Array:
    try:
        return as_ids("terminated", terminated, 2).astype(bool)
    except (TypeError, ValueError) as error:
        rule = "terminated needs True or False, or 1 or 0, for each step"
        raise type(error)(f"{rule}: {error}") from None
