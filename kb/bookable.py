"""The owner's `bookable` conditions, such as `status = available`: which rows of a table meet them."""

import operator
import re
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .columns import Column, Table
from .errors import InputError, NothingToBook, brief, suggest
from .schema import ORDERED_TYPES, Slot, Task
from .values import Meaning, day_and_month, is_blank, items, meaning, normal

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|==?|<|>)\s*(.+)")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_EMPTY, _TODAY = "empty", "today"


class _Condition(NamedTuple):
    column: str
    op: str
    values: list[str]  # any of them will do


def split_bookable(table: Table, task: Task, today: date) -> tuple[Table, Table]:
    """The rows that meet the conditions, and the others."""
    if not task.bookable:
        return table, Table({})
    passing = is_bookable(table, task, today)
    if not passing.any():
        raise NothingToBook(
            f"no row meets `bookable` ({', '.join(task.bookable)}); check its spelling and the table"
        )
    return table.only(passing), table.only(~passing)


def is_bookable(table: Table, task: Task, today: date) -> NDArray[np.bool_]:
    """For each row. Raises InputError for a condition that cannot be tested."""
    passing = np.ones(len(table), bool)
    for sentence in task.bookable:
        try:
            name, op, values = _parsed(sentence)
            if name not in table.columns:
                raise InputError(f"names no column {name!r}; {suggest(name, table.columns)}")
            passing &= _meets(table.columns[name], task.slots.get(name, Slot()), op, values, today)
        except InputError as error:
            raise InputError(f"the `bookable` condition {sentence!r} {error}") from None
    return passing


def follows_the_date(task: Task) -> bool:
    return any(_TODAY in normal(sentence) for sentence in task.bookable)


def _parsed(sentence: str) -> _Condition:
    if not (parts := _CONDITION.fullmatch(sentence.strip())):
        raise InputError("compares nothing; write it as `status = available` or `price > 0`")
    name, *values = (text.strip().strip("'\"") for text in (parts[1], *parts[3].split("|")))
    return _Condition(name, parts[2], values)


def _meets(column: Column, slot: Slot, op: str, values: list[str], today: date) -> NDArray[np.bool_]:
    if slot.decimal == "unknown" or (slot.type == "date" and not slot.dates and _is_unclear(column)):
        raise InputError("is about cells that can be read in two ways; set the slot's `decimal` or `dates`")
    wanted = [_wanted(value, slot, today) for value in values]
    by_day = slot.type == "date" and all(isinstance(value, str) or value % 1 == 0 for value in wanted)
    cells = [_held(text, slot, by_day) for text in column.spellings]
    if compare := _ORDERS.get(op):
        if slot.type not in ORDERED_TYPES or len(wanted) > 1 or isinstance(wanted[0], str):
            raise InputError("needs one number, date or time; give the column that `type` under `slots`")
        met = [isinstance(held[0], float) and compare(held[0], wanted[0]) for held in cells]
    else:
        met = [any(value in held for value in wanted) != (op == "!=") for held in cells]
    return np.array(met)[column.codes]


def _is_unclear(column: Column) -> bool:
    return any(map(day_and_month, column.spellings))


def _wanted(value: str, slot: Slot, today: date) -> Meaning:
    if normal(value) == _EMPTY:
        return ""
    wanted = meaning(today.isoformat() if slot.type == "date" and normal(value) == _TODAY else value, slot)
    if slot.type == "yes/no" and isinstance(wanted, str):
        raise InputError(f"holds {brief(value)}; a yes/no column takes yes or no")
    return wanted


def _held(text: str, slot: Slot, by_day: bool) -> list[Meaning]:
    """A cell's value, or its members."""
    if is_blank(text, slot):
        return [""]
    held = [meaning(part, slot) for part in (items(text, slot) if slot.type == "list" else [text])]
    return [value // 1 if by_day and isinstance(value, float) else value for value in held]
