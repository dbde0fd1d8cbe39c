"""Finding the rows of a booking of which only its key, its title and its shown values are known."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from ..spec.keys import KEY_JOINT, keys_in
from ..spec.schema import Slot
from ..tables.columns import Column
from ..tables.values import meaning, spell
from .editions import Sighting, digests
from .linker import RecordLinker


class Place(NamedTuple):
    linker: RecordLinker
    row: int  # in its edition


def traced(
    linkers: Sequence[RecordLinker], task: str, key: str, title: str, values: Mapping[str, Any]
) -> list[tuple[Sighting, list[Place]]]:
    """For each row in the booking, what is known of it and where it is now. Empty if it is another bot's."""
    keys = keys_in(key, task)
    is_joint = KEY_JOINT in task and keys[0].rpartition(":")[0] in task.split(KEY_JOINT)
    names = [one.rpartition(":")[0] for one in keys] if is_joint else [task]
    keys = [unquote(one.rpartition(":")[2]) for one in keys] if is_joint else keys
    titles = title.split(KEY_JOINT, len(keys) - 1)
    found = []
    for name, own_key, own_title in zip(names, keys, titles, strict=False):
        named = [linker for linker in linkers if linker.task.name == name]
        others = [
            linker for linker in linkers if linker.task.name not in names and _fits(linker, name, values)
        ]
        places, seen = [], None
        for linker in named or others:
            seen = _sighting(linker, name, own_key, own_title, values)
            rows = linker.with_key(own_key, title=own_title) or linker.successors(seen, None)
            exact = [row for row in rows if len(rows) > 1 and linker.may_have_had_key(row, own_key)]
            places += [Place(linker, row) for row in exact or rows]
        if seen and (named or places):
            found.append((seen, places))
    return found


def _shown(linker: RecordLinker, task: str, values: Mapping[str, Any]) -> dict[str, str]:
    """The booking's values under the table's names. One of several tasks may have its name before them."""
    found = {}
    for name in linker.edition.cells:
        if given := next((one for one in (f"{task} {name}", name) if one in values), None):
            found[name] = "" if values[given] is None else spell(values[given])
    return found


def _fits(linker: RecordLinker, task: str, values: Mapping[str, Any]) -> bool:
    return 2 * len(_shown(linker, task, values)) >= len(linker.task.shown)


def _sighting(linker: RecordLinker, name: str, key: str, title: str, values: Mapping[str, Any]) -> Sighting:
    task = linker.task
    texts = _shown(linker, name, values) | {task.name_column: title}
    is_key = task.key and not re.fullmatch("[0-9a-f]{16}", key) and texts.setdefault(task.key, key) == key
    cells = {n: int(digests(Column.of([text]), task.slots.get(n, Slot()))[0]) for n, text in texts.items()}
    days = [meaning(texts.get(n, ""), task.slots.get(n, Slot())) for n in linker.expires[:1]]
    expiry = next((day // 1 + 1 for day in days if isinstance(day, float)), None)
    return Sighting(name, title, task.name_column, task.key if is_key else None, cells, expires_at=expiry)
