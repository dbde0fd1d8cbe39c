"""The arrays that say when rows can be had. A moment is a count of UTC minutes since the year 1."""

from typing import NamedTuple

import numpy as np

from ..compiled import Array

# What a term can be about, besides a row's cells. A stay's check-in is its DAY.
NO_AXIS, DAY, TIME, DEPARTURE, NIGHTS, PARTY, MEMBER = range(7)
AXES = 7
NEVER = 2**31 - 1  # past every moment, day and count
DAY_MINUTES = 1440
RESOURCE_SHIFT = 32  # claims are sorted by `resource << RESOURCE_SHIFT | moment`

# Starts at even steps, on one day and with no change of the clocks between them.
PERIOD = np.dtype([(name, "i4") for name in ("start", "stop", "step", "closes", "day", "minute")])
# A row as one resource gives it. `posting` is where that member's rows start in the postings.
OFFERING = np.dtype([(name, "i4") for name in ("resource", "posting", "first_period", "stop_period")])
# `nights` is the shortest stay.
BOOKABLE = np.dtype(
    [
        (name, "i4")
        for name in ("first_offering", "stop_offering", "length", "units", "fits", "places", "nights")
    ]
)
# What a booking holds. `reach` is the latest `stop` up to this claim, so that it can be bisected.
CLAIM = np.dtype(
    [*((name, "i8") for name in ("start", "stop", "reach", "booking")), ("row", "i4"), ("people", "i4")]
)


class Calendar(NamedTuple):
    """Free times are worked out from these, and never listed. All are empty if there is no schedule."""

    rows: Array = np.zeros(0, BOOKABLE)
    offerings: Array = np.zeros(0, OFFERING)
    periods: Array = np.zeros(0, PERIOD)
    claims: Array = np.zeros(0, CLAIM)
