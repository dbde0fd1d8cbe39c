"""A find task's rule policies (Dhingra et al. 2017), and what the hard lookup lets a policy see."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...agent.core.find_featuriser import MOST_BITS, RowSummary, SlotSummary
from ...agent.core.records import OFFER, REQUEST, RESULTS, SLOT_MOVES, TASK_MOVES
from ...agent.observation import DIALOGUE_FACTS, SLOT_FACTS, DialogueFact, SlotFact
from ..networks.network import NetworkPolicy

_ONE_MATCH = math.log(2.5) / math.log(256)  # between one and two, on the scale of the fact
_LEAST_BITS, _LEAST_LEFT = 1.0, 0.5


@dataclass(frozen=True)
class AskingRule:
    """Asks for the column with the most entropy, once each, until the row is plain or no column helps."""

    is_soft: bool = True

    @property
    def thresholds(self) -> dict[str, float]:
        """They are the paper's, so a run has none to keep."""
        return {}

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        slots = observations[:, DIALOGUE_FACTS:].reshape(
            len(masks), (masks.shape[1] - TASK_MOVES) // SLOT_MOVES, SLOT_FACTS
        )
        is_new = masks[:, REQUEST:-TASK_MOVES:SLOT_MOVES] & (slots[..., SlotFact.ASKED] == 0)
        entropy = slots[..., SlotSummary.ENTROPY if self.is_soft else SlotSummary.DOUBT] * MOST_BITS
        left = slots[..., SlotSummary.ENTROPY_LEFT if self.is_soft else SlotSummary.DOUBT_LEFT]
        worth = entropy * (is_new & (entropy >= _LEAST_BITS) & (left >= _LEAST_LEFT))
        if self.is_soft:
            is_plain = observations[:, RowSummary.ENTROPY] * MOST_BITS < _LEAST_BITS
        else:
            is_lost = observations[:, DialogueFact.NO_MATCH] > 0
            is_plain = ~is_lost & (observations[:, DialogueFact.MATCHES] < _ONE_MATCH)
            by_chance = np.sin(observations.sum(1, keepdims=True) * 1e3 * np.arange(1, slots.shape[1] + 1))
            worth = np.where(is_lost[:, None], is_new * (2 + by_chance), worth)
        scores = np.zeros(masks.shape)
        scores[:, REQUEST:-TASK_MOVES:SLOT_MOVES] = worth * ~is_plain[:, None]
        scores[:, RESULTS - OFFER - TASK_MOVES] = 0.5
        return np.where(masks, scores, -1).argmax(1)


def hard_view(observations: NDArray[np.float32]) -> NDArray[np.float32]:
    """The observations without the soft lookup's summary."""
    seen = observations.copy()
    seen[:, list(RowSummary)] = 0
    for fact in (SlotSummary.ENTROPY, SlotSummary.ENTROPY_LEFT, SlotSummary.COVERAGE):
        seen[:, DIALOGUE_FACTS + fact :: SLOT_FACTS] = 0
    return seen


class HardPolicy(NetworkPolicy):
    """A network that sees only the tracker's beliefs and how many rows match them."""

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        return super().act(hard_view(observations), masks)
