"""What `init` makes of columns that say whether a row can be had, and how many of it."""

import re
from datetime import date

from msgspec.structs import replace

from ..booking.bookable import is_bookable
from ..booking.details import with_kinds
from ..booking.expiry import expiry_columns
from ..booking.takes import COUNTING, OCCASIONS, PEOPLE, PLACES, UNKNOWN, WHOLES, nouns, takes_of
from ..spec.schema import Task, as_setting, listed
from ..tables.columns import Table
from ..tables.rows import stock_counts
from ..tables.values import name_words, normal

_REMAINING = nouns("left available availability avail remaining stock inventory hand")
_ORDERED = nouns("quantity qty")
_THINGS = PLACES | WHOLES | nouns("items copies pieces slots")
_ROOM_TYPES = re.compile(r"\b(sleeps|per night|nightly|room (type|name))\b")
_HOMES = re.compile(r"\b(bed ?rooms?|bath ?rooms?|baths|sq ?(m|ft)|rent)\b")
_ON_OFFER = re.compile(r"(is )?(in ?stock|available|availability|bookable|for sale|active)")
_TAKEN = re.compile(
    r"(is )?(sold ?out|sold|out of stock|(fully )?booked|unavailable|discontinued|cancell?ed)"
)
_OFF = re.compile(
    r"(is )?(off( sick| sale)?|full|closed|taken|reserved|blocked|withdrawn|postponed|suspended|paused"
    r"|on hold|inactive|archived|retired|hidden|broken|out of (order|service|action)|not available)"
)
_STATUS = re.compile(r"(\w+ )?(status|availability)|stock|in stock|available")
_GONE = re.compile(
    rf"\b({_TAKEN.pattern}|not?|none|reserved|(?<!to )let|rented|withdrawn|full|closed|postponed"
    r"|from|soon|inactive)\b"
)
_OPEN = re.compile(
    r"\b(yes|available|open|running|active|live|published|bookable|free|vacant|confirmed|scheduled"
    r"|going ahead|on sale|for sale|for rent|to let|in ?stock|low|limited|few|left|spaces|places|new|reduced"
    r"|ready|on time)\b"
)
_UNNAMEABLE = re.compile(r"[<>=!|'\"]")  # in a condition
_HOLDER = re.compile(r"(booked|reserved|taken|held|hired|rented|sold|let) (by|to|for|out to)")
_CLIENT = re.compile(r"(client|customer|patient|guest|pupil|student|member)( name)?")
# A row with one of these and a time is somebody's appointment.
_ONE_TO_ONE = nouns(
    "appointments slots treatments barber beautician clinician dentist doctor groomer hairdresser hygienist "
    "masseur optician physio physiotherapist practitioner stylist therapist vet"
)


def with_availability(task: Task, table: Table, wished: set[str], today: date) -> tuple[Task, list[str]]:
    """The task with `expires`, `stock`, `takes` and `bookable`, and notes. Goals search `wished` columns."""
    notes = []
    if expires := expiry_columns(task, table.columns, today):
        task = replace(task, expires=as_setting(expires))
        moment = " at ".join(map(repr, expires))
        notes.append(f"A row is offered until its {moment} has passed. `expires: never` lifts that.")
    counts = [name for name in task.slots if name not in wished and _counts_stock(name, task)]
    counts.sort(key=lambda name: not nouns(name) & _REMAINING)
    holders = [name for name in task.slots if _names_holders(name, task, table)]
    if counts and task.slots[counts[0]].decimal != "unknown" and _are_whole(counts[0], task, table):
        task = _with_stock(task, counts[0])
    if task.stock:
        notes.append(f"{task.stock!r} is the stock: no more is booked. If it is not, remove `stock`.")
    elif not counts and (holders or _are_appointments(task, table)):
        task = replace(task, stock="1")
        notes.append("Each row can be booked once. If more often, change or remove `stock`.")
    if task.takes == UNKNOWN:
        numbers = " or ".join(name for name, slot in task.details.items() if slot.type == "number")
        notes.append(f"Set `takes` to 1 or {numbers}: a booking could take either from {task.stock!r}.")
    # A count like "FULL" takes its row off, so that the stock of the others can be kept.
    is_counted = task.stock in counts and stock_counts(table.columns[counts[0]], task).min() >= 0
    found = {
        name: f"{name} = empty" if name in holders else _condition(name, task, table, [name] == counts[:1])
        for name in task.slots
        if not (name == task.stock and is_counted)
    }
    task, left_out = _with_bookable(task, table, found, today)
    return task, notes + left_out


