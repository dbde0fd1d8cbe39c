"""The agent: a turn is a pure function from a state and what the user said to a new state and a reply."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from msgspec import structs

from ..kb.constraints import Constraint
from ..kb.domain import Domain
from ..kb.errors import InputError, brief, suggest
from ..kb.queries.terms import Terms
from . import acts as a
from .bookings import Aftersales, Booked, StoreView
from .core import records as r
from .core import step
from .core.codec import read_reply
from .protocols import Language, Policy
from .replies import BookingResult, History, Notice, Reply
from .stages import changing
from .stages.addressing import addressed, held_values, with_linked_value
from .stages.aftersales import BookingTalk, Detour, references
from .stages.find_task_acts import recalled
from .stages.handover import hand_over, hear_message
from .stages.timing import caught_up
from .state import State, restore
from .task_turn import Moved, apply, encoded, make_move, take_turn


class Agent:
    """A policy and a language for one domain. It holds no conversation, so one agent serves many."""

    def __init__(self, domain: Domain, policy: Policy, language: Language) -> None:
        self.domain, self.policy, self.language = domain, policy, language

    def start(self, aftersales: Aftersales | None = None) -> State:
        sales = aftersales or Aftersales()
        terms = Terms(changing.with_own_rows(self.domain, sales).current())
        state = State(np.zeros(1, r.DIALOGUE), terms, aftersales=sales)
        apply(step.BEGIN, state)
        return state

    def resume(self, saved: Any) -> State:
        """Take up a conversation from `State.to_json()`, even if the table or the run has changed since."""
        state = restore(saved, self.start)
        apply(step.RESUME, state)
        return state

    def understand(self, state: State, said: str | Iterable[a.ActLike]) -> list[a.UserAct]:
        """The checked acts in text or acts, as `turn` would take them. Raises InputError."""
        if isinstance(said, str):
            acts = self.parse(said, context_of(state), state.is_alone, held_values(state))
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

    def references(self, state: State, heard: Sequence[a.UserAct]) -> list[str] | None:
        """What this turn needs of a store, beside the conversation's own bookings. None if nothing."""
        return None if self.domain.task.finds else references(state, heard)

    def turn(
        self,
        state: State,
        said: str | Iterable[a.ActLike],
        store: StoreView | None = None,
        is_typed: bool = False,
    ) -> tuple[State, Reply]:
        """Reply to text or acts. Raises InputError for input that cannot be used.

        Without a `store`, it can neither look up, change nor cancel a booking, nor take a message.
        `is_typed` says that acts were understood from text.
        """
        state = caught_up(state, self.domain, self.resume)
        if state.dialogues["accepted"][0] or state.aftersales.stage == "cancelling":
            raise InputError("a booking is waiting for its result; call settle() before the next turn")
        heard, is_typed = self.understand(state, said), is_typed or isinstance(said, str)
        detour = self._detour(state, heard, store) if store else Detour(state, heard)
        if detour.state.aftersales.stage == "cancelling":
            return detour.state, Reply(heard=tuple(heard), cancellation=detour.state.aftersales.subject)
        state, reply = self._go_on(detour, bool(heard) or is_typed, store, is_typed)
        return state, structs.replace(reply, heard=tuple(heard), message=detour.message)

    def settle(
        self, state: State, result: BookingResult, task: str | None = None, booked: Booked | None = None,
        store: StoreView | None = None,
    ) -> tuple[State, Reply]:  # fmt: skip
        """Tell the agent what came of `Reply.booking` or `Reply.cancellation`. Only "done" yields `book`.

        A refusal is of every row in the booking, unless `task` says which one was the obstacle.
        `booked` is the booking as the store has it now.
        """
        if result not in get_args(BookingResult):
            raise InputError(
                f"a booking cannot end as {brief(result)}; {suggest(str(result), get_args(BookingResult))}"
            )
        if state.terms.domain is not self.domain.current():
            state = self.resume(state.to_json())
        if state.aftersales.stage == "cancelling":
            return self._settle_cancellation(state, result)
        if not state.dialogues["accepted"][0]:
            raise InputError("no booking is waiting for a result; call settle() only when a reply has one")
        booking, state = _booking(state), state.copy().unstalled()
        if result == "refused":
            tasks = 1 << self.domain.task_number(task) if task else (1 << len(self.domain.tasks)) - 1
            moved = make_move(state, *apply(step.REFUSE, state, tasks), self.policy)
            return self._reply(moved._replace(notices=[Notice("booking_refused"), *moved.notices]))
        apply(step.BOOK, state)
        *answers, _ = read_reply(state.dialogues[0], state.terms)
        detour = Detour(state, [])
        detour.set_stage("", booked)
        if result == "unknown":
            detour.tell("booking_unknown")
        if booked:
            detour.tell("reference" if result == "done" else "unknown_reference", booked)
            if (
                booked.owner_reference
                and result == "done"
                and store
                and (store.can_cancel or store.can_change)
            ):
                detour.notices.append(Notice("later_reference", reference=booked.reference))
        return self._reply(
            Moved(detour.state, [*answers, booking if result == "done" else a.Bye()], detour.notices)
        )

    def _settle_cancellation(self, state: State, result: BookingResult) -> tuple[State, Reply]:
        detour, booking = Detour(state, []), state.aftersales.subject
        if result == "done":
            if isinstance(state.move, a.NoMatch):  # what has come free may make it untrue
                detour.state = state.copy()
                detour.state.dialogues["reply"]["kind"], detour.state.dialogues["stale"] = r.NO_MOVE, 1
            detour.tell("booking_cancelled", booking)
            detour.finish(None)
        else:
            detour.tell("cancel_unknown" if result == "unknown" else "cancel_failed", booking)
            detour.set_stage("", booking)
            detour.offer_a_person()
        return self._go_on(detour)

    def _detour(self, state: State, heard: list[a.UserAct], store: StoreView) -> Detour:
        sales = state.aftersales
        if sales.asked or sales.stage == "served":
            state = state.with_aftersales(asked=None, waiting=(), stage=sales.stage.replace("served", ""))
        detour = Detour(state, list(heard))
        if isinstance(sales.asked, a.OfferMessage | a.RequestMessage) and hear_message(detour, sales.asked):
            return detour
        if references(replace(state, aftersales=sales), heard) is not None and not self.domain.task.finds:
            BookingTalk(detour, store).run(sales.asked, sales.waiting)
        if sales.asked:  # the task's offer was not the last thing asked, so there can be no yes to it
            detour.heard = [a.Repeat() if act == a.Affirm() else act for act in detour.heard]
        elif sales.stage == "served" and heard and all(isinstance(act, a.Deny | a.Thanks) for act in heard):
            detour.heard = [a.Bye()]
        return detour

    def _go_on(
        self, detour: Detour, is_said: bool = True, store: StoreView | None = None, is_typed: bool = False
    ) -> tuple[State, Reply]:
        state = self._begun(detour) if detour.begins else detour.state
        if not detour.question:
            moved = take_turn(state, detour.heard, is_said, is_typed, self.policy, self.language)
            if not moved.acts:
                return moved.state, Reply(booking=_booking(moved.state))
            if detour.notices and detour.heard == [a.Repeat()]:  # it was the agent that asked again
                moved = moved._replace(state=moved.state.unstalled())
            detour.state = moved.state
            if store:
                hand_over(detour, is_typed)
            if not detour.question:
                return self._reply(moved._replace(notices=[*detour.notices, *moved.notices]))
            state = self._reply(moved._replace(state=detour.state))[0]
        history = History(sentences=dict(state.sentences))
        text = self.language.say([detour.question], detour.notices, history)
        state = replace(state, sentences=history.sentences, is_alone=not detour.notices)
        reply = Reply((detour.question,), text, notices=tuple(detour.notices))
        return state.with_aftersales(asked=detour.question), reply

    def _begun(self, detour: Detour) -> State:
        """A new search, which for a change holds what the booking has."""
        sales = detour.state.aftersales
        state = replace(self.start(sales), sentences=detour.state.sentences)
        if booking := changing.moving(sales):
            changing.take_up(booking, state)
            kept = changing.kept_values(booking, detour.heard, state.terms.domain)
            detour.heard = [new for act in detour.heard for new in self._read_again(act, kept)]
            apply(step.HEAR, state, turns=encoded(kept, state))
            state.dialogues["turn"], state.dialogues["reply"]["kind"] = 1, r.NO_MOVE
        return state

    def _read_again(self, act: a.UserAct, kept: Sequence[a.Inform]) -> Sequence[a.UserAct]:
        """Words such as "a week later" could not be read before the booking had been looked up."""
        if not (isinstance(act, a.Inform) and str(act.value).startswith("“")):
            return [act]
        held = [Constraint(one.slot, one.value) for one in kept]
        again = self.parse(str(act.value).strip("“”"), [a.Request(act.slot, echo={})], held=held)
        informs = [one for one in again if isinstance(one, a.Inform)]
        return informs if any(one.slot == act.slot for one in informs) else [act]

    def _reply(self, moved: Moved) -> tuple[State, Reply]:
        state, acts, notices, decision = moved
        is_served = state.is_booked or state.aftersales.stage == "served"
        history = History(state.last_acts, dict(state.sentences), is_served, tuple(state.constraints))
        text, done = self.language.say(acts, notices, history), isinstance(acts[-1], a.Book | a.Bye)
        done |= self.domain.task.finds and isinstance(acts[-1], a.Results)
        reply = Reply(tuple(acts), text, done, tuple(notices), decision=decision)
        # Whoever has just turned an offer down may be saying "ok" to the end of it all.
        has_refused = state.dialogues["heard"][0, r.DENY] and decision and isinstance(state.move, a.Offer)
        is_alone = not (notices or has_refused)
        return replace(state, last_acts=reply.acts, sentences=history.sentences, is_alone=is_alone), reply


def context_of(state: State) -> Sequence[a.AgentAct]:
    """What a text answers. While a booking is the subject, "make it 8" is about that."""
    sales, acts = state.aftersales, state.last_acts
    is_between_tasks = state.is_booked or sales.stage in ("served", "changing")
    if sales.subject and is_between_tasks and isinstance(state.move, a.ReqMore | a.Bye):
        acts = (a.Book(sales.subject.values, 1, sales.subject.key),)
    return (*acts, sales.asked) if sales.asked else acts


def _booking(state: State) -> a.Book:
    offer = state.move
    assert isinstance(offer, a.Offer)
    return a.Book(offer.values, offer.matches, offer.key, offer.changes)
