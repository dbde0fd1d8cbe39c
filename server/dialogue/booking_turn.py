"""Carrying out a booking, a change or a cancellation. An action is never run twice for one yes."""

import asyncio
import hashlib
import logging
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any, Literal

import msgspec
import sqlalchemy as sa

from ...agent import State
from ...agent import acts as a
from ...agent.bookings import Booked, new_reference, title_of, with_kept_details
from ...store import bookings
from ...store.bookings import Booking, Status
from ...store.conversations import Conflict
from ...store.database import PATIENCE_SECONDS, lock
from ...store.live import Unavailable
from ...store.stock import SoldOut
from ...store.tables import now
from ..actions.runner import ActionOutcome
from ..monitoring import log, note_booking
from ..runs.bot import Bot
from .action_slots import acts_for, relay, run_action
from .draft import Draft
from .rechecking import Changed, Unchecked, current_stock


async def book(draft: Draft, request: a.Book, offered: State) -> Draft:
    """Commit the turn in which the user said yes. `offered` is the state before it."""
    try:
        stock = await current_stock(draft, request.key)
    except Changed as row:
        draft.tell("row_changed")
        draft.settle("refused", _task_of(draft, row.key))
        return await draft.commit()
    except Unchecked:
        draft.state = offered
        draft.tell("booking_failed")
        draft.carry_on()
        return await draft.commit()
    settings, taken = draft.service.settings, draft.fork()
    action = settings.change_action if request.changes else settings.book_action
    booking = _booking(draft, request, "pending" if action or request.changes else "done")
    taken.steps.append(partial(_add, bot=draft.bot, booking=booking, limits=stock))
    if action:
        taken.session.pending = booking.reference
    else:
        taken.steps += [partial(bookings.change, reference=booking.reference, status="done")] * bool(
            request.changes
        )
        _tell_result(taken, booking, "done")
    try:
        await taken.commit()
    except SoldOut as shortage:
        taken = draft
        if draft.bot.domain.diary:  # so that the next offer is of a time that is free
            await draft.service.count_stock()
            taken.agent = draft.bot.agent
        taken.tell("few_left" if shortage.left else "sold_out", left=shortage.left)
        taken.settle("refused", _task_of(draft, shortage.key))
        taken.afterwards.append(partial(note_booking, booking, "sold_out"))
        await taken.commit()
    if action and taken.session.pending:
        await _conclude(taken, booking, await run_action(taken, action, _slots(booking, taken)), offered)
    await draft.service.count_stock(None if request.changes else request.key)
    return taken


def _add(connection: sa.Connection, bot: Bot, booking: Booking, limits: Mapping[str, int]) -> None:
    """Raises SoldOut, or Conflict if the booking to be changed has just been cancelled."""
    if booking.changes:
        lock(connection, "stock")
        if not (old := bookings.find(connection, booking.changes)) or old.status != "done":
            raise Conflict
        booking.values = with_kept_details(bot.domain, old.values, booking.values)
    if bot.ledger:
        bot.ledger.book(connection, booking, limits)
    else:
        bookings.add(connection, booking)


async def recover(draft: Draft, booking: Booking) -> None:
    """Finish the turn of a process that died while its action ran. The owner may have settled it since."""
    draft.session.pending = None
    draft.steps.append(partial(bookings.change, reference=booking.reference, status="unknown"))
    _tell_result(draft, booking, "done" if booking.status in ("done", "applied") else "unknown")
    if booking.status != "pending":
        draft.afterwards.clear()  # it was counted when it changed
    await draft.commit()


async def cancel(draft: Draft) -> Draft:
    """Commit the turn in which the user confirmed that they want to cancel."""
    subject = draft.state.aftersales.subject
    assert subject
    booking, result = await draft.service.store.read(bookings.find, subject.reference), "done"
    assert booking
    if action := draft.service.settings.cancel_action:
        slots = _slots(booking, draft) | {"idempotency_key": f"cancel-{booking.reference}"}
        outcome = await run_action(draft, action, slots)
        relay(draft, outcome)
        result = outcome.result
    if result == "done":
        draft.steps.append(partial(bookings.change, reference=booking.reference, status="cancelled"))
        draft.afterwards.append(partial(note_booking, booking, "cancelled"))
        draft.session.settled += 1
    draft.settle(result if result in ("done", "unknown") else "refused")
    await draft.commit()
    await draft.service.count_stock(booking.row_key)
    return draft


