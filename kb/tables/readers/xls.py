"""Excel's old .xls. Xlrd reads it, since calamine does not tell what it hides."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from .layout import Layout, Sheet

_PLAIN = (xlrd.XL_CELL_TEXT, xlrd.XL_CELL_NUMBER)


def sheets(content: bytes) -> list[Sheet]:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    return [Sheet(s.name, not s.visibility, _layout(s), partial(_rows, s)) for s in book.sheets()]


def _layout(sheet: Any) -> Layout:
    return Layout(
        cells=sum(sheet.row_len(row) - sheet.row_values(row).count("") for row in range(sheet.nrows)),
        columns=set(range(sheet.ncols)),
        hidden_rows=[range(n, n + 1) for n, row in sheet.rowinfo_map.items() if row.hidden],
        hidden_columns=[range(n, n + 1) for n, c in sheet.colinfo_map.items() if c.hidden or not c.width],
        merged={(top, left): below - 1 for top, below, left, _ in sheet.merged_cells},
    )


def _rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    last = max((row for row in range(sheet.nrows) if set(sheet.row_values(row)) - {""}), default=-1)
    for row in range(last + 1):
        values = [cell.value if cell.ctype in _PLAIN else _value(cell, sheet.book) for cell in sheet.row(row)]
        yield row, values + [""] * (sheet.ncols - len(values))


def _value(cell: Any, book: Any) -> Any:
    if cell.ctype != xlrd.XL_CELL_DATE:
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else ""
    pattern = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
    with suppress(OverflowError, ValueError):
        return from_excel(
            cell.value, MAC_EPOCH if book.datemode else WINDOWS_EPOCH, is_timedelta_format(pattern)
        )
    return cell.value
