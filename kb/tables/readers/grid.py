"""Finding the table in rows of cells, as a CSV file or a sheet holds them: below titles, above totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, brief
from ...spec.schema import Slot
from ..columns import Column, ColumnMaker, Table, batches, check_names, text_of
from ..values import is_blank, quantity

PREVIEW_ROWS = 50


class Top(NamedTuple):
    """What the first rows are."""

    header: list[str]
    place: int  # of the header
    data: int  # the place of the first row below it and its units
    notes: list[str]
    numbers: Sequence[int] = ()  # of the columns in the file, if some were left out


def top_of(preview: Sequence[list[str]]) -> Top:
    """`preview` holds the first rows that are not empty."""
    titles = _title_rows(preview)
    notes = [f"Skipped {titles} line(s) above the column names, from {_start(preview[0])}."] if titles else []
    if has_units := _holds_units(preview[titles + 1 :]):
        notes.append(
            f"Skipped the line below the column names, which holds units like {_start(preview[titles + 1])}."
        )
    header = [cell.strip() for cell in preview[titles]] if preview else []
    return Top(header, titles, titles + 1 + has_units, notes)


def from_lines(rows: Iterable[list[str]], where: object, delimiter: str) -> Table:
    rows = iter(rows)
    top = top_of(first := list(islice(filled(rows), PREVIEW_ROWS)))
    makers = [ColumnMaker() for _ in top.header]
    for batch in batches(chain(first[top.data :], filter(any, rows)), where):
        cells = list(zip_longest(*batch, fillvalue=""))
        if len(cells) > len(makers):
            _check_widths(batch, len(makers), where, delimiter)
        for maker, column in zip(makers, chain(cells, [[""] * len(batch)] * len(makers)), strict=False):
            maker.add_text(column)
    return table_below(top, [maker.column() for maker in makers], where, delimiter)


def table_below(
    top: Top, columns: list[Column], where: object, delimiter: str = "", hidden: Iterable[int] = ()
) -> Table:
    """`hidden` are places among the columns."""
    notes = list(top.notes)
    if columns:
        columns = _rows_alone(columns, top.header, delimiter or ",", notes)
    names = [" ".join(name.split()) for name in top.header]
    check_names([name for name in names if name], where)
    for place, (name, column) in enumerate(zip(names, columns, strict=True), 1):
        if not name and (count := np.count_nonzero(column.codes)):
            number = top.numbers[place - 1] if top.numbers else place
            notes.append(f"Left out column {number}, which has no name ({count} cells).")
    named = {name: column for name, column in zip(names, columns, strict=True) if name}
    return Table(named, delimiter, tuple(notes), hidden=frozenset(names[place] for place in hidden) - {""})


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
