"""The networks. They are written once, for NumPy and torch alike, so serving needs no torch.

In the slot-shared one, a small network reads every slot. Its outputs are summed into a context, which scores
the task's moves and goes back to each slot to score its request and confirmation. No weight depends on the
domain. The flat one is the papers': two layers over all the facts, with weights for each slot of its domain.
With several tasks, the slot-shared network reads each task's view in turn, and their values add up.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ...agent.core.featuriser import sizes, view_facts
from ...agent.core.records import REQUEST, SLOT_MOVES, TASK_MOVES
from ...agent.observation import DIALOGUE_FACTS, SLOT_FACTS, TASK_FACTS, SlotFact
from ...kb.domain import Domain
from .views import as_views

Tensor: TypeAlias = Any  # a NumPy array or a torch tensor
Weights: TypeAlias = dict[str, NDArray[np.float32]]
REWARD_SCALE = 0.1  # keeps values near 1, where the initial weights put them
SPREAD = "_spread"  # ends the name of an array that holds the standard deviations of another
STARTER = Path(__file__).with_name("starter.safetensors")  # tools/make_starter.py trains both
SCHEDULE_STARTER = STARTER.with_name("schedule_starter.safetensors")


class Packed(NamedTuple):
    """A batch of observations without the slots that are empty and cannot be asked for. Most are."""

    dialogues: Tensor  # [batch * tasks, dialogue facts and task facts]
    slots: Tensor  # [live slots, slot facts]
    owners: Tensor  # [live slots] the row of `dialogues` that each belongs to, ascending
    places: Tensor  # [live slots] owner * slots + slot
    masks: Tensor  # [batch, actions]


class Backend(NamedTuple):
    linear: Callable[[Tensor, Tensor, Tensor], Tensor]  # (addend, inputs, weights)
    relu: Callable[[Tensor], Tensor]
    spread: Callable[[Tensor, Tensor], Tensor]  # (rows, owners): each slot gets its dialogue's row
    gather: Callable[[Tensor, Tensor, int], Tensor]  # (rows, places, count): sum the rows into `count` places
    join: Callable[[list[Tensor], int], Tensor]


def weight_shapes(
    slot_width: int, context_width: int, facts: int = DIALOGUE_FACTS
) -> dict[str, tuple[int, ...]]:
    """`facts` are those of a view that are about no slot."""
    return {
        "slot_in": (SLOT_FACTS, slot_width),
        "dialogue_to_slot": (facts, slot_width),
        "slot_in_bias": (slot_width,),
        "context_in": (slot_width + facts, context_width),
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


def flat_shapes(
    width: int, slots: int, tasks: int = 1, facts: int = DIALOGUE_FACTS
) -> dict[str, tuple[int, ...]]:
    """The rows of `slots_in` and the columns of `slot_out` lie slot by slot. `slots` counts every view's."""
    return {
        "slots_in": (slots * SLOT_FACTS, width),
        "dialogue_in": (tasks * facts, width),
        "in_bias": (width,),
        "hidden": (width, width),
        "hidden_bias": (width,),
        "slot_out": (width, slots * SLOT_MOVES),
        "slot_out_bias": (slots * SLOT_MOVES,),
        "task_out": (width, tasks * TASK_MOVES + 1),
        "task_out_bias": (tasks * TASK_MOVES + 1,),
    }


def is_flat(weights: Mapping[str, Tensor]) -> bool:
    return "slots_in" in weights


def means(weights: Weights) -> Weights:
    """The weights without the spreads that a Bayesian network has."""
    return {name: array for name, array in weights.items() if not name.endswith(SPREAD)}


def grown(weights: Weights, places: Sequence[int]) -> Weights:
    """The weights for other slots, given each one's earlier place or -1. A new slot's weights are 0."""
    if not is_flat(weights):
        return weights

    def moved(name: str, array: NDArray[np.float32]) -> NDArray[np.float32]:
        if not name.startswith(("slots_in", "slot_out")):
            return array
        axis, size = (0, SLOT_FACTS) if name.startswith("slots_in") else (-1, SLOT_MOVES)
        padded = np.concatenate([array, np.zeros_like(array.take(range(size), axis))], axis)
        return padded.take((size * np.array(places)[:, None] + np.arange(size)).ravel(), axis)

    return {name: moved(name, array) for name, array in weights.items()}


def starter_for(domain: Domain, usual: Path = STARTER) -> Weights:
    """The weights that a learner starts from. The shipped ones have a twin that has met calendars."""
    return safetensors.numpy.load_file(SCHEDULE_STARTER if domain.diary and usual == STARTER else usual)


