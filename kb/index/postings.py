"""Where a searchable column's values, members and words lie in the posting list."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from math import nan

import numpy as np

from ..spec.schema import Slot
from ..tables.columns import Column
from ..tables.pieces import Pieces
from ..tables.values import Meaning, items, meaning, normal, words_in
from .arrays import ABOVE, AT_LEAST, AT_MOST, BELOW, EMPTY, IS, NO_SPAN, Postings, Span


class ColumnIndex:
    """Cells are grouped by their normal text. Groups that have a value come first, in the order of that."""

    def __init__(self, column: Column, slot: Slot, postings: Postings) -> None:
        normals = list(map(normal, column.spellings))
        texts, is_text = sorted(dict.fromkeys(normals[1:])), slot.type in ("text", "list")
        numbers = np.full(len(texts), nan)
        if not is_text:
            numbers[:] = [nan if isinstance(value := meaning(text, slot), str) else value for text in texts]
            order = np.argsort(numbers, kind="stable")
            texts, numbers = [texts[place] for place in order.tolist()], numbers[order]
        self._texts, self._is_date, self._is_list = texts, slot.type == "date", slot.type == "list"
        self.numbers: list[float] = numbers[~np.isnan(numbers)].tolist()
        place = dict(zip(texts, count()))
        filled = np.flatnonzero(column.codes)
        groups = np.array([0, *map(place.__getitem__, normals[1:])])[column.codes[filled]]
        edges = postings.add(filled, groups, len(texts))
        self._edges = edges.data
        is_first = np.diff(numbers, prepend=nan) != 0  # "8pm" and "20:00" share a rank
        self.ranks = np.full(len(column.codes), EMPTY, np.int32)
        self.ranks[filled] = np.maximum.accumulate(edges[:-1] * is_first)[groups]
        self.filled: Span = (self._edges[0], self._edges[-1])
        self.parsed: Span = (self._edges[0], self._edges[len(self.numbers)])
        self.members: Mapping[Meaning, Span] = {}
        self.words: Mapping[Meaning, Span] = {}
        if slot.type == "list":
            members = Pieces.of(column.spellings, partial(items, slot=slot)).cut(lambda item: [normal(item)])
            self.members = _Spans(members, column, postings)
        if is_text:
            self.words = _Spans(Pieces.of(normals, words_in), column, postings)

    def equal(self, value: Meaning) -> Span:
        """The rows equal to `value`. If there are none, the empty span lies where they would be."""
        if isinstance(value, str):
            return self._spelt_among(len(self.numbers), len(self._texts), value)
        is_day = self._is_date and value % 1 == 0  # it covers all its hours
        stop = bisect_left(self.numbers, value + 1) if is_day else bisect_right(self.numbers, value)
        return self._edges[bisect_left(self.numbers, value)], self._edges[stop]

    def holding(self, value: Meaning) -> Span:
        """The rows whose cell is `value`, or in a list column has it as a member."""
        return self.members.get(value, NO_SPAN) if self._is_list else self.equal(value)

    def span(self, op: int, value: Meaning) -> Span:
        """The rows that are equal to `value`, or that lie on one side of it."""
        (lowest, highest), (start, stop) = self.parsed, self.equal(value)
        sides = {
            BELOW: (lowest, start),
            AT_MOST: (lowest, stop),
            ABOVE: (stop, highest),
            AT_LEAST: (start, highest),
        }
        return self.holding(value) if op == IS else NO_SPAN if isinstance(value, str) else sides[op]

    def spelt(self, value: Meaning, text: str) -> Span:
        if isinstance(value, str):
            return self.equal(value)
        return self._spelt_among(
            bisect_left(self.numbers, value), bisect_right(self.numbers, value), normal(text)
        )

    def _spelt_among(self, first: int, stop: int, text: str) -> Span:
        first = bisect_left(self._texts, text, first, stop)
        return self._edges[first], self._edges[first + (first < stop and self._texts[first] == text)]


class _Spans(Mapping[Meaning, Span]):
    """Posts each row under every piece of its cell."""

    def __init__(self, cells: Pieces, column: Column, postings: Postings) -> None:
        rows = cells.once_each().take(column.codes)
        self._places: dict[Meaning, int] = dict(zip(cells.names, count()))
        self._edges: Sequence[int] = postings.add(rows.owners, rows.numbers, len(cells.names)).data

    def __getitem__(self, piece: Meaning) -> Span:
        place = self._places[piece]
        return self._edges[place], self._edges[place + 1]

    def __iter__(self) -> Iterator[Meaning]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
