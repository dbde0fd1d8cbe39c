"""Proposing `links` between tasks, from columns that hold the same values."""

from collections.abc import Sequence
from itertools import combinations, product

from msgspec.structs import replace

from ..booking.takes import nouns
from ..spec.links import MAX_LINKS, End
from ..spec.schema import Slot, Task
from ..tables.columns import Table
from ..tables.values import Meaning, meaning
from . import headings
from .schema_inference import sample_of

_LEAST_SHARE = 0.6  # of the values of the column that has fewer
_ORIGINS = nouns("origin from source departure departs leaving")
_DESTINATIONS = nouns("destination to dest arrival arrives")
# Two tables can agree in these by chance.
_OWN = headings.PRICES | headings.MEASURES - {"day", "week", "year"} | nouns("status availability available")


def with_links(tasks: Sequence[Task], tables: Sequence[Table]) -> tuple[list[Task], list[str], list[str]]:
    """The tasks, their links, and notes for the owner."""
    tasks, links, notes = list(tasks), [], []
    pairs = _alike(tasks, tables)
    groups = {end: {end} for pair in pairs for end in pair}  # columns that become one slot
    journeys = {end.task for end in groups if _is_origin(end, tasks)}
    for first, second in pairs:
        # A second journey starts where the first ends, on that day or later, and need share nothing else.
        are_journeys = {first.task, second.task} <= journeys
        is_onward = _is_origin(second, tasks) and not _is_origin(first, tasks)
        is_later = are_journeys and tasks[first.task].slots[first.slot].type == "date"
        is_taken = {end.task for end in groups[first]} & {end.task for end in groups[second]}
        if is_taken or len(links) == MAX_LINKS or (are_journeys and not (is_onward or is_later)):
            continue
        group = groups[first] | groups[second]
        groups |= dict.fromkeys(group, group)
        links.append(f"{_named(second, tasks)} {'>=' if is_later else '='} {_named(first, tasks)}")
        notes.append(
            f"Linked {links[-1]}, as they share their values. If that need not hold, remove the link."
        )
    for end in (end for end, group in groups.items() if len(group) == 1 and _is_origin(end, tasks)):
        slots = tasks[end.task].slots
        tasks[end.task] = replace(
            tasks[end.task], slots=slots | {end.slot: replace(slots[end.slot], required=True)}
        )
    if not links:
        notes.append("No two tables share a column's values, so nothing is linked. See `links`.")
    return tasks, links, notes


def _alike(tasks: Sequence[Task], tables: Sequence[Table]) -> list[tuple[End, End]]:
    """Pairs of columns that could be linked, the likeliest first."""
    values = [
        {name: _values(table, name, slot) for name, slot in task.slots.items() if _is_linkable(name, slot)}
        for task, table in zip(tasks, tables, strict=True)
    ]
    ranks = {}
    for a, b in combinations(range(len(tasks)), 2):
        for (x, ours), (y, theirs) in product(values[a].items(), values[b].items()):
            one, other, shared = tasks[a].slots[x], tasks[b].slots[y], len(ours & theirs)
            if _reading(one) != _reading(other) or (one.type == "number" and nouns(x) != nouns(y)):
                continue
            if shared >= max(2, _LEAST_SHARE * min(len(ours), len(theirs))):
                first, second = End(a, x), End(b, y)
                ranks[first, second] = (
                    one.type == "date",
                    _is_origin(first, tasks),
                    # An origin is linked only to the destination of the journey before.
                    _is_origin(second, tasks) != bool(nouns(x) & _DESTINATIONS),
                    nouns(x) != nouns(y),
                    -shared / len(ours | theirs),
                )
    return sorted(ranks, key=ranks.__getitem__)


def _is_linkable(name: str, slot: Slot) -> bool:
    is_own = slot.type != "date" and (slot.unit or nouns(name) & _OWN)
    return slot.use == "search" and slot.type in ("text", "date", "number") and not is_own


def _values(table: Table, name: str, slot: Slot) -> set[Meaning]:
    return {meaning(text, slot) for text in sample_of(table.columns[name])}


def _reading(slot: Slot) -> tuple[str, str, str | None]:
    return slot.type, slot.decimal, slot.dates


def _is_origin(end: End, tasks: Sequence[Task]) -> bool:
    return tasks[end.task].slots[end.slot].type == "text" and bool(nouns(end.slot) & _ORIGINS)


def _named(end: End, tasks: Sequence[Task]) -> str:
    return f"{tasks[end.task].name}.{end.slot}"
