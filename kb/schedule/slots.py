"""The slots that a schedule adds to its task, and what it changes about the columns that it reads."""

from datetime import date

from msgspec.structs import replace

from ..errors import InputError
from ..index import calendar as c
from ..spec.schema import MAX_NIGHTS, Schedule, Slot, Task

DAY, TIME, CHECK_IN, CHECK_OUT, NIGHTS, PEOPLE = "day", "time", "check_in", "check_out", "nights", "people"
TOTAL = "total"  # among the values of an offer, though no slot
ONE_FOR_ALL = "all"  # as the resource: whatever is booked keeps the one person or place busy
AXES = {DAY: c.DAY, TIME: c.TIME, CHECK_IN: c.DAY, CHECK_OUT: c.DEPARTURE, NIGHTS: c.NIGHTS, PEOPLE: c.PARTY}


def spelt_moment(name: str, number: float) -> str:
    """A time from its minutes, or a day from its ordinal, as an offer's values have them."""
    if name == TIME:
        return "{:02}:{:02}".format(*divmod(min(int(number), c.DAY_MINUTES - 1), 60))
    return date.fromordinal(min(max(int(number), 1), date.max.toordinal())).isoformat()


def added_slots(schedule: Schedule) -> dict[str, Slot]:
    party = {PEOPLE: Slot(type="number", kind="party")} if schedule.fits or schedule.places else {}
    if not schedule.nights:
        return party | {DAY: Slot(type="date", care=0.95, required=True), TIME: Slot(type="time", care=0.85)}
    least = schedule.min_nights if isinstance(schedule.min_nights, int) else 1
    return party | {
        CHECK_IN: Slot(type="date", label="check-in", care=1, required=True),
        CHECK_OUT: Slot(type="date", label="check-out", care=1, required=True),
        NIGHTS: Slot(type="number", whole=True, min=least, max=MAX_NIGHTS, care=0),
    }


def axes_of(task: Task) -> dict[str, int]:
    """The slots whose wishes the calendar has to meet."""
    if not (schedule := task.schedule):
        return {}
    members = {schedule.resource: c.MEMBER} if schedule.resource in task.slots and schedule.resource else {}
    return {name: AXES[name] for name in added_slots(schedule)} | members


def with_schedule(task: Task) -> Task:
    """The task with the added slots among its details, where the owner may word them. Raises InputError."""
    if not (schedule := task.schedule):
        return task
    _check(task, schedule)
    details, slots = {}, dict(task.slots)
    for name, usual in added_slots(schedule).items():
        if name in slots:
            raise InputError(
                f"the schedule adds a slot {name!r}; take the column of that name out of `slots`"
            )
        own = task.details.get(name, Slot())
        given = {field: value for field in own.__struct_fields__ if (value := getattr(own, field))}
        details[name] = replace(usual, **given | {"type": usual.type})
    # A party of three wants a table that fits it, and not one with three seats.
    for name in (name for name in task.slots if name in (schedule.fits, schedule.places, schedule.units)):
        is_hidden = name == schedule.units or slots[name].use == "hidden"
        slots[name] = replace(slots[name], use="hidden" if is_hidden else "show")
    if not any(slot.use == "search" for slot in slots.values()):
        slots[task.name_column] = replace(slots[task.name_column], use="search")
    return replace(task, slots=slots, details=details | task.details | details)


def _check(task: Task, schedule: Schedule) -> None:
    s = schedule
    for is_wrong, remedy in (
        (task.stock or task.takes or task.expires, "remove the task's stock, takes and expires"),
        (task.finds or task.goals, "remove the task's goals, lookup and ending"),
        (s.nights and (s.length or s.starts or s.places), "a stay has no length, starts or places"),
        (not s.nights and s.min_nights != 1, "min_nights goes with `nights: true`"),
        (not (s.nights or s.hours or s.starts), "give it `hours` or `starts`, or `nights: true`"),
        (not (s.nights or s.length), "give it a `length`, such as 45 min or a column's name"),
        (s.units and (s.resource or s.places), "`units` does not go with `resource` or `places`"),
        (TOTAL in task.slots | task.details and s.price, f"it adds {TOTAL!r}, so rename that slot"),
    ):
        if is_wrong:
            raise InputError(f"the schedule cannot be used; {remedy}")
