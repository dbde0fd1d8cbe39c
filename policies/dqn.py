"""Deep Q-learning (Mnih et al. 2015), double (van Hasselt et al. 2016) and dueling (Wang et al. 2016).

As in Lipton et al. (2018), the replay starts out with a rule policy's dialogues. Unlike those papers it masks
actions everywhere, uses targets of several turns, explores mostly by Boltzmann's rule, and moves the target
network a little at every update.
The loss is squared error: Huber's would discount the rare wrong booking, which is what matters most.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor

from ..agent.protocols import Policy
from .network import Packed, forward, pack
from .optimiser import Soap
from .replay import Replay, Step, Transitions
from .trainable import (
    CHECKPOINT_UPDATES,
    REWARD_SCALE,
    TORCH,
    Checkpoint,
    Network,
    best_actions,
    sample_actions,
    to_torch,
)


@dataclass(frozen=True, kw_only=True)
class DQNSettings:
    copies: int = 512  # of the env; each takes one turn for every update, so this is the batch size too
    updates: int = 1800
    spiking_turns: int = 30  # of each copy, by the rule
    replay_turns: int = 160  # of each copy
    target_turns: int = 3
    discount: float = 1.0  # dialogues end, and the turn count is observed
    learning_rate: float = 5e-3  # falls to zero
    target_rate: float = 0.08
    random_share: tuple[float, float] = (0.03, 0.005)  # of actions, at first and at last
    temperature: tuple[float, float] = (0.3, 0.1)  # of the other actions, in units of reward
    slot_width: int = 32
    context_width: int = 64


def q_values(weights: Mapping[str, Tensor], batch: Packed, actions: Tensor) -> Tensor:
    """[batch]: the state's value, plus the action's advantage over the mean of those allowed."""
    advantages, values = forward(weights, batch, TORCH)
    mean = (advantages * batch.masks).sum(1) / batch.masks.sum(1)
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


def learn(env: VectorEnv, rule: Policy, settings: DQNSettings, seed: int) -> Iterator[Checkpoint]:
    """Learn on an env that resets a copy in the step after its ending, yielding checkpoints on the way."""
    random = np.random.default_rng(seed)
    network = Network(settings.slot_width, settings.context_width, random)
    optimiser, target = Soap(network), network.flat.detach().clone()
    online_weights, target_weights = network.named(network.flat.detach()), network.named(target)
    replay, dialogues = Replay(settings.replay_turns), 0
    observations, info = env.reset(seed=seed)
    counts = torch.ones(env.num_envs)
    for update in range(1 - settings.spiking_turns, settings.updates + 1):
        masks, progress = info["action_mask"], max(0, update) / settings.updates
        seen = to_torch(pack(observations, masks))
        if update <= 0:
            scores = np.eye(masks.shape[1], dtype=np.float32)[rule.act(observations, masks)]
        else:
            scores = forward(online_weights, seen, TORCH)[0].numpy()
        temperature, share = (
            a + (b - a) * progress for a, b in (settings.temperature, settings.random_share)
        )
        actions = explore(scores, seen.masks.numpy(), temperature, share, random)
        observations, rewards, ended, _, info = env.step(actions)
        goes_on = torch.from_numpy(~ended).float()
        replay.add(
            Step(
                seen,
                torch.from_numpy(actions),
                torch.from_numpy(rewards * REWARD_SCALE).float(),
                goes_on,
                counts,
            )
        )
        counts, dialogues = goes_on, dialogues + int(ended.sum())
        if update <= 0:
            continue
        batch = replay.sample(settings.target_turns, settings.discount, random)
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
            yield Checkpoint(network.exported(target), dialogues, progress)  # an average, so steadier
