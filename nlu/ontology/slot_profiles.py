"""What each slot is about, worked out from its name and its values, and so how people talk about it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple, cast

import yaml

from ...kb.domain import Domain
from ...kb.search import common_values
from ...kb.spec.schema import ORDERED_TYPES, Direction, Slot, SlotType, Task
from ...kb.tables.units import conversion
from ...kb.tables.values import CURRENCIES, normal, words
from ..text.tokens import ENGLISH, FUNCTION_WORDS, WORDS, commonness

WEEKDAYS = WORDS["weekdays"]
_SHORT_UNITS = dict(pair.split(":") for pair in WORDS["sized"])
_MANY_VALUES, _FEW_VALUES = 8, 100
_DAY_NUMBERS = {day[:size].rstrip("s"): n for n, day in enumerate(WEEKDAYS) for size in (3, 4, 5, 9)}
_ONLY_DETAILS, _BY_VALUES = ("guest", "nights"), ("cuisine", "genre", "colour", "language", "date", "city")
_OF_KINDS = {"name": "guest", "email": "email", "phone": "phone", "party": "people"}
_CATEGORIES = ("origin", "destination", "city", "place", "brand", "date", "time")
_EMPTY_WORDS = FUNCTION_WORDS.union(WORDS["empty"])


class Adjective(NamedTuple):
    plain: str
    more: str
    most: str
    direction: Direction


@dataclass(frozen=True)
class Topic:
    """An entry of lang/en/topics.yaml, which describes the fields."""

    name: str
    types: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    adjectives: tuple[Adjective, ...] = ()
    words: dict[str, tuple[str, ...]] = field(default_factory=dict)
    bare: str = "="
    ask: str | None = None
    say: str | None = None

    @property
    def preposition(self) -> str:
        """The word that leads its values, such as "from"."""
        return (self.say or "").partition("{")[0].strip()


@cache
def topics() -> dict[str, Topic]:
    def listed(text: str) -> tuple[str, ...]:
        return tuple(part.strip() for part in text.split(","))

    def adjective(forms: str, direction: Direction) -> Adjective:
        plain, more, most = forms.split("/") if "/" in forms else (forms, f"more {forms}", f"most {forms}")
        return Adjective(plain, more, most, direction)

    def topic(name: str, entry: dict[str, Any]) -> Topic:
        ends: list[Direction] = [end for end in ("low", "high") if end in entry]
        adjectives = tuple(adjective(forms, end) for end in ends for forms in listed(entry.pop(end)))
        phrases = {value: listed(others) for value, others in entry.pop("words", {}).items()}
        plain = {setting: entry.pop(setting) for setting in ("bare", "ask", "say") if setting in entry}
        lists: dict[str, Any] = {setting: listed(text) for setting, text in entry.items()}
        return Topic(name, adjectives=adjectives, words=phrases, **plain, **lists)

    entries = yaml.load((ENGLISH / "topics.yaml").read_text("utf-8"), yaml.CBaseLoader)
    named = Topic("name", nouns=("name", "title", "called"), ask="Do you have a particular one in mind?")
    return {"other": Topic("other"), "name": named} | {name: topic(name, e) for name, e in entries.items()}


@dataclass(frozen=True, eq=False)
class Profile:
    """A slot as the language side sees it. One without a domain is a column that the table lacks."""

    name: str
    slot: Slot
    topic: Topic
    label: str
    domain: Domain | None = None
    is_detail: bool = False
    shares_topic: bool = False  # with another slot, so that the topic's words do not tell which is meant

    @property
    def is_ordered(self) -> bool:
        return self.slot.type in ORDERED_TYPES

    @cached_property
    def quantity(self) -> SlotType | None:
        """Whether its values are numbers, times or dates, even if they are too untidy to have that type."""
        if self.is_ordered:
            return self.slot.type
        if self.weekdays:
            return "date"
        kind = cast(SlotType, "".join(self.topic.types[:1]) if self.slot.use == "search" else "text")
        has_digits = kind == "number" and any(map(str.isdigit, "".join(self.values[:5])))
        return kind if kind in ("time", "date") or has_digits else None

    @property
    def needs_one_value(self) -> bool:
        """A day or a time on a schedule is a detail that takes any wish."""
        return self.is_detail and not (self.domain and self.name in self.domain.timed)

    @property
    def is_searchable(self) -> bool:
        return self.slot.use == "search" and not self.is_detail

    @cached_property
    def values(self) -> list[str]:
        """The column's values, or its lists' members, commonest first."""
        return common_values(self.domain, self.name) if self.domain and not self.is_detail else []

    @cached_property
    def numbers(self) -> list[float]:
        """The distinct values of an ordered column, ascending."""
        if not (self.domain and self.is_ordered):
            return []
        if self.is_searchable and not self.slot.synonyms:
            return list(dict.fromkeys(self.domain.columns[self.name].numbers))
        meanings = {self.domain.meaning(self.name, value) for value in self.values}
        return sorted(number for number in meanings if isinstance(number, float))

    @cached_property
    def usual_range(self) -> tuple[float, float] | None:
        """The lowest and highest numbers, leaving out the few that stray."""
        strays = len(self.numbers) // 50
        return (self.numbers[strays], self.numbers[-1 - strays]) if self.numbers else None

    @cached_property
    def is_constant(self) -> bool:
        """Whether every row has the same word in it, which then says what a row is."""
        if not (self.domain and self.slot.type == "text" and len(self.values) == 1):
            return False
        return len(self.domain.rows) > 3 and bool(self.domain.rows.columns[self.name].codes.all())

    @property
    def has_few_values(self) -> bool:
        return self.is_searchable and self.slot.type in ("text", "list") and len(self.values) <= _FEW_VALUES

    @cached_property
    def weekdays(self) -> tuple[str, ...]:
        """The seven days from Monday, as the table spells them, if its values are days of the week."""
        is_of_days = self.topic.name == "date" or self.slot.type == "list"
        if not is_of_days or self.is_ordered or len(self.values) > 3 * len(WEEKDAYS):
            return ()
        days = [_DAY_NUMBERS.get(normal(value).rstrip("s.")) for value in self.values]
        if not days or None in days:
            return ()
        return tuple(
            self.values[days.index(n)] if n in days else day.title() for n, day in enumerate(WEEKDAYS)
        )

    @cached_property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """Words that stand for any of several values."""
        return (
            dict(zip(WORDS["week parts"], (self.weekdays[:5], self.weekdays[5:]), strict=True))
            if self.weekdays
            else {}
        )

    @property
    def is_continuous(self) -> bool:
        """Whether it has so many values that users seldom mean just one of them."""
        return len(self.numbers) > _MANY_VALUES

    @cached_property
    def own_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.label, *self.slot.aliases, column_label(self.name), self.name]))

    @cached_property
    def name_words(self) -> tuple[str, ...]:
        """The words of its label that can stand for all of it, as "price" does for "selling price"."""
        return tuple(word for word in words(self.label) if word not in _EMPTY_WORDS and not word.isdigit())

    @property
    def names_a_thing(self) -> bool:
        """Whether a yes/no column is something that rows have, as "parking" is and "furnished" is not."""
        is_adjective = self.label.endswith(tuple(WORDS["adjective endings"]))
        return words(self.label) == list(self.name_words[:1]) and not is_adjective

    @cached_property
    def units(self) -> tuple[str, ...]:
        """What may follow one of its numbers, the likeliest first."""
        if self.slot.type != "number":
            return ()
        counted = self.name_words[-1:] if self.topic.name in ("count", "people", "nights") else ()
        own = [unit for unit in counted if unit in self.topic.units or not self.topic.units]
        given = [self.slot.unit] if self.slot.unit and self.slot.unit not in CURRENCIES else []
        named = [unit for unit in self.topic.units if unit in words(self.label)]
        sized = [_SHORT_UNITS[unit] for unit in own if unit in _SHORT_UNITS]
        return tuple(dict.fromkeys([*given, *own, *named, *self.topic.units, *sized]))


def profiles(domain: Domain) -> dict[str, Profile]:
    labels = {
        name: slot.label or column_label(name).removeprefix("your ") for name, slot in domain.slots.items()
    }
    found = {name: _topic(name, label, domain) for name, label in labels.items()}
    uses = Counter(topic.name for topic in found.values())
    return {
        name: Profile(
            name,
            domain.slots[name],
            topic,
            labels[name],
            domain,
            name in domain.details,
            uses[topic.name] > 1,
        )
        for name, topic in found.items()
    }


@lru_cache(maxsize=1024)
def column_label(name: str) -> str:
    """A column's name as words: "start time" for starttime, start_time or startTime."""
    parts = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.?]", " ", name).split()
    return (
        " ".join(part if part.isupper() and len(part) <= 4 else _unglued(part.lower()) for part in parts)
        or name
    )


