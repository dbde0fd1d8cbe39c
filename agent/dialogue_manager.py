"""The agent: a turn is a pure function from a state and what the user said to a new state and a reply."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from ..kb.compiled import Record
from ..kb.constraints import Constraint
from ..kb.domain import Domain
from ..kb.errors import InputError, brief, suggest
from ..kb.index.exact_lookup import NO_ROW, workspace
from ..kb.queries.likelihood import soft_for
from ..kb.queries.terms import Terms
from . import acts as a
from .core import records as r
from .core import step
from .core.codec import read_reply, write_turn
from .core.featuriser import sizes
from .core.tasks import all_tasks
from .protocols import Language, Policy
from .replies import BookingResult, Decision, History, Notice, Reply
from .stages.addressing import addressed, held_values, with_linked_value
from .stages.find_task_acts import recalled
from .stages.nearest import rank_nearest
from .stages.non_task_acts import acknowledge, answer_asides, for_tracker
from .stages.questions import answer_questions
from .stages.timing import caught_up, in_time
from .state import State, restore

_NO_TURN = np.zeros(1, r.TURN)


class Agent:
    """A policy and a language for one domain. It holds no conversation, so one agent serves many."""

    def __init__(self, domain: Domain, policy: Policy, language: Language) -> None:
        self.domain, self.policy, self.language = domain, policy, language

    def start(self) -> State:
        state = State(np.zeros(1, r.DIALOGUE), Terms(self.domain.current()))
        self._apply(step.BEGIN, state)
        return state

    def resume(self, saved: Any) -> State:
        """Take up a conversation from `State.to_json()`, even if the table or the run has changed since."""
        state = restore(saved, self.start())
        self._apply(step.RESUME, state)
        return state

    def understand(self, state: State, said: str | Iterable[a.ActLike]) -> list[a.UserAct]:
        """The checked acts in text or acts, as `turn` would take them. Raises InputError."""
        if isinstance(said, str):
            acts = self.parse(said, state.last_acts, state.is_alone, held_values(state))
            acts = acts or ([a.Unclear()] if said.strip() else [])
        else:
            acts = a.user_acts(said)
        acts = [with_linked_value(act, state) for act in addressed(acts, self.domain, state.focus)]
        return recalled(acts, state.last_acts, self.domain, state.stalls > 0)

    def parse(
        self, text: str, context: Sequence[a.AgentAct], is_alone: bool = True, held: Sequence[Constraint] = ()
    ) -> list[a.UserAct]:
        """The checked acts in a text, given the agent's last acts. Raises InputError."""
        if len(text) > a.MAX_VALUE_LENGTH:
            raise InputError(f"a message holds at most {a.MAX_VALUE_LENGTH} characters; send a shorter one")
        return a.user_acts(self.language.parse(text, context, is_alone, held))

    def turn(self, state: State, said: str | Iterable[a.ActLike]) -> tuple[State, Reply]:
        """Reply to text or acts. Raises InputError for input that cannot be used."""
        state = caught_up(state, self.domain, self.resume)
        if state.dialogues["accepted"][0]:
            raise InputError("a booking is waiting for its result; call settle() before the next turn")
        heard = self.understand(state, said)
        on_task, notices = in_time(for_tracker(heard, state.is_booked, state.last_acts), state)
        before, state = state, _copy(state)
        is_small_talk = bool(heard or isinstance(said, str)) and all(
            isinstance(act, a.Hello | a.Restart | a.Thanks) for act in on_task
        )
        doubt = next((act for act in heard if isinstance(act, a.Ambiguous)), None)
        if heard and not on_task and not doubt and _is_open(before):
            acts, decision = [before.last_acts[-1]], None  # the question stands
        else:
            turns = self._encoded(on_task, state)
            seen = self._apply(step.HEAR, state, turns=turns)
            if state.dialogues["accepted"][0]:
                return state, Reply(booking=_booking(state), heard=tuple(heard))
            notices += self._unusable_details(turns[0], state)
            notices += [Notice("booking_stands")] if before.is_booked and not state.is_booked else []
            notices += _choices(before, state)
            if doubt:
                self._encoded(doubt.readings, state)  # to check them
                state.dialogues["reply"]["kind"] = r.NO_MOVE  # a yes now is no yes to an earlier offer
                acts, decision = [a.Choose(doubt.text, doubt.readings, task=state.task_name)], None
            else:
                acts, decision = self._move(
                    state, seen[0], _opening(state, seen[1]) if is_small_talk else seen[1]
                )
            acts = [a.Hello()] * bool(state.dialogues["heard"][0, r.HELLO]) + _about(acts, heard)
        state, answers = answer_questions(heard, state, self.language)
        notices = [
            *answers,
            *answer_asides(heard, before, state),
            *notices,
            *acknowledge(heard, acts, self.domain),
        ]
        state = replace(state, stalls=before.stalls + 1 if _is_stalled(before, state, acts, notices) else 0)
        if state.needs_a_hint:
            notices.append(Notice("stuck", wishes=tuple(state.constraints)))
        return self._reply(state, acts, notices, heard, decision)

    def settle(self, state: State, result: BookingResult, task: str | None = None) -> tuple[State, Reply]:
        """Tell the agent what came of `Reply.booking`. Only "done" yields a `book` act.

        A refusal is of every row in the booking, unless `task` says which one was the obstacle.
        """
        if result not in get_args(BookingResult):
            raise InputError(
                f"a booking cannot end as {brief(result)}; {suggest(str(result), get_args(BookingResult))}"
            )
        if state.terms.domain is not self.domain.current():
            state = self.resume(state.to_json())
        if not state.dialogues["accepted"][0]:
            raise InputError("no booking is waiting for a result; call settle() only when a reply has one")
        booking, state = _booking(state), _copy(state).unstalled()
        if result == "refused":
            tasks = 1 << self.domain.task_number(task) if task else all_tasks(self.domain.index)
            acts, decision = self._move(state, *self._apply(step.REFUSE, state, tasks))
            return self._reply(state, acts, [Notice("booking_refused")], decision=decision)
        self._apply(step.BOOK, state)
        *answers, _ = read_reply(state.dialogues["reply"][0], state.terms)
        if result == "unknown":
            return self._reply(state, [*answers, a.Bye()], [Notice("booking_unknown")])
        return self._reply(state, [*answers, booking], [])

    def _encoded(self, acts: Sequence[Any], state: State) -> np.ndarray:
        if len(acts) > a.MAX_ACTS:
            raise InputError(f"a turn holds at most {a.MAX_ACTS} acts; send fewer")
        turns = np.empty(1, r.TURN)
        write_turn(turns[0], acts, state.terms)
        informs = np.count_nonzero(turns["acts"]["kind"][0, : len(acts)] == r.INFORM)
        if informs and state.dialogues["wish_count"][0] + len(self.domain.details) + informs > r.MAX_BELIEFS:
            raise InputError(
                f"a conversation holds at most {r.MAX_BELIEFS} wishes; withdraw some, or restart"
            )
        return turns

    def _unusable_details(self, turn: Record, state: State) -> Iterator[Notice]:
        acts = turn["acts"][: turn["count"]].tolist()
        for slot, token in {slot: token for kind, slot, token, _ in acts if kind == r.UNUSABLE}.items():
            value = None if token == r.NO_TOKEN else state.terms.constraints[token].value
            yield Notice("unusable_detail", self.domain.names[slot], value)

    def _apply(
        self, event: int, state: State, number: int = 0, turns: np.ndarray = _NO_TURN
    ) -> tuple[Any, Any]:
        """Change the state's record in place. Returns what the policy would see next, and its mask."""
        index = state.terms.index
        fact_count, action_count = sizes(index)
        facts, masks = np.zeros((1, fact_count), np.float32), np.zeros((1, action_count), bool)
        sets = workspace(index, r.MAX_BELIEFS)
        soft = soft_for(state.terms, event == step.HEAR) if self.domain.task.finds else None
        step.apply(event, number, state.dialogues, turns, index, sets, facts, masks, soft)
        return facts, masks

    def _move(self, state: State, facts: np.ndarray, masks: np.ndarray) -> tuple[list[a.AgentAct], Decision]:
        allowed = np.flatnonzero(masks).tolist()
        action = int(self.policy.act(facts, masks)[0]) if len(allowed) > 1 else allowed[0]
        action = action if action in allowed else allowed[-1]  # whatever the policy does
        self._apply(step.MOVE, state, action)
        rank_nearest(state.dialogues, state.terms)
        return read_reply(state.dialogues["reply"][0], state.terms), Decision(facts[0], masks[0], action)

    def _reply(
        self,
        state: State,
        acts: Sequence[a.AgentAct],
        notices: Sequence[Notice],
        heard: Sequence[a.UserAct] = (),
        decision: Decision | None = None,
    ) -> tuple[State, Reply]:
        history = History(state.last_acts, dict(state.sentences), state.is_booked, tuple(state.constraints))
        text, done = self.language.say(acts, notices, history), isinstance(acts[-1], a.Book | a.Bye)
        done |= self.domain.task.finds and isinstance(acts[-1], a.Results)
        reply = Reply(tuple(acts), text, done, tuple(notices), None, tuple(heard), decision)
        # Whoever has just turned an offer down may be saying "ok" to the end of it all.
        has_refused = a.Deny() in heard and any(isinstance(act, a.Offer) for act in state.last_acts)
        is_alone = not (notices or has_refused)
        return replace(state, last_acts=reply.acts, sentences=history.sentences, is_alone=is_alone), reply


