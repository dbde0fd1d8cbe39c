"""A task's schedule at work: its calendar at any moment, and its openings in a booking's own terms."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from ..compiled import Array, Record, kernel
from ..index import calendar as c
from ..index.arrays import Index
from ..index.postings import ColumnIndex
from ..spec.schema import MAX_NIGHTS, Schedule, Slot, Task
from ..tables.rows import Rows
from ..tables.values import Value, meaning, normal, spell
from . import slots as s
from .free_times import ANY_RESOURCE, QUERY, clear_query, search_row
from .offerings import Offerings
from .spans import minutes_in
from .timetable import night_periods, start_periods, utc_minutes, wall_minutes

_REBUILT_EVERY = 32  # days


class Claim(NamedTuple):
    """What a booking holds. With no `member`, the row itself is kept busy."""

    row: int
    member: str | None  # its normal name
    start: int
    stop: int
    people: int


class Diary:
    """Raises InputError for a schedule that does not suit the table."""

    def __init__(
        self, task: Task, schedule: Schedule, rows: Rows, columns: Mapping[str, ColumnIndex], zone: str
    ) -> None:
        self.schedule, self._task, self._rows, self._zone = schedule, task, rows, ZoneInfo(zone)
        self._offerings = offerings = Offerings(task, schedule, rows)
        self.members, self.largest_party = offerings.spellings, int(offerings.rows["fits"].max())
        self._notice = minutes_in(schedule.notice, "the schedule's notice", None)
        self.days_ahead = minutes_in(schedule.ahead, "the schedule's ahead", None) // c.DAY_MINUTES
        gap = minutes_in(schedule.gap, "the schedule's gap")
        self.gap = gap - gap % c.DAY_MINUTES * schedule.nights
        column = columns.get(schedule.resource or "")
        self._postings = [column.holding(name)[0] if column else 0 for name in offerings.members]
        self._built: tuple[int, c.Calendar] | None = None

    def index_at(self, index: Index, now: datetime) -> Index:
        """The index as of this moment, with the claims that it has."""
        plan, today = index.plan.copy(), now.toordinal()
        earliest = utc_minutes(now) + self._notice
        if self.schedule.nights:
            earliest = (wall_minutes(now) + self._notice) // c.DAY_MINUTES * c.DAY_MINUTES
        plan["earliest"], plan["last_day"], plan["gap"] = earliest, today + self.days_ahead, self.gap
        return index._replace(
            plan=plan, calendar=self._calendar(today)._replace(claims=index.calendar.claims)
        )

    def bare(self, index: Index) -> Index:
        """The index with no time that can be had, as it is until there is a clock."""
        index.plan["scheduled"] = True
        index.plan["least_nights"] = self._offerings.rows["nights"].min()
        offerings = np.zeros(len(self._offerings.pairs), c.OFFERING)
        return index._replace(calendar=c.Calendar(self._offerings.rows, offerings))

    def _calendar(self, today: int) -> c.Calendar:
        first = today - today % _REBUILT_EVERY
        if not (built := self._built) or built[0] != first:
            days, periods, edges = (
                range(first - 2, first + _REBUILT_EVERY + self.days_ahead + MAX_NIGHTS),
                [],
                {},
            )
            for _, timetable in self._offerings.pairs:
                if timetable not in edges:
                    start = len(periods)
                    is_of_stays = self.schedule.nights
                    periods += (
                        night_periods(timetable, days)
                        if is_of_stays
                        else start_periods(timetable, self._zone, days)
                    )
                    edges[timetable] = start, len(periods)
            offerings = [
                (resource, self._postings[resource] if self.members else 0, *edges[timetable])
                for resource, timetable in self._offerings.pairs
            ]
            arrays = np.array(offerings, c.OFFERING), np.array(periods, c.PERIOD)
            built = self._built = first, c.Calendar(self._offerings.rows, *arrays)
        return built[1]

    def claims(self, earlier: Array, dropped: Collection[str], new: Iterable[tuple[str, Claim]]) -> Array:
        """A calendar's claims without those of the `dropped` bookings, and with new ones, by reference."""
        records = []
        for reference, (row, member, start, stop, people) in new:
            for resource in self._resources(row, member):
                base = resource << c.RESOURCE_SHIFT
                records.append((base + start, base + stop, 0, booking_number(reference), row, people))
        added = np.sort(np.array(records, c.CLAIM), order="start")
        kept = (
            earlier[~np.isin(earlier["booking"], list(map(booking_number, dropped)))] if dropped else earlier
        )
        claims = np.insert(kept, np.searchsorted(kept["start"], added["start"]), added)
        claims["reach"] = np.maximum.accumulate(claims["stop"])
        return claims

    def _resources(self, row: int, member: str | None) -> Iterable[int]:
        """A booking whose member has left the table may be anyone's who now does its row."""
        if member in self._offerings.members:
            return [self._offerings.members[member]]
        first, stop = self._offerings.rows[["first_offering", "stop_offering"]][row].tolist()
        return [resource for resource, _ in self._offerings.pairs[first:stop]] if row >= 0 else []

    def values(self, opening: Record, people: Value | None = None) -> dict[str, Any]:
        """What an opening adds to its row's cells."""
        row, resource, _, stop, day, minute = opening.tolist()
        schedule, nights = self.schedule, stop // c.DAY_MINUTES - day
        when = (
            {s.CHECK_IN: day, s.CHECK_OUT: day + nights} if schedule.nights else {s.DAY: day, s.TIME: minute}
        )
        found: dict[str, Any] = {name: s.spelt_moment(name, number) for name, number in when.items()}
        found |= {s.NIGHTS: nights} if schedule.nights else {}
        if schedule.resource in self._task.shown:
            found[schedule.resource or ""] = self.members[resource]
        if name := schedule.price:
            price = meaning(self._rows.columns[name].cell(row), self._task.slots[name])
            times = nights if schedule.nights else (people and _count(people)) if schedule.places else 1
            if isinstance(price, float) and times:
                total = round(price * times, 2)
                found[s.TOTAL] = int(total) if total.is_integer() else total
        return found

    def opening(self, row: int, values: Mapping[str, Any]) -> tuple[int, ...]:
        """The OPENING that an offer's values stand for. It has ANY_RESOURCE unless they name one."""
        member = normal(spell(values.get(self.schedule.resource or "") or ""))
        resource = self._offerings.members.get(member, ANY_RESOURCE)
        if self.schedule.nights:
            day, last = (date.fromisoformat(values[name]).toordinal() for name in (s.CHECK_IN, s.CHECK_OUT))
            return row, resource, day * c.DAY_MINUTES, last * c.DAY_MINUTES, day, 0
        local = datetime.fromisoformat(f"{values[s.DAY]}T{values[s.TIME]}")
        start, length = (
            utc_minutes(local.replace(tzinfo=self._zone)),
            int(self._offerings.rows["length"][row]),
        )
        return row, resource, start, start + length, *divmod(wall_minutes(local), c.DAY_MINUTES)

    def claim(
        self, index: Index, row: int, values: Mapping[str, Any], moving: str | None = None
    ) -> Claim | None:
        """What a booking with these values would hold, or None if that is not free in the index."""
        _, resource, start, stop, *_ = self.opening(row, values)
        queries, people = np.zeros(1, QUERY), _count(values.get(s.PEOPLE) or 1)
        queries["moving"] = booking_number(moving)
        if not _is_free(queries, index, row, resource, start, stop, people):
            return None
        member = normal(self.members[queries["found"]["resource"][0]]) if self.members else None
        return Claim(row, member, start, stop, people)

    def is_open(self, index: Index, day: int) -> bool:
        return day in index.calendar.periods["day"]


def booking_number(reference: str | None) -> int:
    """What stands for a reference among this process's claims."""
    return hash(reference) | 1 if reference else 0


def _count(value: Value) -> int:
    return int(meaning(value, Slot(type="number")))


@kernel
def _is_free(
    queries: Array, index: Index, row: int, resource: int, start: int, stop: int, people: int
) -> bool:
    query = queries[0]
    clear_query(query)
    query["resource"], query["low"][c.PARTY], query["low"][c.DEPARTURE] = (
        resource,
        people,
        stop // c.DAY_MINUTES,
    )
    return search_row(query, index, row, start, start + 1, True) and query["found"]["stop"] == stop
