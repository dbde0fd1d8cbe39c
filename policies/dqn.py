"""Deep Q-learning (Mnih et al. 2015), double (van Hasselt et al. 2016) and dueling (Wang et al. 2016).

As in Lipton et al. (2018), the replay starts out with a rule policy's dialogues. Unlike those papers it masks
actions everywhere, uses targets of several turns, and moves the target network a little at every update.
The loss is squared error: Huber's would discount the rare wrong booking, which is what matters most.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor

from ..agent.protocols import Policy
from .network import Packed, forward, pack
from .replay import Replay, Transitions
from .trainable import FORBIDDEN, REWARD_SCALE, TORCH, Adam, Checkpoint, Network, to_torch


@dataclass(frozen=True, kw_only=True)
class DQNSettings:
    copies: int = 256  # of the env, each of which takes one turn for every update
    updates: int = 4000
    batch_size: int = 256
    spiking_turns: int = 40  # of each copy, by the rule
    replay_bytes: int = 150_000_000
    target_turns: int = 3
    discount: float = 1.0  # dialogues end, and the turn count is observed
    learning_rate: float = 3e-3  # falls to zero
    target_rate: float = 0.03
    exploration: tuple[float, float] = (0.15, 0.04)  # at first and at last
    slot_width: int = 48
    context_width: int = 96
    checkpoints: int = 10


def q_values(weights: Mapping[str, Tensor], batch: Packed) -> Tensor:
    """[batch, actions]: the state's value, plus each action's advantage over the mean of those allowed."""
    advantages, values = forward(weights, batch, TORCH)
    allowed = batch.masks.float()
    return advantages + (values - (advantages * allowed).sum(1) / allowed.sum(1))[:, None]


def td_loss(q: Tensor, next_online: Tensor, next_target: Tensor, batch: Transitions) -> Tensor:
    """The online network chooses the next action and the target network values it. All are [batch, actions]."""
    chosen = next_online.masked_fill(~batch.after.masks, FORBIDDEN).argmax(1, keepdim=True)
    targets = batch.returns + batch.discounts * next_target.gather(1, chosen).squeeze(1)
    return (q.gather(1, batch.actions[:, None]).squeeze(1) - targets.detach()).square().mean()


def learn(env: VectorEnv, rule: Policy, settings: DQNSettings, seed: int) -> Iterator[Checkpoint]:
    """Learn on an env that resets a copy in the step after its ending, yielding checkpoints on the way."""
    random = np.random.default_rng(seed)
    network = Network(settings.slot_width, settings.context_width, random)
    optimiser, target = Adam(network.flat), network.flat.detach().clone()
    online_weights, target_weights = network.named(network.flat.detach()), network.named(target)
    observations, info = env.reset(seed=seed)
    facts, action_count = observations.shape[1], info["action_mask"].shape[1]
    replay = Replay(settings.replay_bytes // (2 * facts + 2 * action_count), env.num_envs, facts, action_count)
    dialogues = 0
    for update in range(1 - settings.spiking_turns, settings.updates + 1):
        masks, progress = info["action_mask"], max(0, update) / settings.updates
        if update <= 0:
            actions = rule.act(observations, masks)
        else:
            scores, _ = forward(online_weights, to_torch(pack(observations, masks)), TORCH)
            actions = np.where(masks, scores.numpy(), FORBIDDEN).argmax(1)
        exploring = random.random(env.num_envs) < np.interp(progress, (0, 1), settings.exploration)
        choices = masks[exploring]
        actions[exploring] = (choices * (1 + random.random(choices.shape))).argmax(1)
        following, rewards, ended, _, info = env.step(actions)
        replay.add(observations, masks, actions, rewards * REWARD_SCALE, ended)
        observations, dialogues = following, dialogues + int(ended.sum())
        if update <= 0:
            continue
        batch = replay.sample(settings.batch_size, settings.target_turns, settings.discount, random)
        next_online, _ = forward(online_weights, batch.after, TORCH)
        q = q_values(network.named(network.flat), batch.before)
        loss = td_loss(q, next_online, q_values(target_weights, batch.after), batch)
        optimiser.step(loss, settings.learning_rate * min(1, update / 20, 1.02 - progress))
        target.lerp_(network.flat.detach(), settings.target_rate)
        if update * settings.checkpoints % settings.updates < settings.checkpoints:
            yield Checkpoint(network.exported(target), dialogues, progress)  # an average, so steadier
