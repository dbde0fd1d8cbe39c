"""The task's part of a turn: the tracker hears the acts, and the policy picks a move."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..kb.compiled import Record
from ..kb.errors import InputError
from ..kb.index.exact_lookup import NO_ROW, workspace
from ..kb.queries.likelihood import soft_for
from . import acts as a
from .core import records as r
from .core import step
from .core.availability import has_opening
from .core.codec import read_reply, write_turn
from .core.featuriser import sizes
from .protocols import Language, Policy
from .replies import Decision, Notice
from .stages import calendar, narrowing
from .stages.addressing import with_followers
from .stages.changing import as_a_change, moving
from .stages.nearest import rank_nearest
from .stages.non_task_acts import acknowledge, answer_asides, for_tracker
from .stages.other_rows import answers_on_a_few, wants_to_see
from .stages.questions import answer_questions
from .stages.skipping import skip_tasks
from .stages.timing import in_time
from .state import State

_NO_TURN = np.zeros(1, r.TURN)


class Moved(NamedTuple):
    """With no acts, the user has accepted the offer."""

    state: State
    acts: Sequence[a.AgentAct] = ()
    notices: Sequence[Notice] = ()
    decision: Decision | None = None


def apply(event: int, state: State, number: int = 0, turns: np.ndarray = _NO_TURN) -> tuple[Any, Any]:
    """Change the state's record in place. Returns what the policy would see next, and its mask."""
    index, domain = state.terms.index, state.terms.domain
    if domain.is_composite and (skipped := state.dialogues["tasks"]["skipped"][0]).any():
        index = index._replace(plan=index.plan.copy())
        index.plan["skipped"] = np.packbits(skipped, bitorder="little")
    fact_count, action_count = sizes(index)
    facts, masks = np.zeros((1, fact_count), np.float32), np.zeros((1, action_count), bool)
    soft = soft_for(state.terms, event == step.HEAR) if domain.task.finds else None
    sets = workspace(index, r.MAX_BELIEFS)
    step.apply(event, number, state.dialogues, turns, index, sets, facts, masks, soft)
    return facts, masks


def encoded(acts: Sequence[Any], state: State) -> np.ndarray:
    if len(acts) > a.MAX_ACTS:
        raise InputError(f"a turn holds at most {a.MAX_ACTS} acts; send fewer")
    turns = np.empty(1, r.TURN)
    write_turn(turns[0], acts, state.terms)
    informs = np.count_nonzero(turns["acts"]["kind"][0, : len(acts)] == r.INFORM)
    room = r.MAX_BELIEFS - len(state.terms.domain.details) - state.dialogues["wish_count"][0]
    if informs and informs > room:
        raise InputError(f"a conversation holds at most {r.MAX_BELIEFS} wishes; withdraw some, or restart")
    return turns


def take_turn(
    before: State,
    heard: Sequence[a.UserAct],
    is_said: bool,
    is_typed: bool,
    policy: Policy,
    language: Language,
) -> Moved:
    """`is_said` is false only for an empty list of acts. Raises InputError."""
    domain, state = before.terms.domain, before.copy()
    on_task, notices = in_time(for_tracker(heard, before.is_booked, before.last_acts), before)
    on_task, asks_when = with_followers(on_task, before), calendar.asks_when(heard, before)
    if domain.diary:
        on_task = [act for act in on_task if not (asks_when and calendar.asks_when([act], before))]
        on_task, faults = calendar.on_the_calendar(on_task, before)
        on_task, notices = [a.Restart()] * (asks_when and before.is_booked) + on_task, notices + faults
    elif is_typed and wants_to_see(on_task, before):
        on_task = [*on_task, a.Browse()]
    if domain.is_composite:
        notices += skip_tasks([*on_task, *(act for act in heard if isinstance(act, a.Skip))], state)
    doubt = next((act for act in heard if isinstance(act, a.Ambiguous)), None)
    has_news = on_task or doubt or asks_when or any(one.kind in ("skipped", "time_taken") for one in notices)
    if heard and not has_news and _is_open(before):
        acts, decision = [before.last_acts[-1]], None  # the question stands
    else:
        turns = encoded(on_task, state)
        facts, masks = apply(step.HEAR, state, turns=turns)
        if state.dialogues["accepted"][0]:
            return Moved(state)
        notices += _unusable_details(turns[0], state)
        notices += [Notice("booking_stands")] * (_stands(before) and not state.is_booked)
        notices += _choices(before, state) + (
            calendar.answers_at_once(on_task, state) if domain.diary else []
        )
        if doubt:
            encoded(doubt.readings, state)  # to check them
            state.dialogues["reply"]["kind"] = r.NO_MOVE  # a yes now is no yes to an earlier offer
            acts, decision = [a.Choose(doubt.text, doubt.readings, task=state.task_name)], None
        else:
            matches = state.dialogues["tasks"]["matches"][0, state.focus]
            asks_when |= bool(domain.diary) and matches == 1 and a.Browse() in on_task
            if asks_when and matches:
                masks = narrowing.only(
                    masks, r.SLOT_MOVES * domain.number(calendar.slot_to_list(state)) + r.REQUEST
                )
                notices.append(Notice("free_times"))
            elif matches and (vague := narrowing.vague_slot(on_task, state)) is not None:
                masks = narrowing.only(masks, r.SLOT_MOVES * vague + r.REQUEST)
            elif is_said and all(isinstance(act, a.Hello | a.Restart | a.Thanks) for act in on_task):
                masks = narrowing.opening(state, masks)
            elif is_typed:
                masks = narrowing.after_typing(state, masks)
            moved = make_move(state, facts, masks, policy, asks_when)
            acts, decision, notices = moved.acts, moved.decision, [*notices, *moved.notices]
        notices += answers_on_a_few(on_task, acts, state) if is_typed and not domain.diary else []
        acts = [a.Hello()] * bool(state.dialogues["heard"][0, r.HELLO]) + _about(acts, heard)
    state, answers = answer_questions(heard, state, language)
    notices = [
        *answers,
        *answer_asides(heard, before, state),
        *notices,
        *acknowledge(heard, acts, notices, domain),
    ]
    state = replace(state, stalls=before.stalls + 1 if _is_stalled(before, state, acts, notices) else 0)
    if state.needs_a_hint:
        notices.append(Notice("stuck", wishes=tuple(state.constraints)))
    return Moved(state, acts, notices, decision)


