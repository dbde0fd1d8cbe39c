"""A task's distinct rows, each with its key, in an order that does not depend on the file's."""

import copy
import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, reduce
from typing import Any, cast
from urllib.parse import quote, unquote

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..errors import InputError, brief, suggest
from ..spec.schema import Direction, Slot, Task
from .columns import stacked
from .table import Column, Table
from .values import is_blank, is_unclear_date, meaning

_NO_LIMIT = 2**62


class Rows:
    """Rows are numbered in the order in which they are offered: the task's own, then by their hash."""

    def __init__(self, table: Table, task: Task) -> None:
        for name in [*task.slots, *filter(None, [task.key, task.stock])]:
            if name not in table.columns:
                raise InputError(f"the table has no column {name!r}; {suggest(name, table.columns)}")
        columns = {
            name: _without_blanks(column, task.slots.get(name, Slot()))
            for name, column in table.columns.items()
        }
        hashes = reduce(np.add, (_cell_hashes(n, column) for n, column in columns.items() if n != task.stock))
        _, kept, twins = np.unique(hashes, return_index=True, return_inverse=True)
        firsts = kept[twins]
        stock = _stock(columns, task, firsts, hashes != 0)
        kept = kept[hashes[kept] != 0]
        if not len(kept):
            raise InputError("every cell of the table is empty; add at least one row")
        for name, slot, first in _orders(task):
            if name in columns:
                kept = kept[np.argsort(_places(columns[name], slot, first == "high")[kept], kind="stable")]
        self.columns = {
            name: Column(column.spellings, column.codes[kept]) for name, column in columns.items()
        }
        self.stock = None if stock is None else stock[kept]  # how many of each row may be booked in all
        self.copies = np.bincount(firsts).astype(np.uint32)[kept]  # the table's rows that each stands for
        self.edges = [0, len(kept)]  # between the tasks' rows
        self._hashes = hashes[kept]
        self._key, self._shown = task.key, task.shown
        self.derived: dict[Hashable, Any] = {}  # what is worked out once from the rows, and goes when they do
        if task.key:
            _check_keys(self.columns[task.key], task.key)

    def __len__(self) -> int:
        return self.edges[-1]

    def values(self, row: int) -> dict[str, str | None]:
        """Every shown cell of a row, as spelt. Empty cells are None."""
        return {name: self.columns[name].cell(row) or None for name in self._shown}

    def key(self, row: int) -> str:
        return self.columns[self._key].cell(row) if self._key else self.hash(row)

    def hash(self, row: int) -> str:
        return f"{self._hashes[row]:016x}"

    def find(self, key: str | None) -> int:
        """The number of the row with this key, or -1."""
        if key is None:
            return -1
        order = self._key_order
        row = order[bisect_left(order, key, key=self.key) % len(order)]
        return row if self.key(row) == key else -1

    def only(self, rows: NDArray[np.intp]) -> "Rows":
        """These rows, which keep their keys."""
        part = copy.copy(self)
        vars(part).pop("_key_order", None)
        part.columns = {name: column.only(rows) for name, column in self.columns.items()}
        part.stock = None if self.stock is None else self.stock[rows]
        part.copies = self.copies[rows]
        part.edges, part.derived, part._hashes = [0, len(rows)], {}, self._hashes[rows]
        return part

    def task_of(self, row: int) -> int:
        return bisect_right(self.edges, row) - 1

    @cached_property
    def _key_order(self) -> Sequence[int]:
        return np.argsort(self.columns[self._key].codes if self._key else self._hashes).data


class JoinedRows(Rows):
    """The rows of several tasks, one task after another. A row's key starts with its task's name."""

    def __init__(self, parts: Sequence[Rows], tasks: Sequence[Task]) -> None:
        self._parts, self._prefixes = parts, [f"{task.name}:" for task in tasks]
        self.edges, self.derived = np.cumsum([0, *map(len, parts)]).tolist(), {}
        self.columns = {
            name: stacked(
                [
                    part.columns[name] if name in task.slots else Column([""], np.zeros(len(part), np.int32))
                    for part, task in zip(parts, tasks, strict=True)
                ]
            )
            for name in dict.fromkeys(name for task in tasks for name in task.slots)
        }
        stocks = [np.full(len(part), _NO_LIMIT) if part.stock is None else part.stock for part in parts]
        self.stock = np.concatenate(stocks) if any(task.stock for task in tasks) else None

    def values(self, row: int) -> dict[str, str | None]:
        task = self.task_of(row)
        return self._parts[task].values(row - self.edges[task])

    def key(self, row: int) -> str:
        task = self.task_of(row)
        return self._prefixes[task] + quote(self._parts[task].key(row - self.edges[task]), safe="")

    def find(self, key: str | None) -> int:
        name, colon, own = (key or "").rpartition(":")
        if name + colon not in self._prefixes:
            return -1
        task = self._prefixes.index(name + colon)
        row = self._parts[task].find(unquote(own))
        return row + self.edges[task] if row >= 0 else -1


