"""When a row's day has passed: the columns that say so, and each row's last moment."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..errors import InputError, suggest
from ..spec.schema import Slot, Task, listed
from ..tables.columns import Column
from ..tables.values import meaning
from .takes import OCCASIONS, nouns

Moments: TypeAlias = NDArray[np.float64]  # days since the year 1, as `meaning` gives for a date

NEVER = "never"
MINUTE = 1 / 1440
_PLAIN = nouns(
    "date dates day time datetime when at on of the and local utc scheduled dt datum fecha uhrzeit heure hora"
)
_STARTS = OCCASIONS | nouns(
    "start starts starting begin begins depart departs departure departing dep leave leaves outbound travel "
    "appointment slot booking visit viewing kickoff kick off pickup pick up check checkin in arrival arrive "
    "stay night meeting exam race fixture dinner lunch showtime curtain play game festival exhibition camp "
    "term retreat seminar webinar training lecture journey sail"
)
_ENDS = nouns("end ends ending finish finishes until till to through thru close closes closing deadline")
_LIMITS = nouns(
    "expires expiry expiration valid available offer sale sales book apply best use by before last"
)
_DEADLINES = nouns("expires expiry expiration by before last")
_FROM = nouns("from open opens opening available valid")
_LATER = _ENDS | nouns("arrival arrive arrives return out checkout drop dropoff")
_CHECKING_IN = {"in", "checkin"}  # guests check in from a time, not by it
# These last a while, and can be joined on any day of it.
_SPANS = nouns("exhibitions exhibits festivals fairs markets offers deals promotions sales passes seasons")
_HISTORY_DAYS = 730


def moment_of(now: datetime) -> float:
    """Half a minute early, so that a time has passed only once its minute is over."""
    return now.toordinal() + (now.hour * 60 + now.minute - 0.5) * MINUTE


def expiry_columns(task: Task, columns: Mapping[str, Column], written: date) -> tuple[str, ...]:
    """The column of a row's day, and that of its time if there is one. Raises InputError.

    Days are judged as of when the table was `written`, so that a table does not become a record of the
    past, whose rows never expire, just because its last day goes by.
    """
    if task.expires is not None:
        return _as_written(listed(task.expires), task, columns)
    if task.finds or not (name := _day_column(task, columns)):
        return ()
    days = _values(columns[name], task.slots[name], "date")
    days, time = days[~np.isnan(days)], _time_column(task, columns, name)
    is_history = not time and nouns(name) <= _PLAIN and np.median(days) < written.toordinal() - _HISTORY_DAYS
    return () if is_history or days.max() < written.toordinal() else (name, *time)


def last_moments(names: tuple[str, ...], task: Task, columns: Mapping[str, Column]) -> Moments:
    """For each row. A day with no time lasts to its end, and a row with no readable day for ever."""
    days = _days(columns[names[0]], task.slots.get(names[0], Slot()))
    minutes = _values(columns[names[1]], task.slots.get(names[1], Slot()), "time") if names[1:] else np.nan
    moments = np.where(days % 1 > 0, days, days + np.nan_to_num(minutes, nan=1439) * MINUTE)
    return np.nan_to_num(moments, nan=np.inf)


def time_for(day: str, times: Iterable[str], days: Iterable[str]) -> str | None:
    """Which of the `times` is on this one of the `days`, as `pickup_time` is on `pickup_date`."""

    def closeness(time: str, day: str) -> tuple[int, bool]:
        said, other = nouns(time), nouns(day)
        return len((said & other) - _PLAIN), bool(said & _LATER) == bool(other & _LATER)

    days = list(days)
    own = [time for time in times if max(days, key=lambda one: closeness(time, one)) == day]
    return max(own, key=lambda time: closeness(time, day), default=None)


def start_times(task: Task) -> list[str]:
    """The shown columns that say at what time a row starts, on whichever day it is booked for."""
    timed = [name for name, slot in task.slots.items() if slot.type == "time" and slot.use != "hidden"]
    return [name for name in timed if nouns(name) - _PLAIN <= _STARTS - _LATER - _CHECKING_IN]


def _as_written(names: tuple[str, ...], task: Task, columns: Mapping[str, Column]) -> tuple[str, ...]:
    if names == (NEVER,):
        return ()
    if not 1 <= len(names) <= 2 or task.finds:
        raise InputError("`expires` takes a booking task's date column, [its date, its time] or never")
    for name, kind in zip(names, ("date", "time"), strict=False):
        if name not in columns:
            raise InputError(f"`expires` names no column {name!r}; {suggest(name, [*columns, NEVER])}")
        if columns[name].codes.any() and not _holds(columns[name], task.slots.get(name, Slot()), kind):
            raise InputError(f"`expires` needs {kind}s in {name!r}; give it `type: {kind}`, or name another")
    return names


def _day_column(task: Task, columns: Mapping[str, Column]) -> str | None:
    """The start, unless the row can be had on any day up to its end."""
    dated = _named(task, columns, "date", _STARTS | _ENDS | _LIMITS | _FROM)
    ends = [n for n, said in dated.items() if said & _ENDS or (said & _DEADLINES and said <= _LIMITS)]
    starts = [n for n, said in dated.items() if n not in ends and said <= _STARTS]
    starts.sort(key=lambda name: (bool(dated[name] & _LATER), not dated[name]))
    is_span = nouns(task.noun, task.name, task.name_column, *starts) & _SPANS
    is_day_asked = any(slot.type == "date" and not slot.past for slot in task.details.values())
    return next(iter(ends + starts if is_span or is_day_asked else starts + ends), None)


def _time_column(task: Task, columns: Mapping[str, Column], day: str) -> tuple[str, ...]:
    is_end = bool(nouns(day) & (_ENDS | _DEADLINES))
    timed = _named(task, columns, "time", _STARTS | _ENDS | {"from"})
    fitting = [n for n, said in timed.items() if bool(said & _LATER) == is_end and not said & _CHECKING_IN]
    return tuple(filter(None, [time_for(day, fitting, [day])]))


def _named(task: Task, columns: Mapping[str, Column], kind: str, known: set[str]) -> dict[str, set[str]]:
    """The columns of a kind that have only known words in their label or name, each with those words."""
    found = {}
    for name, slot in task.slots.items():
        is_typed = slot.type == kind or (slot.type == "text" and slot.use != "hidden")
        said = [nouns(one) - _PLAIN for one in (slot.label, name) if one]
        said = [one for one in said if one <= known | nouns(task.noun)]
        if is_typed and said and name in columns and _holds(columns[name], slot, kind):
            found[name] = said[0] & known
    return found


def _holds(column: Column, slot: Slot, kind: str) -> bool:
    reader = replace(slot, type=kind)
    return any(isinstance(meaning(text, reader), float) for text in column.spellings[1:200])


def _days(column: Column, slot: Slot) -> Moments:
    """A day with no year, such as "2 Jan", is the one nearest to the column's other days."""
    days = _values(column, slot, "date")
    if not (is_unread := np.isnan(days)).any() or is_unread.all():
        return days
    usual, unread = np.nanmedian(days), column.only(is_unread)
    years = [date.fromordinal(int(usual)).year + shift for shift in (-1, 0, 1)]
    dated = (unread.respelt(_in_year(text, year) for text in unread.spellings) for year in years)
    readings = np.array([_values(one, slot, "date") for one in dated])
    nearest = np.nan_to_num(abs(readings - usual), nan=np.inf).argmin(0)
    days[is_unread] = readings[nearest, np.arange(len(nearest))]
    return days


def _in_year(text: str, year: int) -> str:
    return text and f"{text}{'/' if '/' in text else ' '}{year}"


def _values(column: Column, slot: Slot, kind: str) -> Moments:
    reader = replace(slot, type=kind)
    meanings = (meaning(text, reader) for text in column.spellings)
    return np.array([np.nan if isinstance(one, str) else one for one in meanings])[column.codes]
