"""One conversation in this process: a copy of what the database holds, and one turn at a time."""

import asyncio
import copy
import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
import sqlalchemy as sa

from ...agent import State
from ...agent import acts as a
from ...agent.bookings import Booked
from ...agent.core.records import MAX_BELIEFS
from ...agent.json_lines import for_users
from ...store import bookings, conversations
from ...store.conversations import Conflict
from ...store.tables import now
from ..monitoring import CONVERSATIONS, TURN_SECONDS
from ..protocol import Message, Refusal
from ..runs.bot import Bot
from ..runs.traffic import Served
from ..service import Service
from .booking_turn import recover
from .draft import Draft, SessionState
from .turn import answer

_ATTEMPTS = 5
_CHARACTERS_PER_TURN = 400  # on average over a full conversation
_LARGEST_STATE = 100_000  # of a sender's, in characters
_MOST_TERMS = MAX_BELIEFS + 64  # those of dropped wishes slow every turn, and resuming leaves them out
_RECENT_TURNS = 500  # of a sender's, whose ids are known if they come again


def conversation_id(channel: str, secret: str) -> str:
    """Each channel has names of its own, so a sender never reaches a socket's conversation."""
    return hashlib.sha256(f"{channel} {secret}".encode(errors="replace")).hexdigest()[:32]


