"""The tracker: what a user's turn, and the result of a booking, do to a dialogue."""

import numpy as np

from ..kb.compiled import Array, Record, routine
from ..kb.index import Index
from ..kb.lookup import NO_ROW, NO_SLOT, row_meets
from . import records as r
from .beliefs import believe, fall_back, release, tally, withdraw
from .matching import look_up
from .tasks import all_tasks, first_task, has_details, is_last

_NO_TASK = -1
_BLANK_SLOT = np.zeros(1, r.SLOT_STATE)


@routine
def _clear_tasks(dialogue: Record, index: Index) -> None:
    """Forget what the user wanted. How well they are heard still holds."""
    for slot in range(dialogue["slot_count"]):
        dialogue["slots"][slot] = _BLANK_SLOT[0]
    dialogue["belief_count"] = dialogue["wish_count"] = dialogue["turn"] = dialogue["focus"] = 0
    dialogue["stale"] = 1
    dialogue["reply"]["kind"] = r.NO_MOVE
    for number in range(len(index.task_rows)):
        task = dialogue["tasks"][number]
        task["row"] = task["chosen"] = task["cursor"] = task["page_end"] = NO_ROW
        task["prefer_slot"] = NO_SLOT
        task["offers"] = task["picked"] = task["wants_offer"] = task["wants_list"] = task["booked"] = 0
        task["listed_count"] = task["passed_count"] = task["refused_count"] = task["prefer_high"] = 0
        task["reqmores"] = task["nothing_more"] = task["fits"] = 0


@routine
def begin(dialogue: Record, index: Index) -> None:
    dialogue["slot_count"] = index.plan[0]["slot_count"]
    dialogue["values_heard"] = dialogue["misheard"] = dialogue["verified"] = 0
    dialogue["scores"] = dialogue["score_sum"] = dialogue["accepted"] = 0
    _clear_tasks(dialogue, index)


@routine
def note_kinds(dialogue: Record, index: Index, turn: Record) -> int:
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
        is_old_wish = belief["held"] and not belief["fresh"] and index.plan[0]["narrows"][belief["slot"]]
        if is_old_wish and not row_meets(index, belief["token"], task["row"]):
            belief["held"] = belief["affirmed"] = belief["repeated"] = belief["weight"] = 0
            dialogue["slots"][belief["slot"]]["dontcare"] = not index.slots[belief["slot"]]["detail"]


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
    kind, slot = act["kind"], act["slot"]
    task = dialogue["tasks"][first_task(index.plan[0]["owners"][slot])]
    if kind == r.INFORM:
        # A repeat can ground a conflict.
        dialogue["stale"] |= task["matches"] == 0 and index.plan[0]["narrows"][slot] != 0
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
        _reopen(dialogue, task)
    return False


@routine
def _reopen(dialogue: Record, task: Record) -> None:
    dialogue["stale"] |= task["chosen"] != NO_ROW
    task["chosen"], task["fits"] = NO_ROW, 0


@routine
def _adjust(dialogue: Record, task: Record, wishes_changed: bool, details_changed: bool) -> None:
    """What a change in a task's wishes or details does to its place among the matches."""
    if details_changed and task["refused_count"]:  # another day or party may well be taken
        task["refused_count"], dialogue["stale"] = 0, 1
    if wishes_changed:
        task["cursor"] = task["page_end"] = NO_ROW
        task["wants_offer"], dialogue["stale"] = 0, 1
        if task["prefer_slot"] != NO_SLOT and not task["picked"] and not _verdict(dialogue)[0]:
            task["row"] = NO_ROW  # a better row may match now
            _reopen(dialogue, task)
    task["wants_list"] = 0


@routine
def _turn_to(dialogue: Record, named: int, spoken_of: int) -> None:
    """Follow a user who names another task, or speaks only of others. Naming a settled one reopens it."""
    heard, focus = dialogue["heard"], dialogue["focus"]
    if named == _NO_TASK and spoken_of and not spoken_of >> focus & 1:
        named = first_task(spoken_of)
    heard[r.SWITCH] = named != _NO_TASK
    if named == _NO_TASK or named == focus:
        return
    task, dialogue["focus"] = dialogue["tasks"][named], named
    has_business = spoken_of or heard[r.QUESTION] or heard[r.AFFIRM]
    if task["fits"] and not has_business:
        task["wants_offer"] = 1
        _reopen(dialogue, task)


