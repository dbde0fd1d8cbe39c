"""The VIME bonus (Houthooft et al. 2016): how much a transition teaches a Bayesian model of the dialogue."""

from collections import deque
from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..networks.bayes import Spreads
from ..networks.trainable import Network, random_weights

_WIDTH, _RATE = 32, 3e-3
_PRIOR_SPREAD, _FIRST_SPREAD, _NOISE = 0.5, 0.05, 0.2
_MEDIANS = 10  # of the latest turns, that the divergence is divided by
_MOST_BONUS = 10.0  # times the median's, so that one oddity does not outweigh a booking


def predict(weights: Mapping[str, Tensor], inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The hidden layer, and the change in each fact."""
    hidden = (inputs @ weights["in"] + weights["in_bias"]).relu()
    return hidden, hidden @ weights["out"] + weights["out_bias"]


def information_gain(
    means: Mapping[str, Tensor], variances: Mapping[str, Tensor], inputs: Tensor, changes: Tensor
) -> Tensor:
    """[batch]: the KL of one Newton step on the means for each transition alone, up to a constant factor.

    That is each weight's squared gradient times its variance. A layer's gradient is an outer product, so the
    sum needs no gradient of its own for each transition.
    """
    hidden, predicted = predict(means, inputs)
    at_output = predicted - changes
    at_hidden = at_output @ means["out"].T * (hidden > 0)
    first, second = (
        ((fed.square() @ variances[name] + variances[f"{name}_bias"]) * slopes.square()).sum(1)
        for name, fed, slopes in (("in", inputs, at_hidden), ("out", hidden, at_output))
    )
    return first + second


class Curiosity:
    """Learns to predict one env's next observation, from each turn as it comes."""

    def __init__(self, facts: int, actions: int, random: np.random.Generator) -> None:
        shapes = {"in": (facts + actions, _WIDTH), "in_bias": (_WIDTH,), "out": (_WIDTH, facts)}
        self._network = Network(random_weights(shapes | {"out_bias": (facts,)}, random))
        self._spreads = Spreads(torch.full_like(self._network.flat, _FIRST_SPREAD), _PRIOR_SPREAD, random)
        self._optimiser = torch.optim.Adam([self._network.flat, self._spreads.raw], _RATE, fused=True)
        self._one_hot, self._seen = np.eye(actions, dtype=np.float32), 0
        self._medians: deque[float] = deque(maxlen=_MEDIANS)

    def bonuses(self, before: NDArray, actions: NDArray, after: NDArray) -> NDArray[np.float32]:
        """[batch], about 1 for a usual transition."""
        network, spreads = self._network, self._spreads()
        inputs = torch.as_tensor(np.hstack([before, self._one_hot[actions]]))
        changes = torch.as_tensor(after - before)
        with torch.no_grad():
            variances = network.named(spreads.square())
            gains = information_gain(network.named(network.flat), variances, inputs, changes).numpy(
                force=True
            )
        self._medians.append(float(np.median(gains)))
        self._seen += len(inputs)
        _, predicted = predict(network.named(self._spreads.drawn(network.flat, spreads)), inputs)
        misfit = (predicted - changes).square().sum(1).mean() / (2 * _NOISE**2)
        self._optimiser.zero_grad()
        (misfit + self._spreads.divergence(network.flat, spreads) / self._seen).backward()
        self._optimiser.step()
        return np.minimum(gains / (np.mean(self._medians) + 1e-12), _MOST_BONUS)
