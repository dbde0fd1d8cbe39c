"""What the table says of the tracker's wishes: the matches, or else the conflict and the nearest rows."""

import numpy as np

from ..kb import bitsets
from ..kb.compiled import Array, Record, routine
from ..kb.index import Index
from ..kb.lookup import CANDIDATES, FIRST_TERM, MATCHES, NO_ROW, SOLD_OUT, SPARE, load_term
from .beliefs import is_grounded
from .records import MAX_REFUSED, SAMPLE_ROWS

_NARROWING = 1 - 1 / np.maximum(np.arange(SAMPLE_ROWS + 1), 1)  # by the number of distinct values


@routine
def load_available(task: Record, sets: Array, target: int, rows: int) -> None:
    bitsets.fill(sets, target, rows)
    for word in range(sets.shape[1]):
        sets[target, word] &= ~sets[SOLD_OUT, word]
    for place in range(min(task["refused_count"], MAX_REFUSED)):
        if task["refused"][place] != NO_ROW:
            bitsets.discard(sets, target, task["refused"][place])


@routine
def load_matches(dialogue: Record, index: Index, sets: Array) -> None:
    """Fill MATCHES, SOLD_OUT, and a set for each wish from FIRST_TERM on."""
    for word in range(sets.shape[1]):
        sets[SOLD_OUT, word] = index.sold_out[word]
    load_available(dialogue["tasks"][dialogue["focus"]], sets, MATCHES, len(index.ranks))
    for wish in range(dialogue["wish_count"]):
        load_term(index, sets, FIRST_TERM + wish, dialogue["wishes"][wish])
        bitsets.intersect(sets, MATCHES, FIRST_TERM + wish)


@routine
def _find_conflict(dialogue: Record, sets: Array, rows: int) -> bool:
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
    load_available(dialogue["tasks"][dialogue["focus"]], sets, later + count, rows)
    for place in range(count - 1, 0, -1):
        bitsets.put_common(sets, later + place, later + place + 1, FIRST_TERM + order[place])
    kept, earlier, all_grounded = CANDIDATES, SPARE, True
    bitsets.copy(sets, kept, later + count)
    bitsets.copy(sets, earlier, later + count)
    for place in range(count):
        if bitsets.overlap(sets, kept, later + place + 1):
            belief = beliefs[dialogue["wish_beliefs"][order[place]]]
            belief["conflict"], belief["blocking"] = 1, bitsets.overlap(sets, earlier, later + place + 1)
            all_grounded &= is_grounded(belief)
            bitsets.intersect(sets, kept, FIRST_TERM + order[place])
        bitsets.intersect(sets, earlier, FIRST_TERM + order[place])
    return all_grounded


@routine
def _sample_columns(dialogue: Record, index: Index, sets: Array) -> None:
    """From the first matches, estimate how varied and how often filled each open column is."""
    sample = dialogue["sample"]
    count = min(len(sample), dialogue["tasks"][dialogue["focus"]]["matches"])
    bitsets.write_first(sets, MATCHES, sample, count)
    for slot in range(index.ranks.shape[1]):
        if index.slots[slot]["askable"]:
            state, seen, filled = dialogue["slots"][slot], np.uint64(0), 0
            for place in range(0 if state["held"] else count):
                rank = int(index.ranks[sample[place], slot])
                seen |= bitsets.bit((rank * 0x9E3779B1) >> 20)
                filled += rank >= 0
            state["narrowing"] = _NARROWING[bitsets.ones(seen)]
            state["coverage"] = filled / max(count, 1)


@routine
def look_up(dialogue: Record, index: Index, sets: Array) -> None:
    """Recompute all that depends on the table."""
    task = dialogue["tasks"][dialogue["focus"]]
    load_matches(dialogue, index, sets)
    task["matches"] = bitsets.size(sets, MATCHES)
    if task["row"] != NO_ROW and not task["booked"] and not bitsets.contains(sets, MATCHES, task["row"]):
        task["row"] = NO_ROW
        task["picked"] = 0
    for place in range(dialogue["belief_count"]):
        dialogue["beliefs"][place]["conflict"] = dialogue["beliefs"][place]["blocking"] = 0
    _sample_columns(dialogue, index, sets)
    task["impossible"] = 0
    if not task["matches"]:
        task["impossible"] = _find_conflict(dialogue, sets, len(index.ranks))
    dialogue["stale"] = 0


@routine
def nearest_set(dialogue: Record, sets: Array, rows: int) -> int:
    """After `load_matches`: the set of available rows that break the fewest wishes."""
    count = dialogue["wish_count"]
    within = FIRST_TERM + count  # the set `within + n` holds the rows that break at most n wishes
    for breaks in range(count + 1):
        load_available(dialogue["tasks"][dialogue["focus"]], sets, within + breaks, rows)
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
