"""Finding the table in rows of cells, as a CSV file or a sheet holds them: below titles, above totals."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np

from ..columns import Column, ColumnMaker, Speller, Table, batches, check_names, text_of
from ..errors import InputError, brief
from ..schema import Slot
from ..values import is_blank, quantity

PREVIEW_ROWS = 50


def from_grid(
    rows: Iterable[list[Any]],
    where: object,
    add: Callable[[ColumnMaker, Sequence[Any]], None],
    delimiter: str = ",",
    spellers: Mapping[int, Speller] = {},
) -> Table:
    """An empty cell is "". `spellers` write the cells that are not text, by their column's place."""
    rows = iter(rows)
    first = list(islice(filled(rows), PREVIEW_ROWS))
    preview = [list(map(text_of, row)) for row in first]
    titles = _title_rows(preview)
    notes = [f"Skipped {titles} line(s) above the column names, from {_start(preview[0])}."] if titles else []
    header = [cell.strip() for cell in preview[titles]] if preview else []
    if _holds_units(preview[titles + 1 :]):
        notes.append(
            f"Skipped the line below the column names, which holds units like {_start(first[titles + 1])}."
        )
        del first[titles + 1]
    makers = [ColumnMaker() for _ in header]
    below = chain(first[titles + 1 :], (row for row in rows if any(row) or row.count("") < len(row)))
    for batch in batches(below, where):
        cells = list(zip_longest(*batch, fillvalue=""))
        if len(cells) > len(header):
            _check_widths(batch, len(header), where, delimiter)
        for maker, column in zip(makers, chain(cells, [[""] * len(batch)] * len(header)), strict=False):
            add(maker, column)
    columns = [maker.column(spellers.get(place)) for place, maker in enumerate(makers)]
    if columns:
        columns = _rows_alone(columns, header, delimiter, notes)
    names = [" ".join(name.split()) for name in header]
    check_names([name for name in names if name], where)
    for place, (name, column) in enumerate(zip(names, columns, strict=True), 1):
        if not name and (count := np.count_nonzero(column.codes)):
            notes.append(f"Left out column {place}, which has no name ({count} cells).")
    return Table({name: c for name, c in zip(names, columns, strict=True) if name}, delimiter, tuple(notes))


def filled(rows: Iterable[list[Any]]) -> Iterator[list[Any]]:
    return (row for row in rows if any(text_of(cell).strip() for cell in row))


def _start(row: Sequence[Any]) -> str:
    return brief(next(text for cell in row if (text := text_of(cell).strip())))


def _check_widths(rows: Sequence[list[Any]], width: int, where: object, delimiter: str) -> None:
    if long := next((row for row in rows if any(filled([row[width:]]))), None):
        raise InputError(
            f"{where}: the row that starts {_start(long)} has more cells than the header has names; "
            f"put quotes around cells that hold {delimiter!r}"
        )


def _rows_alone(columns: list[Column], header: list[str], delimiter: str, notes: list[str]) -> list[Column]:
    """Without empty lines, the headers that joined exports repeat, and a footer."""
    is_header = np.logical_and.reduce([c.holds(name) for c, name in zip(columns, header, strict=True)])
    rows = np.flatnonzero(np.logical_or.reduce([column.codes > 0 for column in columns]) & ~is_header)
    if len(rows) and _is_footer(last := [column.cell(rows[-1]) for column in columns]):
        notes.append(f"Skipped the last line, which is no row: {brief(delimiter.join(last))}.")
        rows = rows[:-1]
    return columns if len(rows) == len(is_header) else [column.only(rows) for column in columns]


def _title_rows(rows: Sequence[list[str]]) -> int:
    """Lines above the header fill one cell, or far fewer than the rows below do."""
    counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
    widest = max(counts, default=0)
    first_full = next((place for place, count in enumerate(counts) if count > max(1, widest / 2)), 0)
    if first_full and counts[first_full - 1] > 1 and _looks_like_data(rows[first_full:]):
        return first_full - 1  # a header that leaves most columns unnamed
    return first_full


def _looks_like_data(rows: Sequence[list[str]]) -> bool:
    """Whether the first row has a number, or a cell that comes again further down its column."""
    columns = zip_longest(*rows, fillvalue="")
    return any(top.strip() and (top in below or quantity(top.strip())) for top, *below in columns)


def _holds_units(rows: Sequence[list[str]]) -> bool:
    """Whether the first row is empty but for short words, each above a column of numbers."""
    columns = [(top.strip(), below) for top, *below in zip_longest(*rows, fillvalue="")]
    used = [(top, below) for top, below in columns if not is_blank(top, Slot(type="number"))]
    are_units = (re.fullmatch(r"\D{1,12}", top) and all(map(quantity, below)) for top, below in used)
    return len(rows) > 2 and 0 < len(used) < len(columns) and all(are_units)


def _is_footer(row: list[str]) -> bool:
    """A line of totals, or the fence of a code block."""
    first, *rest = filter(None, row)
    sums = all(quantity(cell.casefold()) for cell in rest)
    return first == "```" or (first.casefold().strip(":") in ("total", "totals", "grand total") and sums)
