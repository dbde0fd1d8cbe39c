"""The yardstick: a hand-written policy whose thresholds are found by search.

It sees what the learners see. It finds out what the user wants, checks what it doubts, then offers.
With several tasks it stays with the one under discussion while it may, and then takes the first that is open.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..agent.core import records as r
from ..agent.observation import DIALOGUE_FACTS, SLOT_FACTS, DialogueFact, SlotFact
from ..kb.compiled import Array, Record, kernel, routine
from .networks.views import as_views, current_task


class Threshold(NamedTuple):
    start: float
    spread: float  # of the search around the start


# The starts are where longer searches on several tables ended.
THRESHOLDS = {
    # Doubt in a value is a sum of log-odds.
    "doubt": Threshold(-1.6, 0.6),
    "doubt_per_confidence": Threshold(-9.0, 2.0),  # above this user's mean
    "doubt_per_error_rate": Threshold(2.5, 1.2),
    "doubt_if_echoed": Threshold(-2.1, 0.7),
    "doubt_if_shown": Threshold(-2.5, 0.7),
    "doubt_if_repeated": Threshold(-1.8, 0.8),
    "doubt_if_denied": Threshold(1.4, 0.8),
    "doubt_if_prompted": Threshold(-0.2, 0.5),
    "doubt_if_detail": Threshold(1.3, 0.6),
    "doubt_if_blocking": Threshold(0.9, 0.6),
    "doubt_per_care": Threshold(-0.4, 0.7),
    "doubt_per_rarity": Threshold(0.0, 0.7),
    "confirm_above": Threshold(0.55, 0.15),  # doubt, before an offer
    "confirm_conflict_above": Threshold(0.15, 0.1),  # before "nothing matches"
    "ask_again_above": Threshold(0.6, 0.2),
    # A question is worth the chance that the user cares, times how much the answer could change.
    "worth_if_no_narrowing": Threshold(0.0, 0.25),
    "worth_if_no_coverage": Threshold(0.2, 0.25),
    "worth_after_offer": Threshold(0.15, 0.3),
    "worth_after_nothing_more": Threshold(0.3, 0.2),
    "worth_per_reqmore": Threshold(0.7, 0.2),
    "worth_of_echo": Threshold(0.6, 0.3),  # a question also repeats what was just heard
    "ask_above": Threshold(0.43, 0.15),
    "reqmore_above": Threshold(0.75, 0.25),  # the worth of all open questions
    "ask_first_above": Threshold(0.68, 0.2),  # ahead of "anything else?"
    "details_first": Threshold(0.9, 0.5),  # if above a half
    "settle_conflict_first": Threshold(0.1, 0.5),  # ahead of details
    "hurry": Threshold(1.2, 0.6),  # how fast the thresholds rise as turns go by
}
_RECORD = np.dtype([(name, "f8") for name in THRESHOLDS])


@routine
def _doubt(facts: Array, slot: Array, t: Record) -> float:
    """The chance that a slot's value was misheard, by a logistic model with the weights `t`."""
    surplus = (slot[SlotFact.CONFIDENCE.value] - facts[DialogueFact.MEAN_CONFIDENCE.value]) * slot[
        SlotFact.SCORED.value
    ]
    odds = (
        t["doubt"]
        + t["doubt_per_confidence"] * surplus
        + t["doubt_per_error_rate"] * (facts[DialogueFact.ERROR_RATE.value] - 0.25)
        + t["doubt_if_echoed"] * slot[SlotFact.ECHOED.value]
        + t["doubt_if_shown"] * slot[SlotFact.SHOWN.value]
        + t["doubt_if_repeated"] * slot[SlotFact.REPEATED.value]
        + t["doubt_if_denied"] * slot[SlotFact.DENIED.value]
        + t["doubt_if_prompted"] * slot[SlotFact.PROMPTED.value]
        + t["doubt_if_detail"] * slot[SlotFact.DETAIL.value]
        + t["doubt_if_blocking"] * slot[SlotFact.BLOCKING.value]
        + t["doubt_per_care"] * slot[SlotFact.CARE.value]
        + t["doubt_per_rarity"] * slot[SlotFact.RARITY.value]
    )
    return 1 / (1 + math.exp(-odds))


