"""REINFORCE (Williams 1992), after a warm start by imitating a rule policy.

The baseline is the network's own estimate of the state's value, where the paper's is a constant.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor

from ..agent.protocols import Policy
from .network import REWARD_SCALE, forward, pack
from .optimiser import Soap
from .trainable import (
    TORCH,
    Checkpoint,
    Network,
    masked,
    random_weights,
    sample_actions,
    to_torch,
)


@dataclass(frozen=True, kw_only=True)
class ReinforceSettings:
    copies: int = 512  # of the env; each plays one dialogue for every update
    updates: int = 400
    imitation_turns: int = 150  # of each copy, with one update for each turn
    imitation_rate: float = 1e-2
    imitation_doubt: float = 0.2  # the share left to other actions, or the learner would never try them
    learning_rate: float = 4e-3  # falls to zero
    entropy_bonus: float = 0.01  # falls to zero
    slot_width: int = 32
    context_width: int = 64


class Turns(NamedTuple):
    observations: NDArray
    masks: NDArray
    actions: NDArray
    returns: NDArray  # from each turn to the end of its dialogue


def log_policy(scores: Tensor, masks: Tensor) -> Tensor:
    return masked(scores, masks).log_softmax(1)


def policy_loss(
    log_chances: Tensor, values: Tensor, actions: Tensor, returns: Tensor, entropy_bonus: float
) -> Tensor:
    """`log_chances` is [turns, actions] and the rest [turns]. The baseline learns alongside."""
    advantages = returns - values
    taken = log_chances.gather(1, actions[:, None]).squeeze(1)
    entropy = -(log_chances.exp() * log_chances).sum(1)
    return (-taken * advantages.detach() + 0.25 * advantages.square() - entropy_bonus * entropy).mean()


def learn(env: VectorEnv, rule: Policy, settings: ReinforceSettings, seed: int) -> Iterator[Checkpoint]:
    """Learn on an env that resets a copy in the step after its ending, yielding checkpoints on the way."""
    random = np.random.default_rng(seed)
    network = Network(random_weights(settings.slot_width, settings.context_width, random))
    dialogues = _imitate(env, rule, network, settings, random)
    optimiser = Soap(network)
    for update in range(1, settings.updates + 1):
        progress, turns = update / settings.updates, _play(env, network, random)
        batch = to_torch(pack(turns.observations, turns.masks))
        scores, values = network(batch)
        actions, returns = (
            torch.from_numpy(turns.actions),
            torch.from_numpy(turns.returns * REWARD_SCALE).float(),
        )
        loss = policy_loss(
            log_policy(scores, batch.masks), values, actions, returns, settings.entropy_bonus * (1 - progress)
        )
        optimiser.step(loss, settings.learning_rate * min(1, update / 10, 1.02 - progress))
        yield Checkpoint(network.exported(network.flat), dialogues + update * env.num_envs, progress)


def _imitate(
    env: VectorEnv, rule: Policy, network: Network, settings: ReinforceSettings, random: np.random.Generator
) -> int:
    """The learner acts and the rule labels. Returns the number of dialogues that this took."""
    optimiser, dialogues = Soap(network), 0
    observations, info = env.reset(seed=int(random.integers(2**31)))
    for _ in range(settings.imitation_turns):
        batch = to_torch(pack(observations, info["action_mask"]))
        log_chances = log_policy(network(batch)[0], batch.masks)
        labels = torch.from_numpy(rule.act(observations, info["action_mask"]))
        targets = settings.imitation_doubt * batch.masks / batch.masks.sum(1, keepdim=True)
        targets[torch.arange(len(labels)), labels] += 1 - settings.imitation_doubt
        optimiser.step(-(targets * log_chances).sum(1).mean(), settings.imitation_rate)
        observations, _, ended, _, info = env.step(
            sample_actions(log_chances.detach().numpy(), batch.masks.numpy(), random)
        )
        dialogues += int(ended.sum())
    return dialogues


def _play(env: VectorEnv, network: Network, random: np.random.Generator) -> Turns:
    """One whole dialogue in each copy."""
    weights, running = network.named(network.flat.detach()), np.ones(env.num_envs, bool)
    observations, info = env.reset()
    taken, rewards = [], []
    while running.any():
        seen = observations[running], info["action_mask"][running]
        batch, actions = to_torch(pack(*seen)), np.zeros(env.num_envs, np.int64)
        actions[running] = sample_actions(
            forward(weights, batch, TORCH)[0].numpy(), batch.masks.numpy(), random
        )
        taken.append((*seen, actions[running], running))
        observations, reward, ended, _, info = env.step(actions)
        rewards.append(reward * running)
        running = running & ~ended
    *columns, played = map(np.concatenate, zip(*taken, strict=True))
    return Turns(*columns, returns=np.cumsum(rewards[::-1], 0)[::-1].ravel()[played])
