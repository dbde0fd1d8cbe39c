"""One turn: the agent answers, unless the server has to step in to cancel or to take a message."""

import asyncio
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from types import UnionType

from ..agent import acts as a
from ..store import bookings, outbox
from ..store.bookings import Booking
from .booking import book, cancel
from .draft import Draft, in_step
from .monitoring import MESSAGES, NOT_UNDERSTOOD
from .slots import validated

_STUCK_AFTER = 3  # turns in a row that lead nowhere
_SHORT_ANSWER_WORDS = 3
_READERS = ThreadPoolExecutor(thread_name_prefix="answers")
_CANCELLING = re.compile(r"\bcancel\b(?: it\b| (?:my|the|that|this) (?:booking|request))?", re.IGNORECASE)
_KEEPING = re.compile(r"\b(?:(?:keep|leave|book)(?: it)?|never ?mind)\b", re.IGNORECASE)


async def answer(draft: Draft) -> Draft:
    """Make the turn and commit it. Raises InputError, Conflict or Unavailable."""
    asked, about = draft.desk.asked, draft.desk.about
    draft.desk.asked = draft.desk.about = None
    if draft.message.new:
        draft.state, asked = draft.agent.start(), None
    if asked:
        draft.heard = _as_an_answer(draft, asked)
        is_answer = _says_yes(draft) or _has(draft.heard, a.Deny | a.Cancel | a.Unclear | a.Unsure | a.Repeat)
        if asked == "confirm_cancel" and is_answer:
            return await _on_cancelling(draft, about)
        if asked != "confirm_cancel" and _on_messages(draft, asked):
            return await draft.commit()
    await in_step()
    draft.heard = draft.agent.understand(draft.state, draft.message.said)
    await in_step()
    if _has(draft.heard, a.Cancel) and await _offer_to_cancel(draft):
        return await draft.commit()
    # The agent's last offer was not the last thing asked, so there can be no yes to it.
    heard = [a.Repeat() if asked and act == a.Affirm() else act for act in draft.heard]
    if action := draft.service.settings.validate_action:
        heard = await validated(draft, action, heard)
    return await _let_the_agent_answer(draft, heard)


def _as_an_answer(draft: Draft, asked: str) -> list[a.UserAct]:
    """Heard as if after an offer, where the parser takes only a clear yes for one, and never for a value."""
    said = draft.message.said
    if asked == "confirm_cancel" and isinstance(said, str):  # the parser knows cancelling only as a way out
        said = _KEEPING.sub("no", _CANCELLING.sub("do it", said))
    return draft.agent.understand(replace(draft.state, last_acts=(a.Offer({}, 1, ""),)), said)


async def _let_the_agent_answer(draft: Draft, heard: Sequence[a.UserAct]) -> Draft:
    offered = draft.state
    move = offered.last_acts[-1] if offered.last_acts else None
    if isinstance(move, a.Offer) and _has(heard, a.Affirm) and not draft.bot.is_available(move.key):
        draft.tell("sold_out")
        heard = [a.Alternatives() if act == a.Affirm() else act for act in heard]
    if offered.questions or _has(heard, a.Ask):  # reading a document takes a hundred turns' time
        state, reply = await asyncio.get_running_loop().run_in_executor(
            _READERS, draft.agent.turn, offered, heard
        )
    else:
        state, reply = draft.agent.turn(offered, heard)
    if reply.booking:
        draft.state = state
        return await book(draft, reply.booking, offered)
    if _has(heard, a.Unclear):
        draft.afterwards.append(NOT_UNDERSTOOD.inc)
    # A program that sends only the task's acts gets only the task's acts back.
    is_stuck = state.stalls >= _STUCK_AFTER and (draft.message.text or _has(draft.heard, a.Aside))
    if _has(heard, a.Human) or is_stuck:
        draft.state, draft.decision = replace(state, stalls=0), reply.decision
        if not _has(heard, a.Human):
            draft.tell("stuck")
        draft.give_contact()
        draft.ask("offer_message")
    else:
        draft.take(state, reply)
    return await draft.commit()


async def _offer_to_cancel(draft: Draft) -> bool:
    """Returns False if there is only a search to cancel, which the agent does itself."""
    settings = draft.service.settings
    standing = await draft.service.store.read(bookings.standing, draft.conversation)
    if standing and settings.book_action and not (settings.cancel_action or settings.webhook):
        draft.tell("cannot_cancel")  # the owner's system would never hear of it
        draft.give_contact()
        draft.ask("offer_message")
    elif standing:
        _ask_about(draft, standing[0])
    elif draft.state.is_booked:
        _nothing_to_cancel(draft)
    return bool(draft.acts)


async def _on_cancelling(draft: Draft, reference: str | None) -> Draft:
    standing = await draft.service.store.read(bookings.standing, draft.conversation)
    place = next((place for place, booking in enumerate(standing) if booking.reference == reference), None)
    if place is None:
        _nothing_to_cancel(draft)
    elif _says_yes(draft):
        return await cancel(draft, standing[place])
    elif not _has(draft.heard, a.Deny):
        _ask_about(draft, standing[place])
    elif place + 1 < len(standing):
        _ask_about(draft, standing[place + 1])
    else:
        draft.tell("booking_kept")
        draft.carry_on()
    return await draft.commit()


def _ask_about(draft: Draft, booking: Booking) -> None:
    draft.desk.about = booking.reference
    draft.ask("confirm_cancel", reference=booking.shown_reference, title=booking.title)


def _nothing_to_cancel(draft: Draft) -> None:
    draft.tell("nothing_to_cancel")
    draft.start_afresh()


def _on_messages(draft: Draft, asked: str) -> bool:
    """Returns False if the user has gone back to the task."""
    text, heard = draft.message.text or "", draft.heard
    is_bare_answer = len(text.split()) <= _SHORT_ANSWER_WORDS and _has(heard, a.Affirm | a.Deny | a.Cancel)
    if asked == "request_message" and text.strip() and not is_bare_answer:
        announced = bool(draft.service.settings.webhook)
        fields = {"conversation": draft.conversation, "turn": draft.number, "text": text}
        draft.steps.append(partial(outbox.add_message, **fields, announced=announced))
        draft.afterwards.append(MESSAGES.inc)
        draft.tell("message_taken")
        draft.carry_on()
    elif _has(heard, a.Inform):
        return False
    elif _has(heard, a.Deny) or (asked == "request_message" and _has(heard, a.Cancel)):
        draft.tell("no_message")
        draft.carry_on()
    elif _has(heard, a.Affirm | a.Human):
        draft.ask("request_message")
    return bool(draft.acts)


def _says_yes(draft: Draft) -> bool:
    """A yes with a doubt or a wish in it cancels nothing."""
    return _has(draft.heard, a.Affirm) and all(
        isinstance(act, a.Affirm | a.Cancel | a.Thanks | a.Bye) for act in draft.heard
    )


def _has(acts: Sequence[a.UserAct], kind: type | UnionType) -> bool:
    return any(isinstance(act, kind) for act in acts)
