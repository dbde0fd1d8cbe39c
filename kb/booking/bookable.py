"""The owner's `bookable` conditions, such as `status = available`: which rows of a table meet them."""

import re
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, NothingToBook, brief, suggest
from ..index.arrays import IS, OPS, Postings
from ..index.postings import ColumnIndex
from ..spec.schema import ORDERED_TYPES, Slot, Task
from ..tables.columns import Column, Table
from ..tables.values import Meaning, is_unclear_date, meaning, normal

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|==?|<|>)\s*(.+)")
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
    is_range = op[0] in "<>"
    if is_range and (slot.type not in ORDERED_TYPES or len(wanted) > 1 or isinstance(wanted[0], str)):
        raise InputError("needs one number, date or time; give the column that `type` under `slots`")
    # An index of the distinct cells, so that a condition compares them exactly as a user's constraint does.
    is_empty, postings = column.blanks(slot), Postings()
    index = ColumnIndex(
        Column(column.spellings, np.arange(len(is_empty), dtype=np.int32) * ~is_empty), slot, postings
    )
    met, cells = is_empty & ("" in wanted), postings.rows
    for value in wanted:
        met[cells[slice(*index.span(OPS[op] if is_range else IS, value))]] = True
    # A user's `!=` wants a filled cell. The owner's only rules rows out, so an empty cell meets it.
    return (~met if op == "!=" else met)[column.codes]


def _is_unclear(column: Column) -> bool:
    return any(map(is_unclear_date, column.spellings))


def _wanted(value: str, slot: Slot, today: date) -> Meaning:
    if normal(value) == _EMPTY:
        return ""
    wanted = meaning(today.isoformat() if slot.type == "date" and normal(value) == _TODAY else value, slot)
    if slot.type == "yes/no" and isinstance(wanted, str):
        raise InputError(f"holds {brief(value)}; a yes/no column takes yes or no")
    return wanted
