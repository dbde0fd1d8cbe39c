"""Q-learning from logged transitions together with simulated ones, as in Deep Dyna-Q (Peng et al. 2018).

Its world model is the fitted simulator and no network, so planning keeps the table, the masks and a judge
who knows the goals. Importing this imports torch.
"""

import dataclasses
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv, VectorWrapper
from numpy.typing import NDArray

from ...policies import dqn
from ...policies.learner import Checkpoint
from ...policies.networks.network import REWARD_SCALE, Packed, ValuePolicy, Weights, pack
from ...policies.networks.trainable import one_thread, shaped_like, to_torch
from ...policies.qlearning.q_network import DitheringLearner, DQNSettings
from ...policies.qlearning.replay_buffer import Transitions
from .dialogues import Dialogues, Steps
from .rewards import Rewards
from .users import Users, is_booking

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


class Cautious(VectorWrapper):
    """Charges each booking its risk times a surcharge. Charging the wrong ones alone would be far noisier."""

    def __init__(self, env: VectorEnv, rewards: Rewards, surcharge: float) -> None:
        super().__init__(env)
        self._rewards, self._surcharge = rewards, surcharge

    def reset(self, **options: Any) -> Any:
        self._seen, self._info = self.env.reset(**options)
        return self._seen, self._info

    def step(self, actions: Any) -> Any:
        chosen = Steps(self._seen, self._info["action_mask"], actions, np.ones(len(actions)))
        self._seen, rewards, _, _, self._info = result = self.env.step(actions)
        if (booked := is_booking(self._info["outcome"])).any():
            rewards[booked] -= self._surcharge * self._rewards.risks(chosen[booked])
        return result


def learn(
    users: Users,
    logged: Dialogues,
    rewards: Rewards,
    surcharge: float,
    start: Weights,
    effort: float,
    seed: int,
) -> Iterator[Checkpoint]:
    """A wrong booking costs `surcharge` more than the settings say."""
    settings = dataclasses.replace(
        shaped_like(start, SETTINGS), updates=max(1, round(SETTINGS.updates * effort))
    )
    env = Cautious(users.env(settings.copies), rewards, surcharge)
    mixing = partial(_Mixing, logged=LoggedReplay(logged, rewards(logged, surcharge)))
    with one_thread():
        yield from dqn.learn([env], ValuePolicy(start), settings, seed, start, mixing)
