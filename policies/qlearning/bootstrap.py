"""Bootstrapped DQN (Osband et al. 2016): several heads on one network, and one drawn for each dialogue."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from ..networks.network import Packed, Weights, forward, means
from ..networks.trainable import TORCH, random_weights
from .q_network import DQNSettings, QLearner
from .replay_buffer import Step

_HEAD = ("slot_out", "slot_out_bias", "task_out", "task_out_bias")


class BootstrapLearner(QLearner):
    """The heads lie side by side in the last layers. Outputs and counts have a leading axis of heads."""

    settings: DQNSettings  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, weights: Weights, settings: DQNSettings, random: np.random.Generator) -> None:
        shapes = {name: weights[name].shape for name in _HEAD}
        offsets = [random_weights(shapes, random) for _ in range(settings.heads)]
        heads = {}
        for name in _HEAD:
            apart = np.stack([offset[name] for offset in offsets], -1)
            together = weights[name][..., None] + apart - apart.mean(-1, keepdims=True)
            heads[name] = together.reshape(*shapes[name][:-1], -1)
        super().__init__(means(weights) | heads, settings, random)
        self._acting = random.integers(settings.heads, size=settings.copies)

    def outputs(self, weights: Mapping[str, Tensor], batch: Packed) -> tuple[Tensor, Tensor]:
        heads = {name: weights[name].unflatten(-1, (-1, self.settings.heads)) for name in _HEAD}
        return torch.vmap(lambda head: forward({**weights, **head}, batch, TORCH), in_dims=-1)(heads)

    def scores(self, seen: Packed) -> Tensor:
        return super().scores(seen)[torch.as_tensor(self._acting), torch.arange(len(self._acting))]

    def noted(self, step: Step) -> Step:
        heads, ended = self.settings.heads, step.goes_on.numpy(force=True) == 0
        self._acting[ended] = self.random.integers(heads, size=ended.sum())
        chosen = self.random.random((heads, len(ended))) < self.settings.head_share
        return step._replace(counts=step.counts * torch.as_tensor(chosen))

    def exported(self) -> Weights:
        """The heads are linear, so their mean scores as they do on average."""
        weights, heads = super().exported(), self.settings.heads
        return weights | {n: weights[n].reshape(*weights[n].shape[:-1], -1, heads).mean(-1) for n in _HEAD}
