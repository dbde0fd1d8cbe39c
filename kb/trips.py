"""Trips: one row of each task, such that every link between them holds.

The tasks' rows lie one after another in one table, so one set can hold candidates for all of them.
"""

import numpy as np

from . import bitsets
from .compiled import Array, routine
from .index import Index
from .lookup import ALIKE, FIRST_LEVEL, LEFT, NO_ROW, SPAN, TRIAL, load_span


@routine
def first_row(index: Index, sets: Array, among: int, task: int) -> int:
    edges = index.plan[0]["edges"]
    row = bitsets.next_row(sets, among, edges[task] - 1)
    return row if row < edges[task + 1] else NO_ROW


@routine
def keep_task(index: Index, sets: Array, target: int, task: int) -> None:
    for word in range(sets.shape[1]):
        sets[target, word] &= index.task_rows[task, word]


@routine
def pin(index: Index, sets: Array, target: int, task: int, row: int) -> None:
    """Make `row` the only candidate of its task, if it is one."""
    kept = sets[target, row >> 6] & bitsets.bit(row)
    for word in range(sets.shape[1]):
        sets[target, word] &= ~index.task_rows[task, word]
    sets[target, row >> 6] |= kept


@routine
def _keep_partners(index: Index, sets: Array, target: int, task: int, row: int) -> None:
    """Of the later tasks, keep the rows that go with this one."""
    plan = index.plan[0]
    for link in range(plan["link_count"]):
        source, other = plan["links"][link, 0], plan["links"][link, 1]
        if source == task and other > task:
            load_span(index, sets, SPAN, index.link_spans[link, row, 0], index.link_spans[link, row, 1])
            for word in range(sets.shape[1]):
                sets[target, word] &= sets[SPAN, word] | ~index.task_rows[other, word]


@routine
def _take_alike(index: Index, sets: Array, among: int, taken: int, task: int, row: int) -> None:
    """Move the rows that no link can tell from this one out of `among` and into `taken`."""
    plan = index.plan[0]
    for word in range(sets.shape[1]):
        sets[taken, word] = sets[among, word] & index.task_rows[task, word]
    for link in range(plan["link_count"]):
        if plan["links"][link, 0] == task:
            load_span(index, sets, SPAN, index.link_spans[link, row, 2], index.link_spans[link, row, 3])
            bitsets.intersect(sets, taken, SPAN)
    sets[taken, row >> 6] |= bitsets.bit(row)  # an empty cell is in no span
    for word in range(sets.shape[1]):
        sets[among, word] &= ~sets[taken, word]


@routine
def has_trip(index: Index, sets: Array, among: int) -> bool:
    """Whether a set holds a trip. The search goes depth first, task by task, and tries alike rows once."""
    count, task = index.plan[0]["count"], 0
    for each in range(count):
        if first_row(index, sets, among, each) == NO_ROW:
            return False
    if count == 1:
        return True
    bitsets.copy(sets, FIRST_LEVEL, among)
    while True:
        row = first_row(index, sets, FIRST_LEVEL + task, task)
        if row == NO_ROW and task == 0:
            return False
        if row == NO_ROW:
            task -= 1
            tried = first_row(index, sets, FIRST_LEVEL + task, task)
            _take_alike(index, sets, FIRST_LEVEL + task, FIRST_LEVEL + task + 1, task, tried)
        elif task == count - 1:
            return True
        else:
            bitsets.copy(sets, FIRST_LEVEL + task + 1, FIRST_LEVEL + task)
            _keep_partners(index, sets, FIRST_LEVEL + task + 1, task, row)
            task += 1


@routine
def keep_joinable(index: Index, sets: Array, target: int, task: int) -> None:
    """Keep only those rows of `task` that are part of some trip within the set."""
    for each in range(len(index.task_rows)):
        if first_row(index, sets, target, each) == NO_ROW:
            bitsets.fill(sets, target, 0)
    bitsets.copy(sets, LEFT, target)
    row = first_row(index, sets, LEFT, task)
    while row != NO_ROW:
        _take_alike(index, sets, LEFT, ALIKE, task, row)
        bitsets.copy(sets, TRIAL, target)
        pin(index, sets, TRIAL, task, row)
        dropped = np.uint64(0) if has_trip(index, sets, TRIAL) else ~np.uint64(0)
        for word in range(sets.shape[1]):
            sets[target, word] &= ~(sets[ALIKE, word] & dropped)
        row = first_row(index, sets, LEFT, task)
    keep_task(index, sets, target, task)
