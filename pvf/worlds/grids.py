"""Grid worlds: free cells, the walls between them, and steps in four directions."""

from copy import copy
from functools import cached_property
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

from pvf._inputs.checks import (
    Array,
    as_ids,
    as_numbers,
    check_count,
    check_memory,
    check_probability,
)
from pvf.graphs.graph import Graph
from pvf.worlds.maps import parse_map
from pvf.worlds.mdp import MDP, Outcomes

# The change of (row, column) for actions 0 to 3: left, down, right, up
STEPS = np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])

FOUR_ROOMS = """
.....#.....
.....#.....
...........
.....#.....
.....#.....
#.####.....
.....###.##
.....#.....
.....#.....
...........
.....#.....
"""


class GridWorld:
    """A world drawn as text. Its states are the free cells, numbered row by row.

    `#` or `X` is a wall; `.`, `F` or a space is floor; `S` is a start, `G` a goal and
    `H` a hole. Indentation and blank margins are ignored. A map that begins with `+`
    has thin walls, `|` and `-`, in the rows and columns between its cells. A first
    line `rows,columns` is allowed, and so is the Moving AI format with its header.

    `cells[s]` is the (row, column) of state s, and `index[row, column]` is the state
    there, or -1 in a wall. Action a leads from s to `moves[s, a]`: 0 is left, 1 down,
    2 right and 3 up. `starts`, `goals` and `holes` are arrays of states.

    >>> world = GridWorld('''
    ...     +-+-+-+
    ...     |S .|G|
    ...     + +-+ +
    ...     |. . .|
    ...     +-+-+-+
    ... ''')
    >>> world.graph, world.goals, world.distances(world.starts)
    (Graph(6 vertices, 5 edges), array([2]), array([0., 1., 4., 1., 2., 3.]))
    """

    def __init__(self, text: str) -> None:
        marks, wall_right, wall_below = parse_map(text)
        free = marks != "#"
        if not free.any():
            raise ValueError("the map is all wall; draw its floor with '.'")
        self.shape: tuple[int, int] = marks.shape
        self.cells = np.argwhere(free)
        self.n_states, states = len(self.cells), np.arange(len(self.cells))
        self.index = np.full(self.shape, -1)
        self.index[free] = states
        self.starts, self.goals, self.holes = (states[marks[free] == m] for m in "SGH")

        self.moves = np.repeat(states[:, None], 4, axis=1)
        across = self.index[:, :-1], self.index[:, 1:], wall_right[:, :-1], 2, 0
        down = self.index[:-1], self.index[1:], wall_below[:-1], 1, 3
        for here, there, wall, forward, back in across, down:
            joined = (here >= 0) & (there >= 0) & ~wall
            self.moves[here[joined], forward] = there[joined]
            self.moves[there[joined], back] = here[joined]

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"{type(self).__name__}({rows}×{columns}, {self.n_states} states)"

    @cached_property
    def graph(self) -> Graph:
        """An edge of weight 1 for every move, with (row, column) as coordinates."""
        states, actions = np.nonzero(self.moves != np.arange(self.n_states)[:, None])
        edges = np.ones(len(states)), (states, self.moves[states, actions])
        weights = sparse.csr_array(edges, shape=(self.n_states, self.n_states))
        return Graph(weights, coordinates=self.cells)

    def state(self, row: int, column: int) -> int:
        """The state in a cell. Rows count from 0 at the top, columns from the left."""
        return int(self.states([(row, column)])[0])

    def states(self, places: ArrayLike) -> Array:
        """The states at `places`: a list of (row, column) cells, or of states."""
        given = as_numbers("places", places)
        if given.ndim == 1 and not (isinstance(places, tuple) and len(given) == 2):
            return as_ids("states", places, self.n_states)
        if given.shape[1:] != (2,):
            raise ValueError(
                f"give a list of cells, such as [(3, 4)], or a list of states, such as "
                f"[3, 4], not {places!r}"
            )
        rows = as_ids("rows", given[:, 0], self.shape[0])
        states = self.index[rows, as_ids("columns", given[:, 1], self.shape[1])]
        if (states < 0).any():
            row, column = given[states.argmin()].astype(int)
            raise ValueError(f"({row}, {column}) is a wall; choose a free cell")
        return states

    def distances(self, places: ArrayLike) -> Array:
        """The fewest steps from each state to any of `places`; inf if walled off."""
        sources = self.states(places)
        return csgraph.dijkstra(self.graph.weights, indices=sources, min_only=True)

    def marked(self, *, starts: Any = None, goals: Any = None) -> Self:
        """The same walls with other starts or goals, as lists of cells or of states."""
        world = copy(self)
        if starts is not None:
            world.starts = np.unique(self.states(starts))
        if goals is not None:
            world.goals = np.unique(self.states(goals))
            world.holes = np.setdiff1d(self.holes, world.goals)
        return world

    def mdp(
        self,
        *,
        success: float = 1.0,
        slip: str = "stay",
        goal_reward: float = 1.0,
        step_reward: float = 0.0,
        goals: Any = None,
        starts: Any = None,
    ) -> MDP:
        """The task of reaching a goal, with the map's goals and starts or other ones.

        A move works with probability `success`. Otherwise the agent stays put, or with
        `slip="sideways"` moves at a right angle. Every step pays `step_reward`, and one
        that enters a goal pays `goal_reward` too. Goals and holes end the episode, so
        their own value is 0. For a smooth function to fit, give a goal the value
        `goal_reward / gamma`, which every other state's value agrees with.

        With no start marked, or `starts=[]`, `collect` restarts anywhere every 100
        steps. From marked starts it lets a walk run long enough to cross the map.

        >>> from pvf import solve
        >>> solve(GridWorld("S..G").mdp(goal_reward=8), gamma=0.5).values
        array([2., 4., 8., 0.])
        """
        success = check_probability("success", success)
        if slip not in ("stay", "sideways"):
            raise ValueError(f"slip must be 'stay' or 'sideways', not {slip!r}")
        paid = as_numbers("step_reward and goal_reward", [step_reward, goal_reward])
        world = self.marked(starts=starts, goals=goals)
        states = np.arange(self.n_states)
        goal = np.isin(states, world.goals)
        over = goal | np.isin(states, world.holes)

        # The axes are state, action, and the way the action turns out.
        here, actions = states[:, None, None], np.arange(4)[:, None]
        if success == 1:
            targets, chances = self.moves[:, actions], [1.0]
        elif slip == "stay":
            targets = np.where([True, False], self.moves[:, actions], here)
            chances = [success, 1 - success]
        else:
            targets = self.moves[:, (actions + np.array([0, 1, 3])) % 4]
            chances = [success, (1 - success) / 2, (1 - success) / 2]
        targets = np.where(over[here], here, targets)
        rewards = np.where(over[here], 0, paid[0] + paid[1] * goal[targets])
        outcomes = Outcomes(
            here, actions, rewards, targets, over[targets], np.array(chances)
        )

        start = np.isin(states, world.starts if len(world.starts) else states) & ~over
        if not start.any():
            raise ValueError("every start is a goal or a hole; mark one on the floor")
        length = 100
        if len(world.starts):
            # A random walk takes at most 4n steps, on average, per cell of distance.
            away = self.distances(world.starts)
            length = max(length, 4 * self.n_states * int(away[away < np.inf].max()))
        return MDP.from_outcomes(outcomes, len(states), 4, start / start.sum(), length)


