"""Workbooks: choosing a sheet, and making a table of what it shows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openpyxl.utils import get_column_letter

from ...errors import InputError, NothingToBook, reading, suggest
from ..columns import MAX_COLUMNS, ColumnMaker, Table, batches, text_of
from .grid import PREVIEW_ROWS, table_below, top_of
from .layout import Sheet, TooLarge
from .loading import sheets_of
from .looks import column_look, shown

_LONGEST_CELL = 131_072  # as in a CSV file


def read_sheet(path: Path, name: str | None) -> Table:
    """The sheet of this name, or else the fullest one that is not hidden."""
    with reading(path), path.open("rb") as file:
        try:
            sheet, others = _chosen(sheets_of(file), name, path)
            table = _table(sheet, path)
        except (InputError, KeyboardInterrupt, SystemExit):
            raise
        except TooLarge as error:
            remedy = "copy the table alone into a new workbook, or save it as CSV"
            raise InputError(f"{path} {error}, which is past the limit: {remedy}") from None
        except BaseException as error:  # a damaged part can fail in any way, even as a panic in calamine
            cause, remedy = str(error).partition("\n")[0][:100], "save it again as .xlsx, with no password"
            raise InputError(f"{path} cannot be read as a workbook ({cause}): {remedy}") from None
    notes = [f"Read the sheet {sheet.name!r}, and not {others}: --sheet chooses another."] if others else []
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        notes.append("Zeros, signs and units that only a cell's format shows are lost: .xlsx keeps them.")
    if table.hidden_rows:
        if not len(table):
            raise NothingToBook(f"{path} hides all its rows: unhide some, or clear its filter")
        notes.append(
            f"Left out {len(table.hidden_rows):,} row(s) that the sheet hides, filters out or folds away. "
            "They are offered once it shows them."
        )
    return replace(table, notes=(*notes, *table.notes), part=sheet.name if others else name)


def _chosen(sheets: list[Sheet], name: str | None, path: Path) -> tuple[Sheet, str]:
    """A sheet, and the names of those that it was preferred to."""
    if name is not None:
        if name not in (names := [sheet.name for sheet in sheets]):
            raise InputError(f"{path} has no sheet {name!r}; {suggest(name, names)}")
        return sheets[names.index(name)], ""
    if not (visible := [sheet for sheet in sheets if sheet.is_visible]):
        raise InputError(f"{path} shows no sheet of cells: name a hidden one with --sheet")
    fullest = max(visible, key=lambda sheet: sheet.layout.cells)
    return fullest, ", ".join(repr(s.name) for s in visible if s.layout.cells and s is not fullest)


def _table(sheet: Sheet, path: Path) -> Table:
    layout, places = sheet.layout, sorted(sheet.layout.columns)
    if places and places[-1] >= MAX_COLUMNS:
        raise TooLarge(f"has cells beyond column {MAX_COLUMNS:,}")
    rows = _merged_down(sheet, places)
    first = list(islice((each for each in rows if any(text_of(c).strip() for c in each[1])), PREVIEW_ROWS))
    top = top_of([list(map(text_of, row)) for _, row in first])._replace(numbers=[n + 1 for n in places])
    makers, numbers = [ColumnMaker() for _ in top.header], list[int]()
    for batch in batches(chain(first[top.data :], rows), path):
        own, cells = zip(*batch, strict=True)
        numbers += own
        for maker, column in zip(makers, zip(*cells, strict=True), strict=True):
            maker.add(column)
    made = []
    for place, maker in zip(places, makers, strict=False):
        look = column_look(layout.formats[place], f"{path}: column {get_column_letter(place + 1)}")
        made.append(maker.column(partial(shown, look)))
    if any(
        max(map(len, texts), default=0) > _LONGEST_CELL
        for texts in (top.header, *(c.spellings for c in made))
    ):
        raise TooLarge(f"has a cell of over {_LONGEST_CELL:,} characters")
    hidden = np.flatnonzero(_within(places[: len(made)], layout.hidden_columns)).tolist()
    below = partial(table_below, top, where=path, hidden=hidden)
    if not (is_hidden := _within(numbers, layout.hidden_rows)).any():
        return below(made)
    seen, unseen = (below([column.only(rows) for column in made]) for rows in (~is_hidden, is_hidden))
    return replace(seen, hidden_rows=unseen)


def _merged_down(sheet: Sheet, places: list[int]) -> Iterator[tuple[int, list[Any]]]:
    """A cell that is merged down over several rows belongs to each of them."""
    merged, spans = sheet.layout.merged, dict[int, tuple[int, Any]]()
    tops = {top for top, _ in merged}
    for number, row in sheet.rows():
        for index, (bottom, value) in spans.items():
            if number <= bottom:
                row[index] = value
        if number in tops:
            spans |= {i: (merged[number, n], row[i]) for i, n in enumerate(places) if (number, n) in merged}
        if any(row) or row.count("") < len(row):
            yield number, row


def _within(places: list[int], spans: list[range]) -> NDArray[np.bool_]:
    """For each place, whether more of the spans have started than have stopped."""
    starts, stops = sorted(s.start for s in spans if s), sorted(s.stop for s in spans if s)
    return np.searchsorted(starts, places, "right") > np.searchsorted(stops, places, "right")
