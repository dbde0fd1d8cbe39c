"""Which columns could play each part in a schedule, going by their headings and cells."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal

from ..booking.takes import COUNTING, PLACES, WHOLES, nouns
from ..errors import InputError
from ..schedule.hours import to_osm
from ..schedule.spans import minutes_in, times_in
from ..spec.schema import Slot
from ..tables.columns import Table
from ..tables.values import is_currency, name_words
from . import headings
from .schema_inference import sample_of

ScheduledKind = Literal["appointments", "tables", "classes", "stays"]

SERVICES = nouns(
    "service treatment appointment therapy massage lesson subject session package procedure consultation "
    "cut groom job instrument"
)
# Rows that are themselves kept busy.
VENUES = WHOLES | nouns("space studio desk pod bay hall field bike sauna venue facility simulator")
STAFF = nouns(*headings.PROVIDERS, "staff employee technician tech mechanic counsellor counselor osteopath")
STAFF |= nouns("chiropractor podiatrist dietitian adviser advisor esthetician colourist")
_ROWS: dict[ScheduledKind, set[str]] = {
    "appointments": SERVICES,
    "tables": nouns("table booth"),
    "classes": nouns("class course workshop tour trip activity session lesson event experience walk tasting"),
    "stays": WHOLES | nouns("accommodation property site pod yurt hut caravan chalet bungalow"),
}
_LABELS = nouns("name title type kind of the no number id")
_WHO = re.compile(
    r"who(?: .*)?|with|team(?: members?)?|(?:done|offered|performed|provided|available) (?:by|with)"
)
_OF_STAFF = nouns("name member available assigned s")
_PARTY = PLACES - {"bed"} | nouns("sleeps occupancy seating max maximum party group size fits")
_OF_A_PARTY = COUNTING | nouns("per class session tour table room up to limit")
_COUNTS = nouns("units quantity qty count many available inventory stock")
_LENGTHS = nouns("duration length mins minutes min hours hrs time takes lasts")
_ASIDE = nouns("deposit spend cancellation extra supplement cleaning child children kid member concession")
_DAYS = nouns("day date weekday when hours open opening availability available season schedule runs time")
_STARTS = nouns("time start starting begins departs departure sitting session slot from")
_ENDS = nouns("end ends finish finishes until to")
_CLOSED = nouns("off closed holiday unavailable not except break lunch")
_NOT_OPEN = _CLOSED | nouns("close closing check added created updated last")


def length_in(text: str, unit: str | None = "min") -> int:
    """In minutes, as the schedule will read it. Zero if it cannot."""
    with suppress(InputError):
        return minutes_in(text, "a length", unit)
    return 0


def hours_in(text: str) -> str:
    """In OSM's syntax. Empty if the text is not hours."""
    with suppress(InputError):
        return to_osm(text)
    return ""


