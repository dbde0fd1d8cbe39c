"""What each of the agent's moves says.

Action `2 * slot + kind` requests or confirms a tracked slot. The last five are the task's moves.
With several tasks, each has such a block of actions for the slots of its view.
"""

from ...kb.compiled import Array, Record, routine
from ...kb.index import bitsets
from ...kb.index.arrays import Index
from ...kb.index.calendar import DAY, NEVER
from ...kb.index.exact_lookup import CANDIDATES, MATCHES, NO_ROW, NO_SLOT, best_row
from ...kb.schedule.free_times import copy_opening, search
from . import records as r
from .availability import has_opening, list_nearest_times, search_next_day, search_same_day
from .beliefs import bumped
from .kb_query import load_matches, nearest_set
from .tasks import all_tasks, is_described, is_last

_ALTERNATIVES = 3


@routine
def action_count(tracked_slots: int) -> int:
    """Of one task: a request and a confirmation for each slot, then the task's own moves."""
    return r.SLOT_MOVES * tracked_slots + r.TASK_MOVES


@routine
def _state(reply: Record, belief: Record) -> None:
    """Add a belief to those that the reply says aloud."""
    belief["stated"] = 1
    reply["tokens"][reply["token_count"]] = belief["token"]
    reply["token_count"] += 1


@routine
def _open_reply(dialogue: Record, kind: int, slot: int) -> None:
    """Start a reply with the beliefs that this kind of move states."""
    reply, doubted = dialogue["reply"], -1
    reply["kind"], reply["slot"], reply["prefer_slot"] = kind, slot, NO_SLOT
    reply["token_count"] = reply["row_count"] = reply["answer_count"] = reply["replaces"] = 0
    reply["doubts"] = reply["opening"] = reply["starts_over"] = reply["after_refusal"] = 0
    reply["proposes"] = reply["lists_times"] = 0
    reply["task"], reply["covers"] = dialogue["focus"], 1 << dialogue["focus"]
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
def _show_details(dialogue: Record, index: Index) -> None:
    """Mark the beliefs that an offer bears out, and put its details in the reply."""
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        if belief["held"] and index.plan[0]["owners"][belief["slot"]] & dialogue["reply"]["covers"]:
            belief["shown"] = belief["stated"] = 1
            if index.slots[belief["slot"]]["detail"]:
                _state(dialogue["reply"], belief)


@routine
def answer_questions(dialogue: Record, index: Index) -> None:
    """Answer every open question, once there is a row to answer it from."""
    reply, with_rows = dialogue["reply"], 0
    for number in range(len(index.task_rows)):
        reply["standing"][number] = dialogue["tasks"][number]["row"]
        with_rows |= (reply["standing"][number] != NO_ROW) << number
    if with_rows:
        for slot in range(index.plan[0]["slot_count"]):
            if dialogue["slots"][slot]["unanswered"] and index.plan[0]["owners"][slot] & with_rows:
                dialogue["slots"][slot]["unanswered"] = 0
                reply["answers"][reply["answer_count"]] = slot
                reply["answer_count"] += 1


@routine
def _next_in(dialogue: Record, index: Index, sets: Array, among: int, after: int) -> int:
    """The row of a set that comes after `after` in the user's order, or NO_ROW."""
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
        dialogue["reply"]["starts_over"] = 1


@routine
def _choose_opening(dialogue: Record, index: Index, sets: Array) -> None:
    """The first free time of any match. After a no it is a later one, or if there is none, another row's."""
    task, query, after = dialogue["tasks"][0], dialogue["query"], 0
    is_by_row = task["row"] != NO_ROW or 0 <= task["prefer_slot"] < index.ranks.shape[1]
    if task["passed_count"] and not is_by_row:
        is_by_row = not search(query, index, sets, MATCHES, dialogue["passed_until"], NEVER)
        after = 0 if is_by_row else dialogue["passed_until"]
    if is_by_row and task["row"] == NO_ROW:
        _choose_row(dialogue, index, sets)
    bitsets.copy(sets, CANDIDATES, MATCHES)
    if is_by_row:
        bitsets.fill(sets, CANDIDATES, 0)
        sets[CANDIDATES, task["row"] >> 6] = bitsets.bit(task["row"])
    goes_on = search(query, index, sets, CANDIDATES, after, NEVER)
    goes_on &= (
        task["prefer_slot"] >= index.ranks.shape[1] and task["prefer_high"] and not task["passed_count"]
    )
    while goes_on:
        if index.slots[task["prefer_slot"]]["axis"] == DAY:
            goes_on = search_next_day(query, index, sets, CANDIDATES)
        else:
            goes_on = search_same_day(query, index, sets, CANDIDATES)
    copy_opening(dialogue["opening"], query["found"])
    task["row"] = query["found"]["row"]


@routine
def _propose(dialogue: Record, index: Index, sets: Array) -> None:
    """After `load_matches`: name an opening in the reply."""
    if not has_opening(dialogue):
        _choose_opening(dialogue, index, sets)
    dialogue["reply"]["proposes"] = 1
    copy_opening(dialogue["reply"]["proposal"], dialogue["opening"])


