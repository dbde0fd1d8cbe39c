"""Reading a CSV or JSON file into columns of text."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from .errors import InputError, brief, reading
from .values import quantity, spell

MAX_ROWS = 2_000_000
_PREVIEW_ROWS = 50


@dataclass(frozen=True)
class Column:
    """Row `i` holds `spellings[codes[i]]`. Spellings are distinct and trimmed; the first is ""."""

    spellings: list[str]
    codes: NDArray[np.int32]
    separator: str | None = None  # set where the file itself held lists

    @classmethod
    def of(cls, cells: Iterable[str], separator: str | None = None) -> "Column":
        seen = {"": 0}
        codes = np.array([seen.setdefault(cell.strip(), len(seen)) for cell in cells], np.int32)
        return cls(list(seen), codes, separator)

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.spellings))


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    delimiter: str = ","
    notes: tuple[str, ...] = ()  # what was left out of the file

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)


def read_table(path: Path) -> Table:
    """Read .csv, .tsv or .json, gzipped or not. Raises InputError unless it has rows and two columns."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (".csv", ".tsv", ".txt", ".json"):
        raise InputError(f"{path} is not named as a table: give a .csv, .tsv or .json file")
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty: give a table with a header and at least one row")
    table = _from_json(text, path) if suffix == ".json" else _from_csv(text, path)
    if not any(column.codes.any() for column in table.columns.values()):
        raise InputError(f"{path} has no rows: add at least one below the column names")
    if len(table.columns) < 2:
        raise InputError(f"{path} has only one column: add a second, so that there is something to search by")
    return table


def read_text(path: Path) -> str:
    with reading(path):
        try:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(
                path, "rt", encoding="utf-8-sig"
            ) as file:
                text = file.read()
        except zlib.error as error:
            raise OSError(error) from None
        if "\0" in text:
            raise InputError(f"{path} holds NUL bytes, so it is not UTF-8 text: save it again as UTF-8")
        return text


def read_objects(text: str, path: Path) -> list[dict[str, Any]]:
    """A JSON list of objects, bare or as the only list in an object, or an object of objects."""
    try:
        document = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}): mend it or export it again") from None
    if isinstance(document, dict):
        lists = [value for value in document.values() if isinstance(value, list)]
        document = lists[0] if len(lists) == 1 else list(document.values())
    if not isinstance(document, list) or not all(isinstance(row, dict) for row in document):
        raise InputError(f'{path} is not a list of objects: write it as [{{"name": "value", ...}}, ...]')
    return document


def _from_json(text: str, path: Path) -> Table:
    rows = [dict(_flattened(row)) for row in read_objects(text, path)]
    _check_size(len(rows), path)
    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [row.get(name) for row in rows]
        members = [_cell(member, ",") for cell in cells if isinstance(cell, list) for member in cell]
        separator = next((mark for mark in ",;" if not any(mark in member for member in members)), "|")
        columns[name] = Column.of((_cell(cell, separator) for cell in cells), separator if members else None)
    return Table(columns)


def _flattened(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in row.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name.strip()}.")
        else:
            yield prefix + name.strip(), value


def _cell(value: Any, separator: str) -> str:
    if isinstance(value, list):
        return f"{separator} ".join(_cell(member, separator) for member in value)
    if isinstance(value, dict):
        return msgspec.json.encode(value).decode()
    return "" if value is None else spell(value)


def _from_csv(text: str, path: Path) -> Table:
    if text.startswith("sep="):  # Excel's hint; the delimiter shows in the rows too
        text = text.partition("\n")[2]
    delimiter = max(",;\t|", key=lambda mark: _regularity(text[:200_000], mark))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = list(islice(_filled(reader), MAX_ROWS + _PREVIEW_ROWS))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}; check the quotes up to there") from None
    titles = _title_rows(rows)
    notes = [f"Skipped {titles} line(s) above the column names, from {brief(rows[0][0])}."] if titles else []
    header, rows = (rows[titles], rows[titles + 1 :]) if rows else ([], [])
    rows = [row for row in rows if row != header]  # joined exports repeat their header
    if rows and _is_footer(rows[-1], header):
        notes.append(f"Skipped the last line, which is no row: {brief(delimiter.join(rows.pop()))}.")
    _check_size(len(rows), path)
    if long := next((row for row in rows if "".join(row[len(header) :]).strip()), None):
        raise InputError(
            f"{path}: the row that starts {long[0][:40]!r} has more cells than the header has names; "
            f"put quotes around cells that hold {delimiter!r}"
        )
    columns = {}
    for place, (name, *cells) in enumerate(zip_longest(header, *rows, fillvalue=""), 1):
        name, column = " ".join(name.split()), Column.of(cells)
        if name in columns:
            raise InputError(f"{path} has two columns named {name!r}: rename one")
        if name:
            columns[name] = column
        elif column.codes.any():
            notes.append(
                f"Left out column {place}, which has no name ({np.count_nonzero(column.codes)} cells)."
            )
    return Table(columns, delimiter, tuple(notes))


def _filled(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    return (row for row in rows if any(map(str.strip, row)))


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows `delimiter` cuts into the same several cells, and into how many."""
    try:
        widths = Counter(map(len, islice(_filled(csv.reader(io.StringIO(text), delimiter=delimiter)), 50)))
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _title_rows(rows: Sequence[list[str]]) -> int:
    """Lines above the header fill one cell, or far fewer than the rows below do."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:_PREVIEW_ROWS]]
    widest = max(filled, default=0)
    first_full = next((place for place, count in enumerate(filled) if count > max(1, widest / 2)), 0)
    if first_full and filled[first_full - 1] > 1 and _looks_like_data(rows[first_full:_PREVIEW_ROWS]):
        return first_full - 1  # a header that leaves most columns unnamed
    return first_full


def _looks_like_data(rows: Sequence[list[str]]) -> bool:
    """Whether the first row has a number, or a cell that comes again further down its column."""
    columns = zip_longest(*rows, fillvalue="")
    return any(top.strip() and (top in below or quantity(top.strip())) for top, *below in columns)


def _is_footer(row: list[str], header: list[str]) -> bool:
    """A line of totals, or the fence of a code block."""
    first, *rest = (cell.strip() for cell in row if cell.strip())
    sums = len(rest) < len(header) and all(quantity(cell.casefold()) for cell in rest)
    return first == "```" or (first.casefold().strip(":") in ("total", "totals", "grand total") and sums)


def _check_size(rows: int, path: Path) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit: give a part of it")