@routine
def _worth(facts: Array, slot: Array, t: Record) -> float:
    """How much asking for a slot is likely to narrow the matches."""
    narrowing, coverage = slot[SlotFact.NARROWING.value], slot[SlotFact.COVERAGE.value]
    worth = slot[SlotFact.CARE.value] * (narrowing + (1 - narrowing) * t["worth_if_no_narrowing"])
    worth *= coverage + (1 - coverage) * t["worth_if_no_coverage"]
    worth *= 1 - (1 - t["worth_per_reqmore"]) * 2 * facts[DialogueFact.REQMORES.value]
    if facts[DialogueFact.OFFERS.value]:
        worth *= t["worth_after_offer"]
    if facts[DialogueFact.NOTHING_MORE.value]:
        worth *= t["worth_after_nothing_more"]
    return 1.0 if slot[SlotFact.LOST.value] else worth


@routine
def _choose(facts: Array, mask: Array, t: Record) -> int:
    """The rule's move: settle a conflict, ask what is worth asking, confirm what is in doubt, then offer."""
    on_task = len(mask) - r.TASK_MOVES - r.OFFER
    no_match = facts[DialogueFact.NO_MATCH.value] > 0
    detail = question = doubted = -1
    best_worth = all_worth = most_doubt = unechoed_doubt = 0.0
    for number in range((len(mask) - r.TASK_MOVES) // r.SLOT_MOVES):
        request, slot = r.SLOT_MOVES * number, facts[DIALOGUE_FACTS + SLOT_FACTS * number :]
        if mask[request + r.CONFIRM]:
            doubt = _doubt(facts, slot, t)
            unechoed_doubt += doubt * slot[SlotFact.FRESH.value]
            if doubt > most_doubt and (slot[SlotFact.CONFLICT.value] or not no_match):
                doubted, most_doubt = request, doubt
        elif mask[request] and slot[SlotFact.DETAIL.value]:
            detail = request
        elif mask[request]:
            worth = _worth(facts, slot, t)
            all_worth += worth
            if worth > best_worth:
                question, best_worth = request, worth
    hurry = math.exp(t["hurry"] * 3 * (facts[DialogueFact.TURN.value] - 0.15))
    check = doubted if most_doubt > t["ask_again_above"] and mask[doubted] else doubted + r.CONFIRM
    if (
        no_match
        and mask[on_task + r.NOMATCH]
        and (doubted < 0 or most_doubt < t["confirm_conflict_above"] * hurry)
    ):
        return on_task + r.NOMATCH
    if detail >= 0 and (t["settle_conflict_first"] < 0.5 if no_match else t["details_first"] > 0.5):
        return detail
    if no_match and doubted >= 0:
        return check
    bonus = t["worth_of_echo"] * unechoed_doubt
    may_reqmore = mask[on_task + r.REQMORE] and all_worth > t["reqmore_above"] * hurry
    if question >= 0 and best_worth + bonus > (
        t["ask_first_above"] if may_reqmore else t["ask_above"] * hurry
    ):
        return question
    if may_reqmore:
        return on_task + r.REQMORE
    if detail >= 0:
        return detail
    if doubted >= 0 and most_doubt > t["confirm_above"] * hurry:
        return check
    action = on_task + r.OFFER
    while not mask[action]:  # a list or a goodbye, when the user has asked for one
        action = (action + 1) % len(mask)
    return action


@kernel
def _choose_all(observations: Array, masks: Array, thresholds: Array, actions: Array) -> None:
    """The rule's move in each dialogue of a batch."""
    for place in range(len(actions)):
        actions[place] = _choose(observations[place], masks[place], thresholds[0])


class RulePolicy:
    def __init__(self, thresholds: Mapping[str, float] | None = None) -> None:
        self.thresholds = {name: threshold.start for name, threshold in THRESHOLDS.items()} | dict(
            thresholds or {}
        )
        self._record = np.array([tuple(self.thresholds.values())], _RECORD)

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        actions, (views, blocks) = np.empty(len(observations), np.int64), as_views(observations, masks)
        if views.shape[1] == 1:
            _choose_all(observations, masks, self._record, actions)
            return actions
        tasks = current_task(views, blocks)
        chosen = np.arange(len(views)), tasks
        _choose_all(views[chosen], blocks[chosen], self._record, actions)
        return tasks * blocks.shape[2] + actions
