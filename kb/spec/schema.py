"""What domain.yaml may say, and reading it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Meta, Struct

from ..errors import InputError, brief, suggest
from .yaml_files import TextLoader, read_yaml, without_nulls

FORMAT = 1
MAX_SLOTS = 128
MAX_TASKS = 4
MAX_NIGHTS = 90
NO_TIMEZONE = "Etc/UTC"  # UTC, told apart from the "UTC" that an owner chooses

SlotType = Literal["text", "number", "date", "time", "yes/no", "list"]
Use = Literal["search", "show", "hidden"]
DetailKind = Literal["name", "email", "phone", "private", "plain", "party"]
PERSONAL = frozenset(("name", "email", "phone", "private"))  # kinds of detail
Direction = Literal["low", "high"]
Op = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "all"]
ORDERED_TYPES = ("number", "date", "time")
_SET_CLOCK = ContextVar[datetime | None]("clock", default=None)


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A mapping in domain.yaml. A misspelt setting is an error."""


class Slot(Section, frozen=True, kw_only=True):
    """A column of the table, or a detail that a booking needs."""

    type: SlotType = "text"
    use: Use = "search"
    label: str | None = None
    ask: str | None = None
    aliases: tuple[str, ...] = ()
    synonyms: dict[str, tuple[str, ...]] = {}
    unit: str | None = None
    decimal: Literal[".", ",", "unknown"] = "."
    dates: Literal["day-first", "month-first"] | None = None
    separator: Annotated[str, Meta(min_length=1)] = ","
    care: Annotated[float, Meta(ge=0, le=1)] | None = None
    min: float | None = None
    max: float | None = None
    whole: bool = False
    kind: DetailKind | None = None
    country: str | None = None
    past: bool = False
    required: bool = False


class Schedule(Section, frozen=True, kw_only=True):
    """When a task's rows can be had. Most settings are a column's name, or one value for all rows."""

    hours: str | tuple[str, ...] = ()
    own_hours: dict[str, str] = {}
    country: str | None = None
    every: str = "30 min"
    starts: str | tuple[str, ...] = ()
    length: str | None = None
    nights: bool = False
    min_nights: Annotated[int, Meta(ge=1, le=MAX_NIGHTS)] | str = 1
    resource: str | None = None
    units: str | None = None
    fits: str | None = None
    places: str | None = None
    price: str | None = None
    notice: str = "0 min"
    ahead: str = "365 days"
    gap: str = "0 min"


class Order(Section, frozen=True, kw_only=True):
    slot: str
    first: Direction


class Source(Section, frozen=True, kw_only=True):
    """Where a task's rows are kept: in a file, or at a database's URL."""

    table: str
    encoding: str = "utf-8"
    sheet: str | None = None
    sql: str | None = None

    @property
    def is_live(self) -> bool:
        return "://" in self.table


class Task(Source, frozen=True, kw_only=True):
    name: str
    name_column: str
    slots: dict[str, Slot]
    details: dict[str, Slot] = {}
    noun: str | None = None
    key: str | None = None
    stock: str | None = None
    takes: int | str | tuple[str, ...] | None = None
    expires: str | tuple[str, ...] | None = None
    bookable: tuple[str, ...] = ()
    schedule: Schedule | None = None
    deadline: str | None = None
    optional: bool = False
    total: tuple[str, ...] = ()
    order: Order | None = None
    goals: str | None = None
    lookup: Literal["exact", "soft"] = "exact"
    ending: Literal["booking", "ranking"] = "booking"

    @property
    def finds(self) -> bool:
        """Whether users come for one row that they half remember, and not to book any that suits them."""
        return self.ending == "ranking"

    @property
    def shown(self) -> list[str]:
        """The columns that users may see."""
        return [name for name, slot in self.slots.items() if slot.use != "hidden"]


