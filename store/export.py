"""Writing records to a spreadsheet or to JSON lines."""

import csv
import re
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from ..kb.errors import InputError
from .reports import Record

# A spreadsheet may split cells at a semicolon, a tab or a new line, so a formula can start there too.
_FORMULA = re.compile(r"[;\t\r\n](?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def export(records: Iterable[Record], path: Path) -> int:
    """Write a new .csv or .jsonl file, and return the number of records."""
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
    records = iter(records)
    first = list(islice(records, 1))
    first += records if first and "values" in first[0] else ()  # only bookings differ in their fields
    names = list({name: None for record in first for name in _flat(record)})
    with path.open("x", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        writer = csv.writer(file)
        writer.writerow(map(_cell, names))
        for count, record in enumerate(map(_flat, chain(first, records)), 1):  # noqa: B007
            writer.writerow(_cell(record.get(name)) for name in names)
    return count


def _flat(record: Record) -> Record:
    """A booking's values get a column each."""
    own = {name: value for name, value in record.items() if name != "values"}
    return own | {f"values.{name}": value for name, value in record.get("values", {}).items()}


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    text = msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
    return _FORMULA.sub(r"\g<0>'", f"\n{text}")[1:] if isinstance(text, str) else text
