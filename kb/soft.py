"""The soft lookup (Dhingra et al. 2017): a posterior over rows with gaps, and its summary in entropies.

A belief about a column is a distribution p over its values, and the chance q that the user knows it. A row
counts `q * p(value) / prior(value) + 1 - q` for each filled cell, and 1 for each empty one.
"""

import math
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compiled import Array, kernel, routine
from .domain import Domain
from .errors import InputError, brief
from .index.bitsets import packed
from .tables.values import Value

_LEAST_FACTOR = 1e-30  # so that beliefs which rule out every row still rank them
_NEAR = 0.15  # a near miss, as a share of a column's spread


class Cells(NamedTuple):
    """The columns' values in one list. Each column's stretch begins with a place for its empty cells."""

    places: Array  # [columns, rows] where each cell's value stands in that list
    starts: Array  # [columns + 1]
    priors: Array  # [values] the share of the column's filled cells
    examples: Array  # [values] a row that has the value
    positions: Array  # [values] on the column's `Scale`, or NaN
    entropies: Array  # [columns] of the priors, in bits
    gaps: Array  # [columns, words] the rows whose cell is empty, as bitsets


class Workspace(NamedTuple):
    """What one lookup reads, and what it writes."""

    chances: Array  # [values] p
    known: Array  # [columns] q
    wanted: Array  # [columns] whether to summarise it
    rows: Array  # [rows] first 1, or 0 for a row that is ruled out; then the posterior
    masses: Array  # [values] the posterior, summed over the rows with each value
    entropies: Array  # [columns + 1] in bits: of each column's value, then of the row
    spare: Array  # [values]


def blank_workspace(rows: int, columns: int, values: int) -> Workspace:
    """With no beliefs, and every row and column in."""
    chances, masses, spare = np.zeros((3, values))
    known, wanted = np.zeros(columns), np.ones(columns, bool)
    return Workspace(chances, known, wanted, np.ones(rows), masses, np.zeros(columns + 1), spare)


class Scale(NamedTuple):
    """Measures an ordered column in near misses. Prices and counts that span magnitudes go by ratio."""

    width: float
    by_ratio: bool
    step: float  # between neighbouring values

    def position(self, number: Array) -> Array:
        return (np.log1p(np.maximum(number, 0)) if self.by_ratio else number) / self.width


class Posterior(NamedTuple):
    rows: NDArray[np.float64]  # each row's chance
    entropy: float  # of those, in bits
    columns: dict[str, float]  # the entropy that is left in each column


