"""What a find task's policy sees: the beliefs go through the soft lookup, whose summary is the observation.

It is laid out as a booking's is, so the same networks and learners fit.
"""

import math
from enum import IntEnum

from ...kb.compiled import Array, Record, routine
from ...kb.index import bitsets
from ...kb.index.arrays import Index
from ...kb.index.exact_lookup import FIRST_TERM, MATCHES, load_term
from ...kb.queries.likelihood import Soft, add_clue
from ...kb.soft import look_up, write_best
from ..observation import DIALOGUE_FACTS, SLOT_FACTS, DialogueFact, SlotFact
from . import records as r
from .beliefs import RIVAL_SHARE, USUAL_CONFIDENCE
from .featuriser import MOST_COUNTED
from .finding import MOST_QUESTIONS, MOST_REQUESTS, write_mask

MOST_BITS = 16  # an entropy is seen as a share of this


class RowSummary(IntEnum):
    """These take the places of facts about offers."""

    ENTROPY = DialogueFact.OFFERS
    FIRST = DialogueFact.ROW_STANDS  # the chance that the likeliest row is the one
    LISTED = DialogueFact.PASSED  # that one of the five likeliest is
    WORTH = DialogueFact.PREFERENCE  # the same, with less for a lower place


class SlotSummary(IntEnum):
    ENTROPY = SlotFact.NARROWING  # of the column, among the rows as they are weighed now
    ENTROPY_LEFT = SlotFact.RARITY  # as a share of what it was at first
    COVERAGE = SlotFact.COVERAGE  # the chance that the row's cell is filled
    DOUBT = SlotFact.SHOWN  # the entropy of the tracker's belief, which knows nothing of other columns
    DOUBT_LEFT = SlotFact.ECHOED


@routine
def _confidence(dialogue: Record, belief: Record) -> float:
    """A correction weakens what it pushes aside. A second answer or reading does not: both are evidence."""
    is_second = belief["fresh"] > 0
    for place in range(dialogue["belief_count"]):
        other = dialogue["beliefs"][place]
        is_second |= other["slot"] == belief["slot"] and other["held"] > 0 and other["prompted"] > 0
    whole = (1 if belief["scored"] else USUAL_CONFIDENCE) * (RIVAL_SHARE if is_second > belief["held"] else 1)
    return min(belief["weight"] / whole, 1)


@routine
def weigh_beliefs(dialogue: Record, index: Index, sets: Array, soft: Soft) -> None:
    """Fill the lookup's p and q. A value that was pushed aside still counts, unless it was denied."""
    for column in range(len(soft.work.known)):
        soft.work.known[column] = soft.work.wanted[column] = 0
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        if belief["weight"] > 0 and belief["slot"] < len(soft.work.known):
            confidence = _confidence(dialogue, belief)
            if belief["repeated"] and belief["scored"]:  # each saying counts, and is no surer for the other
                confidence = 1 - math.sqrt(1 - confidence)
            for _ in range(1 + belief["repeated"]):
                add_clue(soft.cells, soft.work, index, sets, soft.clues, belief["token"], confidence)


@routine
def _admit_rows(task: Record, rows: Array) -> bool:
    """All but those that the user has turned down. Returns whether that left none, so that all are back."""
    for row in range(len(rows)):
        rows[row] = 1
    left = len(rows)
    for place in range(min(task["refused_count"], r.MAX_REFUSED)):
        if 0 <= task["refused"][place] < len(rows):
            left -= rows[task["refused"][place]] > 0
            rows[task["refused"][place]] = 0
    if not left:
        task["refused_count"] = 0
        for row in range(len(rows)):
            rows[row] = 1
    return not left


@routine
def _count_matches(dialogue: Record, index: Index, sets: Array, soft: Soft) -> int:
    """The hard lookup: the rows that meet every value held, where a gap meets any."""
    bitsets.fill(sets, MATCHES, len(soft.work.rows))
    for wish in range(dialogue["wish_count"]):
        load_term(index, sets, FIRST_TERM, dialogue["wishes"][wish])
        gaps = soft.cells.gaps[index.terms[dialogue["wishes"][wish]]["slot"]]
        for word in range(len(gaps)):
            sets[MATCHES, word] &= sets[FIRST_TERM, word] | gaps[word]
    return bitsets.size(sets, MATCHES)