class Candidates:
    """Each method lists the columns that could play one part, the likeliest first."""

    def __init__(self, table: Table, slots: Mapping[str, Slot], kind: ScheduledKind) -> None:
        """`slots` are as they would be without a schedule."""
        self.kind: ScheduledKind = kind
        samples = {name: sample_of(one) for name, one in table.columns.items() if name not in table.hidden}
        self.cells: dict[str, Counter[str]] = {name: cells for name, cells in samples.items() if cells}
        self.slots = {name: slots[name] for name in self.cells}

    def names(self) -> list[str]:
        """For appointments, a service comes before a place or a person."""
        kinds = [_ROWS[self.kind], set(), *([VENUES, STAFF] if self.kind == "appointments" else [])]
        words = [name for name, slot in self.slots.items() if slot.type in ("text", "number")]
        counts = self.units()
        return [
            name
            for known in kinds
            for name in words
            if name not in counts and self._names_one_of(name, known) and not self.is_list(name)
        ]

    def noun(self, name_column: str) -> str | None:
        known = VENUES if self.kind == "appointments" else _ROWS[self.kind]
        return min(
            nouns(name_column) & known - {"accommodation"}, default=None
        )  # there is no "an accommodation"

    def staff(self) -> list[str]:
        def is_staff(name: str) -> bool:
            said = [word for word in name_words(name).split() if not nouns(word) <= _OF_STAFF]
            return bool(_WHO.fullmatch(name_words(name)) or (said and nouns(said[-1]) <= STAFF))

        return [name for name, slot in self.slots.items() if slot.type in ("text", "list") and is_staff(name)]

    def lengths(self) -> list[str]:
        found = [
            name
            for name in self._headed(_LENGTHS, unless=headings.PRICES | nouns("age notice gap buffer max"))
            if nouns(name) & _LENGTHS != {"min"} or not nouns(name) & (_PARTY | _ASIDE)
            if self._mostly(name, length_in)
        ]
        return found or [name for name in self._numbers() if self.slots[name].unit in ("min", "mins")]

    def parties(self) -> list[str]:
        """How many people a row takes."""
        found = [name for name in self._numbers() if nouns(name) <= _PARTY | _OF_A_PARTY]
        counts = [name for name in found if nouns(name) & _PARTY and not self._is_money(name)]
        # "Max riders", in whatever word the trade has for its customers.
        most = [name for name in self._numbers() if re.fullmatch(r"max(imum)? \w+ers", name_words(name))]
        return [name for name in counts if nouns(name) != {"size"}] or counts or most

    def shortest_stays(self) -> list[str]:
        least, stay = nouns("min minimum shortest"), nouns("night stay")
        return [name for name in self._numbers() if nouns(name) & least and nouns(name) & stay]

    def units(self) -> list[str]:
        things = _ROWS["stays"] | _ROWS["tables"]

        def counts_rows(name: str) -> bool:
            said = nouns(name)
            is_plural = bool(said & things) and any(word.endswith("s") for word in name_words(name).split())
            is_of_rows = said & COUNTING or any(said & nouns(other) for other in self.slots if other != name)
            return said <= COUNTING | things and bool(said & _COUNTS - {"unit"} or (is_plural and is_of_rows))

        return [name for name in self._numbers() if name_words(name) == "units" or counts_rows(name)]

    def prices(self) -> list[str]:
        """Also those whose cells are not numbers, such as "from £40"."""
        aside = _ASIDE | headings.ACCOUNTS | headings.INSIDERS - {"guest", "student"}
        named = self._headed(headings.PRICES - {"ticket"}, unless=aside)
        public = [name for name in self._numbers() if nouns(name) <= nouns(*headings.PUBLIC_MONEY) - aside]
        found = [name for name in named if self.slots[name].type in ("number", "text")]
        found = found or [name for name in public if self._is_money(name)]
        return [name for name in found if self.slots[name].use != "hidden"]  # a total would give it away

    def days(self) -> list[str]:
        """Days without times of day, as in a timetable."""
        dated = [name for name in self._headed(_DAYS, _NOT_OPEN | _ENDS) if self.slots[name].type == "date"]
        return list(dict.fromkeys([name for name in self._open() if name not in self.hours()] + dated))

    def hours(self) -> list[str]:
        return [name for name in self._open() if any(":" in hours_in(text) for text in self.cells[name])]

    def closures(self) -> list[str]:
        """Such as "Day off", which as hours would say the opposite."""
        return [name for name in self._headed(_CLOSED, unless=set()) if self._mostly(name, hours_in)]

    def starts(self) -> list[str]:
        return [name for name in self._headed(_STARTS, _ENDS | _NOT_OPEN) if self._mostly(name, times_in)]

    def ends(self) -> list[str]:
        return [name for name in self._headed(_ENDS, _NOT_OPEN) if self._mostly(name, times_in)]

    def is_list(self, name: str) -> bool:
        return self.slots[name].type == "list" or self._mostly(name, lambda text: "," in text)

    def _names_one_of(self, name: str, known: set[str]) -> bool:
        """With no `known` words, whether the heading is just "Name" or "Title"."""
        said = nouns(name)
        if not known:
            return said in ({"name"}, {"title"})
        last = [word for word in name_words(name).split() if not nouns(word) <= _LABELS][-1:]
        is_measure = self.slots[name].type == "number" and not (
            said <= known | _LABELS and not self.slots[name].unit
        )
        return bool(nouns(*last) & known) and not is_measure and not self._mostly(name, times_in)

    def _open(self) -> list[str]:
        named = self._headed(_DAYS, unless=_NOT_OPEN | _ENDS)
        return [name for name in named if self.slots[name].type != "number" and self._mostly(name, hours_in)]

    def _headed(self, words: set[str] | frozenset[str], unless: set[str] | frozenset[str]) -> list[str]:
        return [name for name in self.slots if nouns(name) & words and not nouns(name) & unless]

    def _numbers(self) -> list[str]:
        return [name for name, slot in self.slots.items() if slot.type == "number"]

    def _is_money(self, name: str) -> bool:
        return is_currency(self.slots[name].unit or "")

    def _mostly(self, name: str, test: Callable[[str], object]) -> bool:
        return (
            sum(count for text, count in self.cells[name].items() if test(text))
            > self.cells[name].total() / 2
        )
