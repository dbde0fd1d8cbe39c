"""JSON and JSON Lines, and any other rows that name their own cells."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw

from ...errors import InputError, brief
from ..columns import MAX_COLUMNS, ColumnMaker, Table, batches, check_size, table_of
from .text import blocks, empty, opened, read_text

MAX_DEPTH = 32
_LONGEST_NAME = 1000
_NESTING = (dict, list, tuple)


def read_objects(path: Path, encoding: str | None = None) -> Iterator[dict[str, Any]]:
    """A JSON list of objects, bare or as the only list in an object, or an object of objects."""
    text = read_text(path, encoding)
    if not text or text.isspace():
        raise empty(path)
    try:
        rows = msgspec.json.decode(text, type=list[Raw] | dict[str, Raw])
        if isinstance(rows, dict):
            lists = [value for value in rows.values() if memoryview(value)[:1] == b"["]
            rows = msgspec.json.decode(lists[0], type=list[Raw]) if len(lists) == 1 else rows.values()
        check_size(len(rows), path)
        yield from map(msgspec.json.Decoder(dict).decode, rows)  # one by one, so that few are in memory
    except msgspec.ValidationError:
        remedy = 'write it as [{"name": "value", ...}, ...]'
        raise InputError(f"{path} is not a list of objects: {remedy}") from None
    except RecursionError:
        raise _too_deep(path) from None
    except msgspec.DecodeError as error:
        if "trailing characters" not in str(error) or not text.lstrip().startswith("{"):
            raise InputError(f"{path} is not valid JSON ({error}): {_remedy(text, 'mend it')}") from None
        yield from read_lines(path, encoding)  # many programs give JSON Lines this ending too


def read_lines(path: Path, encoding: str | None) -> Iterator[dict[str, Any]]:
    decode = msgspec.json.Decoder(dict).decode
    with opened(path, encoding) as file:
        lines = 0
        for block in blocks(file):
            lines += block.count("}\n")
            check_size(lines, path)
        file.seek(0)
        for number, line in enumerate(file, 1):
            try:
                if not line.isspace():
                    yield decode(line)
            except RecursionError:
                raise _too_deep(f"{path}, line {number},") from None
            except msgspec.DecodeError as error:
                remedy = 'write one object on each line, as {"name": "value", ...}'
                raise InputError(f"{path}, line {number}: {error}; {_remedy(line, remedy)}") from None


def _remedy(text: str, otherwise: str) -> str:
    return "write null in place of NaN" if ": NaN" in text else otherwise


def from_objects(rows: Iterable[dict[str, Any]], where: object) -> Table:
    """An object within a row becomes columns like `price.single`."""
    makers, done = dict[str, ColumnMaker](), 0
    for batch in batches(rows, where):
        names = dict.fromkeys(chain.from_iterable(batch))
        kinds = set(map(type, chain.from_iterable(map(dict.values, batch))))
        if dict in kinds or list in kinds:
            check_depth(batch, where)
        if dict in kinds or any(name != name.strip() for name in names):
            batch = [dict(_flattened(row, where)) for row in batch]
            names = dict.fromkeys(chain.from_iterable(batch))
        if len(makers.keys() | names) > MAX_COLUMNS:
            raise InputError(f"{where} has more than {MAX_COLUMNS:,} columns, the limit: give a part of it")
        makers |= {name: ColumnMaker(done) for name in names if name not in makers}
        for name, maker in makers.items():
            maker.add(list(map(dict.get, batch, repeat(name))))
        done += len(batch)
    return table_of(makers)


def check_depth(values: list[Any], where: object) -> None:
    """Level by level, so that the limit does not depend on how much of Python's stack is left."""
    for _ in range(MAX_DEPTH + 1):
        inner = (one.values() if type(one) is dict else one for one in values if type(one) in _NESTING)
        if not (values := list(chain.from_iterable(inner))):
            return
    raise _too_deep(where)


def _too_deep(where: object) -> InputError:
    return InputError(f"{where} nests lists or objects more than {MAX_DEPTH} deep, the limit: flatten them")


def _flattened(row: dict[str, Any], where: object, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if len(prefix) > _LONGEST_NAME:  # every cell within would have a copy of it
        raise InputError(
            f"{where} has a name of over {_LONGEST_NAME:,} characters, {brief(prefix)}: shorten it"
        )
    for name, value in row.items():
        if isinstance(value, dict):
            yield from _flattened(value, where, f"{prefix}{name.strip()}.")
        else:
            yield prefix + name.strip(), value
