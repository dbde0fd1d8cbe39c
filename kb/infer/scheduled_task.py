"""A task that sells time: what its bot shows, what it asks for, and what a booking needs."""

import dataclasses
import re
from datetime import date

from msgspec.structs import replace

from ..booking.takes import nouns
from ..errors import InputError
from ..schedule.slots import AXES
from ..spec.schema import Slot, Source, Task, listed
from ..tables.columns import Table
from ..tables.values import name_words, normal
from .availability import with_statuses
from .schedule_columns import SERVICES, STAFF, Candidates, ScheduledKind, length_in
from .schedules import Plan, Timing
from .schema_inference import infer_task

_NOUNS = {"appointments": "appointment", "tables": "table", "classes": "class", "stays": "room"}
# Values of `care`: how many customers have a wish for such a column.
_NEVER_ASKED, _RARELY, _SELDOM, _SOMETIMES, _OFTEN = 0.01, 0.05, 0.1, 0.3, 0.4


def infer_scheduled_task(
    name: str, table: Table, source: Source, kind: ScheduledKind, timing: Timing, today: date
) -> tuple[Task, set[str], list[str]]:
    """The task, the settings of its schedule that are only guesses, and notes for the owner."""
    found = Candidates(table, infer_task(name, table, source, [])[0].slots, kind)
    timetable = {*found.days(), *found.hours(), *found.starts()}
    clashing = {column for column in table.columns if normal(column) in AXES}
    named = [column for column in found.names() if column not in timetable | clashing]
    public = {*named[:1], *found.staff(), *found.lengths(), *found.parties(), *found.units()}
    if not named:
        rest = _without(table, timetable | clashing)
        named = [infer_task(name, rest, source, [], public - timetable - clashing)[0].name_column]
    plan = Plan(table, found, named[0], timing)
    schedule = plan.schedule
    left_out = clashing | timetable & {*listed(schedule.hours), *listed(schedule.starts)}
    task, notes = infer_task(name, _without(table, left_out), source, [], {*public, named[0]} - left_out)
    task = replace(task, name_column=named[0], noun=found.noun(named[0]) or _noun(named[0], kind), order=None)
    task = replace(task, schedule=schedule, details=_details(table, kind))
    task, statuses = with_statuses(task, table, today)
    task = replace(task, slots=_slots(task, table, found, plan))
    used = {one for setting in plan.settings.values() for one in listed(setting)}
    notes += [f"Left out {n!r}, since the schedule has a slot of that name." for n in sorted(clashing - used)]
    notes += _length_notes(task, table, found)
    return task, plan.assumed, notes + statuses + plan.notes


def _noun(name_column: str, kind: ScheduledKind) -> str:
    return "stay" if nouns(name_column) & {"accommodation"} else _NOUNS[kind]


def _without(table: Table, names: set[str]) -> Table:
    kept = {name: column for name, column in table.columns.items() if name not in names}
    if not kept:
        raise InputError("the table has only days and times; add a column that names what is booked")
    return dataclasses.replace(table, columns=kept, hidden=table.hidden - names)


def _details(table: Table, kind: ScheduledKind) -> dict[str, Slot]:
    taken = set(map(normal, table.columns))
    wanted = ("name", "email" if kind == "stays" else "phone")
    names = ([prefix + name for prefix in ("", "guest ", "customer ", "your ")] for name in wanted)
    return {next((name for name in choices if name not in taken), choices[-1]): Slot() for choices in names}


