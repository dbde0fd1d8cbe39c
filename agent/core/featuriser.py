"""Filling the observation and the mask of a task that ends in a booking, from the belief state."""

import numpy as np

from ...kb.compiled import Array, Record, routine
from ...kb.index.arrays import NO_PLACE, Index
from ...kb.index.exact_lookup import NO_ROW, NO_SLOT
from ..observation import (
    DIALOGUE_FACTS,
    SLOT_FACTS,
    TASK_FACTS,
    DialogueFact,
    ScheduleFact,
    SlotFact,
    TaskFact,
)
from . import records as r
from .availability import MOST_DAYS, MOST_STARTS, is_timed
from .beliefs import USUAL_CONFIDENCE
from .masks import write_mask
from .moves import action_count
from .tasks import all_tasks, open_tasks, settled_tasks

TURN_SCALE = 30
MOST_COUNTED = 255
_LOG_COUNT = (np.log1p(np.arange(MOST_COUNTED + 1)) / np.log1p(MOST_COUNTED)).astype(np.float32)
_QUARTERS = np.minimum(np.arange(256) / 4, 1).astype(np.float32)


@routine
def observation_size(tracked_slots: int) -> int:
    """How many facts a view of so many slots has."""
    return DIALOGUE_FACTS + SLOT_FACTS * tracked_slots


def sizes(index: Index) -> tuple[int, int]:
    """How many facts and how many actions a domain has."""
    tasks, width = len(index.task_rows), int(index.plan["width"][0])
    has_more = tasks > 1 or bool(index.plan["scheduled"][0])
    return tasks * (observation_size(width) + TASK_FACTS * has_more), tasks * action_count(width)


