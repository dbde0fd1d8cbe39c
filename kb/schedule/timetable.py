"""From opening hours, which go by the clock on the wall, to the moments at which a booking can start."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

from opening_hours import OpeningHours, State

from ..index.calendar import DAY_MINUTES

Interval: TypeAlias = tuple[int, int]  # in minutes since the year 1, by the wall clock
Period: TypeAlias = tuple[int, int, int, int, int, int]  # as PERIOD


class Timetable(NamedTuple):
    hours: tuple[str, ...]  # in OpenStreetMap's syntax; all must be open
    starts: tuple[int, ...]  # minutes after midnight, if they are fixed
    every: int
    country: str | None


def wall_minutes(moment: datetime) -> int:
    return moment.toordinal() * DAY_MINUTES + moment.hour * 60 + moment.minute


def utc_minutes(moment: datetime) -> int:
    return wall_minutes(moment.astimezone(UTC))


def start_periods(timetable: Timetable, zone: ZoneInfo, days: range) -> Iterator[Period]:
    """A time that the clocks skip is no start, and one that they repeat is a start the first time."""
    every = timetable.every
    for opens, closes in _open(timetable, days):
        end = min(_moments(closes, zone))
        for day in range(opens // DAY_MINUTES, (closes - 1) // DAY_MINUTES + 1):
            midnight = day * DAY_MINUTES
            first, stop = max(opens, midnight), min(closes, midnight + DAY_MINUTES)
            first += (opens - first) % every if closes - opens <= DAY_MINUTES else 0
            if not timetable.starts and (offset := _steady_offset(day, zone)) is not None:
                yield from [(first - offset, stop - offset, every, end, day, first - midnight)] * (
                    first < stop
                )
                continue
            fixed = [midnight + minute for minute in timetable.starts]
            for start in (one for one in fixed or range(first, stop, every) if opens <= one < stop):
                moment, repeated = _moments(start, zone)
                yield from [(moment, moment + 1, 1, end, day, start - midnight)] * (moment <= repeated)


def night_periods(timetable: Timetable, days: range) -> Iterator[Period]:
    """A stay counts whole days, so it knows no time zone. Each of its nights is on an open day."""
    open_days = {
        day
        for opens, closes in _open(timetable, days)
        for day in range(opens // DAY_MINUTES, (closes - 1) // DAY_MINUTES + 1)
    }
    closing = {}
    for day in sorted(open_days, reverse=True):
        closing[day] = closing.get(day + 1, day + 1)
    for day, closed in sorted(closing.items()):
        yield day * DAY_MINUTES, day * DAY_MINUTES + 1, 1, closed * DAY_MINUTES, day, 0


def _open(timetable: Timetable, days: range) -> Sequence[Interval]:
    always = [(days.start * DAY_MINUTES, days.stop * DAY_MINUTES)]
    return reduce(_common, (_intervals(hours, timetable.country, days) for hours in timetable.hours), always)


@lru_cache(64)
def _intervals(hours: str, country: str | None, days: range) -> list[Interval]:
    first, stop = datetime.fromordinal(days.start), datetime.fromordinal(days.stop)
    found: list[Interval] = []
    for opens, closes, state, _ in OpeningHours(hours, country=country).intervals(first, stop):
        if state == State.OPEN:
            goes_on = found and found[-1][1] == wall_minutes(opens)  # only its comment has changed
            found.append((found.pop()[0] if goes_on else wall_minutes(opens), wall_minutes(closes or stop)))
    return found


def _common(ones: Sequence[Interval], others: Sequence[Interval]) -> list[Interval]:
    found, place = [], 0
    for start, stop in ones:
        while place < len(others) and others[place][0] < stop:
            found.append((max(start, others[place][0]), min(stop, others[place][1])))
            if others[place][1] > stop:
                break
            place += 1
    return [(start, stop) for start, stop in found if start < stop]


@lru_cache(4096)
def _moments(wall: int, zone: ZoneInfo) -> tuple[int, int]:
    """By the offsets before and after a change of the clocks. The first is later if they skip the time."""
    local = (datetime.min + timedelta(minutes=wall - DAY_MINUTES)).replace(tzinfo=zone)
    return utc_minutes(local), utc_minutes(local.replace(fold=1))


def _steady_offset(day: int, zone: ZoneInfo) -> int | None:
    ends = (day * DAY_MINUTES, (day + 1) * DAY_MINUTES)
    offsets = {wall - moment for wall in ends for moment in _moments(wall, zone)}
    return offsets.pop() if len(offsets) == 1 else None
