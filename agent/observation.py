"""What a policy sees: facts about the dialogue, then the same facts about each tracked slot, never values.

Every number lies between 0 and 1. docs/simulator.md explains each.
"""

from enum import IntEnum, auto

import numpy as np

from ..kb.compiled import Array, Record, routine
from ..kb.index import Index
from ..kb.lookup import NO_ROW, NO_SLOT
from . import records as r
from .beliefs import USUAL_CONFIDENCE
from .moves import write_mask

TURN_SCALE = 30
_MOST_COUNTED = 255
_LOG_COUNT = (np.log1p(np.arange(_MOST_COUNTED + 1)) / np.log1p(_MOST_COUNTED)).astype(np.float32)
_QUARTERS = np.minimum(np.arange(256) / 4, 1).astype(np.float32)


class DialogueFact(IntEnum):
    AFTER_REQUEST = 0  # the first six follow the order of the moves
    AFTER_CONFIRM = auto()
    AFTER_OFFER = auto()
    AFTER_NOMATCH = auto()
    AFTER_REQMORE = auto()
    AFTER_RESULTS = auto()
    HEARD_VALUE = auto()
    HEARD_DONTCARE = auto()
    HEARD_QUESTION = auto()
    HEARD_YES = auto()
    HEARD_NO = auto()
    HEARD_ALTERNATIVES = auto()
    TURN = auto()
    MATCHES = auto()
    NO_MATCH = auto()
    IMPOSSIBLE = auto()
    ROW_STANDS = auto()
    OFFERS = auto()
    PASSED = auto()
    PREFERENCE = auto()
    REQMORES = auto()
    NOTHING_MORE = auto()
    TALKATIVE = auto()
    MISHEARD = auto()
    VERIFIED = auto()
    ERROR_RATE = auto()
    MEAN_CONFIDENCE = auto()
    DONTCARES = auto()


class SlotFact(IntEnum):
    FILLED = 0
    DETAIL = auto()
    CARE = auto()
    DONTCARE = auto()
    LOST = auto()
    ASKED = auto()
    ASKED_ABOUT = auto()
    CORRECTED = auto()
    NARROWING = auto()
    COVERAGE = auto()
    LAST_MOVE = auto()
    CONFIDENCE = auto()  # this and the rest describe the slot's most doubtful belief
    SCORED = auto()
    AFFIRMED = auto()
    REPEATED = auto()
    DENIED = auto()
    PROMPTED = auto()
    FRESH = auto()
    ECHOED = auto()
    SHOWN = auto()
    RARITY = auto()
    CONFLICT = auto()
    BLOCKING = auto()


DIALOGUE_FACTS, SLOT_FACTS = len(DialogueFact), len(SlotFact)


def observation_size(tracked_slots: int) -> int:
    return DIALOGUE_FACTS + SLOT_FACTS * tracked_slots


@routine
def _describe_dialogue(dialogue: Record, facts: Array) -> None:
    task, heard = dialogue["tasks"][dialogue["focus"]], dialogue["heard"]
    if dialogue["reply"]["kind"] <= r.RESULTS:
        facts[dialogue["reply"]["kind"]] = 1
    facts[DialogueFact.HEARD_VALUE.value] = heard[r.INFORM]
    facts[DialogueFact.HEARD_DONTCARE.value] = heard[r.DONTCARE] | heard[r.DONTKNOW]
    facts[DialogueFact.HEARD_QUESTION.value] = heard[r.QUESTION]
    facts[DialogueFact.HEARD_YES.value] = heard[r.AFFIRM]
    facts[DialogueFact.HEARD_NO.value] = heard[r.DENY]
    facts[DialogueFact.HEARD_ALTERNATIVES.value] = heard[r.ALTERNATIVES] | heard[r.BROWSE]
    facts[DialogueFact.TURN.value] = min(dialogue["turn"] / TURN_SCALE, 1)
    facts[DialogueFact.MATCHES.value] = _LOG_COUNT[min(task["matches"], _MOST_COUNTED)]
    facts[DialogueFact.NO_MATCH.value] = task["matches"] == 0
    facts[DialogueFact.IMPOSSIBLE.value] = task["impossible"]
    facts[DialogueFact.ROW_STANDS.value] = task["row"] != NO_ROW
    facts[DialogueFact.OFFERS.value] = min(task["offers"] / 4, 1)
    facts[DialogueFact.PASSED.value] = min(task["passed_count"] / 4, 1)
    facts[DialogueFact.PREFERENCE.value] = task["prefer_slot"] != NO_SLOT
    facts[DialogueFact.REQMORES.value] = min(dialogue["reqmores"] / 4, 1)
    facts[DialogueFact.NOTHING_MORE.value] = dialogue["nothing_more"]
    facts[DialogueFact.TALKATIVE.value] = min(dialogue["values_heard"] / (dialogue["turn"] + 1) / 3, 1)
    misheard, verified = dialogue["misheard"], dialogue["verified"]
    facts[DialogueFact.MISHEARD.value] = min(misheard / 6, 1)
    facts[DialogueFact.VERIFIED.value] = min(verified / 6, 1)
    facts[DialogueFact.ERROR_RATE.value] = (misheard + 0.5) / (misheard + verified + 2)
    facts[DialogueFact.MEAN_CONFIDENCE.value] = (dialogue["score_sum"] + USUAL_CONFIDENCE) / (
        dialogue["scores"] + 1
    )


