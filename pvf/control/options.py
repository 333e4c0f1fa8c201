"""Options, and planning with them (Sutton, Precup and Singh, 1999).

An option follows its policy for a random number of steps τ. Its model is the reward
R(s) = E[r₁ + γr₂ + …] on the way, and M(s, s′) = E[γ^τ; it stops in s′]. An action
is an option with τ = 1, and value iteration in the semi-MDP treats both alike::

    V(s) ← max over o that can start in s of  R(s, o) + Σ M(s, o, s′) V(s′)
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from pvf._inputs.checks import (
    Array,
    as_numbers,
    check_count,
    check_gamma,
    check_memory,
    check_positive,
)
from pvf._numerics.threads import suitable_threads
from pvf.bases.wavelets import diffusion_wavelets
from pvf.control.subgoals import Clusters, find_clusters
from pvf.graphs.graph import GraphLike
from pvf.worlds.mdp import MDP, as_mdp
from pvf.worlds.planning import greedy, lookahead
from pvf.worlds.values import UNDERFLOW

MOST_POLICIES = 50  # on too few features, policy iteration may never settle


@dataclass(frozen=True, eq=False, repr=False)
class Option:
    """Start where `initiation` is true, act by `policy`, stop where `termination` is.

    Each has an entry for every state. `termination` may also be a chance of stopping.
    """

    initiation: Array
    policy: Array
    termination: Array
    subgoal: int | None = None

    def __repr__(self) -> str:
        aim = "" if self.subgoal is None else f" to state {self.subgoal}"
        return f"Option(from {np.count_nonzero(self.initiation)} states{aim})"

    def model(self, mdp: MDP, gamma: float) -> tuple[sparse.csr_array, Array]:
        """M and R, which are zero in the rows of states where the option cannot start.

        With β = diag(termination), they solve [M R] = [γPβ r] + γP(I − β) [M R].
        """
        walk, rewards = as_mdp(mdp).under(self.policy)
        walk = check_gamma(gamma) * walk
        may_start = _shares("initiation", self.initiation, mdp.n_states) > 0
        stop = _shares("termination", self.termination, mdp.n_states)
        system = splu((sparse.eye_array(mdp.n_states) - walk * (1 - stop)).tocsc())
        # Only the exits of states that the option can be in need a column.
        running = may_start | (stop < 1)
        exits = np.flatnonzero(stop * (running @ walk))
        remedy = "let it stop in fewer states"
        check_memory("this option's model", 4 * mdp.n_states * len(exits), remedy)
        arrivals = system.solve((walk * stop).tocsc()[:, exits].toarray())
        spread = sparse.eye_array(mdp.n_states, format="csr")[exits]
        model = sparse.csr_array(may_start[:, None] * arrivals) @ spread
        return model, np.where(may_start, system.solve(rewards), 0)


def room_options(
    mdp: MDP, graph: GraphLike, gamma: float = 0.99, k: int | None = None
) -> tuple[Option, ...]:
    """An option from each room to each of its subgoals; it stops on leaving the room.

    `graph` may also be its wavelet tree or its `Clusters`. The rewards of `mdp` play
    no part, so the options serve any goal; but they steer round states that end an
    episode, so pass the world without one. Each policy is learned on the wavelets of
    its own room: all of them, which makes it optimal, or at most the `k` coarsest.

    >>> from pvf import rooms
    >>> world = rooms(1, 2, size=3, walls="thick")
    >>> room_options(world.mdp(), world.graph)
    (Option(from 9 states to state 9), Option(from 9 states to state 9))
    """
    mdp, gamma = as_mdp(mdp), check_gamma(gamma)
    k = mdp.n_states if k is None else check_count("k", k)
    clusters = graph if isinstance(graph, Clusters) else find_clusters(graph)
    graph = clusters.graph
    if (graph.n_states or len(graph)) != mdp.n_states:
        raise ValueError(
            f"the graph is of {graph.n_states or len(graph)} states and the MDP of "
            f"{mdp.n_states}; both must come from one world"
        )
    states = graph.states if graph.n_states else np.arange(len(graph))
    options = []
    for room in np.unique(clusters.joins):
        doors = np.unique(clusters.subgoals[(clusters.joins == room).any(axis=1)])
        members = np.union1d(np.flatnonzero(clusters.labels == room), doors)
        features = diffusion_wavelets(graph.weights[members][:, members]).vectors[:, :k]
        for door in doors:
            inside, subgoal = states[members[members != door]], int(states[door])
            initiation = np.isin(np.arange(mdp.n_states), inside)
            policy = np.zeros(mdp.n_states, int)
            local = features[members != door]
            with suitable_threads(len(inside)):
                policy[inside] = _learn(mdp, inside, subgoal, local, gamma)
            options.append(Option(initiation, policy, ~initiation, subgoal))
    return tuple(options)


def _learn(
    mdp: MDP, inside: Array, subgoal: int, features: Array, gamma: float
) -> Array:
    """Policy iteration for a reward of 1 at `subgoal`, with V = Φw on `inside`.

    Each policy is evaluated by LSTD on the model: Φᵀ(Φ − γPΦ)w = Φᵀr.
    """
    rows = (mdp.n_actions * inside[:, None] + np.arange(mdp.n_actions)).ravel()
    steps = mdp.transitions[rows]
    rewards = steps[:, [subgoal]].toarray().reshape(len(inside), -1)
    ahead = gamma * (steps[:, inside] @ features).reshape(*rewards.shape, -1)
    chances = np.full(rewards.shape, 1 / mdp.n_actions)
    policy = None
    met: set[bytes] = set()
    while True:
        a = features.T @ (features - np.einsum("sa,sak->sk", chances, ahead))
        b = features.T @ (chances * rewards).sum(axis=1)
        weights = linalg.lstsq(a, b, cond=1e-10, lapack_driver="gelsy")[0]
        policy = greedy(rewards + ahead @ weights, policy, slack=1e-11)
        if policy.tobytes() in met or len(met) == MOST_POLICIES:
            return policy
        met.add(policy.tobytes())
        chances = np.eye(mdp.n_actions)[policy]


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """The `values` after the last of the `sweeps` that changed them.

    `policy` gives each state's best choice: an action, or n_actions + i for option i.
    """

    values: Array
    policy: Array
    sweeps: int
    converged: bool
    _replay: Callable[[], Iterator[tuple[Array, ...]]]

    def __repr__(self) -> str:
        ending = "converged" if self.converged else "not converged"
        return f"Plan({self.sweeps} sweeps, {ending})"

    @cached_property
    def history(self) -> Array:
        """Row i is V after i sweeps. It is large, so it is computed when first used."""
        size, rows = len(self.values), self.sweeps + 1
        check_memory("this history", size * rows, "lower max_sweeps")
        return np.fromiter((v for v, *_ in self._replay()), (float, size), rows)


def value_iteration(
    mdp: MDP,
    gamma: float,
    options: Sequence[Option] = (),
    *,
    initial: Any = 0.0,
    tolerance: float = 1e-9,
    max_sweeps: int = 10_000,
) -> Plan:
    """Back up every state at once, over the actions and the `options`, from `initial`.

    It stops within `tolerance` of V*, as a share of the largest value, but not while
    news of a distant reward is still arriving anywhere. Options never change V*. They
    carry good news faster, so they help from values that are too low.

    >>> from pvf import rooms
    >>> world = rooms(1, 2, size=5, walls="thick")
    >>> options = room_options(world.mdp(), world.graph)
    >>> task = world.mdp(goals=world.doorways[0])
    >>> value_iteration(task, 0.9), value_iteration(task, 0.9, options)
    (Plan(7 sweeps, converged), Plan(1 sweeps, converged))
    """
    mdp = as_mdp(mdp)
    size, gamma = mdp.n_states, check_gamma(gamma)
    check_positive("tolerance", tolerance)
    start = as_numbers("initial", initial)
    if start.shape not in ((), (size,)):
        raise ValueError(f"initial must be one value or {size}, not {start.shape}")
    check_count("max_sweeps", max_sweeps)
    backups = []
    for option in options:
        model, rewards = option.model(mdp, gamma)
        backups.append((model, np.where(option.initiation, rewards, -np.inf)))
    replay = partial(_sweeps, mdp, gamma, backups, np.full(size, start))
    peaks = np.zeros(size)
    for sweeps, (values, q, better) in enumerate(replay()):  # noqa: B007
        # A change of δ puts V within δ / (1 − γ) of V*; less than 1e-14 is rounding.
        small = max(tolerance * (1 - gamma), 1e-14) * np.abs(values).max()
        # A far state's value may be less than that, and still decide its action.
        peaks = np.maximum(peaks, np.abs(values))
        growing = np.abs(better) > (1 + max(tolerance, 1e-6)) * peaks + UNDERFLOW
        converged = bool(np.abs(better - values).max() <= small and not growing.any())
        if converged or sweeps == max_sweeps:
            break
    return Plan(values, greedy(q), sweeps, converged, replay)


def _sweeps(
    mdp: MDP, gamma: float, backups: list[tuple[Any, Array]], values: Array
) -> Iterator[tuple[Array, ...]]:
    """For each sweep: V before it, Q over the actions and options, and V after it."""
    while True:
        jumps = [rewards + model @ values for model, rewards in backups]
        q = np.column_stack([lookahead(mdp, values, gamma), *jumps])
        better = reduce(np.maximum, q.T)  # far quicker than max(axis=1) on short rows
        yield values, q, better
        values = better


def _shares(name: str, values: Array, size: int) -> Array:
    shares = as_numbers(name, values)
    if shares.shape != (size,) or shares.min() < 0 or shares.max() > 1:
        raise ValueError(f"{name} must be {size} numbers from 0 to 1, one a state")
    return shares
