"""OpenDocument's .ods, read as .xlsx is: cut at its tags, with only the cells that differ parsed."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from functools import lru_cache
from itertools import filterfalse
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from .archive import Archive, attributes, parsed
from .cells import REMEMBERED, Cells, Sheet, TooLarge, Values

_RATIO = 300  # its cells do not state their places, so they pack tighter than Excel's
_TAG = re.compile(rb"<(?=(?:table:(?:covered-)?table-cell|/?table:table(?:-row|-column)?(?:-group)?)[\s/>])")
_START = re.compile(rb"(/?)table:([\w-]+)([^<>]*)>")
_CELLS = (b"table:table-cell", b"table:covered-table-cell")
_STYLE = re.compile(rb"<style:style\s([^<>]*)>\s*<style:table-properties\s([^<>]*)>")
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")
_FREE_REPEATS, _REPEATS_A_CELL = 1_000_000, 10
_MOST_SPACES = 40  # in a run, which is written as a count


class _Cell(NamedTuple):
    code: int
    repeats: int
    height: int


def sheets(archive: Archive) -> list[Sheet]:
    reader = _Reader()
    for block in archive.blocks("content.xml", [b"<table:table-row"], _RATIO):
        reader.take(block)
    if not reader.sheets:
        raise ValueError("it holds no sheet")
    return reader.sheets


class _Reader:
    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self._values = Values()
        self._cells = Cells(self._values)
        self._known: dict[bytes, _Cell] = {}
        self._hidden_styles, self._groups = set[str](), [False]  # whether each open group is collapsed
        self._row = self._column = self._first = 0  # the first of the row's cells among all
        self._row_repeats, self._is_row_hidden, self._room = 1, False, _FREE_REPEATS

    def take(self, block: bytes) -> None:
        head, *pieces = _TAG.split(block)
        for style, properties in _STYLE.findall(head):
            if attributes(properties).get("table:display") == "false":
                self._hidden_styles.add(attributes(style)["style:name"])
        if len(self._known) > REMEMBERED:
            self._known.clear()
        self._room += _REPEATS_A_CELL * len(pieces)
        unknown = filterfalse(self._known.__contains__, dict.fromkeys(pieces))
        new = [piece for piece in unknown if piece.startswith(_CELLS)]
        self._known.update(zip(new, map(self._cell, parsed(b"<".join([b"<a>", *new, b"/a>"]))), strict=True))
        for piece in pieces:
            if cell := self._known.get(piece):
                self._put(*cell)
            else:
                self._take_tag(*_tag(piece))

    def _cell(self, cell: Element) -> _Cell:
        repeats, height = (
            int(cell.get(f"table:number-{n}", 1)) for n in ("columns-repeated", "rows-spanned")
        )
        return _Cell(self._values.code(_value(cell)), max(1, repeats), height)

    def _put(self, code: int, repeats: int, height: int) -> None:
        if code:
            self._spend(repeats * self._row_repeats)
            for column in range(self._column, self._column + repeats):
                self._cells.put(self._row, column, code)
            if height > 1:
                self._cells.merged.append((self._row, self._row + height - 1, self._column))
        self._column += repeats

    def _spend(self, cells: int) -> None:
        self._room -= cells
        if self._room < 0:
            raise TooLarge(
                f"repeats cells over {_FREE_REPEATS:,} times, the limit: clear those outside the table"
            )

    def _take_tag(self, name: bytes, settings: dict[str, str] | None) -> None:
        """`settings` are None at an element's end."""
        if settings is None:
            if name == b"table-row":
                self._end_row()
            elif name.endswith(b"group"):
                self._groups.pop()
            return
        is_hidden = self._groups[-1] or settings.get("table:visibility", "visible") != "visible"
        if name == b"table":
            self._cells = cells = Cells(self._values)
            self._row = self._column = self._row_repeats = self._first = 0
            is_visible = settings.get("table:style-name") not in self._hidden_styles
            self.sheets.append(Sheet(settings.get("table:name", ""), is_visible, lambda: cells))
        elif name == b"table-row":
            self._row += self._row_repeats
            self._row_repeats = max(1, int(settings.get("table:number-rows-repeated", 1)))
            self._column, self._first, self._is_row_hidden = 0, len(self._cells.codes), is_hidden
        elif name == b"table-column":
            first = self._column
            self._column += int(settings.get("table:number-columns-repeated", 1))
            self._cells.hidden_columns += [range(first, self._column)] * is_hidden
        else:
            self._groups.append(self._groups[-1] or settings.get("table:display") == "false")

    def _end_row(self) -> None:
        cells, first, more = self._cells, self._first, self._row_repeats - 1
        if not (count := len(cells.codes) - first):
            return
        if self._is_row_hidden:
            cells.hidden_rows.extend(range(self._row, self._row + more + 1))
        if more:
            rows = np.repeat(self._row + 1 + np.arange(more), count)
            cells.extend(rows, np.tile(cells.columns[first:], more), np.tile(cells.codes[first:], more))


@lru_cache(maxsize=64)
def _tag(piece: bytes) -> tuple[bytes, dict[str, str] | None]:
    if not (found := _START.match(piece)):
        raise ValueError("a tag is not closed")
    return found[2], None if found[1] else attributes(found[3])


def _value(cell: Element) -> Any:
    if (number := cell.get("office:value")) is not None:
        return float(number)
    if (truth := cell.get("office:boolean-value")) is not None:
        return truth.lower() == "true"
    if day := cell.get("office:date-value"):
        return datetime.fromisoformat(day)
    if found := _DURATION.fullmatch(cell.get("office:time-value", "")):
        hours, minutes, seconds = int(found[1]), int(found[2]), int(float(found[3]))
        return time(hours, minutes, seconds) if hours < 24 else timedelta(0, seconds, 0, 0, minutes, hours)
    if (text := cell.get("office:string-value")) is not None:
        return text
    if len(cell) == 1 and not len(cell[0]):
        return cell[0].text or ""
    return "\n".join("".join(_pieces(line)) for line in cell.findall("text:p"))


def _pieces(element: Element) -> Iterator[str]:
    if element.tag == "text:s":
        yield " " * min(int(element.get("text:c", 1)), _MOST_SPACES)
    yield {"text:tab": "\t", "text:line-break": "\n"}.get(element.tag, element.text or "")
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""
