"""Values, wishes and rows in words."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import lru_cache

from babel.dates import format_date
from babel.numbers import get_currency_symbol

from ...agent.acts import Row
from ...kb.constraints import Constraint, Preference
from ...kb.domain import Domain
from ...kb.spec.schema import Task
from ...kb.tables.units import UNITS
from ...kb.tables.values import CURRENCIES, Value, items, spell, words
from ..ontology.slot_profiles import Profile, column_label

_RELATIONS = {"!=": "not", "<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_IN_TIME = {"!=": "not", "<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than"}
_PREPOSITION = re.compile(r"\{(at|on|from)\} ")
_LONGEST_DIARY = 3 * 365  # days
_TIMES = {"leaving": "departure time", "arriving": "arrival time"}
_SINGULARS = {"people": "person"}


def joined(parts: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def _unit(profile: Profile) -> str | None:
    """The owner's unit, or the one that ends a name such as "size sqm"."""
    _, space, last = profile.label.rpartition(" ")
    return profile.slot.unit or (last if space and last in UNITS and profile.slot.type == "number" else None)


def _shared_words(values: Sequence[Value]) -> str:
    shared = set.intersection(*(set(words(spell(value))) for value in values))
    return " ".join(word for word in spell(values[0]).split() if not shared.isdisjoint(words(word)))


def _is_a_diary(profile: Profile) -> bool:
    """Whether a date slot has days to go on, and not days on which things were made."""
    days = profile.numbers
    return not (profile.slot.past or (days and days[-1] - days[0] > _LONGEST_DIARY))