class Session:
    """The copy is trusted until a commit collides with another process's, so a turn reads nothing."""

    def __init__(self, service: Service, conversation: str, sender: str | None = None) -> None:
        self.id, self._service, self._sender = conversation, service, sender
        self._lock, self._is_current = asyncio.Lock(), False
        self.assigned: Served | None = None  # by a study, in place of the traffic's draw
        self._state: State | None = None
        self._turns = 0
        self._session, self._numbers = (
            SessionState(),
            dict[str, int](),
        )  # each turn's number, by its message's id

    @property
    def bot(self) -> Bot:
        return (self.assigned or self._service.traffic.choose(self.id)).bot

    @property
    def _most_characters(self) -> int:
        return self._service.settings.max_turns * _CHARACTERS_PER_TURN

    async def start(self) -> None:
        await self._service.store.write(conversations.start, self.id, self._sender)
        self._state, self._session, self._numbers, self._turns, self._is_current = (
            None,
            SessionState(),
            {},
            0,
            True,
        )

    async def resume(self) -> list[dict[str, Any]]:
        """What has been said so far. Raises Refusal if there is no such conversation."""
        async with self._lock:
            turns = await self._refresh()
        history = []
        for turn in turns:
            if turn.said:
                history.append({"speaker": "user", "text": turn.said})
            reply = for_users(turn.reply, self.bot.domain)
            history.append({"speaker": "agent", "id": msgspec.json.decode(turn.message_id), **reply})
        return history

    async def bookings(self) -> list[dict[str, str]]:
        """Each with the status that it has now, since the owner may have cancelled it."""
        made = await self._service.store.read(bookings.made, self.id) if self._session.settled else ()
        return [{"reference": booking.shown_reference, "status": booking.status} for booking in made]

    async def rate(self, stars: int) -> None:
        self._service.limits.conversation.spend(self.id)
        if not await self._service.store.write(conversations.rate, self.id, stars):
            raise _gone()

    async def send(self, message: Message) -> dict[str, Any]:
        """The reply, once it is committed. Raises InputError, Refusal or Unavailable."""
        started = time.perf_counter()
        self._service.limits.conversation.spend(self.id)
        async with self._lock:
            for _ in range(_ATTEMPTS):
                with suppress(Conflict):
                    reply = await self._reply_to(message)
                    TURN_SECONDS.observe(time.perf_counter() - started)
                    return for_users(reply, self.bot.domain)
        raise Refusal("busy", "the conversation is in use elsewhere; send it again", retry_after=1)

    async def _reply_to(self, message: Message) -> dict[str, Any]:
        # A collision would come too late to stop a cancelling action, and a refusal commits nothing.
        may_cancel = self._state and isinstance(self._state.aftersales.asked, a.ConfirmCancel)
        if not self._is_current or may_cancel or self._objection(message):
            # A socket may have stayed open and silent until its empty conversation was cleared away.
            await self._refresh(may_start=bool(self._sender) or not (self._turns or self.assigned))
        if number := self._numbers.get(message.key):
            if reply := await self._service.store.read(conversations.reply, self.id, number):
                return reply
            self._is_current = False
            raise Conflict
        if objection := self._objection(message):
            raise objection
        number, self._is_current = self._turns + 1, False  # whatever goes wrong, read it again
        draft = await answer(self._draft(number, message))
        self._state, self._session, self._turns, self._is_current = draft.state, draft.session, number, True
        self._numbers[message.key] = number
        if self._sender and len(self._numbers) > _RECENT_TURNS:
            del self._numbers[next(iter(self._numbers))]
        CONVERSATIONS.inc(number == 1)
        assert draft.reply
        return draft.reply

    def _objection(self, message: Message) -> Refusal | None:
        turns, characters = self._service.settings.max_turns, self._most_characters
        is_full = self._turns >= turns or self._session.characters + message.size > characters
        if is_full and not self._sender:  # a sender is a lasting id, and has no other conversation to start
            limit = f"{turns} turns and {characters} characters"
            return Refusal("too_long", f"a conversation holds at most {limit}; start a new one")
        if message.after not in (None, self._turns):
            return Refusal("moved_on", "that answers an earlier question; answer the latest one")
        return None

    def _draft(self, number: int, message: Message) -> Draft:
        bot = self.bot
        state, session = self._state or bot.agent.start(), copy.copy(self._session)
        if self._sender and session.characters + message.size > self._most_characters:
            session.characters = len(msgspec.json.encode(state.to_json()))  # count only what it still holds
            if session.characters > _LARGEST_STATE:
                state, session.characters = bot.agent.start(), 0
        if len(state.terms.constraints) > _MOST_TERMS:
            state = bot.agent.resume(state.to_json())
        session.characters += message.size
        return Draft(self._service, bot, bot.agent, self.id, self._sender, number, message, state, session)

    async def _refresh(self, may_start: bool = False) -> Sequence[sa.Row]:
        self._is_current = False
        most_turns = _RECENT_TURNS if self._sender else None
        while found := await self._service.store.read(conversations.load, self.id, most_turns):
            conversation, turns = found
            saved = conversation.state or {"agent": None, "desk": {}}
            self._state = saved["agent"] and self.bot.agent.resume(saved["agent"])
            self._state = self._state and _with_question(self._state, saved["desk"])
            self._session = msgspec.convert(saved["desk"], SessionState)
            self._numbers = {turn.message_id: turn.number for turn in turns}
            self._turns = conversation.turns
            if not self._session.pending:
                self._is_current = True
                return turns
            await self._await_booking(self._session.pending, turns[-1])
        if not may_start:
            raise _gone()
        await self.start()
        return []

    async def _await_booking(self, reference: str, turn: sa.Row) -> None:
        """Another process is carrying out a booking, or died while it did."""
        booking = await self._service.store.read(bookings.find, reference)
        assert booking
        if booking.status == "pending" and now() < booking.due_at:
            await asyncio.sleep(0.2)
            return
        draft = self._draft(turn.number, Message(turn.message_id, turn.said if turn.typed else [], turn.said))
        draft.heard, draft.is_claimed = a.user_acts(turn.heard), True
        with suppress(Conflict):
            await recover(draft, booking)


def _with_question(state: State, desk: dict[str, Any]) -> State:
    """Before 0.5, the server kept the questions that interrupt the task."""
    if desk.get("asked") == "confirm_cancel":
        subject = Booked(desk["about"], "done", "", "", {})
        return state.with_aftersales(asked=a.ConfirmCancel(desk["about"], ""), subject=subject)
    asked = {"offer_message": a.OfferMessage(), "request_message": a.RequestMessage()}.get(
        desk.get("asked", "")
    )
    return state.with_aftersales(asked=asked) if asked else state


def _gone() -> Refusal:
    return Refusal("gone", "this conversation has been deleted; start a new one")
