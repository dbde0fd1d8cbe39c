"""A population of simulated users, and dialogues with them in the form of logs."""

import copy
from dataclasses import dataclass

import numpy as np
from gymnasium.vector import AutoresetMode
from msgspec.structs import replace
from numpy.typing import NDArray

from ...agent.protocols import Policy
from ...kb.care import askable_slots
from ...kb.domain import Domain
from ...policies.exploring import Exploring
from ...simulator.env import DialogueVectorEnv
from ...simulator.goals.population import GoalPool
from ...simulator.records import Outcome, is_wrong_booking
from ...simulator.settings import Settings
from .dialogues import Dialogues, Steps

_COPIES = 1000


@dataclass(frozen=True)
class Simulated(Dialogues):
    """With what no log would show."""

    outcomes: NDArray[np.int64]
    returns: NDArray[np.float64]
    goals: NDArray[np.int64]  # places in the pool
    traits: NDArray[np.float64]  # [dialogues, traits]
    scored: NDArray[np.uint8]


@dataclass(frozen=True)
class Users:
    settings: Settings
    pool: GoalPool  # its domain is the agent's

    @property
    def domain(self) -> Domain:
        return self.pool.terms.domain

    @property
    def care(self) -> NDArray:
        """What the agent believes of each tracked slot."""
        return self.domain.index.slots["care"]

    def env(self, copies: int, mode: AutoresetMode = AutoresetMode.NEXT_STEP) -> DialogueVectorEnv:
        return DialogueVectorEnv(
            copies, self.domain, settings=self.settings, pool=self.pool, autoreset_mode=mode
        )

    def play(self, policy: Policy, count: int, seed: int) -> Simulated:
        """`count` is rounded up to whole batches. The seed fixes the users, for every policy."""
        env = self.env(min(count, _COPIES), AutoresetMode.DISABLED)
        steps, drawn, ended = [], [], []
        for first in range(0, count, env.num_envs):
            observations, _ = env.reset(seed=seed, options={"first": first})
            user, running = env.simulations["user"], np.arange(env.num_envs)
            drawn.append(
                (env.simulations["goal_number"].copy(), user["traits"]["all"].copy(), user["scored"].copy())
            )
            returns, actions = np.zeros(env.num_envs), np.zeros(env.num_envs, np.int64)
            while len(running):
                seen, masks = observations[running], env.action_masks()[running]
                if isinstance(policy, Exploring):
                    actions[running], chances = policy.draw(seen, masks)
                else:
                    actions[running], chances = policy.act(seen, masks), np.ones(len(running))
                steps.append((first + running, seen, masks, actions[running], chances))
                observations, rewards, outcomes = env.play(actions)
                returns += rewards
                running = np.flatnonzero(outcomes == Outcome.RUNNING)
            ended.append((env.simulations["outcome"].copy(), returns))
        owners, *columns = map(np.concatenate, zip(*steps, strict=True))
        outcomes, returns = map(np.concatenate, zip(*ended, strict=True))
        return Simulated(
            Steps(*columns)[np.argsort(owners, kind="stable")],
            np.bincount(owners),
            is_booking(outcomes),
            np.zeros(len(outcomes), bool),
            np.full(len(outcomes), np.nan),
            outcomes,
            returns,
            *map(np.concatenate, zip(*drawn, strict=True)),
        )


def is_booking(outcomes: NDArray) -> NDArray[np.bool_]:
    return is_wrong_booking(outcomes) | (outcomes == Outcome.RIGHT_BOOKING) | (outcomes == Outcome.UNANSWERED)


def resampled(pool: GoalPool, places: NDArray[np.int64]) -> GoalPool:
    """The pool's goals at these places, which may repeat."""
    twin = copy.copy(pool)
    twin.goals, twin.records = [pool.goals[place] for place in places], pool.records[places]
    return twin


def care_of(users: Users) -> dict[str, float]:
    named = [{wish.slot for wish in goal.constraints} for goal in users.pool.goals]
    return {
        name: round(float(np.mean([name in slots for slots in named])), 3) for name in users.domain.searchable
    }


def with_care(users: Users, care: dict[str, float]) -> Users:
    """The same users, before an agent that knows what they care about.

    It may ask about the same columns as before, since the logs say nothing of any other question.
    """
    domain, askable = users.domain, askable_slots(users.domain.care)
    least = max([0.02, *(share + 1e-3 for name, share in domain.care.items() if name not in askable)])
    shares = domain.care | {name: min(max(care[name], least), 1) for name in askable}
    task = domain.spec.tasks[0]
    slots = task.slots | {name: replace(task.slots[name], care=share) for name, share in shares.items()}
    caring = Domain(replace(domain.spec, tasks=(replace(task, slots=slots),)), domain.path)
    return Users(users.settings, GoalPool(caring, "train", users.pool.goals))