def make_move(
    state: State, facts: np.ndarray, masks: np.ndarray, policy: Policy, asks_when: bool = False
) -> Moved:
    """Let the policy pick one of the allowed moves, and change the state's record by it."""
    booking, offer = moving(state.aftersales), narrowing.task_action(state, masks, r.OFFER)
    if booking and masks[0, offer]:  # the offer shows all of the change, so nothing needs asking first
        masks = narrowing.only(masks, offer)
    masks = calendar.in_order(state, masks)
    allowed = np.flatnonzero(masks).tolist()
    action = int(policy.act(facts, masks)[0]) if len(allowed) > 1 else allowed[0]
    action = action if action in allowed else allowed[-1]  # whatever the policy does
    apply(step.MOVE, state, action)
    rank_nearest(state.dialogues, state.terms)
    (*answers, move), notices = read_reply(state.dialogues[0], state.terms), []
    if state.terms.domain.diary:
        move, notices = calendar.with_free_times(move, state, asks_when), calendar.reasons(move, state)
    if booking and not (move := as_a_change(move, booking)):
        state.dialogues["reply"]["kind"] = r.REQMORE
        move, notices = a.ReqMore(task=state.task_name), [Notice("what_to_change", row=booking.values)]
    return Moved(state, [*answers, move], notices, Decision(facts[0], masks[0], action))


def _stands(state: State) -> bool:
    subject = state.aftersales.subject
    return state.is_booked and not (subject and subject.status == "unknown")


def _unusable_details(turn: Record, state: State) -> Iterator[Notice]:
    acts = turn["acts"][: turn["count"]].tolist()
    for slot, token in {slot: token for kind, slot, token, _ in acts if kind == r.UNUSABLE}.items():
        value = None if token == r.NO_TOKEN else state.terms.constraints[token].value
        yield Notice("unusable_detail", state.terms.domain.names[slot], value)


def _choices(before: State, after: State) -> list[Notice]:
    """A yes that books nothing yet must not pass for one that does."""
    rows = zip(after.terms.domain.tasks, before.chosen, after.chosen, strict=True)
    return [Notice("chosen", value=task.name) for task, old, new in rows if new not in (old, NO_ROW)]


def _is_open(state: State) -> bool:
    """Whether the agent's last move still waits for an answer."""
    if isinstance(state.move, a.Choose):
        return not state.stalls  # a user who cannot choose is not held up
    if isinstance(state.move, a.Offer) and state.terms.domain.diary and not has_opening(state.dialogues[0]):
        return False
    if isinstance(state.move, a.NoMatch) and state.dialogues["tasks"]["matches"][0, state.focus]:
        return False  # someone has cancelled since
    return bool(state.last_acts) and state.dialogues["reply"]["kind"][0] < r.FAREWELL


def _about(acts: Sequence[a.AgentAct], heard: Sequence[a.UserAct]) -> list[a.AgentAct]:
    """Tell each answer which member of a list the user asked about."""
    asked = {act.slot: act.value for act in heard if isinstance(act, a.Question)}
    return [
        a.Answer(act.slot, act.value, asked.get(act.slot)) if isinstance(act, a.Answer) else act
        for act in acts
    ]


def _is_stalled(before: State, after: State, acts: Sequence[a.AgentAct], notices: Sequence[Notice]) -> bool:
    kinds = {notice.kind for notice in notices}
    is_lost = bool(kinds & {"not_understood", "unusable_detail"})
    goes_round = kinds <= {"unsure", "unsearchable"} and tuple(acts) == before.last_acts[-1:]
    return (is_lost or goes_round) and before.constraints == after.constraints
