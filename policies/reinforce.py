"""REINFORCE (Williams 1992), after a warm start by imitating a rule policy.

The baseline is the network's own estimate of the state's value, where the paper's is a constant.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from msgspec import Meta
from numpy.typing import NDArray
from torch import Tensor

from ..agent.protocols import Policy
from .learner import Checkpoint, Job
from .networks.network import REWARD_SCALE, Weights, forward, pack
from .networks.optimiser import Soap
from .networks.trainable import (
    TORCH,
    Amount,
    Count,
    Network,
    NetworkSettings,
    Share,
    first_weights,
    masked,
    sample_actions,
    shaped_like,
    to_torch,
)


@dataclass(frozen=True, kw_only=True)
class ReinforceSettings(NetworkSettings):
    copies: Count = 512  # of the env; each plays one dialogue for every update
    updates: Annotated[int, Meta(ge=1)] = 400
    imitation_turns: Annotated[int, Meta(ge=0)] = 150  # of each copy, with one update for each turn
    imitation_rate: Share = 1e-2
    imitation_doubt: Share = 0.2  # the share left to other actions, or the learner would never try them
    learning_rate: Share = 4e-3  # falls to zero
    entropy_bonus: Amount = 0.01  # falls to zero
    slot_width: Count = 32
    context_width: Count = 64


def usual_settings(start: Weights | None) -> ReinforceSettings:
    return shaped_like(
        start, ReinforceSettings(imitation_turns=0, learning_rate=1e-3) if start else ReinforceSettings()
    )


def run(job: Job) -> Iterator[Checkpoint]:
    return learn(job.env(job.settings.copies), job.rule, job.settings, job.seed, job.start)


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


def learn(
    env: VectorEnv, rule: Policy, settings: ReinforceSettings, seed: int, start: Weights | None = None
) -> Iterator[Checkpoint]:
    """Learn on an env that resets a copy in the step after its ending, yielding checkpoints on the way."""
    random = np.random.default_rng(seed)
    network = Network(start or first_weights(settings, env, random))
    dialogues = _imitate(env, rule, network, settings, random)
    optimiser = Soap(network)
    for update in range(1, settings.updates + 1):
        progress, turns = update / settings.updates, _play(env, network, random)
        batch = to_torch(pack(turns.observations, turns.masks))
        scores, values = network(batch)
        actions, returns = (
            torch.as_tensor(turns.actions),
            torch.as_tensor(turns.returns * REWARD_SCALE).float(),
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
        labels = torch.as_tensor(rule.act(observations, info["action_mask"]))
        targets = settings.imitation_doubt * batch.masks / batch.masks.sum(1, keepdim=True)
        targets[torch.arange(len(labels)), labels] += 1 - settings.imitation_doubt
        optimiser.step(-(targets * log_chances).sum(1).mean(), settings.imitation_rate)
        observations, _, ended, _, info = env.step(
            sample_actions(log_chances.numpy(force=True), batch.masks.numpy(force=True), random)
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
            forward(weights, batch, TORCH)[0].numpy(force=True), batch.masks.numpy(force=True), random
        )
        taken.append((*seen, actions[running], running))
        observations, reward, ended, _, info = env.step(actions)
        rewards.append(reward * running)
        running = running & ~ended
    *columns, played = map(np.concatenate, zip(*taken, strict=True))
    return Turns(*columns, returns=np.cumsum(rewards[::-1], 0)[::-1].ravel()[played])
