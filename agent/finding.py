"""A find task's side of a turn: the tracker's beliefs go through the soft lookup, and a ranking ends it.

The observation and the actions are laid out as a booking's are, so the same networks and learners fit.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..kb import bitsets
from ..kb.clues import CLUE, Clues, add_clue
from ..kb.compiled import Array, Record, kernel, routine
from ..kb.index import Index
from ..kb.lookup import FIRST_TERM, MATCHES, NO_ROW, NO_SLOT, load_term
from ..kb.soft import Cells, Workspace, blank_workspace, look_up, soft_table, write_best
from ..kb.terms import Terms
from . import core
from . import records as r
from .beliefs import RIVAL_SHARE, USUAL_CONFIDENCE, believe, bumped, tally, withdraw
from .moves import answer_questions, open_reply
from .observation import DIALOGUE_FACTS, SLOT_FACTS, DialogueFact, SlotFact
from .tracker import begin, note_kinds

MOST_BITS = 16  # an entropy is seen as a share of this
MOST_QUESTIONS = 8  # before a list
_MOST_REQUESTS = 2  # for one column
_MOST_COUNTED = 255
_NO_WORK, _NO_CLUES = blank_workspace(0, 0, 0), np.zeros(0, CLUE)
_BEST_COUNT, _STARTS_OVER = r.MAX_LISTED, r.MAX_LISTED + 1  # places in `sample`, after the best rows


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


class Soft(NamedTuple):
    cells: Cells
    work: Workspace
    clues: Array  # [tokens] CLUE


def soft_for(terms: Terms) -> Soft:
    table = soft_table(terms.domain)
    return Soft(table.cells, table.workspace(), Clues(table, terms).records)


@routine
def _rule_out(task: Record, row: int) -> None:
    task["refused"][task["refused_count"] % r.MAX_REFUSED] = row
    task["refused_count"] += 1


@routine
def _take_in(dialogue: Record, index: Index, act: Record) -> None:
    kind, slot, reply = act["kind"], act["slot"], dialogue["reply"]
    if kind == r.INFORM:
        believe(dialogue, index, act["value"], act["confidence"])
    elif kind == r.QUESTION:
        dialogue["slots"][slot]["asked_about"] = dialogue["slots"][slot]["unanswered"] = 1
    elif kind == r.DONTCARE or kind == r.DONTKNOW:
        if reply["kind"] == r.REQUEST and reply["slot"] == slot:  # knowing no more takes nothing back
            dialogue["slots"][slot]["dontcare"] = 1
        else:
            withdraw(dialogue, slot)


@routine
def listen(dialogue: Record, index: Index, turn: Record) -> None:
    """Take in a turn. Unlike a booking's, a pick gives up no belief, and a no to a list is to all of it."""
    task, heard, picked = dialogue["tasks"][0], dialogue["heard"], -1
    first = note_kinds(dialogue, index, turn)
    for place in range(dialogue["belief_count"]):
        dialogue["beliefs"][place]["fresh"] = 0
    for place in range(first, turn["count"]):
        _take_in(dialogue, index, turn["acts"][place])
        picked = turn["acts"][place]["value"] if turn["acts"][place]["kind"] == r.PICK else picked
    tally(dialogue, index)
    move, row, task["row"] = dialogue["reply"]["kind"], task["row"], NO_ROW
    is_no = heard[r.ALTERNATIVES] or heard[r.DENY] > heard[r.AFFIRM]
    task["wants_list"] = heard[r.BROWSE] or heard[r.ALTERNATIVES] or picked >= task["listed_count"]
    if picked >= 0:
        task["row"] = task["listed"][picked] if picked < task["listed_count"] else NO_ROW
    elif move == r.OFFER and is_no:
        _rule_out(task, row)
    elif move == r.RESULTS and (is_no or heard[r.BROWSE]):
        for place in range(task["listed_count"]):
            _rule_out(task, task["listed"][place])
    elif heard[r.QUESTION] and not heard[r.INFORM] and (move == r.OFFER or move == r.RESULTS):
        task["row"] = row if move == r.OFFER else task["listed"][0]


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
def _write_mask(dialogue: Record, index: Index, clues: Array, mask: Array) -> None:
    task, heard, move = dialogue["tasks"][0], dialogue["heard"], dialogue["reply"]["kind"]
    on_task = r.SLOT_MOVES * len(index.slots) - r.OFFER
    goes_on = heard[r.INFORM] | heard[r.DENY] | heard[r.ALTERNATIVES] | task["wants_list"]
    is_content = (heard[r.AFFIRM] or heard[r.THANKS]) and not goes_on
    if task["row"] != NO_ROW:
        mask[on_task + r.OFFER] = True
    elif heard[r.BYE] or (is_content and (move == r.RESULTS or move == r.OFFER)):
        mask[on_task + r.FAREWELL] = True
    else:
        mask[on_task + r.RESULTS] = True
        if not task["wants_list"] and dialogue["turn"] < MOST_QUESTIONS:
            mask[on_task + r.REQMORE] = not (dialogue["turn"] or dialogue["belief_count"])
            for slot in range(len(index.slots)):
                state = dialogue["slots"][slot]
                is_open = state["asked"] < _MOST_REQUESTS and not (state["dontcare"] or state["asked_about"])
                is_sure = state["held"] > state["doubtful"]
                mask[r.SLOT_MOVES * slot + r.REQUEST] = (
                    index.slots[slot]["askable"] and is_open and not is_sure
                )
            for place in range(dialogue["belief_count"]):
                belief = dialogue["beliefs"][place]
                if belief["repeated"] or clues[belief["token"]]["is_rough"]:  # it will get no better
                    mask[r.SLOT_MOVES * belief["slot"] + r.REQUEST] = False


