"""rejoinder traffic"""

from argparse import Namespace

from ..store import runs
from ..store.database import writing
from ..store.reports import Record
from .output import columns, show
from .records import database, one_line

_FIGURES = {"conversations": "d", "booked": ".1%", "cancelled": ".1%", "turns": ".1f", "rating": ".2f"}


def run(options: Namespace) -> None:
    with database(options) as engine:
        if options.roll_back or options.restore:
            with writing(engine) as connection:
                count = (runs.roll_back if options.roll_back else runs.restore)(connection)
            done = "Rolled back" if options.roll_back else "Restored"
            show(f"{done} {count} run(s). Servers follow within a second." if count else "Nothing to change.")
        with engine.connect() as connection:
            rows = [_row(summary) for summary in runs.summaries(connection)]
    header = ["run", "id", "policy", "traffic", *_FIGURES, "last used"]
    show(columns([header, *rows]) if rows else "No run has been served.")


def _row(run: Record) -> list[str]:
    share = (
        "main" if run["share"] is None else "rolled back" if run["withdrawn_at"] else f"{run['share']:.0%}"
    )
    figures = ["" if run[name] is None else format(run[name], form) for name, form in _FIGURES.items()]
    return [one_line(run["name"]), run["id"], run["policy"], share, *figures, one_line(run["last_used"])]