class SoftTable:
    """The searchable columns of a domain's rows, or of its first `most_rows`."""

    def __init__(self, domain: Domain, most_rows: int | None = None) -> None:
        self.domain, self.names = domain, domain.searchable
        self.scales: dict[str, Scale] = {}
        self.place = lru_cache(4096, typed=True)(self._place)
        places, priors, examples, positions = zip(
            *(self._column(name, most_rows) for name in self.names), strict=True
        )
        starts = np.cumsum([0, *map(len, priors)])
        places = np.stack(places)
        self.cells = Cells(
            (places + starts[:-1, None]).astype(np.uint32),
            starts,
            np.concatenate(priors),
            np.concatenate(examples),
            np.concatenate(positions),
            np.array([-(prior[1:] * np.log2(prior[1:])).sum() for prior in priors]),
            packed(places == 0, (places.shape[1] + 63) // 64),
        )

    def __len__(self) -> int:
        return self.cells.places.shape[1]

    def _column(self, name: str, most_rows: int | None) -> tuple[NDArray, ...]:
        ranks = np.append(-1, self.domain.columns[name].ranks[:most_rows])  # so that the gap has its place
        _, firsts, places, counts = np.unique(ranks, True, True, True)
        priors, examples = counts / max(1, counts[1:].sum()), np.maximum(firsts - 1, 0)
        priors[0] = 0.5 / len(ranks)  # the chance of a value that only the gaps hold
        numbers = np.full(len(counts), np.nan)
        if name in self.domain.ordered:
            meanings = (self.domain.meaning(name, self.spelling(name, row)) for row in examples[1:].tolist())
            numbers[1:] = [np.nan if isinstance(number, str) else number for number in meanings]
            if (is_read := np.isfinite(numbers)).any():
                self.scales[name] = _scale(numbers[is_read], counts[is_read], self.domain.slots[name].type)
                numbers = self.scales[name].position(numbers)
        return places[1:], priors, examples, numbers

    def spelling(self, name: str, row: int) -> str:
        column = self.domain.rows.columns[name]
        return column.spellings[column.codes[row]]

    def workspace(self) -> Workspace:
        return blank_workspace(len(self), len(self.names), len(self.cells.priors))

    def posterior(
        self,
        beliefs: Mapping[str, tuple[Mapping[Value, float], float]],
        columns: Collection[str] | None = None,
    ) -> Posterior:
        """`beliefs` holds p and q for some columns, as in `{"year": ({1993: 0.9, 2015: 0.1}, 0.5)}`.

        The summary is of `columns`, or of all.
        """
        work = self.workspace()
        work.wanted[:] = [columns is None or name in columns for name in self.names]
        for name, (chances, known) in beliefs.items():
            if name not in self.names or not all(0 <= chance <= 1 for chance in (known, *chances.values())):
                raise InputError(f"in the belief about {brief(name)}, give a searchable column and chances")
            work.known[self.names.index(name)] = known
            for value, chance in chances.items():
                if place := self.place(name, value):
                    work.chances[place] += chance
        _look_up(self.cells, work)
        summary = compress(zip(self.names, work.entropies.tolist(), strict=False), work.wanted)
        return Posterior(work.rows, float(work.entropies[-1]), dict(summary))

    def _place(self, name: str, value: Value) -> int | None:
        """Where a value stands in the list, if some row has it."""
        start, stop = self.domain.columns[name].equal(self.domain.meaning(name, value))
        row = self.domain.index.postings[start:stop].min(initial=len(self))
        return int(self.cells.places[self.names.index(name), row]) if row < len(self) else None


def soft_table(domain: Domain, most_rows: int | None = None) -> SoftTable:
    """Kept with the rows, so that it lasts as long as they do, and twins with others sold out share it."""
    if most_rows not in (made := domain.rows.derived.setdefault(SoftTable, {})):
        made[most_rows] = SoftTable(domain, most_rows)
    return made[most_rows]


def _scale(numbers: NDArray, counts: NDArray, kind: str) -> Scale:
    """`numbers` are a column's distinct values, ascending."""
    first, last = np.searchsorted(counts.cumsum(), counts.sum() * np.array([0.1, 0.9]))
    first, last = (first, last) if first < last else (0, len(numbers) - 1)
    by_ratio = kind == "number" and numbers[0] >= 0 and numbers[last] > 8 * (numbers[first] + 1)
    low, high = Scale(1, by_ratio, 0).position(numbers[[first, last]])
    width = _NEAR * (high - low) / 2.56 or 1.0  # a bell's middle eight tenths span 2.56 deviations
    return Scale(float(width), bool(by_ratio), float((high - low) / width / max(1, last - first)))


@routine
def _weigh_rows(cells: Cells, work: Workspace) -> float:
    """Multiply the rows by each column's factors. Returns the log of all that they were scaled down by."""
    rows, factors, total, log_scale = work.rows, work.spare, 1.0, 0.0
    for column in range(len(work.known)):
        known, gap, places = work.known[column], cells.starts[column], cells.places[column]
        if known > 0:
            factors[gap] = 1
            for value in range(gap + 1, cells.starts[column + 1]):
                ratio = work.chances[value] / cells.priors[value]
                factors[value] = max(known * ratio + 1 - known, _LEAST_FACTOR)
            shrink, log_scale, total = 1 / total, log_scale + math.log(total), 0.0
            for row in range(len(rows)):
                rows[row] *= factors[places[row]] * shrink
                total += rows[row]
    if not log_scale:
        total = 0.0
        for row in range(len(rows)):
            total += rows[row]
    shrink = 1 / total
    for row in range(len(rows)):
        rows[row] *= shrink
    return log_scale + math.log(total)


@routine
def look_up(cells: Cells, work: Workspace) -> None:
    """The row's entropy follows from the columns' sums, so no logarithm is taken for each row."""
    rows, masses, row_entropy = work.rows, work.masses, _weigh_rows(cells, work)
    for column in range(len(work.known)):
        gap, stop, places = cells.starts[column], cells.starts[column + 1], cells.places[column]
        if not (work.wanted[column] or work.known[column] > 0):
            continue
        for value in range(gap, stop):
            masses[value] = 0
        for row in range(len(rows)):
            masses[places[row]] += rows[row]
        entropy, factor, log_factor = 0.0, 1.0, 0.0
        for value in range(gap + 1, stop if work.wanted[column] else 0):
            mass = masses[value] + cells.priors[value] * masses[gap]
            entropy -= mass * math.log2(max(mass, 1e-300))
        for value in range(gap + 1, stop if work.known[column] > 0 else 0):
            if work.spare[value] != factor:  # most values share one
                factor, log_factor = work.spare[value], math.log(work.spare[value])
            row_entropy -= masses[value] * log_factor
        work.entropies[column] = max(entropy, 0)
    work.entropies[len(work.known)] = max(row_entropy / math.log(2), 0)


@routine
def write_best(work: Workspace, best: Array, most: int) -> int:
    """Write the likeliest rows, and return how many. Of equals, the earlier comes first."""
    rows, count, least = work.rows, 0, 0.0
    for row in range(len(rows)):
        if rows[row] > least:
            count = min(count + 1, most)
            place = count - 1
            while place and rows[best[place - 1]] < rows[row]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = row
            least = rows[best[count - 1]] if count == most else 0.0
    return count


@kernel
def _look_up(cells: Cells, work: Workspace) -> None:
    """`look_up`, for callers in Python."""
    look_up(cells, work)
