"""The slot-shared network as torch parameters, and what its learners have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .network import Backend, Packed, Weights, forward, weight_shapes

_FORBIDDEN = -1e9
CHECKPOINT_UPDATES = 20


def _linear(addend: Tensor, inputs: Tensor, weights: Tensor) -> Tensor:
    if weights.shape[1] < 16:  # BLAS is several times faster on few outputs when they are the rows
        return (weights.T.contiguous() @ inputs.T).T + addend
    return (inputs @ weights).add_(addend)


TORCH = Backend(
    linear=_linear,
    relu=torch.relu_,
    spread=lambda rows, owners: rows.index_select(0, owners),
    gather=lambda rows, places, count: rows.new_zeros(count, rows.shape[1]).index_add_(0, places, rows),
    join=torch.cat,
)


@dataclass(frozen=True)
class Checkpoint:
    weights: Weights
    dialogues: int  # finished so far
    progress: float  # from 0 to 1


def random_weights(slot_width: int, context_width: int, random: np.random.Generator) -> Weights:
    def drawn(name: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
        scale = 0 if name.endswith("bias") else 0.1 if name.endswith("out") else 1
        return random.normal(0, scale / np.sqrt(shape[0]), shape).astype(np.float32)

    return {name: drawn(name, shape) for name, shape in weight_shapes(slot_width, context_width).items()}


class Network:
    """All weights lie in one flat tensor, so that an optimiser's step or a copy is a single operation."""

    def __init__(self, weights: Weights) -> None:
        names = sorted(weights)
        self._shapes, self._sizes = {n: weights[n].shape for n in names}, [weights[n].size for n in names]
        self.flat = torch.tensor(np.concatenate([weights[n] for n in names], axis=None), requires_grad=True)

    def named(self, flat: Tensor) -> dict[str, Tensor]:
        """Views of `flat`, which is this network's weights or a copy of them."""
        pieces = zip(self._shapes.items(), flat.split(self._sizes), strict=True)
        return {name: piece.view(shape) for (name, shape), piece in pieces}

    def __call__(self, batch: Packed) -> tuple[Tensor, Tensor]:
        return forward(self.named(self.flat), batch, TORCH)

    def exported(self, flat: Tensor) -> Weights:
        return {name: piece.numpy().copy() for name, piece in self.named(flat.detach()).items()}


def to_torch(batch: Packed) -> Packed:
    """The same batch as tensors, with masks of 0 and 1 for arithmetic."""
    dialogues, *middle, masks = map(torch.from_numpy, batch)
    return Packed(dialogues.contiguous(), *middle, masks.float())  # pyright: ignore[reportCallIssue]


def masked(scores: Any, masks: Any) -> Any:
    """Scores, as arrays or tensors, with those of forbidden actions too low to be chosen."""
    return scores + _FORBIDDEN * (1 - masks)


def best_actions(scores: NDArray, masks: NDArray) -> NDArray[np.int64]:
    return masked(scores, masks).argmax(1)


def sample_actions(scores: NDArray, masks: NDArray, random: np.random.Generator) -> NDArray[np.int64]:
    """Draw from the softmax of the allowed actions' scores, by adding Gumbel noise."""
    return best_actions(scores - np.log(random.standard_exponential(scores.shape, np.float32) + 1e-20), masks)
