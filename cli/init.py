"""rejoinder init"""

import shlex
from argparse import Namespace
from pathlib import Path

import msgspec

from ..kb.errors import InputError
from ..kb.infer.intake import Intake
from ..kb.infer.scaffold import init_domain, init_linked
from ..kb.spec.schema import Task, listed
from .output import columns, show

_OF_ONE_TABLE = ("goals", "sql", "sheet", "hours", "starts", "length")


def run(options: Namespace) -> None:
    intakes = [Intake(table, options.encoding, options.sheet, options.sql) for table in options.table]
    tasks, notes = _write(options, intakes)
    for number, (task, intake) in enumerate(zip(tasks, intakes, strict=True)):
        order = f" Those with the highest {task.order.slot} are offered first." if task.order else ""
        title = "\n" * bool(number) + f"{task.name}: " * (len(tasks) > 1)
        show(f"{title}Read {len(intake.cells):,} rows.{order}", "", _slots(task, intake))
        if task.schedule:
            settings = msgspec.to_builtins(task.schedule).items()
            show("", columns([["schedule", ""], *([name, ", ".join(listed(one))] for name, one in settings)]))
    folder = Path(options.folder)
    show(*(f"\n{note}" for note in notes), "", f"Wrote {folder / 'domain.yaml'}. Edit it if you like, then:")
    show(f"  rejoinder train {shlex.quote(str(folder))} --out {shlex.quote(f'{folder.resolve().name}-run')}")


def _write(options: Namespace, intakes: list[Intake]) -> tuple[list[Task], list[str]]:
    shared = {name: getattr(options, name) for name in ("timezone", "faq", "documents")}
    if len(intakes) == 1:
        own = {name: getattr(options, name) for name in ("kind", "hours", "starts", "length")}
        task, notes = init_domain(options.folder, intakes[0], options.goals, **own, **shared)
        return [task], notes
    if options.kind != "book":
        raise InputError(f"--kind {options.kind} takes one table; give --table once, or leave out --kind")
    if name := next((name for name in _OF_ONE_TABLE if getattr(options, name)), None):
        raise InputError(f"--{name} goes with one table; give --table once, or leave out --{name}")
    return init_linked(options.folder, intakes, **shared)


def _slots(task: Task, intake: Intake) -> str:
    rows = [
        [
            name,
            slot.type + (f" ({slot.unit})" if slot.unit else ""),
            slot.use + ", names a row" * (name == task.name_column) + ", required" * slot.required,
            intake.contents(name, slot),
        ]
        for name, slot in task.slots.items()
    ]
    rows += [[name, slot.type, "detail of a booking", ""] for name, slot in task.details.items()]
    return columns([["slot", "type", "use", "holds"], *rows])
