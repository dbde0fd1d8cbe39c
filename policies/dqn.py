"""Deep Q-learning (Mnih et al. 2015), double (van Hasselt et al. 2016) and dueling (Wang et al. 2016).

As in Lipton et al. (2018), the replay starts out with a rule policy's dialogues. Unlike those papers it masks
actions everywhere, uses targets of several turns, explores mostly by Boltzmann's rule, and moves the target
network a little at every update.
The loss is squared error: Huber's would discount the rare wrong booking, which is what matters most.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor

from ..agent.protocols import Policy
from .network import REWARD_SCALE, Packed, Weights, forward, pack
from .optimiser import Soap
from .replay import Replay, Step, Transitions
from .trainable import (
    CHECKPOINT_UPDATES,
    TORCH,
    Checkpoint,
    Network,
    best_actions,
    masked,
    random_weights,
    sample_actions,
    to_torch,
)

_LEANING = 0.3 * REWARD_SCALE


@dataclass(frozen=True, kw_only=True)
class DQNSettings:
    copies: int = 512  # of the env; each takes one turn for every update, so this is the batch size too
    updates: int = 1500
    spiking_turns: int = 30  # of each copy, by the rule
    replay_turns: int = 160  # of each copy
    target_turns: int = 3
    discount: float = 0.99
    learning_rate: float = 5e-3  # falls to zero
    target_rate: float = 0.08
    random_share: tuple[float, float] = (0.03, 0.005)  # of actions, at first and at last
    temperature: tuple[float, float] = (0.3, 0.1)  # of the other actions, in units of reward
    slot_width: int = 48
    context_width: int = 96


FINE_TUNING = DQNSettings(updates=1100, learning_rate=2e-4, target_rate=0.03, temperature=(0.2, 0.1))


def q_values(weights: Mapping[str, Tensor], batch: Packed, actions: Tensor) -> Tensor:
    """[batch]: the state's value, plus the action's advantage over a mean of those allowed.

    The mean leans to the best actions. A plain one would tie the value to poor actions that are seldom tried.
    """
    advantages, values = forward(weights, batch, TORCH)
    leaning = masked(advantages.detach() / _LEANING, batch.masks).softmax(1)
    mean = (advantages * leaning).sum(1)
    return values + advantages.gather(1, actions[:, None]).squeeze(1) - mean


def td_loss(q: Tensor, next_q: Tensor, batch: Transitions) -> Tensor:
    """`next_q` is the target network's value of the online network's choice. Both are [batch]."""
    errors = q - (batch.returns + batch.discounts * next_q.detach())
    return (errors.square() * batch.counts).mean()


def explore(
    scores: NDArray, masks: NDArray, temperature: float, random_share: float, random: np.random.Generator
) -> NDArray[np.int64]:
    """Mostly Boltzmann, which spends its trials on the close calls; now and then any allowed action."""
    weight = (random.random((len(scores), 1)) >= random_share) / (temperature * REWARD_SCALE + 1e-6)
    return sample_actions(scores * weight.astype(np.float32), masks, random)


class _Player:
    """Takes turns in one env, and keeps them in its replay."""

    def __init__(self, env: VectorEnv, settings: DQNSettings, random: np.random.Generator) -> None:
        self._env, self._settings, self._random = env, settings, random
        self._observations, self._info = env.reset(seed=int(random.integers(2**31)))
        self._counts = torch.ones(env.num_envs)
        self.replay, self.dialogues = Replay(settings.replay_turns), 0

    def take_turn(self, chooser: Policy | Mapping[str, Tensor], progress: float) -> None:
        """Act by a network's weights or by a policy, exploring around either."""
        masks, settings = self._info["action_mask"], self._settings
        seen = to_torch(pack(self._observations, masks))
        if isinstance(chooser, Mapping):
            scores = forward(chooser, seen, TORCH)[0].numpy()
        else:
            scores = np.eye(masks.shape[1], dtype=np.float32)[chooser.act(self._observations, masks)]
        temperature, share = (
            a + (b - a) * progress for a, b in (settings.temperature, settings.random_share)
        )
        actions = explore(scores, seen.masks.numpy(), temperature, share, self._random)
        self._observations, rewards, ended, _, self._info = self._env.step(actions)
        paid, goes_on = torch.from_numpy(rewards * REWARD_SCALE).float(), torch.from_numpy(~ended).float()
        self.replay.add(Step(seen, torch.from_numpy(actions), paid, goes_on, self._counts))
        self._counts, self.dialogues = goes_on, self.dialogues + int(ended.sum())


def learn(
    envs: Sequence[VectorEnv], rule: Policy, settings: DQNSettings, seed: int, start: Weights | None = None
) -> Iterator[Checkpoint]:
    """Learn one policy for all the envs, from `start` or from nothing, yielding checkpoints on the way.

    The envs can be of different domains. They must reset a copy in the step after its ending.
    """
    random = np.random.default_rng(seed)
    network = Network(start or random_weights(settings.slot_width, settings.context_width, random))
    optimiser, target = Soap(network), network.flat.detach().clone()
    online_weights, target_weights = network.named(network.flat.detach()), network.named(target)
    players = [_Player(env, settings, random) for env in envs]
    for player in players:
        for _ in range(settings.spiking_turns):
            player.take_turn(rule, 0)
    for update in range(1, settings.updates + 1):
        player, progress = players[update % len(players)], update / settings.updates
        player.take_turn(online_weights, progress)
        batch = player.replay.sample(settings.target_turns, settings.discount, random)
        chosen = best_actions(
            forward(online_weights, batch.after, TORCH)[0].numpy(), batch.after.masks.numpy()
        )
        next_q = q_values(target_weights, batch.after, torch.from_numpy(chosen))
        q = q_values(network.named(network.flat), batch.before, batch.actions)
        optimiser.step(
            td_loss(q, next_q, batch), settings.learning_rate * min(1, update / 20, 1.02 - progress)
        )
        target.lerp_(network.flat.detach(), settings.target_rate)
        if update % CHECKPOINT_UPDATES == 0 or update == settings.updates:
            dialogues = sum(player.dialogues for player in players)
            yield Checkpoint(network.exported(target), dialogues, progress)  # an average, so steadier
