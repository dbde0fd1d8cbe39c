"""The simulator as a Gymnasium vector env, and as a single env that is a batch of one."""

import random
from collections.abc import Mapping
from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..agent.acts import to_json, user_acts
from ..agent.codec import read_reply, write_turn
from ..agent.moves import action_count
from ..agent.observation import observation_size
from ..agent.records import MAX_BELIEFS
from ..kb.constraints import Split
from ..kb.domain import Domain, load_domain
from ..kb.errors import InputError
from ..kb.lookup import workspace
from . import core
from .own_user import User, UserClass, user_class
from .population import goal_pool, write_goal
from .records import SIMULATION, Outcome, Step, World
from .settings import Settings, settings_from, settings_record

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
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        mode = AutoresetMode(autoreset_mode)
        if mode == AutoresetMode.SAME_STEP or num_envs < 1 or max_episode_steps:
            raise InputError("give num_envs >= 1, autoreset NextStep or Disabled, and the turn limit in settings")
        self.metadata = {"autoreset_mode": mode, "render_modes": []}
        self.num_envs, self.domain = num_envs, load_domain(domain)
        self.settings = settings_from(settings).with_noise(noise)
        self._user_class = user_class(user) if user else None
        self._users: dict[int, User] = {}
        self.pool = goal_pool(self.domain, split)
        self._world = World(settings_record(self.settings), self.pool.records, self.pool.confusions)
        self._sets = workspace(self.domain.index, MAX_BELIEFS)
        self._facts, self._actions = observation_size(len(self.domain.tracked)), action_count(len(self.domain.tracked))
        self.single_observation_space = Box(0, 1, (self._facts,), np.float32)
        self.single_action_space = Discrete(self._actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.simulations = np.zeros(num_envs, SIMULATION)
        self._copies = np.arange(num_envs)
        self._next_numbers = np.arange(num_envs)
        self._when_ended = core.START if mode == AutoresetMode.NEXT_STEP else core.WAIT
        self._ended = np.zeros(num_envs, bool)
        self._masks = np.zeros((num_envs, self._actions), bool)
        self._seed: int | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[NDArray[np.float32], Info]:
        """Options: `reset_mask`, the copies to reset; `first`, the number of the first copy's dialogue."""
        super().reset(seed=seed)
        options = options or {}
        if seed is not None or self._seed is None:
            self._seed = int(self.np_random.integers(2**63))
            self._next_numbers = self._copies + options.get("first", 0)
        tasks = np.where(options.get("reset_mask", np.ones(self.num_envs, bool)), core.START, core.WAIT)
        step = self._advance(tasks, self._copies)
        return step.observations, self._info(step)

    def step(self, actions: Any) -> tuple[NDArray[np.float32], NDArray, NDArray[np.bool_], NDArray[np.bool_], Info]:
        if self._seed is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        actions = np.array(actions, np.int64)
        if actions.shape != (self.num_envs,) or actions.min() < 0 or actions.max() >= self._actions:
            raise InputError(f"give {self.num_envs} action(s), each from 0 to {self._actions - 1}")
        tasks = np.where(self._masks[self._copies, actions], core.MOVE, core.WASTE)
        tasks[self._ended] = self._when_ended
        step = self._advance(tasks, actions)
        return step.observations, step.rewards, self._ended.copy(), np.zeros(self.num_envs, bool), self._info(step)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._masks.copy()

    def _info(self, step: Step) -> Info:
        values = {"action_mask": self.action_masks(), "outcome": step.outcomes}
        return values | {f"_{key}": np.ones(self.num_envs, bool) for key in values}

    def _advance(self, tasks: NDArray, actions: NDArray) -> Step:
        count, starting = self.num_envs, np.flatnonzero(tasks == core.START)
        self.simulations["number"][starting] = self._next_numbers[starting]
        self._next_numbers[starting] += count
        self._masks.fill(False)
        step = Step(np.zeros((count, self._facts), np.float32), self._masks, np.zeros(count), np.zeros(count, np.int64))
        if self._user_class:
            self._run(tasks, actions, step, core.AGENT_HALF)
            for copy in np.flatnonzero(tasks <= core.MOVE).tolist():
                self._let_own_user_speak(self._user_class, copy, tasks[copy] == core.START)
            self._run(tasks, actions, step, core.USER_HALF)
        else:
            self._run(tasks, actions, step, core.AGENT_HALF | core.BUILT_IN_USER | core.USER_HALF)
        self._ended = step.outcomes != Outcome.RUNNING.value
        return step

    def _run(self, tasks: NDArray, actions: NDArray, step: Step, parts: int) -> None:
        index, slot_count, seed = self.pool.terms.index, len(self.domain.names), self._seed or 0
        core.advance(self.simulations, tasks, actions, step, self._world, index, self._sets, slot_count, seed, parts)

    def _let_own_user_speak(self, make_user: UserClass, copy: int, starting: bool) -> None:
        simulation, terms = self.simulations[copy], self.pool.terms
        drawn = self.pool.goals[simulation["goal_number"]]
        if starting:
            self._users[copy] = make_user(drawn, random.Random(int(simulation["random"])))
        user = self._users[copy]
        acts = user.respond([] if starting else to_json(read_reply(simulation["dialogue"]["reply"], terms)))
        try:
            write_turn(simulation["said"], user_acts(acts), terms)
            if (goal := getattr(user, "goal", drawn)) is not drawn or not starting:
                write_goal(simulation["user"]["goal"], goal, terms)
        except InputError as error:
            raise InputError(f"from {type(user).__name__}: {error}") from None


class DialogueEnv(gymnasium.Env):
    """One dialogue at a time. It takes the keywords of `DialogueVectorEnv`, and behaves as one copy of it."""

    def __init__(self, domain: str | PathLike[str] | Domain = "movies", render_mode: None = None, **options: Any) -> None:
        self.batch = DialogueVectorEnv(1, domain, autoreset_mode=AutoresetMode.DISABLED, **options)
        self.observation_space = self.batch.single_observation_space
        self.action_space = self.batch.single_action_space
        self.render_mode = render_mode

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[NDArray[np.float32], Info]:
        super().reset(seed=seed)
        observations, info = self.batch.reset(seed=seed, options=options)
        return observations[0], {"action_mask": info["action_mask"][0]}

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, Info]:
        observations, rewards, ended, _, infos = self.batch.step([action])
        info = {"action_mask": infos["action_mask"][0], "outcome": int(infos["outcome"][0])}
        if ended[0]:
            info["is_success"] = info["outcome"] <= Outcome.HONEST_NO_MATCH
        return observations[0], float(rewards[0]), bool(ended[0]), False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The allowed actions, where sb3-contrib's MaskablePPO looks for them."""
        return self.batch.action_masks()[0]
