"""Noticing that the run's folder has changed, and judging whether its table is a mistake."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ..kb.domain import Domain
from ..kb.errors import InputError
from ..kb.values import meaning, quantity

_SAMPLE_ROWS = 1000
_REMEDY = "mend it, or restart the server if that is meant"


class Watch:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._seen = self._handled = self._stamps()

    def has_changed(self) -> bool:
        """Whether the files have changed and then stayed the same between two calls, so are whole."""
        before, self._seen = self._seen, self._stamps()
        return before == self._seen != self._handled

    def mark_handled(self) -> None:
        self._handled = self._seen

    def _stamps(self) -> dict[Path, tuple[int, int, int]]:
        stamps = {}
        for path in self.folder.glob("*"):
            if path.suffix.lower() in (".json", ".yaml", ".csv", ".tsv", ".txt", ".gz"):
                with suppress(FileNotFoundError):
                    found = path.stat()
                    stamps[path] = (found.st_ino, found.st_mtime_ns, found.st_size)
        return stamps


def check_successor(old: Domain, new: Domain) -> None:
    """Raise InputError if the new table looks like a broken export of the old one."""
    if 2 * len(new.rows) < len(old.rows):
        raise InputError(f"the table would shrink from {len(old.rows)} rows to {len(new.rows)}; {_REMEDY}")
    if old.task.stock and (old.task.name, old.task.key) != (new.task.name, new.task.key):
        raise InputError(f"with another task name or key, every row's stock would be full again; {_REMEDY}")
    for name in old.names:
        if name not in new.slots:
            continue
        if (before := old.slots[name].type) != (after := new.slots[name].type):
            raise InputError(f"{name!r} would change from {before} to {after}; {_REMEDY}")
        if name in old.details or name in new.details:
            continue
        (was_filled, was_odd), (is_filled, is_odd) = _shares(old, name), _shares(new, name)
        if is_odd > was_odd + 0.25:
            raise InputError(f"{is_odd:.0%} of column {name!r} would not be of type {after}; {_REMEDY}")
        if is_filled < was_filled - 0.5:
            raise InputError(f"{1 - is_filled:.0%} of column {name!r} would be empty; {_REMEDY}")


def _shares(domain: Domain, name: str) -> tuple[float, float]:
    """The share of cells that are filled, and the share of those that are of another type."""
    column, slot = domain.rows.columns[name], domain.slots[name]
    filled = column.codes[column.codes > 0]
    cells = [column.spellings[code] for code in filled[:: len(filled) // _SAMPLE_ROWS + 1]]
    is_text = slot.type in ("text", "list")
    odd = [bool(quantity(cell)) if is_text else isinstance(meaning(cell, slot), str) for cell in cells]
    return len(filled) / len(column.codes), float(np.mean(odd or [0]))
