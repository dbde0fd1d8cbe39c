"""What the owner reads: conversations, turns, bookings and messages as plain records, newest first."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import sqlalchemy as sa

from . import tables as t
from .bookings import from_row

Record: TypeAlias = dict[str, Any]
_SUMMARY = t.conversations.c["id", "sender", "started_at", "updated_at", "turns", "status", "rating"]


def conversations(connection: sa.Connection) -> Iterator[Record]:
    """Those in which something was said, each with the status of its last booking."""
    made = sa.select(t.bookings.c.status).where(t.bookings.c.conversation == t.conversations.c.id)
    last = made.order_by(t.bookings.c.turn.desc()).limit(1).scalar_subquery().label("booking")
    used = sa.select(*_SUMMARY, last).where(t.conversations.c.turns > 0)
    return (row._asdict() for row in _rows(connection, used.order_by(t.conversations.c.updated_at.desc())))


def turns(connection: sa.Connection, conversation: str | None = None) -> Iterator[Record]:
    """The turns of one conversation or of all, in the order in which they were said."""
    said = t.turns.c["conversation", "number", "at", "said", "heard", "reply"]
    query = sa.select(*said, *t.conversations.c["sender", "status", "rating"]).join(t.conversations)
    query = query.where(t.turns.c.conversation == conversation) if conversation is not None else query
    newest = (t.conversations.c.updated_at.desc(), t.turns.c.conversation, t.turns.c.number)
    for row in _rows(connection, query.order_by(*newest)):
        reply = row.reply or {}
        yield row._asdict() | {"reply": reply.get("text"), "acts": reply.get("acts")}


def bookings(connection: sa.Connection) -> Iterator[Record]:
    newest = t.bookings.select().order_by(t.bookings.c.made_at.desc())
    return (from_row(row).for_owner() for row in _rows(connection, newest))


def messages(connection: sa.Connection) -> Iterator[Record]:
    return (row._asdict() for row in _rows(connection, t.messages.select().order_by(t.messages.c.at.desc())))


def _rows(connection: sa.Connection, query: sa.Select) -> sa.Result:
    return connection.execute(query.execution_options(yield_per=1000))
