"""One Q network with its target and optimiser: what every learner of action values updates."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
import torch
from msgspec import Meta
from numpy.typing import NDArray
from torch import Tensor

from ..networks.network import REWARD_SCALE, Packed, Weights, forward, means
from ..networks.optimiser import Soap
from ..networks.trainable import TORCH, Amount, Count, Network, NetworkSettings, Share, masked, sample_actions
from .replay_buffer import Step, Transitions

_LEANING = 0.3 * REWARD_SCALE
Turns: TypeAlias = Annotated[int, Meta(ge=0, le=100_000)]


@dataclass(frozen=True, kw_only=True)
class QSettings(NetworkSettings):
    copies: Count = 512  # of the env; they all take a turn at once, so this is the batch size too
    updates: Annotated[int, Meta(ge=1)] = 1500
    updates_per_turn: Count = 1  # more of them get more out of each dialogue
    spiking_turns: Turns = 30  # of each copy, by the rule
    replay_turns: Count = 160  # of each copy
    target_turns: Count = 3
    discount: Share = 0.99
    learning_rate: Share = 5e-3  # falls to zero
    target_rate: Share = 0.08
    vime: Amount = 0.0  # the bonus for a transition of median surprise, in units of reward

    def __post_init__(self) -> None:
        if min(self.spiking_turns + 1, self.replay_turns) <= self.target_turns:
            raise ValueError("spiking_turns must be at least target_turns, and replay_turns more than that")


@dataclass(frozen=True, kw_only=True)
class DQNSettings(QSettings):
    exploration: Literal["boltzmann", "epsilon", "bootstrap"] = "boltzmann"
    random_share: tuple[Share, Share] = (0.03, 0.005)  # ε: of actions, at first and at last
    temperature: tuple[Amount, Amount] = (0.3, 0.1)  # Boltzmann's, for the other actions, in units of reward
    cooling: Annotated[float, Meta(gt=0, le=1)] = 1.0  # the share of training over which those two fall
    heads: Count = 10  # of the bootstrap
    head_share: Share = 0.5  # of the transitions, that each head learns from


def dueling(advantages: Tensor, values: Tensor, masks: Tensor, actions: Tensor) -> Tensor:
    """[batch]: the state's value, plus the action's advantage over a mean of those allowed.

    The mean leans to the best actions. A plain one would tie the value to poor ones, seldom tried.
    """
    leaning = masked(advantages.detach() / _LEANING, masks).softmax(-1)
    return values + advantages.gather(-1, actions[..., None]).squeeze(-1) - (advantages * leaning).sum(-1)


def td_loss(q: Tensor, next_q: Tensor, batch: Transitions) -> Tensor:
    """`next_q` is the target network's value of the online network's choice. Both are [batch]."""
    errors = q - (batch.returns + batch.discounts * next_q.detach())
    return (errors.square() * batch.counts).mean()


def explore(
    scores: NDArray, masks: NDArray, temperature: float, random_share: float, random: np.random.Generator
) -> NDArray[np.int64]:
    """Boltzmann's rule, which is greedy at a temperature of 0; now and then any allowed action."""
    weight = (random.random((len(scores), 1)) >= random_share) / (temperature * REWARD_SCALE + 1e-6)
    return sample_actions(scores * weight.astype(np.float32), masks, random)


class QLearner:
    """Double, dueling and masked Q-learning from given transitions. It acts greedily."""

    def __init__(self, weights: Weights, settings: QSettings, random: np.random.Generator) -> None:
        self.settings, self.random = settings, random
        self.network = Network(means(weights))
        self._optimiser, self._updates = Soap(self.network), 0
        self.target = self.network.flat.detach().clone()
        self.online_weights = self.network.named(self.network.flat.detach())
        self.target_weights = self.network.named(self.target)

    def outputs(self, weights: Mapping[str, Tensor], batch: Packed) -> tuple[Tensor, Tensor]:
        return forward(weights, batch, TORCH)

    def scores(self, seen: Packed) -> Tensor:
        """[batch, actions], to act by."""
        return self.outputs(self.online_weights, seen)[0]

    def act(self, seen: Packed, progress: float) -> NDArray[np.int64]:
        return masked(self.scores(seen), seen.masks).numpy(force=True).argmax(1)

    def noted(self, step: Step) -> Step:
        """The step as the replay is to keep it."""
        return step

    def loss(
        self, batch: Transitions, weights: Mapping[str, Tensor], target_weights: Mapping[str, Tensor]
    ) -> Tensor:
        before, after = batch.before, batch.after
        best = masked(self.outputs(self.online_weights, after)[0], after.masks).numpy(force=True).argmax(-1)
        next_q = dueling(*self.outputs(target_weights, after), after.masks, torch.as_tensor(best))
        q = dueling(*self.outputs(weights, before), before.masks, batch.actions.expand_as(next_q))
        return td_loss(q, next_q, batch)

    def update(self, batch: Transitions, progress: float) -> None:
        """One gradient step. The learning rate falls to zero as `progress` goes to 1."""
        self.descend(self.loss(batch, self.network.named(self.network.flat), self.target_weights), progress)

    def descend(self, loss: Tensor, progress: float) -> None:
        self._updates += 1
        self._optimiser.step(loss, self.settings.learning_rate * min(1, self._updates / 20, 1.02 - progress))
        self.target.lerp_(self.network.flat.detach(), self.settings.target_rate)

    def exported(self) -> Weights:
        """The target network, which is an average and so steadier."""
        return self.network.exported(self.target)


class DitheringLearner(QLearner):
    """Explores by chance: ε-greedy, around Boltzmann's rule if the settings choose that."""

    settings: DQNSettings  # pyright: ignore[reportIncompatibleVariableOverride]

    def act(self, seen: Packed, progress: float) -> NDArray[np.int64]:
        settings = self.settings
        cooled = min(1, progress / settings.cooling)
        temperature, share = (a + (b - a) * cooled for a, b in (settings.temperature, settings.random_share))
        temperature *= settings.exploration == "boltzmann"
        scores, masks = self.scores(seen).numpy(force=True), seen.masks.numpy(force=True)
        return explore(scores, masks, temperature, share, self.random)
