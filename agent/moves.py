"""The agent's moves: which are allowed, and what each one says. The guarantees rest on this mask.

Action `2 * slot + kind` requests or confirms a tracked slot. The last five are the task's moves.
"""

from ..kb import bitsets
from ..kb.compiled import Array, Record, routine
from ..kb.index import Index
from ..kb.lookup import CANDIDATES, MATCHES, NO_ROW, NO_SLOT, best_row
from . import records as r
from .beliefs import bumped
from .matching import load_matches, nearest_set
from .tracker import has_details

_MOST_REQUESTS = 3  # for one column; a detail is asked for until it is given
_MOST_REQMORES = 6
_ALTERNATIVES = 3


def action_count(tracked_slots: int) -> int:
    return r.SLOT_MOVES * tracked_slots + r.TASK_MOVES


@routine
def _nothing_to_check(dialogue: Record) -> bool:
    """Whether the user has affirmed the whole conflict, or has been told of it and said nothing new."""
    heard, doubtful = dialogue["heard"], False
    for place in range(dialogue["belief_count"]):
        doubtful |= dialogue["beliefs"][place]["conflict"] > dialogue["beliefs"][place]["affirmed"]
    insists = heard[r.DENY] | heard[r.ALTERNATIVES] | heard[r.BROWSE]
    return not doubtful or (dialogue["reply"]["kind"] == r.NOMATCH and insists > heard[r.INFORM])


@routine
def write_mask(dialogue: Record, index: Index, mask: Array) -> None:
    """Set the allowed actions in a cleared mask. At least one always is."""
    task, heard = dialogue["tasks"][dialogue["focus"]], dialogue["heard"]
    on_task = r.SLOT_MOVES * len(index.slots) - r.OFFER
    found = task["matches"] > 0
    if heard[r.BYE] or (task["booked"] and (heard[r.THANKS] or heard[r.DENY])):
        mask[on_task + r.FAREWELL] = True
    elif task["booked"]:
        mask[on_task + r.REQMORE] = True
    elif task["impossible"] and _nothing_to_check(dialogue):
        mask[on_task + r.NOMATCH] = True
    elif found and task["wants_list"]:
        mask[on_task + r.RESULTS] = True
    else:
        free = not (found and task["wants_offer"])  # otherwise only missing details may delay the offer
        for slot in range(len(index.slots)):
            column, state = index.slots[slot], dialogue["slots"][slot]
            if not (column["askable"] | state["held"] | state["lost"]):
                continue
            # Bit operators, because branches on these are hard for the processor to predict.
            missing = (column["detail"] > 0) & (state["held"] == 0)
            untouched = (state["held"] | state["dontcare"] | state["asked_about"]) == 0
            is_open = ((state["doubtful"] | state["lost"]) > 0) | ((column["askable"] > 0) & untouched)
            mask[r.SLOT_MOVES * slot + r.REQUEST] = missing | (
                free & is_open & (state["asked"] < _MOST_REQUESTS)
            )
            mask[r.SLOT_MOVES * slot + r.CONFIRM] = free & (state["doubtful"] > 0)
        mask[on_task + r.OFFER] = found and has_details(dialogue, index)
        mask[on_task + r.NOMATCH] = task["impossible"]
        mask[on_task + r.REQMORE] = (
            free and not dialogue["nothing_more"] and dialogue["reqmores"] < _MOST_REQMORES
        )


@routine
def _state(reply: Record, belief: Record) -> None:
    belief["stated"] = 1
    reply["tokens"][reply["token_count"]] = belief["token"]
    reply["token_count"] += 1


@routine
def _open_reply(dialogue: Record, kind: int, slot: int) -> None:
    """Start a reply with the beliefs that this kind of move states."""
    reply, doubted = dialogue["reply"], -1
    reply["kind"], reply["slot"], reply["prefer_slot"] = kind, slot, NO_SLOT
    reply["token_count"] = reply["row_count"] = reply["answer_count"] = reply["again"] = 0
    reply["matches"] = dialogue["tasks"][dialogue["focus"]]["matches"]
    most_doubt, echoes = -1.0, kind == r.REQUEST or kind == r.REQMORE
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        belief["stated"] = 0
        if not belief["held"]:
            continue
        if echoes and belief["fresh"] and belief["slot"] != slot and not belief["affirmed"]:
            belief["echoed"] = 1
            _state(reply, belief)
        elif kind == r.CONFIRM and belief["slot"] == slot and not belief["affirmed"]:
            doubt = belief["conflict"] + 1 - belief["weight"]
            if doubt > most_doubt:
                doubted, most_doubt = place, doubt
        elif kind == r.NOMATCH and belief["conflict"]:
            _state(reply, belief)
    if doubted >= 0:
        _state(reply, dialogue["beliefs"][doubted])