class Phrases:
    def __init__(self, domain: Domain, profiles: Mapping[str, Profile]) -> None:
        self._domain, self._profiles = domain, profiles
        self.value, self.fact = lru_cache(4096, typed=True)(self._value), lru_cache(4096)(self._fact)
        shares = Counter(profile.topic.say or profile.topic.name for profile in profiles.values())
        # "In Soho" says which column is meant only if no other is worded so. "$20" may not hide "per night".
        self._forms = {
            name: p.topic.say
            for name, p in profiles.items()
            if p.topic.say
            and not p.shares_topic
            and (p.topic.name != "price" or (self._sign(p) and not {"per", "for"} & set(words(p.label))))
            and (shares[p.topic.say] == 1 or p.topic.say.startswith(("{", "in ", "for ", "with ")))
            and (p.units or "{unit}" not in p.topic.say)
            and (p.slot.type != "date" or _is_a_diary(p))
        }

    def label(self, name: str) -> str:
        if not (profile := self._profiles.get(name)):  # an alias, or a slot of an earlier run
            return name
        if profile.topic.name in ("people", "count", "stops", "nights") and profile.label in profile.units:
            return f"number of {profile.label}"
        if profile.topic.name in _TIMES and not profile.slot.label and profile.label.endswith((" at", " by")):
            return _TIMES[profile.topic.name]
        return profile.label.removesuffix(f" {_unit(profile)}") + " date" * profile.label.endswith(
            (" from", " until")
        )

    def _value(self, name: str, value: Value) -> str:
        """A date in full, and a number with its currency or unit."""
        profile, text = self._profiles[name], spell(value)
        if profile.slot.type == "list" and profile.is_searchable:
            return joined(items(text, profile.slot)) or text
        if profile.slot.type not in ("date", "number", "yes/no") or isinstance(
            number := self._domain.meaning(name, value), str
        ):
            return text
        if profile.slot.type == "yes/no":
            return "yes" if number else "no"
        if profile.slot.type == "date":
            day = format_date(
                date.fromordinal(int(number)), "EEEE " * _is_a_diary(profile) + "d MMMM y", "en"
            )
            return (
                f"{day}, {round(number % 1 * 1440) // 60:02}:{round(number % 1 * 1440) % 60:02}"
                if number % 1
                else day
            )
        if not re.fullmatch(r"-?[\d.]+", text) or text.startswith("0"):
            return text
        text = (
            f"{int(number):,}"
            if number % 1 == 0 and number >= 2200 and profile.topic.name != "postcode"
            else text
        )
        text = f"{number:.2f}" if self._sign(profile) and round(number, 2) == number != int(number) else text
        if (sign := self._sign(profile)) or not (unit := _unit(profile)):
            return sign + text
        return f"{text} {unit}" if unit[0].isalpha() else text + unit

    def _sign(self, profile: Profile) -> str:
        unit, currency = profile.slot.unit, self._domain.spec.currency
        if unit or not (currency and profile.topic.name == "price" and profile.is_ordered):
            return unit if unit and unit in CURRENCIES else ""
        return get_currency_symbol(currency, "en")

    def _fact(self, name: str, said: str, is_range: bool = False) -> str:
        """Such as "in Soho" and "for 2 people", or else the label and the value."""
        profile, form = self._profiles[name], self._forms.get(name)
        if profile.slot.type == "yes/no" and said in ("yes", "no"):
            with_it = f"{'with' if said == 'yes' else 'no'} {profile.label}"
            return with_it if profile.names_a_thing else f"{profile.label}: {said}"
        if not form:
            says_so = profile.topic.name == "name" or profile.label in words(said)
            return said if says_so else f"{self.label(name)}{'' if is_range else ':'} {said}"
        unit = profile.units[0] if profile.units and not profile.slot.unit else ""
        unit = _SINGULARS.get(unit, unit.removesuffix("s")) if said.split()[-1:] == ["1"] else unit
        if is_range and _PREPOSITION.match(form):
            return f"{self.label(name)} {said}"
        form = _PREPOSITION.sub("" if is_range else r"\1 ", form)
        return form.format(value=said, unit=unit).strip()

    def wish(self, wish: Constraint) -> str:
        profile = self._profiles[wish.slot]
        said = joined(
            [self.value(wish.slot, value) for value in wish.values], "and" if wish.op == "all" else "or"
        )
        if wish.op == "contains":
            if profile.topic.name in ("place", "feature", "venue") and wish.slot in self._forms:
                return self.fact(wish.slot, f"“{said}”")
            return f"“{said}” in the {self._field(profile)}"
        if wish.op == "!=" and len(wish.values) > 3 and (shared := _shared_words(wish.values)):
            return f"no “{shared}” in the {self._field(profile)}"
        if wish.op == "!=":
            fact = self.fact(wish.slot, said)
            if fact.startswith(("with ", f"{profile.label}: ")):
                return (
                    fact.replace("with ", "without ", 1)
                    if fact.startswith("with ")
                    else fact.replace(": ", ": not ", 1)
                )
            return f"not {fact}"
        is_temporal = profile.slot.type in ("date", "time") or profile.topic.name == "year"
        relation = (_IN_TIME if is_temporal else _RELATIONS).get(wish.op)
        is_a_year = profile.slot.type == "date" and said[:4].isdigit()
        return self.fact(wish.slot, f"{relation} {said}" if relation else said, bool(relation) or is_a_year)

    def _field(self, profile: Profile) -> str:
        return "name" if profile.topic.name == "name" else profile.label

    def wishes(self, wishes: Iterable[Constraint]) -> str:
        """Two bounds on one slot become "from this to that"."""
        known, said = [wish for wish in wishes if wish.slot in self._profiles], {}
        for wish in known:
            ends = {
                other.op: self.value(wish.slot, other.values[0]) for other in known if other.slot == wish.slot
            }
            is_span = wish.op in (">=", "<=") and ends.keys() >= {">=", "<="}
            said[
                self.fact(wish.slot, f"between {ends['>=']} and {ends['<=']}", True)
                if is_span
                else self.wish(wish)
            ] = None
        return joined(list(said))

    def best(self, preference: Preference) -> str:
        """Such as "cheapest", or "one with the lowest mileage"."""
        profile = self._profiles[preference.slot]
        own = [one.most for one in profile.topic.adjectives if one.direction == preference.value]
        is_plain = own and profile.topic.name in (
            "price",
            "year",
            "time",
            "age",
            "weight",
            "distance",
            "duration",
        )
        most = own[0] if own and profile.slot.type != "number" else f"{preference.value}est"
        return (
            own[0]
            if is_plain and not profile.shares_topic
            else f"one with the {most} {self.label(preference.slot)}"
        )

    def noun(self, task: Task) -> str:
        """What the bot calls one of several tasks, and one of its rows."""
        return task.noun or column_label(task.name)

    def name(self, row: Row, task: Task | None = None) -> str:
        task = task or self._domain.tasks_in(row)[0]
        title, one = task.name_column, self.noun(task) if self._domain.is_composite else "one"
        cell = row.get(title)
        if cell is None:
            return "one with no name"
        return (
            spell(cell)
            if self._profiles[title].topic.name == "name"
            else f"the {one} {self._naming(title, cell)}"
        )

    def _naming(self, title: str, cell: Value) -> str:
        fact = self.fact(title, self.value(title, cell))
        return fact if fact.startswith(("from ", "to ", "in ", "on ", "at ")) else f"with {fact}"

    def row(self, row: Row, names: Iterable[str], most: int | None = None, task: Task | None = None) -> str:
        task = task or self._domain.tasks_in(row)[0]
        shown = (
            name
            for name in names
            if name != task.name_column and name in self._profiles and name in task.slots
        )
        facts = [self._cell(task, name, cell) for name in shown if (cell := row.get(name)) is not None][:most]
        return self.name(row, task) + (
            f" ({('; ' if any(', ' in fact for fact in facts) else ', ').join(facts)})" if facts else ""
        )

    def _cell(self, task: Task, name: str, cell: Value) -> str:
        """A hotel is in the city that the flight goes to."""
        is_borrowed = task is not self._domain.tasks[self._domain.owners[name][0]]
        if is_borrowed and self._profiles[name].topic.name in ("origin", "destination"):
            return f"in {self.value(name, cell)}"
        return self.fact(name, self.value(name, cell))

    def details(self, row: Row) -> str:
        """With a space before it, unless it is empty."""
        given = [(name, cell) for name in self._domain.details if (cell := row.get(name)) is not None]
        facts = [(name in self._forms, self.fact(name, self.value(name, cell))) for name, cell in given]
        others = ", ".join(fact for is_phrase, fact in facts if not is_phrase)
        return "".join(f" {fact}" for is_phrase, fact in facts if is_phrase) + f" ({others})" * bool(others)
