"""Hierarchical Q-learning for composite tasks (Peng et al. 2017), with options (Sutton et al. 1999).

The low level is the DQN, on an env that shows it one task. The top level learns from whole options, by the
task's reward. Where the paper's critic pays a constant for a finished subtask, this one pays what the top
level takes it to be worth: a constant would also pay for a wrong row that the user has overlooked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv, VectorWrapper
from numpy.typing import NDArray

from ..agent.core.records import TASK_MOVES
from . import dqn
from .hierarchy import NO_OPTION, TOP, as_options, levels, running_option
from .learner import Checkpoint, Job
from .networks.network import REWARD_SCALE, Weights, pack
from .networks.trainable import Count, first_weights, shaped_like, to_torch
from .networks.views import as_views
from .qlearning.q_network import DitheringLearner, DQNSettings
from .qlearning.replay_buffer import Step, Transitions


@dataclass(frozen=True, kw_only=True)
class HRLSettings(DQNSettings):
    top_batch: Count = 256
    top_every: Count = 2  # turns for each update of the top level
    top_replay: Count = 16_384  # options

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.network == "flat" or self.exploration == "bootstrap" or self.vime:
            raise ValueError("the flat network, the bootstrap and VIME are for dqn; leave them out")


FINE_TUNING = HRLSettings(updates=1100, learning_rate=5e-4, target_rate=0.03, temperature=(0.2, 0.1))


def usual_settings(start: Weights | None) -> HRLSettings:
    return shaped_like(start, FINE_TUNING if start else HRLSettings())


class _OptionReplay:
    """A ring of finished options: the states around each, the choice, its rewards and its discount."""

    def __init__(self, size: int) -> None:
        self._size, self.count = size, 0
        self._columns: list[NDArray] = []

    def add(self, *columns: NDArray) -> None:
        self._columns = self._columns or [np.zeros((self._size, *c.shape[1:]), c.dtype) for c in columns]
        places = (self.count + np.arange(len(columns[0]))) % self._size
        for kept, column in zip(self._columns, columns, strict=True):
            kept[places] = column
        self.count += len(places)

    def sample(self, size: int, random: np.random.Generator) -> Transitions:
        places = random.integers(min(self.count, self._size), size=size)
        before, mask, after, next_mask, *rest = (column[places] for column in self._columns)
        seen, next_seen = to_torch(as_options(before, mask)), to_torch(as_options(after, next_mask))
        actions, returns, discounts = map(torch.as_tensor, rest)
        return Transitions(seen, actions, returns, discounts, next_seen, torch.ones(size))


class Subtasks(VectorWrapper):
    """The env as the low level has it: the task that the top level chose, and the critic's reward."""

    def __init__(self, env: VectorEnv, top: DitheringLearner, settings: HRLSettings) -> None:
        super().__init__(env)
        self._top, self._settings, self._replay = top, settings, _OptionReplay(settings.top_replay)
        self._copies, self._turns, self.progress = np.arange(env.num_envs), 0, 0.0
        self._tasks = np.zeros(env.num_envs, np.intp)
        self._returns, self._discounts = np.zeros((2, env.num_envs), np.float32)
        self._resetting = np.zeros(env.num_envs, bool)
        self.option_ended = np.zeros(env.num_envs, bool)  # in the last step

    def reset(self, **options: Any) -> tuple[NDArray, dict[str, Any]]:
        observations, info = self.env.reset(**options)
        self._seen = observations, info["action_mask"]
        self._at_start = observations.copy(), info["action_mask"].copy()
        self._block = as_views(*self._seen)[1].shape[2]
        self._choose(self._copies)
        return self._shown()

    def step(self, actions: Any) -> Any:
        before, discount = self._seen, self._settings.discount
        observations, rewards, ended, cut, info = self.env.step(self._tasks * self._block + actions)
        self._seen = observations, info["action_mask"]
        self._returns += self._discounts * rewards * REWARD_SCALE
        self._discounts *= discount * ~ended
        is_over = running_option(*as_views(*self._seen)) == NO_OPTION
        self.option_ended = is_over & ~self._resetting
        if len(over := np.flatnonzero(self.option_ended)):
            after = self._task_values(self._seen, over).sum(1) * discount * ~ended[over]
            others = self._task_values(before, over)
            others[np.arange(len(over)), self._tasks[over]] = 0
            rewards[over] += (after - others.sum(1)) / REWARD_SCALE
            chosen = (self._tasks + 1) * self._block - TASK_MOVES
            columns = (*self._at_start, *self._seen, chosen, self._returns, self._discounts)
            self._replay.add(*(column[over] for column in columns))
        self._choose(np.flatnonzero(is_over))
        self._resetting, self._turns = ended, self._turns + 1
        if self._replay.count and self._turns % self._settings.top_every == 0:
            self._top.update(self._replay.sample(self._settings.top_batch, self._top.random), self.progress)
        view, info = self._shown()
        return view, rewards, ended, cut, info

    def _task_values(self, seen: tuple[NDArray, NDArray], copies: NDArray) -> NDArray:
        """[copies, tasks]: the top level's value of a state is the sum of these."""
        views, blocks = as_views(seen[0][copies], seen[1][copies])
        each = pack(views.reshape(-1, views.shape[2]), blocks.reshape(-1, self._block))
        values = self._top.outputs(self._top.target_weights, to_torch(each))[1]
        return values.numpy(force=True).reshape(len(copies), -1)

    def _choose(self, copies: NDArray) -> None:
        if len(copies):
            seen = [array[copies] for array in self._seen]
            self._tasks[copies] = self._top.act(to_torch(as_options(*seen)), self.progress) // self._block
            self._at_start[0][copies], self._at_start[1][copies] = seen
            self._returns[copies], self._discounts[copies] = 0, 1

    def _shown(self) -> tuple[NDArray, dict[str, Any]]:
        views, blocks = as_views(*self._seen)
        return views[self._copies, self._tasks], {"action_mask": blocks[self._copies, self._tasks]}


def run(job: Job) -> Iterator[Checkpoint]:
    settings, random = job.settings, np.random.default_rng([job.seed, 1])
    env = job.env(settings.copies)
    top_start, low_start = levels(job.start or first_weights(settings, env, random))
    top = DitheringLearner(top_start, settings, random)
    subtasks = Subtasks(env, top, settings)

    class LowLevel(DitheringLearner):
        def noted(self, step: Step) -> Step:
            """No value is carried back across the end of an option."""
            return step._replace(goes_on=step.goes_on * torch.as_tensor(~subtasks.option_ended))

    for low in dqn.learn([subtasks], job.rule, settings, job.seed, low_start, LowLevel):
        subtasks.progress = low.progress
        weights = low.weights | {TOP + name: array for name, array in top.exported().items()}
        yield Checkpoint(weights, low.dialogues, low.progress)
