"""Users who half remember one row: what each knows of it, and the ways in which they will say it."""

import copy
import math
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from ...agent.core.records import NO_TOKEN
from ...kb.constraints import Constraint, Goal, Split
from ...kb.domain import Domain
from ...kb.queries.likelihood import Likelihoods
from ...kb.queries.terms import Terms
from ...kb.soft import SoftTable, soft_table
from ...kb.spec.schema import Op
from ...kb.tables.values import items
from ..records import GOAL, MAX_WANTS
from ..settings import Seekers
from .population import write_goal

Saying: TypeAlias = tuple[Constraint, ...]  # one value, or the two ends of a range
_SEEKERS = {"train": 4000, "validation": 1000, "test": 3000}
_SAYINGS = 3  # of each memory
_TRAINING_ROWS = 4000  # a policy sees no values, so more rows would only make each lookup slower
_MOST_TRIES, _CONFUSIONS = 40, 32
_FINE = 0.1  # where values lie closer than this, as days and takings do, nobody recalls the very one
_HAZE, _VAGUENESS = 1.5, 3.0  # in near misses


class Memories:
    """Draws users for one table. Where a cell is empty, the user remembers a value all the same."""

    def __init__(self, table: SoftTable, seekers: Seekers, seed: int) -> None:
        self._table, self._seekers, self._draw = table, seekers, Random(seed)
        self._domain, self._cells = table.domain, table.cells
        self._filled = [places[places != gap] for places, gap in zip(*self._cells[:2], strict=False)]
        self._usable = [column for column, values in enumerate(self._filled) if len(values)]
        self._positions = [
            (positions := self._cells.positions[gap + 1 : stop])[np.isfinite(positions)]
            for gap, stop in zip(self._cells.starts, self._cells.starts[1:], strict=False)
        ]

    def target(self) -> tuple[int, dict[int, int]]:
        """A row, and for each column that the user knows, its true value's place in the table's list."""
        row, truth = 0, {}
        for _ in range(_MOST_TRIES):
            row = self._draw.randrange(len(self._table))
            truth = {column: self._true_value(column, row) for column in self._known_columns()}
            if self._look_alikes(truth) <= self._seekers.most_matches:
                break
        return row, truth

    def _known_columns(self) -> list[int]:
        draw, care = self._draw, [self._domain.care[self._table.names[column]] for column in self._usable]
        if (share := self._seekers.known) is not None:
            askable = [column for column in self._usable if self._domain.index.slots[column]["askable"]]
            known = draw.sample(askable, int(share * len(askable)))
        else:
            recall = draw.uniform(0.5, 1.5)
            known = [
                c for c, chance in zip(self._usable, care, strict=True) if draw.random() < recall * chance
            ]
        return known[: MAX_WANTS // 2] or (
            draw.choices(self._usable, [c + 1e-9 for c in care]) if care else []
        )

    def _true_value(self, column: int, row: int) -> int:
        value = int(self._cells.places[column, row])
        return self._some_value(column) if value == self._cells.starts[column] else value

    def _some_value(self, column: int) -> int:
        return int(self._filled[column][self._draw.randrange(len(self._filled[column]))])

    def _look_alikes(self, truth: dict[int, int]) -> float:
        """How many rows would have all these values if the table had no gaps, reckoned from its first."""
        chances = np.ones(min(len(self._table), _TRAINING_ROWS))
        for column, value in truth.items():
            places = self._cells.places[column, :_TRAINING_ROWS]
            chances *= np.where(
                places == self._cells.starts[column], self._cells.priors[value], places == value
            )
        return chances.sum() * len(self._table) / len(chances)

    def memory(self, column: int, value: int) -> tuple[Saying, list[Saying]]:
        """What the user believes of a column, and what they say each time that it comes up."""
        seekers, happens, name = self._seekers, self._happens, self._table.names[column]
        value = self._some_value(column) if happens(seekers.wrong) else value
        is_fine = name in self._table.scales and self._table.scales[name].step < _FINE
        is_hazy = happens(seekers.hazy) or (is_fine and seekers.hazy > 0)
        value = self._near(column, value, self._draw.gauss(0, _HAZE)) if is_hazy else value
        if self._is_ordered(value) and happens(seekers.vague):
            shift = self._draw.uniform(-1, 1)
            low, high = (self._near(column, value, (shift + end) * _VAGUENESS) for end in (-1, 1))
            ends = (Constraint(name, self._spelt(column, low), ">="),)
            ends += (Constraint(name, self._spelt(column, high), "<="),)
            return ends, [ends] * _SAYINGS
        text = self._spelt(column, value)
        text = self._less_a_word(text) if is_hazy and name not in self._table.scales else text
        sayings = [(Constraint(name, self._said(column, value, text)),) for _ in range(_SAYINGS)]
        return (Constraint(name, text),), sayings

    def confusions(self, column: int, op: Op) -> list[Constraint]:
        """What a value that was said with `op` may be misheard as."""
        name, is_bound = self._table.names[column], op in ("<=", ">=")
        values = [self._some_value(column) for _ in range(_CONFUSIONS)] if column in self._usable else []
        return [
            Constraint(name, self._spelt(column, v), op if is_bound and self._is_ordered(v) else "=")
            for v in values
        ] or [Constraint(name, "")] * _CONFUSIONS

    def _is_ordered(self, value: int) -> bool:
        return not math.isnan(self._cells.positions[value])

    def _said(self, column: int, value: int, text: str) -> str:
        if self._happens(self._seekers.slips):
            value = self._draw.randrange(self._cells.starts[column] + 1, self._cells.starts[column + 1])
            text = self._spelt(column, value)
        if not self._happens(self._seekers.blur):
            return text
        if not (scale := self._table.scales.get(self._table.names[column])):
            return self._less_a_word(text)
        spread = self._seekers.blur_spread
        miss = self._draw.gauss(0, 1 if spread is None or scale.by_ratio else spread / scale.width)
        return self._spelt(column, self._near(column, value, miss))

    def _near(self, column: int, value: int, miss: float) -> int:
        """The table's value that is nearest to `miss` from this one."""
        positions, wanted = self._positions[column], self._cells.positions[value] + miss
        if not self._is_ordered(value):
            return value
        place = min(int(positions.searchsorted(wanted)), len(positions) - 1)
        place -= place > 0 and wanted - positions[place - 1] < positions[place] - wanted
        return int(self._cells.starts[column]) + 1 + place

    def _spelt(self, column: int, value: int) -> str:
        """Of a list, users remember one member."""
        name = self._table.names[column]
        text, slot = self._table.spelling(name, self._cells.examples[value]), self._domain.slots[name]
        return self._draw.choice(items(text, slot) or [text]) if slot.type == "list" else text

    def _less_a_word(self, text: str) -> str:
        words = text.split()
        if len(words) > 1:
            del words[self._draw.randrange(len(words))]
        return " ".join(words)

    def _happens(self, chance: float) -> bool:
        return self._draw.random() < chance


