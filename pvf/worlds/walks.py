"""Drawing the outcomes of a finite MDP, exactly and quickly."""

from bisect import bisect
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from pvf._inputs.checks import Array
from pvf.worlds.mdp import MDP


class Walker:
    """Walks under a fixed policy, given as row numbers of `mdp.outcomes`.

    Each state owns a stretch of the number line, `width` cells long, which its
    outcomes share by their chances. A random point in it picks both an action and
    its result. Most cells lie inside one outcome, so a `table` gives the answer. The
    others hold -1, and there we draw a point in the cell and search the `fences`.
    """

    def __init__(
        self, mdp: MDP, policy: Any, steps: int, generator: np.random.Generator
    ) -> None:
        states, actions, _, next_states, terminated, chances = mdp.outcomes
        chances = chances * mdp.action_chances(policy)[states, actions]
        totals = np.append(0, chances.cumsum())
        bounds = totals[np.append(0, np.bincount(states).cumsum())]
        shares = (totals[1:] - bounds[states]) / np.diff(bounds)[states]
        self.width = 2 ** min(8, (steps // (8 * mdp.n_states)).bit_length())
        self.fences = (states + shares) * self.width
        cells = np.arange(mdp.n_states * self.width)
        rows = self.fences.searchsorted(cells, "right")
        self.table = np.where(self.fences[rows] >= cells + 1, rows, -1)
        self.targets = np.where(terminated, -1, next_states * self.width)
        self.reach = 1 - np.spacing(len(cells))  # so no point rounds into the next cell
        self.mdp, self.steps, self.generator = mdp, steps, generator

    def one_by_one(self, limit: int) -> Array:
        """Episodes of at most `limit` steps, each after the last."""
        table, targets = self.table.tolist(), self.targets.tolist()
        fences, reach, random = self.fences.data, self.reach, self.generator.random
        draws = iter(self._cells(self.steps).tobytes())
        points = (x for _ in range(self.steps) for x in (reach * random(256)).tolist())
        starts = _starts(self.mdp, self.generator)
        taken: list[int] = []
        while len(taken) < self.steps:
            place = next(starts) * self.width
            for draw in islice(draws, limit):
                row = table[place + draw]
                if row < 0:
                    row = bisect(fences, place + draw + next(points))
                taken.append(row)
                place = targets[row]
                if place < 0:
                    break
        return np.fromiter(taken, np.intp, self.steps)

    def in_lockstep(self, limit: int) -> Array:
        """The same, with a batch of episodes advancing at once."""
        batches, left, length = [], self.steps, float(limit)
        while left > 0:
            count = min(int(1.02 * left / length) + 1, 2**14)
            starts = self.generator.choice(self.mdp.n_states, count, p=self.mdp.start)
            places, running = starts * self.width, np.arange(count, dtype=np.uint16)
            taken: list[Array] = []
            episodes = []
            while len(running) and len(taken) < limit:
                cells = places + self._cells(len(places))
                rows = self.table[cells]
                split = np.flatnonzero(rows < 0)
                points = cells[split] + self.reach * self.generator.random(len(split))
                rows[split] = self.fences.searchsorted(points, "right")
                taken.append(rows)
                episodes.append(running)
                places = self.targets[rows]
                going = np.flatnonzero(places >= 0)
                places, running = places[going], running[going]
            order = np.concatenate(episodes).argsort(kind="stable")
            batches.append(np.concatenate(taken)[order])
            left, length = left - len(order), len(order) / count
        return np.concatenate(batches)[: self.steps]

    def _cells(self, count: int) -> Array:
        return self.generator.integers(self.width, size=count, dtype=np.uint8)


class Simulator:
    """An MDP that moves one step at a time, as an environment does."""

    def __init__(self, mdp: MDP, generator: np.random.Generator) -> None:
        self.n_states, self.n_actions = mdp.n_states, mdp.n_actions
        self.generator, self.starts = generator, _starts(mdp, generator)
        states, actions, rewards, next_states, terminated, chances = mdp.outcomes

        @cache
        def outcomes(state: int, action: int) -> tuple[list, list]:
            first, last = states.searchsorted([state, state + 1])
            rows = first + np.flatnonzero(actions[first:last] == action)
            parts = (part[rows].tolist() for part in (next_states, rewards, terminated))
            return chances[rows[:-1]].cumsum().tolist(), list(zip(*parts, strict=True))

        self.outcomes = outcomes

    def reset(self) -> int:
        self.state = next(self.starts)
        return self.state

    def step(self, action: int) -> tuple[Any, float, bool, bool]:
        fences, results = self.outcomes(self.state, action)
        self.state, reward, done = results[bisect(fences, self.generator.random())]
        return self.state, reward, done, False


def _starts(mdp: MDP, generator: np.random.Generator) -> Iterator[int]:
    while True:
        batch = max(1000, mdp.n_states // 100)
        yield from generator.choice(mdp.n_states, batch, p=mdp.start).tolist()