@routine
def _note_requests(dialogue: Record, offered: int) -> None:
    """Whether the user is owed an offer or a list for the task under discussion."""
    task, heard, reply = dialogue["tasks"][dialogue["focus"]], dialogue["heard"], dialogue["reply"]
    wants_page = heard[r.ALTERNATIVES] and reply["kind"] == r.RESULTS and reply["task"] == dialogue["focus"]
    task["wants_list"] = heard[r.BROWSE] or wants_page
    if heard[r.ALTERNATIVES] or (heard[r.QUESTION] and (offered != NO_ROW or task["row"] != NO_ROW)):
        task["wants_offer"] = 1
    if heard[r.ALTERNATIVES] or heard[r.BROWSE] or heard[r.PICK]:
        _reopen(dialogue, task)


@routine
def _take_the_yes(dialogue: Record, index: Index, sets: Array, number: int, details_changed: int) -> None:
    """The row is booked if the offer was of every task and all of it still stands. Else it is chosen."""
    task, covers = dialogue["tasks"][number], dialogue["reply"]["covers"]
    if not has_details(dialogue, index, number) or details_changed >> number & 1:
        return
    stands = covers == all_tasks(index) and not details_changed and is_last(dialogue, index, number)
    for other in range(len(index.task_rows)):
        stands &= other == number or dialogue["tasks"][other]["row"] == dialogue["reply"]["standing"][other]
    dialogue["accepted"] = stands
    if len(index.task_rows) > 1:
        task["chosen"], task["wants_offer"] = task["row"], is_last(dialogue, index, number)
        look_up(dialogue, index, sets)
    if stands:
        dialogue["focus"] = number


@routine
def hear(dialogue: Record, index: Index, sets: Array, turn: Record) -> None:
    """Take in a user's turn. Afterwards `accepted` says whether there is a booking to carry out."""
    first, plan, heard = note_kinds(dialogue, index, turn), index.plan[0], dialogue["heard"]
    number, (yes, no) = dialogue["focus"], _verdict(dialogue)
    task = dialogue["tasks"][number]
    offered = task["row"] if dialogue["reply"]["kind"] == r.OFFER else NO_ROW
    denied_slot, columns = _hear_verdict(dialogue), index.ranks.shape[1]
    # These three are sets of tasks.
    wishes_changed = 0 if denied_slot == NO_SLOT else int(plan["narrows"][denied_slot])
    details_changed, spoken_of = all_tasks(index) * heard[r.UNUSABLE], 0
    picked, named = -1, _NO_TASK
    for place in range(first, turn["count"]):
        act = turn["acts"][place]
        is_moot = task["booked"] and act["kind"] != r.QUESTION
        if is_moot or (yes and offered != NO_ROW and _is_as_offered(dialogue, index, act)):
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
                details_changed |= owners * (act["slot"] >= columns)
    if task["booked"]:
        return
    if denied_slot != NO_SLOT:
        fall_back(dialogue, denied_slot)
    _turn_to(dialogue, named, spoken_of)
    # A no that comes with a new detail, only with a question, or with another task is not a no to the row.
    row_may_do = details_changed or (heard[r.QUESTION] and not wishes_changed) or dialogue["focus"] != number
    in_focus = dialogue["tasks"][dialogue["focus"]]
    if (heard[r.ALTERNATIVES] or (no and offered != NO_ROW and not row_may_do)) and in_focus["row"] != NO_ROW:
        _pass_over(in_focus)
        _reopen(dialogue, in_focus)
    for each in range(plan["count"]):
        _adjust(
            dialogue, dialogue["tasks"][each], wishes_changed >> each & 1 > 0, details_changed >> each & 1 > 0
        )
    _note_requests(dialogue, offered if dialogue["focus"] == number else NO_ROW)
    if picked >= 0:
        _pick(dialogue, index, picked)
    tally(dialogue, index)
    if dialogue["stale"]:
        look_up(dialogue, index, sets)
    dialogue["accepted"] = 0
    wavering = task["wants_list"] or picked >= 0
    if yes and offered != NO_ROW and task["row"] == offered and not wavering:
        _take_the_yes(dialogue, index, sets, number, details_changed)


@routine
def refuse(dialogue: Record, index: Index, sets: Array, tasks: int) -> None:
    """The owner would not book the accepted rows of these tasks. They are gone until the details change."""
    for number in range(len(index.task_rows)):
        task = dialogue["tasks"][number]
        if tasks >> number & 1:
            task["refused"][task["refused_count"] % r.MAX_REFUSED] = task["row"]
            task["refused_count"] += 1
            _reopen(dialogue, task)
        task["wants_offer"] = 0
    dialogue["accepted"] = 0
    look_up(dialogue, index, sets)
