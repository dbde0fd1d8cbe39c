"""Record linkage: which rows of today's table a row that was booked has become, if any.

An edit and a deletion are told apart by the table as it was: a row that was there before is no successor,
however alike it is. What cannot be told apart is linked to every candidate, so that nothing is oversold.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..booking.expiry import moment_of
from ..domain import Domain
from ..spec.schema import Slot
from ..tables.values import normal
from .editions import Edition, Sighting

Rows: TypeAlias = NDArray[np.intp]
_NONE: Rows = np.zeros(0, np.intp)
MANY = 50  # rows, past which a likeness is no lead to any one of them
_NUMBERS = re.compile(r"\d+").findall
_NAME_WEIGHT, _TRAIT_WEIGHT = 4, 2  # against 1 for a number or a hidden cell, which owners often edit


class _Changes(NamedTuple):
    rows: Rows  # in today's table, of those that `came`
    came: Edition
    went: Edition | None  # None if the earlier table is not known


class RecordLinker:
    """For one task. Rows are numbered as in its `edition`."""

    def __init__(self, domain: Domain, number: int) -> None:
        self.task, self.edition = domain.spec.tasks[number], Edition.of(domain, number)
        self.start, self.bookable = domain.rows.edges[number], len(domain.parts[number])
        self._domain, self._number, self.expires = domain, number, domain.expires[number]
        traits = {name for name in self.task.shown if self.task.slots[name].type not in ("number", "yes/no")}
        self._traits = traits - {self.task.key} | {self.task.name_column}  # they say what a row is
        self._changes: dict[str, _Changes] = {}

    def sighting(self, row: int) -> Sighting:
        task, cells, copies = self.task, self.edition.row(row), int(self.edition.copies[row])
        expiry = self._domain.expires_at(self.start + row) if row < self.bookable else None
        return Sighting(task.name, self._title(row), task.name_column, task.key, cells, copies, expiry)

    def with_hash(self, wanted: np.uint64) -> list[int]:
        return self.edition.find(wanted, self.edition.cells).tolist()

    def with_key(self, key: str, title: str) -> list[int]:
        """The row with this key, if it has this name too: the key may be from another column."""
        row = self._domain.parts[self._number].find(key)
        return [row] if row >= 0 and self._title(row) == title else []

    def may_have_had_key(self, row: int, key: str) -> bool:
        """Under another `key` setting, or none."""
        part = self._domain.parts[self._number]
        cells = (column.cell(row) for column in part.columns.values())
        return row < self.bookable and (key == part.hash(row) or key in cells)

    def forget_changes(self) -> None:
        """Free the memory that comparing tables took."""
        self._changes.clear()
        self.edition = self.edition.renamed({})

    def successors(self, seen: Sighting, earlier: Edition | None) -> list[int]:
        """`earlier` is the table in which the row was seen, or a later one if it has gone since."""
        name, key = self.task.name_column, self.task.key
        is_renamed = seen.name_column not in self.edition.cells and name not in seen.cells
        header = {seen.name_column: name} if is_renamed else {}
        seen = replace(seen, cells={header.get(n, n): cell for n, cell in seen.cells.items()})
        names = [one for one in seen.cells if one in self.edition.cells]
        if name not in names:
            return []
        is_keyed = key is not None and key == seen.key and key in names
        by_key = self.edition.find(seen.hash([key]), [key]) if key and is_keyed else _NONE
        if len(by_key) and (self.edition.cells[name][by_key] == seen.cells[name]).all():
            same = self.edition.find(seen.hash(rest := [n for n in names if n != key]), rest)
            if not len(same) or np.isin(by_key, same).any():  # or else the keys may have been renumbered
                return by_key.tolist()
        same = self.edition.find(seen.hash(names), names)
        if len(same) and self.edition.copies[same].sum() >= seen.copies:
            return same.tolist()
        has_passed = seen.expires_at is not None and seen.expires_at < moment_of(self._domain.spec.now())
        is_strict = seen.is_gone or has_passed or (is_keyed and key != name and not len(by_key))
        changes = self._changes_since(earlier, header)
        return sorted({*by_key.tolist(), *same.tolist(), *self._edits(seen, names, changes, is_strict)})

    def _edits(self, seen: Sighting, names: Sequence[str], changes: _Changes, is_strict: bool) -> list[int]:
        """The closest of the new rows, less those that are closer to another row that went."""
        for pool in self._pools(changes.came, seen, names, is_strict, changes.went is not None):
            distances = self._distances(changes.came, pool, seen, names)
            for distance in np.unique(distances).tolist():
                rows = self._numbered_alike(seen, changes.rows[pool[distances == distance]].tolist())
                if len(rows) > MANY and self._may_be(seen, rows[0], names, changes.went is not None):
                    return rows  # weighing each would take long, and settle little
                rows = [
                    row for row in rows[:MANY] if self._may_be(seen, row, names, changes.went is not None)
                ]
                if rows := [row for row in rows if not self._has_rival(row, distance, names, changes.went)]:
                    return rows
        return []

    def _numbered_alike(self, seen: Sighting, rows: list[int]) -> list[int]:
        """When all rooms become suites, Room 12 is Suite 12."""
        numbers = _NUMBERS(seen.title) if len(rows) > 1 else []
        return [row for row in rows if _NUMBERS(self._title(row)) == numbers] or rows if numbers else rows

    def _pools(
        self, table: Edition, seen: Sighting, names: Sequence[str], is_strict: bool, is_wide: bool
    ) -> Iterator[Rows]:
        """Ever less likely rows. Each pool is found by an index, so that a long table is not searched."""

        def agreeing(columns: Sequence[str]) -> Rows:
            return table.find(seen.hash(columns), columns)

        name = self.task.name_column
        yield agreeing([one for one in names if one in self._traits])
        if is_strict:
            return
        if self.expires:
            yield agreeing([one for one in names if one in (name, *self.expires)])
        others = [one for one in names if one != name]
        yield np.concatenate([_NONE, *(agreeing([n for n in names if n != one]) for one in others)])
        yield agreeing([name])
        yield agreeing(others)
        if is_wide:
            pools = [agreeing([one]) for one in others if seen.cells[one]]
            yield np.unique(np.concatenate([_NONE, *(pool for pool in pools if len(pool) <= MANY)]))

    def _distances(
        self, table: Edition, rows: Rows, seen: Sighting, names: Sequence[str]
    ) -> NDArray[np.int64]:
        distances = np.zeros(len(rows), np.int64)
        for name in names:
            distances += self._weight(name) * (table.cells[name][rows] != seen.cells[name])
        return distances

    def _weight(self, name: str) -> int:
        return _NAME_WEIGHT if name == self.task.name_column else _TRAIT_WEIGHT if name in self._traits else 1

    def _has_rival(self, row: int, distance: int, names: Sequence[str], went: Edition | None) -> bool:
        if went is None:
            return False
        new, names = self.sighting(row), [name for name in names if name in went.cells]
        pools = self._pools(went, new, names, False, False)
        return any((self._distances(went, pool, new, names) < distance).any() for pool in pools)

    def _may_be(self, seen: Sighting, row: int, names: Sequence[str], is_new: bool) -> bool:
        """A row under another name must have kept most of its other cells, and its day."""
        cells, name = self.edition.row(row), self.task.name_column
        if cells[name] == seen.cells[name]:
            return True
        agrees = {n: cells[n] == seen.cells[n] for n in names if n != name and (cells[n] or seen.cells[n])}
        if all(agrees.values()):
            return True
        if not is_new or not all(agrees.get(day, True) for day in self.expires[:1]):
            return False
        if any(agrees.get(one) for one in self._identifiers):
            return True
        margin = sum(self._weight(one) * (1 if is_same else -1) for one, is_same in agrees.items())
        likeness = SequenceMatcher(None, normal(seen.title)[:100], normal(self._title(row))[:100]).ratio()
        return margin > 0 or (margin == 0 and likeness > 0.6)

    @cached_property
    def _all_rows(self) -> Rows:
        return np.arange(len(self.edition))

    @cached_property
    def _identifiers(self) -> list[str]:
        """Text columns in which every row has a cell of its own."""
        texts = [name for name in self.edition.cells if self.task.slots.get(name, Slot()).type == "text"]
        return [name for name in texts if len(np.unique(self.edition.cells[name])) == len(self.edition) > 2]

    def _changes_since(self, earlier: Edition | None, header: dict[str, str]) -> _Changes:
        now = self.edition
        if earlier is None:
            return _Changes(self._all_rows, now, None)
        if earlier.id not in self._changes:
            before = earlier.renamed(header)
            names = [name for name in before.cells if name in now.cells]
            new, old = now.hashes(names), before.hashes(names)
            came = np.flatnonzero(now.counts(new, names) > before.counts(new, names))
            went = np.flatnonzero(before.counts(old, names) > now.counts(old, names))
            self._changes[earlier.id] = _Changes(came, now.only(came), before.only(went))
        return self._changes[earlier.id]

    def _title(self, row: int) -> str:
        if row < self.bookable:
            return (
                self._domain.parts[self._number]
                .columns[self._domain.tasks[self._number].name_column]
                .cell(row)
            )
        return self._domain.left_out[self._number].columns[self.task.name_column].cell(row - self.bookable)
