"""Making a domain folder from a table: a copy of the data, and a commented domain.yaml."""

from os import PathLike
from pathlib import Path
from typing import Literal

import msgspec
import yaml
from msgspec.structs import replace

from ..constraints import read_goals
from ..copying import copy_file, file_name, placed_writings
from ..domain import FILE_NAME
from ..errors import InputError
from ..faq import read_writings
from ..spec.schema import FORMAT, QuestionsSpec, Slot, Source, Spec, Task
from .availability import with_availability
from .intake import Intake
from .schema_inference import infer_task

_TEMPLATE = """\
# A rejoinder domain. Edit it, then run `rejoinder train`. Every setting is in docs/domain.md.
format: {format}
tasks:
  - name: {name}
{source}{goals}{ending}
    name_column: {name_column}  # what a row is called
    {noun:35} # what one row is
    {key:35} # a column that tells rows apart, if there is one
    {bookable:35} # only rows that meet these are offered
    {expires:35} # a row is not offered once this has passed
    {stock:35} # how many of each row may be booked: a column or a number
    {takes:35} # of that stock, for each booking: a number, or a detail
    {order:35} # which match is offered first

    # type: text, number, date, time, yes/no or list.
    # use: search (users search by it), show (they only ask about it) or hidden.
    # Optional: label, ask, aliases, unit, synonyms.
    slots:
{slots}{details}

# What you have written for questions on the side.
{questions}

# timezone: Europe/London  # for "tomorrow"; the default is UTC
# currency: GBP
# contact: call 01632 960000  # for users who ask for a person
# Example sentences, intents of your own and the bot's wording go under `language`.
"""
_FINDING = """
    lookup: soft  # users half remember one row
    ending: ranking"""
_DETAILS = """

    # What a booking needs and the table lacks.
    details:
"""
_EXAMPLES = {"noun": "restaurant", "key": "id", "order": "{slot: price, first: low}"}
_EXAMPLES |= {"bookable": "[status = available]", "expires": "date", "stock": "seats", "takes": "people"}
_EXAMPLE_DETAIL = "      # people: {type: number, whole: true, min: 1, ask: 'For how many people?'}"
_EXAMPLE_QUESTIONS = "# questions: {faq: faq.csv, documents: documents}"


def init_domain(
    folder: str | PathLike[str],
    table: str | PathLike[str] | Intake,
    goals: str | PathLike[str] | None = None,
    *,
    kind: Literal["book", "find"] = "book",
    faq: str | PathLike[str] | None = None,
    documents: str | PathLike[str] | None = None,
) -> tuple[Task, list[str]]:
    """Write a new domain into `folder`. Returns its task, and notes for the owner. Overwrites nothing."""
    folder, intake = Path(folder), table if isinstance(table, Intake) else Intake(table)
    if (folder / FILE_NAME).exists():
        raise InputError(f"{folder / FILE_NAME} exists already: edit it, or choose another folder")
    if kind == "find" and goals:
        raise InputError("users of a find task are drawn from the table; leave out --goals")
    cells, file = intake.cells, intake.file
    copies = {_place(folder, file, "table"): file} if file else {}
    kept_at, reminders = intake.source(next(iter(copies), Path()).name)
    wanted = read_goals(Path(goals)) if goals else []
    task, notes = infer_task(folder.resolve().name, cells, kept_at, wanted)
    if kind == "find":
        task = replace(task, lookup="soft", ending="ranking", order=None)
    else:
        used = {name for goal in wanted for name in (*(w.slot for w in goal.constraints), *goal.requests)}
        task, settled = with_availability(task, cells, used, Spec(format=FORMAT, tasks=(task,)).today())
        notes += settled
    notes += reminders
    if goals:
        copies[place := _place(folder, Path(goals), "goals")] = Path(goals)
        task = replace(task, goals=place.name)
    faq, documents = (Path(path) if path else None for path in (faq, documents))
    notes += read_writings(faq, documents, cells.columns[task.name_column].spellings).notes
    questions, files = placed_writings(QuestionsSpec(), faq, documents)
    copies |= {folder / name: source for name, source in files.items()}
    new = {
        place: source for place, source in copies.items() if not (place.exists() and place.samefile(source))
    }
    if taken := next((place for place in new if place.exists()), None):
        raise InputError(f"{taken} exists already: move it away, or choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for place, source in new.items():
        copy_file(source, place)
    (folder / FILE_NAME).write_text(_as_yaml(task, questions), "utf-8")
    return task, notes


def _place(folder: Path, source: Path, stem: str) -> Path:
    """Where a file belongs in the domain's folder. One that is there already stays as it is."""
    if source.resolve().parent == folder.resolve():
        return folder / source.name
    return folder / file_name(stem, source)


def _as_yaml(task: Task, questions: QuestionsSpec) -> str:
    details = "\n".join(_entry(name, slot) for name, slot in task.details.items())
    given, set_up = msgspec.to_builtins(questions), msgspec.to_builtins(task)
    source = msgspec.to_builtins(msgspec.convert(task, Source, from_attributes=True))
    return _TEMPLATE.format(
        format=FORMAT,
        name=_inline([task.name]),
        source="\n".join(f"    {_inline({name: value})}" for name, value in source.items()),
        **{
            name: _inline({name: set_up[name]}) if name in set_up else f"# {name}: {example}"
            for name, example in _EXAMPLES.items()
        },
        goals=f"\n    goals: {_inline([task.goals])}" if task.goals else "",
        name_column=_inline([task.name_column]),
        slots="\n".join(_entry(name, slot, use=slot.use) for name, slot in task.slots.items()),
        ending=_FINDING * task.finds,
        details="" if task.finds else _DETAILS + (details or _EXAMPLE_DETAIL),
        questions=_inline({"questions": given}) if given else _EXAMPLE_QUESTIONS,
    )


def _entry(name: str, slot: Slot, **always: str) -> str:
    return "      " + _inline({name: {"type": slot.type, **always, **msgspec.to_builtins(slot)}})


def _inline(wrapped: list | dict) -> str:
    """The contents of a list or mapping as one line of YAML, quoted as need be."""
    text = yaml.safe_dump(wrapped, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30)
    return text.strip()[1:-1]
