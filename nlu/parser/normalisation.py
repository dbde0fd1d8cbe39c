"""From the words for an amount, a day or a time to constraints on a slot. The grammar reads them whole."""

from collections.abc import Mapping
from copy import copy
from datetime import date, datetime
from functools import cached_property
from itertools import product
from typing import Any, cast

import numpy as np
from dateutil.relativedelta import relativedelta

from ...kb.schedule.slots import CHECK_IN, CHECK_OUT, TIME
from ...kb.spec.schema import Op
from ...kb.tables.values import CURRENCIES, Value
from ..ontology.lexicon import Lexicon
from ..ontology.slot_profiles import Profile
from ..quantities.reading import Frame, Interval, Reading, read
from ..text.tokens import WORDS
from .linking import Link, Linker
from .message import Message
from .network import shipped

_BOUNDS = ("<", "<=", ">", ">=")
_LIMITS = ("capacity", "maximum", "minimum")  # topics of columns that a user's own number must be within
_ROUNDED = 0.8  # the confidence in "around 1995"; the soft lookup widens a doubtful number
_CLEARLY = 0.1  # more like an end than the other label is
_DOLLARS = ("AUD", "CAD", "NZD", "SGD", "HKD", "MXN")


class Normaliser:
    def __init__(self, lexicon: Lexicon, linker: Linker) -> None:
        self._profiles, self._domain, self._linker = lexicon.profiles, lexicon.domain, linker

    @cached_property
    def starts(self) -> dict[str, str]:
        """For a day, a time or a name that ends something, such as a check-out, the slot that starts it."""
        if self._domain.diary:
            return {CHECK_OUT: CHECK_IN} if CHECK_IN in self._domain.timed else {}
        found = {}
        for task, kind in product(self._domain.tasks, ("date", "time", "name")):
            slots = {name: self._domain.slots.get(name) for name in task.slots | task.details}
            own = [
                n
                for n, s in slots.items()
                if s and kind in (s.type, s.kind) and s.use == "search" and not s.past
            ]
            own = details if len(details := [name for name in own if name in task.details]) == 2 else own
            if len(own) == 2:
                phrases = shipped().phrases
                labels = phrases([self._profiles[name].label for name in own])
                starting, ending = (
                    (labels @ phrases(WORDS[f"{kind} {end}"]).T).max(1) for end in ("starts", "ends")
                )
                lateness = ending - starting
                if lateness.max() > 0 and np.ptp(lateness) > _CLEARLY:
                    found[own[lateness.argmax()]] = own[lateness.argmin()]
        return found

    @cached_property
    def _hours(self) -> Interval | None:
        """The first and the last start of any day, by which "at 3" is in the afternoon."""
        periods = self._domain.current().index.calendar.periods
        lasts = periods["minute"] + periods["stop"] - periods["start"] - 1
        return Interval(int(periods["minute"].min()), int(lasts.max())) if len(periods) else None

    def read(self, message: Message, start: int, stop: int, profile: Profile) -> Reading | None:
        """An owner's synonym counts as the amount that it stands for."""
        named = self._linker.whole(message.scan, start, stop, profile) if profile.is_ordered else None
        text, held, hours = (
            str(named.value) if named else message.scan.quote(start, stop),
            message.held,
            message.hours,
        )
        slot, link = profile.slot, self._domain.bounds.get(profile.name)
        numbers = (self._profiles[link.right.slot] if link else profile).numbers
        usual = Interval(numbers[0], numbers[-1]) if numbers else None
        if self._domain.diary and profile.name == TIME:
            usual = self._hours
        frame = Frame(
            now=self._domain.spec.now().replace(second=0, microsecond=0, tzinfo=None),
            held=held.get(profile.name, held.get(link.right.slot) if link else None),
            after=held.get(self.starts.get(profile.name, "")),
            usual=hours if hours and slot.type == "time" else usual,
            unit=profile.units[0] if profile.units else None,
            decimal=slot.decimal,
            day_first=slot.dates and slot.dates == "day-first",
            past=slot.past,
        )
        kind: Any = "party" if profile.topic.name in ("people", "capacity") else profile.quantity
        if profile.topic.name == "nights" and (nights := self._until(text, frame, held)):
            return Reading(numbers=(Interval(nights, nights),))
        found = read(kind, text, frame) or (read("number", text, frame) if kind == "party" else None)
        if found and kind == "date" and profile.name in self._domain.timed[:1]:
            return self._as_named(message, text, frame, profile, found)
        if kind != "number" or slot.unit or not (frame.unit and usual):
            return found
        # The unit is a guess from the column's name, so "5 days" is 5 if its numbers are like that.
        plain = read(kind, text, frame._replace(unit=None))
        fits = [one and usual.low / 3 <= one.numbers[0].low <= usual.high * 3 for one in (found, plain)]
        return plain if fits[1] and not fits[0] else found

    def supposing(self, message: Message, profile: Profile) -> Message:
        """The message as if the slot held some far-off value, for words that count from one."""
        supposed, far_off = copy(message), {"date": self._domain.spec.today().toordinal() + 100, "time": 600}
        supposed.held = {profile.name: float(far_off.get(profile.slot.type, 10))}
        return supposed

    def _as_named(
        self, message: Message, text: str, frame: Frame, profile: Profile, found: Reading
    ) -> Reading:
        """After an offer of Tuesday the 12th, "Tuesday" is that one and not the nearest."""
        cells = (row.get(profile.name) for row in (message.shown, *message.listed))
        days = [
            day
            for cell in cells
            if cell and isinstance(day := self._domain.meaning(profile.name, cell), float)
        ]
        if len(found.days) != 1 or found.days[0].low != found.days[0].high or found.days[0].low in days:
            return found
        for day in (day for day in days if (day - found.days[0].low) % 7 == 0):
            eves = (frame._replace(now=datetime.fromordinal(int(day) - back)) for back in (0, 1))
            if all((other := read("date", text, eve)) and other.days == ((day, day),) for eve in eves):
                return found._replace(days=(Interval(day, day),))
        return found

    def _until(self, text: str, frame: Frame, held: Mapping[str, float]) -> float | None:
        """The nights from the day that is held to one that is named, as in "until Sunday"."""
        days = [
            held[name]
            for name in self._domain.details
            if name in held and self._domain.slots[name].type == "date"
        ]
        if len(days) != 1 or read("party", text, frame):
            return None
        found = read("date", text, Frame(frame.now, after=days[0]))
        return (
            found.days[0].low - days[0]
            if found and found.days[0].high == found.days[0].low > days[0]
            else None
        )

    def links(self, reading: Reading, role: str, profile: Profile, is_asked: bool = False) -> list[Link]:
        """Empty if the slot cannot take the reading."""
        kind, role = profile.slot.type, reading.op or role if role in ("", "~") else role
        found = {"date": reading.days, "time": reading.times}.get(kind, reading.numbers)
        if reading.is_age and (profile.topic.name == "year" or kind == "date") and not profile.is_detail:
            then = self._domain.spec.today() - relativedelta(years=min(int(reading.numbers[0].high), 100))
            return [Link(then.isoformat() if kind == "date" else then.year, op="<=" if ">" in role else ">=")]
        if reading.is_age and profile.topic.name != "age":
            return []
        is_a_limit = profile.is_detail and kind == "number" and role in ("<", ">")  # of something else
        if not found or is_a_limit or self._is_foreign(reading.currency, profile):
            return []
        if all(one.low == one.high for one in found):
            values = tuple(spelt(one.low, profile) for one in found)
            if len(values) > 1 and role not in _BOUNDS:
                return [Link(values, op="!=" if role == "!=" else "=")]
            return self._at_a_point(found[0].low, role, profile, is_asked)
        low, high = min(found).low, max(found).high
        if role == "!=" and kind == "date" and high - low < 62:
            return [Link(tuple(spelt(day, profile) for day in range(int(low), int(high) + 1)), op="!=")]
        if profile.needs_one_value or role == "!=":
            return []
        if role in _BOUNDS:
            return [Link(spelt(high if role in ("<=", ">") else low, profile), op=cast(Op, role))]
        if self._domain.task.finds and kind == "date" and high - low in (364, 365):
            return [Link(date.fromordinal(int(low)).year, _ROUNDED if role == "~" else 1)]
        return [Link(spelt(low, profile), op=">="), Link(spelt(high, profile), op="<=")]

    def _at_a_point(self, number: float, role: str, profile: Profile, is_asked: bool) -> list[Link]:
        op, kind = cast(Op, role if role in (*_BOUNDS, "!=") else "="), profile.slot.type
        if profile.is_detail and not profile.needs_one_value:  # the nearest free times cover "about"
            return [Link(spelt(number, profile), op=op)]
        if profile.is_detail:  # "up to four" is four, and "by 7:30" is 7:30
            return [
                Link(
                    spelt(number, profile),
                    op="=" if op in ("<=", ">=") or (kind == "number" and op != "!=") else op,
                )
            ]
        if self._domain.task.finds:  # a memory is no limit, and the lookup weighs near misses
            return [Link(spelt(number, profile), _ROUNDED if role == "~" else 1, op)]
        if role == "~" and (profile.is_continuous or number not in profile.numbers):
            slack = {"time": 45, "date": 2}.get(
                kind, 2 if profile.topic.name == "year" else 0.15 * abs(number)
            )
            return [
                Link(spelt(number - slack, profile), op=">="),
                Link(spelt(number + slack, profile), op="<="),
            ]
        is_a_limit = profile.is_continuous and (is_asked or number not in profile.numbers)
        if role == "" and (is_a_limit or profile.topic.name in _LIMITS):
            op = cast(Op, profile.topic.bare)  # a budget of 30 means at most 30, and room for 4 at least 4
        return [Link(spelt(number, profile), op=op)]

    def _is_foreign(self, named: str | None, profile: Profile) -> bool:
        unit = profile.slot.unit
        priced = (
            read("number", f"1 {unit}", Frame(self._domain.spec.now()))
            if named and unit and unit in CURRENCIES
            else None
        )
        own = {self._domain.spec.currency, priced and priced.currency} - {None}
        return bool(named and own) and named not in own and not (named == "USD" and own & set(_DOLLARS))


def spelt(number: float, profile: Profile) -> Value:
    if profile.slot.type == "time":
        return "{:02}:{:02}".format(*divmod(min(max(0, round(number)), 1439), 60))
    if profile.slot.type == "date":
        return date.fromordinal(int(number)).isoformat()
    return int(number) if float(number).is_integer() else round(number, 6)
