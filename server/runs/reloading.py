"""Noticing that a run or its table has changed, and judging whether its table is a mistake."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ...kb.booking.bookable import follows_the_date
from ...kb.domain import FILE_NAME, Domain
from ...kb.errors import InputError
from ...kb.spec.schema import Spec, read_spec
from ...kb.tables.table import ENDINGS
from ...kb.tables.values import meaning, quantity
from .polling import Polls

_SAMPLE_ROWS = 1000
_REMEDY = "mend it, or restart the server if that is meant"


class Watch:
    """It is made before the run is loaded, so that no change can fall between the two."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._spec = folder, _spec_in(folder)
        self._seen = self._handled = self._loaded = self._stamps()
        self._polls = Polls(self._spec.tasks if self._spec else (), folder)

    def has_changed(self) -> bool:
        """Whether a live table has changed, or files have and then stayed the same between two calls."""
        before, self._seen = self._seen, self._stamps()
        if before != self._seen:  # they may not be whole yet
            return False
        if self._seen == self._handled:
            return self._polls.has_changed()
        self._spec = _spec_in(self.folder)
        self._seen, self._polls = self._stamps(), Polls(self._spec.tasks if self._spec else (), self.folder)
        return True

    def is_behind(self) -> bool:
        """Whether the files have changed since they were last loaded. A refused change is one too."""
        return self._stamps() != self._loaded

    def hurry(self) -> None:
        self._polls.hurry()

    def mark_handled(self, is_loaded: bool = True) -> None:
        self._handled, self._loaded = self._seen, self._seen if is_loaded else self._loaded
        self._polls.mark_handled(is_loaded)

    def _stamps(self) -> dict[Path | None, object]:
        tasks, stamps = self._spec.tasks if self._spec else (), dict[Path | None, object]()
        # Editors keep lock files beside the one that they have open.
        paths = [path for path in self.folder.glob("[!.~]*") if path.suffix.lower() in (".yaml", *ENDINGS)]
        for path in [*paths, *(self.folder / task.table for task in tasks if not task.is_live)]:
            with suppress(OSError):
                found = path.stat()
                stamps[path] = (found.st_ino, found.st_mtime_ns, found.st_size)
        if self._spec and any(map(follows_the_date, tasks)):
            stamps[None] = self._spec.today()
        return stamps


def _spec_in(folder: Path) -> Spec | None:
    with suppress(InputError):  # loading the run reports it
        return read_spec(folder / FILE_NAME)


def check_successor(old: Domain, new: Domain) -> None:
    """Raise InputError if the new table looks like a broken export of the old one."""
    is_export = not all(task.is_live for task in new.spec.tasks)  # a database is taken at its word
    had, has = (len(domain.rows) + domain.unbookable for domain in (old, new))
    if is_export and 2 * has < had:
        raise InputError(f"the table would shrink from {had} rows to {has}; {_REMEDY}")
    # A few bookable rows may be of any kind.
    is_comparable = is_export and all(len(domain.rows) > min(domain.unbookable, 50) for domain in (old, new))
    for name in old.names:
        if name not in new.slots:
            continue
        if (before := old.slots[name].type) != (after := new.slots[name].type):
            raise InputError(f"{name!r} would change from {before} to {after}; {_REMEDY}")
        if name in old.details or name in new.details or not is_comparable:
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
