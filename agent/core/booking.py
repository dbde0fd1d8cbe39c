"""What a turn, and the result of a booking, do to the rows that a booking's tasks have on offer."""

from ...kb.compiled import Array, Record, routine
from ...kb.index.arrays import Index
from ...kb.index.exact_lookup import NO_ROW, NO_SLOT, row_meets
from ...kb.schedule.free_times import NO_START, is_free, refuse_start
from . import records as r
from .availability import NO_WISH, has_opening, load_query
from .belief_tracker import NO_TASK, News, verdict
from .beliefs import tally
from .kb_query import look_up
from .tasks import all_tasks, first_task, has_details, is_last, reopen, rule_out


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
    """The user has turned the row down, so the next offer is another."""
    task["passed"][task["passed_count"] % r.MAX_PASSED] = task["row"]
    task["passed_count"] += 1
    if not task["picked"]:
        task["cursor"] = task["row"]
    task["row"] = NO_ROW
    task["picked"] = 0


@routine
def _adjust(dialogue: Record, task: Record, wishes_changed: bool, details_changed: bool) -> None:
    """What a change in a task's wishes or details does to its place among the matches."""
    if details_changed and task["refused_count"]:  # another day or party may well be taken
        task["refused_count"], dialogue["stale"] = 0, 1
    if wishes_changed:
        task["cursor"] = task["page_end"] = NO_ROW
        task["wants_offer"], dialogue["stale"] = 0, 1
        if task["prefer_slot"] != NO_SLOT and not task["picked"] and not verdict(dialogue)[0]:
            task["row"] = NO_ROW  # a better row may match now
            reopen(dialogue, task)
    task["wants_list"] = 0


@routine
def _adjust_opening(dialogue: Record, wishes_changed: bool, details_changed: bool) -> None:
    """A no with a new time was no verdict on the row, and another party may fit a smaller one."""
    task = dialogue["tasks"][0]
    if task["row"] == NO_ROW and dialogue["opening"]["start"] != NO_START:
        dialogue["passed_until"], dialogue["opening"]["start"] = dialogue["opening"]["stop"], NO_START
    if wishes_changed:
        task["passed_count"] = 0
        if details_changed and not task["picked"]:
            task["row"] = NO_ROW


@routine
def _turn_to(dialogue: Record, named: int, spoken_of: int) -> None:
    """Follow a user who names another task, or speaks only of others. Naming a settled one reopens it."""
    heard, focus = dialogue["heard"], dialogue["focus"]
    if named == NO_TASK and spoken_of and not spoken_of >> focus & 1:
        named = first_task(spoken_of)
    heard[r.SWITCH] = named != NO_TASK
    if named == NO_TASK or named == focus:
        return
    task, dialogue["focus"] = dialogue["tasks"][named], named
    has_business = spoken_of or heard[r.QUESTION] or heard[r.AFFIRM]
    if task["fits"] and not has_business:
        task["wants_offer"] = 1
        reopen(dialogue, task)


@routine
def _note_requests(dialogue: Record, offered: int) -> None:
    """Whether the user is owed an offer or a list for the task under discussion."""
    task, heard, reply = dialogue["tasks"][dialogue["focus"]], dialogue["heard"], dialogue["reply"]
    wants_page = heard[r.ALTERNATIVES] and reply["kind"] == r.RESULTS and reply["task"] == dialogue["focus"]
    task["wants_list"] = heard[r.BROWSE] or wants_page
    if heard[r.ALTERNATIVES] or (heard[r.QUESTION] and (offered != NO_ROW or task["row"] != NO_ROW)):
        task["wants_offer"] = 1
    if heard[r.ALTERNATIVES] or heard[r.BROWSE] or heard[r.PICK]:
        reopen(dialogue, task)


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
def follow(dialogue: Record, index: Index, sets: Array, news: News) -> None:
    """Afterwards `accepted` says whether there is a booking to carry out."""
    number, heard, (yes, no) = dialogue["focus"], dialogue["heard"], verdict(dialogue)
    task, offered, wishes_changed, details_changed = (
        dialogue["tasks"][number], news.offered, news.wishes_changed, news.details_changed
    )  # fmt: skip
    if task["booked"]:
        return
    _turn_to(dialogue, news.named, news.spoken_of & all_tasks(index))

    # A no that comes with a new detail, only with a question, or with another task is not a no to the row.
    row_may_do = details_changed or (heard[r.QUESTION] and not wishes_changed) or dialogue["focus"] != number
    in_focus = dialogue["tasks"][dialogue["focus"]]
    if (heard[r.ALTERNATIVES] or (no and offered != NO_ROW and not row_may_do)) and in_focus["row"] != NO_ROW:
        _pass_over(in_focus)
        reopen(dialogue, in_focus)
    for each in range(len(index.task_rows)):
        _adjust(
            dialogue, dialogue["tasks"][each], wishes_changed >> each & 1 > 0, details_changed >> each & 1 > 0
        )
    is_scheduled = index.plan[0]["scheduled"] > 0
    if is_scheduled:
        _adjust_opening(dialogue, wishes_changed > 0, details_changed > 0)
    _note_requests(dialogue, offered if dialogue["focus"] == number else NO_ROW)
    if news.picked >= 0:
        _pick(dialogue, index, news.picked)
    tally(dialogue, index)
    dialogue["accepted"] = 0
    if dialogue["stale"]:
        look_up(dialogue, index, sets)
    wavering = task["wants_list"] or news.picked >= 0 or (is_scheduled and not has_opening(dialogue))
    if yes and offered != NO_ROW and task["row"] == offered and not wavering:
        _take_the_yes(dialogue, index, sets, number, details_changed)


@routine
def refuse(dialogue: Record, index: Index, sets: Array, tasks: int) -> None:
    """The owner would not book the accepted rows of these tasks. They are gone until the details change.

    On a schedule it is the time that is gone, unless the calendar shows by now that it is taken.
    """
    if index.plan[0]["scheduled"]:
        load_query(dialogue, index, NO_WISH)
        if is_free(dialogue["query"], index, dialogue["opening"]):
            refuse_start(dialogue["query"], dialogue["opening"]["start"])
        dialogue["tasks"][0]["row"], dialogue["tasks"][0]["picked"], tasks = NO_ROW, 0, 0
    for number in range(len(index.task_rows)):
        task = dialogue["tasks"][number]
        if tasks >> number & 1:
            rule_out(task, task["row"])
            reopen(dialogue, task)
        task["wants_offer"] = 0
    dialogue["accepted"] = 0
    look_up(dialogue, index, sets)
