"""A loaded domain: its task, rows, goals and index, with slots numbered for compiled code."""

import copy
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from itertools import pairwise
from os import PathLike
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from .booking.bookable import split_bookable
from .booking.details import fits, with_kinds
from .booking.expiry import Moments, expiry_columns, last_moments, moment_of
from .booking.takes import Takes, takes_of
from .care import askable_slots, estimate_care
from .constraints import Constraint, Goal, read_goals
from .errors import InputError, brief, suggest
from .index.arrays import AT_LEAST, FOREIGN, PART, SLOT, TERM, Index, Postings
from .index.bitsets import packed
from .index.calendar import MEMBER, NO_AXIS, PARTY
from .index.plan import Layout, plan_of
from .index.postings import ColumnIndex
from .schedule.diary import Diary
from .schedule.slots import axes_of, with_schedule
from .schedule.spans import minutes_in
from .spec.keys import keys_in
from .spec.links import Joined, join
from .spec.schema import ORDERED_TYPES, PERSONAL, Slot, Spec, Task, read_spec
from .tables.pieces import uncollected
from .tables.rows import JoinedRows, Rows, check_types
from .tables.settling import without_hidden
from .tables.table import Column, Table, read_task
from .tables.values import Meaning, Value, meaning, normal, spell

BUILT_IN = Path(__file__).parent / "builtin"
FILE_NAME = "domain.yaml"


def load_domain(source: "str | PathLike[str] | Domain") -> "Domain":
    """Load a domain from its folder, its domain.yaml or its built-in name."""
    if isinstance(source, Domain):
        return source
    built_in = {folder.name: folder / FILE_NAME for folder in sorted(BUILT_IN.iterdir())}
    path = Path(source) if Path(source).is_file() else Path(source, FILE_NAME)
    if path.is_file() and path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{source} is not a domain: make one with `rejoinder init DIR --table {source}`")
    if not path.is_file():
        if source not in built_in:
            names = ", ".join(built_in)
            raise InputError(f"{source} holds no {FILE_NAME}: make one with `rejoinder init`, or use {names}")
        path = built_in[str(source)]
    return Domain(read_spec(path), path)


def _with_stock_hidden(task: Task) -> Task:
    """The table's count takes no bookings into account, so users would be misled by it."""
    if task.stock not in task.slots:
        return task
    return replace(task, slots=task.slots | {task.stock: replace(task.slots[task.stock], use="hidden")})


def _rows(table: Table, task: Task, names: dict[str, str]) -> Rows:
    """A task's rows, with its slots under their names in the domain."""
    columns = {name: column for name, column in table.columns.items() if name not in names}
    columns |= {names[name]: column for name, column in table.columns.items() if name in names}
    return Rows(Table(columns), task)


def _joined(spec: Spec, path: Path) -> Joined:
    try:
        tasks = [with_kinds(with_schedule(_with_stock_hidden(task))) for task in spec.tasks]
        joined = join(tasks, spec.links)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return joined if len(tasks) > 1 else joined._replace(whole=tasks[0])


def _deadline(spec: Spec, path: Path) -> int | None:
    given = [task.deadline for task in spec.tasks if task.deadline]
    return max((minutes_in(one, f"{path}: the deadline", None) for one in given), default=None)


