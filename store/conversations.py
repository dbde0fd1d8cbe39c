"""Conversations, with their turns and ratings."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, TypeAlias

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import asdict

from .tables import bookings, conversations, messages, now, outbox, runs, trials, turns

Status: TypeAlias = Literal["empty", "open", "closed", "limit", "abandoned"]
_PROBE_BYTES = 16 << 10  # more than a turn writes, so that a disk without room for one fails it
_MOST_DELETED = 1000


class Conflict(Exception):
    """Another process has moved the conversation on, or the owner has deleted it."""


class Turn(Struct, kw_only=True):
    """A row of `turns`, with the status and state in which it leaves its conversation."""

    conversation: str
    number: int
    message_id: str
    at: datetime
    said: str
    typed: bool
    heard: Sequence[Any]
    reply: dict[str, Any] | None
    run: str
    observation: bytes | None = None
    mask: bytes | None = None
    action: int | None = None
    probability: float | None = None
    reward: float
    override: str | None = None
    status: Status
    state: dict[str, Any]


_ADD_TURN = turns.insert()
_ADVANCE = conversations.update().where(conversations.c.id == sa.bindparam("conversation"))


def add_turns(connection: sa.Connection, added: Sequence[Turn]) -> None:
    if added:
        connection.execute(_ADD_TURN, [_row(turn) for turn in added])
        connection.execute(_ADVANCE, [_progress(turn) for turn in added])


def finish_turn(connection: sa.Connection, turn: Turn) -> None:
    """Give the reply to a turn that was added without one."""
    unanswered = _is_turn(turn.conversation, turn.number) & turns.c.reply.is_(None)
    if not connection.execute(turns.update().where(unanswered).values(_row(turn))).rowcount:
        raise Conflict
    connection.execute(_ADVANCE, _progress(turn))


def _row(turn: Turn) -> dict[str, Any]:
    row = asdict(turn)
    del row["status"], row["state"]
    return row


def _progress(turn: Turn) -> dict[str, Any]:
    fields = {"updated_at": turn.at, "turns": turn.number, "status": turn.status, "state": turn.state}
    return {"conversation": turn.conversation, **fields}


def _is_turn(conversation: str, number: int) -> sa.ColumnElement[bool]:
    return (turns.c.conversation == conversation) & (turns.c.number == number)


def start(connection: sa.Connection, conversation: str, sender: str | None = None) -> None:
    times = {"started_at": now(), "updated_at": now()}
    connection.execute(
        conversations.insert(), {"id": conversation, "sender": sender, "turns": 0, "status": "empty", **times}
    )


def load(
    connection: sa.Connection, conversation: str, most_turns: int | None = None
) -> tuple[sa.Row, Sequence[sa.Row]] | None:
    """A conversation with the last turns that led to its state, or None if there is no such conversation."""
    found = connection.execute(conversations.select().where(conversations.c.id == conversation)).first()
    if not found:
        return None
    shown = sa.select(*turns.c["number", "message_id", "said", "typed", "heard", "reply"])
    so_far = shown.where(turns.c.conversation == conversation, turns.c.number <= found.turns)
    so_far = so_far.where(turns.c.number > found.turns - most_turns) if most_turns else so_far
    return found, connection.execute(so_far.order_by(turns.c.number)).all()


def reply(connection: sa.Connection, conversation: str, number: int) -> dict[str, Any] | None:
    return connection.scalar(sa.select(turns.c.reply).where(_is_turn(conversation, number)))


def rate(connection: sa.Connection, conversation: str, rating: int) -> bool:
    """Returns whether there is such a conversation."""
    return bool(connection.execute(_ADVANCE, {"conversation": conversation, "rating": rating}).rowcount)


def abandon(connection: sa.Connection, silent_since: datetime) -> int:
    """Mark the open conversations that have been silent for too long. Returns how many."""
    silent = (conversations.c.status == "open") & (conversations.c.updated_at < silent_since)
    return connection.execute(conversations.update().where(silent).values(status="abandoned")).rowcount


def delete(connection: sa.Connection, conversation: str) -> int:
    """Its turns and messages go with it. Its bookings stay. Returns how many were deleted."""
    return connection.execute(conversations.delete().where(conversations.c.id == conversation)).rowcount


def delete_older(connection: sa.Connection, before: datetime, most: int) -> int:
    older = sa.select(conversations.c.id).where(conversations.c.updated_at < before).limit(most)
    return connection.execute(conversations.delete().where(conversations.c.id.in_(older))).rowcount


def delete_empty(connection: sa.Connection, before: datetime) -> None:
    """Those in which nothing was ever said. A study's stay, since its trials would go with them."""
    empty = sa.select(conversations.c.id).where(
        conversations.c.status == "empty",
        conversations.c.updated_at < before,
        ~sa.exists().where(trials.c.conversation == conversations.c.id),
    )
    chosen = conversations.c.id.in_(empty.limit(_MOST_DELETED))
    connection.execute(conversations.delete().where(chosen, conversations.c.turns == 0))  # one may just speak


def ping(connection: sa.Connection) -> None:
    connection.execute(sa.select(runs.c.id).limit(1)).all()


def probe(connection: sa.Connection) -> None:
    """Write as a turn does, under the same locks on tables, and leave nothing behind."""
    start(connection, conversation := secrets.token_hex(16), sender=secrets.token_hex(_PROBE_BYTES))
    for table in (turns, bookings, messages, outbox):
        connection.execute(table.delete().where(sa.false()))
    delete(connection, conversation)
