"""The tracker: what a user's turn, and the result of a booking, do to a dialogue."""

import numpy as np

from ..kb.compiled import Array, Record, routine
from ..kb.index import Index
from ..kb.lookup import NO_ROW, NO_SLOT, row_meets
from . import records as r
from .beliefs import believe, fall_back, release, tally, withdraw
from .matching import look_up

_BLANK_SLOT = np.zeros(1, r.SLOT_STATE)


@routine
def _clear_task(dialogue: Record) -> None:
    """Forget what the user wanted. How well they are heard still holds."""
    for slot in range(dialogue["slot_count"]):
        dialogue["slots"][slot] = _BLANK_SLOT[0]
    dialogue["belief_count"] = dialogue["wish_count"] = dialogue["reqmores"] = dialogue["nothing_more"] = 0
    dialogue["turn"] = 0
    dialogue["stale"] = 1
    dialogue["reply"]["kind"] = r.NO_MOVE
    task = dialogue["tasks"][dialogue["focus"]]
    task["row"] = task["cursor"] = task["page_end"] = NO_ROW
    task["prefer_slot"] = NO_SLOT
    task["offers"] = task["picked"] = task["wants_offer"] = task["wants_list"] = task["booked"] = 0
    task["listed_count"] = task["passed_count"] = task["refused_count"] = task["prefer_high"] = 0


@routine
def begin(dialogue: Record, slot_count: int) -> None:
    dialogue["slot_count"] = slot_count
    dialogue["focus"] = dialogue["values_heard"] = dialogue["misheard"] = dialogue["verified"] = 0
    dialogue["scores"] = dialogue["score_sum"] = dialogue["accepted"] = 0
    _clear_task(dialogue)


@routine
def has_details(dialogue: Record, index: Index) -> bool:
    slot = index.ranks.shape[1]
    while slot < len(index.slots) and dialogue["slots"][slot]["held"]:
        slot += 1
    return slot == len(index.slots)


@routine
def _note_kinds(dialogue: Record, turn: Record) -> int:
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
        _clear_task(dialogue)
    return first


@routine
def _verdict(dialogue: Record) -> tuple[bool, bool]:
    """Whether the turn said yes, and whether it said no. Both together say nothing."""
    heard = dialogue["heard"]
    return heard[r.AFFIRM] > heard[r.DENY], heard[r.DENY] > heard[r.AFFIRM]


@routine
def _hear_verdict(dialogue: Record) -> int:
    """Apply a yes or no to what the agent last stated. Returns the slot whose value was denied."""
    reply, heard, denied_slot = dialogue["reply"], dialogue["heard"], NO_SLOT
    yes, no = _verdict(dialogue)
    if reply["kind"] == r.REQMORE:
        dialogue["nothing_more"] = no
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
def _pick(dialogue: Record, index: Index, place: int) -> None:
    """Take up a listed row. Whoever picks a near miss gives up the wishes that it breaks."""
    task = dialogue["tasks"][dialogue["focus"]]
    if place >= task["listed_count"] or task["listed"][place] == NO_ROW:
        task["wants_list"] = 1
        task["page_end"] = NO_ROW
        return
    task["row"] = task["listed"][place]
    task["picked"] = task["wants_offer"] = dialogue["stale"] = 1
    for other in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][other]
        is_old_wish = belief["held"] and not belief["fresh"] and not index.slots[belief["slot"]]["detail"]
        if is_old_wish and not row_meets(index, belief["token"], task["row"]):
            belief["held"] = belief["affirmed"] = belief["repeated"] = belief["weight"] = 0
            dialogue["slots"][belief["slot"]]["dontcare"] = 1


@routine
def _pass_over(task: Record) -> None:
    task["passed"][task["passed_count"] % r.MAX_PASSED] = task["row"]
    task["passed_count"] += 1
    if not task["picked"]:
        task["cursor"] = task["row"]
    task["row"] = NO_ROW
    task["picked"] = 0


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
    task, kind, slot = dialogue["tasks"][dialogue["focus"]], act["kind"], act["slot"]
    if kind == r.INFORM:
        dialogue["stale"] |= (
            task["matches"] == 0 and slot < index.ranks.shape[1]
        )  # a repeat can ground a conflict
        return believe(dialogue, index, act["value"], act["confidence"])
    if (kind == r.DONTCARE or kind == r.DONTKNOW) and slot < index.ranks.shape[1]:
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
    return False


