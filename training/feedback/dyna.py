"""Q-learning from logged transitions together with simulated ones, as in Deep Dyna-Q (Peng et al. 2018).

Its world model is the fitted simulator and no network, so planning keeps the table, the masks and a judge
who knows the goals. Importing this imports torch.
"""

import dataclasses
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray

from ...agent.protocols import Policy
from ...policies import dqn
from ...policies.learner import Checkpoint
from ...policies.network import REWARD_SCALE, Packed, Weights, pack
from ...policies.qlearning import DitheringLearner, DQNSettings
from ...policies.replay import Transitions
from ...policies.trainable import one_thread, shaped_like, to_torch
from .dialogues import Dialogues
from .users import Users

SETTINGS = DQNSettings(updates=450, learning_rate=2e-3, target_rate=0.05, temperature=(0.5, 0.15))
_MOST_LOGGED = 0.25  # of the updates
_REPLAYS = 3  # of each logged transition; more would learn their chance outcomes by heart


class LoggedReplay:
    """Transitions of one turn, since the turns that follow were another policy's."""

    def __init__(self, dialogues: Dialogues, rewards: NDArray[np.float64]) -> None:
        self._steps, self._rewards = dialogues.steps, rewards * REWARD_SCALE
        self._goes_on = np.ones(len(rewards), np.int64)
        self._goes_on[dialogues.lasts] = 0

    def __len__(self) -> int:
        return len(self._rewards)

    def sample(self, settings: DQNSettings, random: np.random.Generator) -> Transitions:
        def seen(places: NDArray) -> Packed:
            return to_torch(pack(self._steps.observations[places], self._steps.masks[places]))

        chosen = random.integers(len(self), size=settings.copies)
        goes_on, actions = self._goes_on[chosen], torch.as_tensor(self._steps.actions[chosen])
        paid, discounts = (
            torch.as_tensor(x).float() for x in (self._rewards[chosen], goes_on * settings.discount)
        )
        return Transitions(
            seen(chosen), actions, paid, discounts, seen(chosen + goes_on), torch.ones(len(chosen))
        )


class _Mixing(DitheringLearner):
    def __init__(self, *usual: object, logged: LoggedReplay) -> None:
        super().__init__(*usual)  # pyright: ignore[reportArgumentType]
        batches = _REPLAYS * len(logged) / self.settings.copies
        self._logged, self._share = logged, min(batches / self.settings.updates, _MOST_LOGGED)

    def update(self, batch: Transitions, progress: float) -> None:
        if self.random.random() < self._share:
            super().update(self._logged.sample(self.settings, self.random), progress)
        super().update(batch, progress)


def learn(
    users: Users, logged: LoggedReplay, served: Policy, start: Weights, effort: float, seed: int
) -> Iterator[Checkpoint]:
    """The served policy's own dialogues spike the replay."""
    settings = dataclasses.replace(
        shaped_like(start, SETTINGS), updates=max(1, round(SETTINGS.updates * effort))
    )
    with one_thread():
        envs = [users.env(settings.copies)]
        yield from dqn.learn(envs, served, settings, seed, start, partial(_Mixing, logged=logged))
