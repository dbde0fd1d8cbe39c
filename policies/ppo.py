"""Stable-Baselines3's MaskablePPO (Schulman et al. 2017; Huang and Ontañón 2022), around our own network.

Only the network's arrays are kept, so the run holds no pickle and serves without torch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch
from gymnasium.spaces import Box
from msgspec import Meta
from numpy.typing import NDArray
from torch import Tensor, nn

from .learner import Checkpoint, Job
from .networks.network import REWARD_SCALE, Weights, pack
from .networks.trainable import (
    Amount,
    Count,
    Network,
    NetworkSettings,
    Share,
    first_weights,
    shaped_like,
    to_torch,
)
from .sb3 import SB3Env

# isort: split
# After .sb3, which says how to install these.
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnvWrapper


@dataclass(frozen=True, kw_only=True)
class PPOSettings(NetworkSettings):
    copies: Annotated[int, Meta(ge=2, le=16_384)] = 512
    updates: Annotated[int, Meta(ge=1)] = 60  # rollouts
    rollout_turns: Count = 16  # of each copy
    batch_turns: Annotated[int, Meta(ge=2)] = 1024
    epochs: Count = 2
    discount: Share = 0.99
    trace: Share = 0.8  # GAE's lambda
    learning_rate: Share = 3e-3  # falls to zero
    entropy_bonus: Amount = 0.02  # falls to zero


def usual_settings(start: Weights | None) -> PPOSettings:
    return shaped_like(
        start, PPOSettings(learning_rate=3e-4, entropy_bonus=0.005) if start else PPOSettings()
    )


class _WithMasks(VecEnvWrapper):
    """The network reads the masks too, and SB3 shows it only the observation. Rewards are on its scale."""

    def __init__(self, env: SB3Env, size: int) -> None:
        super().__init__(env, Box(0, 1, (size,), np.float32))
        self._env = env

    def reset(self) -> NDArray[np.float32]:
        return np.hstack([self._env.reset(), self._env.action_masks()], dtype=np.float32)

    def step_wait(self) -> Any:
        observations, rewards, *rest = self._env.step_wait()
        return np.hstack([observations, self._env.action_masks()]), rewards * REWARD_SCALE, *rest


class _Body(nn.Module):
    """Our network in the place of SB3's MLP. What SB3 takes for hidden layers are the outputs already."""

    def __init__(self, weights: Weights, actions: int) -> None:
        super().__init__()
        self.network, self._actions = Network(weights), actions
        self.flat = self.network.flat = nn.Parameter(self.network.flat)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        observations, masks = np.split(features.numpy(force=True), [-self._actions], 1)
        scores, values = self.network(to_torch(pack(observations, masks > 0)))
        return scores, values[:, None]

    def forward_actor(self, features: Tensor) -> Tensor:
        return self(features)[0]

    def forward_critic(self, features: Tensor) -> Tensor:
        return self(features)[1]


def run(job: Job) -> Iterator[Checkpoint]:
    settings, progress = job.settings, 0.0
    dialogues = job.env(settings.copies)
    env, actions = SB3Env(dialogues), int(dialogues.single_action_space.n)  # pyright: ignore[reportAttributeAccessIssue]
    body = _Body(job.start or first_weights(settings, dialogues, np.random.default_rng(job.seed)), actions)

    class Actor(MaskableActorCriticPolicy):
        def _build(self, lr_schedule: Any) -> None:
            self.mlp_extractor, self.action_net, self.value_net = body, nn.Identity(), nn.Identity()  # pyright: ignore[reportAttributeAccessIssue]
            self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    model = MaskablePPO(
        Actor,
        _WithMasks(env, sum(env.observation_space.shape or ()) + actions),
        learning_rate=lambda _: settings.learning_rate * (1 - progress),
        n_steps=settings.rollout_turns,
        batch_size=min(settings.batch_turns, settings.copies * settings.rollout_turns),
        n_epochs=settings.epochs,
        gamma=settings.discount,
        gae_lambda=settings.trace,
        seed=job.seed % 2**32,
        device=job.device,
    )
    model.set_logger(Logger(None, []))  # or each call of learn() leaves a folder for logs
    for update in range(1, settings.updates + 1):
        model.ent_coef = settings.entropy_bonus * (1 - progress)
        model.learn(1, reset_num_timesteps=False)  # one whole rollout
        progress = update / settings.updates
        yield Checkpoint(body.network.exported(body.flat), env.dialogues, progress)