def task_count(facts: int, actions: int) -> int:
    """How many tasks a domain of these sizes has. The slots cancel out of this difference."""
    rest = r.SLOT_MOVES * facts - SLOT_FACTS * actions
    return max(1, rest // (r.SLOT_MOVES * (DIALOGUE_FACTS + TASK_FACTS) - SLOT_FACTS * r.TASK_MOVES))


def view_facts(facts: int, actions: int) -> int:
    """How many of a view's facts are about no slot."""
    tasks = task_count(facts, actions)
    return facts // tasks - SLOT_FACTS * ((actions // tasks - r.TASK_MOVES) // r.SLOT_MOVES)


@routine
def _describe_turn(dialogue: Record, facts: Array) -> None:
    """Which kinds of act the user's last turn held."""
    heard = dialogue["heard"]
    facts[DialogueFact.HEARD_VALUE.value] = heard[r.INFORM]
    facts[DialogueFact.HEARD_DONTCARE.value] = heard[r.DONTCARE] | heard[r.DONTKNOW]
    facts[DialogueFact.HEARD_QUESTION.value] = heard[r.QUESTION]
    facts[DialogueFact.HEARD_YES.value] = heard[r.AFFIRM]
    facts[DialogueFact.HEARD_NO.value] = heard[r.DENY]
    facts[DialogueFact.HEARD_ALTERNATIVES.value] = heard[r.ALTERNATIVES] | heard[r.BROWSE]


@routine
def _describe_dialogue(dialogue: Record, index: Index, number: int, facts: Array) -> None:
    """The last move, the task's matches and offers, and how well the user has been heard."""
    task = dialogue["tasks"][number]
    if dialogue["reply"]["kind"] <= r.RESULTS and dialogue["reply"]["task"] == number:
        facts[dialogue["reply"]["kind"]] = 1
    if dialogue["focus"] == number:
        _describe_turn(dialogue, facts)
    facts[DialogueFact.TURN.value] = min(dialogue["turn"] / (TURN_SCALE * len(index.task_rows)), 1)
    facts[DialogueFact.MATCHES.value] = _LOG_COUNT[min(task["matches"], MOST_COUNTED)]
    facts[DialogueFact.NO_MATCH.value] = task["matches"] == 0
    facts[DialogueFact.IMPOSSIBLE.value] = task["impossible"]
    facts[DialogueFact.ROW_STANDS.value] = task["row"] != NO_ROW
    facts[DialogueFact.OFFERS.value] = min(task["offers"] / 4, 1)
    facts[DialogueFact.PASSED.value] = min(task["passed_count"] / 4, 1)
    facts[DialogueFact.PREFERENCE.value] = task["prefer_slot"] != NO_SLOT
    facts[DialogueFact.REQMORES.value] = min(task["reqmores"] / 4, 1)
    facts[DialogueFact.NOTHING_MORE.value] = task["nothing_more"]
    facts[DialogueFact.TALKATIVE.value] = min(dialogue["values_heard"] / (dialogue["turn"] + 1) / 3, 1)
    misheard, verified = dialogue["misheard"], dialogue["verified"]
    facts[DialogueFact.MISHEARD.value] = min(misheard / 6, 1)
    facts[DialogueFact.VERIFIED.value] = min(verified / 6, 1)
    facts[DialogueFact.ERROR_RATE.value] = (misheard + 0.5) / (misheard + verified + 2)
    facts[DialogueFact.MEAN_CONFIDENCE.value] = (dialogue["score_sum"] + USUAL_CONFIDENCE) / (
        dialogue["scores"] + 1
    )


@routine
def _describe_slots(dialogue: Record, index: Index, number: int, facts: Array) -> None:
    """Each slot's history and worth. One that cannot come up stays all zeros."""
    plan, reply, dontcares = index.plan[0], dialogue["reply"], 0
    for place in range(plan["sizes"][number]):
        slot = plan["views"][number, place]
        column, state, at = index.slots[slot], dialogue["slots"][slot], observation_size(place)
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
    if reply["kind"] <= r.CONFIRM and plan["places"][number, reply["slot"]] != NO_PLACE:
        facts[observation_size(int(plan["places"][number, reply["slot"]])) + SlotFact.LAST_MOVE.value] = 1


@routine
def _describe_beliefs(dialogue: Record, index: Index, number: int, facts: Array) -> None:
    """For each slot, the belief that deserves the least trust."""
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        in_view = int(index.plan[0]["places"][number, belief["slot"]])
        if not belief["held"] or in_view == NO_PLACE:
            continue
        at = observation_size(in_view)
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
        facts[at + SlotFact.RARITY.value] = index.terms[belief["token"]]["rarity"]
        facts[at + SlotFact.CONFLICT.value] = belief["conflict"]
        facts[at + SlotFact.BLOCKING.value] = belief["blocking"]


@routine
def _describe_task(dialogue: Record, index: Index, number: int, facts: Array) -> None:
    """Where this task stands among several."""
    task, settled = dialogue["tasks"][number], settled_tasks(dialogue, index)
    facts[TaskFact.SETTLED.value] = settled >> number & 1 | task["skipped"]
    facts[TaskFact.IN_FOCUS.value] = dialogue["focus"] == number
    facts[TaskFact.REOPENED.value] = task["chosen"] != NO_ROW and not task["fits"]
    facts[TaskFact.LAST.value] = settled | 1 << number == all_tasks(index)


@routine
def _describe_calendar(dialogue: Record, index: Index, facts: Array) -> None:
    """How much is free within the wishes."""
    facts[ScheduleFact.FREE_STARTS.value] = dialogue["free_starts"] / MOST_STARTS
    facts[ScheduleFact.FREE_DAYS.value] = dialogue["free_days"] / MOST_DAYS
    facts[ScheduleFact.WAIT.value] = _LOG_COUNT[min(max(dialogue["wait"], 0), MOST_COUNTED)]
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        if belief["conflict"] and is_timed(index.slots[belief["slot"]]["axis"]):
            facts[ScheduleFact.TIME_TAKEN.value] = 1


@routine
def observe(dialogue: Record, index: Index, sets: Array, facts: Array, mask: Array) -> None:
    """Write the observation and its action mask into cleared arrays."""
    width, allowed = index.plan[0]["width"], open_tasks(dialogue, index)
    for number in range(len(index.task_rows)):
        view = facts[number * (observation_size(width) + TASK_FACTS) :]
        _describe_dialogue(dialogue, index, number, view)
        _describe_slots(dialogue, index, number, view)
        _describe_beliefs(dialogue, index, number, view)
        if len(index.task_rows) > 1:
            _describe_task(dialogue, index, number, view[observation_size(width) :])
        elif index.plan[0]["scheduled"]:
            _describe_calendar(dialogue, index, view[observation_size(width) :])
        if allowed >> number & 1:
            write_mask(dialogue, index, number, mask[number * action_count(width) :])
