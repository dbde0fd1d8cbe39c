"""The agent: a turn is a pure function from a state and what the user said to a new state and a reply."""

from collections.abc import Iterable, Sequence
from typing import Any, get_args

import numpy as np

from ..kb.domain import Domain
from ..kb.errors import InputError, brief, suggest
from ..kb.lookup import workspace
from ..kb.terms import Terms
from . import core
from . import records as r
from .acts import MAX_VALUE_LENGTH, ActLike, AgentAct, Book, Bye, Hello, Offer, user_acts
from .codec import read_reply, write_turn
from .moves import action_count
from .observation import observation_size
from .protocols import Language, Policy
from .replies import BookingResult, Notice, Reply
from .state import State, restore

_NO_TURN = np.zeros(1, r.TURN)


class Agent:
    """A policy and a language for one domain. It holds no conversation, so one agent serves many."""

    def __init__(self, domain: Domain, policy: Policy, language: Language) -> None:
        self.domain, self.policy, self.language = domain, policy, language

    def start(self) -> State:
        state = State(np.zeros(1, r.DIALOGUE), Terms(self.domain))
        self._apply(core.BEGIN, state, len(self.domain.names))
        return state

    def resume(self, saved: Any) -> State:
        """Take up a conversation from `State.to_json()`, even if the table or the run has changed since."""
        state = restore(saved, self.start())
        self._apply(core.RESUME, state)
        return state

    def turn(self, state: State, said: str | Iterable[ActLike]) -> tuple[State, Reply]:
        """Reply to text or acts. Raises InputError for input that cannot be used."""
        if state.terms.domain is not self.domain:
            state = self.resume(state.to_json())
        if state.dialogues["accepted"][0]:
            raise InputError("a booking is waiting for its result; call settle() before the next turn")
        notices = []
        if isinstance(said, str):
            if len(said) > MAX_VALUE_LENGTH:
                raise InputError(f"a message holds at most {MAX_VALUE_LENGTH} characters; send a shorter one")
            parsed = self.language.parse(said, state.last_acts)
            notices += [] if parsed or not said.strip() else [Notice("not_understood")]
            said = parsed
        turns = self._encoded(user_acts(said), state)
        for kind, slot, token, _ in turns["acts"][0, : turns["count"][0]].tolist():
            if kind == r.UNUSABLE:
                value = None if token == r.NO_TOKEN else state.terms.constraints[token].value
                notices.append(Notice("unusable_detail", self.domain.names[slot], value))
        was_booked, state = state.is_booked, _copy(state)
        seen = self._apply(core.HEAR, state, turns=turns)
        if was_booked and not state.is_booked:
            notices.append(Notice("booking_stands"))
        if state.dialogues["accepted"][0]:
            return state, Reply(booking=_booking(state))
        greeting = [Hello()] if state.dialogues["heard"][0, r.HELLO] else []
        return self._reply(state, [*greeting, *self._move(state, *seen)], notices)

    def settle(self, state: State, result: BookingResult) -> tuple[State, Reply]:
        """Tell the agent what came of `Reply.booking`. Only "done" yields a `book` act."""
        if result not in get_args(BookingResult):
            raise InputError(
                f"a booking cannot end as {brief(result)}; {suggest(str(result), get_args(BookingResult))}"
            )
        if state.terms.domain is not self.domain:
            state = self.resume(state.to_json())
        if not state.dialogues["accepted"][0]:
            raise InputError("no booking is waiting for a result; call settle() only when a reply has one")
        booking, state = _booking(state), _copy(state)
        if result == "refused":
            return self._reply(
                state, self._move(state, *self._apply(core.REFUSE, state)), [Notice("booking_refused")]
            )
        self._apply(core.BOOK, state)
        *answers, _ = read_reply(state.dialogues["reply"][0], state.terms)
        if result == "unknown":
            return self._reply(state, [*answers, Bye()], [Notice("booking_unknown")])
        return self._reply(state, [*answers, booking], [])

    def _encoded(self, acts: Sequence[Any], state: State) -> np.ndarray:
        turns = np.empty(1, r.TURN)
        write_turn(turns[0], acts, state.terms)
        informs = np.count_nonzero(turns["acts"]["kind"][0, : len(acts)] == r.INFORM)
        if informs and state.dialogues["wish_count"][0] + len(self.domain.details) + informs > r.MAX_BELIEFS:
            raise InputError(
                f"a conversation holds at most {r.MAX_BELIEFS} wishes; withdraw some, or restart"
            )
        return turns

    def _apply(
        self, event: int, state: State, number: int = 0, turns: np.ndarray = _NO_TURN
    ) -> tuple[Any, Any]:
        """Change the state's record in place. Returns what the policy would see next, and its mask."""
        tracked, index = len(self.domain.tracked), state.terms.index
        facts, masks = (
            np.zeros((1, observation_size(tracked)), np.float32),
            np.zeros((1, action_count(tracked)), bool),
        )
        core.apply(
            event, number, state.dialogues, turns, index, workspace(index, r.MAX_BELIEFS), facts, masks
        )
        return facts, masks

    def _move(self, state: State, facts: np.ndarray, masks: np.ndarray) -> list[AgentAct]:
        allowed = np.flatnonzero(masks).tolist()
        action = int(self.policy.act(facts, masks)[0]) if len(allowed) > 1 else allowed[0]
        self._apply(
            core.MOVE, state, action if action in allowed else allowed[-1]
        )  # whatever the policy does
        return read_reply(state.dialogues["reply"][0], state.terms)

    def _reply(
        self, state: State, acts: Sequence[AgentAct], notices: Sequence[Notice]
    ) -> tuple[State, Reply]:
        reply = Reply(
            tuple(acts), self.language.say(acts, notices), isinstance(acts[-1], Book | Bye), tuple(notices)
        )
        return State(state.dialogues, state.terms, reply.acts), reply


def _copy(state: State) -> State:
    return State(state.dialogues.view(np.uint8).copy().view(r.DIALOGUE), state.terms, state.last_acts)


def _booking(state: State) -> Book:
    offer = state.last_acts[-1]
    assert isinstance(offer, Offer)
    return Book(offer.values, offer.matches, offer.key)
