"""Carrying out a booking, and cancelling one. An action is never run twice for one yes."""

import asyncio
import hashlib
import logging
import secrets
from datetime import timedelta
from functools import partial
from typing import Any

import msgspec

from ...agent import State
from ...agent import acts as a
from ...kb.spec.keys import KEY_JOINT
from ...store import bookings
from ...store.bookings import Booking, Status
from ...store.database import PATIENCE_SECONDS
from ...store.live import Unavailable
from ...store.stock import SoldOut
from ...store.tables import now
from ..actions.runner import ActionOutcome
from ..monitoring import log, note_booking
from .action_slots import acts_for, relay, run_action
from .draft import Draft
from .rechecking import Changed, Unchecked, current_stock

_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that can be taken for another


async def book(draft: Draft, request: a.Book, offered: State) -> Draft:
    """Commit the turn in which the user said yes. `offered` is the state before it."""
    try:
        stock = await current_stock(draft, request.key)
    except Changed as row:
        draft.tell("row_changed")
        draft.take(*draft.agent.settle(draft.state, "refused", _task_of(draft, row.key)))
        return await draft.commit()
    except Unchecked:
        draft.state = offered
        draft.tell("booking_failed")
        draft.carry_on()
        return await draft.commit()
    action = draft.service.settings.book_action
    booking, taken = _booking(draft, request, "pending" if action else "done"), draft.fork()
    add = partial(draft.bot.ledger.book, limits=stock) if draft.bot.ledger else bookings.add
    taken.steps.append(partial(add, booking=booking))
    if action:
        taken.session.pending = booking.reference
    else:
        _tell_result(taken, booking, "done")
    try:
        await taken.commit()
    except SoldOut as shortage:
        taken = draft
        taken.tell("few_left" if shortage.left else "sold_out", left=shortage.left)
        taken.take(*taken.agent.settle(taken.state, "refused", _task_of(draft, shortage.key)))
        taken.afterwards.append(partial(note_booking, booking, "sold_out"))
        await taken.commit()
    if action and taken.session.pending:
        await _conclude(taken, booking, await run_action(taken, action, _slots(booking)), offered)
    await draft.service.count_stock(request.key)
    return taken


async def recover(draft: Draft, booking: Booking) -> None:
    """Finish the turn of a process that died while its action ran. The owner may have settled it since."""
    draft.session.pending = None
    draft.steps.append(partial(bookings.change, reference=booking.reference, status="unknown"))
    _tell_result(draft, booking, "done" if booking.status == "done" else "unknown")
    if booking.status != "pending":
        draft.afterwards.clear()  # it was counted when it changed
    await draft.commit()


async def cancel(draft: Draft, booking: Booking) -> Draft:
    """Commit the turn in which the user confirmed that they want to cancel."""
    result, reference = "done", booking.shown_reference
    if action := draft.service.settings.cancel_action:
        outcome = await run_action(
            draft, action, _slots(booking) | {"idempotency_key": f"cancel-{booking.reference}"}
        )
        relay(draft, outcome)
        result = outcome.result
    if result == "done":
        draft.steps.append(partial(bookings.change, reference=booking.reference, status="cancelled"))
        draft.afterwards.append(partial(note_booking, booking, "cancelled"))
        draft.session.settled += 1
        draft.extras["booking"] = {"reference": reference, "status": "cancelled"}
        draft.tell("booking_cancelled", reference=reference)
        draft.start_afresh()
    else:
        draft.tell("cancel_unknown" if result == "unknown" else "cancel_failed", reference=reference)
        draft.give_contact()
        draft.ask("offer_message")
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
        draft.take(*draft.agent.settle(draft.state, "refused", task))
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
        draft.settle(status)
        draft.session.settled += status == "done"
        draft.extras["booking"] = {"reference": booking.shown_reference, "status": status}
        draft.tell(
            "reference" if status == "done" else "unknown_reference", reference=booking.shown_reference
        )
    if status == "unknown":
        draft.give_contact()
    elif status == "refused" and not draft.acts:
        draft.settle("refused")


def _task_of(draft: Draft, key: str) -> str:
    domain = draft.bot.domain
    return domain.tasks[domain.rows.task_of(domain.rows.find(key))].name


def _booking(draft: Draft, request: a.Book, status: Status) -> Booking:
    domain, settings = draft.bot.domain, draft.service.settings
    stocked = next((number for number, task in enumerate(domain.tasks) if task.stock), 0)
    # The same after a failure or a timeout, so that the owner can tell a second try from a second booking.
    attempt = msgspec.json.encode([draft.conversation, draft.session.settled, request.key, request.values])
    return Booking(
        reference="-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(2)),
        conversation=draft.conversation,
        turn=draft.number,
        made_at=now(),
        status=status,
        task=domain.task.name,
        row_key=request.key,
        title=KEY_JOINT.join(str(request.values[task.name_column] or "") for task in domain.tasks),
        quantity=domain.quantities(request.values)[stocked],
        values=request.values,
        idempotency_key=hashlib.sha256(attempt).hexdigest()[:32],
        due_at=now() + timedelta(seconds=settings.action_timeout + PATIENCE_SECONDS),
        announced=bool(settings.webhook),
    )


def _slots(booking: Booking) -> dict[str, Any]:
    return booking.values | {
        "row_key": booking.row_key,
        "booking_reference": booking.shown_reference,
        "idempotency_key": booking.idempotency_key,
    }
