"""Deep Q-learning (Mnih et al. 2015), double (van Hasselt et al. 2016) and dueling (Wang et al. 2016).

As in Lipton et al. (2018), the replay starts out with a rule policy's dialogues. Unlike those papers it masks
actions everywhere, uses targets of several turns, explores mostly by Boltzmann's rule, and moves the target
network a little at every update.
The loss is squared error: Huber's would discount the rare wrong booking, which is what matters most.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv

from ..agent.protocols import Policy
from .learner import Checkpoint, Job
from .networks.network import REWARD_SCALE, Weights, pack
from .networks.trainable import CHECKPOINT_UPDATES, first_weights, shaped_like, to_torch
from .qlearning.bootstrap import BootstrapLearner
from .qlearning.q_network import DitheringLearner, DQNSettings, QLearner, QSettings, explore
from .qlearning.replay_buffer import Replay, Step
from .qlearning.vime import Curiosity

FINE_TUNING = DQNSettings(updates=1100, learning_rate=2e-4, target_rate=0.03, temperature=(0.2, 0.1))
_SPIKING_RANDOM_SHARE = 0.03  # for every way of exploring, so that all get the same spiking


def usual_settings(start: Weights | None) -> DQNSettings:
    return shaped_like(start, FINE_TUNING if start else DQNSettings())


def run(job: Job) -> Iterator[Checkpoint]:
    kind = BootstrapLearner if job.settings.exploration == "bootstrap" else DitheringLearner
    return learn([job.env(job.settings.copies)], job.rule, job.settings, job.seed, job.start, kind)


class _Player:
    """Takes turns in one env, and keeps them in its replay."""

    def __init__(self, env: VectorEnv, learner: QLearner) -> None:
        self._env, self._learner = env, learner
        self._observations, self._info = env.reset(seed=int(learner.random.integers(2**31)))
        self._counts = torch.ones(env.num_envs)
        self.replay, self.dialogues = Replay(learner.settings.replay_turns), 0
        sizes = self._observations.shape[1], self._info["action_mask"].shape[1]
        self._curiosity = Curiosity(*sizes, learner.random) if learner.settings.vime else None

    def take_turn(self, progress: float, rule: Policy | None = None) -> None:
        """Act as the learner would, or by a rule."""
        observations, masks, learner = self._observations, self._info["action_mask"], self._learner
        seen = to_torch(pack(observations, masks))
        if rule:
            scores = np.eye(masks.shape[1], dtype=np.float32)[rule.act(observations, masks)]
            actions = explore(scores, masks.astype(np.float32), 0.3, _SPIKING_RANDOM_SHARE, learner.random)
        else:
            actions = learner.act(seen, progress)
        self._observations, rewards, ended, _, self._info = self._env.step(actions)
        if self._curiosity and (within := (self._counts.numpy(force=True) > 0) & ~ended).any():
            transitions = observations[within], actions[within], self._observations[within]
            rewards[within] += learner.settings.vime * self._curiosity.bonuses(*transitions)
        paid, goes_on = torch.as_tensor(rewards * REWARD_SCALE).float(), torch.as_tensor(~ended).float()
        self.replay.add(learner.noted(Step(seen, torch.as_tensor(actions), paid, goes_on, self._counts)))
        self._counts, self.dialogues = goes_on, self.dialogues + int(ended.sum())


def learn(
    envs: Sequence[VectorEnv],
    rule: Policy,
    settings: QSettings,
    seed: int,
    start: Weights | None = None,
    kind: Callable[[Weights, Any, np.random.Generator], QLearner] = DitheringLearner,
) -> Iterator[Checkpoint]:
    """Learn one policy for all the envs, from `start` or from nothing, yielding checkpoints on the way.

    The envs can be of different domains. They must reset a copy in the step after its ending.
    """
    random = np.random.default_rng(seed)
    learner = kind(start or first_weights(settings, envs[0], random), settings, random)
    players = [_Player(env, learner) for env in envs]
    for player in players:
        for _ in range(settings.spiking_turns):
            player.take_turn(0, rule)
    for update in range(1, settings.updates + 1):
        turn, repeats = divmod(update - 1, settings.updates_per_turn)
        player, progress = players[(turn + 1) % len(players)], update / settings.updates
        if not repeats:
            player.take_turn(progress)
        learner.update(player.replay.sample(settings.target_turns, settings.discount, random), progress)
        if update % CHECKPOINT_UPDATES == 0 or update == settings.updates:
            yield Checkpoint(learner.exported(), sum(player.dialogues for player in players), progress)
