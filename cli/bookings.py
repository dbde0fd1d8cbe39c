"""rejoinder bookings"""

from argparse import Namespace

from ..kb.errors import InputError, brief
from ..store import bookings, reports
from ..store.database import writing
from .output import show
from .records import database, list_newest, save

_FIELDS = ("reference", "made_at", "status", "title", "quantity", "owner_reference", "conversation")


def run(options: Namespace) -> None:
    with database(options) as engine:
        if options.export:
            return save(engine, reports.bookings, options.export, reports.bookings_table)
        if options.cancel is None and options.confirm is None:
            return list_newest(engine, reports.bookings, _FIELDS)
        status = "done" if options.cancel is None else "cancelled"
        reference = (options.cancel or options.confirm or "").strip().upper()
        with writing(engine) as connection:
            if not (booking := bookings.find(connection, reference)):
                raise InputError(f"there is no booking {brief(reference)}; `rejoinder bookings` lists them")
            if booking.status == "pending" or not bookings.change(connection, reference, status):
                raise InputError(f"booking {reference} is {booking.status}, so it stays as it is")
        show(f"Booking {reference} is {status}.")
