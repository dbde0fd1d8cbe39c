"""Several tasks as one: their slots under names that do not clash, and the links between them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from msgspec.structs import replace

from ..errors import InputError, suggest
from .keys import KEY_JOINT
from .schema import MAX_SLOTS, ORDERED_TYPES, Op, Order, Slot, Task

MIRRORED: dict[Op, Op] = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
MAX_LINKS = 12
_LINK = re.compile(r"(.+?)\s*(<=|>=|=|<|>)\s*(.+)")


class End(NamedTuple):
    task: int
    slot: str


class Link(NamedTuple):
    """`left op right` holds in every booking."""

    left: End
    op: Op
    right: End

    def mirrored(self) -> "Link":
        return Link(self.right, MIRRORED[self.op], self.left)


class Joined(NamedTuple):
    whole: Task  # with the slots and details of all tasks
    tasks: list[Task]  # with their slots renamed
    names: list[dict[str, str]]  # for each task, the new name of each slot
    links: list[Link]  # by the new names; a detail is always on the left


def join(tasks: Sequence[Task], sentences: Sequence[str]) -> Joined:
    """Slots that are linked by `=` become one. Others of one name get their task's name before it."""
    if len(sentences) > MAX_LINKS:
        raise InputError(f"there are {len(sentences)} links and the limit is {MAX_LINKS}; remove some")
    if len(tasks) > 1 and any(KEY_JOINT in task.name for task in tasks):
        raise InputError(f"one of several tasks has {KEY_JOINT!r} in its name; rename it")
    slots = {End(n, name): slot for n, task in enumerate(tasks) for name, slot in _all_slots(task).items()}
    details = {end for end in slots if end.slot in tasks[end.task].details}
    links = [_read(sentence, tasks) for sentence in sentences]
    heads = {end: end for end in slots}  # the slot that stands for each
    for left, _, right in (link for link in links if link.op == "="):
        head, other = sorted((heads[left], heads[right]), key=lambda end: (end in details, end))
        heads = {end: head if found == other else found for end, found in heads.items()}
    uses = Counter(head.slot for head in set(heads.values()))
    names = {
        end: head.slot if uses[head.slot] == 1 else f"{tasks[head.task].name} {head.slot}"
        for end, head in heads.items()
    }
    merged = {
        names[head]: _merged({end: slots[end] for end in [head, *slots] if heads[end] == head}, uses)
        for head in slots
        if heads[head] == head
    }
    detail_names = {names[end] for end in details if heads[end] in details}
    own_names = [{name: names[End(n, name)] for name in _all_slots(task)} for n, task in enumerate(tasks)]
    renamed = [_renamed(task, own, merged, detail_names) for task, own in zip(tasks, own_names, strict=True)]
    if len(merged) < len(set(heads.values())):
        raise InputError("a slot is named as another is with its task's name before it; rename it")
    if (count := sum(slot.use != "hidden" for slot in merged.values())) > MAX_SLOTS:
        raise InputError(f"{count} slots are in use and the limit is {MAX_SLOTS}; give some `use: hidden`")
    whole = Task(
        name=KEY_JOINT.join(task.name for task in tasks),
        table="",
        name_column=renamed[-1].name_column,
        slots={name: slot for name, slot in merged.items() if name not in detail_names},
        details={name: slot for name, slot in merged.items() if name in detail_names},
        stock=next((task.stock for task in renamed if task.stock), None),
    )
    shared = [Link(end, "=", head) for end, head in heads.items() if end != head and end not in details]
    ordered = [Link(heads[left], op, heads[right]) for left, op, right in links if op != "="]
    between = [link.mirrored() if link.right in details else link for link in shared + ordered]
    _check_bounds(between, details, tasks)
    return Joined(
        whole,
        renamed,
        own_names,
        [Link(End(a.task, names[a]), op, End(b.task, names[b])) for a, op, b in between],
    )


def _all_slots(task: Task) -> dict[str, Slot]:
    return task.slots | task.details


def _read(sentence: str, tasks: Sequence[Task]) -> Link:
    known = {
        f"{task.name}.{name}": (End(number, name), slot)
        for number, task in enumerate(tasks)
        for name, slot in _all_slots(task).items()
    }
    if not (parts := _LINK.fullmatch(sentence.strip())):
        raise InputError(f"{sentence!r} is no link; write it as `hotel.city = flight.destination`")
    for side in (parts[1], parts[3]):
        if side not in known:
            raise InputError(f"the link {sentence!r} names no slot {side!r}; {suggest(side, known)}")
    (left, one), op, (right, other) = known[parts[1]], cast(Op, parts[2]), known[parts[3]]
    reading = [(slot.type, slot.unit, slot.decimal, slot.dates) for slot in (one, other)]
    for is_wrong, remedy in (
        (left.task == right.task, "link slots of two tasks"),
        (one.use != "search" or other.use != "search", "give both slots `use: search`"),
        (reading[0] != reading[1], "give both slots the same type, unit, decimal and dates"),
        (one.type == "list", "a list cannot be linked"),
        (op != "=" and one.type not in ORDERED_TYPES, "only numbers, dates and times have an order"),
    ):
        if is_wrong:
            raise InputError(f"the link {sentence!r} cannot hold; {remedy}")
    return Link(left, op, right)


def _check_bounds(links: Sequence[Link], details: set[End], tasks: Sequence[Task]) -> None:
    bounding = Counter(link.left for link in links if link.left in details)
    for link in links:
        name = f"{tasks[link.left.task].name}.{link.left.slot}"
        if link.right in details or bounding[link.left] > 1:
            raise InputError(
                f"the detail {name} can be compared with one column only; remove its other links"
            )
        if link.left not in details and link.left.task == link.right.task:
            raise InputError(f"the links tie {name} to a column of its own table; remove one of them")


def _merged(slots: Mapping[End, Slot], uses: Counter[str]) -> Slot:
    """The first slot, which also answers to the names and synonyms of the others, within all their limits."""
    first, *_ = group = list(slots.values())
    others = [end.slot for end in slots if not uses[end.slot]]
    return replace(
        first,
        aliases=tuple(dict.fromkeys([*(alias for slot in group for alias in slot.aliases), *others])),
        synonyms={value: words for slot in reversed(group) for value, words in slot.synonyms.items()},
        min=max((slot.min for slot in group if slot.min is not None), default=None),
        max=min((slot.max for slot in group if slot.max is not None), default=None),
        whole=any(slot.whole for slot in group),
        required=any(slot.required for slot in group),
    )


def _renamed(task: Task, names: dict[str, str], slots: dict[str, Slot], details: set[str]) -> Task:
    """A detail that is linked to a column by `=` is no longer asked for: the column's cell gives it."""
    return replace(
        task,
        name_column=names[task.name_column],
        slots={names[name]: slots[names[name]] for name in task.slots},
        details={names[name]: slots[names[name]] for name in task.details if names[name] in details},
        key=task.key and names.get(task.key, task.key),
        stock=task.stock and names.get(task.stock, task.stock),
        order=task.order and Order(slot=names[task.order.slot], first=task.order.first),
    )
