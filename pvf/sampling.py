"""Collecting experience from a finite MDP or a Gymnasium environment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm import tqdm

from pvf._inputs.checks import check_count, check_memory
from pvf.samples import Samples
from pvf.worlds.mdp import MDP, as_action_chances
from pvf.worlds.walks import Simulator, Walker


def collect(
    world: Any,
    steps: int,
    *,
    seed: int,
    hold: int = 1,
    policy: Any = None,
    episode_length: int | None = None,
) -> Samples:
    """`steps` samples from an MDP, a grid world or a Gymnasium environment.

    Actions are uniformly random unless a `policy` is given: an action or a row of
    probabilities for each state, or a function of a batch of states that returns
    those. Each decision is held for `hold` steps and makes one sample, with the
    rewards summed. A walk starts again when it terminates, and after `episode_length`
    decisions or the world's own time limit.

    >>> from pvf import chain
    >>> collect(chain(5, rewards={4: 1}), 1000, seed=0)
    Samples(1000 steps, 5 states, 2 actions)
    """
    steps, hold = check_count("steps", steps), check_count("hold", hold)
    check_memory(f"{steps:,} samples", 12 * steps, "collect fewer")
    generator = np.random.default_rng(check_count("seed", seed, least=0))
    if hasattr(world, "mdp"):
        world = world.mdp()
    if episode_length is None:
        episode_length = isinstance(world, MDP) and world.episode_length or steps
    limit = check_count("episode_length", episode_length)
    if not isinstance(world, MDP):
        return _play(_Environment(world, generator), steps, hold, policy, limit)
    # A walker's tables cover the whole world, which a few steps would not repay.
    if hold > 1 or callable(policy) or 30 * steps < world.n_states:
        return _play(Simulator(world, generator), steps, hold, policy, limit)
    walker = Walker(world, policy, steps, generator)
    rows = (walker.in_lockstep if steps >= 200 * limit else walker.one_by_one)(limit)
    states, actions, rewards, ends, done = (part[rows] for part in world.outcomes[:5])
    done = done.view(np.uint8)  # integers are quicker to check than booleans
    return Samples(
        states, actions, rewards, ends, done, world.n_states, world.n_actions
    )


class _Environment:
    """A Gymnasium environment whose actions, and states if finite, count from 0."""

    def __init__(self, env: Any, generator: np.random.Generator) -> None:
        if not hasattr(env, "action_space"):
            raise TypeError(
                f"the world must be an MDP, a grid world or a Gymnasium environment, "
                f"not a {type(env).__name__}"
            )
        if hasattr(env, "num_envs"):
            raise TypeError("give one environment from gymnasium.make, not a vector")
        actions, space = env.action_space, env.observation_space
        if not hasattr(actions, "n") or actions.shape != ():
            raise TypeError(
                f"the action space must be Discrete, not continuous or compound as "
                f"{actions} is; wrap the environment to offer a few fixed actions"
            )
        if space.shape is None:
            raise TypeError(
                f"observations must be ids or arrays, not the tuples or dicts of "
                f"{space}; use gymnasium.wrappers.FlattenObservation or "
                f"TransformObservation"
            )
        finite = hasattr(space, "n") and space.shape == ()
        if actions.start or (finite and space.start):
            raise ValueError(
                f"Discrete spaces must start at 0, but the observations are {space} "
                f"and the actions {actions}; wrap the environment to shift them"
            )
        self.env, self.generator = env, generator
        self.n_states = int(space.n) if finite else None
        self.n_actions = int(actions.n)
        # A copy, since some environments hand back the same array every time.
        self.read: Callable[[Any], Any] = (
            int if finite else lambda x: np.ravel(x).copy()
        )
        self.seed: int | None = int(generator.integers(2**31))

    def reset(self) -> Any:
        observation, _ = self.env.reset(seed=self.seed)
        self.seed = None
        return self.read(observation)

    def step(self, action: int) -> tuple[Any, float, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(action)
        return self.read(observation), reward, terminated, truncated


def _play(
    world: Simulator | _Environment, steps: int, hold: int, policy: Any, limit: int
) -> Samples:
    """The general route: ask the policy, then the world, one decision at a time."""
    if policy is not None and not callable(policy):
        policy = as_action_chances(policy, world.n_states, world.n_actions).__getitem__
    actions = world.generator.integers(world.n_actions, size=steps).tolist()
    rows, left = [], 0
    for action in tqdm(actions, "collecting", delay=3, leave=False):
        if not left:
            state, left = world.reset(), limit
        if policy is not None:
            action = _choose(policy(np.array([state])), world)
        total, left = 0.0, left - 1
        for _ in range(hold):
            next_state, reward, terminated, truncated = world.step(action)
            total += float(reward)
            if terminated or truncated:
                left = 0
                break
        rows.append((state, action, total, next_state, terminated))
        state = next_state
    states, taken, rewards, ends, done = zip(*rows, strict=True)
    return Samples(states, taken, rewards, ends, done, world.n_states, world.n_actions)


def _choose(answer: Any, world: Simulator | _Environment) -> int:
    """The action that a policy's answer for one state names, or one drawn from it."""
    plain = isinstance(answer, np.ndarray) and answer.dtype.kind == "i"
    if plain and answer.shape == (1,) and 0 <= answer[0] < world.n_actions:
        return int(answer[0])
    totals = as_action_chances(answer, 1, world.n_actions).cumsum()
    return int(totals.searchsorted(totals[-1] * world.generator.random(), "right"))
