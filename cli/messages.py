"""rejoinder messages"""

from argparse import Namespace

from ..store import reports
from .records import database, list_newest, save


def run(options: Namespace) -> None:
    with database(options) as engine:
        if options.export:
            save(engine, reports.messages, options.export)
        else:
            list_newest(engine, reports.messages, ("at", "conversation", "text"))
