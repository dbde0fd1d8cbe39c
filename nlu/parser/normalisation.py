"""From one tagged span to the wish that it makes: a value, a range or an order."""

from datetime import date, timedelta
from functools import cache, partial

from dateutil.relativedelta import relativedelta

from ...agent import acts as a
from ...kb.spec.schema import Direction, Op
from ...kb.tables.values import Value, meaning
from ..models.features import Fit
from ..models.labels import OPS, Role
from ..ontology.lexicon import Lexicon, Scan, Sense, synonym_groups
from ..ontology.slot_profiles import Profile, topics
from ..text.quantities import MONEY, Interval, is_an_age, may_be_date, read_date, read_number, read_time
from ..text.tokens import key, split
from .linking import Linker, ValueLink, Way
from .rules.free_text import whole_name
from .rules.parties import others_beside
from .tagger import Tagged

_LOW = "low lower lowest less least few fewer fewest min minimum little".split()
_HIGH = "high higher highest more most max maximum lots many much greater greatest".split()
_OPPOSITE: dict[Direction, Direction] = {"low": "high", "high": "low"}
_PRICE_LEVELS = 3  # the first groups of synonyms, cheapest first
_DAYTIME = Interval(9 * 60, 24 * 60)


@cache
def _directions() -> dict[str, Direction]:
    adjectives = [adjective for topic in topics().values() for adjective in topic.adjectives]
    known: dict[str, Direction] = {form: one.direction for one in reversed(adjectives) for form in one[:3]}
    return known | dict.fromkeys(_LOW, "low") | dict.fromkeys(_HIGH, "high")  # pyright: ignore[reportReturnType]


def direction_of(said: list[str], profile: Profile) -> Direction | None:
    """Which end of a column "cheapest", "less expensive" or "most stars" points to."""
    own = {form: one.direction for one in profile.topic.adjectives for form in one[:3]}
    if profile.topic.bare == "<=":  # less of it is better
        own |= dict.fromkeys(("good", "better", "best"), "low")
    found: list[Direction] = [end for word in said if (end := own.get(word) or _directions().get(word))]  # pyright: ignore
    is_turned = len(found) > 1 and said[0] in ("less", "least")
    return _OPPOSITE[found[-1]] if is_turned else found[-1] if found else None


