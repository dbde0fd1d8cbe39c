"""A schedule's settings, read for each row of its table."""

import re
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import numpy as np
from opening_hours import OpeningHours, UnknownCountryError  # pyright: ignore[reportAttributeAccessIssue]

from ..errors import InputError, brief, suggest
from ..index.calendar import BOOKABLE, NEVER
from ..spec.schema import Schedule, Slot, Task, listed
from ..tables.rows import Rows
from ..tables.values import items, meaning, normal
from .hours import to_osm
from .slots import ONE_FOR_ALL
from .spans import minutes_in, times_in
from .timetable import Timetable

MAX_OFFERINGS = 20_000  # pairs of a row and a resource
Read = TypeVar("Read")


class Offerings:
    """Raises InputError. Resources are numbered: the members by name, or else the rows."""

    def __init__(self, task: Task, schedule: Schedule, rows: Rows) -> None:
        self._task, self._schedule, self._rows = task, schedule, rows
        self.members: dict[str, int] = {}  # by their normal names
        self.spellings: list[str] = []
        self.pairs: list[tuple[int, Timetable]] = []  # each resource of each row
        self.rows = np.zeros(len(rows), BOOKABLE)
        self._read_pairs()
        s = schedule
        self.rows["length"] = self._each("length", s.length, self._length) if s.length else 0
        self.rows["units"] = self._counts("units", s.units, 1, least=0) * (1 if s.resource else rows.copies)
        self.rows["places"] = self._counts("places", s.places, 0)
        self.rows["fits"] = np.minimum(*(self._counts(n, getattr(s, n), NEVER) for n in ("fits", "places")))
        self.rows["nights"] = self._counts("min_nights", str(s.min_nights), 1) * s.nights
        if s.places:
            self.rows["units"] = 1
        if s.price and (s.price not in task.slots or task.slots[s.price].type != "number"):
            raise InputError(f"the schedule's price is no number slot; {suggest(s.price, task.slots)}")

    def _each(self, what: str, setting: str, read: Callable[[str, str], Read]) -> list[Read]:
        """For each row, from its cell if the setting names a column."""
        if (column := self._rows.columns.get(setting)) is None:
            try:
                return [read(setting, f"the schedule's {what}")] * len(self._rows)
            except InputError as error:
                raise InputError(f"{error}, or name a column") from None
        titles = self._rows.columns[self._task.name_column]
        return [
            read(column.cell(row), f"the {setting} of {brief(titles.cell(row))}")
            for row in range(len(self._rows))
        ]

    def _length(self, text: str, what: str) -> int:
        slot = self._task.slots.get(self._schedule.length or "")
        if not (length := minutes_in(text, what, (slot and slot.unit) or "min")):
            raise InputError(f"{what} is nothing; give it some minutes")
        return length

    def _counts(self, what: str, setting: str | None, usual: int, least: int = 1) -> np.ndarray:
        def count(text: str, what: str) -> int:
            number = meaning(text, Slot(type="number", unit=self._task.slots.get(setting or "", Slot()).unit))
            if isinstance(number, str) or number % 1 or not least <= number <= 1_000_000:
                raise InputError(f"{what} is {brief(text)}; write a whole number from {least} up")
            return int(number)

        return np.array(self._each(what, setting, count) if setting else [usual] * len(self._rows))

    def _read_pairs(self) -> None:
        s, rows, hours_in = self._schedule, self._rows, cache(self._hours)
        if not (every := minutes_in(s.every, "the schedule's every")):
            raise InputError("the schedule's every is nothing; write it like 15 min")
        resources, titles = self._resources(), rows.columns[self._task.name_column]
        if (count := sum(map(len, resources))) > MAX_OFFERINGS:
            raise InputError(
                f"the schedule has {count:,} pairs of a row and a resource; give at most {MAX_OFFERINGS:,}"
            )
        hours = [self._each("hours", one, hours_in) for one in listed(s.hours)]
        starts = [self._each("starts", one, _starts) for one in listed(s.starts)]
        own = {
            normal(name): hours_in(text, f"the hours of {brief(name)}") for name, text in s.own_hours.items()
        }
        known = [*self.spellings, *titles.spellings[1:]]
        if stranger := next((name for name in s.own_hours if normal(name) not in map(normal, known)), None):
            raise InputError(
                f"own_hours has {brief(stranger)}, and the table has not; {suggest(stranger, known)}"
            )
        for row, numbers in enumerate(resources):
            self.rows["first_offering"][row] = len(self.pairs)
            fixed = tuple(sorted({minute for each in starts for minute in each[row]}))
            for number in numbers:
                names = {normal(name) for name in (titles.cell(row), *self.spellings[number : number + 1])}
                open_in = (
                    *(each[row] for each in hours),
                    *(own[name] for name in sorted(names & own.keys())),
                )
                self.pairs.append((number, Timetable(open_in, fixed, every, s.country)))
            self.rows["stop_offering"][row] = len(self.pairs)

    def _resources(self) -> list[list[int]]:
        if not (name := self._schedule.resource):
            return [[row] for row in range(len(self._rows))]
        if name not in self._rows.columns and name != ONE_FOR_ALL:
            raise InputError(f"the schedule's resource is no column; {suggest(name, self._rows.columns)}")
        slot = self._task.slots.get(name, Slot(type="list"))

        def numbers(text: str, what: str) -> list[int]:
            if not (members := items(text, slot) if slot.type == "list" else [text] * bool(text)):
                raise InputError(f"{what} is empty; say who or what it keeps busy")
            if slot.type != "list" and slot.separator in text:
                raise InputError(f"{what} is {brief(text)}; give the column `type: list`")
            for member in members:
                if self.members.setdefault(normal(member), len(self.spellings)) == len(self.spellings):
                    self.spellings.append(member)
            return list(dict.fromkeys(self.members[normal(member)] for member in members))

        return self._each("resource", name, numbers)

    def _hours(self, text: str, what: str) -> str:
        try:
            OpeningHours(hours := to_osm(text), country=self._schedule.country)
        except InputError as error:
            raise InputError(f"in {what}, {error}") from None
        except UnknownCountryError:
            raise InputError("the schedule's country is unknown; give a code such as GB or US") from None
        if re.search(r"\b[PS]H\b", hours) and not self._schedule.country:
            raise InputError(f"{what} name holidays; give the schedule a `country`, such as GB")
        return hours


def _starts(text: str, what: str) -> list[int]:
    if not (minutes := times_in(text)):
        raise InputError(f"{what} is {brief(text)}; write times like 18:00 or 6pm")
    return minutes
