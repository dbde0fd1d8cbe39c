"""A find task's rules: what a turn does to its rows, which moves are allowed, and what they say."""

from ...kb.compiled import Array, Record, routine
from ...kb.index.arrays import Index
from ...kb.index.exact_lookup import NO_ROW
from ...kb.queries.likelihood import Soft
from . import records as r
from .belief_tracker import News, verdict
from .beliefs import tally
from .tasks import rule_out

MOST_QUESTIONS = 8  # before a list
MOST_REQUESTS = 2  # for one column


@routine
def follow(_: Soft, dialogue: Record, index: Index, sets: Array, news: News) -> None:
    """Unlike a booking's, a pick gives up no belief, and a no to a list is to all of it."""
    task, heard, picked = dialogue["tasks"][0], dialogue["heard"], news.picked
    tally(dialogue, index)
    move, row, task["row"] = dialogue["reply"]["kind"], task["row"], NO_ROW
    is_no = heard[r.ALTERNATIVES] or verdict(dialogue)[1]
    task["wants_list"] = heard[r.BROWSE] or heard[r.ALTERNATIVES] or picked >= task["listed_count"]
    if picked >= 0:
        task["row"] = task["listed"][picked] if picked < task["listed_count"] else NO_ROW
    elif move == r.OFFER and is_no:
        rule_out(task, row)
    elif move == r.RESULTS and (is_no or heard[r.BROWSE]):
        for place in range(task["listed_count"]):
            rule_out(task, task["listed"][place])
    elif heard[r.QUESTION] and not heard[r.INFORM] and (move == r.OFFER or move == r.RESULTS):
        task["row"] = row if move == r.OFFER else task["listed"][0]


@routine
def write_mask(dialogue: Record, index: Index, clues: Array, mask: Array) -> None:
    """Allow the move that the user is owed, or else a list and each question that is still worth asking."""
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
                is_open = state["asked"] < MOST_REQUESTS and not (state["dontcare"] or state["asked_about"])
                is_sure = state["held"] > state["doubtful"]
                mask[r.SLOT_MOVES * slot + r.REQUEST] = (
                    index.slots[slot]["askable"] and is_open and not is_sure
                )
            for place in range(dialogue["belief_count"]):
                belief = dialogue["beliefs"][place]
                if belief["repeated"] or clues[belief["token"]]["is_rough"]:  # it will get no better
                    mask[r.SLOT_MOVES * belief["slot"] + r.REQUEST] = False


@routine
def complete_move(_: Soft, dialogue: Record, index: Index, sets: Array) -> None:
    """The rest of a find task's move: which values a question echoes, or which rows a list shows."""
    task, reply, kind = dialogue["tasks"][0], dialogue["reply"], dialogue["reply"]["kind"]
    if kind == r.REQUEST:
        reply["token_count"] = 0
        for place in range(dialogue["belief_count"]):
            belief = dialogue["beliefs"][place]
            is_likely = belief["held"] > 0 and belief["weight"] > 0.5  # a long shot goes unmentioned
            reply["doubts"] |= is_likely and belief["slot"] == reply["slot"]
            belief["stated"] &= is_likely
            reply["tokens"][reply["token_count"]] = belief["token"]
            reply["token_count"] += belief["stated"]
    elif kind == r.RESULTS:
        task["listed_count"] = reply["row_count"] = dialogue["likeliest_count"]
        for place in range(reply["row_count"]):
            task["listed"][place] = reply["rows"][place] = dialogue["likeliest"][place]
        reply["starts_over"] = dialogue["all_refused"]
        dialogue["turn"] = 1  # whoever goes on may be asked as many questions again
    elif kind == r.REQMORE:
        reply["opening"] = 1
    elif kind == r.OFFER:
        reply["matches"] = 1