def read_map(path: str | PathLike[str]) -> GridWorld:
    """The grid world in a UTF-8 text file, in any format that `GridWorld` takes."""
    try:
        return GridWorld(Path(path).read_text(encoding="utf-8"))
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


class Rooms(GridWorld):
    """A grid world that knows its floor plan.

    `room[s]` numbers the rooms row by row, and is -1 inside a thick wall's doorway.
    Each row of `doorways` holds the states of one door: those in the gap of a thick
    wall, or those on both sides of the gap in a thin one.
    """

    room: Array
    doorways: Array


def rooms(
    rows: int = 1,
    columns: int = 1,
    *,
    size: int | tuple[int, int] = 5,
    walls: str = "thin",
    door: int = 1,
    seed: int | None = None,
) -> Rooms:
    """`rows` × `columns` rooms, each of `size` cells square or (height, width).

    Neighbouring rooms share a door `door` cells wide: in the middle of their wall, or
    at a random place given a `seed`. "thin" walls lie between cells and "thick" ones
    fill cells. There is no outer wall, and no goal until one is `marked`.

    >>> rooms(1, 3, size=(21, 20))
    Rooms(21×60, 1260 states)
    >>> rooms(1, 2, size=3, walls="thick").doorways
    array([[9]])
    """
    counts = check_count("rows", rows), check_count("columns", columns)
    if np.shape(size) not in ((), (2,)):
        raise ValueError(f"size must be one number or (height, width), not {size}")
    sizes = [check_count("size", side) for side in np.broadcast_to(size, 2).tolist()]
    door = check_count("door", door, least=0)
    if walls not in ("thin", "thick"):
        raise ValueError(f"walls must be 'thin' or 'thick', not {walls!r}")
    if seed is not None:
        generator = np.random.default_rng(check_count("seed", seed, least=0))
    cells = prod([*counts, *sizes])  # each takes 70 numbers once it is in a graph
    check_memory(f"a world of {cells:,} cells", 70 * cells, "make it smaller")

    thick = int(walls == "thick")
    pitch = np.add(sizes, thick)
    shape: Array = pitch * counts - thick
    # The lattice that GridWorld reads: cell (r, c) is at (2r + 1, 2c + 1).
    lattice = np.full(2 * shape + 1, " ")
    lattice[0, 0] = lattice[-1, :: 2 * shape[1]] = "+"
    doors = []
    for axis, (plan, mark) in enumerate([(lattice, "|"), (lattice.T, "-")]):
        for wall in range(1, counts[1 - axis]):
            if door > sizes[axis]:
                raise ValueError(f"a door must fit in its wall of {sizes[axis]} cells")
            line, spare = wall * pitch[1 - axis] - thick, sizes[axis] - door
            plan[1::2, 2 * line + thick] = "#" if thick else mark
            for room in range(counts[axis]):
                offset = spare // 2 if seed is None else generator.integers(spare + 1)
                gap = room * pitch[axis] + offset + np.arange(door)
                plan[2 * gap + 1, 2 * line + thick] = " "
                doors.append((axis, gap, slice(line - 1 + thick, line + 1)))
    world = Rooms(_as_text(lattice))
    index = world.index, world.index.T
    gaps = [index[axis][gap, sides].ravel() for axis, gap, sides in doors]
    world.doorways = np.array(gaps, int).reshape(len(doors), door * (2 - thick))
    place, within = np.divmod(world.cells, pitch)
    world.room = np.where((within < sizes).all(axis=1), place @ [columns, 1], -1)
    return world


