"""What a user can want of a row, and a goal made of such wishes."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from .errors import InputError
from .spec.schema import Direction, Op
from .tables.readers.objects import check_depth, read_objects
from .tables.values import Value, normal, spell

Split = Literal["train", "validation", "test"]


class Constraint(Struct, frozen=True):
    """`slot op value`. Several values mean any of them; with `!=` none of them, with `all` all of them."""

    slot: str
    value: Value | tuple[Value, ...]
    op: Op = "="

    @property
    def values(self) -> tuple[Value, ...]:
        return tuple(self.value) if isinstance(self.value, tuple | list) else (self.value,)


class Preference(Struct, frozen=True):
    """Put the rows with the lowest or highest value of `slot` first."""

    slot: str
    value: Direction


class Goal(Struct, frozen=True):
    """What one user came for: constraints (details among them), slots to learn, perhaps "the cheapest"."""

    constraints: tuple[Constraint, ...]
    requests: tuple[str, ...] = ()
    preference: Preference | None = None

    @property
    def split(self) -> Split:
        """A fifth of goals each go to validation and test. Equal wishes always land together."""
        wishes = sorted(
            (c.slot, c.op, [normal(spell(value)) for value in c.values]) for c in self.constraints
        )
        fifth = int.from_bytes(hashlib.blake2b(msgspec.json.encode(wishes), digest_size=4).digest()) % 5
        return "test" if fifth == 0 else "validation" if fifth == 1 else "train"


class _GoalEntry(Struct):
    inform_slots: dict[str, Value | tuple[Value, ...] | None]
    request_slots: dict[str, object] | tuple[str, ...] = ()


def read_goals(path: Path) -> list[Goal]:
    """Read a JSON list of {"inform_slots": {...}, "request_slots": {...}}, whatever slots it names."""
    try:
        check_depth(objects := list(read_objects(path)), path)
        entries = msgspec.convert(objects, list[_GoalEntry])
    except msgspec.ValidationError as error:
        remedy = 'write each goal as {"inform_slots": {...}, "request_slots": {...}}'
        raise InputError(f"{path}: {error}; {remedy}") from None
    if not entries:
        raise InputError(f"{path} holds no goals: add some, or leave the file out")
    return [
        Goal(
            tuple(
                Constraint(slot.strip(), value)
                for slot, value in entry.inform_slots.items()
                if value is not None and value not in ("", ())
            ),
            tuple(slot.strip() for slot in entry.request_slots),
        )
        for entry in entries
    ]
