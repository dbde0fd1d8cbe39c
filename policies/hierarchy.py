"""A policy of two levels (Peng et al. 2017): the top one picks a task, and the low one makes its moves."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..agent.core import records as r
from ..agent.observation import DialogueFact, TaskFact
from ..kb.domain import Domain
from .networks.network import NUMPY, NetworkPolicy, Packed, ValuePolicy, Weights, forward, pack
from .networks.views import as_views, task_fact

TOP = "top_"  # starts the names of the top level's arrays
NO_OPTION = -1


def levels(weights: Weights) -> tuple[Weights, Weights]:
    """The top level's weights and the low level's. One network's weights serve as both."""
    low = {name: array for name, array in weights.items() if not name.startswith(TOP)}
    top = {name.removeprefix(TOP): array for name, array in weights.items() if name.startswith(TOP)}
    return top or low, low


def running_option(views: NDArray, blocks: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The internal critic: the task of the last move, unless it is settled or the user has left it.

    It reads the tracked state, and never the user's goal.
    """
    had_the_move = views[..., : DialogueFact.AFTER_RESULTS + 1].any(2)
    goes_on = had_the_move & blocks.any(2) & ~task_fact(views, TaskFact.SETTLED)
    return np.where(goes_on.any(1), goes_on.argmax(1), NO_OPTION)


def as_options(observations: NDArray, masks: NDArray[np.bool_]) -> Packed:
    """What the top level sees. Its action for a task has the number of that task's offer."""
    _, blocks = as_views(observations, masks)
    options = np.zeros_like(blocks)
    options[..., -r.TASK_MOVES] = blocks.any(2)
    return pack(observations, masks)._replace(masks=options.reshape(masks.shape))


class HierarchicalPolicy:
    def __init__(self, weights: Weights) -> None:
        self._top, low = levels(weights)
        self._low = ValuePolicy(low)

    @classmethod
    def fitted(cls, weights: Weights, domain: Domain) -> Self:
        """Raises ValueError unless these are the weights of two networks for this domain."""
        for level in levels(weights):
            NetworkPolicy.fitted(level, domain)
        return cls(weights)

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        views, blocks = as_views(observations, masks)
        tasks = running_option(views, blocks)
        if (is_free := tasks == NO_OPTION).any():
            seen = as_options(observations[is_free], masks[is_free])
            scores = np.where(seen.masks, forward(self._top, seen, NUMPY)[0], -np.inf)
            tasks[is_free] = scores.argmax(1) // blocks.shape[2]
        chosen = np.arange(len(views)), tasks
        return tasks * blocks.shape[2] + self._low.act(views[chosen], blocks[chosen])

    def values(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.float32]:
        """[batch, actions]: what each move is worth to its own task."""
        views, blocks = as_views(observations, masks)
        is_open, worth = blocks.any(2), np.zeros(blocks.shape, np.float32)
        worth[is_open] = self._low.values(views[is_open], blocks[is_open])
        return worth.reshape(masks.shape)
