"""The networks as torch parameters, and what their learners have in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import numpy as np
import torch
from gymnasium.spaces import flatdim
from gymnasium.vector import VectorEnv
from msgspec import Meta
from numpy.typing import NDArray
from torch import Tensor

from ...agent.core.featuriser import task_count, view_facts
from ...agent.core.records import SLOT_MOVES, TASK_MOVES
from .network import Backend, Packed, Weights, flat_shapes, forward, is_flat, weight_shapes

_FORBIDDEN = -1e9
CHECKPOINT_UPDATES = 20
Count: TypeAlias = Annotated[int, Meta(ge=1, le=16_384)]
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Amount: TypeAlias = Annotated[float, Meta(ge=0, le=1000)]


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


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    network: Literal["shared", "flat"] = "shared"
    slot_width: Count = 48
    context_width: Count = 96
    flat_width: Count = 128


Settings = TypeVar("Settings", bound=NetworkSettings)


def shaped_like(weights: Weights | None, settings: Settings) -> Settings:
    """The settings, amended to describe the network that these weights are of."""
    if not weights:
        return settings
    if is_flat(weights):
        return replace(settings, network="flat", flat_width=len(weights["in_bias"]))
    widths = len(weights["slot_in_bias"]), len(weights["context_in_bias"])
    return replace(settings, slot_width=widths[0], context_width=widths[1])


def random_weights(shapes: Mapping[str, tuple[int, ...]], random: np.random.Generator) -> Weights:
    def drawn(name: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
        scale = 0 if name.endswith("bias") else 0.1 if name.endswith("out") else 1
        return random.normal(0, scale / np.sqrt(shape[0]), shape).astype(np.float32)

    return {name: drawn(name, shape) for name, shape in shapes.items()}


def first_weights(settings: NetworkSettings, env: VectorEnv, random: np.random.Generator) -> Weights:
    """Random weights of the network that the settings describe."""
    facts, actions = flatdim(env.single_observation_space), flatdim(env.single_action_space)
    tasks, general = task_count(facts, actions), view_facts(facts, actions)
    if settings.network == "shared":
        return random_weights(weight_shapes(settings.slot_width, settings.context_width, general), random)
    return random_weights(
        flat_shapes(settings.flat_width, (actions - tasks * TASK_MOVES) // SLOT_MOVES, tasks, general), random
    )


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
        return {name: piece.numpy(force=True).copy() for name, piece in self.named(flat.detach()).items()}


def to_torch(batch: Packed) -> Packed:
    """The same batch as tensors, with masks of 0 and 1 for arithmetic."""
    dialogues, *middle, masks = map(torch.as_tensor, batch)
    return Packed(dialogues.contiguous(), *middle, masks.float())  # pyright: ignore[reportCallIssue]


def masked(scores: Any, masks: Any) -> Any:
    """Scores, as arrays or tensors, with those of forbidden actions too low to be chosen."""
    return scores + _FORBIDDEN * (1 - masks)


def sample_actions(scores: NDArray, masks: NDArray, random: np.random.Generator) -> NDArray[np.int64]:
    """Draw from the softmax of the allowed actions' scores, by adding Gumbel noise."""
    noise = -np.log(random.standard_exponential(scores.shape, np.float32) + 1e-20)
    return masked(scores + noise, masks).argmax(1)


@contextmanager
def one_thread(device: str = "cpu") -> Iterator[None]:
    """As fast for matrices this small, and the same sums on any number of cores. Tensors go to `device`."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with nullcontext() if device == "cpu" else torch.device(device):
            yield
    finally:
        torch.set_num_threads(threads)