def _copy(state: State) -> State:
    return replace(state, dialogues=state.dialogues.view(np.uint8).copy().view(r.DIALOGUE))


def _choices(before: State, after: State) -> list[Notice]:
    """A yes that books nothing yet must not pass for one that does."""
    rows = zip(after.terms.domain.tasks, before.chosen, after.chosen, strict=True)
    return [Notice("chosen", value=task.name) for task, old, new in rows if new not in (old, NO_ROW)]


def _booking(state: State) -> a.Book:
    offer = state.last_acts[-1]
    assert isinstance(offer, a.Offer)
    return a.Book(offer.values, offer.matches, offer.key)


def _opening(state: State, masks: np.ndarray) -> np.ndarray:
    """Whoever has only said hello is asked what they want, whatever the policy would like to know."""
    action = masks.shape[1] // len(state.terms.domain.tasks) - r.TASK_MOVES + r.REQMORE - r.OFFER
    is_start = not state.dialogues["turn"][0] and masks[0, action]
    return np.arange(masks.shape[1])[None] == action if is_start else masks


def _is_open(state: State) -> bool:
    """Whether the agent's last move still waits for an answer."""
    if state.last_acts and isinstance(state.last_acts[-1], a.Choose):
        return not state.stalls  # a user who cannot choose is not held up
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