def for_domain(weights: Weights, domain: Domain) -> Weights:
    """Slot-shared weights with or without inputs for facts on tasks or a calendar. New ones are 0."""
    if "dialogue_to_slot" not in weights:
        return weights
    change = view_facts(*sizes(domain.index)) - len(weights["dialogue_to_slot"])

    def resized(name: str, array: NDArray[np.float32]) -> NDArray[np.float32]:
        if not name.removesuffix(SPREAD).endswith(("dialogue_to_slot", "context_in")):
            return array
        added = array[-TASK_FACTS:] * name.endswith(SPREAD)
        return np.concatenate([array, added])[: len(array) + change]

    return {name: resized(name, array) for name, array in weights.items()}


def _flat_forward(w: Mapping[str, Tensor], batch: Packed, backend: Backend) -> tuple[Tensor, Tensor]:
    linear, relu, _, gather, join = backend
    size = len(batch.masks)
    slots = gather(batch.slots, batch.places, size * len(w["slots_in"]) // SLOT_FACTS).reshape(size, -1)
    hidden = relu(
        linear(
            linear(w["in_bias"], batch.dialogues.reshape(size, -1), w["dialogue_in"]), slots, w["slots_in"]
        )
    )
    hidden = relu(linear(w["hidden_bias"], hidden, w["hidden"]))
    on_task = linear(w["task_out_bias"], hidden, w["task_out"])
    scores = [linear(w["slot_out_bias"], hidden, w["slot_out"]), on_task[:, :-1]]
    by_view = [part.reshape(len(batch.dialogues), -1) for part in scores]
    return join(by_view, 1).reshape(size, -1), on_task[:, -1]


def forward(weights: Mapping[str, Tensor], batch: Packed, backend: Backend) -> tuple[Tensor, Tensor]:
    """Scores of [batch, actions], which mean nothing where masked, and state values of [batch]."""
    if is_flat(weights):
        return _flat_forward(weights, batch, backend)
    linear, relu, spread, gather, join = backend
    w, size, tasks = weights, len(batch.dialogues), len(batch.dialogues) // len(batch.masks)
    actions = batch.masks.shape[1] // tasks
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
    scores, values = join([on_slots, on_task[:, :-1]], 1), on_task[:, -1]
    return (
        (scores, values)
        if tasks == 1
        else (scores.reshape(-1, tasks * actions), values.reshape(-1, tasks).sum(1))
    )


def pack(observations: NDArray, masks: NDArray[np.bool_]) -> Packed:
    views, blocks = (array.reshape(-1, array.shape[2]) for array in as_views(observations, masks))
    stop = DIALOGUE_FACTS + SLOT_FACTS * (blocks.shape[1] - TASK_MOVES) // SLOT_MOVES
    live = (views[:, DIALOGUE_FACTS + SlotFact.FILLED : stop : SLOT_FACTS] > 0) | blocks[
        :, REQUEST:-TASK_MOVES:SLOT_MOVES
    ]
    places = np.flatnonzero(live)
    owners, slots = np.divmod(places, live.shape[1])
    by_slot = views[:, DIALOGUE_FACTS:stop].reshape(*live.shape, SLOT_FACTS)
    dialogues = np.concatenate([views[:, :DIALOGUE_FACTS], views[:, stop:]], 1)
    return Packed(dialogues, by_slot[owners, slots], owners, places, masks)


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

    @classmethod
    def fitted(cls, weights: Weights, domain: Domain) -> Self:
        """Raises ValueError unless these are a network's weights, for this domain."""
        tasks, facts = len(domain.tasks), view_facts(*sizes(domain.index))
        if is_flat(weights):
            shapes = flat_shapes(
                len(weights.get("in_bias", ())), tasks * max(map(len, domain.views)), tasks, facts
            )
        else:
            slot_width, context_width = (len(weights.get(n, ())) for n in ("slot_in_bias", "context_in_bias"))
            shapes = weight_shapes(slot_width, context_width, facts)
        if {name: array.shape for name, array in means(weights).items()} != shapes:
            raise ValueError("its arrays are for another network, or for other slots")
        return cls(weights)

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

    @property
    def is_bayesian(self) -> bool:
        return any(name.endswith(SPREAD) for name in self.weights)

    def drawn(self, random: np.random.Generator) -> "ValuePolicy":
        """The network under one draw of its weights, for Thompson sampling. It must be Bayesian."""
        weights: dict[str, Tensor] = {
            name: mean + self.weights[name + SPREAD] * random.standard_normal(mean.shape, np.float32)
            for name, mean in means(self.weights).items()
        }
        return ValuePolicy(weights)
