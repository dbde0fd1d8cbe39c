"""A table as `init` is given it, and what it understood of each column."""

import os
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ..spec.schema import ORDERED_TYPES, Slot, Source
from ..tables.columns import Column, Table
from ..tables.table import read_source
from ..tables.values import is_blank, items, meaning, normal
from .schema_inference import sample_of

_SQLITE = (".db", ".sqlite", ".sqlite3")
_EXAMPLES_WIDTH = 44
_MOST_READ = 20_000  # distinct cells, to find the lowest and the highest


@dataclass
class Intake:
    """`table` is a file, or a database's URL. `sql` is the name of a table there, or a query."""

    table: str | PathLike[str]
    encoding: str = "utf-8"
    sheet: str | None = None
    sql: str | None = None

    @cached_property
    def given(self) -> Source:
        place = os.fspath(self.table)
        if "://" not in place and Path(place).suffix.lower() in _SQLITE:
            from ..tables.readers.addresses import of_file

            place = of_file(place)
        return Source(table=place, encoding=self.encoding, sheet=self.sheet, sql=self.sql)

    @property
    def file(self) -> Path | None:
        """What there is to copy."""
        return None if self.given.is_live else Path(self.table)

    @cached_property
    def cells(self) -> Table:
        return read_source(self.given, Path())

    def source(self, copy: str) -> tuple[Source, list[str]]:
        """What domain.yaml should say, where a file's `copy` has this name, and notes for the owner."""
        if self.file:
            return replace(self.given, table=copy, sheet=self.cells.part), []
        from ..tables.readers.addresses import portable

        address, variables = portable(self.given.table, Path())
        notes = [f"The password is not saved: set {name} wherever you train or serve." for name in variables]
        return Source(table=address, sql=self.cells.part), notes

    def contents(self, name: str, slot: Slot) -> str:
        """A column in a few words: its range or its commonest values, and its gaps."""
        column = self.cells.columns[name]
        blanks = column.blanks(slot)
        empty, distinct = int(column.counts()[blanks].sum()), int(np.count_nonzero(~blanks))
        if not distinct:
            return "empty"
        gaps = f"; {empty:,} empty" if empty else ""
        if slot.use == "hidden":
            return f"{distinct:,} value{'s' * (distinct > 1)}{gaps}"
        if slot.type in ORDERED_TYPES and (extent := _extent(column, slot)):
            return extent + gaps
        return _examples(column, slot) + gaps


def _extent(column: Column, slot: Slot) -> str:
    if slot.decimal == "unknown":
        return ""
    is_sampled = len(column.spellings) > _MOST_READ
    cells = sample_of(column) if is_sampled else column.spellings
    parsed = sorted((value, text) for text in cells if isinstance(value := meaning(text, slot), float))
    return f"{'about ' * is_sampled}{parsed[0][1]} to {parsed[-1][1]}" if parsed else ""


def _examples(column: Column, slot: Slot) -> str:
    commonest = np.argsort(-column.counts(), kind="stable")[:20].tolist()
    cells = [text for code in commonest if not is_blank(text := column.spellings[code], slot)]
    values = [item for text in cells for item in items(text, slot)] if slot.type == "list" else cells
    spellings: dict[str, str] = {}
    for value in values:
        spellings.setdefault(normal(value), value)
    # A cell's control characters are not for the terminal.
    text = "".join(mark if mark.isprintable() else " " for mark in " | ".join(spellings.values())[:200])
    return text if len(text) <= _EXAMPLES_WIDTH else text[: _EXAMPLES_WIDTH - 3] + "..."
