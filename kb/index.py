"""The arrays that compiled code searches, and how they are built from a task's rows.

Every constraint comes down to spans of one long posting list. Each searchable column lists its filled
rows sorted by value, so a value or a range is one span. List members and words have spans of their own.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .compiled import Array
from .joining import MAX_LINKS
from .memory import aligned_zeros
from .schema import MAX_SLOTS, MAX_TASKS, Slot
from .table import Column
from .values import Meaning, items, meaning, normal, words

Span: TypeAlias = tuple[int, int]
NO_SPAN: Span = (0, 0)
EMPTY, FOREIGN = -1, -2  # in place of a rank; a foreign cell is of a column that the row's task lacks
NO_PLACE = 255
_LEAST_BUDGET = 4 << 20  # bytes; enough for a checkpoint at every posting of a small table

IS, NOT, BELOW, AT_MOST, ABOVE, AT_LEAST, CONTAINS, ALL = range(8)

SLOT = np.dtype(
    [
        ("start", "i4"),  # the span of the rows in which the column is filled
        ("parsed_stop", "i4"),  # where its unreadable cells begin
        ("stop", "i4"),
        ("care", "f4"),  # the chance that a user has a wish for this slot
        ("ordered", "u1"),
        ("list", "u1"),
        ("detail", "u1"),
        ("askable", "u1"),  # whether the bot may bring it up
    ],
    align=True,
)
TERM = np.dtype(
    [
        ("slot", "i8"),
        ("column", "i8"),  # the slot itself, or the column that a detail is compared with
        ("bound", "f8"),
        ("meaning", "i4"),  # shared by terms that differ only in spelling
        ("first_part", "i4"),
        ("stop_part", "i4"),
        ("spelt_start", "i4"),  # the rows spelt as the term is; empty if that sets no row apart
        ("spelt_stop", "i4"),
        ("rarity", "f4"),  # 0 if every row meets the term, 1 if none does
        ("op", "u1"),
        ("by_rank", "u1"),  # whether its spans are of whole cells, which `ranks` can test
    ],
    align=True,
)
# A term holds for a row that is in all the parts of any one group.
PART = np.dtype([("start", "i4"), ("stop", "i4"), ("value", "i4"), ("ends_group", "u1")], align=True)
# A domain's tasks. A set of tasks has a bit for each.
PLAN = np.dtype(
    [
        ("count", "i8"),
        ("slot_count", "i8"),
        ("width", "i8"),  # of the widest view
        ("link_count", "i8"),
        ("edges", "i8", MAX_TASKS + 1),  # between the tasks' rows
        ("words", "i8", (1 << MAX_TASKS, 2)),  # for each set of tasks, where its rows lie in a bitset
        ("sizes", "i8", MAX_TASKS),  # of the views
        ("owners", "u1", MAX_SLOTS),  # the tasks that have each slot
        ("narrows", "u1", MAX_SLOTS),  # the tasks whose rows a value for it can rule out
        ("views", "u1", (MAX_TASKS, MAX_SLOTS)),  # each task's tracked slots
        ("places", "u1", (MAX_TASKS, MAX_SLOTS)),  # of each slot in each view
        ("links", "i8", (2 * MAX_LINKS, 2)),  # from a task to a task; each link is listed both ways
    ],
    align=True,
)


class Index(NamedTuple):
    postings: Array  # [postings] row numbers
    checkpoints: Array  # [postings / stride, words] the XOR of all postings before each stride, as a bitset
    stride_bits: int  # log2 of the stride
    ranks: Array  # [rows, searchable slots] where the cell's value starts in postings, or EMPTY or FOREIGN
    sold_out: Array  # [words] the rows that cannot be offered, as a bitset
    slots: Array  # [searchable slots + details] SLOT
    terms: Array  # [tokens] TERM
    parts: Array  # PART
    plan: Array  # [1] PLAN
    task_rows: Array  # [tasks, words] as bitsets
    link_spans: Array  # [links, rows, 4] the postings that go with a row's cell, then those that equal it


class Postings:
    """The posting list while it is being built."""

    def __init__(self) -> None:
        self._chunks: list[NDArray[np.int32]] = []
        self.size = 0

    def add(self, rows: NDArray[np.integer], groups: NDArray[np.integer], count: int) -> list[int]:
        """Append `rows` by group, in row order within each. Returns the `count + 1` edges between groups."""
        self._chunks.append(rows[np.argsort(groups, kind="stable")].astype(np.int32))
        edges = self.size + np.concatenate([[0], np.bincount(groups, minlength=count).cumsum()])
        self.size += len(rows)
        return edges.tolist()

    def finish(self, row_count: int) -> tuple[NDArray[np.int32], NDArray[np.uint64], int]:
        """The postings, their checkpoints and the stride: the shortest whose checkpoints fit the budget."""
        postings = np.concatenate(self._chunks)
        width = (row_count + 1023) // 1024 * 16  # whole vectors, so that no loop ends word by word
        budget = max(_LEAST_BUDGET, 8 * len(postings))
        stride_bits = (8 * width * len(postings) // budget).bit_length()
        checkpoints = aligned_zeros(((len(postings) >> stride_bits) + 2, width), np.uint64)
        bits = np.uint64(1) << (postings % 64).astype(np.uint64)
        np.bitwise_xor.at(checkpoints, ((np.arange(len(postings)) >> stride_bits) + 1, postings // 64), bits)
        return postings, np.bitwise_xor.accumulate(checkpoints, axis=0, out=checkpoints), stride_bits


class ColumnIndex:
    """Finds the spans of one searchable column's values, members and words."""

    def __init__(self, column: Column, slot: Slot, postings: Postings) -> None:
        keys = [_sort_key(meaning(text, slot), text) for text in column.spellings[1:]]
        self._keys, self._is_date = sorted(set(keys)), slot.type == "date"
        place = {key: number for number, key in enumerate(self._keys)}
        filled = np.flatnonzero(column.codes)
        groups = np.array([0, *(place[key] for key in keys)])[column.codes[filled]]
        self._edges = postings.add(filled, groups, len(self._keys))
        self.ranks = np.full(len(column.codes), EMPTY, np.int32)
        starts: dict[Meaning, int] = {}
        ranks = [starts.setdefault(key[1], edge) for key, edge in zip(self._keys, self._edges, strict=False)]
        self.ranks[filled] = np.array(ranks, np.int32)[groups]
        self.filled: Span = (self._edges[0], self._edges[-1])
        self.parsed: Span = (self._edges[0], self._edges[bisect_left(self._keys, (True,))])
        self.members: dict[Meaning, Span] = {}
        self.words: dict[Meaning, Span] = {}
        if slot.type == "list":
            self.members = _spans(column, lambda text: map(normal, items(text, slot)), postings)
        if slot.type in ("text", "list"):
            self.words = _spans(column, words, postings)

    def equal(self, value: Meaning) -> Span:
        """The rows equal to `value`. If there are none, the empty span lies where they would be."""
        start, stop = self._span((isinstance(value, str), value))
        if self._is_date and not isinstance(value, str) and value % 1 == 0:  # a day covers all its hours
            stop, _ = self._span((False, value + 1))
        return start, stop

    def span(self, op: int, value: Meaning) -> Span:
        """The rows that are equal to `value`, or that lie on one side of it."""
        (lowest, highest), (start, stop) = self.parsed, self.equal(value)
        sides = {
            BELOW: (lowest, start),
            AT_MOST: (lowest, stop),
            ABOVE: (stop, highest),
            AT_LEAST: (start, highest),
        }
        return (start, stop) if op == IS else NO_SPAN if isinstance(value, str) else sides[op]

    def spelt(self, value: Meaning, text: str) -> Span:
        return self._span(_sort_key(value, text))

    def _span(self, prefix: tuple) -> Span:
        first = bisect_left(self._keys, prefix)
        stop = bisect_right(self._keys, prefix, lo=first, key=lambda key: key[: len(prefix)])
        return self._edges[first], self._edges[stop]


def _sort_key(value: Meaning, text: str) -> tuple[bool, Meaning, str]:
    return (True, value, value) if isinstance(value, str) else (False, value, normal(text))


def _spans(column: Column, split: Callable[[str], Iterable[str]], postings: Postings) -> dict[Meaning, Span]:
    """Post each row under every piece that `split` finds in its cell."""
    numbers: dict[str, int] = {}
    pieces = [
        [numbers.setdefault(p, len(numbers)) for p in dict.fromkeys(split(t))] for t in column.spellings
    ]
    sizes = np.array([len(found) for found in pieces])
    flat = np.array([number for found in pieces for number in found], np.int32)
    per_row = sizes[column.codes]
    rows = np.repeat(np.arange(len(per_row), dtype=np.int32), per_row)
    offsets = np.repeat(sizes.cumsum()[column.codes] - per_row.cumsum(), per_row)
    edges = postings.add(rows, flat[offsets + np.arange(len(rows))], len(numbers))
    return {piece: (edges[number], edges[number + 1]) for piece, number in numbers.items()}