@routine
def _describe_slots(dialogue: Record, slots: Array, facts: Array) -> None:
    dontcares = 0
    for slot in range(len(slots)):
        column, state, at = slots[slot], dialogue["slots"][slot], DIALOGUE_FACTS + SLOT_FACTS * slot
        if not (column["askable"] | state["held"] | state["dontcare"] | state["lost"] | state["asked_about"]):
            continue
        facts[at + SlotFact.DETAIL.value] = column["detail"]
        facts[at + SlotFact.CARE.value] = column["care"]
        facts[at + SlotFact.DONTCARE.value] = state["dontcare"]
        facts[at + SlotFact.LOST.value] = state["lost"]
        facts[at + SlotFact.ASKED.value] = _QUARTERS[state["asked"]]
        facts[at + SlotFact.ASKED_ABOUT.value] = state["asked_about"]
        facts[at + SlotFact.CORRECTED.value] = _QUARTERS[state["corrected"]]
        facts[at + SlotFact.NARROWING.value] = state["narrowing"]
        facts[at + SlotFact.COVERAGE.value] = state["coverage"]
        dontcares += state["dontcare"]
    facts[DialogueFact.DONTCARES.value] = _QUARTERS[dontcares]
    if dialogue["reply"]["kind"] <= r.CONFIRM:
        facts[DIALOGUE_FACTS + SLOT_FACTS * dialogue["reply"]["slot"] + SlotFact.LAST_MOVE.value] = 1


@routine
def _describe_beliefs(dialogue: Record, terms: Array, facts: Array) -> None:
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        if not belief["held"]:
            continue
        at = DIALOGUE_FACTS + SLOT_FACTS * belief["slot"]
        confidence = 1.0 if belief["affirmed"] else belief["weight"]
        if facts[at + SlotFact.FILLED.value]:
            affirmed, conflict = facts[at + SlotFact.AFFIRMED.value], facts[at + SlotFact.CONFLICT.value]
            other_trust = 4 * affirmed - 2 * conflict + facts[at + SlotFact.CONFIDENCE.value]
            if 4.0 * belief["affirmed"] - 2.0 * belief["conflict"] + confidence >= other_trust:
                continue
        facts[at + SlotFact.FILLED.value] = 1
        facts[at + SlotFact.CONFIDENCE.value] = confidence
        facts[at + SlotFact.SCORED.value] = belief["scored"]
        facts[at + SlotFact.AFFIRMED.value] = belief["affirmed"]
        facts[at + SlotFact.REPEATED.value] = belief["repeated"]
        facts[at + SlotFact.DENIED.value] = belief["denied"]
        facts[at + SlotFact.PROMPTED.value] = belief["prompted"]
        facts[at + SlotFact.FRESH.value] = belief["fresh"]
        facts[at + SlotFact.ECHOED.value] = belief["echoed"]
        facts[at + SlotFact.SHOWN.value] = belief["shown"]
        facts[at + SlotFact.RARITY.value] = terms[belief["token"]]["rarity"]
        facts[at + SlotFact.CONFLICT.value] = belief["conflict"]
        facts[at + SlotFact.BLOCKING.value] = belief["blocking"]


@routine
def observe(dialogue: Record, index: Index, facts: Array, mask: Array) -> None:
    """Write the observation and its action mask into cleared arrays."""
    _describe_dialogue(dialogue, facts)
    _describe_slots(dialogue, index.slots, facts)
    _describe_beliefs(dialogue, index.terms, facts)
    write_mask(dialogue, index, mask)
