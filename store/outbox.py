"""Events for the owner's webhook. Each is written with the change that it tells of, and kept until taken."""

import uuid
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from .tables import messages, now, outbox


def add(connection: sa.Connection, kind: str, data: dict[str, Any]) -> None:
    event = {"id": uuid.uuid4().hex, "type": kind, "at": now(), "data": data}
    connection.execute(outbox.insert(), {"id": event["id"], "event": event, "attempts": 0, "due_at": now()})


def add_message(connection: sa.Connection, conversation: str, turn: int, text: str, announced: bool) -> None:
    """Keep what a user wrote to the owner."""
    message = {"conversation": conversation, "turn": turn, "at": now(), "text": text}
    connection.execute(messages.insert(), message)
    if announced:
        add(connection, "message", message)


def claim(connection: sa.Connection, most: int, lease_seconds: float) -> Sequence[sa.Row]:
    """Take events that are due. No other process gets them until the lease is over."""
    due = sa.select(outbox.c.id).where(outbox.c.due_at <= now()).order_by(outbox.c.due_at).limit(most)
    ids = connection.scalars(due.with_for_update(skip_locked=True)).all()
    leased = {"due_at": now() + timedelta(seconds=lease_seconds), "attempts": outbox.c.attempts + 1}
    return connection.execute(
        outbox.update().where(outbox.c.id.in_(ids)).values(leased).returning(outbox)
    ).all()


def postpone(connection: sa.Connection, event: str, seconds: float) -> None:
    later = now() + timedelta(seconds=seconds)
    connection.execute(outbox.update().where(outbox.c.id == event).values(due_at=later))


def remove(connection: sa.Connection, event: str) -> None:
    connection.execute(outbox.delete().where(outbox.c.id == event))
