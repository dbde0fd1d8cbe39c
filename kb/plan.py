"""A domain's tasks and links, as the arrays that compiled code reads."""

from typing import TYPE_CHECKING, get_args

import numpy as np
from numpy.typing import NDArray

from .bitsets import packed
from .constraints import Op
from .index import NO_PLACE, NO_SPAN, PLAN
from .joining import Link
from .memory import aligned_zeros
from .values import meaning

if TYPE_CHECKING:
    from .domain import Domain


def plan_of(domain: "Domain", words: int) -> tuple[np.ndarray, NDArray[np.uint64], NDArray[np.int32]]:
    """The `plan`, `task_rows` and `link_spans` of an Index."""
    plans, edges, count = np.zeros(1, PLAN), domain.rows.edges, len(domain.tasks)
    plan, task_rows = plans[0], aligned_zeros((count, words), np.uint64)
    plan["finds"], plan["edges"][: count + 1], plan["places"] = domain.task.finds, edges, NO_PLACE
    plan["slot_count"], plan["width"] = len(domain.names), max(map(len, domain.views))
    for task, view in enumerate(domain.views):
        numbers = [domain.number(name) for name in view]
        plan["sizes"][task], plan["views"][task, : len(view)] = len(view), numbers
        plan["places"][task, numbers] = range(len(view))
        task_rows[task] = packed(np.arange(edges[task + 1]) >= edges[task], words)
    for tasks in range(1, 1 << count):
        first, last = (tasks & -tasks).bit_length() - 1, tasks.bit_length()
        plan["words"][tasks] = edges[first] // 256 * 4, (edges[last] + 255) // 256 * 4  # whole vectors
    plan["words"][(1 << count) - 1] = 0, words
    owners = {name: sum(1 << task for task in tasks) for name, tasks in domain.owners.items()}
    plan["owners"][: len(owners)] = list(owners.values())
    for name in [*domain.searchable, *domain.bounds]:
        column = domain.bounds[name].right.slot if name in domain.bounds else name
        plan["narrows"][domain.number(name)] = owners[column]
    between = [link for link in domain.links if link.left.slot not in domain.bounds]
    links = [*between, *(link.mirrored() for link in between)]
    plan["link_count"] = len(links)
    spans = np.zeros((len(links), len(domain.rows), 4), np.int32)
    for place, link in enumerate(links):
        plan["links"][place], spans[place] = (link.left.task, link.right.task), _spans(domain, link)
    return plans, task_rows, spans


def _spans(domain: "Domain", link: Link) -> NDArray[np.int32]:
    """[rows, 4]: the postings of the cells that go with each row's, then of those that equal it."""
    source, target = link.left.slot, domain.columns[link.right.slot]
    column, ranks = domain.rows.columns[source], domain.columns[source].ranks
    op = get_args(Op).index(link.mirrored().op)
    partners = [target.span(op, meaning(text, domain.slots[source])) for text in column.spellings[1:]]
    _, groups, sizes = np.unique(ranks, return_inverse=True, return_counts=True)
    alike = np.stack([ranks, ranks + sizes[groups]], 1) * (ranks >= 0)[:, None]
    return np.concatenate([np.array([NO_SPAN, *partners])[column.codes], alike], 1)
