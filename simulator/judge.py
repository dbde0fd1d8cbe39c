"""The judge: it compares how a dialogue ended with the goal and the table, and never reads the tracker."""

from ..agent.core import records as r
from ..agent.core.tasks import first_task
from ..kb.compiled import Array, Record, routine
from ..kb.index import bitsets
from ..kb.index.arrays import Index
from ..kb.index.calendar import NEVER
from ..kb.index.exact_lookup import FIRST_TERM, MATCHES, NO_ROW, NO_SLOT, load_term, standing
from ..kb.index.trips import has_trip, keep_joinable, pin
from ..kb.schedule.free_times import add_term, clear_query, is_free, keep_free, search
from .records import Outcome, is_success, is_wrong_booking
from .users.agenda_user import is_met


@routine
def can_be_met(goal: Record, evidence: Record, index: Index, sets: Array) -> bool:
    """Whether rows that were not refused meet the goal, and go together. Leaves the candidates in MATCHES."""
    bitsets.fill(sets, MATCHES, len(index.ranks))
    for place in range(min(evidence["refused_count"], r.MAX_REFUSED)):
        bitsets.discard(sets, MATCHES, evidence["refused"][place])
    for place in range(goal["want_count"]):
        if index.plan[0]["narrows"][index.terms[goal["wants"][place]]["slot"]]:
            load_term(index, sets, FIRST_TERM, goal["wants"][place])
            bitsets.intersect(sets, MATCHES, FIRST_TERM)
    if index.plan[0]["scheduled"]:
        clear_query(evidence["query"])
        for place in range(goal["want_count"]):
            add_term(evidence["query"], index, goal["wants"][place])
        keep_free(evidence["query"], index, sets, MATCHES)
    return has_trip(index, sets, MATCHES)


@routine
def _load_booking(
    goal: Record, evidence: Record, booking: Record, index: Index, sets: Array, but: int
) -> None:
    """Leave in MATCHES those booked rows that meet the goal, and for the task `but` all rows that do."""
    can_be_met(goal, evidence, index, sets)
    for task in range(len(index.task_rows)):
        if task != but:
            pin(index, sets, MATCHES, task, booking["standing"][task])


@routine
def judge_booking(goal: Record, evidence: Record, booking: Record, index: Index, sets: Array) -> int:
    """The outcome of a booking: right, or the first way in which it misses the goal."""
    for place in range(goal["want_count"]):
        if not is_met(index, goal["wants"][place], booking):
            is_detail = index.slots[index.terms[goal["wants"][place]]["slot"]]["detail"]
            return Outcome.WRONG_DETAIL.value if is_detail else Outcome.WRONG_ROW.value
    if len(index.task_rows) > 1:
        _load_booking(goal, evidence, booking, index, sets, len(index.task_rows))
        if not has_trip(index, sets, MATCHES):  # a link is broken
            return Outcome.WRONG_ROW.value
    if index.plan[0]["scheduled"]:
        can_be_met(goal, evidence, index, sets)
        if not is_free(evidence["query"], index, booking["proposal"]):
            return Outcome.WRONG_ROW.value
    if goal["prefer_slot"] >= index.ranks.shape[1]:  # the earliest time, or the latest
        start = booking["proposal"]["start"]
        after, before = (start + 1, NEVER) if goal["prefer_high"] else (0, start)
        if search(evidence["query"], index, sets, MATCHES, after, before):
            return Outcome.NOT_THE_BEST.value
    elif goal["prefer_slot"] != NO_SLOT:
        slot, high_first, row = goal["prefer_slot"], goal["prefer_high"] != 0, NO_ROW
        task = first_task(index.plan[0]["owners"][slot])
        _load_booking(goal, evidence, booking, index, sets, task)
        keep_joinable(index, sets, MATCHES, task)
        for _ in range(bitsets.size(sets, MATCHES)):
            row = bitsets.next_row(sets, MATCHES, row)
            if standing(index, row, slot, high_first) < standing(
                index, booking["standing"][task], slot, high_first
            ):
                return Outcome.NOT_THE_BEST.value
    if (
        goal["question_count"] and evidence["shown_row"] != booking["standing"][booking["task"]]
    ):  # an offer shows every column
        return Outcome.UNANSWERED.value
    return Outcome.RIGHT_BOOKING.value


@routine
def judge_leaving(user: Record, evidence: Record, last_reply: Record, index: Index, sets: Array) -> int:
    """The outcome when the user leaves: a success only if "nothing matches" was true of the goal."""
    if last_reply["kind"] != r.NOMATCH:
        return Outcome.USER_LEFT.value
    if not can_be_met(user["goal"], evidence, index, sets):
        return Outcome.HONEST_NO_MATCH.value
    return Outcome.USER_LEFT.value if user["fed_up"] else Outcome.FALSE_NO_MATCH.value


@routine
def reward(simulation: Record, settings: Record) -> float:
    """What the agent is paid for the last turn."""
    outcome = simulation["outcome"]
    if outcome == Outcome.RUNNING.value:
        return settings["turn_reward"]
    if is_success(outcome):
        return settings["turn_reward"] + settings["success_reward"]
    if is_wrong_booking(outcome):
        return settings["turn_reward"] + settings["wrong_booking_reward"]
    return settings["turn_reward"] + settings["failure_reward"]
