"""CSV and TSV files."""

import csv
import io
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import IO

from ...errors import InputError
from ..columns import MAX_ROWS, Table, check_size
from .grid import PREVIEW_ROWS, filled, from_lines
from .text import blocks, empty, opened


def read_delimited(path: Path, encoding: str | None) -> Table:
    with opened(path, encoding) as file:
        _check_length(file, path)
        file.seek(0)
        opening = file.read(200_000)
        if not opening.strip():
            raise empty(path)
        file.seek(0)
        if opening.startswith("sep="):  # Excel's hint; the delimiter shows in the rows too
            opening = opening.removeprefix(file.readline())
        delimiter = max(",;\t|", key=lambda mark: _regularity(opening, mark))
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            return from_lines(reader, path, delimiter)
        except csv.Error as error:
            raise InputError(
                f"{path}, line {reader.line_num}: {error}; check the quotes up to there"
            ) from None


def _check_length(file: IO[str], path: Path) -> None:
    """Counting the lines outside quotes refuses a huge file far sooner than reading its cells would."""
    if sum(block.count("\n") for block in blocks(file)) <= MAX_ROWS:
        return
    file.seek(0)
    lines = in_quotes = 0
    for block in blocks(file):
        pieces = block.split('"')
        lines += sum(map(bool, " ".join(pieces[in_quotes::2]).split("\n"))) - 1
        in_quotes ^= (len(pieces) - 1) % 2
        check_size(lines - PREVIEW_ROWS, path)


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows `delimiter` cuts into the same several cells, and into how many."""
    rows = filled(csv.reader(io.StringIO(text), delimiter=delimiter))
    try:
        widths = Counter(map(len, islice(rows, PREVIEW_ROWS)))
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
