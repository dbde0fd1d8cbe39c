"""The tracker: what a user's turn does to the beliefs, in every kind of domain."""

from typing import NamedTuple

import numpy as np

from ...kb.compiled import Record, routine
from ...kb.index.arrays import Index
from ...kb.index.exact_lookup import NO_ROW, NO_SLOT
from . import records as r
from .beliefs import believe, fall_back, release, withdraw
from .tasks import all_tasks, first_task, reopen

NO_TASK = -1
_BLANK_SLOT = np.zeros(1, r.SLOT_STATE)


class News(NamedTuple):
    """What a turn leaves to be done about the rows. The last three are sets of tasks."""

    offered: int  # the row that the turn answers an offer of, or NO_ROW
    picked: int  # a place in the last list, or -1
    named: int  # the task that the user turns to, or NO_TASK
    spoken_of: int
    wishes_changed: int
    details_changed: int


@routine
def _clear_tasks(dialogue: Record, index: Index) -> None:
    """Forget what the user wanted. How well they are heard still holds."""
    for slot in range(index.plan[0]["slot_count"]):
        dialogue["slots"][slot] = _BLANK_SLOT[0]
    dialogue["belief_count"] = dialogue["wish_count"] = dialogue["turn"] = dialogue["focus"] = 0
    dialogue["stale"] = 1
    dialogue["reply"]["kind"] = r.NO_MOVE
    if index.plan[0]["scheduled"]:
        dialogue["query"]["moving"] = dialogue["query"]["refused_count"] = 0
    for number in range(len(index.task_rows)):
        task = dialogue["tasks"][number]
        task["row"] = task["chosen"] = task["cursor"] = task["page_end"] = NO_ROW
        task["prefer_slot"] = NO_SLOT
        task["offers"] = task["picked"] = task["wants_offer"] = task["wants_list"] = task["booked"] = 0
        task["listed_count"] = task["passed_count"] = task["refused_count"] = task["prefer_high"] = 0
        task["reqmores"] = task["nothing_more"] = task["fits"] = 0


@routine
def begin(dialogue: Record, index: Index) -> None:
    """Reset a record for a new user."""
    dialogue["values_heard"] = dialogue["misheard"] = dialogue["verified"] = 0
    dialogue["scores"] = dialogue["score_sum"] = dialogue["accepted"] = 0
    _clear_tasks(dialogue, index)


@routine
def _note_kinds(dialogue: Record, index: Index, turn: Record) -> int:
    """Note the kinds of act heard, restarting if need be. Returns the first act that still counts."""
    heard, first = dialogue["heard"], 0
    dialogue["misheard"] += turn["count"] == 0 and dialogue["turn"] > 0
    for place in range(turn["count"]):
        if turn["acts"][place]["kind"] == r.RESTART:
            first = place
    for kind in range(r.ACT_KINDS):
        heard[kind] = 0
    for place in range(first, turn["count"]):
        heard[turn["acts"][place]["kind"]] = 1
    new_business = (
        heard[r.INFORM] | heard[r.PREFER] | heard[r.BROWSE] | heard[r.ALTERNATIVES] | heard[r.HELLO]
    )
    if heard[r.RESTART] or (dialogue["tasks"][dialogue["focus"]]["booked"] and new_business):
        _clear_tasks(dialogue, index)
    return first


@routine
def verdict(dialogue: Record) -> tuple[bool, bool]:
    """Whether the turn said yes, and whether it said no. Both together say nothing."""
    heard = dialogue["heard"]
    return heard[r.AFFIRM] > heard[r.DENY], heard[r.DENY] > heard[r.AFFIRM]


@routine
def _hear_verdict(dialogue: Record) -> int:
    """Apply a yes or no to what the agent last stated. Returns the slot whose value was denied."""
    reply, heard, denied_slot = dialogue["reply"], dialogue["heard"], NO_SLOT
    yes, no = verdict(dialogue)
    if reply["kind"] == r.REQMORE:
        dialogue["tasks"][reply["task"]]["nothing_more"] = no
    only_no = no and not (heard[r.INFORM] or heard[r.DONTCARE] or heard[r.DONTKNOW])
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        belief["fresh"] = 0
        if not (belief["stated"] and belief["held"]):
            continue
        if reply["kind"] == r.CONFIRM and yes:
            belief["affirmed"] = 1
            dialogue["verified"] += 1
            dialogue["stale"] |= dialogue["tasks"][dialogue["focus"]]["matches"] == 0
        elif reply["kind"] == r.CONFIRM and no:
            release(dialogue, belief, True)
            denied_slot = belief["slot"]
        elif reply["kind"] == r.REQUEST and only_no:  # something in the echo is wrong, but not what
            belief["weight"] *= 0.5
            belief["echoed"] = 0
    return denied_slot


