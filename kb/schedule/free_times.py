"""The search for free times. It jumps from one booking's end to the next, and stops at the first opening."""

import numpy as np

from ..compiled import Array, Record, routine
from ..index import bitsets
from ..index import calendar as c
from ..index.arrays import NOT, Index
from ..index.exact_lookup import NO_ROW
from ..spec.schema import MAX_NIGHTS

MAX_TERMS, MAX_REFUSED_STARTS = 192, 16
NO_START, ANY_RESOURCE = 0, -1
# A row at a free time. `day` and `minute` are its start by the wall clock.
OPENING = np.dtype([(name, "i8") for name in ("row", "resource", "start", "stop", "day", "minute")])
QUERY = np.dtype(
    [
        ("found", OPENING),
        ("moving", "i8"),  # the booking that is being changed, which is not in its own way
        ("resource", "i8"),
        ("low", "i8", c.AXES),
        ("high", "i8", c.AXES),  # past the highest number that the terms allow
        ("refused_count", "i8"),
        ("refused", "i8", MAX_REFUSED_STARTS),  # starts that the owner would not book
        ("count", "i8"),
        ("tokens", "i4", MAX_TERMS),  # the terms that say more than those bounds
    ],
    align=True,
)


@routine
def copy_opening(target: Record, source: Record) -> None:
    target["row"], target["resource"], target["day"] = source["row"], source["resource"], source["day"]
    target["start"], target["stop"], target["minute"] = source["start"], source["stop"], source["minute"]


@routine
def widen(query: Record, axis: int) -> None:
    """Lift the bounds on one axis."""
    query["low"][axis], query["high"][axis] = 0, c.NEVER


@routine
def clear_query(query: Record) -> None:
    """Ask for any time at all."""
    query["count"], query["resource"] = 0, ANY_RESOURCE
    for axis in range(c.AXES):
        widen(query, axis)


@routine
def add_term(query: Record, index: Index, token: int) -> None:
    """Ask only for what meets this term too."""
    term, low, high = index.terms[token], c.NEVER, 0
    if term["axis"] == c.NO_AXIS:
        return
    for place in range(term["first_part"], term["stop_part"]):
        low, high = min(low, index.parts[place]["start"]), max(high, index.parts[place]["stop"])
    if term["op"] != NOT:
        query["low"][term["axis"]] = max(low, query["low"][term["axis"]])
        query["high"][term["axis"]] = min(high, query["high"][term["axis"]])
    if term["op"] == NOT or term["stop_part"] - term["first_part"] > 1:
        query["tokens"][query["count"]] = token
        query["count"] += 1


@routine
def _holds(index: Index, term: Record, number: int) -> bool:
    """Whether a term allows a number on its axis."""
    inside = False
    for place in range(term["first_part"], term["stop_part"]):
        inside |= index.parts[place]["start"] <= number < index.parts[place]["stop"]
    return inside != (term["op"] == NOT)


@routine
def _allows(query: Record, index: Index, axis: int, number: int) -> bool:
    is_allowed = query["low"][axis] <= number < query["high"][axis]
    for place in range(query["count"]):
        term = index.terms[query["tokens"][place]]
        is_allowed = is_allowed and (term["axis"] != axis or _holds(index, term, number))
    return is_allowed


@routine
def number_on(index: Index, opening: Record, axis: int) -> int:
    """An opening's day, time, departure, nights or member, as terms count them."""
    if axis == c.MEMBER:
        row, posting = index.calendar.rows[opening["row"]], 0
        for place in range(row["first_offering"], row["stop_offering"]):
            offering = index.calendar.offerings[place]
            posting += offering["posting"] * (offering["resource"] == opening["resource"])
        return posting
    if axis == c.DEPARTURE or axis == c.NIGHTS:
        return opening["stop"] // c.DAY_MINUTES - opening["day"] * (axis == c.NIGHTS)
    return opening["day"] if axis == c.DAY else opening["minute"]


@routine
def opening_meets(index: Index, token: int, opening: Record) -> bool:
    """Whether a term allows an opening's time and member. Its row is another matter."""
    term = index.terms[token]
    is_moot = term["axis"] == c.NO_AXIS or term["axis"] == c.PARTY
    return is_moot or _holds(index, term, number_on(index, opening, term["axis"]))


@routine
def refuse_start(query: Record, start: int) -> None:
    """Keep a start from being found again. The oldest of too many comes back."""
    query["refused"][query["refused_count"] % MAX_REFUSED_STARTS] = start
    query["refused_count"] += 1


@routine
def _is_refused(query: Record, start: int) -> bool:
    is_refused = False
    for place in range(min(query["refused_count"], MAX_REFUSED_STARTS)):
        is_refused |= query["refused"][place] == start
    return is_refused


@routine
def _end_of_stay(query: Record, index: Index, row: int, day: int) -> int:
    """The first check-out that the terms allow, or NEVER."""
    nights = max(index.calendar.rows[row]["nights"], query["low"][c.NIGHTS], query["low"][c.DEPARTURE] - day)
    while nights <= MAX_NIGHTS and day + nights < query["high"][c.DEPARTURE]:
        if _allows(query, index, c.DEPARTURE, day + nights) and _allows(query, index, c.NIGHTS, nights):
            return (day + nights) * c.DAY_MINUTES
        nights += 1
    return c.NEVER


