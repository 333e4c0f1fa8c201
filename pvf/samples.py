"""Experience: a batch of steps (s, a, r, s′), and whether each ended its episode."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pvf._inputs.checks import Array
from pvf._inputs.frozen import Frozen
from pvf._inputs.samples import COLUMNS, read_columns
from pvf._numerics.numbering import distinct, distinct_along_walks


class Samples(Frozen):
    """A batch of steps (s, a, r, s′), as five columns with one row for each step.

    A batch can be sliced or masked, and two can be joined with ``+``. The arguments
    become read-only attributes of the same names.

    Parameters
    ----------
    states : array of shape (n,) or (n, d)
        Where each step began. Those of shape (n,) are ids counted from 0, and those of
        shape (n, d) are points.
    actions : array of shape (n,)
        The actions taken, counted from 0.
    rewards : array of shape (n,)
        What each step paid.
    next_states : array shaped like `states`
        Where each step led.
    terminated : array of shape (n,)
        Whether nothing more can be earned after the step. It is false when a time
        limit cuts a walk short.
    n_states, n_actions : int, optional
        By default, one more than the largest id seen. Points have no `n_states`.

    Examples
    --------
    >>> samples = pvf.Samples([0, 1], [1, 1], [0.0, 1.0], [1, 2], [False, True])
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
        columns = states, actions, rewards, next_states, terminated
        self._set(**read_columns(columns, n_states, n_actions))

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
        kind = f"{self.n_states} states" if self.finite else f"{self.states.shape[1]}-D"
        return f"Samples({len(self)} steps, {kind}, {self.n_actions} actions)"

    @property
    def finite(self) -> bool:
        """Whether the states are ids, not points."""
        return self.states.ndim == 1

    def indexed(self) -> tuple[Array, Array, Array]:
        """The states seen, and where each step begins and ends among them.

        Returns
        -------
        seen : array
            Ids come sorted and once each. Points may repeat, but a step that starts
            where the last one ended shares its point.
        starts, ends : array of shape (n,)
            The places in `seen` of `states` and of `next_states`.

        Examples
        --------
        >>> pvf.Samples([7, 3], [0, 0], [0, 1], [3, 9], [False, True]).indexed()
        (array([3, 7, 9]), array([1, 0]), array([0, 2]))
        """
        both = np.concatenate([self.states, self.next_states])
        seen, places = distinct(both) if self.finite else distinct_along_walks(both)
        return seen, places[: len(self)], places[len(self) :]


def check_samples(samples: Any) -> Samples:
    """Refuse anything but `Samples`."""
    if not isinstance(samples, Samples):
        raise TypeError(
            f"expected Samples, not a {type(samples).__name__}; make them with "
            f"pvf.collect(world, steps, seed=0) or pvf.Samples(...)"
        )
    return samples
