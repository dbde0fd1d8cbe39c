"""Workbooks. Calamine reads the values fast; openpyxl tells how the first rows show their numbers."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import get_column_letter
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..columns import ColumnMaker, Table, text_of
from ..errors import InputError, reading, suggest
from .grid import from_grid

_FORMAT_ROWS = 1000
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|General|([0#?][0#?,.]*)|(.)')


class _Look(NamedTuple):
    """What a number format adds to a value: a sign or unit around it, or the zeros and dashes of a code."""

    before: str = ""
    after: str = ""
    codes: tuple[str, ...] = ()  # layouts such as "00000" or "(###) ###-####"
    decimals: int = 0


def read_sheet(path: Path, name: str | None) -> Table:
    """The sheet of this name, or else the fullest one that is not hidden."""
    with reading(path), path.open("rb") as file:
        try:
            book = CalamineWorkbook.from_filelike(file)
            sheet, others = _chosen(book, name, path)
        except CalamineError as error:
            remedy = "save it again as .xlsx, with no password"
            raise InputError(f"{path} cannot be read as a workbook ({error}): {remedy}") from None
    notes = [f"Read the sheet {sheet.name!r}, and not {others}: --sheet chooses another."] if others else []
    looks = defaultdict(_Look)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        looks |= _looks(path, sheet.name)
    else:
        notes.append("Zeros, signs and units that only a cell's format shows are lost: .xlsx keeps them.")
    spellers = {place: partial(_shown, looks[place]) for place in range(sheet.total_width + 1)}
    table = from_grid(_rows(sheet), path, ColumnMaker.add, spellers=spellers)
    return replace(table, notes=(*notes, *table.notes), part=sheet.name if others else name)


def _chosen(book: CalamineWorkbook, name: str | None, path: Path) -> tuple[CalamineSheet, str]:
    """A sheet, and the names of those that it was preferred to."""
    load = partial(book.get_sheet_by_name, load_merged_cells=path.suffix.lower() != ".ods")
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if name is not None:
        if name not in (names := [sheet.name for sheet in sheets]):
            raise InputError(f"{path} has no sheet {name!r}; {suggest(name, names)}")
        return load(name), ""
    visible = [load(s.name) for s in sheets if s.visible == SheetVisibleEnum.Visible]
    if not visible:
        raise InputError(f"{path} shows no sheet of cells: name a hidden one with --sheet")
    fullest = max(visible, key=lambda sheet: sheet.height * sheet.width)
    return fullest, ", ".join(repr(sheet.name) for sheet in visible if sheet.height and sheet is not fullest)


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """From A1 on. A cell that is merged down over several rows belongs to each of them."""
    if not sheet.start:
        return
    margin, above = [""] * sheet.start[1], list[Any]()
    merged: dict[int, list[int]] = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for number in range(top + 1, bottom + 1):
            merged[number].append(left)
    for number, cells in enumerate(sheet.iter_rows()):
        row = margin + cells
        for place in merged.get(number, ()):
            row[place : place + 1] = above[place : place + 1]
        yield (above := row)


class _FormatReader(ExcelReader):
    def read_strings(self) -> None:
        """The formats need none, and a large workbook's take long to read."""
        self.shared_strings = defaultdict(str)  # pyright: ignore[reportAttributeAccessIssue]


def _looks(path: Path, name: str) -> dict[int, _Look]:
    """By the column's place."""
    formats: dict[int, set[str]] = defaultdict(set)
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # of features that it passes over
        try:
            reader = _FormatReader(file, read_only=True, data_only=True, keep_links=False)
            reader.read()
            sheet: Any = reader.wb[name]
            sheet.reset_dimensions()  # some programs state them wrongly
            for row in sheet.iter_rows(max_row=_FORMAT_ROWS):
                for place, cell in enumerate(row):
                    if type(cell.value) in (int, float):
                        formats[place].add(cell.number_format)
        except Exception as error:  # openpyxl has no error of its own for a damaged part
            raise InputError(f"{path} cannot be read as a workbook ({error}): save it again") from None
    looks = {}
    for place, patterns in formats.items():
        found = sorted(map(_look, patterns), key=lambda look: (any(look[:3]), look))
        if len(signs := sorted({(look.before + look.after).strip() for look in found} - {""})) > 1:
            raise InputError(
                f"{path}: column {get_column_letter(place + 1)} shows some numbers with {signs[0]!r} "
                f"and some with {signs[1]!r}; give it one unit"
            )
        looks[place] = found[-1]
    return looks


def _look(pattern: str) -> _Look:
    """From the part of a format that is for positive numbers."""
    section, _, rest = pattern.partition(";")
    tokens = [found[found.lastindex] if found.lastindex else "" for found in _TOKEN.finditer(section)]
    places = [place for place, text in enumerate(tokens) if re.fullmatch("[0#?][0#?,.]*", text)]
    digits = "".join(tokens[place] for place in places)
    if not digits or digits.endswith(",") or re.search(r"E[-+]|\?/", section):  # scaled, or a fraction
        return _Look()
    if not re.search("[.,]", digits) and (len(places) > 1 or re.match("0.", digits)):
        longer = _look(rest).codes if "[<" in section else ()
        return _Look(codes=("".join(tokens).replace("?", "#"), *longer))
    before, after = "".join(tokens[: places[0]]), "".join(tokens[places[-1] + 1 :])
    return _Look(before.lstrip(), after.rstrip(), (), digits.partition(".")[2].count("0"))


def _as_code(digits: list[str], layouts: tuple[str, ...]) -> str:
    """In the first layout that has room for the digits."""
    marks = list(next((each for each in layouts if sum(map(each.count, "0#")) >= len(digits)), layouts[-1]))
    places = [place for place, mark in enumerate(marks) if mark in "0#"]
    for place in reversed(places):
        marks[place] = digits.pop() if digits else marks[place].replace("#", "")
    marks.insert(places[0], "".join(digits))
    return "".join(marks)


def _shown(look: _Look, cell: Any) -> str:
    """A number is never rounded to its format, but only to the 15 digits that a spreadsheet keeps."""
    if type(cell) not in (int, float):
        return text_of(cell)
    number = Decimal(f"{cell:.15g}")
    if look.codes and number >= 0 and cell % 1 == 0:
        return _as_code(list(f"{number:f}"), look.codes)
    number = (100 * number).normalize() if "%" in look.after else number
    whole, _, fraction = f"{abs(number):f}".partition(".")
    fraction = fraction.ljust(look.decimals, "0")
    return f"{'-' * (number < 0)}{look.before}{whole}{'.' * bool(fraction)}{fraction}{look.after}"
