"""rejoinder bookings"""

from argparse import Namespace
from datetime import date, timedelta
from itertools import groupby

import sqlalchemy as sa

from ..kb.errors import InputError, brief
from ..store import bookings, reports
from ..store.database import writing
from ..store.diary import Entry, entries
from .output import columns, show
from .records import database, one_line, save

_MOST_COMING, _MOST_OTHERS = 200, 50


def run(options: Namespace) -> None:
    with database(options) as engine:
        if options.export:
            return save(engine, reports.bookings, options.export, reports.bookings_table)
        if options.cancel is None and options.confirm is None:
            return _list(engine)
        status = "done" if options.cancel is None else "cancelled"
        reference = (options.cancel or options.confirm or "").strip().upper()
        with writing(engine) as connection:
            if not (booking := bookings.find(connection, reference)):
                raise InputError(f"there is no booking {brief(reference)}; `rejoinder bookings` lists them")
            if booking.status == "pending" or not bookings.change(connection, reference, status):
                raise InputError(f"booking {reference} is {booking.status}, so it stays as it is")
        show(f"Booking {reference} is {status}.")


def _list(engine: sa.Engine) -> None:
    """Those to come by day, and then the newest of the rest."""
    with engine.connect() as connection:
        found = list(entries(connection))
    first = date.today() - timedelta(1)  # the business may be in another time zone
    coming = sorted(
        (one for one in found if one.day and one.day >= first), key=lambda one: (one.day, one.time)
    )
    others = [one for one in found if not one.day or one.day < first]
    for day, own in groupby(coming[:_MOST_COMING], lambda one: one.day):
        show(f"{day:%A %d %B %Y}", columns([["", one.time, *_cells(one)] for one in own]), "")
    if others:
        rows = [[f"{one.day or ''} {one.time}".strip(), *_cells(one)] for one in others[:_MOST_OTHERS]]
        show(columns([["when", "what", "who", "reference", "status"], *rows]))
    if coming[_MOST_COMING:] or others[_MOST_OTHERS:]:
        show("There are more. --export writes them all.")
    elif not found:
        show("There are none.")


def _cells(entry: Entry) -> list[str]:
    return [one_line(text) for text in (entry.what, entry.who, entry.reference, entry.status)]