@routine
def _reconsider_row(dialogue: Record, offered: int, wishes_changed: bool, details_changed: bool) -> None:
    """Decide whether the row on offer still stands, and whether the user is owed an offer or a list."""
    task, heard = dialogue["tasks"][dialogue["focus"]], dialogue["heard"]
    yes, no = _verdict(dialogue)
    # A no that comes with a new detail, or only with a question, is not a no to the row.
    row_may_do = details_changed or (heard[r.QUESTION] and not wishes_changed)
    turned_down = heard[r.ALTERNATIVES] or (no and offered != NO_ROW and not row_may_do)
    if turned_down and task["row"] != NO_ROW:
        _pass_over(task)
    if details_changed and task["refused_count"]:  # another day or party may well be taken
        task["refused_count"], dialogue["stale"] = 0, 1
    if wishes_changed:
        task["cursor"] = task["page_end"] = NO_ROW
        task["wants_offer"], dialogue["stale"] = 0, 1
        if task["prefer_slot"] != NO_SLOT and not task["picked"] and not yes:
            task["row"] = NO_ROW  # a better row may match now
    wants_page = heard[r.ALTERNATIVES] and dialogue["reply"]["kind"] == r.RESULTS
    task["wants_list"] = heard[r.BROWSE] or wants_page
    if heard[r.ALTERNATIVES] or (heard[r.QUESTION] and (offered != NO_ROW or task["row"] != NO_ROW)):
        task["wants_offer"] = 1


@routine
def hear(dialogue: Record, index: Index, sets: Array, turn: Record) -> None:
    """Take in a user's turn. Afterwards `accepted` says whether there is a booking to carry out."""
    first = _note_kinds(dialogue, turn)
    task, (yes, _) = dialogue["tasks"][dialogue["focus"]], _verdict(dialogue)
    offered = task["row"] if dialogue["reply"]["kind"] == r.OFFER else NO_ROW
    denied_slot, columns = _hear_verdict(dialogue), index.ranks.shape[1]
    wishes_changed, details_changed, picked = (
        0 <= denied_slot < columns,
        dialogue["heard"][r.UNUSABLE] != 0,
        -1,
    )
    for place in range(first, turn["count"]):
        act = turn["acts"][place]
        is_moot = task["booked"] and act["kind"] != r.QUESTION
        if is_moot or (yes and offered != NO_ROW and _is_as_offered(dialogue, index, act)):
            continue
        if act["kind"] == r.PICK:
            picked = act["value"]
        elif _take_in(dialogue, index, act):
            wishes_changed |= act["slot"] < columns
            details_changed |= act["slot"] >= columns
    if task["booked"]:
        return
    if denied_slot != NO_SLOT:
        fall_back(dialogue, denied_slot)
    _reconsider_row(dialogue, offered, wishes_changed, details_changed)
    if picked >= 0:
        _pick(dialogue, index, picked)
    tally(dialogue, index.slots)
    if dialogue["stale"]:
        look_up(dialogue, index, sets)
    still_offered = offered != NO_ROW and task["row"] == offered and not details_changed
    wavering = task["wants_list"] or picked >= 0
    dialogue["accepted"] = yes and still_offered and not wavering and has_details(dialogue, index)


@routine
def refuse(dialogue: Record, index: Index, sets: Array) -> None:
    """The owner would not book the accepted row. It is gone until the details change."""
    task = dialogue["tasks"][dialogue["focus"]]
    task["refused"][task["refused_count"] % r.MAX_REFUSED] = task["row"]
    task["refused_count"] += 1
    task["wants_offer"] = dialogue["accepted"] = 0
    look_up(dialogue, index, sets)
