"""SOAP (Vyas et al. 2024): Adam, run for each weight matrix in the eigenbasis of its gradients.

The facts that a policy sees are strongly correlated and of unequal scale, which is what this undoes.
"""

import torch
from torch import Tensor

from .trainable import Network

_MOMENTUM, _SQUARE_DECAY, _COVARIANCE_DECAY = 0.95, 0.99, 0.99
_BASIS_UPDATES = 40
_MOST_NORM = 2.0


class Soap:
    def __init__(self, network: Network) -> None:
        self._flat, self._steps = network.flat, 0
        self._gradient, self._mean, self._change = (torch.zeros_like(network.flat) for _ in range(3))
        views = (network.named(flat).values() for flat in (self._gradient, self._mean, self._change))
        self._parts = [
            _Part(*(torch.atleast_2d(view) for view in group)) for group in zip(*views, strict=True)
        ]

    def step(self, loss: Tensor, rate: float) -> None:
        self._flat.grad = None
        loss.backward()
        gradient = self._flat.grad
        assert gradient is not None
        self._steps += 1
        with torch.no_grad():
            torch.div(gradient, max(1.0, float(gradient.norm()) / _MOST_NORM), out=self._gradient)
            self._mean.lerp_(self._gradient, 1 - _MOMENTUM)
            for part in self._parts:
                part.update(self._steps)
            unbiased = (1 - _SQUARE_DECAY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
            self._flat.sub_(self._change, alpha=rate * unbiased)


class _Part:
    """One matrix. Its gradient, mean and change are views of the optimiser's flat tensors."""

    def __init__(self, gradient: Tensor, mean: Tensor, change: Tensor) -> None:
        self._gradient, self._mean, self._change = gradient, mean, change
        self._square = torch.zeros_like(gradient)
        self._covariances = [torch.zeros(size, size) for size in gradient.shape]
        self._left, self._right = (torch.eye(size) for size in gradient.shape)

    def update(self, step: int) -> None:
        gradient, (left, right) = self._gradient, self._covariances
        left.addmm_(gradient, gradient.T, beta=_COVARIANCE_DECAY)
        right.addmm_(gradient.T, gradient, beta=_COVARIANCE_DECAY)
        if step % _BASIS_UPDATES == 5:
            new_left, new_right = (torch.linalg.eigh(c.double()).eigenvectors.float() for c in (left, right))
            self._square = (
                (new_left.T @ self._left).square() @ self._square @ (self._right.T @ new_right).square()
            )
            self._left, self._right = new_left, new_right
        self._square.lerp_((self._left.T @ gradient @ self._right).square_(), 1 - _SQUARE_DECAY)
        direction = (self._left.T @ self._mean @ self._right).div_(self._square.add(1e-14).sqrt_())
        torch.mm(self._left @ direction, self._right.T, out=self._change)
