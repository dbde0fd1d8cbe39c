"""Moments that carry a time zone, put on the clock of the domain's `timezone`."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from ..errors import InputError, brief
from ..spec.schema import NO_TIMEZONE, Slot, Task
from .columns import Column, Table, text_of
from .values import meaning

_ZONE = re.compile(
    r"(?<=\d:\d\d)((?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?) ?"
    r"(z|utc|gmt|(?:utc|gmt)?([-+])(0\d|1[0-4]|\d)(?::?([0-5]\d))?)$",
    re.IGNORECASE,
)
_HOURS = re.compile(r" (\d\d?):\d\d ?-(\d\d?)(?::\d\d)?$")  # "2030-06-01 09:00-11:00" is from nine to eleven


def in_timezone(column: Column, slot: Slot, timezone: str) -> Column:
    """Where the owner has set no timezone, a moment keeps the clock that it is written on."""
    if timezone == NO_TIMEZONE or not any(map(_zone, column.spellings)):
        return column
    return column.respelt(_local(text, slot, ZoneInfo(timezone)) for text in column.spellings)


def check_clocks(table: Table, task: Task, timezone: str) -> None:
    """Raises InputError if nothing tells on which clock users are to see a column's times."""
    for name, slot in task.slots.items() if timezone == NO_TIMEZONE else ():
        is_shown = (
            slot.type == "date" and slot.use != "hidden" and name in table.columns.keys() - table.hidden
        )
        if is_shown and (moment := universal_moment(table.columns[name].spellings)):
            raise InputError(
                f"column {name!r} has times in UTC, like {brief(moment)}; set `timezone` in domain.yaml "
                "to the one that users live by, such as Europe/London or UTC"
            )


def universal_moment(cells: Iterable[str]) -> str | None:
    """A cell, if the times are all in UTC, which is how programs store them and tells of no local clock."""
    zones = list(filter(None, map(_zone, cells)))
    return zones[0].string if zones and not any(map(_offset, zones)) else None


def _zone(text: str) -> re.Match[str] | None:
    zone = _ZONE.search(text)
    hours = zone and _HOURS.search(text)
    return None if hours and int(hours[2]) > int(hours[1]) else zone


def _offset(zone: re.Match[str]) -> int:
    """In minutes."""
    return (60 * int(zone[4] or 0) + int(zone[5] or 0)) * (-1 if zone[3] == "-" else 1)


def _local(text: str, slot: Slot, timezone: ZoneInfo) -> str:
    if not (zone := _zone(text)):
        return text
    if isinstance(days := meaning(text[: zone.end(1)], slot), str):
        return text
    try:
        moment = datetime.min + timedelta(seconds=round((days - 1) * 86400) - 60 * _offset(zone))
        moment = moment.replace(tzinfo=UTC).astimezone(timezone)
    except OverflowError:
        return text
    return f"{moment.date()} {text_of(moment.time())}"
