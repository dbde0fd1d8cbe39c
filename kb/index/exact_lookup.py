"""Exact lookup: which rows meet a term, and in what order they come."""

import numpy as np

from ..compiled import Array, Record, routine
from ..spec.schema import MAX_TASKS
from . import bitsets
from .arrays import FOREIGN, NOT, Index
from .calendar import MEMBER, NO_AXIS, PARTY

NO_ROW = -1
NO_SLOT = -1
# Places in a workspace. Lookups overwrite the first three; a set for each term starts at FIRST_TERM.
_GROUP, SPAN, SPARE, MATCHES, CANDIDATES, SOLD_OUT = range(6)
WISHED, LEFT, ALIKE, TRIAL, FIRST_LEVEL = range(6, 11)  # only where there are several tasks
FIRST_TERM = FIRST_LEVEL + MAX_TASKS
_ROW_BITS, _SPELLING_BITS = 22, 8
_LAST = 1 << 31


def workspace_shape(index: Index, terms: int) -> tuple[int, int]:
    """Room for the sets of one lookup of up to `terms` terms."""
    return FIRST_TERM + 2 * terms + 1, index.checkpoints.shape[1]


def workspace(index: Index, terms: int) -> Array:
    return np.empty(workspace_shape(index, terms), np.uint64)


@routine
def words_of(index: Index, tasks: int) -> range:
    """The words of a set in which these tasks' rows lie."""
    return range(index.plan[0]["words"][tasks, 0], index.plan[0]["words"][tasks, 1])


@routine
def load_span(index: Index, sets: Array, target: int, start: int, stop: int, words: range) -> None:
    """The rows of postings[start:stop]: the XOR of the checkpoints below its ends, mended from there on.

    Outside `words`, the set is left with no meaning.
    """
    low, high = start >> index.stride_bits, stop >> index.stride_bits
    for word in words:
        sets[target, word] = index.checkpoints[low, word] ^ index.checkpoints[high, word]
    if low == high:
        _toggle(index.postings, sets, target, start, stop)
    elif index.stride_bits:
        _toggle(index.postings, sets, target, low << index.stride_bits, start)
        _toggle(index.postings, sets, target, high << index.stride_bits, stop)


@routine
def _toggle(postings: Array, sets: Array, target: int, start: int, stop: int) -> None:
    """Flip the bit of each row in a span of the postings."""
    for place in range(start, stop):
        sets[target, postings[place] >> 6] ^= bitsets.bit(postings[place])


@routine
def _is_for_the_calendar(term: Record) -> bool:
    """Whether a term says nothing of a row's cells. "Not Tom" leaves what Tom does to the others."""
    return term["axis"] != NO_AXIS and (term["axis"] != MEMBER or term["op"] == NOT)


@routine
def _has_room(index: Index, term: Record, row: int) -> bool:
    return term["axis"] != PARTY or term["bound"] <= index.calendar.rows[row]["fits"]


@routine
def load_term(index: Index, sets: Array, target: int, token: int) -> None:
    """Set `target` to the rows that meet a term, as do all rows of the tasks that it is not about."""
    term = index.terms[token]
    if _is_for_the_calendar(term):
        bitsets.fill(sets, target, len(index.ranks))
        for row in range(len(index.ranks) if term["axis"] == PARTY else 0):
            if not _has_room(index, term, row):
                bitsets.discard(sets, target, row)
        return
    tasks = index.plan[0]["narrows"][term["slot"]]
    words = words_of(index, tasks)
    into = group = target  # the first group, and each group's first part, need no merging
    for place in range(term["first_part"], term["stop_part"]):
        part = index.parts[place]
        load_span(index, sets, into, part["start"], part["stop"], words)
        if into != group:
            bitsets.intersect(sets, group, into)
        into = SPAN
        if part["ends_group"]:
            if group != target:
                for word in words:
                    sets[target, word] |= sets[group, word]
            into = group = _GROUP
    if term["op"] == NOT:
        slot = index.slots[term["slot"]]
        load_span(index, sets, SPAN, slot["start"], slot["stop"], words)
        for word in words:
            sets[target, word] = sets[SPAN, word] & ~sets[target, word]
    for task in range(len(index.task_rows)):
        if not tasks >> task & 1:
            for word in words_of(index, 1 << task):
                sets[target, word] |= index.task_rows[task, word]


@routine
def _is_posted(postings: Array, start: int, stop: int, row: int) -> bool:
    """Binary search of a span that holds one spelling, member or word, and so is in row order."""
    low, high = start, stop
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if postings[middle] <= row else (low, middle)
    return low < high and postings[low] == row


@routine
def row_meets(index: Index, token: int, row: int) -> bool:
    """Whether a row meets a term. An empty cell never does, and another task's row always does."""
    term = index.terms[token]
    if _is_for_the_calendar(term):
        return _has_room(index, term, row)
    rank = index.ranks[row, term["column"]]
    in_any, in_group = False, True
    for place in range(term["first_part"], term["stop_part"]):
        part = index.parts[place]
        if term["by_rank"]:
            in_group &= part["start"] <= rank < part["stop"]
        else:
            in_group &= _is_posted(index.postings, part["start"], part["stop"], row)
        if part["ends_group"]:
            in_any, in_group = in_any or in_group, True
    return rank == FOREIGN or (rank >= 0 and in_any != (term["op"] == NOT))


@routine
def standing(index: Index, row: int, slot: int, high_first: bool) -> int:
    """How far from the preferred end of `slot` a row is. Empty and unreadable cells come last."""
    if not 0 <= slot < index.ranks.shape[1]:
        return 0
    rank, column = index.ranks[row, slot], index.slots[slot]
    if not 0 <= rank < column["parsed_stop"]:
        return _LAST
    return column["parsed_stop"] - rank if high_first else rank - column["start"]


@routine
def sort_key(index: Index, row: int, tokens: Array, count: int, slot: int, high_first: bool) -> int:
    """Rows come by how near they are to the terms, by preference, by spelling, then in the task's order."""
    distance = misspelt = 0
    for place in range(count):
        term = index.terms[tokens[place]]
        if _is_for_the_calendar(term):
            continue
        column, rank = index.slots[term["column"]], index.ranks[row, term["column"]]
        if rank == FOREIGN:
            continue
        if term["spelt_start"] < term["spelt_stop"]:
            misspelt += not _is_posted(index.postings, term["spelt_start"], term["spelt_stop"], row)
        if column["ordered"] and term["op"] != NOT and term["stop_part"] - term["first_part"] == 1:
            part = index.parts[term["first_part"]]
            gap = max(0, part["start"] - rank, rank + 1 - part["stop"])
            distance += gap if 0 <= rank < column["parsed_stop"] else len(index.ranks)
    first = min(int(distance) + int(standing(index, row, slot, high_first)), _LAST)
    return (((first << _SPELLING_BITS) + int(misspelt)) << _ROW_BITS) + row


@routine
def best_row(
    index: Index, sets: Array, among: int, after: int, tokens: Array, count: int, slot: int, high_first: bool
) -> int:
    """The row of the set `among` that comes next after the row `after`, or first if that is NO_ROW."""
    floor = -1 if after == NO_ROW else sort_key(index, after, tokens, count, slot, high_first)
    best, best_key = NO_ROW, 0
    row = bitsets.next_row(sets, among, NO_ROW)
    while row != NO_ROW:
        key = sort_key(index, row, tokens, count, slot, high_first)
        if key > floor and (best == NO_ROW or key < best_key):
            best, best_key = row, key
            if key == row:  # nothing counts against it, so no later row can come before it
                break
        row = bitsets.next_row(sets, among, row)
    return best
