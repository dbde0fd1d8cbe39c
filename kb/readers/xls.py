"""Excel's old .xls, which xlrd reads."""

import io
from functools import partial

import xlrd
from xlrd.book import Book

from .cells import Cells, Sheet, Values
from .xlsx import number_formats


def sheets(content: bytes) -> list[Sheet]:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    own = {number: each.format_str for number, each in book.format_map.items() if each.format_str}
    formats = number_formats(own, [style.format_key for style in book.xf_list])
    return [
        Sheet(sheet.name, not sheet.visibility, partial(_read, book, formats, sheet.name))
        for sheet in book.sheets()
    ]


def _read(book: Book, formats: list[str], name: str) -> Cells:
    sheet, cells, known = book.sheet_by_name(name), Cells(Values(bool(book.datemode))), dict[object, int]()
    for row in range(sheet.nrows):
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if value != "" and kind != xlrd.XL_CELL_ERROR:
                if (key := (kind, value, style := sheet.cell_xf_index(row, column))) not in known:
                    value = bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value
                    known[key] = cells.values.code(value, formats[style] if style < len(formats) else "")
                cells.put(row, column, known[key])
    cells.hidden_rows.extend(row for row, each in sheet.rowinfo_map.items() if each.hidden)
    cells.hidden_columns += [
        range(n, n + 1) for n, each in sheet.colinfo_map.items() if each.hidden or not each.width
    ]
    cells.merged += [(top, below - 1, left) for top, below, left, _ in sheet.merged_cells]
    return cells
