"""The talk about cancelling a booking, which the agent cannot have since it knows no store."""

from ...agent import acts as a
from ...agent.acts import has
from ...store import bookings
from ...store.bookings import Booking
from .booking_turn import cancel
from .draft import Draft

_NO_OTHER_BUSINESS = a.Affirm | a.Deny | a.Cancel | a.Unclear | a.Unsure | a.Repeat


async def offer_to_cancel(draft: Draft) -> bool:
    """Returns False if there is only a search to drop, which the agent does itself."""
    settings, store = draft.service.settings, draft.service.store
    standing = await store.read(bookings.standing, draft.conversation)
    if standing and settings.book_action and not (settings.cancel_action or settings.webhook):
        draft.tell("cannot_cancel")  # the owner's system would never hear of it
        draft.offer_a_person()
    elif standing:
        _ask_about(draft, standing[0])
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
        return None
    standing = await draft.service.store.read(bookings.standing, draft.conversation)
    place = next((place for place, one in enumerate(standing) if one.reference == reference), None)
    if place is None:
        _nothing_to_cancel(draft, booking)
    elif answer == a.Affirm():
        return await cancel(draft, standing[place])
    elif has(heard, a.Cancel) or not has(heard, a.Deny):
        draft.tell("unsure")
        _ask_about(draft, standing[place])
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


def _ask_about(draft: Draft, booking: Booking) -> None:
    draft.session.about = booking.reference
    draft.ask("confirm_cancel", reference=booking.shown_reference, title=booking.title)


def _nothing_to_cancel(draft: Draft, booking: Booking | None) -> None:
    if booking:
        draft.extras["booking"] = {"reference": booking.shown_reference, "status": booking.status}
    draft.tell("nothing_to_cancel")
    draft.start_afresh()
