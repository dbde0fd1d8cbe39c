"""A replay buffer of a vector env's steps.

The copies of an env are independent, so one stored step is a minibatch as it stands.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..networks.network import Packed


class Step(NamedTuple):
    """What the copies saw, what they did, and what came of it. Tensors are [copies]."""

    seen: Packed
    actions: Tensor
    rewards: Tensor
    goes_on: Tensor  # 0 where the dialogue ended
    counts: Tensor  # 0 where the step only reset the copy


class Transitions(NamedTuple):
    before: Packed
    actions: Tensor
    returns: Tensor  # the discounted rewards of several turns
    discounts: Tensor  # of the value after those turns; 0 if the dialogue ended
    after: Packed
    counts: Tensor


class Replay:
    def __init__(self, steps: int) -> None:
        self._steps: deque[Step] = deque(maxlen=steps)

    def add(self, step: Step) -> None:
        self._steps.append(step)

    def sample(self, turns: int, discount: float, random: np.random.Generator) -> Transitions:
        """Transitions of `turns` turns each, or fewer where the dialogue ended."""
        start = int(random.integers(len(self._steps) - turns))
        first = self._steps[start]
        returns, discounts = torch.zeros_like(first.rewards), torch.ones_like(first.rewards)
        for place in range(start, start + turns):
            returns += discounts * self._steps[place].rewards
            discounts *= discount * self._steps[place].goes_on
        return Transitions(
            first.seen, first.actions, returns, discounts, self._steps[start + turns].seen, first.counts
        )