class SeekerPool:
    """The users of one split, in the form that compiled code reads. They are the same in every process."""

    def __init__(self, domain: Domain, split: Split, seekers: Seekers) -> None:
        is_cut = split != "test" and len(domain.rows) > _TRAINING_ROWS
        self.table = soft_table(domain, _TRAINING_ROWS if is_cut else None)
        memories, count = Memories(self.table, seekers, get_args(Split).index(split)), _SEEKERS[split]
        self.terms, self.goals = Terms(domain), list[Goal]()
        self.records, self.targets = np.zeros(count, GOAL), np.zeros(count, np.int64)
        self.sayings = np.full((count, len(domain.tracked), _SAYINGS, 2), NO_TOKEN, np.int32)
        for number in range(count):
            self.targets[number], truth = memories.target()
            believed: list[Constraint] = []
            for column, value in truth.items():
                memory, sayings = memories.memory(column, value)
                believed += memory
                self.sayings[number, column, :, : len(memory)] = [self._tokens(said) for said in sayings]
            self.goals.append(Goal(tuple(believed)))
            write_goal(self.records[number], self.goals[-1], self.terms)
        self.confusions = np.array(
            [
                [self._tokens(memories.confusions(column, op)) for op in get_args(Op)]
                for column in range(len(domain.tracked))
            ]
        )
        self.clues = Likelihoods(self.table, self.terms)

    def _tokens(self, wishes: Sequence[Constraint]) -> list[int]:
        return [self.terms.token(wish) for wish in wishes]

    def with_own_terms(self) -> "SeekerPool":
        twin = copy.copy(self)
        twin.terms = self.terms.copy()
        twin.clues = Likelihoods(self.table, twin.terms)
        return twin

    def satisfiable(self) -> NDArray[np.bool_]:
        """The row is always in the table."""
        return np.ones(len(self.goals), bool)


seeker_pool = lru_cache(maxsize=6)(SeekerPool)