def _unglued(word: str) -> str:
    """Part words that were written as one, if each part is a common word and the whole is not."""

    def partings(rest: str, most: int) -> list[list[str]]:
        found = [[rest]] if len(rest) > 2 and commonness(rest) > 3.2 else []
        for cut in range(2, len(rest) - 2) if most > 1 else ():
            if rest[:cut] in ("of", "is") or (cut > 2 and commonness(rest[:cut]) > 3.2):
                found += [[rest[:cut], *others] for others in partings(rest[cut:], most - 1)]
        return found

    if commonness(word) > 2.2 or not 7 <= len(word) <= 30:
        return word
    best = min(
        partings(word, 3), key=lambda parts: sum(9 - commonness(part) for part in parts), default=[word]
    )
    return " ".join(best)


def _topic(name: str, label: str, domain: Domain) -> Topic:
    slot, is_detail, known = domain.slots[name], name in domain.details, topics()
    if slot.kind in _OF_KINDS:
        return known[_OF_KINDS[slot.kind]]
    if slot.type == "number" and slot.unit and slot.unit in CURRENCIES:
        return known["price"]
    said = f" {' '.join(words(' '.join([label, column_label(name), *slot.aliases])))} "
    unit = f" {normal(slot.unit or '')} "
    fitting = [
        t for t in known.values() if slot.type in t.types and (is_detail or t.name not in _ONLY_DETAILS)
    ]
    if slot.unit and not conversion(unit.strip(), unit.strip()):  # a "mileage" in litres is no distance
        fitting = [
            t for t in fitting if not any(conversion(u, u) for u in t.units) or unit.strip() in t.units
        ]
    topic = next(
        (t for where in (unit, said) for t in fitting if any(f" {c} " in where for c in t.columns)), None
    )
    is_named_by_another = topic and topic.name in _CATEGORIES and not re.search(" name | title ", said)
    if (
        any(name == task.name_column for task in domain.tasks)
        and slot.type == "text"
        and not is_named_by_another
    ):
        return known["name"]
    limits = (known[end] for end in ("maximum", "minimum") if slot.type == "number" and not is_detail)
    limit = next((one for one in limits if said.split()[:1] in ([word] for word in one.columns)), None)
    if limit and not (topic and topic.name in ("price", "capacity")):
        return limit
    if topic and topic.name != "kind":
        return topic
    if not is_detail and slot.type in ("text", "list"):
        cells = set(map(normal, domain.rows.columns[name].spellings[1:200]))
        for candidate in map(known.__getitem__, _BY_VALUES):
            if len(cells & {normal(sample) for sample in candidate.samples}) >= max(2, len(cells) / 5):
                return candidate
    by_unit = next((t.name for t in fitting if unit.strip() in t.units), "other")
    return topic or known[slot.type if slot.type in ("time", "date") else by_unit]


def row_nouns(domain: Domain, task: Task) -> list[str]:
    """What one row may be called, as far as the domain tells. The first is certain only if it is `noun`."""
    texts = [name for name in domain.searchable if name in task.slots and domain.slots[name].type == "text"]
    columns = [domain.rows.columns[name] for name in texts]
    constants = [
        column.spellings[1] for column in columns if len(column.spellings) == 2 and column.codes.all()
    ]
    title = column_label(task.name_column)
    is_noun = _topic(task.name_column, title, domain).name == "name" and title != "title"
    named = words(f"{title * is_noun} {column_label(task.name)}")
    kinds = [
        cell
        for column in columns
        if len(column.spellings) < 10
        for cell in column.spellings
        if normal(cell) in WORDS["rows"]
    ]
    found = [task.noun or "", *named, *constants, *kinds]
    return [
        noun for noun in dict.fromkeys(found) if noun.replace(" ", "").isalpha() and noun not in _EMPTY_WORDS
    ]
