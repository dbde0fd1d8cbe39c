"""Gradient descent for the small networks that `train` fits. Importing this imports torch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw  # the class would import torch's compiler, which takes a second

from ..models.model import Arrays

Item = TypeVar("Item")
_ADAMW: dict[str, Any] = {"beta1": 0.9, "beta2": 0.98, "weight_decay": 0.02, "eps": 1e-8}
_ADAMW |= {"fused": True, "amsgrad": False, "maximize": False}


def batches(
    items: Sequence[Item], lengths: Iterable[int], size: int, random: np.random.Generator
) -> list[list[Item]]:
    """In random order, and each of one length, so that nothing is padded."""
    by_length, lengths = defaultdict(list), list(lengths)
    for place in random.permutation(len(items)).tolist():
        by_length[lengths[place]].append(items[place])
    made = [
        group[start : start + size] for group in by_length.values() for start in range(0, len(group), size)
    ]
    return [made[place] for place in random.permutation(len(made))]


def matrix(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, columns) / max(rows, columns) ** 0.5)


def descend(
    network: nn.Module, losses: Iterable[Tensor], steps: int, learning_rate: float
) -> Iterator[float]:
    """Take a step for each loss, and yield the share done. The rate rises quickly, then falls to nothing."""
    weights = list(network.parameters())
    moments = {weight: (*torch.zeros(2, *weight.shape), torch.zeros(())) for weight in weights}
    for step, loss in enumerate(losses, 1):
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 2.0, foreach=True)
        used = ((weight, weight.grad, *moments[weight]) for weight in weights if weight.grad is not None)
        moved, slopes, means, squares, counts = map(list, zip(*used, strict=True))
        rate = learning_rate * min(step / (0.05 * steps), 1.5 * (1 - step / (steps + 1)), 1)
        with torch.no_grad():
            adamw(moved, slopes, means, squares, [], counts, lr=rate, **_ADAMW)
        yield step / steps


def exported(network: nn.Module) -> Arrays:
    return {name: weight.numpy().astype(np.float16) for name, weight in network.state_dict().items()}
