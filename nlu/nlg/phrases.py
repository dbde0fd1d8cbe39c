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
from ...kb.schedule import slots as s
from ...kb.spec.schema import Task
from ...kb.tables.units import UNITS
from ...kb.tables.values import CURRENCIES, Value, items, spell, words
from ..ontology.slot_profiles import Profile, column_label
from .wordbook import WORDS, form_for, found, joined, rewritten

_PREPOSITION = re.compile(r"\{(?!value|unit)(\w+)\} ")
_LONGEST_DIARY = 3 * 365  # days
_NEAR = 300  # days, within which a day on a schedule needs no year
_PLAIN_BESTS = ("price", "year", "time", "age", "weight", "distance", "duration")


def yes_no_label(profile: Profile) -> str:
    return profile.label.removeprefix(found("yes_no_verb", profile.label))


def yes_no_kind(profile: Profile) -> str:
    """Whether a row "is" what a yes/no column says or "has" it. Empty if neither would read well."""
    label = yes_no_label(profile)
    return "" if found("clause", label) else "is" if found("adjective", label) else "has"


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
        self.domain, self.profiles = domain, profiles
        self.value, self.fact = lru_cache(4096, typed=True)(self._value), lru_cache(4096)(self._fact)
        own = {name: form for name, p in profiles.items() if (form := self._own_form(p))}
        rest = {name: p for name, p in profiles.items() if name not in own}
        topics, shares = (
            Counter(p.topic.name for p in rest.values()),
            Counter(p.topic.say for p in rest.values()),
        )
        # "In Soho" says which column is meant only if no other is worded so.
        self._forms = own | {
            name: p.topic.say
            for name, p in rest.items()
            if p.topic.say
            and topics[p.topic.name] == 1
            and (p.topic.name != "price" or self._sign(p))
            and (shares[p.topic.say] == 1 or found("plain_form", p.topic.say))
            and (p.units or "{unit}" not in p.topic.say)
            and (p.topic.name != "duration" or _unit(p))
            and (p.slot.type != "date" or _is_a_diary(p))
        }

    def _own_form(self, profile: Profile) -> str:
        if profile.name in self.domain.timed and profile.name in WORDS["stay_ends"]:
            return WORDS["stay_ends"][profile.name]
        if profile.topic.name == "price" and self._sign(profile) and (rate := found("rate", profile.label)):
            return WORDS["rate"].format(value="{value}", rate=re.sub("[{}]", "", rate))
        return form_for(WORDS["columns"], profile.label)

    def label(self, name: str) -> str:
        if not (profile := self.profiles.get(name)):  # an alias, or a slot of an earlier run
            return name
        topic, labels = profile.topic.name, WORDS["labels"]
        if topic in ("people", "count", "stops", "nights") and profile.label in profile.units:
            return labels["counted"].format(label=profile.label)
        if topic in ("leaving", "arriving") and not profile.slot.label and found("time_label", profile.label):
            return labels[topic]
        label = profile.label.removesuffix(f" {_unit(profile)}")
        return labels["date"].format(label=label) if found("date_label", label) else label

    def _value(self, name: str, value: Value) -> str:
        """A date in full, and a number with its currency or unit."""
        profile, text = self.profiles[name], spell(value)
        if profile.slot.type == "list" and profile.is_searchable:
            return joined(items(text, profile.slot)) or text
        if profile.slot.type not in ("date", "number", "yes/no") or isinstance(
            number := self.domain.meaning(name, value), str
        ):
            return text
        if profile.slot.type == "yes/no":
            return WORDS["yes" if number else "no"]
        if profile.slot.type == "date":
            form = WORDS["day" if _is_a_diary(profile) else "past_day"]
            if name in self.domain.timed and abs(number - self.domain.spec.today().toordinal()) < _NEAR:
                form = WORDS["near_day"]
            day = format_date(date.fromordinal(int(number)), form, WORDS["locale"])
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
        unit, currency = profile.slot.unit, self.domain.spec.currency
        if unit or not (currency and profile.topic.name == "price" and profile.is_ordered):
            return unit if unit and unit in CURRENCIES else ""
        return get_currency_symbol(currency, WORDS["locale"])

    def _fact(self, name: str, said: str, is_range: bool = False) -> str:
        """Such as "in Soho" and "for 2 people", or else the label and the value."""
        profile, form = self.profiles[name], self._forms.get(name)
        if profile.slot.type == "yes/no" and said in (WORDS["yes"], WORDS["no"]):
            if kind := yes_no_kind(profile):
                return WORDS[kind]["yes" if said == WORDS["yes"] else "no"].format(
                    label=yes_no_label(profile)
                )
            return WORDS["whether"].format(label=profile.label, value=said)
        if not form or (is_range and _PREPOSITION.match(form) and profile.topic.name == "year"):
            return self._labelled(profile, said, is_range)
        if profile.topic.name == "place" and (place := form_for(WORDS["places"], said)):
            return place.format(said)
        unit = profile.units[0] if profile.units and not profile.slot.unit else ""
        unit = rewritten("singulars", unit) if said.split()[-1:] == ["1"] else unit
        return _PREPOSITION.sub("" if is_range else r"\1 ", form).format(value=said, unit=unit).strip()

    def _labelled(self, profile: Profile, said: str, is_range: bool) -> str:
        label = self.label(profile.name)
        if profile.topic.name == "name" or profile.label in words(said):
            return said
        if found("meaningless", label) and not profile.is_ordered:
            return said
        is_a_word = said.isalpha() and said.islower() and label.isalpha() and profile.is_searchable
        is_a_word |= bool(found("countable", f"{said} {label}"))
        is_free_text = profile.slot.type in ("text", "list") and not profile.is_searchable
        form = "described" if is_a_word else "whether" if is_free_text and not is_range else "labelled"
        return WORDS[form].format(label=label, value=said)

    def wish(self, wish: Constraint) -> str:
        profile = self.profiles[wish.slot]
        said = joined(
            [self.value(wish.slot, value) for value in wish.values], "and" if wish.op == "all" else "or"
        )
        if wish.op == "contains":
            if profile.topic.name in ("place", "feature", "venue") and wish.slot in self._forms:
                return self.fact(wish.slot, WORDS["quoted"].format(said))
            return WORDS["contains"].format(value=said, label=self._field(profile))
        if wish.op == "!=" and len(wish.values) > 3 and (shared := _shared_words(wish.values)):
            return WORDS["contains_no"].format(value=shared, label=self._field(profile))
        if wish.op == "!=" and profile.slot.type == "yes/no" and said in (WORDS["yes"], WORDS["no"]):
            return self.fact(wish.slot, WORDS["no" if said == WORDS["yes"] else "yes"])
        if wish.op == "!=":
            return rewritten("negations", self.fact(wish.slot, said))
        is_temporal = profile.slot.type in ("date", "time") or profile.topic.name == "year"
        relation = WORDS["relations_in_time" if is_temporal else "relations"].get(wish.op)
        if profile.slot.type == "date" and said[:4].isdigit() and not relation:  # a year
            return self._labelled(profile, said, True)
        return self.fact(wish.slot, relation.format(said) if relation else said, bool(relation))

    def _field(self, profile: Profile) -> str:
        return WORDS["labels"]["name"] if profile.topic.name == "name" else profile.label

    def stated(self, wishes: Iterable[Constraint]) -> dict[str, Constraint]:
        """Each wish under its words. Two bounds on one slot become "between this and that"."""
        known, said = [wish for wish in wishes if wish.slot in self.profiles], {}
        for wish in known:
            ends = {one.op: self.value(wish.slot, one.values[0]) for one in known if one.slot == wish.slot}
            if wish.op in (">=", "<=") and ends.keys() >= {">=", "<="}:
                between = WORDS["between"].format(low=ends[">="], high=ends["<="])
                part = WORDS["day_parts"].get(f"{ends['>=']}-{ends['<=']}")
                said[part or self.fact(wish.slot, between, True)] = wish
            else:
                said[self.wish(wish)] = wish
        return said

    def wishes(self, wishes: Iterable[Constraint]) -> str:
        return joined(list(self.stated(wishes)))

    def best(self, preference: Preference) -> str:
        """Such as "cheapest", or "one with the lowest mileage"."""
        profile = self.profiles[preference.slot]
        own = [one.most for one in profile.topic.adjectives if one.direction == preference.value]
        is_plain = profile.topic.name in _PLAIN_BESTS and not profile.shares_topic
        if own and (is_plain or profile.name in self.domain.timed):
            return own[0]
        most = own[0] if own and profile.slot.type != "number" else WORDS["ends"][preference.value]
        return WORDS["best"].format(most=most, label=self.label(preference.slot))

    def noun(self, task: Task) -> str:
        """What the bot calls one of several tasks, and one of its rows."""
        return task.noun or column_label(task.name)

    def name(self, row: Row, task: Task | None = None) -> str:
        task = task or self.domain.tasks_in(row)[0]
        title, one = task.name_column, self.noun(task) if self.domain.is_composite else WORDS["one"]
        cell = row.get(title)
        if cell is None:
            return WORDS["no_name"]
        if self.profiles[title].topic.name == "name":
            return spell(cell)
        fact = self.fact(title, self.value(title, cell))
        return WORDS["unnamed"].format(
            noun=one, fact=fact if found("naming", fact) else WORDS["with"].format(fact)
        )

    def row(self, row: Row, names: Iterable[str], most: int | None = None, task: Task | None = None) -> str:
        task = task or self.domain.tasks_in(row)[0]
        shown = (
            name
            for name in names
            if row.get(name) != row.get(task.name_column) and name in self.profiles and name in task.slots
        )
        facts = [self._cell(task, name, cell) for name in shown if (cell := row.get(name)) is not None][:most]
        return self.name(row, task) + (
            f" ({('; ' if any(', ' in fact for fact in facts) else ', ').join(facts)})" if facts else ""
        )

    def _cell(self, task: Task, name: str, cell: Value) -> str:
        """A hotel is in the city that the flight goes to."""
        is_borrowed = task is not self.domain.tasks[self.domain.owners[name][0]]
        if is_borrowed and self.profiles[name].topic.name in ("origin", "destination"):
            return WORDS["in"].format(self.value(name, cell))
        return self.fact(name, self.value(name, cell))

    def when(self, row: Row) -> str:
        """Of an opening on a schedule."""
        said = {name: self.value(name, row.get(name) or "") for name in self.domain.timed}
        if s.DAY in said:
            return WORDS["start"].format(**said)
        nights = WORDS["night_counts"][row.get(s.NIGHTS) != 1].format(row.get(s.NIGHTS))
        return WORDS["stay"].format(first=said[s.CHECK_IN], last=said[s.CHECK_OUT], nights=nights)

    def total(self, row: Row) -> str | None:
        """With the price's currency. None if there is no total, or if it only repeats the price."""
        domain, total, price = self.domain, row.get(s.TOTAL), self._price()
        if total is None or not price:
            return None
        if price not in self.profiles:
            return spell(total)
        is_the_price = not domain.is_composite and domain.meaning(price, row.get(price) or "") == total
        return None if is_the_price else self.value(price, total)

    def total_pattern(self) -> str:
        """Such as "${}", for a client that shows a total itself."""
        price = self._price()
        return self.value(price, 987).replace("987", "{}") if price and price in self.profiles else "{}"

    def _price(self) -> str | None:
        """The column that a total is counted in."""
        domain = self.domain
        factors = (
            domain.full_name(name, n) for n, task in enumerate(domain.spec.tasks) for name in task.total
        )
        prices = (
            [domain.diary.schedule.price] if domain.diary else [n for n in factors if n not in domain.details]
        )
        return prices[0] if prices and s.TOTAL not in domain.slots else None

    def details(self, row: Row) -> str:
        """With a space before it, unless it is empty."""
        names = filter(self.domain.needs_one_value, self.domain.details)
        given = [(name, cell) for name in names if (cell := row.get(name)) is not None]
        facts = [(True, self.when(row))] if row.keys() & self.domain.timed else []
        facts += [(name in self._forms, self.fact(name, self.value(name, cell))) for name, cell in given]
        others = ", ".join(fact for is_phrase, fact in facts if not is_phrase)
        return "".join(f" {fact}" for is_phrase, fact in facts if is_phrase) + f" ({others})" * bool(others)
