"""A table as columns of text, and making those from cells of any type."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import count, islice
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..spec.schema import Slot
from .values import blank_spellings, spell

MAX_ROWS = 2_000_000
MAX_COLUMNS = 16_384  # as in Excel
_BATCH_ROWS = 512  # few enough to stay in the processor's cache, and young for the garbage collector
_OWN_KEYS = {str, int, float, date, type(None)}  # where two of these are equal, they are spelt alike

Speller: TypeAlias = Callable[[list[Any]], Iterable[str]]
Row = TypeVar("Row")


class _Exact(str):
    """A decimal number, with the zeros that it ends in."""


@dataclass(frozen=True)
class Column:
    """Row `i` holds `spellings[codes[i]]`. Spellings are distinct and trimmed; the first is ""."""

    spellings: list[str]
    codes: NDArray[np.int32]
    separator: str | None = None  # set where the file itself held lists
    texts: frozenset[str] | None = None  # where the file itself held numbers, the cells that it held as text

    @classmethod
    def of(cls, cells: Iterable[str], separator: str | None = None) -> "Column":
        seen = _numbering()
        codes = np.fromiter(map(seen.__getitem__, map(str.strip, cells)), np.int32)
        return cls(list(seen), codes, separator)

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.spellings))

    def cell(self, row: int) -> str:
        return self.spellings[self.codes[row]]

    def blanks(self, slot: Slot) -> NDArray[np.bool_]:
        """For each spelling, whether it is empty or only says "N/A"."""
        folded = map(str.casefold, self.spellings)
        return np.fromiter(map(blank_spellings(slot).__contains__, folded), bool, len(self.spellings))

    def holds(self, text: str) -> NDArray[np.bool_]:
        """For each row, whether its cell is spelt just so."""
        return self.codes == (self.spellings.index(text) if text in self.spellings else -1)

    def only(self, rows: NDArray[Any]) -> "Column":
        """These rows, without the spellings that none of them has."""
        codes = self.codes[rows]
        is_used = np.zeros(len(self.spellings), bool)
        is_used[0] = is_used[codes] = True
        spellings = [self.spellings[code] for code in np.flatnonzero(is_used).tolist()]
        return replace(self, spellings=spellings, codes=(is_used.cumsum(dtype=np.int32) - 1)[codes])

    def respelt(self, spellings: Iterable[str]) -> "Column":
        """With a new spelling for each of the old."""
        distinct = Column.of(spellings)
        return replace(self, spellings=distinct.spellings, codes=distinct.codes[self.codes])


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    delimiter: str = ""  # of a CSV file
    notes: tuple[str, ...] = ()  # what was left out of the file
    part: str | None = None  # the sheet of a workbook, or the table of a database, that it came from
    key: str | None = None  # a database's primary key
    hidden: frozenset[str] = frozenset()  # the columns that a workbook hides
    hidden_rows: "Table | None" = None  # the rows that it hides, which are not among those above

    def __len__(self) -> int:
        return next((len(column.codes) for column in self.columns.values()), 0)

    def only(self, rows: NDArray[Any]) -> "Table":
        return replace(self, columns={name: column.only(rows) for name, column in self.columns.items()})

    def followed_by(self, other: "Table | None") -> "Table":
        """With the rows of a table that has the same columns."""
        if not (other and self):
            return other or self
        return Table({name: stacked([column, other.columns[name]]) for name, column in self.columns.items()})


def stacked(columns: Sequence[Column]) -> Column:
    spellings = sorted({text for column in columns for text in column.spellings})
    code = {text: place for place, text in enumerate(spellings)}
    codes = [np.array([code[text] for text in each.spellings], np.int32)[each.codes] for each in columns]
    return Column(spellings, np.concatenate(codes))


class ColumnMaker:
    """Takes cells a batch at a time, and keeps and spells each distinct one once."""

    def __init__(self, empty_rows: int = 0) -> None:
        self._seen, self._codes = _numbering(), [np.zeros(empty_rows, np.int32)]
        self.is_binary = False  # whether it was given bytes, which it leaves out

    def add_text(self, cells: Sequence[Any]) -> None:
        codes = itemgetter(*cells)(self._seen) if len(cells) > 1 else map(self._seen.__getitem__, cells)
        self._codes.append(np.fromiter(codes, np.int32, len(cells)))

    def add(self, cells: Sequence[Any]) -> None:
        kinds = set(map(type, cells))
        self.is_binary |= bytes in kinds
        self.add_text(cells if kinds <= _OWN_KEYS else list(map(_hashable, cells)))

    def column(self, speller: Speller | None = None) -> Column:
        cells, codes = list(self._seen), np.concatenate(self._codes)
        if set(map(type, cells)) == {str} and list(map(str.strip, cells)) == cells:  # nothing to merge
            return Column(cells, codes)
        return column_of(cells, codes, speller or partial(map, text_of))


def column_of(cells: list[Any], codes: NDArray[np.int32], speller: Speller) -> Column:
    """Row `i` holds `cells[codes[i]]`. The first cell is ""."""
    kinds, separator, texts = set(map(type, cells)), None, None
    if tuple in kinds:
        members = "".join(_joined(member, ",") for cell in cells if type(cell) is tuple for member in cell)
        separator = next((mark for mark in ",;" if mark not in members), "|")
        cells = [_joined(cell, separator) for cell in cells]
    elif kinds & {float, _Exact}:
        texts = frozenset([cell.strip() for cell in cells if type(cell) is str])
    return Column(cells, codes, separator, texts).respelt(cells if kinds == {str} else speller(cells))


def table_of(makers: dict[str, ColumnMaker]) -> Table:
    notes = [f"Left out the binary data in {name!r}." for name, maker in makers.items() if maker.is_binary]
    return Table({name: maker.column() for name, maker in makers.items()}, notes=tuple(notes))


def batches(rows: Iterable[Row], where: object) -> Iterator[list[Row]]:
    """Raises InputError as soon as there are too many rows."""
    rows, total = iter(rows), 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        total += len(batch)
        check_size(total - _BATCH_ROWS, where)  # a few may yet turn out to be titles and totals
        yield batch


def check_size(rows: int, where: object) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{where} has more than {MAX_ROWS:,} rows, which is the limit: give a part of it")


def check_names(names: Sequence[str], where: object) -> None:
    if len(set(names)) < len(names):
        twice = next(name for name, times in Counter(names).items() if times > 1)
        raise InputError(f"{where} has two columns named {twice!r}: rename one")


def text_of(cell: Any) -> str:
    """A value as one would type it into a CSV file."""
    match cell:
        case str():
            return str(cell)
        case None | bytes():
            return ""
        case float() | Decimal() if cell != cell:  # NaN is how data frames mark a gap
            return ""
        case int() | float():
            return spell(cell)
        case Decimal():
            return f"{cell:f}"
        case datetime():
            return f"{cell.date()} {text_of(cell.time())}{cell:%z}".removesuffix(" 00:00")
        case time():
            return cell.isoformat("seconds" if cell.second else "minutes")
        case timedelta():
            return f"{spell(round(cell.total_seconds() / 60, 2))} min"
        case dict():
            return msgspec.json.encode(cell, enc_hook=str).decode()
        case _:
            return str(cell)


def _numbering() -> defaultdict[Any, int]:
    return defaultdict(count(1).__next__, {"": 0})


def _hashable(cell: Any) -> Any:
    if isinstance(cell, list | tuple):
        return tuple(map(_hashable, cell)) or ""
    if type(cell) is Decimal:
        return _Exact(text_of(cell))
    return cell if type(cell) in _OWN_KEYS else text_of(cell)


def _joined(cell: Any, separator: str) -> str:
    if type(cell) is tuple:
        return f"{separator} ".join(_joined(member, separator) for member in cell)
    return text_of(cell)
