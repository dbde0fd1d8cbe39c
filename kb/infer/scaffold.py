"""Making a domain folder from tables: copies of the data, and a commented domain.yaml."""

from collections.abc import Container, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias

from msgspec.structs import replace

from ..constraints import Goal, read_goals
from ..copying import copy_file, file_name, placed_writings
from ..domain import FILE_NAME
from ..errors import InputError
from ..faq import read_writings
from ..spec.links import join
from ..spec.schema import FORMAT, MAX_TASKS, QuestionsSpec, Source, Spec, Task
from ..tables.values import name_words
from .availability import with_availability
from .intake import Intake
from .linking import with_links
from .region import checked_timezone, with_region
from .schedule_columns import ScheduledKind
from .scheduled_task import infer_scheduled_task
from .schedules import Timing
from .schema_inference import infer_task
from .template import as_yaml

_Path: TypeAlias = str | PathLike[str]


def init_domain(
    folder: _Path,
    table: _Path | Intake,
    goals: _Path | None = None,
    *,
    kind: Literal["book", "find"] | ScheduledKind = "book",
    hours: str | None = None,
    starts: str | None = None,
    length: str | None = None,
    timezone: str | None = None,
    faq: _Path | None = None,
    documents: _Path | None = None,
) -> tuple[Task, list[str]]:
    """Write a new domain into `folder`. Returns its task, and notes for the owner. Overwrites nothing."""
    new, intake = _NewDomain(Path(folder), timezone), _intake(table)
    timing, name = Timing(hours=hours, starts=starts, length=length), new.folder.resolve().name
    if goals and kind != "book":
        raise InputError(f"users of a {kind} task are drawn from the table; leave out --goals")
    if kind in ("book", "find") and timing != Timing():
        raise InputError(
            "--hours, --starts and --length need a schedule; add --kind appointments, tables or classes"
        )
    source, assumed = new.keep(intake, "table"), set()
    if kind == "find":
        task, notes = infer_task(name, intake.cells, source, [])
        task = replace(task, lookup="soft", ending="ranking", order=None)
    elif kind == "book":
        task, notes = _booking_task(name, intake, source, read_goals(Path(goals)) if goals else [], new.spec)
        task = replace(task, goals=new.copy(Path(goals), "goals") if goals else None)
    else:
        task, assumed, notes = infer_scheduled_task(
            name, intake.cells, source, kind, timing, new.spec.today()
        )
    spec = replace(new.spec, tasks=(task,))
    if task.schedule:
        spec, regional = with_region(spec, hours)
        notes += regional
    return spec.tasks[0], notes + new.write(spec, [intake], faq, documents, assumed)


def init_linked(
    folder: _Path,
    tables: Sequence[_Path | Intake],
    *,
    timezone: str | None = None,
    faq: _Path | None = None,
    documents: _Path | None = None,
) -> tuple[list[Task], list[str]]:
    """As `init_domain`, with a task for each table, and links between them."""
    if not 2 <= len(tables) <= MAX_TASKS:
        raise InputError(f"{len(tables)} tables cannot be linked; give from 2 to {MAX_TASKS}")
    new, intakes = _NewDomain(Path(folder), timezone), list(map(_intake, tables))
    tasks, notes = [], []
    for intake in intakes:
        if (name := _task_name(intake)) in (task.name for task in tasks):
            raise InputError(f"two tables are called {name!r}, and each names its task; rename one")
        task, own = _booking_task(name, intake, new.keep(intake, name), [], new.spec)
        tasks.append(task)
        notes += [f"{name}: {note}" for note in own]
    tasks, links, linked = with_links(tasks, [intake.cells for intake in intakes])
    join(tasks, links)  # so that nothing is written which would not load
    spec = replace(new.spec, tasks=tuple(tasks), links=tuple(links))
    return tasks, notes + linked + new.write(spec, intakes, faq, documents)


def _intake(table: _Path | Intake) -> Intake:
    return table if isinstance(table, Intake) else Intake(table)


def _task_name(intake: Intake) -> str:
    stem = Path(intake.file.name.removesuffix(".gz")).stem if intake.file else intake.cells.part
    return name_words(stem or "").replace(" ", "_") or "table"


def _booking_task(
    name: str, intake: Intake, source: Source, goals: Sequence[Goal], spec: Spec
) -> tuple[Task, list[str]]:
    task, notes = infer_task(name, intake.cells, source, goals)
    used = {slot for goal in goals for slot in (*(wish.slot for wish in goal.constraints), *goal.requests)}
    task, settled = with_availability(task, intake.cells, used, spec.today())
    return task, notes + settled


class _NewDomain:
    """Gathers the files of a domain, and writes none until all are known to be sound."""

    def __init__(self, folder: Path, timezone: str | None) -> None:
        if (folder / FILE_NAME).exists():
            raise InputError(f"{folder / FILE_NAME} exists already: edit it, or choose another folder")
        self.folder = folder
        self.spec = Spec(format=FORMAT, timezone=checked_timezone(timezone), tasks=())
        self._copies: dict[Path, Path] = {}  # the original of each
        self._notes: list[str] = []

    def keep(self, intake: Intake, stem: str) -> Source:
        source, notes = intake.source(self.copy(intake.file, stem) if intake.file else "")
        self._notes += notes
        return source

    def copy(self, source: Path, stem: str) -> str:
        """The name that a file will have in the folder. One that is there already stays as it is."""
        is_there = source.resolve().parent == self.folder.resolve()
        self._add(name := source.name if is_there else file_name(stem, source), source)
        return name

    def write(
        self,
        spec: Spec,
        intakes: Sequence[Intake],
        faq: _Path | None,
        documents: _Path | None,
        assumed: Container[str] = (),
    ) -> list[str]:
        """Returns notes on the files."""
        faq, documents = (Path(path) if path else None for path in (faq, documents))
        columns = (one.cells.columns[task.name_column] for one, task in zip(intakes, spec.tasks, strict=True))
        writings = read_writings(faq, documents, [name for column in columns for name in column.spellings])
        questions, files = placed_writings(QuestionsSpec(), faq, documents)
        for name, source in files.items():
            self._add(name, source)
        new = {to: source for to, source in self._copies.items() if not (to.exists() and to.samefile(source))}
        if taken := next((place for place in new if place.exists()), None):
            raise InputError(f"{taken} exists already: move it away, or choose another folder")
        self.folder.mkdir(parents=True, exist_ok=True)
        for place, source in new.items():
            copy_file(source, place)
        (self.folder / FILE_NAME).write_text(as_yaml(replace(spec, questions=questions), assumed), "utf-8")
        return [*self._notes, *writings.notes]

    def _add(self, name: str, source: Path) -> None:
        if self._copies.setdefault(self.folder / name, source) != source:
            raise InputError(f"two files would be copied to {self.folder / name}; rename one")