def _slots(task: Task, table: Table, found: Candidates, plan: Plan) -> dict[str, Slot]:
    schedule, slots = plan.schedule, {}
    for name, slot in task.slots.items():
        if name == task.name_column:
            is_chosen = not plan.books_the_row
            care = 1 if is_chosen else _OFTEN if nouns(name) & STAFF else _RARELY
            slots[name] = Slot(care=care, required=is_chosen)
        elif name == schedule.resource:
            slots[name] = replace(_as_names(name, found), care=_OFTEN, label=_role(name))
        elif name == schedule.units:
            slots[name] = replace(slot, use="hidden")
        elif name == schedule.length:
            slots[name] = replace(slot, use="show", unit=_length_unit(name, slot, found))
            if not nouns(name) & nouns("duration length"):
                slots[name] = replace(slots[name], label="length")  # and not "the mins"
        elif name in (schedule.fits, schedule.places, schedule.min_nights, *found.ends(), *found.starts()):
            slots[name] = replace(slot, use="show")
        elif slot.use == "search":
            slots[name] = _wish(name, task, table, found, plan)
        else:
            slots[name] = slot
    return slots


def _wish(name: str, task: Task, table: Table, found: Candidates, plan: Plan) -> Slot:
    """A column that is no part of the schedule, with as much care as a receptionist would take."""
    slot = task.slots[name]
    if name in found.staff():
        return replace(_as_names(name, found), care=_SELDOM, label=_role(name))
    if name in found.prices():
        return replace(slot, care=_SELDOM if plan.kind == "stays" else _NEVER_ASKED)
    if any(condition.startswith(f"{name} = ") for condition in task.bookable):
        return replace(slot, care=_NEVER_ASKED)
    if slot.type == "yes/no":
        return replace(slot, care=_SELDOM)
    if slot.type not in ("text", "list") or len(table.columns[name].spellings) <= 2:
        return replace(slot, care=_NEVER_ASKED)
    if plan.kind == "appointments" and nouns(name) <= SERVICES and plan.books_the_row:  # a tutor's subjects
        return replace(slot, type="list" if found.is_list(name) else "text", care=1, required=True)
    if plan.books_the_row:
        return replace(slot, care=_SOMETIMES)
    if not _tells_apart(name, task, table):
        return replace(slot, care=_NEVER_ASKED)
    # The size of a dog decides what its groom costs, so the cheapest row is no default.
    is_needed = plan.kind == "appointments"
    return replace(slot, care=1 if is_needed else _SOMETIMES, required=is_needed)


def _tells_apart(name: str, task: Task, table: Table) -> bool:
    """Whether rows of one name differ in this column."""
    names, cells = (table.columns[one].codes.tolist() for one in (task.name_column, name))
    return len(set(zip(names, cells, strict=True))) > len(set(names))


def _as_names(name: str, found: Candidates) -> Slot:
    if found.slots[name].type == "list":
        return Slot(type="list", separator=found.slots[name].separator)
    marks = (mark for mark in (",", ";", "|", "/", "&", " and ") if any(mark in t for t in found.cells[name]))
    return Slot(type="list", separator=mark) if (mark := next(marks, None)) else Slot()


def _role(name: str) -> str:
    return min(nouns(name) & STAFF - {"staff"}, default="team member")


def _length_unit(name: str, slot: Slot, found: Candidates) -> str | None:
    """Bare numbers are hours if the heading says so, or if they are too small for minutes."""
    if slot.unit or slot.type != "number":
        return slot.unit
    are_small = all(length_in(text) < 10 for text in found.cells[name])
    is_named = re.search(r"\b(hours?|hrs?|h)\b", name_words(name))
    return "h" if is_named or (are_small and "min" not in name_words(name)) else "min"


def _length_notes(task: Task, table: Table, found: Candidates) -> list[str]:
    length = task.schedule and task.schedule.length
    if not length or length not in task.slots:
        return []
    notes = []
    if task.slots[length].unit == "h" and not found.slots[length].unit:
        notes.append(f"The numbers in {length!r} are taken as hours. If they are not, change its `unit`.")
    required = [name for name, slot in task.slots.items() if slot.required]
    if found.kind == "appointments" and len(required) == 1 and _tells_apart(length, task, table):
        notes.append(
            f"Some rows share their {task.name_column!r} and differ in {length!r}. "
            "Give each its own name, so that customers can choose."
        )
    return notes
