"""A Gaussian over every weight, learned by backpropagation (Blundell et al. 2015)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus


class Spreads:
    """The standard deviations that go with a flat tensor of means."""

    def __init__(self, first: Tensor, prior: float, random: np.random.Generator) -> None:
        self.raw = (first + (-(-first).expm1()).log()).requires_grad_()  # the inverse of softplus
        self._prior, self._random = prior, random

    def __call__(self) -> Tensor:
        return softplus(self.raw)

    def drawn(self, means: Tensor, spreads: Tensor) -> Tensor:
        return means.addcmul(spreads, torch.as_tensor(self._random.standard_normal(len(means), np.float32)))

    def divergence(self, means: Tensor, spreads: Tensor) -> Tensor:
        """KL from the prior, which is centred on 0."""
        ratios = spreads / self._prior
        return (ratios @ ratios + means @ means / self._prior**2 - len(means)) / 2 - ratios.log().sum()
