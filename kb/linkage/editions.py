"""A task's table at one time, as digests of its cells, so that it can be compared with a later one."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..domain import Domain
from ..spec.schema import Slot
from ..tables.columns import Column
from ..tables.values import meaning

Digests: TypeAlias = NDArray[np.uint32]  # 0 for an empty cell
Hashes: TypeAlias = NDArray[np.uint64]


class Sighting(Struct, frozen=True):
    """A row as it was last seen."""

    task: str
    title: str
    name_column: str
    key: str | None
    cells: dict[str, int]  # digests
    copies: int = 1
    expires_at: float | None = None
    is_gone: bool = False  # a later table had nothing that it could have become

    def hash(self, names: Iterable[str] | None = None) -> np.uint64:
        names = self.cells if names is None else names
        return _hashes({name: np.array([self.cells[name]], np.uint32) for name in names}, 1)[0]


@dataclass(frozen=True)
class Edition:
    """The stock column is left out. Rows that cannot be booked come after the others: they are not gone."""

    cells: dict[str, Digests]
    copies: NDArray[np.uint32]
    _indexes: dict[frozenset[str], tuple[Hashes, NDArray[np.intp]]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, domain: Domain, number: int) -> "Edition":
        task, others = domain.spec.tasks[number], domain.left_out[number]
        cells = {}
        for name, column in domain.own_columns(number).items():
            if name != task.stock:
                parts = [column, others.columns[name]] if len(others) else [column]
                cells[name] = np.concatenate([digests(part, task.slots.get(name, Slot())) for part in parts])
        return cls(cells, np.append(domain.parts[number].copies, np.ones(len(others), np.uint32)))

    @classmethod
    def from_bytes(cls, content: bytes) -> "Edition":
        cells, copies = msgspec.msgpack.decode(content)
        return cls(
            {name: np.frombuffer(one, "<u4") for name, one in cells.items()}, np.frombuffer(copies, "<u4")
        )

    def to_bytes(self) -> bytes:
        cells = {name: one.astype("<u4").tobytes() for name, one in self.cells.items()}
        return msgspec.msgpack.encode([cells, self.copies.astype("<u4").tobytes()])

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:32]

    def __len__(self) -> int:
        return len(self.copies)

    def row(self, row: int) -> dict[str, int]:
        return {name: int(column[row]) for name, column in self.cells.items()}

    def only(self, rows: NDArray[Any]) -> "Edition":
        return Edition({name: column[rows] for name, column in self.cells.items()}, self.copies[rows])

    def renamed(self, names: Mapping[str, str]) -> "Edition":
        return replace(self, cells={names.get(name, name): column for name, column in self.cells.items()})

    def hashes(self, names: Iterable[str]) -> Hashes:
        return _hashes({name: self.cells[name] for name in names}, len(self))

    def find(self, wanted: np.uint64, names: Iterable[str]) -> NDArray[np.intp]:
        """The rows whose cells in these columns have this hash."""
        hashes, order = self._index(frozenset(names))
        return order[hashes.searchsorted(wanted) : hashes.searchsorted(wanted, "right")]

    def counts(self, wanted: Hashes, names: Iterable[str]) -> NDArray[np.int64]:
        """How many of the table's rows have each of these hashes in these columns."""
        hashes, order = self._index(frozenset(names))
        totals = np.append(0, self.copies[order].cumsum(dtype=np.int64))
        return totals[hashes.searchsorted(wanted, "right")] - totals[hashes.searchsorted(wanted)]

    def _index(self, names: frozenset[str]) -> tuple[Hashes, NDArray[np.intp]]:
        if names not in self._indexes:
            order = (hashes := self.hashes(names)).argsort()
            self._indexes[names] = hashes[order], order
        return self._indexes[names]


def digests(column: Column, slot: Slot) -> Digests:
    """Days and times go by their value, since a spreadsheet spells them anew when it saves."""
    is_timed = slot.type in ("date", "time")
    texts = (str(meaning(text, slot)) for text in column.spellings) if is_timed else column.spellings
    found = np.fromiter(map(zlib.crc32, map(str.encode, texts)), np.uint32, len(column.spellings))
    return (found * ~column.blanks(slot))[column.codes]


def _hashes(cells: Mapping[str, Digests], rows: int) -> Hashes:
    """A sum over the cells, so that the order of columns does not change it."""
    total = np.zeros(rows, np.uint64)
    for name, column in cells.items():
        mixed = (column + np.uint64(zlib.crc32(name.encode()) << 32)) * np.uint64(0x9E3779B97F4A7C15)
        total += (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return total