class Domain:
    """Slots are numbered: searchable columns first, then details, then columns that are only shown.

    With several `tasks`, `task` is all of them as one, and their rows lie one after another in `rows`.
    """

    @uncollected()
    def __init__(self, spec: Spec, path: Path) -> None:
        tables = [read_task(task, path.parent, spec.timezone) for task in spec.tasks]
        spec = replace(spec, tasks=tuple(map(without_hidden, spec.tasks, tables)))
        self.spec, self.path = spec, path
        self.deadline = _deadline(spec, path)  # minutes before a booking's start
        self.task, self.tasks, self._own_names, self.links = _joined(spec, path)
        task = self.task
        self.searchable = [name for name, slot in task.slots.items() if slot.use == "search"]
        self.ordered = [name for name in self.searchable if task.slots[name].type in ORDERED_TYPES]
        self.details = list(task.details)
        self.axes = axes_of(task)
        # Days and times on a schedule. They are details of a booking, but users give them as wishes.
        self.timed = [name for name, axis in self.axes.items() if axis not in (PARTY, MEMBER)]
        self.kinds = {name: slot.kind for name, slot in task.details.items() if slot.kind}
        self.tracked = self.searchable + self.details
        self.names = self.tracked + [name for name, slot in task.slots.items() if slot.use == "show"]
        self.slots: dict[str, Slot] = {name: (task.slots | task.details)[name] for name in self.names}
        self.owners = {
            name: [n for n, each in enumerate(self.tasks) if name in each.slots or name in each.details]
            for name in self.names
        }
        self.views = [
            [name for name in self.tracked if n in self.owners[name]] for n in range(len(self.tasks))
        ]
        self.bounds = {link.left.slot: link for link in self.links if link.left.slot in self.details}
        aliases = {alias: n for n, slot in enumerate(self.slots.values()) for alias in slot.aliases}
        self._numbers = aliases | {name: number for number, name in enumerate(self.names)}
        self._synonyms = {
            name: {normal(other): value for value, others in slot.synonyms.items() for other in others}
            for name, slot in self.slots.items()
        }
        self.left_out: list[Table] = []  # for each task, the rows that are hidden or fail its conditions
        self.expires: list[tuple[str, ...]] = []  # for each task, the columns that say when a row has passed
        self._takes = self._read_takes()
        self.goals = (
            [self._fitted(goal) for goal in read_goals(path.parent / task.goals)] if task.goals else []
        )
        parts = [self._read(number, tables.pop(0)) for number in range(len(self.tasks))]
        cares = [estimate_care(*pair, self.goals) for pair in zip(self.tasks, parts, strict=True)]
        self.care = {name: max(care.get(name, 0) for care in cares) for name in self.searchable}
        self._askable = {name for care in cares for name in askable_slots(care)}
        self._take(parts)

    def _take(self, parts: list[Rows]) -> None:
        self.parts, self.rows = parts, JoinedRows(parts, self.tasks) if self.is_composite else parts[0]
        postings = Postings()
        self.columns = {
            n: ColumnIndex(self.rows.columns[n], self.slots[n], postings) for n in self.searchable
        }
        ranks = np.stack([column.ranks for column in self.columns.values()], axis=1)
        for number, (start, stop) in enumerate(pairwise(self.rows.edges)):
            ranks[start:stop, [number not in self.owners[name] for name in self.searchable]] = FOREIGN
        posted, checkpoints, stride_bits = postings.finish(len(self.rows))
        layout = Layout(
            self.rows,
            self.slots,
            self.columns,
            self.views,
            self.owners,
            self.links,
            self.bounds,
            self.task.finds,
        )
        self.index = Index(
            posted,
            checkpoints,
            stride_bits,
            ranks,
            np.zeros(checkpoints.shape[1], np.uint64),
            self._slot_records(),
            np.zeros(0, TERM),
            np.zeros(0, PART),
            *plan_of(layout, checkpoints.shape[1]),
        )
        self.diary = self._diary()
        self.withdrawn = np.zeros(len(self.rows), bool)  # the rows that are not offered
        self._moments = self._last_moments()
        self._current: tuple[float, float, Domain | None] | None = None

    def _diary(self) -> Diary | None:
        if not (schedule := self.task.schedule):
            return None
        try:
            diary = Diary(self.task, schedule, self.rows, self.columns, self.spec.timezone)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None
        self.index = diary.bare(self.index)
        self.index.plan["narrows"][0, [self.number(name) for name in self.axes if name in self.tracked]] = 1
        return diary

    @property
    def unbookable(self) -> int:
        """How many rows the tasks' conditions leave out."""
        return sum(map(len, self.left_out))

    @property
    def day_columns(self) -> list[str]:
        """The shown slots that say on which day a row is."""
        names = (own.get(days[0]) for own, days in zip(self._own_names, self.expires, strict=True) if days)
        return [name for name in names if name in self.slots]

    @property
    def is_composite(self) -> bool:
        return len(self.tasks) > 1

    @cached_property
    def has_private_keys(self) -> bool:
        """Whether a key is a hidden cell, or a hash against which guesses at one could be tested."""
        return any(
            name not in self.slots or name not in task.slots
            for task, part in zip(self.tasks, self.parts, strict=True)
            for name in ([task.key] if task.key else part.columns.keys() - {task.stock})
        )

    def cells(self, row: int) -> dict[str, str]:
        """All cells of a row, hidden ones too, under the names that its table gives them."""
        task = self.rows.task_of(row)
        return {
            name: cells.cell(row - self.rows.edges[task]) for name, cells in self.own_columns(task).items()
        }

    def own_columns(self, task: int) -> dict[str, Column]:
        """All columns of a task's rows, under the names that its table gives them."""
        own = {new: old for old, new in self._own_names[task].items()}
        return {own.get(name, name): column for name, column in self.parts[task].columns.items()}

    def quantities(self, values: Mapping[str, Value | None]) -> list[int]:
        """How much of each task's stock a booking with these values takes."""
        amounts = []
        for task, takes in enumerate(self._takes):
            names = [self.full_name(name, task) for name in takes.details]
            given = [self.meaning(name, values.get(name) or 0) for name in names] or [float(takes.number)]
            total = sum(one for one in given if isinstance(one, float))
            amounts.append(min(max(math.ceil(total), 1), 2**31 - 1))
        return amounts

    def rows_in(self, key: str) -> dict[int, int]:
        """For each task in an offer or a booking, its row. One that has left the table is left out."""
        rows = map(self.rows.find, keys_in(key, self.task.name))
        return {self.rows.task_of(row): row for row in rows if row >= 0}

    def total(self, tasks: Iterable[int], values: Mapping[str, Value | None]) -> int | float | None:
        """What these tasks cost together, if each has a `total` and the values give its factors."""
        total = 0.0
        for task in tasks:
            names = [self.full_name(name, task) for name in self.spec.tasks[task].total]
            numbers = [self.meaning(name, values.get(name) or "") for name in names]
            if not numbers or any(isinstance(number, str) for number in numbers):
                return None
            total += math.prod(map(float, numbers))
        return int(total) if round(total, 2).is_integer() else round(total, 2)

    def task_number(self, name: str) -> int:
        names = [task.name for task in self.tasks]
        if name not in names:
            raise InputError(f"there is no task {brief(name)}; {suggest(name, names)}")
        return names.index(name)

    def tasks_in(self, values: Mapping[str, object]) -> list[Task]:
        """The tasks whose rows are among the values of an offer, a booking or a listed row."""
        shown = [
            task for task in self.tasks if all(name in values for name in task.slots if name in self.slots)
        ]
        return shown or self.tasks[:1]

    def full_name(self, name: str, task: int) -> str:
        """The slot that a task knows by this name, or else the only one that another task does."""
        found = [own[name] for own in self._own_names if name in own]
        return self._own_names[task].get(name) or (found[0] if len(set(found)) == 1 else name)

    def without(self, sold_out: np.ndarray) -> "Domain":
        """The same domain, in which the rows marked in `sold_out` [rows] are never offered."""
        twin = copy.copy(self)
        twin.withdrawn, twin._current = sold_out, None
        twin.index = self.index._replace(sold_out=packed(sold_out, len(self.index.sold_out)))
        return twin

    def with_claims(self, claims: np.ndarray) -> "Domain":
        """The same domain, in whose calendar these are all that is booked."""
        twin = copy.copy(self)
        twin.index = self.index._replace(calendar=self.index.calendar._replace(claims=claims))
        twin._current = None
        return twin

    def at(self, now: datetime) -> "Domain":
        """The same domain, in whose calendar it is this moment."""
        twin = copy.copy(self)
        twin.index, twin._current = self.diary.index_at(self.index, now) if self.diary else self.index, None
        return twin

    def current(self) -> "Domain":
        """The domain without what has passed or has no stock: the same object until more passes.

        Only live conversations use it, so that training and benchmarks do not depend on the date.
        """
        if self.diary:
            minute, known = (now := self.spec.now()).timestamp() // 60, self._current
            if not (known and known[0] == minute):
                known = self._current = (minute, minute, self.at(now))
            return known[2] or self
        if (moments := self._moments) is None:
            return self
        now, known = moment_of(self.spec.now()), self._current
        if not (known and known[0] < now <= known[1]):
            passed = moments < now
            gone = passed if self.rows.stock is None else passed | (self.rows.stock == 0)
            twin = self.without(self.withdrawn | gone) if (gone & ~self.withdrawn).any() else None
            since, until = moments.max(initial=0, where=passed), moments.min(initial=np.inf, where=~passed)
            known = self._current = (float(since), float(until), twin)
        return known[2] or self

    def expires_at(self, row: int) -> float | None:
        return None if self._moments is None or self._moments[row] == np.inf else float(self._moments[row])

    def has_passed(self, row: int) -> bool:
        return self._moments is not None and bool(self._moments[row] < moment_of(self.spec.now()))

    def only(self, kept: np.ndarray) -> "Domain":
        """The same domain and users, with just the rows marked in `kept` [rows]."""
        twin, marks = copy.copy(self), np.split(kept, self.rows.edges[1:-1])
        twin._take([part.only(np.flatnonzero(own)) for part, own in zip(self.parts, marks, strict=True)])
        return twin

    def number(self, name: str) -> int:
        """The number of the slot with this name or alias."""
        if name not in self._numbers:
            raise InputError(f"there is no slot {brief(name)}; {suggest(name, self.names)}")
        return self._numbers[name]

    def ordered_number(self, name: str) -> int:
        """The number of a slot by which rows, or free times, can be compared."""
        number = self.number(name)
        if self.names[number] not in (*self.ordered, *self.timed):
            raise InputError(
                f"rows cannot be compared by {name!r}; that takes a searchable number, date or time"
            )
        return number

    def label(self, name: str) -> str:
        """What the bot calls a slot."""
        return self.slots[name].label or name.replace("_", " ")

    def canonical(self, name: str, value: Value) -> Value:
        """The table's word for a value that the owner listed as a synonym."""
        synonyms = self._synonyms[name]
        return synonyms.get(normal(spell(value)), value) if synonyms else value

    def meaning(self, name: str, value: Value) -> Meaning:
        return meaning(self.canonical(name, value), self.slots[name])

    def needs_one_value(self, name: str) -> bool:
        """Whether a slot is a detail that the user must give, and not one that an offer can settle."""
        return name in self.task.details and name not in self.timed

    def is_usable_detail(self, constraint: Constraint) -> bool:
        """Whether a booking can take this as a detail: one value, of the right type, within its limits."""
        if constraint.slot in self.timed:  # any wish will do, if it can be read
            slot = self.slots[constraint.slot]
            is_one = constraint.op in ("=", "!=") or len(constraint.values) == 1
            return is_one and all(fits(self.meaning(constraint.slot, v), slot) for v in constraint.values)
        if constraint.op != "=" or len(constraint.values) != 1:
            return False
        slot, value = self.slots[constraint.slot], self.meaning(constraint.slot, constraint.values[0])
        return fits(value, slot) and not (slot.type == "date" and self._is_too_late(constraint.slot, value))

    def _is_too_late(self, name: str, day: Meaning) -> bool:
        """A past day will do for a detail that is compared with a column whose days are all past."""
        today = self.spec.today().toordinal()
        if self.slots[name].past or float(day) >= today:
            return False
        link = self.bounds.get(name)
        start, stop = self.columns[link.right.slot].span(AT_LEAST, today) if link else (0, 1)
        return start < stop

    def _read(self, number: int, table: Table) -> Rows:
        written = self.spec.tasks[number]
        try:
            check_types(table, _with_stock_hidden(written))
            bookable, others = split_bookable(table, written, self.spec.today())
            self.left_out.append(others.followed_by(table.hidden_rows))
            dated = (with_kinds(written), table.columns, self._written_on(written))
            self.expires.append(() if written.schedule else expiry_columns(*dated))
            return _rows(bookable, self.tasks[number], self._own_names[number])
        except InputError as error:
            raise type(error)(f"{self.path}: {error}") from None

    def _written_on(self, task: Task) -> date:
        """The day on which domain.yaml or the task's file was last saved, whichever is earlier."""
        days = [(now := self.spec.now()).date()]
        for path in (self.path, self.path.parent / task.table):
            with suppress(OSError):  # a database has no file
                days.append(datetime.fromtimestamp(path.stat().st_mtime, now.tzinfo).date())
        return min(days)

    def _last_moments(self) -> Moments | None:
        if not any(self.expires) and (self.rows.stock is None or self.rows.stock.all()):
            return None
        moments = np.full(len(self.rows), np.inf)
        for task, (start, stop) in enumerate(pairwise(self.rows.edges)):
            if names := self.expires[task]:
                moments[start:stop] = last_moments(names, self.spec.tasks[task], self.own_columns(task))
        return moments

    def _read_takes(self) -> list[Takes]:
        try:
            return [takes_of(with_kinds(task), self.task.details) for task in self.spec.tasks]
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None

    def _fitted(self, goal: Goal) -> Goal:
        """A goal from the file, less the slots that this domain does not have."""
        return Goal(
            tuple(constraint for constraint in goal.constraints if constraint.slot in self.tracked),
            tuple(name for name in goal.requests if name in self.slots and name not in self.details),
        )

    def _slot_records(self) -> np.ndarray:
        records = np.zeros(len(self.tracked), SLOT)
        records["care"] = records["detail"] = records["askable"] = 1
        for number, (name, column) in enumerate(self.columns.items()):
            flags = (name in self.ordered, self.slots[name].type == "list", False, name in self._askable)
            records[number] = (*column.parsed, column.filled[1], self.care[name], *flags, 0, 0, 0)
        for record, name in zip(records, self.tracked, strict=True):
            slot, record["axis"] = self.slots[name], self.axes.get(name, NO_AXIS)
            record["required"], record["contact"] = slot.required, slot.kind in PERSONAL
            if name in self.timed:
                record["care"], record["askable"], record["ordered"] = slot.care or 0, bool(slot.care), 1
                record["detail"] = 0
            record["askable"] |= slot.required
        return records
