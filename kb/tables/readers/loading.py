"""A workbook's sheets, each with the library that can load its cells in little memory."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import IO, Any
from zipfile import is_zipfile

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..columns import MAX_COLUMNS, MAX_ROWS
from . import xls
from .archive import Archive
from .layout import Layout, Sheet, TooLarge
from .survey import survey

_FREE_PLACES, _PLACES_A_CELL = 5_000_000, 20
_FREE_TEXT, _TEXT_A_BYTE = 64 << 20, 100
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def sheets_of(file: IO[bytes]) -> list[Sheet]:
    """By the content, since programs give workbooks the wrong ending."""
    if file.read(4) == _COMPOUND_FILE or not is_zipfile(file):
        file.seek(0)
        return xls.sheets(file.read())
    layouts = survey(archive := Archive(file))
    if sum(layout.copied for layout in layouts.values()) > _FREE_TEXT + _TEXT_A_BYTE * file.seek(0, 2):
        raise TooLarge(f"repeats texts to over {_TEXT_A_BYTE} times its size")
    # Calamine sets memory aside for every gap between the cells, and in .ods for all sheets at once.
    gaps = sum(max(0, each.area - _PLACES_A_CELL * each.cells) for each in layouts.values())
    if gaps > _FREE_PLACES and "xl/workbook.xml" not in archive.parts:
        raise _strewn(max(layouts.values(), key=lambda layout: layout.area))
    file.seek(0)
    book, sheets = CalamineWorkbook.from_filelike(file), list[Sheet]()
    for sheet in (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
        is_dense = (layout := layouts[sheet.name]).area <= _FREE_PLACES + _PLACES_A_CELL * layout.cells
        rows = partial(_dense_rows, book) if is_dense else partial(_sparse_rows, file)
        is_visible = sheet.visible == SheetVisibleEnum.Visible
        sheets.append(Sheet(sheet.name, is_visible, layout, partial(rows, sheet.name, layout)))
    return sheets


def _strewn(layout: Layout) -> TooLarge:
    letter = get_column_letter(min(max(layout.columns) + 1, MAX_COLUMNS))
    return TooLarge(f"has cells strewn as far as row {max(layout.rows) + 1} and column {letter}")


def _dense_rows(book: CalamineWorkbook, name: str, layout: Layout) -> Iterator[tuple[int, list[Any]]]:
    sheet, places = book.get_sheet_by_name(name, load_merged_cells=False), sorted(layout.columns)
    if not (sheet.start and sheet.end):
        return iter(())
    left, rows = sheet.start[1], sheet.iter_rows()
    if places != list(range(left, sheet.end[1] + 1)):
        rows = ([row[n - left] if 0 <= n - left < len(row) else "" for n in places] for row in rows)
    return enumerate(rows)


def _sparse_rows(file: IO[bytes], name: str, layout: Layout) -> Iterator[tuple[int, list[Any]]]:
    """Openpyxl is ten times slower, but holds one row at a time."""
    places, room = sorted(layout.columns), _FREE_PLACES + _PLACES_A_CELL * layout.cells
    if len(layout.rows) * len(places) > room or max(layout.rows) > MAX_ROWS:
        raise _strewn(layout)
    with (
        warnings.catch_warnings(action="ignore"),  # of features that it passes over
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
    ):
        sheet: Any = book[name]
        sheet.reset_dimensions()  # or each row is padded to the widest
        for number, row in enumerate(sheet.iter_rows(max_row=max(layout.rows) + 1)):
            if number in layout.rows:
                yield number, [_value(row[n]) if n < len(row) else "" for n in places]


def _value(cell: Any) -> Any:
    """As calamine gives it."""
    if (value := cell.value) is None or cell.data_type == "e":
        return ""
    return float(value) if type(value) is int else unescape(value) if type(value) is str else value
