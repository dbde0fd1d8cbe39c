"""What a span is read against, and what comes of it."""

from datetime import datetime
from typing import NamedTuple

DAY = 1440  # in minutes; a held value below it is a time, and one above it a day


class Interval(NamedTuple):
    """Equal ends for one value. Days are ordinals, and times are minutes from midnight."""

    low: float
    high: float  # above 1439 for hours that run into the next day


class Frame(NamedTuple):
    now: datetime
    held: float | None = None  # the slot's value so far
    after: float | None = None  # a day or time that this one follows, as a check-out does a check-in
    usual: Interval | None = None  # the column's range
    unit: str | None = None  # what to convert to
    decimal: str = "."
    day_first: bool | None = None  # None gives both readings of 3/4
    past: bool = False  # look backwards, as for a date of birth


class Reading(NamedTuple):
    days: tuple[Interval, ...] = ()
    times: tuple[Interval, ...] = ()
    numbers: tuple[Interval, ...] = ()
    op: str | None = None  # <, <=, >, >=, ~ or !=, if the span says so
    currency: str | None = None  # an ISO code
    is_age: bool = False  # the numbers are years counted back from today
    is_doubtful: bool = False  # the intervals are rivals to ask about, and not alternatives that would all do
