"""A domain's tasks and links, as the arrays that compiled code reads."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..spec.links import Link
from ..spec.schema import Slot
from ..tables.rows import Rows
from ..tables.values import meaning
from .arrays import NO_PLACE, NO_SPAN, OPS, PLAN
from .bitsets import packed
from .memory import aligned_zeros
from .postings import ColumnIndex


class Layout(NamedTuple):
    """What the plan is made from."""

    rows: Rows
    slots: Mapping[str, Slot]  # in the order of their numbers
    columns: Mapping[str, ColumnIndex]  # the searchable ones
    views: Sequence[Sequence[str]]  # each task's tracked slots
    owners: Mapping[str, Sequence[int]]  # the tasks that have each slot
    links: Sequence[Link]
    bounds: Mapping[str, Link]  # the links from a detail to a column, by detail
    finds: bool


def plan_of(layout: Layout, words: int) -> tuple[np.ndarray, NDArray[np.uint64], NDArray[np.int32]]:
    """The `plan`, `task_rows` and `link_spans` of an Index."""
    plans, edges, count = np.zeros(1, PLAN), layout.rows.edges, len(layout.views)
    number = {name: place for place, name in enumerate(layout.slots)}
    plan, task_rows = plans[0], aligned_zeros((count, words), np.uint64)
    plan["finds"], plan["edges"][: count + 1], plan["places"] = layout.finds, edges, NO_PLACE
    plan["slot_count"], plan["width"] = len(number), max(map(len, layout.views))
    for task, view in enumerate(layout.views):
        numbers = [number[name] for name in view]
        plan["sizes"][task], plan["views"][task, : len(view)] = len(view), numbers
        plan["places"][task, numbers] = range(len(view))
        task_rows[task] = packed(np.arange(edges[task + 1]) >= edges[task], words)
    for tasks in range(1, 1 << count):
        first, last = (tasks & -tasks).bit_length() - 1, tasks.bit_length()
        plan["words"][tasks] = edges[first] // 256 * 4, (edges[last] + 255) // 256 * 4  # whole vectors
    plan["words"][(1 << count) - 1] = 0, words
    owners = {name: sum(1 << task for task in tasks) for name, tasks in layout.owners.items()}
    plan["owners"][: len(owners)] = list(owners.values())
    for name in [*layout.columns, *layout.bounds]:
        column = layout.bounds[name].right.slot if name in layout.bounds else name
        plan["narrows"][number[name]] = owners[column]
    between = [link for link in layout.links if link.left.slot not in layout.bounds]
    links = [*between, *(link.mirrored() for link in between)]
    plan["link_count"] = len(links)
    spans = np.zeros((len(links), len(layout.rows), 4), np.int32)
    for place, link in enumerate(links):
        plan["links"][place], spans[place] = (link.left.task, link.right.task), _spans(layout, link)
    return plans, task_rows, spans


def _spans(layout: Layout, link: Link) -> NDArray[np.int32]:
    """[rows, 4]: the postings of the cells that go with each row's, then of those that equal it."""
    source, target = link.left.slot, layout.columns[link.right.slot]
    column, ranks = layout.rows.columns[source], layout.columns[source].ranks
    op = OPS[link.mirrored().op]
    partners = [target.span(op, meaning(text, layout.slots[source])) for text in column.spellings[1:]]
    _, groups, sizes = np.unique(ranks, return_inverse=True, return_counts=True)
    alike = np.stack([ranks, ranks + sizes[groups]], 1) * (ranks >= 0)[:, None]
    return np.concatenate([np.array([NO_SPAN, *partners])[column.codes], alike], 1)