class Normaliser:
    def __init__(self, lexicon: Lexicon, linker: Linker) -> None:
        self._lexicon, self._linker, self._domain = lexicon, linker, lexicon.domain

    def values(self, scan: Scan, span: Tagged, profile: Profile, is_asked: bool) -> list[ValueLink]:
        """What a span with one of the roles in OPS asks of a slot. None if its words cannot be read so."""
        op = OPS[span.role]
        if profile.slot.type == "yes/no":
            is_opposite = self._named(" ".join(scan.words[span.start : span.stop]), profile) == ["no"]
            return [ValueLink("no" if (op == "!=") != is_opposite else "yes", Way.SPELT)]
        if profile.is_ordered:
            return self._quantities(scan, span, profile, is_asked)
        if profile.is_detail:
            named = self._linker.link(scan, span.start, span.stop, profile)
            ends = whole_name(scan, span.start, span.stop) if profile.topic.name == "guest" else span[:2]
            typed = ValueLink(scan.quote(*ends), Way.SPELT)
            return [(named if named.way == Way.SPELT else typed)._replace(op="!=" if op == "!=" else "=")]
        if op == "contains":
            return [ValueLink(self._linker.as_spelt(scan, span.start, span.stop, profile), Way.PART, op)]
        link = self._linker.link(scan, span.start, span.stop, profile)
        if link.way in (Way.UNLISTED, Way.GUESSED) and (weekday := self._weekday(scan, span, profile)):
            link = ValueLink(weekday, Way.QUANTITY)
        link = link._replace(value=profile.groups.get(str(link.value), link.value))
        if op != "!=" or link.op != "contains":
            return [link._replace(op="!=") if op == "!=" else link]
        holders = self._lexicon.values_with(scan.words[span.start : span.stop], profile.name)
        return [ValueLink(profile.values[place], link.way, "!=") for place in holders[: a.MAX_VALUES + 1]]

    def order(self, scan: Scan, span: Tagged, profile: Profile, move: a.AgentAct | None) -> a.UserAct | None:
        """What "cheapest", "cheaper", "too dear" or "which is cheaper?" asks for."""
        direction = direction_of(scan.words[span.start : span.stop], profile)
        if not (direction and profile.is_searchable):
            return None
        direction = _OPPOSITE[direction] if span.role == Role.TOO else direction
        is_relative = span.role in (Role.FURTHER, Role.TOO) and isinstance(move, a.Offer)
        offered = move.values.get(profile.name) if is_relative and isinstance(move, a.Offer) else None
        if not profile.is_ordered:
            levels = self._levels(profile)[:: 1 if direction == "low" else -1]
            better = levels[: levels.index(offered)] if offered in levels else []
            return a.Inform(profile.name, tuple(better) if len(better) > 1 else levels[0]) if levels else None
        if offered is not None and not isinstance(self._domain.meaning(profile.name, offered), str):
            return a.Inform(profile.name, offered, "<" if direction == "low" else ">")
        is_listed = isinstance(move, a.Results | a.NoMatch)
        return (a.Compare if span.role == Role.COMPARE and is_listed else a.Prefer)(profile.name, direction)

    def _levels(self, profile: Profile) -> list[str]:
        """A text column's words for cheap, moderate and expensive, if it has them."""
        return [
            value
            for group in synonym_groups()[:_PRICE_LEVELS]
            for value in self._named(group[0], profile)[:1]
        ]

    def _named(self, phrase: str, profile: Profile) -> list[str]:
        entries = self._lexicon.entries.get(key(split(phrase)), ())
        return [value for sense, slot, value in entries if sense <= Sense.SYNONYM and slot == profile.name]

    def _weekday(self, scan: Scan, span: Tagged, profile: Profile) -> str | None:
        """The table's word for "tomorrow", if its days are the days of the week."""
        days = self._read(scan, span, profile) if profile.weekdays else None
        if not days or days.low != days.high:
            return None
        return profile.weekdays[date.fromordinal(int(days.low)).weekday()]

    def _read(self, scan: Scan, span: Tagged, profile: Profile) -> Interval | None:
        said, after, slot = scan.words[span.start : span.stop], scan.words[span.stop :], profile.slot
        if slot.type == "time":
            usual = Interval(profile.numbers[0], profile.numbers[-1]) if profile.numbers else _DAYTIME
            return read_time(said, usual, after[:5])
        if slot.type == "number":
            # The end of "5 to 6 lakh" or "1 or 2 hours" holds for its start too.
            shared = (
                after[2:3] if after[:1] in (["to"], ["-"], ["and"], ["or"]) and len(said) == 1 else after[:1]
            )
            unit = profile.units[0] if profile.units else None
            is_scale = shared and shared[0].isalpha() and (read_number(["1", *shared], unit) or (1,))[0] != 1
            return read_number([*said, *(shared if is_scale else ())], unit, slot.decimal)
        return self._read_days(tuple(said), profile) if may_be_date(said) or said[0].isdigit() else None

    def _days_of(self, profile: Profile) -> list[float]:
        """The days in a column, or in the one that a detail is compared with."""
        link = self._domain.bounds.get(profile.name)
        return (self._lexicon.profiles[link.right.slot] if link else profile).numbers

    def _read_days(self, said: tuple[str, ...], profile: Profile) -> Interval | None:
        """A day with no year is the next, unless the table's days are all past or all further ahead."""
        today, days, order = self._domain.spec.today(), self._days_of(profile), profile.slot.dates
        latest = date.fromordinal(int(days[-1])) if days and days[-1] < today.toordinal() else date.max
        read = partial(read_date, said, day_first=order and order == "day-first", latest=latest)
        found = read(today)
        if found and days and today.toordinal() <= found.high < days[0]:
            later, is_fixed = read(date.fromordinal(int(days[0]))), read(today - timedelta(1)) == found
            return later if later and is_fixed and later.low <= days[-1] else found
        return found

    def _quantities(self, scan: Scan, span: Tagged, profile: Profile, is_asked: bool) -> list[ValueLink]:
        is_dated = profile.topic.name == "year" or profile.slot.type == "date"
        if is_dated and not profile.is_detail and is_an_age(scan.words, span.start, span.stop):
            return self._by_age(scan, span, profile)
        named = self._named(" ".join(scan.words[span.start : span.stop]), profile)
        known = meaning(named[0], profile.slot) if named else None
        found = Interval(known, known) if isinstance(known, float) else self._read(scan, span, profile)
        if profile.is_detail and (found or (span.fits.size and span.fits[:, Fit.READABLE].any())):
            return [self._detail(scan, span, profile, found)]
        if not found or self._is_foreign_money(scan, span, profile):
            return []
        op, is_point = OPS[span.role], found.low == found.high
        is_limit = is_asked or found.low not in profile.numbers or "budget" in scan.words
        if is_point and self._domain.task.finds:  # a memory is no limit, and the lookup weighs near misses
            return [ValueLink(_spelt(found.low, profile), Way.QUANTITY, op)]
        is_a_year = profile.slot.type == "date" and found.high - found.low in (364, 365)
        if is_a_year and op == "=" and self._domain.task.finds:
            return [ValueLink(date.fromordinal(int(found.low)).year, Way.QUANTITY)]
        if (
            is_point
            and span.role == Role.ABOUT
            and (profile.is_continuous or found.low not in profile.numbers)
        ):
            slack = {"time": 45, "date": 2}.get(
                profile.slot.type, 2 if profile.topic.name == "year" else 0.15 * abs(found.low)
            )
            found, is_point = (
                Interval(
                    found.low - slack, min(found.low + slack, 1439 if profile.slot.type == "time" else 1e300)
                ),
                False,
            )
        elif is_point and span.role == Role.IS and profile.is_continuous and is_limit:
            op = profile.topic.bare  # a budget of 30 means at most 30
        ends: list[tuple[float, Op]] = [(found.high if op in ("<=", ">") else found.low, op)]  # pyright: ignore
        if not is_point and op in ("=", "!=", "contains"):
            ends = [(found.low, ">="), (found.high, "<=")] if op != "!=" else []
        return [ValueLink(_spelt(number, profile), Way.QUANTITY, op) for number, op in ends]

    def _by_age(self, scan: Scan, span: Tagged, profile: Profile) -> list[ValueLink]:
        """An upper bound on the age is a lower one on the year. So is a bare age."""
        if not (age := read_number(scan.words[span.start : span.stop])):
            return []
        then = self._domain.spec.today() - relativedelta(years=min(int(age.low), 100))
        value = then.isoformat() if profile.slot.type == "date" else then.year
        return [ValueLink(value, Way.QUANTITY, "<=" if OPS[span.role] in (">", ">=") else ">=")]

    def _detail(self, scan: Scan, span: Tagged, profile: Profile, found: Interval | None) -> ValueLink:
        """A range goes on as it was said, and the agent explains what it needs."""
        if not found or found.low != found.high:
            return ValueLink(f"“{scan.quote(span.start, span.stop)}”", Way.QUANTITY)
        others = others_beside(scan.words, span.start, span.stop) if profile.topic.name == "people" else 0
        # "Up to four" is four, and "by 7:30" is 7:30.
        is_exact = profile.slot.type == "number" or scan.words[span.start - 1 : span.start] == ["by"]
        op = "=" if is_exact and span.role != Role.NOT else OPS[span.role]
        return ValueLink(_spelt(found.low + others, profile), Way.QUANTITY, op)

    def _is_foreign_money(self, scan: Scan, span: Tagged, profile: Profile) -> bool:
        own = MONEY.get((profile.slot.unit or "").casefold())
        currency = self._domain.spec.currency or own
        named = {MONEY[word] for word in scan.words[max(0, span.start - 1) : span.stop + 1] if word in MONEY}
        is_a_dollar = currency in ("AUD", "CAD", "NZD", "SGD", "HKD", "MXN")
        return bool(currency and named - {currency, own, "USD" * is_a_dollar})


def _spelt(number: float, profile: Profile) -> Value:
    if profile.slot.type == "time":
        return "{:02}:{:02}".format(*divmod(max(0, round(number)), 60))
    if profile.slot.type == "date":
        return date.fromordinal(int(number)).isoformat()
    return int(number) if float(number).is_integer() else round(number, 6)
