"""rejoinder conversations"""

from argparse import Namespace
from datetime import UTC, datetime
from functools import partial

import sqlalchemy as sa

from ..kb.errors import InputError, brief
from ..store import conversations, reports
from ..store.database import wipe, writing
from .output import show
from .records import database, list_newest, one_line, save

_FIELDS = ("id", "updated_at", "turns", "status", "booking", "rating", "sender")
_AT_ONCE = 200  # so that a running server never waits long for its turn to write


def run(options: Namespace) -> None:
    with database(options) as engine:
        if options.export:
            save(engine, partial(reports.turns, masked=options.masked), options.export)
        elif options.show is not None:
            _show(engine, options.show, options.masked)
        elif options.delete is not None:
            with writing(engine) as connection:
                if not conversations.delete(connection, options.delete):
                    raise _unknown(options.delete)
            show("Deleted 1 conversation. Its bookings stay.")
            _wipe(engine)
        elif options.delete_before is not None:
            count = _delete_older(engine, options.delete_before)
            show(f"Deleted {count} conversation(s). Their bookings stay.")
            _wipe(engine)
        else:
            list_newest(engine, partial(reports.conversations, masked=options.masked), _FIELDS)


def _wipe(engine: sa.Engine) -> None:
    if not wipe(engine):
        show("Another program is reading the database, so its files hold the text until a later deletion.")


def _show(engine: sa.Engine, conversation: str, masked: bool) -> None:
    with engine.connect() as connection:
        turns = list(reports.turns(connection, conversation, masked))
    if not turns:
        raise _unknown(conversation)
    for turn in turns:
        show(f"user> {one_line(turn['said'])}", f" bot> {one_line(turn['reply'])}")


def _delete_older(engine: sa.Engine, date: str) -> int:
    try:
        before = datetime.fromisoformat(date)
    except ValueError:
        raise InputError(f"{brief(date)} is not a date; write it like 2030-12-24") from None
    before, total, count = before.replace(tzinfo=before.tzinfo or UTC), 0, _AT_ONCE
    while count == _AT_ONCE:
        with writing(engine) as connection:
            count = conversations.delete_older(connection, before, _AT_ONCE)
        total += count
    return total


def _unknown(conversation: str) -> InputError:
    return InputError(f"there is no conversation {brief(conversation)}; `rejoinder conversations` lists them")
