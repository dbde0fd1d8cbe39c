"""What the owner reads: conversations, turns, bookings and messages as plain records, newest first."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, TypeAlias

import sqlalchemy as sa

from ..kb.privacy.masking import Mask
from . import tables as t
from .bookings import from_row
from .privacy import detail_kinds, mask_for

Record: TypeAlias = dict[str, Any]
Tabulation: TypeAlias = Callable[[Iterable[Record]], Iterator[Record]]
_TEXTS = ("said", "heard", "reply", "acts", "sender")
_SUMMARY = t.conversations.c["id", "sender", "started_at", "updated_at", "turns", "status", "rating"]


def conversations(connection: sa.Connection, masked: bool = True) -> Iterator[Record]:
    """Those in which something was said, each with the status of its last booking."""
    made = sa.select(t.bookings.c.status).where(t.bookings.c.conversation == t.conversations.c.id)
    last = made.order_by(t.bookings.c.turn.desc()).limit(1).scalar_subquery().label("booking")
    used = sa.select(*_SUMMARY, last).where(t.conversations.c.turns > 0)
    mask, newest = Mask(), used.order_by(t.conversations.c.updated_at.desc())
    for row in _rows(connection, newest):
        yield row._asdict() | ({"sender": mask(row.sender)} if masked else {})


def turns(
    connection: sa.Connection, conversation: str | None = None, masked: bool = True
) -> Iterator[Record]:
    """The turns of one conversation or of all, in the order in which they were said."""
    said = t.turns.c["conversation", "number", "at", "said", "heard", "reply"]
    query = sa.select(*said, *t.conversations.c["sender", "status", "rating"]).join(t.conversations)
    query = query.where(t.turns.c.conversation == conversation) if conversation is not None else query
    newest = (t.conversations.c.updated_at.desc(), t.turns.c.conversation, t.turns.c.number)
    kinds = detail_kinds(connection)
    for _, rows in groupby(_rows(connection, query.order_by(*newest)), lambda row: row.conversation):
        mask = mask_for(own := list(rows), kinds)
        for row in own:
            reply = row.reply or {}
            record = row._asdict() | {"reply": reply.get("text"), "acts": reply.get("acts")}
            yield record | {name: mask(record[name]) for name in _TEXTS if masked}


def bookings(connection: sa.Connection) -> Iterator[Record]:
    """A change is listed apart from its booking only while it is open."""
    is_listed = t.bookings.c.changes.is_(None) | t.bookings.c.status.in_(["pending", "unknown"])
    newest = t.bookings.select().where(is_listed).order_by(t.bookings.c.made_at.desc())
    return (from_row(row).for_owner() for row in _rows(connection, newest))


def bookings_table(records: Iterable[Record]) -> Iterator[Record]:
    """With a column for each value that any of the bookings has."""
    records = list(records)
    names = {name: None for record in records for name in record["values"]}
    for record in records:
        values = record.pop("values")
        yield record | {f"values.{name}": values.get(name) for name in names}


def messages(connection: sa.Connection) -> Iterator[Record]:
    return (row._asdict() for row in _rows(connection, t.messages.select().order_by(t.messages.c.at.desc())))


def _rows(connection: sa.Connection, query: sa.Select) -> sa.Result:
    return connection.execute(query.execution_options(yield_per=1000))
