"""rejoinder init"""

import shlex
from argparse import Namespace
from pathlib import Path

from ..kb.infer.intake import Intake
from ..kb.infer.scaffold import init_domain
from .output import columns, show


def run(options: Namespace) -> None:
    intake = Intake(options.table, options.encoding, options.sheet, options.sql)
    task, notes = init_domain(
        options.folder,
        intake,
        options.goals,
        kind=options.kind,
        faq=options.faq,
        documents=options.documents,
    )
    folder = Path(options.folder)
    rows = [
        [
            name,
            slot.type + (f" ({slot.unit})" if slot.unit else ""),
            slot.use + ", names a row" * (name == task.name_column),
            intake.contents(name, slot),
        ]
        for name, slot in task.slots.items()
    ]
    rows += [[name, slot.type, "detail of a booking", ""] for name, slot in task.details.items()]
    order = f" Those with the highest {task.order.slot} are offered first." if task.order else ""
    show(f"Read {len(intake.cells):,} rows.{order}", "")
    show(columns([["slot", "type", "use", "holds"], *rows]), *(f"\n{note}" for note in notes))
    show("", f"Wrote {folder / 'domain.yaml'}. Edit it if you like, then:")
    show(f"  rejoinder train {shlex.quote(str(folder))} --out {shlex.quote(f'{folder.resolve().name}-run')}")