@routine
def _wait(query: Record, index: Index, row: int, first: int, start: int, stop: int) -> int:
    """0 if a span is free, or else minutes for which it is not. Its ends are counted as claims' are."""
    claims, bookable, gap = index.calendar.claims, index.calendar.rows[row], index.plan[0]["gap"]
    people, overlaps, place = max(query["low"][c.PARTY], 1), 0, first - 1
    while place + 1 < len(claims) and claims[place + 1]["start"] < stop + gap:
        place += 1
        claim = claims[place]
        if claim["stop"] + gap <= start or claim["booking"] == query["moving"]:
            continue
        overlaps += 1
        if bookable["places"]:
            people += claim["people"]
            if claim["start"] != start or claim["row"] != row or people > bookable["places"]:
                return 1
        elif bookable["units"] == 1:
            return claim["stop"] + gap - start
        elif overlaps >= bookable["units"]:
            moment, in_use = max(claim["start"], start), 0
            for other in range(first, place + 1):
                in_use += claims[other]["stop"] + gap > moment and claims[other]["booking"] != query["moving"]
            if in_use >= bookable["units"]:
                return 1
    return 0


@routine
def _first_period(periods: Array, offering: Record, after: int, day: int) -> int:
    low, high = offering["first_period"] + 0, offering["stop_period"] + 0
    while low < high:
        middle = (low + high) // 2
        is_over = periods[middle]["stop"] <= after or periods[middle]["day"] < day
        low, high = (middle + 1, high) if is_over else (low, middle)
    return low


@routine
def _first_claim(claims: Array, low: int, moment: int) -> int:
    """The first from `low` on that may last beyond a moment. It is mostly one of the next two."""
    high = low + 2 if low + 2 < len(claims) and claims[low + 2]["reach"] > moment else len(claims)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if claims[middle]["reach"] <= moment else (low, middle)
    return low


@routine
def _search_offering(
    query: Record, index: Index, row: int, offering: Record, after: int, before: int
) -> bool:
    """Put the first opening from `after` on in `found`, if one starts before `before`."""
    plan, periods, found = index.plan[0], index.calendar.periods, query["found"]
    base, claim = offering["resource"] * (1 << c.RESOURCE_SHIFT), 0
    stop_day = min(query["high"][c.DAY], plan["last_day"] + 1)
    for place in range(_first_period(periods, offering, after, query["low"][c.DAY]), offering["stop_period"]):
        period = periods[place]
        if period["start"] >= before or period["day"] >= stop_day:
            break
        midnight = period["start"] - period["minute"]
        start = max(after, period["start"], midnight + query["low"][c.TIME])
        last = min(before, period["stop"], midnight + query["high"][c.TIME])
        while _allows(query, index, c.DAY, period["day"]):
            start += (period["start"] - start) % period["step"]
            stop = start + index.calendar.rows[row]["length"]
            stop = _end_of_stay(query, index, row, period["day"]) if plan["least_nights"] else stop
            if start >= last or stop > period["closes"]:
                break
            wait = 1
            if _allows(query, index, c.TIME, start - midnight) and not _is_refused(query, start):
                claim = _first_claim(index.calendar.claims, claim, base + start - plan["gap"])
                wait = _wait(query, index, row, claim, base + start, base + stop)
            if not wait:
                found["row"], found["resource"], found["day"] = row, offering["resource"], period["day"]
                found["start"], found["stop"], found["minute"] = start, stop, start - midnight
                return True
            start += wait
    return False


@routine
def search_row(query: Record, index: Index, row: int, after: int, before: int, any_will_do: bool) -> bool:
    """Put the row's first opening in `found`, if it has one in this range of starts."""
    bookable, is_found = index.calendar.rows[row], False
    after = max(after, index.plan[0]["earliest"])
    has_room = bookable["units"] > 0 and query["low"][c.PARTY] <= bookable["fits"]
    for place in range(bookable["first_offering"], bookable["stop_offering"] * has_room):
        offering = index.calendar.offerings[place]
        is_wanted = query["resource"] == ANY_RESOURCE or query["resource"] == offering["resource"]
        is_wanted = is_wanted and _allows(query, index, c.MEMBER, offering["posting"])
        if is_wanted and _search_offering(query, index, row, offering, after, before):
            is_found, before = True, query["found"]["start"]
            if any_will_do or before == after:
                break
    return is_found


@routine
def search(query: Record, index: Index, sets: Array, among: int, after: int, before: int) -> bool:
    """Put the first opening of a set's rows in `found`. Of rows that are free then, the first has it."""
    is_found, row = False, bitsets.next_row(sets, among, NO_ROW)
    while row != NO_ROW and after < before:
        if search_row(query, index, row, after, before, False):
            is_found, before = True, query["found"]["start"]
        row = bitsets.next_row(sets, among, row)
    return is_found


@routine
def keep_free(query: Record, index: Index, sets: Array, target: int) -> None:
    """Keep only those rows of a set that have an opening."""
    row = bitsets.next_row(sets, target, NO_ROW)
    while row != NO_ROW:
        if not search_row(query, index, row, 0, c.NEVER, True):
            bitsets.discard(sets, target, row)
        row = bitsets.next_row(sets, target, row)


@routine
def is_free(query: Record, index: Index, opening: Record) -> bool:
    """Whether just this opening can be had, and meets the terms."""
    query["resource"], start = opening["resource"], opening["start"]
    is_found = start != NO_START and search_row(query, index, opening["row"], start, start + 1, True)
    query["resource"] = ANY_RESOURCE
    return is_found and query["found"]["stop"] == opening["stop"]