def _orders(task: Task) -> list[tuple[str, Slot, Direction]]:
    """The one that counts most is last. A schedule gives the smallest row that fits, then the cheapest."""
    names = [task.schedule.price, task.schedule.fits] if task.schedule else []
    found = [(name, replace(task.slots.get(name, Slot()), type="number"), "low") for name in names if name]
    own = [(task.order.slot, task.slots[task.order.slot], task.order.first)] if task.order else []
    return cast(list, found + own)


def _without_blanks(column: Column, slot: Slot) -> Column:
    """Empty the cells that only say "N/A", and sort the spellings so that codes do not follow the file."""
    order = sorted(np.flatnonzero(~column.blanks(slot)).tolist(), key=column.spellings.__getitem__)
    codes = np.zeros(len(column.spellings), np.int32)
    codes[order] = np.arange(1, len(order) + 1)
    return Column(["", *map(column.spellings.__getitem__, order)], codes[column.codes])


def _cell_hashes(name: str, column: Column) -> NDArray[np.uint64]:
    """A row's hash is the sum of these, so the order of columns and empty cells do not change it."""
    start, digests = hashlib.blake2b(f"{name}\0".encode(), digest_size=8).copy, [bytes(8)]
    for text in map(str.encode, column.spellings[1:]):
        (cell := start()).update(text)
        digests.append(cell.digest())
    return np.frombuffer(b"".join(digests), "<u8")[column.codes]


def stock_counts(column: Column, task: Task) -> NDArray[np.int64]:
    """Negative where a cell is no count."""
    slot = replace(task.slots.get(task.stock or "", Slot()), type="number")
    numbers = (meaning(text, slot) for text in column.spellings)
    counts = np.array([n if isinstance(n, float) and n % 1 == 0 and n < 2**31 else -1 for n in numbers])
    return counts.astype(np.int64)[column.codes]


def _stock(
    columns: dict[str, Column], task: Task, firsts: NDArray[np.intp], filled: NDArray[np.bool_]
) -> NDArray[np.int64] | None:
    """The stock column as numbers. `firsts` gives, for each row, the first one that is like it.

    Equal rows add up, in the first of them, unless a key says that they are one thing listed twice.
    """
    if not (name := task.stock):
        return None
    if name in (task.name_column, task.key):
        raise InputError(f"{name!r} cannot both name a row and be its stock; choose another `stock` column")
    column, names = columns[name], columns[task.name_column]
    stock = stock_counts(column, task)
    for faulty, remedy in (
        (stock < 0, "write a whole number from 0 up"),
        ((stock != stock[firsts]) & bool(task.key), "an equal row has another count, so merge the two"),
    ):
        for row in np.flatnonzero(faulty & filled)[:1]:
            cell, title = (brief(each.spellings[each.codes[row]]) for each in (column, names))
            cell = cell if column.codes[row] else "no number"
            raise InputError(f"stock column {name!r} holds {cell} for {title}; {remedy}")
    return stock if task.key else np.bincount(firsts, stock, len(stock)).astype(np.int64)


def _places(column: Column, slot: Slot, high_first: bool) -> NDArray[np.intp]:
    """Each row's place when sorted by `column`. Empty and unreadable cells come last."""
    meanings = [meaning(text, slot) for text in column.spellings]
    kind = str if slot.type in ("text", "list") else float
    readable: Iterable = {value for value in meanings[1:] if isinstance(value, kind)}
    place = {value: number for number, value in enumerate(sorted(readable, reverse=high_first))}
    return np.array([place.get(value, len(place)) for value in meanings])[column.codes]


def _check_keys(column: Column, name: str | None) -> None:
    counts = column.counts()
    if counts[0]:
        raise InputError(f"key column {name!r} has empty cells; fill them, or remove `key`")
    if counts.max() > 1:
        twice = brief(column.spellings[counts.argmax()])
        raise InputError(f"key column {name!r} holds {twice} on different rows; mend that, or remove `key`")


def check_types(table: Table, task: Task) -> None:
    for name, slot in task.slots.items():
        if name in table.columns and slot.use != "hidden" and slot.type not in ("text", "list"):
            _check_type(
                name, [text for text in table.columns[name].spellings if not is_blank(text, slot)], slot
            )


def _check_type(name: str, cells: list[str], slot: Slot) -> None:
    if slot.type == "date" and slot.dates is None and (unclear := next(filter(is_unclear_date, cells), None)):
        raise InputError(
            f"column {name!r} has dates like {brief(unclear)}; set `dates: day-first` or `dates: month-first`"
        )
    if cells and all(isinstance(meaning(c, slot), str) for c in cells):
        raise InputError(
            f"column {name!r} holds values like {brief(cells[0])}, which are not of type {slot.type}; "
            "change its type or its unit"
        )