@routine
def _doubt(soft: Soft, column: int) -> float:
    """The entropy of the tracker's belief about a column, in bits."""
    if not soft.work.known[column]:
        return soft.cells.entropies[column]
    entropy = 0.0
    for value in range(soft.cells.starts[column] + 1, soft.cells.starts[column + 1]):
        entropy -= soft.work.chances[value] * math.log2(max(soft.work.chances[value], 1e-300))
    return entropy


@routine
def _describe_slots(dialogue: Record, index: Index, soft: Soft, facts: Array) -> None:
    """Each slot's history, and its entropies if it may be asked for."""
    for slot in range(len(index.slots)):
        state, at = dialogue["slots"][slot], DIALOGUE_FACTS + SLOT_FACTS * slot
        facts[at + SlotFact.DONTCARE.value] = state["dontcare"]
        facts[at + SlotFact.FILLED.value] = state["held"] > 0
        facts[at + SlotFact.ASKED.value] = min(state["asked"] / MOST_REQUESTS, 1)
        facts[at + SlotFact.CARE.value] = index.slots[slot]["care"]
        facts[at + SlotFact.CORRECTED.value] = state["corrected"] > 0
        facts[DialogueFact.DONTCARES.value] += state["dontcare"] / len(index.slots) * 0.999
        facts[DialogueFact.TALKATIVE.value] += (state["held"] > 0) / len(index.slots) * 0.999
        if soft.work.wanted[slot]:
            entropy, doubt = soft.work.entropies[slot], _doubt(soft, slot)
            at_first = max(soft.cells.entropies[slot], 1e-9)
            facts[at + SlotSummary.ENTROPY.value] = min(entropy / MOST_BITS, 1)
            facts[at + SlotSummary.ENTROPY_LEFT.value] = min(entropy / at_first, 1)
            facts[at + SlotSummary.COVERAGE.value] = max(1 - soft.work.masses[soft.cells.starts[slot]], 0)
            facts[at + SlotSummary.DOUBT.value] = min(doubt / MOST_BITS, 1)
            facts[at + SlotSummary.DOUBT_LEFT.value] = min(doubt / at_first, 1)
    for place in range(dialogue["belief_count"]):
        belief = dialogue["beliefs"][place]
        if belief["held"]:
            at = DIALOGUE_FACTS + SLOT_FACTS * belief["slot"]
            facts[at + SlotFact.CONFIDENCE.value] = belief["weight"] if belief["scored"] else 1
            facts[at + SlotFact.REPEATED.value] = belief["repeated"]
    if dialogue["reply"]["kind"] == r.REQUEST:
        facts[DIALOGUE_FACTS + SLOT_FACTS * dialogue["reply"]["slot"] + SlotFact.LAST_MOVE.value] = 1


@routine
def observe(soft: Soft, dialogue: Record, index: Index, sets: Array, facts: Array, mask: Array) -> None:
    """Look the beliefs up, keep the best rows in `likeliest`, and fill a cleared observation and mask."""
    task, work, best = dialogue["tasks"][0], soft.work, dialogue["likeliest"]
    write_mask(dialogue, index, soft.clues, mask)
    weigh_beliefs(dialogue, index, sets, soft)
    for slot in range(len(index.slots)):
        work.wanted[slot] = mask[r.SLOT_MOVES * slot + r.REQUEST]
    dialogue["all_refused"] = _admit_rows(task, work.rows)
    look_up(soft.cells, work)
    count = dialogue["likeliest_count"] = write_best(work, best, r.MAX_LISTED)
    task["matches"] = _count_matches(dialogue, index, sets, soft)
    listed = worth = 0.0
    for place in range(count):
        listed += work.rows[best[place]]
        worth += work.rows[best[place]] * (1 - place / r.MAX_LISTED)
    facts[RowSummary.ENTROPY.value] = min(work.entropies[len(index.slots)] / MOST_BITS, 1)
    facts[RowSummary.FIRST.value] = min(work.rows[best[0]], 1)
    facts[RowSummary.LISTED.value], facts[RowSummary.WORTH.value] = min(listed, 1), min(worth, 1)
    facts[DialogueFact.TURN.value] = min(dialogue["turn"] / MOST_QUESTIONS, 1)
    facts[DialogueFact.MATCHES.value] = min(math.log1p(task["matches"]) / math.log1p(MOST_COUNTED), 1)
    facts[DialogueFact.NO_MATCH.value] = task["matches"] == 0
    _describe_slots(dialogue, index, soft, facts)
