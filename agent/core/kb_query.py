"""What the table says of the tracker's wishes: the matches, or else the conflict and the nearest rows."""

import numpy as np

from ...kb.compiled import Array, Record, routine
from ...kb.index import bitsets
from ...kb.index.arrays import Index
from ...kb.index.calendar import DAY, NEVER, PARTY
from ...kb.index.exact_lookup import (
    CANDIDATES,
    FIRST_TERM,
    MATCHES,
    NO_ROW,
    SOLD_OUT,
    SPARE,
    TRIAL,
    WISHED,
    load_term,
)
from ...kb.index.trips import can_have, count_rows, first_row, has_trip, keep_joinable, keep_task, pin
from ...kb.schedule.free_times import NO_START, add_term, clear_query, is_free, keep_free, search
from .availability import NO_WISH, count_free, has_opening, load_query
from .beliefs import is_grounded
from .records import MAX_REFUSED, SAMPLE_ROWS
from .tasks import owns

_NARROWING = 1 - 1 / np.maximum(np.arange(SAMPLE_ROWS + 1), 1)  # by the number of distinct values


@routine
def load_available(dialogue: Record, index: Index, sets: Array, target: int) -> None:
    """Fill `target` with the rows that are neither sold out nor refused by the owner."""
    bitsets.fill(sets, target, len(index.ranks))
    for word in range(sets.shape[1]):
        sets[target, word] &= ~sets[SOLD_OUT, word]
    for number in range(len(index.task_rows)):
        task = dialogue["tasks"][number]
        for place in range(min(task["refused_count"], MAX_REFUSED)):
            if task["refused"][place] != NO_ROW:
                bitsets.discard(sets, target, task["refused"][place])


@routine
def _load_wished(dialogue: Record, index: Index, sets: Array) -> None:
    """Fill SOLD_OUT, a set for each wish from FIRST_TERM on, and WISHED with the rows that meet them all."""
    for word in range(sets.shape[1]):
        sets[SOLD_OUT, word] = index.sold_out[word]
    load_available(dialogue, index, sets, WISHED)
    for wish in range(dialogue["wish_count"]):
        load_term(index, sets, FIRST_TERM + wish, dialogue["wishes"][wish])
        bitsets.intersect(sets, WISHED, FIRST_TERM + wish)
    if index.plan[0]["scheduled"]:
        load_query(dialogue, index, NO_WISH)
        keep_free(dialogue["query"], index, sets, WISHED)


@routine
def _narrow(dialogue: Record, index: Index, sets: Array, number: int) -> None:
    """Fill MATCHES with the rows in WISHED that go with what is chosen for the other tasks."""
    bitsets.copy(sets, MATCHES, WISHED)
    for other in range(len(index.task_rows)):
        if other != number and dialogue["tasks"][other]["fits"]:
            pin(index, sets, MATCHES, other, dialogue["tasks"][other]["chosen"])


@routine
def load_matches(dialogue: Record, index: Index, sets: Array) -> None:
    """Fill MATCHES for the task under discussion, with just those rows that can be part of a booking."""
    _load_wished(dialogue, index, sets)
    _narrow(dialogue, index, sets, dialogue["focus"])
    if len(index.task_rows) > 1 and dialogue["tasks"][0]["matches"]:
        keep_joinable(index, sets, MATCHES, dialogue["focus"])
        dialogue["reply"]["matches"] = bitsets.size(sets, MATCHES)


@routine
def _check_choices(dialogue: Record, index: Index, sets: Array) -> bool:
    """Returns whether there is a trip. A choice that does not fit is kept: a wish may have been misheard."""
    bitsets.copy(sets, CANDIDATES, WISHED)
    any_fits = False
    for number in range(len(index.task_rows)):
        task = dialogue["tasks"][number]
        task["fits"] = task["chosen"] != NO_ROW and can_have(index, sets, CANDIDATES, number, task["chosen"])
        if task["fits"]:
            task["row"], any_fits = task["chosen"], True
            bitsets.copy(sets, CANDIDATES, TRIAL)
    return any_fits or has_trip(index, sets, WISHED)


