"""Bookings, and the statuses that they go through."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, TypeAlias

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import asdict

from . import outbox
from .tables import bookings, now

Status: TypeAlias = Literal["pending", "done", "unknown", "refused", "failed", "cancelled"]
_FOLLOWS: dict[Status, tuple[Status, ...]] = {
    "done": ("pending", "unknown"),
    "unknown": ("pending",),
    "refused": ("pending",),
    "failed": ("pending",),
    "cancelled": ("done", "unknown"),
}


class Booking(Struct, kw_only=True):
    reference: str
    conversation: str | None
    turn: int
    made_at: datetime
    status: Status
    task: str
    row_key: str
    title: str
    quantity: int
    values: dict[str, Any]
    owner_reference: str | None = None
    idempotency_key: str
    due_at: datetime
    announced: bool

    @property
    def shown_reference(self) -> str:
        return self.owner_reference or self.reference

    def for_owner(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name not in ("due_at", "announced")}


def add(connection: sa.Connection, booking: Booking) -> None:
    connection.execute(bookings.insert(), asdict(booking))
    _announce(connection, booking)


def change(connection: sa.Connection, reference: str, status: Status, **fields: Any) -> Booking | None:
    """The booking in its new status, or None if it cannot get there from the one that it has."""
    changed = _change(connection, bookings.c.reference == reference, status, **fields)
    return changed[0] if changed else None


def expire(connection: sa.Connection) -> list[Booking]:
    """A booking that is still pending when due has lost its process, so nobody knows how it went."""
    return _change(connection, bookings.c.due_at < now(), "unknown")


def _change(connection: sa.Connection, which: Any, status: Status, **fields: Any) -> list[Booking]:
    update = bookings.update().where(which, bookings.c.status.in_(_FOLLOWS[status]))
    changed = _bookings(connection.execute(update.values(status=status, **fields).returning(bookings)))
    for booking in changed:
        _announce(connection, booking)
    return changed


def _announce(connection: sa.Connection, booking: Booking) -> None:
    if booking.announced and booking.status in ("done", "unknown", "cancelled"):
        outbox.add(connection, f"booking.{booking.status}", booking.for_owner())


def find(connection: sa.Connection, reference: str) -> Booking | None:
    found = _bookings(connection.execute(bookings.select().where(bookings.c.reference == reference)))
    return found[0] if found else None


def made(connection: sa.Connection, conversation: str) -> Sequence[Booking]:
    """The conversation's bookings that were made, or may have been, newest first."""
    found = bookings.select().where(
        bookings.c.conversation == conversation, bookings.c.status.in_([*_FOLLOWS["cancelled"], "cancelled"])
    )
    return _bookings(connection.execute(found.order_by(bookings.c.turn.desc())))


def standing(connection: sa.Connection, conversation: str) -> Sequence[Booking]:
    """Those that can be cancelled."""
    return [booking for booking in made(connection, conversation) if booking.status != "cancelled"]


def latest(connection: sa.Connection, conversation: str) -> Booking | None:
    return next(iter(made(connection, conversation)), None)


def from_row(row: sa.Row) -> Booking:
    return Booking(**row._asdict())


def _bookings(rows: sa.Result) -> list[Booking]:
    return [from_row(row) for row in rows]
