"""Making many businesses and messages of few, so that the network learns to read any schema."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from itertools import cycle, islice
from pathlib import Path
from random import Random

from rejoinder.kb.domain import Domain, load_domain
from rejoinder.kb.errors import InputError
from rejoinder.nlu.parser.labels import SMALL_TALK
from rejoinder.nlu.text.tokens import frequencies

from .businesses import Business, Column, Mark, Message

_WORDY = ("name", "text", "list")
_OTHER_KIND = {"date": "detail date", "time": "detail time", "text": "list", "show": "text"}
_OTHER_KIND |= {
    "detail date": "date",
    "detail time": "time",
    "detail party": "number",
    "detail number": "number",
}
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()
_NEED_NO_PROMPT = frozenset(("hello", "seek", "cancel", "recall", "help", "human", "restart", *SMALL_TALK))
_DATE_FORMS = ("%-d %B %Y", "%B %-d, %Y", "%-d %b %Y", "the %-dth of %B %Y", "%Y-%m-%d", "%a %-d %b", "%B")
_CAPACITIES = ("sleeps", "capacity", "max guests", "accommodates", "seats")
_PARTY = re.compile("seats|passengers|travelers|tickets|riders|_size|adults")


def rewritten(message: Message, start: int, stop: int, words: str) -> Message:
    """The message with other words for some, and its labels moved along."""

    def moved(place: int) -> int:
        return place + len(words) - (stop - start) if place >= stop and place > start else place

    return message._replace(
        text=message.text[:start] + words + message.text[stop:],
        marks=tuple(mark._replace(start=moved(mark.start), stop=moved(mark.stop)) for mark in message.marks),
        questions=tuple((moved(first), moved(last)) for first, last in message.questions),
    )


def joined(first: Message, second: Message, joint: str) -> Message:
    shift = len(first.text + joint)
    return first._replace(
        text=first.text + joint + second.text,
        marks=(*first.marks, *(m._replace(start=m.start + shift, stop=m.stop + shift) for m in second.marks)),
        acts=first.acts | second.acts - {"seek"}
        if not second.marks
        else (first.acts | second.acts) - {"seek"},
        slot_acts=first.slot_acts + second.slot_acts,
        questions=(*first.questions, *((start + shift, stop + shift) for start, stop in second.questions)),
        known=first.known & second.known,
    )


def slots_of(message: Message) -> set[str]:
    return {*(mark.slot for mark in message.marks), *(slot for _, slot in message.slot_acts)}


def _words(texts: Iterable[str]) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{3,}", " ".join(texts).lower())}


def _shape(kind: str, words: str) -> tuple[str, bool]:
    return kind.removeprefix(
        "detail "
    ) if kind != "detail name" else kind, words.isdigit() or words in _COUNTS


class Augmenter:
    def __init__(self, businesses: Sequence[Business], written: Sequence[Business], draw: Random) -> None:
        self.draw, self._common = draw, [word for word in islice(frequencies(), 12_000) if word.isalpha()]
        self._columns = [column for business in written for column in business.columns.values()]
        phrases = defaultdict(set)
        for business in businesses:
            for message in business.messages:
                for mark in (mark for mark in message.marks if mark.slot in business.columns):
                    kind, words = business.columns[mark.slot].kind, message.text[mark.start : mark.stop]
                    is_a_range = "party" not in kind and re.search(r" and |\d ?- ?\d| or ", words)
                    if not is_a_range and ("_name" not in mark.slot or kind != "detail name"):
                        phrases[(*_shape(kind, words), business in written)].add(words)
        for is_written in (False, True):  # people seldom give the year, and yet it has to be read
            days = (date.fromordinal(draw.randrange(725_000, 755_000)) for _ in range(150))
            phrases["date", False, is_written] |= {day.strftime(draw.choice(_DATE_FORMS)) for day in days}
        self._phrases = {key: sorted(found) for key, found in phrases.items()}

    def chance(self, share: float) -> bool:
        return self.draw.random() < share

    def phrase(self, kind: str) -> str:
        """Some words for a day, a time, a party or a person."""
        kind = _shape(kind, "")[0]
        return self.draw.choice(
            self._phrases[kind, self.chance({"party": 0.7, "time": 0.2}.get(kind, 0)), self.chance(0.6)]
        )

    def mixture(self, business: Business) -> Business:
        """A business with this one's rows and details, and columns of any others."""
        columns = {
            name: c._replace(task=0)
            for name, c in business.columns.items()
            if c.kind == "name" or c.kind.startswith("detail")
        }
        for number, kind in enumerate(
            ("text", "text", "text", "list", "number", "number", "yes/no", "yes/no", "show", "show")
        ):
            columns[f"+{number}"] = self.stranger(columns, (), (kind,))._replace(task=0)
        return Business("mixture", business.nouns[:1], columns)

    def is_answered(self, message: Message, business: Business) -> bool:
        """Whether one of the business's slots might answer what is labelled as a side question."""
        names = _words(name for c in business.columns.values() for name in (*c.names, *c.values[:15]))
        said = _words([re.sub("<.*?>", "", message.text), message.subject])
        return bool(message.questions and names & said - _words(self._common[:250]))

    def fitted(self, message: Message, business: Business) -> list[Message]:
        """A message that suits any business, with one of this one's slots, unless a slot would answer it."""
        if self.is_answered(message, business):
            return []
        if not message.topic:
            return [message]
        slots = [
            name
            for name, column in business.columns.items()
            if column.kind != "show" and (column.kind == "yes/no") == (message.topic == "flag")
        ]
        slots += (
            [name for name in slots if business.columns[name].kind == "detail name"]
            * 4
            * (not message.slot_acts)
        )
        return [
            message._replace(topic=slot, slot_acts=tuple((act, slot) for act, _ in message.slot_acts))
            for slot in self.draw.sample(slots, min(len(slots), 1))
        ]

    def variant(self, business: Business, messages: list[Message]) -> Business:
        """The business with columns dropped, added and changed, and these messages as they would be then."""
        columns = dict(business.columns)
        messages = [self._with_other_values(message, business) for message in messages]
        for name, column in business.columns.items():
            is_used = any(name in slots_of(message) for message in messages)
            has_a_twin = sum(other.kind == column.kind for other in columns.values()) > 1
            is_sure = column.kind in ("text", "list", "yes/no", "show") or not has_a_twin
            if column.kind != "name" and self.chance(
                (0.09 if is_sure else 0.04 * (column.kind == "number")) if is_used else 0.2
            ):
                del columns[name]
                messages = [one for message in messages for one in _without(message, name, column)]
            elif column.kind == "text" and self.chance(0.08):
                columns[name] = other = self.stranger(columns, (), ("text", "list"))._replace(
                    task=column.task
                )
                messages = [one for message in messages for one in self._about(message, name, column, other)]
            elif column.kind == "number" and _PARTY.search(name) and self.chance(0.4):
                columns[name] = column._replace(kind="detail party")
            elif (
                column.kind == "number"
                and "year" in name
                and re.match(r"(19|20)\d\d", "".join(column.values))
                and self.chance(0.3)
            ):
                days = tuple(f"{year}-06-15" for year in column.values)
                columns[name] = column._replace(
                    kind="date", names=("released", "release date", "date"), values=days
                )
            elif column.kind == "detail party" and self.chance(0.08):
                columns[name] = column._replace(kind="number", names=_CAPACITIES, values=tuple("24568"))
            elif column.kind in _OTHER_KIND and self.chance(0.3 if column.kind in ("date", "time") else 0.15):
                columns[name] = column._replace(kind=_OTHER_KIND[column.kind])
        for number in range(self.draw.choice((0, 0, 1, 2, 4))):
            stranger = self.stranger(columns, messages, ("text", "list", "yes/no", "show", "number"))
            columns[f"#{number}"] = stranger._replace(task=self.draw.randrange(len(business.nouns)))
        if "name" not in (column.kind for column in columns.values()) and self.chance(0.7):
            columns["#name"] = self.stranger(columns, messages, ("name",))._replace(task=0)
        columns = {name: self._with_cells(name, column, messages) for name, column in columns.items()}
        if all(column.kind == "show" for column in columns.values()):
            raise InputError("the variant has nothing left to search by")
        made = replace(business, columns=columns)
        made.messages = [self._mistyped(self._elsewhere(message, made)) for message in self._paired(messages)]
        return made

    def stranger(
        self, columns: dict[str, Column], messages: Sequence[Message], kinds: Sequence[str]
    ) -> Column:
        """Another business's column that nothing here is about."""
        taken = _words(
            [*(m.text for m in messages), *(n for c in columns.values() for n in (*c.names, *c.values[:20]))]
        )
        while True:
            column = self.draw.choice(self._columns)
            column = column._replace(names=(self.draw.choice(column.names),))
            values = tuple(value for value in column.values if not taken & _words([value]))
            is_like_one = taken & _words(column.names) or 3 * len(values) < 2 * len(column.values)
            if column.kind in kinds and not is_like_one and not (column.kind == "number" and column.unit):
                return column._replace(values=values)

    def _about(self, message: Message, name: str, old: Column, new: Column) -> list[Message]:
        """The message with a new column's values, unless it speaks of the old one in other words."""
        if any(slot == name for _, slot in message.slot_acts) and message.topic != name:
            return []
        for place, mark in enumerate(message.marks):
            if mark.slot == name:
                now = message.marks[place]
                message = rewritten(message, now.start, now.stop, self.draw.choice(new.values))
        is_named = name in {*slots_of(message), message.topic} and _words([message.text]) & _words(old.names)
        return [] if is_named else [message]

    def _with_other_values(self, message: Message, business: Business) -> Message:
        for place in range(len(message.marks)):
            mark = message.marks[place]
            if (column := business.columns.get(mark.slot)) and self.chance(0.55):
                words = message.text[mark.start : mark.stop]
                message = rewritten(message, mark.start, mark.stop, self._other_words(words, mark, column))
        return message

    def _other_words(self, words: str, mark: Mark, column: Column) -> str:
        kind, is_bare = _shape(column.kind, words)
        if column.kind in _WORDY:
            is_listed = words.lower() in map(str.lower, column.values)
            other = self.draw.choice(column.values) if is_listed else words
            return other.lower() if words.islower() else other
        if is_bare and kind in ("party", "number") and (not words.isdigit() or int(words) < 13):
            return self.draw.choice(
                (*_COUNTS[:8], *_COUNTS, *map(str, (*range(1, 9), *range(1, 13), *range(1, 25))))
            )
        if kind == "number":
            return re.sub(
                r"(?<=\d)\d|^[1-9]", lambda one: str(self.draw.randint(1, 9)) if one[0] != "0" else "0", words
            )
        if kind == "detail name" and "_name" in mark.slot:
            return words
        if kind == "detail name" and self.chance(0.35):  # many names are also words
            parts = self.phrase(column.kind).split()[:2]
            parts.insert(self.draw.randint(0, len(parts)), self.draw.choice(self._common[300:]).title())
            return " ".join(parts[: self.draw.choice((2, 2, 3))])
        pool = self._phrases.get((kind, is_bare, self.chance(0.6)))
        return self.draw.choice(pool) if pool and kind in ("date", "time", "party", "detail name") else words

    def _with_cells(self, name: str, column: Column, messages: Sequence[Message]) -> Column:
        """Some values that are said are not in the table, and a long table has a name for almost any word."""
        if column.kind not in _WORDY:
            return column
        said = [
            m.text[k.start : k.stop] for m in messages for k in m.marks if k.slot == name and not k.values
        ]
        values = self.draw.sample(column.values, min(len(column.values), self.draw.choice((15, 40, 80))))
        if len(column.values) > 15 or "restaurant" in column.names[:1]:  # a corpus's own spellings
            values += [words for words in said if self.chance(0.8)]
        values = [value for value in values if self.chance(0.93)] or values
        if column.kind == "name" and self.chance(0.2):
            passing = [word for message in messages for word in re.findall("[a-z]{3,}", message.text)]
            words = self.draw.sample(passing, len(passing) // 4) + self.draw.sample(self._common, 150)
            values += [
                " ".join(self.draw.sample(words, self.draw.choice((1, 2, 2, 3)))).title() for _ in range(150)
            ]
        return column._replace(values=tuple(dict.fromkeys(values)))

    def _paired(self, messages: Sequence[Message]) -> Iterable[Message]:
        """Some messages go on with one or two others, about other slots."""
        sequels = [message for message in messages if _stands_alone(message)]
        for message in messages:
            while sequels and message.acts <= {"hello", "seek", "deny"} and self.chance(0.2):
                other = self.draw.choice(sequels)
                if (
                    other is message
                    or slots_of(message) & slots_of(other)
                    or len(message.text + other.text) > 150
                ):
                    break
                joints = (" ",) if message.text[-1] in ".?!" else (", ", ". ", ". ", " and ", " ", ", also ")
                message = joined(message, other, self.draw.choice(joints))
            yield message

    def _elsewhere(self, message: Message, business: Business) -> Message:
        """Customers say what they came to say, whatever they were asked."""
        columns = business.columns
        if message.move == "confirm" and not message.topic:
            return message._replace(
                topic=self.draw.choice([n for n, c in columns.items() if c.kind != "show"])
            )
        if message.move != "-" or not message.acts <= _NEED_NO_PROMPT or not self.chance(0.35):
            return message
        if self.chance(0.5):
            return message._replace(
                move=self.draw.choice(("more", "more", "offer", "list", "nomatch", "booked"))
            )
        name = self.draw.choices(
            list(columns), [1 + 3 * (c.kind == "detail name") for c in columns.values()]
        )[0]
        marked = {_shape(columns[slot].kind, "")[0] for slot in slots_of(message) - {name} if slot in columns}
        is_unclear = columns[name].kind in ("show", "detail text") or (
            _shape(columns[name].kind, "")[0] in marked - {"text"}
        )
        return (
            message
            if is_unclear or (message.marks and " " not in message.text)
            else message._replace(move="ask", topic=name)
        )

    def _mistyped(self, message: Message) -> Message:
        while self.chance(0.13) and (words := list(re.finditer("[a-z]{4,}", message.text))):
            place = (word := self.draw.choice(words)).start() + self.draw.randrange(1, len(word[0]) - 1)
            one, two = pair = message.text[place : place + 2]
            typed = self.draw.choice((two + one, two, one + pair, self.draw.choice("aeiounrst") + two))
            message = rewritten(message, place, place + 2, typed)
        if self.chance(0.25):
            for sign in reversed(list(re.finditer(r"[.,?!](?= |$)|(?<=\w)'(?=\w)", message.text))):
                message = rewritten(message, *sign.span(), "")
        elif message.text[-1].isalnum() and self.chance(0.2):
            message = message._replace(
                text=message.text + self.draw.choice((".", ".", "!", " please", " pls"))
            )
        text = self.draw.choices((str, str.lower, str.capitalize, str.upper), (62, 28, 9, 1))[0](message.text)
        return message._replace(text=text) if len(text) == len(message.text) else message


def _stands_alone(message: Message) -> bool:
    """Whether it means the same after any move."""
    only_asks = not message.marks and {act for act, _ in message.slot_acts} == {"ask"}
    is_a_wish = message.move == "-" or (message.move == "more" and " " in message.text)
    return message.acts <= {"seek"} and (is_a_wish or only_asks)


def _without(message: Message, name: str, column: Column) -> list[Message]:
    """With no such column, a wish fits no slot, and a question is one for the owner."""
    if message.topic == name or any(m.slot == name and m.role in ("?", "about") for m in message.marks):
        return []
    if any(slot == name for _, slot in message.slot_acts):
        is_all = message.slot_acts == (("ask", name),) and not (
            message.marks or message.acts or message.questions
        )
        return [message._replace(slot_acts=(), questions=((0, len(message.text)),))] * is_all
    is_a_wish = column.kind not in ("detail name", "detail phone", "detail email", "detail text")
    marks = (
        m._replace(slot="-") if m.slot == name else m for m in message.marks if is_a_wish or m.slot != name
    )
    return [message._replace(marks=tuple(marks))]


def domain_of(business: Business, folder: Path, draw: Random | None = None) -> tuple[Domain, dict[str, str]]:
    """A real domain, and what it calls each slot. With `draw`, the slots take any of their names."""
    names: dict[str, str] = {}
    for key, column in business.columns.items():
        name = draw.choice(column.names) if draw else key
        names[key] = name if name not in (*names.values(), *business.columns.keys() - {key}) else key
    tasks = []
    for number, nouns in enumerate(business.nouns):
        own = {names[key]: column for key, column in business.columns.items() if column.task == number}
        cells = {name: _cells(column) for name, column in own.items() if not column.kind.startswith("detail")}
        slots = {name: _settings(column) for name, column in own.items() if name in cells}
        if not cells:
            raise InputError("no column is left")
        titles = sorted(cells, key=lambda name: (own[name].kind != "name", own[name].kind != "text"))
        cells["(unused)"] = "-"  # a table needs two columns
        count = max(map(len, cells.values()))
        rows = [
            dict(zip(cells, row, strict=True))
            for row in islice(zip(*map(cycle, cells.values()), strict=False), max(count, 12))
        ]
        (folder / f"{number}.json").write_text(json.dumps(rows))
        task = {"name": nouns[0], "table": f"{number}.json", "name_column": titles[0], "slots": slots}
        if business.finds:
            task |= {"lookup": "soft", "ending": "ranking"}
        else:
            task["details"] = {name: _settings(column) for name, column in own.items() if name not in cells}
        tasks.append(
            task
            | (
                {"name": "bot"}
                if draw and len(business.nouns) == 1 and draw.random() < 0.3
                else {"noun": nouns[0]}
            )
        )
    (folder / "domain.yaml").write_text(
        json.dumps({"format": 1, "tasks": tasks}, ensure_ascii=False), "utf-8"
    )
    return load_domain(folder), names


def _cells(column: Column) -> Sequence[str]:
    usual = {
        "yes/no": ("yes", "no"),
        "date": [date.fromordinal(739_990 + 3 * day).isoformat() for day in range(12)],
        "time": [f"{hour}:{hour % 2 * 3}0" for hour in range(9, 22)],
        "number": "123456",
    }
    return column.values[:250] or usual.get(column.kind, ("one thing", "another"))


def _settings(column: Column) -> dict[str, str]:
    kind = column.kind.removeprefix("detail ")
    settings = {
        "type": {"party": "number"}.get(
            kind, kind if kind in ("list", "number", "date", "time", "yes/no") else "text"
        )
    }
    settings |= (
        {"kind": kind}
        if column.kind.startswith("detail") and kind in ("party", "name", "phone", "email")
        else {}
    )
    settings |= {"separator": ";"} if kind == "list" else {"use": "show"} if kind == "show" else {}
    return settings | ({"unit": column.unit} if column.unit and kind == "number" else {})
