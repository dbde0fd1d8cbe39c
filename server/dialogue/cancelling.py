"""The talk about cancelling a booking, which the agent cannot have since it knows no store."""

from collections.abc import Sequence
from typing import cast

from ...agent import acts as a
from ...agent.acts import has
from ...kb.tables.values import name_words
from ...nlu.language import English
from ...store import bookings
from ...store.bookings import Booking
from .booking_turn import cancel
from .draft import Draft, off_the_loop

_NO_OTHER_BUSINESS = a.Affirm | a.Deny | a.Cancel | a.Unclear | a.Unsure | a.Repeat


async def offer_to_cancel(draft: Draft) -> bool:
    """Returns False if there is only a search to drop, which the agent does itself."""
    settings, store = draft.service.settings, draft.service.store
    standing = await store.read(bookings.standing, draft.conversation)
    if standing and settings.book_action and not (settings.cancel_action or settings.webhook):
        draft.tell("cannot_cancel")  # the owner's system would never hear of it
        draft.offer_a_person()
    elif standing:
        _ask_about(draft, await _meant(draft, standing))
    elif draft.state.is_booked:
        _nothing_to_cancel(draft, await store.read(bookings.latest, draft.conversation))
    elif not draft.state.has_search:
        draft.tell("no_booking")
        draft.offer_a_person()
    return bool(draft.acts)


async def answer_on_cancelling(draft: Draft, reference: str | None) -> Draft | None:
    """Commit the answer to "Shall I cancel?". None if the user has gone back to the task."""
    booking = await draft.service.store.read(bookings.find, reference)
    about: a.Row | None = booking and {"name": booking.title, "detail": booking.shown_reference}
    answer = await draft.plain_answer("cancel", about)
    draft.heard = heard = [answer] if answer else await draft.understood(draft.at_a_question())
    if has(heard, a.Inform) or not (answer or has(heard, _NO_OTHER_BUSINESS)):
        draft.tell("nothing_cancelled")  # or "yes, but only for one of us" would seem to have been done
        return None
    standing = await draft.service.store.read(bookings.standing, draft.conversation)
    place = next((place for place, one in enumerate(standing) if one.reference == reference), None)
    if place is None:
        _nothing_to_cancel(draft, booking)
    elif answer == a.Affirm():
        return await cancel(draft, standing[place])
    elif has(heard, a.Cancel) or not has(heard, a.Deny):
        if (meant := await _meant(draft, [standing[place], *standing])) == standing[place]:
            draft.tell("unsure")
        _ask_about(draft, meant)
    elif place + 1 < len(standing):
        _ask_about(draft, standing[place + 1])
    else:
        draft.tell("booking_kept" if standing[place].status == "done" else "nothing_cancelled")
        draft.carry_on()
    return await draft.commit()


def own_up_to_cancellation(draft: Draft, booking: Booking) -> None:
    """The owner has cancelled the booking that the agent takes to stand."""
    draft.extras["booking"] = {"reference": booking.shown_reference, "status": "cancelled"}
    draft.tell("cancelled_by_owner", reference=booking.shown_reference)
    draft.state = draft.blank_state()


async def _meant(draft: Draft, standing: Sequence[Booking]) -> Booking:
    """The one whose reference the message gives, or else most of whose values. Of equals, the first."""
    text, meaning = draft.message.text, draft.bot.domain.meaning
    if not text or len(standing) == 1:
        return standing[0]
    named = await off_the_loop(cast(English, draft.agent.language).values_to_cancel, text)

    def is_of(booking: Booking, act: a.Inform) -> bool:
        value = booking.values.get(act.slot)
        if value is None or isinstance(act.value, tuple):
            return False
        ours, theirs = meaning(act.slot, value), meaning(act.slot, act.value)
        return str(theirs) in str(ours) if act.op == "contains" else act.op == "=" and ours == theirs

    return max(
        standing,
        key=lambda one: (one.shown_reference.lower() in text.lower(), sum(is_of(one, act) for act in named)),
    )


def _ask_about(draft: Draft, booking: Booking) -> None:
    """With its days and times, since two bookings may have one title."""
    draft.session.about, slots = booking.reference, draft.bot.domain.slots
    timed = [
        name for name, slot in slots.items() if slot.type in ("date", "time") and booking.values.get(name)
    ]
    when = ", ".join(f"{slots[name].label or name_words(name)}: {booking.values[name]}" for name in timed)
    title = f"{booking.title} ({when})" if when else booking.title
    draft.ask("confirm_cancel", reference=booking.shown_reference, title=title)


def _nothing_to_cancel(draft: Draft, booking: Booking | None) -> None:
    if booking:
        draft.extras["booking"] = {"reference": booking.shown_reference, "status": booking.status}
    draft.tell("nothing_to_cancel")
    draft.start_afresh()
