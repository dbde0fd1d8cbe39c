"""The `schedule` that `init` writes, from the table's columns and what the owner said."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..booking.takes import nouns
from ..errors import InputError, brief
from ..schedule.hours import to_osm
from ..schedule.slots import ONE_FOR_ALL, TIME, spelt_moment
from ..schedule.spans import times_in
from ..spec.schema import Schedule, as_setting
from ..tables.columns import Table
from ..tables.values import name_words, spell
from .schedule_columns import STAFF, VENUES, Candidates, ScheduledKind, hours_in, length_in

_USUAL_HOURS = {"appointments": "Mon-Fri 9am-5pm", "tables": "daily 12pm-10pm", "classes": "daily 10am-4pm"}
_USUAL_LENGTH = {"appointments": "60 min", "tables": "2 h", "classes": "60 min"}
_USUAL_PLACES = "10"
_ONCE = "12 h"  # as `every`, it leaves only the start of each opening
_NOT_PER_BOOKING = {
    "appointments": r"\b(hour|hourly|hr|day|month|monthly|person|head|pp)\b",
    "tables": r"\b(hour|hourly|hr|person|head|pp)\b",
    "classes": r"\b(hour|hourly|hr|group|term|month|monthly)\b",
    "stays": r"\b(week|weekly|month|monthly|person|head|adult|pp|pppn)\b",
}


@dataclass(frozen=True, kw_only=True)
class Timing:
    """What the owner says that the table may not, as typed. Raises InputError if it cannot be read."""

    hours: str | None = None
    starts: str | None = None
    length: str | None = None

    def settings(self) -> dict[str, Any]:
        given: dict[str, Any] = {}
        if self.hours is not None:
            to_osm(self.hours)
            given["hours"] = self.hours
        if self.starts is not None:
            if not (times := times_in(self.starts)):
                raise InputError(
                    f"cannot read the starts {brief(self.starts)}; write them like '18:00, 8:30pm'"
                )
            given["starts"] = tuple(spelt_moment(TIME, time) for time in sorted(set(times)))
        if self.length is not None:
            if not (minutes := length_in(self.length, None)):
                raise InputError(
                    f"cannot read the length {brief(self.length)}; write it like '90 min' or '2 h'"
                )
            given["length"] = _span(minutes)
        return given


class Plan:
    """Works out a schedule's `settings`. Those in `assumed` are usual values that nothing vouches for."""

    def __init__(self, table: Table, found: Candidates, name_column: str, timing: Timing) -> None:
        self._table, self._found, self._name_column = table, found, name_column
        self.kind: ScheduledKind = found.kind
        self.settings = timing.settings()
        self.assumed: set[str] = set()
        self.notes: list[str] = []
        if self.kind == "stays" and self.settings.keys() - {"hours"}:
            raise InputError("stays are booked by the night; leave out --starts and --length")
        self._plan_hours()
        if self.kind == "stays":
            self.settings["nights"] = True
            if least := self._pick("min_nights", found.shortest_stays()):
                self.settings["min_nights"] = least
                self._check_cells(least, str.strip, "2")
        else:
            self._plan_length()
        if self.kind == "appointments":
            self._plan_resource()
        self._plan_party()
        self._plan_price()

    @property
    def schedule(self) -> Schedule:
        return Schedule(**self.settings)

    @property
    def books_the_row(self) -> bool:
        """Whether a row is a place or a person to be kept busy, and not something that is done."""
        if self.kind == "appointments":
            return self.settings.get("resource", self._name_column) == self._name_column
        return self.kind != "classes"

    def _pick(self, setting: str, columns: list[str]) -> str | None:
        columns = [name for name in columns if name != self._name_column]
        if len(columns) > 1:
            others = " or ".join(map(repr, columns[1:]))
            self.notes.append(f"Check `{setting}`: it is {columns[0]!r}, but could be {others}.")
        return next(iter(columns), None)

    def _assume(self, setting: str, value: str, subject: str) -> None:
        self.settings[setting] = value
        self.assumed.add(setting)
        self.notes.append(f"Set `{setting}`: nothing says {subject}, so {value!r} is only a guess.")

    def _check_cells(self, name: str | None, reads: Callable[[str], object], example: str) -> None:
        if name is None:
            return
        column = self._table.columns[name]
        if unread := [text for text in self._found.cells[name] if not reads(text)]:
            self.notes.append(f"Mend {brief(unread[0])} in the column {name!r}: write it like {example!r}.")
        if empty := int(column.counts()[0]):
            self.notes.append(
                f"Fill in {name!r}, which the schedule needs: {empty:,} of its cells are empty."
            )

    def _plan_hours(self) -> None:
        found, given = self._found, self.settings.pop("hours", None)
        days, hours = self._pick("hours", found.days()), self._pick("hours", found.hours())
        self._check_cells(
            days, hours_in, "2027-03-08" if days and found.slots[days].type == "date" else "Mon, Wed"
        )
        self._check_cells(hours, hours_in, "Mon-Fri 9am-5pm")
        for name in found.closures():
            self.notes.append(
                f"The schedule does not use {name!r}. Put those times in `hours` or `own_hours`."
            )
        if given:
            self.notes.append(f"The hours are read as {to_osm(given)!r}.")
        if self.kind != "stays" and "starts" not in self.settings:
            if starts := self._pick("starts", found.starts()):
                self.settings["starts"] = starts
                self._check_cells(starts, times_in, "18:00")
            elif not (given or hours):
                usual = _USUAL_HOURS[self.kind]
                self._assume("hours", usual.split()[-1] if days else usual, "when you are open")
                given = self.settings["hours"]
        if texts := tuple(filter(None, (days, hours, given))):
            self.settings["hours"] = as_setting(texts)
        elif self.kind != "stays":
            self.notes.append("Every day can be booked. If you close on some, set `hours`.")
        if self.kind != "stays" and "starts" not in self.settings:
            usual = "1 h" if self.kind == "classes" else "15 min" if self.kind == "appointments" else "30 min"
            self.settings["every"] = _ONCE if self._timetabled_lengths() else usual

    def _plan_length(self) -> None:
        if "length" in self.settings:
            return
        if column := self._pick("length", self._found.lengths()):
            self.settings["length"] = column
            self._check_cells(column, length_in, "45 min")
        elif lengths := self._timetabled_lengths():
            # A start must fit in its hours, whereas a column of starts leaves the end free.
            self.settings["length"] = _span(max(lengths) if "starts" in self.settings else min(lengths))
            if len(lengths) > 1:
                self.notes.append(
                    f"Rows differ in length, but `length` is {self.settings['length']} for all. "
                    "Add a column of lengths and name it there."
                )
        else:
            self._assume("length", _USUAL_LENGTH[self.kind], "how long a booking lasts")

    def _timetabled_lengths(self) -> set[int]:
        """Of classes that give their start and their end, in two columns or as "18:00-19:00"."""
        found, columns = self._found, self._table.columns
        if self.kind != "classes":
            return set()
        if (starts := found.starts()) and (ends := found.ends()):
            start, end = columns[starts[0]], columns[ends[0]]
            codes = set(zip(start.codes.tolist(), end.codes.tolist(), strict=True))
            pairs = [(start.spellings[a], end.spellings[b]) for a, b in codes]
        else:
            names = [name for name in found.hours() if not nouns(name) & nouns("hours open opening")]
            texts = (hours_in(text) for name in names[:1] for text in found.cells[name])
            pairs = [pair for text in texts for pair in re.findall(r"(\d+:\d\d)-(\d+:\d\d)", text)]
        times = (times_in(first) + times_in(last) for first, last in pairs)
        return {(pair[1] - pair[0]) % 1440 for pair in times if len(pair) == 2} - {0}

    def _plan_resource(self) -> None:
        name, column = self._name_column, self._table.columns[self._name_column]
        if staff := self._pick("resource", self._found.staff()):
            self.settings["resource"] = staff
            vague = re.compile(r"\b(any|anyone|all|everyone|either|both)\b|,.*(&|/| and )", re.IGNORECASE)
            self._check_cells(staff, lambda text: not vague.search(text), "Maya, Tom, Priya")
        elif not nouns(name) & (VENUES | STAFF) and not self._found.parties():
            self.settings["resource"] = ONE_FOR_ALL
            self.notes.append(
                "No column names your staff, so no two bookings may overlap (`resource: all`). If several "
                "people work at once, list them in a column and name it there. If each row is itself a "
                "person or a place, remove `resource`."
            )
        elif column.counts()[1:].max() > 1:
            self.settings["resource"] = name  # it has several rows, and can serve only one at a time

    def _plan_party(self) -> None:
        if self.kind == "classes":
            if places := self._pick("places", self._found.parties()):
                self.settings["places"] = places
                self._check_cells(places, str.strip, "12")
            else:
                self._assume("places", _USUAL_PLACES, "how many people share a start")
        elif self.books_the_row:
            if fits := self._pick("fits", self._found.parties()):
                self.settings["fits"] = fits
                self._check_cells(fits, str.strip, "4")
            elif self.kind != "appointments":
                self.notes.append(
                    "Set `fits`: no column of plain numbers says how many people a row takes, "
                    "so the size of a party is not checked."
                )
            if "resource" not in self.settings and (units := self._pick("units", self._found.units())):
                self.settings["units"] = units
                self._check_cells(units, str.isdigit, "2")

    def _plan_price(self) -> None:
        if not (price := self._pick("price", self._found.prices())):
            return
        said = name_words(f"{price} {self._found.slots[price].unit or ''}".replace("/", " "))
        if self.settings.get("length") == "1 h":
            said = re.sub(r"\b(hour|hourly|hr)\b", "", said)
        if self._found.slots[price].type != "number":
            self.notes.append(
                f"No total is given, since {price!r} is not all numbers. Mend it and set `price`."
            )
        elif re.search(_NOT_PER_BOOKING[self.kind], said):
            each = {"stays": "a night", "classes": "a person"}.get(self.kind, "a booking")
            self.notes.append(
                f"No total is given, since {price!r} may not be for {each}. If it is, set `price`."
            )
        else:
            self.settings["price"] = price


def _span(minutes: float) -> str:
    return f"{spell(minutes)} min" if minutes % 60 else f"{spell(minutes / 60)} h"
