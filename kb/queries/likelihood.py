"""What a remembered value says about a column: people get near a number, drop words and are plain wrong."""

import math
import re
from datetime import date
from typing import NamedTuple

import numpy as np

from ..compiled import Array, Record, kernel, routine
from ..constraints import Constraint
from ..index import bitsets
from ..index.arrays import Index
from ..index.exact_lookup import FIRST_TERM, load_term, workspace
from ..soft import Cells, SoftTable, Workspace, blank_workspace, soft_table
from ..tables.values import spell, words
from .terms import Terms

_MIXED_UP, _SLIPPED = 0.025, 0.035  # the chances of another row's value, and of any value at all
_MOST_WORDS = 8
_WORDS_ALONE = 0.25  # how much less likely some of a name's words are than all of it
_NEAR_A_BOUND, _NEAR_ODDS = 0.4, 0.8
_SURE, _HAZY = 0.9, 0.7  # between these confidences, a number's near misses widen

CLUE = np.dtype(
    [
        ("low", "f8"),  # the positions between which nothing is a miss
        ("high", "f8"),
        ("near", "f8"),  # what the nearest of misses counts, where a hit counts 1
        ("is_rough", "i8"),  # whether the user gave a range
        ("word_count", "i8"),
        ("spans", "i4", (_MOST_WORDS, 2)),  # the rows that have each word
        ("shares", "f4", _MOST_WORDS),  # of the whole; rare words count for more
    ]
)


class Likelihoods:
    """A CLUE for each token of a growing table of terms."""

    def __init__(self, table: SoftTable, terms: Terms) -> None:
        self._table, self._terms, self._records, self._count = table, terms, np.zeros(0, CLUE), 0

    @property
    def records(self) -> np.ndarray:
        wishes = self._terms.constraints
        if len(wishes) > len(self._records):
            self._records = np.concatenate([self._records, np.zeros(len(wishes), CLUE)])
        for token in range(self._count, len(wishes)):
            if wishes[token].slot in self._table.names and wishes[token].op != "!=":
                write = self._write_ends if wishes[token].slot in self._table.scales else self._write_words
                write(self._records[token], wishes[token])
        self._count = len(wishes)
        return self._records

    def _write_ends(self, clue: Record, wish: Constraint) -> None:
        domain, scale = self._table.domain, self._table.scales[wish.slot]
        numbers = [domain.meaning(wish.slot, value) for value in wish.values]
        # However many values lie near, together they are about as likely as a hit.
        near = _NEAR_A_BOUND if wish.op[0] in "<>" else min(_NEAR_ODDS * scale.step / math.pi, 0.5)
        years = [int(text) for text in numbers if isinstance(text, str) and re.fullmatch(r"[12]\d{3}", text)]
        if years and domain.slots[wish.slot].type == "date":
            numbers, near = [date(min(years), 1, 1).toordinal(), date(max(years), 12, 31).toordinal()], 1.0
        if ends := [scale.position(number) for number in numbers if not isinstance(number, str)]:
            clue["low"] = -math.inf if wish.op[0] == "<" else min(ends)
            clue["high"] = math.inf if wish.op[0] == ">" else max(ends)
            clue["near"], clue["is_rough"] = near, clue["low"] < clue["high"]

    def _write_words(self, clue: Record, wish: Constraint) -> None:
        domain = self._table.domain
        posted = domain.columns[wish.slot].words
        said = dict.fromkeys(w for v in wish.values for w in words(spell(domain.canonical(wish.slot, v))))
        spans = [posted.get(word, (0, 0)) for word in said][:_MOST_WORDS]
        rarities = np.array([math.log1p(len(domain.rows) / max(stop - start, 1)) for start, stop in spans])
        choices = 1 if wish.op == "all" else len(wish.values)
        clue["word_count"] = len(spans)
        if spans:
            clue["spans"][: len(spans)] = spans
            clue["shares"][: len(spans)] = rarities * choices / rarities.sum()


