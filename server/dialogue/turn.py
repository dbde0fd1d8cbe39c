"""One turn: the agent answers, and the server settles against the store what it asks for."""

from collections.abc import Sequence
from functools import partial

import sqlalchemy as sa
from msgspec.structs import replace

from ...agent import Reply, State
from ...agent import acts as a
from ...agent.acts import has
from ...agent.bookings import Booked, StoreView, without_contacts
from ...kb.domain import Domain
from ...store import bookings, outbox
from ..monitoring import MESSAGES, NOT_UNDERSTOOD
from .action_slots import validated
from .booking_turn import book, cancel
from .draft import Draft, in_step, off_the_loop

_MANY_VALUES = 20  # with more, a turn may take tens of milliseconds


async def answer(draft: Draft) -> Draft:
    """Make the turn and commit it. Raises InputError, Refusal, Conflict or Unavailable."""
    if draft.message.new:
        draft.state = draft.agent.start(replace(draft.state.aftersales, asked=None, subject=None, stage=""))
    await in_step()
    draft.heard = heard = await draft.understood()
    await in_step()
    is_about_another = has(heard, a.Cancel | a.Recall) or isinstance(
        draft.state.aftersales.asked, a.ConfirmCancel
    )
    if (action := draft.service.settings.validate_action) and not is_about_another:
        heard = await validated(draft, action, heard)
    offered, store = draft.state, await _view(draft)
    move = None if offered.aftersales.asked else offered.move
    if isinstance(move, a.Offer) and has(heard, a.Affirm) and (obstacle := draft.bot.obstacle(move)):
        draft.tell(obstacle)
        heard = [a.Alternatives() if act == a.Affirm() else act for act in heard]
    state, reply = await _turn(draft, heard, store)
    if reply.booking or reply.cancellation:
        draft.state = state
        return await (book(draft, reply.booking, offered) if reply.booking else cancel(draft))
    if has(heard, a.Unclear):
        draft.afterwards.append(NOT_UNDERSTOOD.inc)
    if reply.message is not None:
        fields = {"conversation": draft.conversation, "turn": draft.number, "text": reply.message}
        draft.steps.append(
            partial(outbox.add_message, **fields, announced=bool(draft.service.settings.webhook))
        )
        draft.afterwards.append(MESSAGES.inc)
    draft.take(state, reply)
    return await draft.commit()


async def _view(draft: Draft) -> StoreView:
    """Most turns are about no booking, and read nothing."""
    if (references := draft.agent.references(draft.state, draft.heard)) is None:
        return draft.powers
    if draft.message.address and set(references) - set(draft.state.aftersales.known):
        draft.service.limits.references.spend(draft.message.address)
    found = await draft.service.store.read(_bookings, draft.conversation, references, draft.bot.domain)
    return replace(draft.powers, bookings=found)


def _bookings(
    connection: sa.Connection, conversation: str, references: Sequence[str], domain: Domain
) -> tuple[Booked, ...]:
    own = [booking.for_agent() for booking in bookings.made(connection, conversation)]
    quoted = bookings.quoted(connection, references) if references else ()
    others = (booking.for_agent() for booking in quoted if booking.conversation != conversation)
    return *own, *(replace(one, values=without_contacts(domain, one.values)) for one in others)


async def _turn(draft: Draft, heard: Sequence[a.UserAct], store: StoreView) -> tuple[State, Reply]:
    """Reading a document takes a hundred turns' time."""
    state, turn = draft.state, partial(draft.agent.turn, store=store, is_typed=draft.message.text is not None)
    wishes = [*state.constraints, *(act for act in heard if isinstance(act, a.Inform))]
    values = sum(len(wish.value) if isinstance(wish.value, tuple) else 1 for wish in wishes)
    if state.questions or has(heard, a.Ask) or values + len(heard) > _MANY_VALUES:
        return await off_the_loop(turn, state, heard)
    return turn(state, heard)
