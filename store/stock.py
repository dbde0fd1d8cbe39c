"""What bookings hold of the stock. Nothing is counted down: what is left is the table's count less that.

A lot is a row as it was when it was booked. It outlives edits to the row, which its `sightings` follow.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from .tables import bookings, editions, holds, lots, now

_IS_STANDING = bookings.c.status.in_(["pending", "done", "unknown"])
_STANDS = sa.exists().where(bookings.c.reference == holds.c.booking, _IS_STANDING)  # of a hold
_EDITIONS_KEPT = 3  # of each task, for processes that have not reloaded yet


class Hold(NamedTuple):
    booking: str
    lot: str
    quantity: int
    member: str | None = None
    starts: int | None = None
    stops: int | None = None


class SoldOut(Exception):
    def __init__(self, key: str, left: int) -> None:
        self.key, self.left = key, max(left, 0)


def add(connection: sa.Connection, new: Sequence[Hold]) -> None:
    """The caller has the lock "stock", so that holds are committed in the order of their numbers."""
    if new:
        connection.execute(holds.insert(), [hold._asdict() for hold in new])


def note_sightings(connection: sa.Connection, sightings: Mapping[str, Any]) -> None:
    if sightings:
        insert = (postgresql if connection.dialect.name == "postgresql" else sqlite).insert(lots)
        upsert = insert.on_conflict_do_update(
            index_elements=["id"], set_={"sightings": insert.excluded.sightings}
        )
        connection.execute(upsert, [{"id": lot, "sightings": seen} for lot, seen in sightings.items()])


def last_hold(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(holds.c.number))) or 0


def lots_held(connection: sa.Connection, after: int) -> Sequence[sa.Row]:
    """The id and the sightings of each lot that a standing booking holds, by a hold with a later number."""
    held = sa.select(holds.c.lot).where(holds.c.number > after, _STANDS)
    return connection.execute(lots.select().where(lots.c.id.in_(held))).all()


def taken(
    connection: sa.Connection, among: Collection[str] | None = None, but: str | None = None
) -> dict[str, int]:
    """How much the standing bookings, but one, hold of each lot."""
    sums = sa.select(holds.c.lot, sa.func.sum(holds.c.quantity)).where(_STANDS).group_by(holds.c.lot)
    sums = sums if among is None else sums.where(holds.c.lot.in_(among))
    sums = sums if but is None else sums.where(holds.c.booking != but)
    return {lot: int(total) for lot, total in connection.execute(sums)}


def held_between(connection: sa.Connection, start: int, stop: int) -> list[Hold]:
    """What standing bookings hold of any time in this span."""
    query = sa.select(*holds.c[Hold._fields]).where(holds.c.stops > start, holds.c.starts < stop, _STANDS)
    return [Hold(*row) for row in connection.execute(query)]


def last_revision(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(bookings.c.revision))) or 0


def revised(connection: sa.Connection, after: int) -> tuple[int, set[str], list[Hold]]:
    """The latest revision, the bookings that have changed since `after`, and the times that they hold now."""
    own = sa.and_(holds.c.booking == bookings.c.reference, _IS_STANDING, holds.c.starts.is_not(None))
    query = sa.select(bookings.c.revision, bookings.c.reference, *holds.c[Hold._fields]).outerjoin_from(
        bookings, holds, own
    )
    rows = connection.execute(query.where(bookings.c.revision > after)).all()
    latest = max((row.revision for row in rows), default=after)
    return latest, {row.reference for row in rows}, [Hold._make(row[2:]) for row in rows if row.booking]


def without_holds(connection: sa.Connection) -> Sequence[sa.Row]:
    """Standing bookings that an earlier release made, or a domain that had no stock then."""
    columns = bookings.c["reference", "task", "row_key", "title", "quantity", "values"]
    has_holds = sa.exists().where(holds.c.booking == bookings.c.reference)
    return connection.execute(sa.select(*columns).where(_IS_STANDING, ~has_holds)).all()


def add_edition(connection: sa.Connection, task: str, edition: str, content: bytes) -> None:
    own = editions.c.task == task
    again = editions.update().where(own, editions.c.id == edition).values(served_at=now())
    if not connection.execute(again).rowcount:
        connection.execute(
            editions.insert(), {"task": task, "id": edition, "served_at": now(), "cells": content}
        )
        stale = edition_ids(connection, task)[_EDITIONS_KEPT:]
        connection.execute(editions.delete().where(own, editions.c.id.in_(stale)))


def edition_ids(connection: sa.Connection, task: str) -> Sequence[str]:
    """The latest first."""
    ids = sa.select(editions.c.id).where(editions.c.task == task).order_by(editions.c.served_at.desc())
    return connection.scalars(ids).all()


def edition(connection: sa.Connection, task: str, edition: str) -> bytes | None:
    return connection.scalar(
        sa.select(editions.c.cells).where(editions.c.task == task, editions.c.id == edition)
    )
