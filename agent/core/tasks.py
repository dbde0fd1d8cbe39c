"""Where each of a dialogue's tasks stands, and which of them the agent may work on."""

from ...kb.compiled import Record, routine
from ...kb.index.arrays import Index
from ...kb.index.calendar import DEPARTURE
from ...kb.index.exact_lookup import NO_ROW
from . import records as r
from .beliefs import is_grounded


@routine
def owns(index: Index, task: int, slot: int) -> bool:
    """Whether the task has this slot."""
    return index.plan[0]["owners"][slot] >> task & 1 != 0


@routine
def first_task(tasks: int) -> int:
    """The first of a set of tasks that is not empty."""
    task = 0
    while not tasks >> task & 1:
        task += 1
    return task


@routine
def all_tasks(index: Index) -> int:
    """The set of the domain's tasks that the user has not skipped."""
    return (1 << len(index.task_rows)) - 1 & ~index.plan[0]["skipped"]


@routine
def is_missing(dialogue: Record, index: Index, slot: int) -> bool:
    """Whether a slot is a detail with no value, or a required one that the user has said nothing on."""
    column, state = index.slots[slot], dialogue["slots"][slot]
    if state["held"] | state["kept"] or not column["required"] or column["detail"]:
        return column["detail"] > 0 and not state["held"] | state["kept"]
    task = dialogue["tasks"][first_task(index.plan[0]["owners"][slot])]
    if slot < index.ranks.shape[1]:
        return not (state["dontcare"] or task["picked"] or task["fits"] or task["prefer_slot"] == slot)
    if column["axis"] == DEPARTURE:  # the nights come after it, and tell it too
        return not (state["dontcare"] | dialogue["slots"][slot + 1]["held"])
    return not (state["dontcare"] or task["prefer_slot"] >= index.ranks.shape[1])


@routine
def is_described(dialogue: Record, index: Index, task: int) -> bool:
    """Whether nothing but contact details is missing for the task."""
    for slot in range(len(index.slots)):
        column = index.slots[slot]
        is_needed = column["required"] | column["detail"] > column["contact"]
        if is_needed and owns(index, task, slot) and is_missing(dialogue, index, slot):
            return False
    return True


@routine
def has_details(dialogue: Record, index: Index, task: int) -> bool:
    """Whether the tracker holds every detail that the task needs."""
    for slot in range(index.ranks.shape[1], len(index.slots)):
        if is_missing(dialogue, index, slot) and index.slots[slot]["detail"] and owns(index, task, slot):
            return False
    return True


@routine
def settled_tasks(dialogue: Record, index: Index) -> int:
    """Those with all their details, and a row that the user has chosen and that still fits."""
    settled = 0
    for task in range(len(index.task_rows)):
        if dialogue["tasks"][task]["fits"] and has_details(dialogue, index, task):
            settled |= 1 << task
    return settled


@routine
def is_last(dialogue: Record, index: Index, task: int) -> bool:
    """Whether a yes to a row of this task would complete the booking."""
    return settled_tasks(dialogue, index) | 1 << task == all_tasks(index)


@routine
def reopen(dialogue: Record, task: Record) -> None:
    """Undo the user's choice of a row for this task."""
    dialogue["stale"] |= task["chosen"] != NO_ROW
    task["chosen"], task["fits"] = NO_ROW, 0


@routine
def rule_out(task: Record, row: int) -> None:
    """Keep a row from being offered again. The oldest of too many comes back."""
    task["refused"][task["refused_count"] % r.MAX_REFUSED] = row
    task["refused_count"] += 1


@routine
def _blamed_task(dialogue: Record, index: Index) -> int:
    """When nothing matches: the task with the conflict's unchecked wishes, or else with most of them."""
    blamed, most = 0, -1
    for task in range(len(index.task_rows)):
        blame = int(task == dialogue["focus"])
        for place in range(dialogue["belief_count"]):
            belief = dialogue["beliefs"][place]
            if belief["conflict"] and owns(index, task, belief["slot"]):
                blame += 2 if is_grounded(belief) else 4 * r.MAX_BELIEFS
        if blame > most and all_tasks(index) >> task & 1:
            blamed, most = task, blame
    return blamed


@routine
def open_tasks(dialogue: Record, index: Index) -> int:
    """The tasks on which the next move may be. A user who takes the lead is followed."""
    task, focus = dialogue["tasks"][dialogue["focus"]], 1 << dialogue["focus"]
    if len(index.task_rows) == 1 or task["booked"] or dialogue["heard"][r.BYE]:
        return focus
    if not task["matches"]:
        return 1 << _blamed_task(dialogue, index)
    unsettled = all_tasks(index) & ~settled_tasks(dialogue, index)
    is_owed = dialogue["heard"][r.SWITCH] or task["wants_list"] or task["wants_offer"]
    return focus if not unsettled or (is_owed and unsettled & focus) else unsettled
