"""The arrays that compiled code searches, and how they are built from a task's rows.

Every constraint comes down to spans of one long posting list. Each searchable column lists its filled
rows sorted by value, so a value or a range is one span. List members and words have spans of their own.
"""

from typing import NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from ..compiled import Array
from ..spec.links import MAX_LINKS
from ..spec.schema import MAX_SLOTS, MAX_TASKS, Op
from ..tables.pieces import in_groups
from .calendar import Calendar
from .memory import aligned_zeros

Span: TypeAlias = tuple[int, int]
NO_SPAN: Span = (0, 0)
EMPTY, FOREIGN = -1, -2  # in place of a rank; a foreign cell is of a column that the row's task lacks
NO_PLACE = 255
_BATCH = 1 << 18  # postings
_LEAST_BUDGET = 4 << 20  # bytes; enough for a checkpoint at every posting of a small table

IS, NOT, BELOW, AT_MOST, ABOVE, AT_LEAST, CONTAINS, ALL = range(8)
OPS = {op: code for code, op in enumerate(get_args(Op))}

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
        ("required", "u1"),  # it must have come up before an offer
        ("contact", "u1"),  # a personal detail, which is asked for once there is something to book
        ("axis", "u1"),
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
        ("axis", "u1"),  # unless it is NO_AXIS or MEMBER, the parts are ranges of days, minutes or counts
    ],
    align=True,
)
# A term holds for a row that is in all the parts of any one group.
PART = np.dtype([("start", "i4"), ("stop", "i4"), ("value", "i4"), ("ends_group", "u1")], align=True)
# A domain's tasks. A set of tasks has a bit for each.
PLAN = np.dtype(
    [
        ("finds", "i8"),
        ("slot_count", "i8"),
        ("width", "i8"),  # of the widest view
        ("link_count", "i8"),
        ("skipped", "i8"),  # the tasks that one user does without
        ("scheduled", "i8"),
        ("least_nights", "i8"),  # 0 unless the schedule is of stays
        ("gap", "i8"),  # minutes between bookings
        ("earliest", "i8"),  # start that can be booked now
        ("last_day", "i8"),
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
    calendar: Calendar = Calendar()


class Postings:
    """The posting list while it is being built."""

    def __init__(self) -> None:
        self._chunks: list[NDArray[np.int32]] = []
        self.size = 0

    def add(self, rows: NDArray[np.integer], groups: NDArray[np.integer], count: int) -> NDArray[np.intp]:
        """Append `rows` by group, in row order within each. Returns the `count + 1` edges between groups."""
        order, edges = in_groups(groups, count)
        self._chunks.append(rows[order].astype(np.int32))
        edges += self.size
        self.size += len(rows)
        return edges

    @property
    def rows(self) -> NDArray[np.int32]:
        return np.concatenate(self._chunks)

    def finish(self, row_count: int) -> tuple[NDArray[np.int32], NDArray[np.uint64], int]:
        """The postings, their checkpoints and the stride: the shortest whose checkpoints fit the budget."""
        postings = self.rows
        width = (row_count + 1023) // 1024 * 16  # whole vectors, so that no loop ends word by word
        budget = max(_LEAST_BUDGET, 8 * len(postings))
        stride_bits = (8 * width * len(postings) // budget).bit_length()
        checkpoints = aligned_zeros(((len(postings) >> stride_bits) + 2, width), np.uint64)
        for start in range(0, len(postings), _BATCH):
            rows = postings[start : start + _BATCH]
            strides = (np.arange(start, start + len(rows)) >> stride_bits) + 1
            bits = np.uint64(1) << (rows & 63).astype(np.uint64)
            np.bitwise_xor.at(checkpoints.reshape(-1), strides * width + (rows >> 6), bits)
        return postings, np.bitwise_xor.accumulate(checkpoints, axis=0, out=checkpoints), stride_bits