@routine
def _is_as_offered(dialogue: Record, index: Index, act: Record) -> bool:
    """Whether an act only says again what the offer showed, as in "yes, the cheapest, for two"."""
    reply, shown = dialogue["reply"], False
    if act["kind"] == r.PREFER:
        return act["slot"] == reply["prefer_slot"] and act["value"] == reply["prefer_high"]
    if act["kind"] == r.INFORM and index.slots[act["slot"]]["detail"]:
        for place in range(dialogue["belief_count"]):
            belief = dialogue["beliefs"][place]
            if belief["held"]:
                shown |= index.terms[belief["token"]]["meaning"] == index.terms[act["value"]]["meaning"]
    return shown


@routine
def _take_in(dialogue: Record, index: Index, act: Record) -> bool:
    """Apply an act about a slot. Returns whether it changed what the tracker holds."""
    kind, slot = act["kind"], act["slot"]
    task = dialogue["tasks"][first_task(index.plan[0]["owners"][slot])]
    if kind == r.INFORM:
        # A repeat can ground a conflict.
        dialogue["stale"] |= task["matches"] == 0 and index.plan[0]["narrows"][slot] != 0
        return believe(dialogue, index, act["value"], act["confidence"])
    if (
        (kind == r.DONTCARE or kind == r.DONTKNOW)
        and slot < len(index.slots)
        and not index.slots[slot]["detail"]
    ):
        is_answer = dialogue["reply"]["kind"] == r.REQUEST and dialogue["reply"]["slot"] == slot
        if is_answer and index.plan[0]["finds"]:  # remembering no more takes nothing back
            dialogue["slots"][slot]["dontcare"] = 1
            return False
        if slot == task["prefer_slot"] and not dialogue["heard"][r.PREFER]:
            task["prefer_slot"] = NO_SLOT
            task["cursor"] = task["page_end"] = NO_ROW
        return withdraw(dialogue, slot)
    if kind == r.QUESTION:
        dialogue["slots"][slot]["asked_about"] = dialogue["slots"][slot]["unanswered"] = 1
    elif kind == r.PREFER:
        task["prefer_slot"], task["prefer_high"] = slot, act["value"]
        task["row"] = task["cursor"] = task["page_end"] = NO_ROW
        task["passed_count"] = task["picked"] = 0
        reopen(dialogue, task)
    return False


@routine
def track(dialogue: Record, index: Index, turn: Record) -> News:
    """Take in a user's turn."""
    first, plan, heard = _note_kinds(dialogue, index, turn), index.plan[0], dialogue["heard"]
    task = dialogue["tasks"][dialogue["focus"]]
    offered = task["row"] if dialogue["reply"]["kind"] == r.OFFER else NO_ROW
    accepts, denied_slot = verdict(dialogue)[0] and offered != NO_ROW, _hear_verdict(dialogue)
    wishes_changed = 0 if denied_slot == NO_SLOT else int(plan["narrows"][denied_slot])
    details_changed, spoken_of = all_tasks(index) * heard[r.UNUSABLE], 0
    picked, named = -1, NO_TASK
    for place in range(first, turn["count"]):
        act = turn["acts"][place]
        is_moot = task["booked"] and act["kind"] != r.QUESTION
        if is_moot or (accepts and _is_as_offered(dialogue, index, act)):
            continue
        if act["kind"] == r.PICK:
            picked = act["value"]
        elif act["kind"] == r.SWITCH:
            named = act["value"]
        elif act["slot"] != NO_SLOT:
            owners = int(plan["owners"][act["slot"]])
            spoken_of |= owners * (act["kind"] != r.QUESTION)
            if _take_in(dialogue, index, act):
                wishes_changed |= int(plan["narrows"][act["slot"]])
                details_changed |= owners * (index.slots[act["slot"]]["detail"] > 0)
    if denied_slot != NO_SLOT:
        fall_back(dialogue, denied_slot)
    return News(offered, picked, named, spoken_of, wishes_changed, details_changed)