async def _conclude(draft: Draft, booking: Booking, outcome: ActionOutcome, offered: State) -> None:
    is_refused = outcome.result == "rejected" or outcome.is_refusal
    status: Status = "refused" if is_refused else outcome.result  # pyright: ignore[reportAssignmentType]
    booking.owner_reference, draft.session.pending = outcome.reference, None
    relay(draft, outcome)
    changes = {name: value for name, value in outcome.slots.items() if value != booking.values.get(name)}
    if status == "failed":
        draft.state = offered
        draft.tell("booking_failed")
        draft.carry_on()
    elif is_refused and (corrections := acts_for(draft, changes)):  # "not at seven, but at eight"
        draft.state = offered
        draft.hear(corrections)
    elif is_refused and (task := outcome.slots.get("refused_task")) in [
        t.name for t in draft.bot.domain.tasks
    ]:
        draft.settle("refused", task)
    _tell_result(draft, booking, status)
    fields = {"reference": booking.reference, "status": status, "owner_reference": booking.owner_reference}
    draft.steps.append(partial(bookings.change, **fields))
    while True:  # only this process knows the result, so it waits for the database as long as it may
        try:
            await draft.commit()
            return
        except Unavailable:
            if now() > booking.due_at:
                log("an action's result could not be saved", logging.ERROR, **fields)
                raise
            await asyncio.sleep(0.5)


def _tell_result(draft: Draft, booking: Booking, status: Status) -> None:
    draft.afterwards.append(partial(note_booking, booking, status))
    if status in ("done", "unknown"):
        draft.settle(status, booked=_as_it_stands(draft, booking, status))
        draft.session.settled += status == "done"
    if status == "unknown" and (contact := draft.bot.domain.spec.contact):
        draft.tell("contact", contact=contact)
    elif status == "refused" and not draft.acts:
        draft.settle("refused")


def _as_it_stands(draft: Draft, booking: Booking, status: Literal["done", "unknown"]) -> Booked:
    """A booking that is changed keeps its reference."""
    old = draft.state.aftersales.subject if booking.changes else None
    reference, owners = (
        booking.changes or booking.reference,
        booking.owner_reference or (old and old.owner_reference),
    )
    return Booked(reference, status, booking.row_key, booking.title, booking.values, owners)


def _task_of(draft: Draft, key: str) -> str:
    domain = draft.bot.domain
    return domain.tasks[domain.rows.task_of(domain.rows.find(key))].name


def _booking(draft: Draft, request: a.Book, status: Status) -> Booking:
    domain, settings = draft.bot.domain, draft.service.settings
    stocked = next((number for number, task in enumerate(domain.tasks) if task.stock), 0)
    # The same after a failure or a timeout, so that the owner can tell a second try from a second booking.
    attempt = msgspec.json.encode([draft.conversation, draft.session.settled, request.key, request.values])
    return Booking(
        reference=new_reference(),
        conversation=draft.conversation,
        turn=draft.number,
        made_at=now(),
        status=status,
        task=domain.task.name,
        row_key=request.key,
        title=title_of(domain, request.values),
        quantity=domain.quantities(request.values)[stocked],
        values=request.values,
        idempotency_key=hashlib.sha256(attempt).hexdigest()[:32],
        due_at=now() + timedelta(seconds=settings.action_timeout + PATIENCE_SECONDS),
        announced=bool(settings.webhook),
        changes=request.changes,
    )


def _slots(booking: Booking, draft: Draft) -> dict[str, Any]:
    old = draft.state.aftersales.subject if booking.changes else None
    return booking.values | {
        **({"previous_values": old.values, "previous_row_key": old.key} if old else {}),
        "row_key": booking.row_key,
        "booking_reference": (old or booking).shown_reference,
        "idempotency_key": booking.idempotency_key,
    }