def four_rooms(*, goals: Any = None) -> GridWorld:
    """The four rooms of Sutton, Precup and Singh (1999), with 104 free cells.

    The map is 11 × 11, since it has no outer wall. Its doorways are the cells
    (2, 5), (5, 1), (6, 8) and (9, 5). For four equal rooms, see `rooms`.

    Parameters
    ----------
    goals : list of cells or of states, optional
        Where to mark goals. There are none by default.

    Returns
    -------
    GridWorld

    Examples
    --------
    >>> pvf.four_rooms(goals=[(1, 9)])
    GridWorld(11×11, 104 states)
    """
    return GridWorld(FOUR_ROOMS).marked(goals=goals)


def maze(rows: int, columns: int, *, seed: int, loops: float = 0.0) -> GridWorld:
    """A random maze with thin walls: a spanning tree of the open grid.

    Each wall left standing is then knocked down with probability `loops`.

    >>> maze(4, 5, seed=0).graph
    Graph(20 vertices, 19 edges)
    """
    generator = np.random.default_rng(check_count("seed", seed, least=0))
    grid = rooms(size=(check_count("rows", rows), check_count("columns", columns)))
    edges = sparse.triu(grid.graph.weights, format="coo")
    edges.data = 1.0 + generator.permutation(edges.nnz)
    extra = generator.random(edges.nnz) < check_probability("loops", loops)
    tree = csgraph.minimum_spanning_tree(edges).nonzero()
    lattice = np.tile([["+", "-"], ["|", " "]], (rows + 1, columns + 1))[:-1, :-1]
    for here, there in tree, (edges.row[extra], edges.col[extra]):
        lattice[*(grid.cells[here] + grid.cells[there] + 1).T] = " "
    return GridWorld(_as_text(lattice))


def _as_text(lattice: Array) -> str:
    return "\n".join(np.ascontiguousarray(lattice).view(f"U{lattice.shape[1]}")[:, 0])
