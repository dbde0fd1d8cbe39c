"""Writing records to a spreadsheet or to JSON lines."""

import csv
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from ..kb.errors import InputError
from .reports import Record, Tabulation

# A spreadsheet may split cells at a semicolon, a tab or a new line, so a formula can start there too.
_FORMULA = re.compile(r"[;\t\r\n](?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def export(
    records: Iterable[Record], path: Path, as_table: Tabulation = iter, columns: Sequence[str] = ()
) -> int:
    """Write a new .csv or .jsonl file, and return the number of records.

    `as_table` gives the records for a spreadsheet, each with the fields of the first. With none, its
    header is `columns`.
    """
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"{path} is not named as an export: end its name with .csv or .jsonl")
    if path.exists():
        raise InputError(f"{path} exists: choose another name, or move it away")
    count = 0
    if path.suffix.lower() == ".jsonl":
        with path.open("xb") as file:
            for count, record in enumerate(records, 1):  # noqa: B007
                file.write(msgspec.json.encode(record) + b"\n")
        return count
    rows = as_table(records)
    first = list(islice(rows, 1))
    names = list(first[0]) if first else columns
    with path.open("x", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        writer = csv.writer(file)
        writer.writerow(map(_cell, names))
        for count, record in enumerate(chain(first, rows), 1):  # noqa: B007
            writer.writerow(_cell(record[name]) for name in names)
    return count


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    text = msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
    return _FORMULA.sub(r"\g<0>'", f"\n{text}")[1:] if isinstance(text, str) else text
