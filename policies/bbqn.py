"""BBQ networks (Lipton et al. 2018): a Gaussian over each weight, and Thompson sampling for exploration.

The loop, the replay and the targets are DQN's. The copies of the env share each turn's draw.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
import torch
from msgspec import Meta
from torch import Tensor

from . import dqn
from .learner import Checkpoint, Job
from .networks.bayes import Spreads
from .networks.network import REWARD_SCALE, SPREAD, Packed, Weights, means
from .networks.trainable import Network, Share, shaped_like
from .qlearning.q_network import QLearner, QSettings
from .qlearning.replay_buffer import Step, Transitions

Deviation: TypeAlias = Annotated[float, Meta(ge=1e-6, le=100)]


@dataclass(frozen=True, kw_only=True)
class BBQNSettings(QSettings):
    target: Literal["map", "mc"] = "map"  # the target network's means, or a draw from it
    prior_spread: Deviation = 0.3
    first_spread: Deviation = 0.003  # of a weight that comes with none
    target_noise: Deviation = 0.3  # that the likelihood assumes, in units of reward
    spread_rate: Share = 0.003  # Adam's, for the spreads


FINE_TUNING = BBQNSettings(updates=1100, learning_rate=2e-4, target_rate=0.03)


def usual_settings(start: Weights | None) -> BBQNSettings:
    return shaped_like(start, FINE_TUNING if start else BBQNSettings())


def run(job: Job) -> Iterator[Checkpoint]:
    settings = job.settings
    return dqn.learn([job.env(settings.copies)], job.rule, settings, job.seed, job.start, BayesianLearner)


class BayesianLearner(QLearner):
    settings: BBQNSettings  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, weights: Weights, settings: BBQNSettings, random: np.random.Generator) -> None:
        super().__init__(weights, settings, random)
        given = {
            name: weights.get(name + SPREAD, np.full_like(mean, settings.first_spread))
            for name, mean in means(weights).items()
        }
        first = Network(given).flat.detach()
        first[first == 0] = settings.prior_spread  # of a new slot, about which nothing is known
        self._spreads, self._target_spreads = Spreads(first, settings.prior_spread, random), first
        self._spread_optimiser = torch.optim.Adam([self._spreads.raw], settings.spread_rate, fused=True)
        self._stored = 0

    def scores(self, seen: Packed) -> Tensor:
        with torch.no_grad():
            drawn = self._spreads.drawn(self.network.flat, self._spreads())
        return self.outputs(self.network.named(drawn), seen)[0]

    def noted(self, step: Step) -> Step:
        self._stored = min(self._stored + len(step.counts), self.settings.replay_turns * len(step.counts))
        return step

    def update(self, batch: Transitions, progress: float) -> None:
        """The paper's loss times twice the noise's variance, which leaves it on DQN's scale."""
        network, settings, spreads = self.network, self.settings, self._spreads()
        target = self.target_weights
        if settings.target == "mc":
            target = network.named(self._spreads.drawn(self.target, self._target_spreads))
        misfit = self.loss(batch, network.named(self._spreads.drawn(network.flat, spreads)), target)
        weight = 2 * (settings.target_noise * REWARD_SCALE) ** 2 / max(self._stored, len(batch.counts))
        self._spread_optimiser.zero_grad()
        self.descend(misfit + weight * self._spreads.divergence(network.flat, spreads), progress)
        self._spread_optimiser.step()
        self._target_spreads.lerp_(spreads.detach(), settings.target_rate)

    def exported(self) -> Weights:
        spreads = self.network.exported(self._target_spreads)
        return super().exported() | {name + SPREAD: array for name, array in spreads.items()}
