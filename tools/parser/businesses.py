"""Reading made-up businesses and their labelled messages. nlu/lang/en/businesses/README.md has the format."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rejoinder.nlu.parser.labels import ACTS, KINDS, MOVES, NOT_SLOTS, ROLES, SLOT_ACTS

_COLUMN = re.compile(rf"({'|'.join(KINDS)}) ([^:\[]+)(?:\[(.+?)\])? ?(?::(.*))?")
_MARK = re.compile(r"\[([^\[\]]+)\]\(((?:[^()]|\([^()]*\))+)\)|[{}]")


class Column(NamedTuple):
    kind: str
    names: tuple[str, ...]
    values: tuple[str, ...] = ()
    unit: str | None = None
    task: int = 0


class Mark(NamedTuple):
    start: int
    stop: int
    slot: str  # or "-", "pick" or "reference"
    role: str = ""
    values: tuple[str, ...] = ()  # what the words stand for, if they are not a value; "-" for none


class Message(NamedTuple):
    """`known` names the parts that its source labels. Nothing is learned about the others."""

    text: str
    move: str = "-"
    topic: str = ""  # the slot or the noun after the move
    marks: tuple[Mark, ...] = ()
    acts: frozenset[str] = frozenset()
    slot_acts: tuple[tuple[str, str], ...] = ()
    questions: tuple[tuple[int, int], ...] = ()
    known: frozenset[str] = frozenset(("marks", "slot acts", "questions", *ACTS))
    subject: str = ""  # of a side question, in other words


@dataclass(eq=False)
class Business:
    name: str
    nouns: list[tuple[str, ...]] = field(default_factory=list)  # for each task
    columns: dict[str, Column] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    finds: bool = False


def read_business(path: Path) -> Business:
    """Raises ValueError, which lists every faulty line."""
    business, faults, is_past_the_slots = Business(path.stem), [], False
    for number, line in enumerate(map(str.strip, path.read_text("utf-8").splitlines()), 1):
        try:
            if line == "---":
                is_past_the_slots = True
            elif line and not line.startswith("#") and is_past_the_slots:
                business.messages.append(read_message(line, business))
            elif line and not line.startswith("#"):
                _read_heading(line, business)
        except ValueError as error:
            faults.append(f"{path}:{number}: {error}: {line}")
    if faults:
        raise ValueError("\n".join(faults))
    return business


def _parts(text: str | None, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (text or "").split(separator))))


def _read_heading(line: str, business: Business) -> None:
    if line.startswith("noun:"):
        business.nouns.append(_parts(line.removeprefix("noun:"), ","))
    elif line == "finds: yes":
        business.finds = True
    elif found := _COLUMN.fullmatch(line):
        names, task = _parts(found[2], " / "), len(business.nouns) - 1
        if names[0] in business.columns:
            raise ValueError("two slots have this first name")
        business.columns[names[0]] = Column(found[1], names, _parts(found[4], ";"), found[3], task)
    else:
        raise ValueError("this is no slot")


def read_message(line: str, business: Business) -> Message:
    context, arrow, rest = line.partition(" > ")
    marked, _, listed = rest.partition(" | ")
    move, _, topic = context.partition(" ")
    if not arrow or move not in MOVES or (move in ("ask", "confirm") and topic not in business.columns):
        raise ValueError("unknown context")
    acts = [(act, slot) for one in _parts(listed, ",") for act, _, slot in [one.partition(" ")]]
    for act, slot in acts:
        if not (act in SLOT_ACTS and slot in business.columns if slot else act in ACTS):
            raise ValueError(f"unknown act '{act} {slot}'")
        if act in ("yes", "no") and business.columns[slot].kind != "yes/no":
            raise ValueError(f"{slot} is no yes/no column")
    text, marks, braces, done = "", [], [], 0
    for found in _MARK.finditer(marked):
        text, done = text + marked[done : found.start()], found.end()
        if found[1]:
            marks.append(Mark(len(text), len(text := text + found[1]), *_read_mark(found[2], business)))
        else:
            braces.append(len(text))
    text += marked[done:]
    if len(braces) % 2 or "](" in text:
        raise ValueError("a bracket is not closed")
    whole, of_slots = frozenset(act for act, slot in acts if not slot), tuple(one for one in acts if one[1])
    questions = tuple(zip(braces[::2], braces[1::2], strict=True))
    return Message(text, move, topic, tuple(marks), whole, of_slots, questions)


def _read_mark(mark: str, business: Business) -> tuple[str, str, tuple[str, ...]]:
    slot, _, linked = mark.partition(":")
    first, _, last = slot.strip().rpartition(" ")
    slot, role = (first, last) if first and last in ROLES else (slot.strip(), "")
    column, values = business.columns.get(slot), _parts(linked, ";")
    if not column and slot not in NOT_SLOTS:
        raise ValueError(f"unknown slot '{slot}'")
    if column and column.kind == "yes/no":
        raise ValueError("a yes/no column takes no marks")
    if values and not (column and set(values) <= {"-", *column.values}):
        raise ValueError(f"'{linked.strip()}' is no value of {slot}")
    return slot, role, values


if __name__ == "__main__":
    for name in sys.argv[1:]:
        try:
            print(name, len(read_business(Path(name)).messages), "messages")
        except ValueError as error:
            print(error)
