"""The slot-shared network. It is written once, for NumPy and torch alike, so serving needs no torch.

One small network reads every slot. Its outputs are summed into a context, which scores the task's moves
and goes back to each slot to score its request and confirmation. No weight depends on the domain.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..agent.observation import DIALOGUE_FACTS, SLOT_FACTS, SlotFact
from ..agent.records import REQUEST, SLOT_MOVES, TASK_MOVES

Tensor: TypeAlias = Any  # a NumPy array or a torch tensor
Weights: TypeAlias = dict[str, NDArray[np.float32]]
REWARD_SCALE = 0.1  # keeps values near 1, where the initial weights put them
STARTER = Path(__file__).with_name(
    "starter.safetensors"
)  # trained on made-up tables by tools/make_starter.py


class Packed(NamedTuple):
    """A batch of observations without the slots that are empty and cannot be asked for. Most are."""

    dialogues: Tensor  # [batch, dialogue facts]
    slots: Tensor  # [live slots, slot facts]
    owners: Tensor  # [live slots] the dialogue that each belongs to, ascending
    places: Tensor  # [live slots] owner * slots + slot
    masks: Tensor  # [batch, actions]


class Backend(NamedTuple):
    linear: Callable[[Tensor, Tensor, Tensor], Tensor]  # (addend, inputs, weights)
    relu: Callable[[Tensor], Tensor]
    spread: Callable[[Tensor, Tensor], Tensor]  # (rows, owners): each slot gets its dialogue's row
    gather: Callable[[Tensor, Tensor, int], Tensor]  # (rows, places, count): sum the rows into `count` places
    join: Callable[[list[Tensor], int], Tensor]


def weight_shapes(slot_width: int, context_width: int) -> dict[str, tuple[int, ...]]:
    return {
        "slot_in": (SLOT_FACTS, slot_width),
        "dialogue_to_slot": (DIALOGUE_FACTS, slot_width),
        "slot_in_bias": (slot_width,),
        "context_in": (slot_width + DIALOGUE_FACTS, context_width),
        "context_in_bias": (context_width,),
        "slot_hidden": (slot_width, slot_width),
        "context_to_slot": (context_width, slot_width),
        "slot_hidden_bias": (slot_width,),
        "slot_out": (slot_width, SLOT_MOVES),
        "slot_out_bias": (SLOT_MOVES,),
        "context_hidden": (context_width, context_width),
        "context_hidden_bias": (context_width,),
        "task_out": (context_width, TASK_MOVES + 1),  # and the state's value
        "task_out_bias": (TASK_MOVES + 1,),
    }


def forward(weights: Mapping[str, Tensor], batch: Packed, backend: Backend) -> tuple[Tensor, Tensor]:
    """Scores of [batch, actions], which mean nothing where masked, and state values of [batch]."""
    linear, relu, spread, gather, join = backend
    w, (size, actions) = weights, batch.masks.shape
    from_dialogue = linear(w["slot_in_bias"], batch.dialogues, w["dialogue_to_slot"])
    slots = relu(linear(spread(from_dialogue, batch.owners), batch.slots, w["slot_in"]))
    summary = join([gather(slots, batch.owners, size) * 0.25, batch.dialogues], 1)
    context = relu(linear(w["context_in_bias"], summary, w["context_in"]))
    from_context = linear(w["slot_hidden_bias"], context, w["context_to_slot"])
    slots = relu(linear(spread(from_context, batch.owners), slots, w["slot_hidden"]))
    on_slots = linear(w["slot_out_bias"], slots, w["slot_out"])
    context = relu(linear(w["context_hidden_bias"], context, w["context_hidden"]))
    on_task = linear(w["task_out_bias"], context, w["task_out"])
    on_slots = gather(on_slots, batch.places, size * (actions - TASK_MOVES) // SLOT_MOVES).reshape(size, -1)
    return join([on_slots, on_task[:, :-1]], 1), on_task[:, -1]


def live_slots(observations: NDArray, masks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    filled = observations[:, DIALOGUE_FACTS + SlotFact.FILLED :: SLOT_FACTS] > 0
    return filled | masks[:, REQUEST:-TASK_MOVES:SLOT_MOVES]


def pack(observations: NDArray, masks: NDArray[np.bool_]) -> Packed:
    live = live_slots(observations, masks)
    places = np.flatnonzero(live)
    owners, slots = np.divmod(places, live.shape[1])
    by_slot = observations[:, DIALOGUE_FACTS:].reshape(*live.shape, SLOT_FACTS)
    return Packed(observations[:, :DIALOGUE_FACTS], by_slot[owners, slots], owners, places, masks)


def _gather(rows: NDArray, places: NDArray, count: int) -> NDArray:
    sums = np.zeros((count, rows.shape[1]), rows.dtype)
    if len(places):
        starts = np.flatnonzero(np.concatenate(([True], places[1:] != places[:-1])))
        sums[places[starts]] = np.add.reduceat(rows, starts) if len(starts) < len(rows) else rows
    return sums


NUMPY = Backend(
    linear=lambda addend, inputs, weights: inputs @ weights + addend,
    relu=lambda inputs: np.maximum(inputs, 0, out=inputs),
    spread=lambda rows, owners: rows.take(owners, 0),
    gather=_gather,
    join=np.concatenate,
)


class NetworkPolicy:
    """Takes the allowed action that the network scores highest."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        scores, _ = forward(self.weights, pack(observations, masks), NUMPY)
        return np.where(masks, scores, -np.inf).argmax(1)


class ValuePolicy(NetworkPolicy):
    """A network that has learned what each action is worth."""

    def values(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.float32]:
        """[batch, actions]: the reward to come, taking the state's value as the best action's."""
        scores, worth = forward(self.weights, pack(observations, masks), NUMPY)
        best = np.where(masks, scores, -np.inf).max(1)
        return (scores + (worth - best)[:, None]) / REWARD_SCALE