@routine
def _have_a_match(dialogue: Record, index: Index, sets: Array, one: int, other: int, place: int) -> bool:
    """Whether two sets share a row, or with several tasks a whole trip.

    On a schedule it must be free for the wishes that the sets stand for: those after `place` in the order,
    and those before it. Of these, CANDIDATES stands only for the conflict so far.
    """
    if index.plan[0]["scheduled"]:
        clear_query(dialogue["query"])
        for each in range(dialogue["wish_count"]):
            wish = dialogue["wish_order"][each]
            is_kept = one != CANDIDATES or dialogue["beliefs"][dialogue["wish_beliefs"][wish]]["conflict"] > 0
            if each > place or (each < place and is_kept):
                add_term(dialogue["query"], index, dialogue["wishes"][wish])
        bitsets.put_common(sets, TRIAL, one, other)
        return search(dialogue["query"], index, sets, TRIAL, 0, NEVER)
    if len(index.task_rows) == 1:
        return bitsets.overlap(sets, one, other)
    bitsets.put_common(sets, TRIAL, one, other)
    return has_trip(index, sets, TRIAL)


@routine
def _find_conflict(dialogue: Record, index: Index, sets: Array) -> bool:
    """Mark a minimal set of wishes that no available row meets. Returns whether all of them are grounded.

    Each wish in turn drops out if the conflict stands without it. Those that are not grounded go first,
    so that as few as possible need confirming.
    """
    count, order = dialogue["wish_count"], dialogue["wish_order"]
    beliefs, placed = dialogue["beliefs"], 0
    for grounded in range(2):
        for wish in range(count):
            order[placed] = wish
            placed += is_grounded(beliefs[dialogue["wish_beliefs"][wish]]) == grounded
    later = FIRST_TERM + count  # the set `later + n` holds the rows that meet the wishes from order[n] on
    load_available(dialogue, index, sets, later + count)
    for place in range(count - 1, 0, -1):
        bitsets.put_common(sets, later + place, later + place + 1, FIRST_TERM + order[place])
    kept, earlier, all_grounded = CANDIDATES, SPARE, True
    bitsets.copy(sets, kept, later + count)
    bitsets.copy(sets, earlier, later + count)
    for place in range(count):
        if _have_a_match(dialogue, index, sets, kept, later + place + 1, place):
            belief = beliefs[dialogue["wish_beliefs"][order[place]]]
            belief["conflict"] = 1
            belief["blocking"] = _have_a_match(dialogue, index, sets, earlier, later + place + 1, place)
            all_grounded &= is_grounded(belief)
            bitsets.intersect(sets, kept, FIRST_TERM + order[place])
        bitsets.intersect(sets, earlier, FIRST_TERM + order[place])
    return all_grounded


@routine
def _sample_columns(dialogue: Record, index: Index, sets: Array, number: int) -> None:
    """From the first matches, estimate how varied and how often filled each open column is."""
    sample = dialogue["sample"]
    count = min(len(sample), dialogue["tasks"][number]["matches"])
    if len(index.task_rows) > 1:
        keep_task(index, sets, MATCHES, number)
    bitsets.write_first(sets, MATCHES, sample, count)
    for slot in range(index.ranks.shape[1]):
        if index.slots[slot]["askable"] and owns(index, number, slot):
            state, seen, filled = dialogue["slots"][slot], np.uint64(0), 0
            for place in range(0 if state["held"] else count):
                rank = int(index.ranks[sample[place], slot])
                seen |= bitsets.bit((rank * 0x9E3779B1) >> 20)
                filled += rank >= 0
            state["narrowing"] = _NARROWING[bitsets.ones(seen)]
            state["coverage"] = filled / max(count, 1)


