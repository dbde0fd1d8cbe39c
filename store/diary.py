"""Bookings as an owner scans them: when, what and who."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any, NamedTuple

import sqlalchemy as sa

from ..kb.schedule.slots import NIGHTS, TIME, spelt_moment
from ..kb.spec.schema import PERSONAL, Slot
from ..kb.tables.values import meaning, spell
from . import reports
from .privacy import detail_kinds
from .tables import runs


class Entry(NamedTuple):
    day: date | None
    time: str
    what: str
    who: str
    reference: str
    status: str


def entries(connection: sa.Connection) -> Iterator[Entry]:
    """Newest first. The runs that have been served say which values are days, times and people."""
    kinds, served = detail_kinds(connection), list(connection.scalars(sa.select(runs.c.features)))
    types = {name: Slot(**slot) for features in served for name, slot in features.get("when", {}).items()}
    members = {features.get("resource") for features in served}
    for booking in reports.bookings(connection):
        values = {name: value for name, value in booking["values"].items() if value is not None}
        day, minute = (_first(values, types, kind) for kind in ("date", "time"))
        extras = [spell(value) for name, value in values.items() if name in members]
        extras += [
            f"{name}: {values[name]}" for name in values if kinds.get(name) == "party" or name == NIGHTS
        ]
        extras += [f"a change of {booking['changes']}"] * bool(booking["changes"])
        yield Entry(
            date.fromordinal(int(day)) if day else None,
            "" if minute is None else spelt_moment(TIME, minute),
            ", ".join([booking["title"], *extras]),
            ", ".join(
                spell(value) for name, value in values.items() if kinds.get(name) in PERSONAL - {"private"}
            ),
            " / ".join(filter(None, [booking["reference"], booking["owner_reference"]])),
            booking["status"],
        )


def _first(values: Mapping[str, Any], types: Mapping[str, Slot], kind: str) -> float | None:
    found = (
        meaning(values[name], slot) for name, slot in types.items() if slot.type == kind and name in values
    )
    return next((number for number in found if isinstance(number, float)), None)