@routine
def _doubt(soft: Soft, column: int) -> float:
    if not soft.work.known[column]:
        return soft.cells.entropies[column]
    entropy = 0.0
    for value in range(soft.cells.starts[column] + 1, soft.cells.starts[column + 1]):
        entropy -= soft.work.chances[value] * math.log2(max(soft.work.chances[value], 1e-300))
    return entropy


@routine
def _describe_slots(dialogue: Record, index: Index, soft: Soft, facts: Array) -> None:
    for slot in range(len(index.slots)):
        state, at = dialogue["slots"][slot], DIALOGUE_FACTS + SLOT_FACTS * slot
        facts[at + SlotFact.DONTCARE.value] = state["dontcare"]
        facts[at + SlotFact.FILLED.value] = state["held"] > 0
        facts[at + SlotFact.ASKED.value] = min(state["asked"] / _MOST_REQUESTS, 1)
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
def observe(dialogue: Record, index: Index, sets: Array, soft: Soft, facts: Array, mask: Array) -> None:
    """Look the beliefs up, keep the best rows in `sample`, and fill a cleared observation and mask."""
    task, work, best = dialogue["tasks"][0], soft.work, dialogue["sample"]
    _write_mask(dialogue, index, soft.clues, mask)
    weigh_beliefs(dialogue, index, sets, soft)
    for slot in range(len(index.slots)):
        work.wanted[slot] = mask[r.SLOT_MOVES * slot + r.REQUEST]
    best[_STARTS_OVER] = _admit_rows(task, work.rows)
    look_up(soft.cells, work)
    count = best[_BEST_COUNT] = write_best(work, best, r.MAX_LISTED)
    task["matches"] = _count_matches(dialogue, index, sets, soft)
    listed = worth = 0.0
    for place in range(count):
        listed += work.rows[best[place]]
        worth += work.rows[best[place]] * (1 - place / r.MAX_LISTED)
    facts[RowSummary.ENTROPY.value] = min(work.entropies[len(index.slots)] / MOST_BITS, 1)
    facts[RowSummary.FIRST.value] = min(work.rows[best[0]], 1)
    facts[RowSummary.LISTED.value], facts[RowSummary.WORTH.value] = min(listed, 1), min(worth, 1)
    facts[DialogueFact.TURN.value] = min(dialogue["turn"] / MOST_QUESTIONS, 1)
    facts[DialogueFact.MATCHES.value] = min(math.log1p(task["matches"]) / math.log1p(_MOST_COUNTED), 1)
    facts[DialogueFact.NO_MATCH.value] = task["matches"] == 0
    _describe_slots(dialogue, index, soft, facts)


@routine
def move(dialogue: Record, index: Index, action: int) -> None:
    """Carry out an action that `observe` allowed."""
    task, reply, on_slots = dialogue["tasks"][0], dialogue["reply"], r.SLOT_MOVES * len(index.slots)
    kind = r.REQUEST if action < on_slots else r.OFFER + action - on_slots
    open_reply(dialogue, kind, action // r.SLOT_MOVES if kind == r.REQUEST else NO_SLOT)
    dialogue["turn"] += 1
    if kind == r.REQUEST:
        state = dialogue["slots"][reply["slot"]]
        reply["token_count"], state["asked"] = 0, bumped(state["asked"])
        for place in range(dialogue["belief_count"]):
            belief = dialogue["beliefs"][place]
            is_likely = belief["held"] > 0 and belief["weight"] > 0.5  # a long shot goes unmentioned
            reply["again"] |= is_likely and belief["slot"] == reply["slot"]
            belief["stated"] &= is_likely
            reply["tokens"][reply["token_count"]] = belief["token"]
            reply["token_count"] += belief["stated"]
    elif kind == r.RESULTS:
        task["listed_count"] = reply["row_count"] = dialogue["sample"][_BEST_COUNT]
        for place in range(reply["row_count"]):
            task["listed"][place] = reply["rows"][place] = dialogue["sample"][place]
        reply["again"] = dialogue["sample"][_STARTS_OVER]
        dialogue["turn"] = 1  # whoever goes on may be asked as many questions again
    elif kind == r.OFFER:
        reply["matches"] = 1
    answer_questions(dialogue, index)


@kernel
def _apply(
    event: int, number: int, dialogues: Array, turns: Array, index: Index, sets: Array, facts: Array,
    masks: Array, soft: Soft,
) -> None:  # fmt: skip
    dialogue = dialogues[0]
    if event == core.BEGIN:
        begin(dialogue, index)
    elif event == core.RESUME:
        tally(dialogue, index)
    elif event == core.HEAR:
        listen(dialogue, index, turns[0])
        observe(dialogue, index, sets, soft, facts[0], masks[0])
    else:
        move(dialogue, index, number)


def apply(terms: Terms, event: int, *arguments: Array) -> None:
    """As `core.apply`, for a find task."""
    cells = soft_table(terms.domain).cells
    soft = soft_for(terms) if event == core.HEAR else Soft(cells, _NO_WORK, _NO_CLUES)
    _apply(event, *arguments, soft)  # pyright: ignore[reportCallIssue]
