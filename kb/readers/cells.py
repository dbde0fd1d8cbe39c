"""A sheet's cells, as the reader of each format of workbook hands them over."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

MAX_CELL_CHARACTERS = 131_072  # as in a CSV file
TOO_LONG = f"has a cell of over {MAX_CELL_CHARACTERS:,} characters, the limit: shorten it"
LONGEST_FORMAT = 255  # as in Excel
REMEMBERED = 100_000  # cells as they are written, so that one that comes again is not parsed again


class TooLarge(Exception):
    """The message says what a workbook holds too much of, and the remedy."""


class Values(list[Any]):
    """Each value's code is its place. Blanks have the code 0."""

    def __init__(self, is_1904: bool = False) -> None:
        super().__init__([""])
        self.formats: dict[int, str] = {}  # of numbers, by their code
        self._epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH

    def code(self, value: Any, pattern: str = "") -> int:
        """A new code for a value with this number format."""
        if type(value) is str:
            if len(value) > MAX_CELL_CHARACTERS:
                raise TooLarge(TOO_LONG)
            if not (value := value.strip()):
                return 0
        elif pattern and type(value) is float:
            if _counts_days(pattern):
                value = _moment(value, self._epoch, pattern)
            else:
                self.formats[len(self)] = pattern
        self.append(value)
        return len(self) - 1

    def text_codes(self, texts: Sequence[str]) -> NDArray[np.intc]:
        if max(map(len, texts), default=0) > MAX_CELL_CHARACTERS:
            raise TooLarge(TOO_LONG)
        first = len(self)
        self.extend(map(str.strip, texts))
        return np.arange(first, len(self), dtype=np.intc) * np.fromiter(map(bool, self[first:]), bool)

    def number_codes(self, numbers: NDArray[np.float64], pattern: str) -> NDArray[np.intp]:
        distinct, places = np.unique(numbers, return_inverse=True)
        first = len(self)
        if pattern and _counts_days(pattern):
            self.extend(_moment(days, self._epoch, pattern) for days in distinct.tolist())
        else:
            self.extend(distinct.tolist())
            self.formats |= dict.fromkeys(range(first, len(self)), pattern) if pattern else {}
        return first + places


@dataclass
class Cells:
    """The cell at `rows[i]`, `columns[i]` holds `values[codes[i]]`. Places count from 0."""

    values: Values
    rows: array = field(default_factory=lambda: array("i"))
    columns: array = field(default_factory=lambda: array("i"))
    codes: array = field(default_factory=lambda: array("i"))
    hidden_rows: array = field(default_factory=lambda: array("i"))
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # top, bottom and left

    def put(self, row: int, column: int, code: int) -> None:
        self.rows.append(row)
        self.columns.append(column)
        self.codes.append(code)

    def extend(self, rows: NDArray[Any], columns: NDArray[Any], codes: NDArray[Any]) -> None:
        for kept, more in ((self.rows, rows), (self.columns, columns), (self.codes, codes)):
            kept.frombytes(more[codes > 0].astype(np.intc).tobytes())


class Sheet(NamedTuple):
    name: str
    is_visible: bool
    read: Callable[[], Cells]


@lru_cache(maxsize=1024)
def _counts_days(pattern: str) -> bool:
    return is_date_format(pattern[:LONGEST_FORMAT])


@lru_cache(maxsize=8192)
def _moment(days: float, epoch: datetime, pattern: str) -> Any:
    try:
        return from_excel(days, epoch, is_timedelta_format(pattern[:LONGEST_FORMAT]))
    except (OverflowError, ValueError):
        return days
