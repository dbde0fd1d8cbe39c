"""Trips: one row of each task, such that every link between them holds.

The tasks' rows lie one after another in one table, so one set can hold candidates for all of them.
"""

import numpy as np

from ..compiled import Array, routine
from . import bitsets
from .arrays import Index
from .exact_lookup import ALIKE, FIRST_LEVEL, LEFT, NO_ROW, SPAN, TRIAL, load_span, words_of


@routine
def first_row(index: Index, sets: Array, among: int, task: int) -> int:
    """The task's lowest row in a set, or NO_ROW."""
    edges = index.plan[0]["edges"]
    row = bitsets.next_row(sets, among, edges[task] - 1)
    return row if row < edges[task + 1] else NO_ROW


@routine
def keep_task(index: Index, sets: Array, target: int, task: int) -> None:
    """Keep only this task's rows in a set."""
    for word in range(sets.shape[1]):
        sets[target, word] &= index.task_rows[task, word]


@routine
def pin(index: Index, sets: Array, target: int, task: int, row: int) -> None:
    """Make `row` its task's only candidate, if it is one, and keep only the others that go with it."""
    plan, kept = index.plan[0], sets[target, row >> 6] & bitsets.bit(row)
    for word in words_of(index, 1 << task):
        sets[target, word] &= ~index.task_rows[task, word]
    sets[target, row >> 6] |= kept
    for link in range(plan["link_count"]):
        if plan["links"][link, 0] == task:
            other, spans = plan["links"][link, 1], index.link_spans[link, row]
            load_span(index, sets, SPAN, spans[0], spans[1], words_of(index, 1 << other))
            for word in words_of(index, 1 << other):
                sets[target, word] &= sets[SPAN, word] | ~index.task_rows[other, word]


@routine
def _take_alike(index: Index, sets: Array, among: int, taken: int, task: int, row: int) -> None:
    """Move the task's rows that no link can tell from this one out of `among` and into `taken`."""
    plan, words = index.plan[0], words_of(index, 1 << task)
    for word in words:
        sets[taken, word] = sets[among, word] & index.task_rows[task, word]
    for link in range(plan["link_count"]):
        if plan["links"][link, 0] == task:
            load_span(
                index, sets, SPAN, index.link_spans[link, row, 2], index.link_spans[link, row, 3], words
            )
            bitsets.intersect(sets, taken, SPAN)
    sets[taken, row >> 6] |= bitsets.bit(row)  # an empty cell is in no span
    for word in words:
        sets[among, word] &= ~sets[taken, word]


@routine
def count_rows(index: Index, sets: Array, among: int, task: int) -> int:
    """How many of this task's rows a set has."""
    count = 0
    for word in words_of(index, 1 << task):
        count += bitsets.ones(sets[among, word] & index.task_rows[task, word])
    return count


@routine
def has_trip(index: Index, sets: Array, among: int) -> bool:
    """Whether a set holds a trip.

    The search goes depth first, from the task with the fewest candidates, and tries alike rows once.
    """
    count, start, fewest, wanted = 0, 0, len(index.ranks) + 1, 0  # the last has two bits for each task
    for task in range(len(index.task_rows)):
        if not index.plan[0]["skipped"] >> task & 1:
            rows = count_rows(index, sets, among, task)
            if rows < fewest:
                start, fewest = count, rows
            wanted, count = wanted | task << 2 * count, count + 1
    if count == 1 or not fewest:
        return fewest > 0
    bitsets.copy(sets, FIRST_LEVEL, among)
    depth, has_failed = 0, False
    while depth >= 0:
        place, level = start + depth - count * (start + depth >= count), FIRST_LEVEL + depth
        task = wanted >> 2 * place & 3
        row = first_row(index, sets, level, task)
        if has_failed:
            _take_alike(index, sets, level, level + 1, task, row)
            row = first_row(index, sets, level, task)
        has_failed = row == NO_ROW
        if has_failed:
            depth -= 1
        elif depth == count - 1:
            return True
        else:
            bitsets.copy(sets, level + 1, level)
            pin(index, sets, level + 1, task, row)
            depth += 1
    return False


@routine
def can_have(index: Index, sets: Array, among: int, task: int, row: int) -> bool:
    """Whether a set holds a trip with this row. With several tasks, it leaves the candidates in TRIAL."""
    if len(index.task_rows) == 1:
        return bitsets.contains(sets, among, row)
    bitsets.copy(sets, TRIAL, among)
    pin(index, sets, TRIAL, task, row)
    return has_trip(index, sets, TRIAL)


@routine
def keep_joinable(index: Index, sets: Array, target: int, task: int) -> None:
    """Keep only those rows of `task` that are part of some trip within the set."""
    bitsets.copy(sets, LEFT, target)
    row = first_row(index, sets, LEFT, task)
    while row != NO_ROW:
        _take_alike(index, sets, LEFT, ALIKE, task, row)
        dropped = np.uint64(0) if can_have(index, sets, target, task, row) else ~np.uint64(0)
        for word in words_of(index, 1 << task):
            sets[target, word] &= ~(sets[ALIKE, word] & dropped)
        row = first_row(index, sets, LEFT, task)
    keep_task(index, sets, target, task)