@routine
def _show_details(dialogue: Record, slots: Array) -> None:
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        if belief["held"]:
            belief["shown"] = belief["stated"] = 1
            if slots[belief["slot"]]["detail"]:
                _state(dialogue["reply"], belief)


@routine
def _answer(dialogue: Record) -> None:
    """Answer every open question, once there is a row to answer it from."""
    reply = dialogue["reply"]
    reply["row"] = dialogue["tasks"][dialogue["focus"]]["row"]
    if reply["row"] != NO_ROW:
        for slot in range(dialogue["slot_count"]):
            if dialogue["slots"][slot]["unanswered"]:
                dialogue["slots"][slot]["unanswered"] = 0
                reply["answers"][reply["answer_count"]] = slot
                reply["answer_count"] += 1


@routine
def _next_in(dialogue: Record, index: Index, sets: Array, among: int, after: int) -> int:
    task = dialogue["tasks"][dialogue["focus"]]
    wishes, count = dialogue["wishes"], dialogue["wish_count"]
    return best_row(index, sets, among, after, wishes, count, task["prefer_slot"], task["prefer_high"] != 0)


@routine
def _choose_row(dialogue: Record, index: Index, sets: Array) -> None:
    """Take the next match that the user has not turned down, or start over if there is none."""
    task = dialogue["tasks"][dialogue["focus"]]
    bitsets.copy(sets, CANDIDATES, MATCHES)
    for place in range(min(task["passed_count"], r.MAX_PASSED)):
        if task["passed"][place] != NO_ROW:
            bitsets.discard(sets, CANDIDATES, task["passed"][place])
    task["row"] = _next_in(dialogue, index, sets, CANDIDATES, task["cursor"])
    if task["row"] == NO_ROW:
        task["row"] = _next_in(dialogue, index, sets, MATCHES, NO_ROW)
        task["cursor"], task["passed_count"] = NO_ROW, 0
        dialogue["reply"]["again"] = 1


@routine
def _list_rows(dialogue: Record, index: Index, sets: Array, among: int, after: int, most: int) -> None:
    task, reply = dialogue["tasks"][dialogue["focus"]], dialogue["reply"]
    count, row = 0, after
    while count < most:
        row = _next_in(dialogue, index, sets, among, row)
        if row == NO_ROW:
            break
        task["listed"][count] = reply["rows"][count] = row
        count += 1
    task["listed_count"] = reply["row_count"] = count


@routine
def make_move(dialogue: Record, index: Index, sets: Array, action: int) -> None:
    """Carry out an allowed action, and leave what it says in `reply`."""
    on_slots = r.SLOT_MOVES * len(index.slots)
    kind = action % r.SLOT_MOVES if action < on_slots else r.OFFER + action - on_slots
    slot = action // r.SLOT_MOVES if action < on_slots else NO_SLOT
    task, reply = dialogue["tasks"][dialogue["focus"]], dialogue["reply"]
    dialogue["turn"] += 1
    _open_reply(dialogue, kind, slot)
    if kind == r.OFFER or kind == r.RESULTS or kind == r.NOMATCH:
        load_matches(dialogue, index, sets)
    if kind == r.REQUEST:
        state = dialogue["slots"][slot]
        reply["again"], state["asked"] = state["held"] > 0, bumped(state["asked"])
    elif kind == r.REQMORE:
        dialogue["reqmores"] += 1
        reply["again"] = dialogue["belief_count"] > 0
    elif kind == r.OFFER:
        if task["row"] == NO_ROW:
            _choose_row(dialogue, index, sets)
        if task["prefer_slot"] != NO_SLOT and task["row"] == _next_in(dialogue, index, sets, MATCHES, NO_ROW):
            reply["prefer_slot"], reply["prefer_high"] = task["prefer_slot"], task["prefer_high"]
        task["offers"], task["wants_offer"] = bumped(task["offers"]), 0
        _show_details(dialogue, index.slots)
    elif kind == r.RESULTS:
        _list_rows(dialogue, index, sets, MATCHES, task["page_end"], r.MAX_LISTED)
        if not reply["row_count"]:
            reply["again"] = 1
            _list_rows(dialogue, index, sets, MATCHES, NO_ROW, r.MAX_LISTED)
        task["page_end"], task["wants_offer"] = task["listed"][task["listed_count"] - 1], 0
    elif kind == r.NOMATCH:
        _list_rows(
            dialogue, index, sets, nearest_set(dialogue, sets, len(index.ranks)), NO_ROW, _ALTERNATIVES
        )
        dialogue["nothing_more"] = task["wants_offer"] = 0
        reply["again"] = task["refused_count"] > 0
    _answer(dialogue)


@routine
def book(dialogue: Record, index: Index) -> None:
    """The accepted row has been booked."""
    dialogue["tasks"][dialogue["focus"]]["booked"] = 1
    dialogue["accepted"] = 0
    _open_reply(dialogue, r.BOOK, NO_SLOT)
    _show_details(dialogue, index.slots)
    _answer(dialogue)
