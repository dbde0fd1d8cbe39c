"""Workbooks: choosing a sheet, and making a table of what it shows."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any
from zipfile import is_zipfile

import numpy as np
from numpy.typing import NDArray
from openpyxl.utils import get_column_letter

from ..columns import MAX_COLUMNS, Column, Table, check_size, column_of, text_of
from ..errors import InputError, NothingToBook, reading, suggest
from . import ods, xlsb, xlsx
from .archive import Archive
from .cells import Cells, Sheet, TooLarge
from .grid import PREVIEW_ROWS, table_below, top_of
from .looks import column_look, shown

_FREE_PLACES, _PLACES_A_CELL = 5_000_000, 50
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_sheet(path: Path, name: str | None) -> Table:
    """The sheet of this name, or else the fullest one that is not hidden."""
    with reading(path), path.open("rb") as file:
        try:
            chosen, cells, others = _chosen(_sheets(file), name, path)
        except InputError:
            raise
        except TooLarge as error:
            raise InputError(f"{path} {error}") from None
        except Exception as error:  # a damaged part can fail in any way
            cause, remedy = str(error).partition("\n")[0][:100], "save it again as .xlsx, with no password"
            raise InputError(f"{path} cannot be read as a workbook ({cause}): {remedy}") from None
    notes = [f"Read the sheet {chosen!r}, and not {others}: --sheet chooses another."] if others else []
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        cells.values.formats.clear()
        notes.append("Zeros, signs and units that only a cell's format shows are lost: .xlsx keeps them.")
    table = _table(cells, path)
    if table.hidden_rows:
        if not len(table):
            raise NothingToBook(f"{path} hides all its rows: unhide some, or clear its filter")
        notes.append(
            f"Left out {len(table.hidden_rows):,} row(s) that the sheet hides, filters out or folds away. "
            "They are offered once it shows them."
        )
    return replace(table, notes=(*notes, *table.notes), part=chosen if others else name)


def _sheets(file: IO[bytes]) -> list[Sheet]:
    """By the content, since programs give workbooks the wrong ending."""
    if file.read(4) == _COMPOUND_FILE or not is_zipfile(file):
        from . import xls

        file.seek(0)
        return xls.sheets(file.read())
    if "content.xml" in (archive := Archive(file)):
        return ods.sheets(archive)
    main = (
        dict(archive.links("").values())["officeDocument"] if "_rels/.rels" in archive else "xl/workbook.xml"
    )
    return (xlsb if main.endswith(".bin") else xlsx).sheets(archive, main)


def _chosen(sheets: list[Sheet], name: str | None, path: Path) -> tuple[str, Cells, str]:
    """A sheet's name and cells, and the names of those that it was preferred to."""
    if name is not None:
        if name not in (names := [sheet.name for sheet in sheets]):
            raise InputError(f"{path} has no sheet {name!r}; {suggest(name, names)}")
        return name, sheets[names.index(name)].read(), ""
    if not (visible := {sheet.name: sheet.read() for sheet in sheets if sheet.is_visible}):
        raise InputError(f"{path} shows no sheet of cells: name a hidden one with --sheet")
    sizes = {name: np.count_nonzero(cells.codes) for name, cells in visible.items()}
    name = max(sizes, key=sizes.__getitem__)
    return name, visible[name], ", ".join(repr(other) for other in sizes if sizes[other] and other != name)


def _table(cells: Cells, path: Path) -> Table:
    grid, rows, columns = _grid(cells, path)
    is_hidden = np.isin(rows, cells.hidden_rows)
    top = top_of([[text_of(cells.values[code]) for code in row] for row in grid[:, :PREVIEW_ROWS].T.tolist()])
    grid, is_hidden = grid[:, top.data :], is_hidden[top.data :]
    made = [
        _column(cells, codes, f"{path}: column {get_column_letter(place + 1)}")
        for place, codes in zip(columns.tolist(), grid, strict=True)
    ]
    hides = np.zeros(MAX_COLUMNS, bool)
    for span in cells.hidden_columns:
        hides[max(0, span.start) : span.stop] = True
    top = top._replace(numbers=(columns + 1).tolist())
    below = partial(table_below, top, where=path, hidden=np.flatnonzero(hides[columns]).tolist())
    if not is_hidden.any():
        return below(made)
    seen, unseen = (below([column.only(rows) for column in made]) for rows in (~is_hidden, is_hidden))
    return replace(seen, hidden_rows=unseen)


def _grid(cells: Cells, path: Path) -> tuple[NDArray[np.int32], NDArray[Any], NDArray[Any]]:
    """Codes [columns, rows], without empty rows and columns, and the places of those that are left."""
    codes = np.asarray(cells.codes)
    row_of, column_of = (np.asarray(places)[codes > 0] for places in (cells.rows, cells.columns))
    rows, columns = _distinct(row_of), _distinct(column_of)
    check_size(len(rows) - PREVIEW_ROWS, path)
    if len(columns) and not 0 <= columns[0] <= columns[-1] < MAX_COLUMNS:
        raise InputError(f"{path} has cells beyond column {MAX_COLUMNS:,}, the limit: clear them")
    if (room := len(rows) * len(columns)) > _FREE_PLACES + _PLACES_A_CELL * len(row_of):
        raise InputError(
            f"{path} has its cells strewn over {len(rows):,} rows and {len(columns):,} columns: "
            "clear those outside the table"
        )
    grid = np.zeros((len(columns), len(rows)), np.int32)
    grid[columns.searchsorted(column_of), rows.searchsorted(row_of)] = codes[codes > 0]
    # A cell that is merged down over several rows belongs to each of them.
    merged = np.array(cells.merged, np.int64).reshape(-1, 3)
    tops, bottoms, lefts = merged[np.isin(merged[:, 0], rows) & np.isin(merged[:, 2], columns)].T
    starts, stops = rows.searchsorted(tops), rows.searchsorted(bottoms, "right")
    if np.maximum(stops - starts, 0).sum() > room + _FREE_PLACES:
        raise InputError(f"{path} has merged cells that overlap: unmerge them")
    for column, start, stop in zip(columns.searchsorted(lefts), starts, stops, strict=True):
        grid[column, start:stop] = grid[column, start]
    return grid, rows, columns


def _distinct(places: NDArray[Any]) -> NDArray[Any]:
    places = np.sort(places)
    return places[np.diff(places, prepend=places[:1] - 1) != 0]


def _column(cells: Cells, codes: NDArray[np.int32], where: str) -> Column:
    used, places = np.unique(np.append(0, codes), return_inverse=True)
    formats = cells.values.formats
    look = column_look(filter(None, set(map(formats.get, used.tolist())) if formats else ()), where)
    values = list(map(cells.values.__getitem__, used.tolist()))
    return column_of(values, places[1:].astype(np.int32), partial(shown, look))