@routine
def _is_the_best(dialogue: Record, index: Index, sets: Array) -> bool:
    """Whether no match suits the user's preference better than the task's row."""
    task = dialogue["tasks"][dialogue["focus"]]
    if task["prefer_slot"] >= index.ranks.shape[1]:
        return not (task["passed_count"] or task["picked"])
    return task["prefer_slot"] != NO_SLOT and task["row"] == _next_in(dialogue, index, sets, MATCHES, NO_ROW)


@routine
def _list_rows(dialogue: Record, index: Index, sets: Array, among: int, after: int, most: int) -> None:
    """Put the next rows of a set in the reply, and remember them for a pick."""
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
def open_move(dialogue: Record, index: Index, action: int) -> None:
    """What an allowed action does in every kind of domain. It starts `reply`."""
    plan = index.plan[0]
    number, on_slots = 0, r.SLOT_MOVES * plan["width"]
    while action >= action_count(plan["width"]):
        number, action = number + 1, action - action_count(plan["width"])
    kind = action % r.SLOT_MOVES if action < on_slots else r.OFFER + action - on_slots
    slot = int(plan["views"][number, action // r.SLOT_MOVES]) if action < on_slots else NO_SLOT
    dialogue["focus"] = number
    dialogue["turn"] += 1
    _open_reply(dialogue, kind, slot)
    if kind == r.REQUEST:
        dialogue["slots"][slot]["asked"] = bumped(dialogue["slots"][slot]["asked"])


@routine
def _is_for_contact(dialogue: Record, index: Index) -> bool:
    is_ready = dialogue["tasks"][0]["matches"] > 0 and is_described(dialogue, index, 0)
    return is_ready and index.slots[dialogue["reply"]["slot"]]["contact"] > 0


@routine
def complete_move(dialogue: Record, index: Index, sets: Array) -> None:
    """The rest of a booking's move."""
    number, reply, kind = dialogue["focus"], dialogue["reply"], dialogue["reply"]["kind"]
    task = dialogue["tasks"][number]
    is_scheduled = index.plan[0]["scheduled"] > 0
    # Whoever is asked for their name is told first what there is to book.
    proposes = is_scheduled and (kind == r.OFFER or (kind == r.REQUEST and _is_for_contact(dialogue, index)))
    if proposes or kind == r.OFFER or kind == r.RESULTS or kind == r.NOMATCH:
        load_matches(dialogue, index, sets)
    if proposes:
        _propose(dialogue, index, sets)
    if kind == r.REQUEST:
        reply["doubts"] = dialogue["slots"][reply["slot"]]["held"] > 0
    elif kind == r.REQMORE:
        task["reqmores"] += 1
        reply["opening"] = dialogue["belief_count"] == 0
    elif kind == r.OFFER:
        if task["row"] == NO_ROW:
            _choose_row(dialogue, index, sets)
        if task["chosen"] != task["row"]:
            reply["replaces"], task["chosen"] = task["chosen"] != NO_ROW, NO_ROW
        if is_last(dialogue, index, number):
            reply["covers"] = all_tasks(index)
        if _is_the_best(dialogue, index, sets):
            reply["prefer_slot"], reply["prefer_high"] = task["prefer_slot"], task["prefer_high"]
        task["offers"], task["wants_offer"] = bumped(task["offers"]), 0
        _show_details(dialogue, index)
    elif kind == r.RESULTS:
        _list_rows(dialogue, index, sets, MATCHES, task["page_end"], r.MAX_LISTED)
        if not reply["row_count"]:
            reply["starts_over"] = 1
            _list_rows(dialogue, index, sets, MATCHES, NO_ROW, r.MAX_LISTED)
        task["page_end"], task["wants_offer"] = task["listed"][task["listed_count"] - 1], 0
    elif kind == r.NOMATCH:
        if not (is_scheduled and list_nearest_times(dialogue, index, sets)):
            _list_rows(dialogue, index, sets, nearest_set(dialogue, index, sets), NO_ROW, _ALTERNATIVES)
        reply["after_refusal"] = is_scheduled and dialogue["query"]["refused_count"] > 0
        task["nothing_more"] = task["wants_offer"] = 0
        for each in range(len(index.task_rows)):
            reply["after_refusal"] |= dialogue["tasks"][each]["refused_count"] > 0


@routine
def book(dialogue: Record, index: Index) -> None:
    """The accepted row of every task has been booked."""
    for number in range(len(index.task_rows)):
        dialogue["tasks"][number]["booked"] = 1
    dialogue["accepted"] = 0
    _open_reply(dialogue, r.BOOK, NO_SLOT)
    dialogue["reply"]["covers"], dialogue["reply"]["proposes"] = all_tasks(index), index.plan[0]["scheduled"]
    copy_opening(dialogue["reply"]["proposal"], dialogue["opening"])
    _show_details(dialogue, index)
    answer_questions(dialogue, index)
