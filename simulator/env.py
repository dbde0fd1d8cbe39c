"""The simulator as a Gymnasium vector env, and as a single env that is a batch of one."""

import random
from collections.abc import Callable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from msgspec import to_builtins
from numpy.typing import NDArray

from ..agent.acts import user_acts
from ..agent.core.codec import read_reply, write_turn
from ..agent.core.featuriser import sizes
from ..agent.core.records import MAX_BELIEFS
from ..agent.stages.addressing import addressed
from ..kb.compiled import specialised
from ..kb.constraints import Split
from ..kb.domain import Domain, load_domain
from ..kb.errors import InputError
from ..kb.index.exact_lookup import workspace_shape
from ..kb.index.memory import aligned_zeros
from . import dialogue_loop
from .find_env import Seeking
from .goals.memories import SeekerPool, seeker_pool
from .goals.population import GoalPool, check_split, goal_pool, write_goal
from .records import MOVE, NO_MOMENTS, SIMULATION, START, WAIT, World, is_success
from .settings import Seekers, Settings, settings_from, settings_record
from .users.own_user import User, UserClass, user_class

if TYPE_CHECKING:
    from .text import TextLevel

Info = dict[str, Any]


class DialogueVectorEnv(VectorEnv):
    """Many dialogues with simulated users, stepped together in compiled code.

    Observation: float32 facts between 0 and 1, laid out by `agent.observation`.
    Action: a move, numbered by `agent.moves`. One that `info["action_mask"]` rules out wastes the turn.
    Reward: by default -1 a turn, +20 for success, -30 for a wrong booking and -10 for any other failure.
    Ending: always `terminated`, the turn limit included. `info["outcome"]` holds an `Outcome`.

    Dialogues are numbered from 0 after a seeded reset, and copy `i` plays `i`, `i + num_envs` and so on.
    The seed and its number fix a dialogue's user, whatever the batch size.
    """

    def __init__(
        self,
        num_envs: int = 1,
        domain: str | PathLike[str] | Domain = "movies",
        *,
        split: Split = "train",
        noise: float | None = None,
        settings: Settings | Mapping[str, Any] | None = None,
        user: str | UserClass | None = None,
        text: "TextLevel | None" = None,
        pool: GoalPool | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: None = None,
    ) -> None:
        mode = AutoresetMode(autoreset_mode)
        if mode == AutoresetMode.SAME_STEP:
            raise InputError("this env does not reset in the same step; use NextStep or Disabled")
        if render_mode:
            raise InputError("this env draws nothing; leave render_mode out")
        if num_envs < 1:
            raise InputError(f"num_envs is {num_envs}; give 1 or more")
        if max_episode_steps:
            raise InputError("the turn limit is part of the task; give it as settings={'turn_limit': N}")
        self.metadata = {"autoreset_mode": mode, "render_modes": []}
        self.num_envs, self.domain = num_envs, load_domain(domain)
        self.settings = settings_from(settings).with_noise(noise)
        self._user_class = user_class(user) if user else None
        self._users: dict[int, User] = {}
        check_split(split)
        if self.domain.task.finds:
            shared = seeker_pool(self.domain, split, self.settings.finding or Seekers())
        else:
            shared = pool or goal_pool(self.domain, split)
        self.pool = shared.with_own_terms() if text else shared  # text adds terms
        self.seeking = None
        if isinstance(self.pool, SeekerPool):
            self.seeking = Seeking(self.domain, self.pool, self.settings, num_envs)
        self._text = text and text.channel(self.pool.terms)
        record = settings_record(
            (self.seeking or self).settings, len(self.domain.tasks), num_envs, mode == AutoresetMode.NEXT_STEP
        )
        moments = self.pool.moments if isinstance(self.pool, GoalPool) else NO_MOMENTS
        self._world = World(record, self.pool.records, self.pool.confusions, moments)
        self._sets = aligned_zeros(workspace_shape(self.domain.index, MAX_BELIEFS), np.uint64)
        facts, actions = sizes(self.domain.index)
        self.single_observation_space, self.single_action_space = (
            Box(0, 1, (facts,), np.float32),
            Discrete(actions),
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.simulations = np.zeros(num_envs, SIMULATION)
        self._shape, self._masks = (num_envs, facts), np.zeros((num_envs, actions), bool)
        self._advance: Callable[..., bool] | None = None

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[NDArray[np.float32], Info]:
        """Options: `reset_mask`, the copies to reset; `first`, the number of the first copy's dialogue."""
        super().reset(seed=seed)
        options, count = options or {}, self.num_envs
        chosen = options.get("reset_mask", True) if self._advance else True
        if seed is not None or not self._advance:
            self._world.settings["seed"] = self.np_random.integers(2**63)
            self.simulations["number"] = options.get("first", 0) + np.arange(
                -count, 0
            )  # a start adds `count`
        self.simulations["duty"] = np.where(chosen, START, WAIT)
        observations, _, outcomes = self.play(np.zeros(count, np.int64), resetting=True)
        return observations, self._info(outcomes)

    def step(
        self, actions: Any
    ) -> tuple[NDArray[np.float32], NDArray, NDArray[np.bool_], NDArray[np.bool_], Info]:
        observations, rewards, outcomes = self.play(actions)
        return observations, rewards, outcomes > 0, np.zeros(self.num_envs, bool), self._info(outcomes)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._masks.copy()

    def play(self, actions: Any, resetting: bool = False) -> tuple[NDArray[np.float32], NDArray, NDArray]:
        """A step without Gymnasium's wrapping: observations, rewards and outcomes."""
        if not (self._advance or resetting):
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        actions, count = np.array(actions, np.int64), self.num_envs
        results = np.empty(self._shape, np.float32), np.empty(count), np.empty(count, np.int64)
        parts = dialogue_loop.AGENT_HALF | (0 if resetting else dialogue_loop.CHOOSE_DUTY)
        parts |= 0 if self._user_class else dialogue_loop.BUILT_IN_USER
        second_half, pauses = (
            dialogue_loop.USER_HALF | (0 if self._text else dialogue_loop.ERROR_CHANNEL),
            self._user_class or self._text,
        )
        parts |= 0 if pauses else second_half
        if actions.shape != (count,) or not self._run(actions, results, parts):
            raise InputError(f"give {count} action(s), each from 0 to {self._masks.shape[1] - 1}")
        if pauses:
            duties = self.simulations["duty"]
            for copy in np.flatnonzero(duties <= MOVE).tolist():
                if self._user_class:
                    self._let_own_user_speak(self._user_class, copy, duties[copy] == START)
                if self._text:
                    self._text.transmit(self.simulations[copy], duties[copy] == START)
            self._run(actions, results, second_half)
        return results

    def _info(self, outcomes: NDArray) -> Info:
        present = np.ones(self.num_envs, bool)
        return {
            "action_mask": self.action_masks(),
            "_action_mask": present,
            "outcome": outcomes,
            "_outcome": present,
        }

    def _run(self, actions: NDArray, results: tuple[NDArray, ...], parts: int) -> bool:
        arguments = (
            self.simulations,
            actions,
            self._masks,
            *results,
            self._world,
            self.pool.terms.index,
            self._sets,
            parts,
            *(self.seeking.arguments if self.seeking else (None, None)),
        )
        self._advance = self._advance or specialised(dialogue_loop.advance, *arguments)
        return self._advance(*arguments)

    def _let_own_user_speak(self, make_user: UserClass, copy: int, starting: bool) -> None:
        simulation, terms = self.simulations[copy], self.pool.terms
        drawn = self.pool.goals[simulation["goal_number"]]
        if starting:
            self._users[copy] = make_user(drawn, random.Random(int(simulation["random"])))
        user = self._users[copy]
        reply = [] if starting else read_reply(simulation["dialogue"], terms)
        acts = user.respond(to_builtins(reply))
        try:
            write_turn(
                simulation["said"],
                addressed(user_acts(acts), self.domain, simulation["dialogue"]["focus"]),
                terms,
            )
            if (goal := getattr(user, "goal", drawn)) is not drawn or not starting:
                write_goal(simulation["user"]["goal"], goal, terms)
        except InputError as error:
            raise InputError(f"from {type(user).__name__}: {error}") from None


class DialogueEnv(gymnasium.Env):
    """One dialogue at a time. It takes the keywords of `DialogueVectorEnv`, and behaves as one copy of it."""

    def __init__(
        self, domain: str | PathLike[str] | Domain = "movies", render_mode: None = None, **options: Any
    ) -> None:
        self.batch = DialogueVectorEnv(1, domain, autoreset_mode=AutoresetMode.DISABLED, **options)
        self.observation_space = self.batch.single_observation_space
        self.action_space = self.batch.single_action_space
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[NDArray[np.float32], Info]:
        super().reset(seed=seed)
        observations, info = self.batch.reset(seed=seed, options=options)
        return observations[0], {"action_mask": info["action_mask"][0]}

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, Info]:
        observations, rewards, outcomes = self.batch.play([action])
        outcome = outcomes.item()
        info = {"action_mask": self.action_masks(), "outcome": outcome}
        if outcome:
            info["is_success"] = is_success(outcome)
        return observations[0], rewards.item(), outcome > 0, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The allowed actions, where sb3-contrib's MaskablePPO looks for them."""
        return self.batch.action_masks()[0]
