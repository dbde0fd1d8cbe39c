"""What must be known of a sheet before its cells are loaded, and what calamine does not tell."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class TooLarge(Exception):
    """The message says what a workbook holds too much of."""


@dataclass
class Layout:
    """Places count from 0."""

    cells: int = 0  # that are filled
    copied: int = 0  # bytes of text that the file holds once, and each of several cells gets
    rows: set[int] = field(default_factory=set)  # that have filled cells
    columns: set[int] = field(default_factory=set)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: dict[tuple[int, int], int] = field(default_factory=dict)  # the last row, by the first cell
    formats: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))  # of numbers, by column

    @property
    def area(self) -> int:
        return (max(self.rows, default=0) + 1) * (max(self.columns, default=0) + 1)


class Sheet(NamedTuple):
    name: str
    is_visible: bool
    layout: Layout
    rows: Callable[[], Iterator[tuple[int, list[Any]]]]  # each with its place, and the layout's columns