@routine
def _look_at_the_calendar(dialogue: Record, index: Index, sets: Array) -> None:
    """Drop an opening that no longer suits, and note how much a question about the time would settle."""
    task = dialogue["tasks"][0]
    if not (task["booked"] or dialogue["accepted"]):
        is_lost = has_opening(dialogue) and not is_free(dialogue["query"], index, dialogue["opening"])
        if is_lost:
            dialogue["opening"]["start"] = NO_START
            task["row"] = task["row"] if task["picked"] else NO_ROW
    count_free(dialogue, index, sets, WISHED)
    for slot in range(index.ranks.shape[1], len(index.slots)):
        if not index.slots[slot]["detail"]:
            choices = dialogue["free_days"] if index.slots[slot]["axis"] == DAY else dialogue["free_starts"]
            dialogue["slots"][slot]["narrowing"], dialogue["slots"][slot]["coverage"] = _NARROWING[choices], 1


@routine
def look_up(dialogue: Record, index: Index, sets: Array) -> None:
    """Recompute all that depends on the table."""
    _load_wished(dialogue, index, sets)
    may_match = len(index.task_rows) == 1 or _check_choices(dialogue, index, sets)
    for number in range(len(index.task_rows)):
        task = dialogue["tasks"][number]
        task["matches"] = 0
        if may_match:
            _narrow(dialogue, index, sets, number)
            # With several tasks this may count rows that lack a partner. An offer counts again.
            task["matches"] = count_rows(index, sets, MATCHES, number) + task["skipped"]
        is_in_doubt = task["row"] != NO_ROW and not (task["booked"] or task["fits"] or dialogue["accepted"])
        if is_in_doubt and not (may_match and can_have(index, sets, MATCHES, number, task["row"])):
            task["row"] = NO_ROW
            task["picked"] = 0
        _sample_columns(dialogue, index, sets, number)
    is_scheduled = index.plan[0]["scheduled"] > 0
    if is_scheduled:
        _look_at_the_calendar(dialogue, index, sets)
    for place in range(dialogue["belief_count"]):
        dialogue["beliefs"][place]["conflict"] = dialogue["beliefs"][place]["blocking"] = 0
    # That a time is taken is everyday news, so the policy may tell it without a check first.
    impossible = not dialogue["tasks"][0]["matches"] and (
        _find_conflict(dialogue, index, sets) or is_scheduled
    )
    for number in range(len(index.task_rows)):
        dialogue["tasks"][number]["impossible"] = impossible
    dialogue["stale"] = 0


@routine
def load_alternatives(dialogue: Record, index: Index, sets: Array, target: int) -> None:
    """After `load_matches`: the task's available rows; if it can, those that go with the others' wishes."""
    load_available(dialogue, index, sets, target)
    for wish in range(dialogue["wish_count"] * index.plan[0]["scheduled"]):
        if index.terms[dialogue["wishes"][wish]]["axis"] == PARTY:  # nobody leaves guests at home to fit
            bitsets.intersect(sets, target, FIRST_TERM + wish)
    if len(index.task_rows) > 1:
        number = dialogue["focus"]
        for word in range(sets.shape[1]):
            sets[target, word] &= sets[WISHED, word] | index.task_rows[number, word]
        keep_joinable(index, sets, target, number)
        if first_row(index, sets, target, number) == NO_ROW:
            load_available(dialogue, index, sets, target)
            keep_task(index, sets, target, number)


@routine
def nearest_set(dialogue: Record, index: Index, sets: Array) -> int:
    """After `load_matches`: the set of available rows that break the fewest wishes."""
    count = dialogue["wish_count"]
    within = FIRST_TERM + count  # the set `within + n` holds the rows that break at most n wishes
    load_alternatives(dialogue, index, sets, within)
    for breaks in range(1, count + 1):
        bitsets.copy(sets, within + breaks, within)
    for wish in range(count):
        for breaks in range(wish, 0, -1):
            for word in range(sets.shape[1]):
                kept = sets[within + breaks, word] & sets[FIRST_TERM + wish, word]
                sets[within + breaks, word] = kept | sets[within + breaks - 1, word]
        bitsets.intersect(sets, within, FIRST_TERM + wish)
    for breaks in range(count):
        if bitsets.size(sets, within + breaks):
            return within + breaks
    return within + count
