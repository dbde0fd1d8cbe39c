"""The words in which a user may say an offer's own values again, as in "yes, for two at 7"."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from ...agent.acts import Row
from ...kb.domain import Domain
from ...kb.tables.values import COUNT_WORDS, spell
from ..ontology.slot_profiles import column_label, row_nouns
from ..text.tokens import commonness
from .recogniser import Holes, Words, plain_words

_RARE = 3.8  # a Zipf frequency. A row may be called Maybe, and then its name alone is no restatement.
_LONGEST_VALUE = 100  # characters


def restatements(domain: Domain, values: Row) -> Holes:
    """What fills the holes of lang/en/consent.txt. To name one row of several is to leave the others out."""
    tasks, holes = domain.tasks_in(values) or domain.tasks[:1], defaultdict[str, set[Words]](set)
    is_single = len(tasks) == 1
    holes["single" if is_single else "several"].add(())
    found = [("noun", noun) for noun in row_nouns(domain, tasks[0])[:1] if is_single]
    for name, value in values.items():
        if value is None or name not in domain.slots or len(text := spell(value)) > _LONGEST_VALUE:
            continue
        kind, meant = domain.slots[name].type, domain.meaning(name, value)
        if name in domain.details:
            found += [("label", column_label(domain.label(name)))]
        if isinstance(meant, str):
            if name in domain.details:
                found += [("detail", text)]
            elif is_single and kind == "text":
                is_rare = any(commonness(word) < _RARE for word in plain_words(text) if word.isalpha())
                hole = "name" if name == tasks[0].name_column else "cell"
                found += [(hole, text), *[("rare", text)] * is_rare]
        elif kind == "time":
            found += _times(int(meant))
        elif kind == "date":
            found += [("day", day) for day in _days(date.fromordinal(int(meant)), domain.spec.today())]
        elif domain.slots[name].kind == "party":
            found += [("count", count) for count in _counts(int(meant))]
    for hole, phrase in found:
        holes[hole] |= {plain_words(phrase)} - {()}
    return holes


def _counts(number: int) -> list[str]:
    return [str(number), *COUNT_WORDS[number : number + 1]]


def _times(minutes: int) -> Iterator[tuple[str, str]]:
    hour, minute = divmod(minutes, 60)
    dial, half = (hour - 1) % 12 + 1, "am" if hour < 12 else "pm"
    clocks = [f"{shown}{mark}{minute:02}" for shown in (dial, hour, f"{hour:02}") for mark in ":."]
    hours = [] if minute else _counts(dial)
    yield from (("hour", bare) for bare in hours)
    yield from (("time", clock) for clock in clocks)
    yield from (("time", f"{clock} {half}") for clock in clocks + hours)
    yield from (("time", f"{bare} o'clock") for bare in hours)


def _days(day: date, today: date) -> Iterator[str]:
    ahead, ending = (day - today).days, {1: "st", 2: "nd", 3: "rd"}.get(day.day % 20 if day.day < 31 else 1)
    nth = f"{day.day}{ending or 'th'}"
    yield from (day.isoformat(), f"the {nth}")
    yield from {0: ["today", "tonight"], 1: ["tomorrow"]}.get(ahead, ())
    yield from (f"{day:%A}", f"{day:%a}") if 0 <= ahead < 7 else ()
    for month in (f"{day:%B}", f"{day:%b}"):
        yield from (form for n in (day.day, nth) for form in (f"{n} {month}", f"{month} {n}"))