def with_statuses(task: Task, table: Table, today: date) -> tuple[Task, list[str]]:
    """The task with `bookable` alone, for one whose schedule does the counting."""
    found = {name: _condition(name, task, table, is_count=False) for name in task.slots}
    return _with_bookable(task, table, found, today)


def _with_bookable(
    task: Task, table: Table, found: dict[str, str | None], today: date
) -> tuple[Task, list[str]]:
    """`found` has each column's condition. They are dropped if no row meets them."""
    bookable = tuple(one for name, one in found.items() if one and not _UNNAMEABLE.search(name))
    if not (bookable and (kept := is_bookable(table, replace(task, bookable=bookable), today)).any()):
        return task, []
    conditions, left_out = " and ".join(bookable), (~kept).sum()
    note = f"Only rows with {conditions} are offered, which leaves out {left_out}. See `bookable`."
    return replace(task, bookable=bookable), [note]


def _are_whole(name: str, task: Task, table: Table) -> bool:
    """Whether every cell is a count, or else can be left out by a condition."""
    uncounted = stock_counts(table.columns[name], replace(task, stock=name)) < 0
    if not uncounted.any() or _UNNAMEABLE.search(name):
        return not uncounted.any()
    kept = is_bookable(table, replace(task, bookable=(f"{name} > 0",)), date.min)
    return bool(kept.any() and not (kept & uncounted).any())


def _names_holders(name: str, task: Task, table: Table) -> bool:
    """Whether the column says who has a row, and is empty while nobody has."""
    said, slot, column = name_words(name), task.slots[name], table.columns[name]
    is_named = _HOLDER.fullmatch(said) or (task.expires and _CLIENT.fullmatch(said))
    return bool(is_named) and slot.type == "text" and bool(column.blanks(slot)[column.codes].any())


def _are_appointments(task: Task, table: Table) -> bool:
    is_timed = len(listed(task.expires or ())) == 2
    is_shared = nouns(task.noun, task.name, task.name_column) & OCCASIONS
    return is_timed and not is_shared and bool(nouns(task.name, *table.columns) & _ONE_TO_ONE)


def _counts_stock(name: str, task: Task) -> bool:
    """A car's `seats` and a flat's `rooms` describe it. Those of a gig and of a hotel run out."""
    said, slot = nouns(name), task.slots[name]
    things = said - COUNTING
    if slot.type != "number" or slot.unit or name in (task.name_column, task.key):
        return False
    if not things <= _THINGS | nouns(task.noun) or "parking" in things:
        return False
    if said & (_REMAINING | _ORDERED) or (things and "free" in said):
        return "max" not in said
    columns = [name_words(other) for other in task.slots]
    if things & (PLACES - PEOPLE - {"bed", "berth"}):
        is_occasion = task.expires or nouns(task.noun, task.name, task.name_column) & OCCASIONS
        return bool(is_occasion or things & nouns("tickets places spots"))
    is_room_type = any(map(_ROOM_TYPES.search, columns)) and not any(map(_HOMES.search, columns))
    return is_room_type and things in ({"unit"}, {"room"})


def _with_stock(task: Task, name: str) -> Task:
    slots = task.slots | {name: replace(task.slots[name], use="hidden")}
    if not any(slot.use == "search" for slot in slots.values()):
        return task
    task = replace(task, stock=name, slots=slots)
    takes = takes_of(with_kinds(task))
    return replace(task, takes=as_setting(takes.details) if takes.is_sure else UNKNOWN)


def _condition(name: str, task: Task, table: Table, is_count: bool) -> str | None:
    """The condition that leaves out the rows that this column says are gone, now or after an edit."""
    said, slot, cells = name_words(name), task.slots[name], table.columns[name].spellings
    if is_count:
        return f"{name} > 0" if slot.decimal != "unknown" else None
    # Conditions say what may be booked, so that a word which the owner thinks of later takes a row off.
    if slot.type == "yes/no" and any(kind.fullmatch(said) for kind in (_ON_OFFER, _TAKEN, _OFF)):
        allowed = ["yes" if _ON_OFFER.fullmatch(said) else "no"]
    elif slot.type == "text" and _STATUS.fullmatch(said):
        allowed = _open_statuses({normal(text) for text in cells[1:] if "|" not in text})
    else:
        return None
    return f"{name} = {' | '.join([*allowed, 'empty'])}" if allowed else None


def _open_statuses(statuses: set[str]) -> list[str]:
    """Nothing, if the column says neither that a row can be had nor that it is gone."""
    others = sorted(status for status in statuses if not _GONE.search(name_words(status)))
    vouched = [status for status in others if _OPEN.search(name_words(status))]
    return vouched or (others if len(others) < len(statuses) else [])
