"""The runs that have been served: their shares of the traffic, rolling back, and how each has done."""

from typing import Any

import sqlalchemy as sa

from .database import lock
from .reports import Record
from .tables import bookings, conversations, now, runs, turns


def add(connection: sa.Connection, run: str, fields: dict[str, Any]) -> None:
    """Note that a run is in service. One that was rolled back stays so."""
    lock(connection, "runs")
    if not connection.execute(runs.update().where(runs.c.id == run).values(fields)).rowcount:
        connection.execute(runs.insert(), {"id": run, **fields})


def withdrawn(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(runs.c.id).where(runs.c.withdrawn_at.is_not(None))))


def roll_back(connection: sa.Connection) -> int:
    """Take every run that was given a share out of service. Returns how many."""
    split = runs.update().where(runs.c.share.is_not(None), runs.c.withdrawn_at.is_(None))
    return connection.execute(split.values(withdrawn_at=now())).rowcount


def restore(connection: sa.Connection) -> int:
    rolled_back = runs.update().where(runs.c.withdrawn_at.is_not(None))
    return connection.execute(rolled_back.values(withdrawn_at=None)).rowcount


def summaries(connection: sa.Connection) -> list[Record]:
    """Each run with means over the conversations that it opened, the one last in use first."""

    def has_booking(*statuses: str) -> sa.ColumnElement:
        made = sa.exists().where(
            bookings.c.conversation == conversations.c.id, bookings.c.status.in_(statuses)
        )
        return sa.case((made, 1), else_=0)

    figures = {
        "turns": conversations.c.turns,
        "booked": has_booking("done", "cancelled"),
        "cancelled": has_booking("cancelled"),
        "rating": conversations.c.rating,
    }
    opened = (
        sa.select(
            turns.c.run,
            sa.func.count().label("conversations"),
            *(sa.cast(sa.func.avg(figure), sa.Double).label(name) for name, figure in figures.items()),
            sa.func.max(turns.c.at).label("last_used"),
        )
        .join_from(turns, conversations)
        .where(turns.c.number == 1)
        .group_by(turns.c.run)
        .subquery()
    )
    listed = sa.select(*runs.c["id", "name", "policy", "share", "withdrawn_at"], opened)
    listed = listed.outerjoin(opened, opened.c.run == runs.c.id)
    return [
        row._asdict() for row in connection.execute(listed.order_by(opened.c.last_used.desc().nulls_first()))
    ]
