"""One turn: the agent answers, unless the server has to step in to cancel or to take a message."""

from collections.abc import Sequence

from ...agent import Reply, State
from ...agent import acts as a
from ...agent.acts import has
from ...agent.replies import History, Notice
from ...store import bookings
from ..monitoring import NOT_UNDERSTOOD
from .action_slots import validated
from .booking_turn import book
from .cancelling import answer_on_cancelling, offer_to_cancel, own_up_to_cancellation
from .draft import Draft, in_step, off_the_loop
from .messages import answer_on_messages
from .recalling import answer_on_bookings

_MANY_VALUES = 20  # with more, a turn may take tens of milliseconds


async def answer(draft: Draft) -> Draft:
    """Make the turn and commit it. Raises InputError, Conflict or Unavailable."""
    asked, about = draft.session.asked, draft.session.about
    draft.session.asked = draft.session.about = None
    if draft.message.new:
        draft.state, asked = draft.agent.start(), None
    if asked == "confirm_cancel" and (answered := await answer_on_cancelling(draft, about)):
        return answered
    if asked in ("offer_message", "request_message") and await answer_on_messages(draft, asked):
        return await draft.commit()
    await in_step()
    draft.heard = await draft.understood(draft.state)
    await in_step()
    if has(draft.heard, a.Cancel) and await offer_to_cancel(draft):
        return await draft.commit()
    if await answer_on_bookings(draft):
        return await draft.commit()
    # The agent's last offer was not the last thing asked, so there can be no yes to it.
    heard = [a.Repeat() if asked and act == a.Affirm() else act for act in draft.heard]
    if action := draft.service.settings.validate_action:
        heard = await validated(draft, action, heard)
    return await _let_the_agent_answer(draft, heard)


async def _let_the_agent_answer(draft: Draft, heard: Sequence[a.UserAct]) -> Draft:
    move = draft.state.last_acts[-1] if draft.state.last_acts else None
    if isinstance(move, a.Offer) and has(heard, a.Affirm) and (obstacle := draft.bot.obstacle(move.key)):
        draft.tell(obstacle)
        heard = [a.Alternatives() if act == a.Affirm() else act for act in heard]
    booked = draft.state.is_booked and await draft.service.store.read(bookings.latest, draft.conversation)
    if booked and booked.status == "cancelled":
        own_up_to_cancellation(draft, booked)
    offered = draft.state
    state, reply = await _turn(draft, offered, heard)
    if booked and booked.status == "unknown" and not state.is_booked:  # or it would say that it stands
        state, reply = await _turn(draft, draft.blank_state(), heard)
    if reply.booking:
        draft.state = state
        return await book(draft, reply.booking, offered)
    if has(heard, a.Unclear):
        draft.afterwards.append(NOT_UNDERSTOOD.inc)
    # A program that sends only the task's acts gets only the task's acts back.
    is_stuck = state.needs_a_person and (draft.message.text or has(draft.heard, a.Aside))
    is_complaint = any(isinstance(act, a.SmallTalk) and act.kind == "complaint" for act in heard)
    if has(heard, a.Human) or is_complaint or is_stuck:
        draft.state, draft.decision = state.unstalled(), reply.decision
        if is_complaint:
            draft.notices.append(apology := Notice("smalltalk", value="complaint"))
            draft.lines.append(draft.agent.language.say((), [apology], History()))
        elif not has(heard, a.Human):
            draft.tell("stuck")
        draft.offer_a_person()
    else:
        draft.take(state, reply)
    return await draft.commit()


async def _turn(draft: Draft, state: State, heard: Sequence[a.UserAct]) -> tuple[State, Reply]:
    """Reading a document takes a hundred turns' time."""
    wishes = [*state.constraints, *(act for act in heard if isinstance(act, a.Inform))]
    values = sum(len(wish.value) if isinstance(wish.value, tuple) else 1 for wish in wishes)
    if state.questions or has(heard, a.Ask) or values + len(heard) > _MANY_VALUES:
        return await off_the_loop(draft.agent.turn, state, heard)
    return draft.agent.turn(state, heard)
