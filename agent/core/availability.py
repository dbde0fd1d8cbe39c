"""What the calendar says of the tracker's wishes: how much is free, and what is nearest if nothing is."""

from ...kb.compiled import Array, Record, routine
from ...kb.index import bitsets
from ...kb.index import calendar as c
from ...kb.index.arrays import NOT, Index
from ...kb.index.exact_lookup import FIRST_TERM, NO_ROW, SOLD_OUT, TRIAL
from ...kb.schedule.free_times import NO_START, add_term, clear_query, copy_opening, search

NO_WISH = -1
MOST_STARTS, MOST_DAYS = 8, 4  # that are counted
_MOST_NEAREST, _MOST_IN_PLACE = 4, 2
_NEAR_DAYS = 14


@routine
def is_timed(axis: int) -> bool:
    """Whether an axis is one of days or times."""
    return c.DAY <= axis <= c.NIGHTS


@routine
def has_opening(dialogue: Record) -> bool:
    """Whether the task's row has a time to go with it."""
    opening, row = dialogue["opening"], dialogue["tasks"][0]["row"]
    return row != NO_ROW and opening["row"] == row and opening["start"] != NO_START


@routine
def load_query(dialogue: Record, index: Index, but: int) -> None:
    """Ask for what meets all the wishes but one."""
    clear_query(dialogue["query"])
    for wish in range(dialogue["wish_count"]):
        if wish != but:
            add_term(dialogue["query"], index, dialogue["wishes"][wish])


@routine
def search_next_day(query: Record, index: Index, sets: Array, among: int) -> bool:
    """Go on from the opening that was found to the first on a later day."""
    usual, query["low"][c.DAY] = query["low"][c.DAY], query["found"]["day"] + 1
    is_found = search(query, index, sets, among, 0, c.NEVER)
    query["low"][c.DAY] = usual
    return is_found


@routine
def search_same_day(query: Record, index: Index, sets: Array, among: int) -> bool:
    """Go on from the opening that was found to the next on its day."""
    usual, query["high"][c.DAY] = query["high"][c.DAY], query["found"]["day"] + 1
    is_found = search(query, index, sets, among, query["found"]["start"] + 1, c.NEVER)
    query["high"][c.DAY] = usual
    return is_found


@routine
def count_free(dialogue: Record, index: Index, sets: Array, among: int) -> None:
    """Note how much choice the wishes leave."""
    query, starts, days = dialogue["query"], 0, 0
    dialogue["wait"] = 0
    if search(query, index, sets, among, 0, c.NEVER):
        dialogue["wait"] = (query["found"]["start"] - index.plan[0]["earliest"]) // c.DAY_MINUTES
        starts = days = 1
        while starts < MOST_STARTS and search_same_day(query, index, sets, among):
            starts += 1
        while days < MOST_DAYS and search_next_day(query, index, sets, among):
            days += 1
    dialogue["free_starts"], dialogue["free_days"] = starts, days


@routine
def _load_rows(dialogue: Record, index: Index, sets: Array, but: int) -> None:
    """Fill TRIAL with the rows that meet all the wishes but one, whether they are free or not."""
    bitsets.fill(sets, TRIAL, len(index.ranks))
    for word in range(sets.shape[1]):
        sets[TRIAL, word] &= ~sets[SOLD_OUT, word]
    for wish in range(dialogue["wish_count"]):
        if wish != but:
            bitsets.intersect(sets, TRIAL, FIRST_TERM + wish)


@routine
def _list_found(dialogue: Record, place: int) -> None:
    """Make the opening that was found the last in the reply's list."""
    reply, task, found = dialogue["reply"], dialogue["tasks"][0], dialogue["query"]["found"]
    copy_opening(reply["nearest"][place], found)
    task["listed"][place] = reply["rows"][place] = found["row"]
    task["listed_count"] = reply["row_count"] = place + 1


@routine
def _list_around(
    dialogue: Record, index: Index, sets: Array, day: int, low: int, high: int, both: bool
) -> None:
    """List a day's last start before the wished times and its first after, or else the nearer of them."""
    query, reply, distance = dialogue["query"], dialogue["reply"], c.NEVER
    query["low"][c.DAY], query["high"][c.DAY], place = day, day + 1, reply["row_count"]
    is_found = search(query, index, sets, TRIAL, 0, c.NEVER)
    while is_found and query["found"]["minute"] < low:
        _list_found(dialogue, place)
        distance = low - query["found"]["minute"]
        is_found = search_same_day(query, index, sets, TRIAL)
    if is_found and (both or query["found"]["minute"] - high < distance):
        _list_found(dialogue, reply["row_count"] if both else place)


@routine
def _list_other_times(dialogue: Record, index: Index, sets: Array) -> None:
    """The same wishes on the nearest days, at the nearest times. A stay keeps its length."""
    query, reply = dialogue["query"], dialogue["reply"]
    load_query(dialogue, index, NO_WISH)
    day, low, high = query["low"][c.DAY], query["low"][c.TIME], query["high"][c.TIME]
    nights = max(query["low"][c.NIGHTS], query["low"][c.DEPARTURE] - day if day else 0)
    clear_query(query)
    for wish in range(dialogue["wish_count"]):
        term = index.terms[dialogue["wishes"][wish]]
        if term["op"] == NOT or not is_timed(term["axis"]):
            add_term(query, index, dialogue["wishes"][wish])
    query["low"][c.NIGHTS], before = nights, reply["row_count"]
    _load_rows(dialogue, index, sets, NO_WISH)
    if not search(query, index, sets, TRIAL, 0, c.NEVER):
        return
    first = query["found"]["day"]
    day = max(first, min(day, index.plan[0]["last_day"]))
    for step in range(2 * _NEAR_DAYS + 1):
        if reply["row_count"] < _MOST_NEAREST - 1 + (before > 0):
            shift = (step + 1) // 2 if step % 2 else -step // 2
            _list_around(dialogue, index, sets, day + shift, low, high, step == 0)
    query["low"][c.DAY], query["high"][c.DAY] = day, c.NEVER
    if reply["row_count"] == before:
        day = query["found"]["day"] if search(query, index, sets, TRIAL, 0, c.NEVER) else first
        _list_around(dialogue, index, sets, day, low, high, True)


@routine
def list_nearest_times(dialogue: Record, index: Index, sets: Array) -> bool:
    """After `load_matches`, if a day, a time or a member is in the conflict: list the nearest openings.

    First come those at the wished time that break one other wish, such as that for a stylist.
    """
    reply, is_taken = dialogue["reply"], False
    for wish in range(dialogue["wish_count"]):
        is_in_conflict = dialogue["beliefs"][dialogue["wish_beliefs"][wish]]["conflict"] > 0
        axis = index.terms[dialogue["wishes"][wish]]["axis"]
        is_taken |= is_in_conflict and (is_timed(axis) or axis == c.MEMBER)
    for wish in range(dialogue["wish_count"] * is_taken):
        belief = dialogue["beliefs"][dialogue["wish_beliefs"][wish]]
        slot = index.slots[belief["slot"]]
        may_yield = belief["slot"] < index.ranks.shape[1] and not slot["required"]
        if belief["blocking"] and may_yield and reply["row_count"] < _MOST_IN_PLACE:
            _load_rows(dialogue, index, sets, wish)
            load_query(dialogue, index, wish)
            if search(dialogue["query"], index, sets, TRIAL, 0, c.NEVER):
                _list_found(dialogue, reply["row_count"])
    if is_taken:
        _list_other_times(dialogue, index, sets)
    reply["lists_times"] = reply["row_count"] > 0
    return reply["row_count"] > 0