class LanguageSpec(Section, frozen=True, kw_only=True):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    parser: str | None = None
    examples: tuple[str, ...] = ()
    intents: dict[str, tuple[str, ...]] = {}
    data: tuple[str, ...] = ()
    replies: dict[str, str] = {}
    wording: dict[str, str | tuple[str, ...]] = {}
    booking: Literal["booking", "request"] = "booking"


class QuestionsSpec(Section, frozen=True, kw_only=True):
    faq: str | None = None
    documents: str | None = None
    reader: str = "deepset/tinyroberta-squad2"
    caution: Annotated[float, Meta(ge=-1, le=1)] = 0.0


class Spec(Section, frozen=True, kw_only=True):
    format: int
    timezone: str = NO_TIMEZONE
    currency: str | None = None
    contact: str | None = None
    language: LanguageSpec = LanguageSpec()
    questions: QuestionsSpec = QuestionsSpec()
    tasks: tuple[Task, ...]
    links: tuple[str, ...] = ()

    def now(self) -> datetime:
        """The one clock that rows and details are held to."""
        zone, moment = ZoneInfo(self.timezone), _SET_CLOCK.get()
        if moment is None:
            return datetime.now(zone)
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    def today(self) -> date:
        return self.now().date()


@contextmanager
def clock_at(moment: datetime | None) -> Iterator[None]:
    """Within it `Spec.now` is this moment, in the domain's time zone unless it has its own."""
    token = _SET_CLOCK.set(moment)
    try:
        yield
    finally:
        _SET_CLOCK.reset(token)


def read_moment(text: str) -> datetime:
    """Raises InputError."""
    with suppress(ValueError):
        if 1900 <= (moment := datetime.fromisoformat(text)).year <= 2200:
            return moment
    raise InputError(
        f"now is {brief(text)}; give a day and a time from 1900 to 2200, such as 2027-01-04T15:00"
    )


def as_setting(names: tuple[str, ...]) -> str | tuple[str, ...] | None:
    return names if len(names) > 1 else next(iter(names), None)


def listed(setting: int | str | tuple[str, ...]) -> tuple[str, ...]:
    """A setting that takes one value or several."""
    return setting if isinstance(setting, tuple) else (str(setting),)


