"""Counting how often each of a column's values comes among some rows, and finding their ends."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..domain import Domain
from ..spec.schema import Slot
from ..tables.columns import Column
from ..tables.pieces import Pieces
from ..tables.values import items


class Tally:
    """Spellings that differ only in case count as one, under the first of them."""

    def __init__(self, column: Column, slot: Slot) -> None:
        cells = column.spellings
        if slot.type == "list":
            spelt = Pieces.of(cells, partial(items, slot=slot))
        else:
            spelt = Pieces(
                cells[1:],
                np.arange(len(cells) - 1, dtype=np.int32),
                np.sign(np.arange(len(cells), dtype=np.int32)),
            )
        self._cells, self._spelt = spelt.owners, spelt.numbers
        self._names = np.array(spelt.names, object)
        self._values = Column.of(map(str.casefold, spelt.names)).codes[spelt.numbers]
        self._size = len(cells)

    def commonest(self, codes: NDArray[np.int32]) -> list[str]:
        counts = np.bincount(codes, minlength=self._size)[self._cells]
        present = np.flatnonzero(counts)
        values = self._values[present]
        firsts = present[np.sort(np.unique(values, return_index=True)[1])]
        totals = np.bincount(values, counts[present])[self._values[firsts]]
        return self._names[self._spelt[firsts[np.argsort(-totals, kind="stable")]]].tolist()


def tally(domain: Domain, name: str) -> Tally:
    if (Tally, name) not in (made := domain.rows.derived):
        made[Tally, name] = Tally(domain.rows.columns[name], domain.slots[name])
    return made[Tally, name]


def extremes(domain: Domain, name: str, rows: NDArray[np.intp]) -> tuple[str, ...]:
    """The lowest and the highest cell of an ordered column among these rows, if any can be read."""
    index, column = domain.columns[name], domain.rows.columns[name]
    ranks = index.ranks[rows]
    rows = rows[is_read := (ranks >= 0) & (ranks < index.parsed[1])]
    ends = (ranks[is_read].argmin(), ranks[is_read].argmax()) if len(rows) else ()
    return tuple(column.cell(int(rows[end])) for end in ends)