class Soft(NamedTuple):
    """All that compiled code needs for a soft lookup."""

    cells: Cells
    work: Workspace
    clues: Array  # [tokens] CLUE


def soft_for(terms: Terms, looks_up: bool = True) -> Soft:
    """One that will look nothing up saves making a workspace of the table's size."""
    table = soft_table(terms.domain)
    if not looks_up:
        return Soft(table.cells, blank_workspace(0, 0, 0), np.zeros(0, CLUE))
    return Soft(table.cells, table.workspace(), Likelihoods(table, terms).records)


@routine
def _write_fits(
    cells: Cells, work: Workspace, index: Index, sets: Array, clue: Record, token: int, haze: float
) -> None:
    """In `spare`, how likely the user is to say this of each value, where a hit counts 1."""
    fits, column = work.spare, index.terms[token]["slot"]
    gap, stop, places = cells.starts[column], cells.starts[column + 1], cells.places[column]
    for value in range(gap, stop):
        fits[value] = 0
    for word in range(clue["word_count"]):
        for place in range(clue["spans"][word, 0], clue["spans"][word, 1]):
            row = index.postings[place]
            if row < len(places) and cells.examples[places[row]] == row:
                fits[places[row]] += clue["shares"][word]
    load_term(index, sets, FIRST_TERM, token)
    near, sharpness, best = clue["near"] + (1 - clue["near"]) * haze, 1 / (1 + haze), 0.0
    for value in range(gap + 1, stop):
        position = cells.positions[value]
        if bitsets.contains(sets, FIRST_TERM, cells.examples[value]):
            fits[value] = 1
        elif clue["near"] > 0 and not math.isnan(position):
            miss = max(clue["low"] - position, position - clue["high"], 0) * sharpness
            fits[value] = near / (1 + miss * miss)
        else:
            fits[value] = _WORDS_ALONE * min(fits[value], 1) ** 3
        best = max(best, fits[value])
    fits[gap] = clue["word_count"] > 0 and best < 0.99 * _WORDS_ALONE  # perhaps only the gaps hold it


@routine
def add_clue(
    cells: Cells, work: Workspace, index: Index, sets: Array, clues: Array, token: int, confidence: float
) -> float:
    """Update the belief about a column by Bayes' rule, and return what it was divided by.

    The less sure a number, the wider its near misses.
    """
    column = index.terms[token]["slot"]
    gap, stop, fits, chances = cells.starts[column], cells.starts[column + 1], work.spare, work.chances
    _write_fits(
        cells, work, index, sets, clues[token], token, min(max((_SURE - confidence) / (_SURE - _HAZY), 0), 1)
    )
    trust, expected, total = confidence * (1 - _MIXED_UP - _SLIPPED), 1e-30, 0.0
    for value in range(gap, stop):
        expected += cells.priors[value] * fits[value]
    floor = 1 - confidence + confidence * (_MIXED_UP + _SLIPPED / (stop - gap) / expected)
    for value in range(gap, stop):
        before = chances[value] if work.known[column] else cells.priors[value]
        chances[value] = before * (floor + trust / expected * fits[value])
        total += chances[value]
    for value in range(gap, stop):
        chances[value] /= total
    work.known[column] = 1
    return total


def clue_ratios(table: SoftTable, wish: Constraint) -> np.ndarray:
    """What `add_clue` multiplies each value of the column by, if a user has surely said this."""
    terms, work, column = Terms(table.domain), table.workspace(), table.names.index(wish.slot)
    token, clues = terms.token(wish), Likelihoods(table, terms).records
    total = _add_clue(table.cells, work, terms.index, workspace(terms.index, 1), clues, token)
    stretch = slice(*table.cells.starts[column : column + 2])
    return total * work.chances[stretch] / table.cells.priors[stretch]


@kernel
def _add_clue(cells: Cells, work: Workspace, index: Index, sets: Array, clues: Array, token: int) -> float:
    """`add_clue` at full confidence, for callers in Python."""
    return add_clue(cells, work, index, sets, clues, token, 1.0)