def read_spec(path: Path) -> Spec:
    """Read and check a domain.yaml, apart from what only its table can tell."""
    document = read_yaml(path, TextLoader)
    try:
        return _checked(document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _checked(document: Any) -> Spec:
    if not isinstance(document, dict):
        raise InputError("it holds no settings; write a new one with `rejoinder init`")
    document = without_nulls(document, Spec)
    if document.get("format", str(FORMAT)) != str(FORMAT):
        raise InputError(
            f"format is {document['format']!r} and this release reads {FORMAT}; upgrade rejoinder"
        )
    tasks = document.get("tasks")
    for task in tasks if isinstance(tasks, list) else ():
        if isinstance(task, dict):
            for group in ("slots", "details"):
                for name, slot in task[group].items() if isinstance(task.get(group), dict) else ():
                    _convert(slot, Slot, f"slot {name!r}")
            _convert(task.get("schedule", {}), Schedule, "the schedule")
            _convert(task, Task, "the task")
    _convert(document.get("language", {}), LanguageSpec, "language")
    _convert(document.get("questions", {}), QuestionsSpec, "questions")
    spec = _convert(document, Spec, "the top level")
    if not 1 <= len(spec.tasks) <= MAX_TASKS:
        raise InputError(f"it lists {len(spec.tasks)} tasks; list from 1 to {MAX_TASKS}")
    if len({task.name for task in spec.tasks}) < len(spec.tasks):
        raise InputError("two tasks have the same name; rename one")
    for task in spec.tasks:
        _check_task(task)
        if len(spec.tasks) > 1 and (task.goals or task.schedule or task.finds):
            raise InputError(
                f"the task {task.name!r} is one of several; remove its goals, schedule, lookup and ending"
            )
    if spec.timezone not in ("UTC", NO_TIMEZONE) and spec.timezone not in (zones := available_timezones()):
        raise InputError(f"there is no timezone {spec.timezone!r}; {suggest(spec.timezone, sorted(zones))}")
    if spec.currency and not re.fullmatch("[A-Z]{3}", spec.currency):
        raise InputError(f"the currency is {spec.currency!r}; give a code such as USD, EUR or INR")
    return spec


SectionType = TypeVar("SectionType", bound=Section)


def _convert(mapping: Any, section: type[SectionType], where: str) -> SectionType:
    fields = {field.name: field.type for field in msgspec.structs.fields(section)}
    for name in mapping if isinstance(mapping, dict) else ():
        if name not in fields:
            raise InputError(f"{where} has no setting {name!r}; {suggest(name, fields)}")
    try:
        return msgspec.convert(mapping, section, strict=False)
    except msgspec.ValidationError as error:
        if choice := re.fullmatch(r"Invalid enum value '(.*)' - at `\$\.(\w+)`", str(error)):
            value, name = choice.groups()
            options = [text for arg in get_args(fields[name]) for text in get_args(arg) or [arg]]
            remedy = suggest(value, [option for option in options if isinstance(option, str)])
            raise InputError(f"{where} has {name}: {value}; {remedy}") from None
        raise InputError(f"in {where}, {str(error).replace('$.', '')}; see docs/domain.md") from None


def _check_task(task: Task) -> None:
    visible = {name: slot for name, slot in task.slots.items() if slot.use != "hidden"}
    if task.name_column not in visible:
        remedy = suggest(task.name_column, visible)
        raise InputError(f"name_column {task.name_column!r} is not a shown slot; {remedy}")
    if not any(slot.use == "search" for slot in visible.values()):
        raise InputError("no slot can be searched; give at least one `use: search`")
    if (count := len(visible) + len(task.details)) > MAX_SLOTS:
        raise InputError(f"{count} slots are in use and the limit is {MAX_SLOTS}; give some `use: hidden`")
    if task.finds != (task.lookup == "soft"):
        raise InputError("`lookup: soft` and `ending: ranking` go together; set both, or neither")
    if task.finds and (task.details or task.stock or task.goals):
        raise InputError("a task that ends in a ranking takes no details, stock or goals; remove them")
    numbers = [name for name, slot in (visible | task.details).items() if slot.type == "number"]
    if stranger := next((name for name in task.total if name not in numbers), None):
        raise InputError(f"total names no shown number {stranger!r}; {suggest(stranger, numbers)}")
    if task.total and (task.schedule or "total" in task.slots | task.details):
        raise InputError("`total` goes with neither a schedule, which has `price`, nor a slot of that name")
    if task.order and task.order.slot not in task.slots:
        raise InputError(f"order names no slot {task.order.slot!r}; {suggest(task.order.slot, task.slots)}")
    for name, slot in (visible | task.details).items():
        if slot.decimal == "unknown":
            raise InputError(f"slot {name!r} has numbers like 1.234 or 1,234; set its decimal to '.' or ','")
        if (slot.min, slot.max, slot.whole) != (None, None, False) and (
            name in visible or slot.type != "number"
        ):
            raise InputError(
                f"slot {name!r} has min, max or whole, which only a number detail takes; remove them"
            )
        if name in visible and (slot.kind or slot.country or slot.past):
            raise InputError(
                f"slot {name!r} has kind, country or past, which only a detail takes; remove them"
            )
        if slot.required and (slot.use != "search" or task.finds):
            raise InputError(f"slot {name!r} is required, which takes `use: search` in a task that books")
        if slot.min is not None and slot.max is not None and slot.min > slot.max:
            raise InputError(f"detail {name!r} has its min above its max; swap them")
    for name, detail in task.details.items():
        if name in task.slots:
            raise InputError(f"{name!r} is both a slot and a detail; remove one of them")
        if detail.use != "search":
            raise InputError(
                f"detail {name!r} has `use`, which only a column takes; remove it, or the detail"
            )
        if detail.type == "list":
            raise InputError(f"detail {name!r} is a list, but a detail holds one value; use `type: text`")
