"""Bookings, and the statuses that they go through."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, TypeAlias

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import asdict, replace

from ..agent.bookings import Booked
from . import outbox
from .database import lock
from .stock import last_revision
from .tables import bookings, holds, now

Status: TypeAlias = Literal["pending", "done", "unknown", "refused", "failed", "cancelled", "applied"]
_FOLLOWS: dict[Status, tuple[Status, ...]] = {
    "done": ("pending", "unknown"),
    "unknown": ("pending",),
    "refused": ("pending",),
    "failed": ("pending",),
    "cancelled": ("done", "unknown"),
}
_WAS_MADE = sa.and_(
    bookings.c.status.in_([*_FOLLOWS["cancelled"], "cancelled"]), bookings.c.changes.is_(None)
)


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
    changes: str | None = None  # the booking that takes this one's values and holds, once this one is done
    revision: int = 0

    @property
    def shown_reference(self) -> str:
        return self.owner_reference or self.reference

    def for_owner(self) -> dict[str, Any]:
        own = ("due_at", "announced", "revision")
        return {name: value for name, value in asdict(self).items() if name not in own}

    def for_agent(self) -> Booked:
        status = self.status if self.status in ("done", "cancelled") else "unknown"
        return Booked(self.reference, status, self.row_key, self.title, self.values, self.owner_reference)


def add(connection: sa.Connection, booking: Booking) -> None:
    """A change is added as pending, and takes effect when it is set to done."""
    connection.execute(bookings.insert(), asdict(booking) | {"revision": _next_revision(connection)})
    _announce(connection, booking)


def change(connection: sa.Connection, reference: str, status: Status, **fields: Any) -> Booking | None:
    """The booking in its new status, or None if it cannot get there from the one that it has."""
    revision = _next_revision(connection)
    changed = _change(connection, bookings.c.reference == reference, status, revision=revision, **fields)
    if changed and changed[0].changes and status != "unknown":
        _close_change(connection, changed[0], revision)
    return changed[0] if changed else None


def _next_revision(connection: sa.Connection) -> int:
    """The lock makes revisions commit in their order, so that whoever sees one sees all before."""
    lock(connection, "stock")
    return last_revision(connection) + 1


def _close_change(connection: sa.Connection, change: Booking, revision: int) -> None:
    """Only one record is left with the customer's details and holds, whether it is the old or the new."""
    old, status = find(connection, change.changes or ""), change.status
    if status == "done" and old and old.status == "done":
        new = {name: getattr(change, name) for name in ("row_key", "title", "quantity", "values")}
        new |= {"revision": revision, "owner_reference": change.owner_reference or old.owner_reference}
        connection.execute(bookings.update().where(bookings.c.reference == old.reference).values(new))
        connection.execute(holds.delete().where(holds.c.booking == old.reference))
        connection.execute(
            holds.update().where(holds.c.booking == change.reference).values(booking=old.reference)
        )
        if change.announced:
            before = {"row_key": old.row_key, "title": old.title, "quantity": old.quantity}
            before["values"] = {
                name: one for name, one in old.values.items() if change.values.get(name) != one
            }
            outbox.add(connection, "booking.changed", replace(old, **new).for_owner() | {"previous": before})
        status = "applied"
    closed = {"status": "cancelled" if status == "done" else status, "values": {}}  # its booking has gone
    connection.execute(bookings.update().where(bookings.c.reference == change.reference).values(closed))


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
    told = ("unknown", "cancelled") if booking.changes else ("done", "unknown", "cancelled")
    if booking.announced and booking.status in told:
        outbox.add(connection, f"booking.{booking.status}", booking.for_owner())


def find(connection: sa.Connection, reference: str) -> Booking | None:
    found = _bookings(connection.execute(bookings.select().where(bookings.c.reference == reference)))
    return found[0] if found else None


def made(connection: sa.Connection, conversation: str) -> Sequence[Booking]:
    """The conversation's bookings that were made, or may have been, newest first."""
    found = bookings.select().where(bookings.c.conversation == conversation, _WAS_MADE)
    return _bookings(connection.execute(found.order_by(bookings.c.turn.desc())))


def quoted(connection: sa.Connection, references: Sequence[str]) -> Sequence[Booking]:
    """Those with these references that were made, or may have been."""
    return _bookings(
        connection.execute(bookings.select().where(bookings.c.reference.in_(references), _WAS_MADE))
    )


def from_row(row: sa.Row) -> Booking:
    return Booking(**row._asdict())


def _bookings(rows: sa.Result) -> list[Booking]:
    return [from_row(row) for row in rows]
