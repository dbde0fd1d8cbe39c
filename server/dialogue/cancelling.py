"""The talk about cancelling a booking, which the agent cannot have since it knows no store."""

from collections.abc import Sequence

from ...agent import acts as a
from ...agent.acts import has
from ...kb.constraints import Constraint
from ...store import bookings
from ...store.bookings import Booking
from .booking_turn import cancel
from .draft import Draft
from .recalling import described

_NO_OTHER_BUSINESS = a.Affirm | a.Deny | a.Cancel | a.Reference | a.Unclear | a.Unsure | a.Repeat


async def offer_to_cancel(draft: Draft) -> bool:
    """Returns False if there is only a search to drop or change, which the agent does itself."""
    settings, store = draft.service.settings, draft.service.store
    standing = await store.read(bookings.standing, draft.conversation)
    named = _named(draft) if standing else []
    if (
        not (meant := _meant(draft, standing, named))
        and named
        and draft.state.has_search
        and not draft.state.is_booked
    ):
        return False
    if standing and settings.book_action and not (settings.cancel_action or settings.webhook):
        draft.tell("cannot_cancel")  # the owner's system would never hear of it
        draft.offer_a_person()
    elif standing:
        _ask_about(draft, meant or standing[0])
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
    is_a_wish = has(heard, a.Inform) and not has(heard, a.Cancel)
    if is_a_wish or not (answer or has(heard, _NO_OTHER_BUSINESS)):
        draft.tell("nothing_cancelled")  # or "yes, but only for one of us" would seem to have been done
        return None
    standing = await draft.service.store.read(bookings.standing, draft.conversation)
    place = next((place for place, one in enumerate(standing) if one.reference == reference), None)
    if place is None:
        _nothing_to_cancel(draft, booking)
    elif answer == a.Affirm():
        return await cancel(draft, standing[place])
    elif has(heard, a.Cancel) or not has(heard, a.Deny):
        meant = _meant(draft, standing, _named(draft)) or standing[place]
        if meant == standing[place]:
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


def _named(draft: Draft) -> list[a.Inform]:
    """The values by which the message says what to cancel."""
    informs = (act for act in draft.heard if isinstance(act, a.Inform))
    return [a.Inform(act.slot, one, act.op) for act in informs for one in Constraint("", act.value).values]


def _meant(draft: Draft, standing: Sequence[Booking], named: Sequence[a.Inform]) -> Booking | None:
    """The one whose reference the message gives, or else most of whose values, or else the earliest value."""
    references = [act.text for act in draft.heard if isinstance(act, a.Reference)]
    text, domain = " ".join([draft.message.text or "", *references]).lower(), draft.bot.domain

    def is_of(booking: Booking, act: a.Inform) -> bool:
        value = booking.values.get(name := domain.names[domain.number(act.slot)])
        if value is None or isinstance(act.value, tuple):
            return False
        ours, theirs = domain.meaning(name, value), domain.meaning(name, act.value)
        return str(theirs) in str(ours) if act.op == "contains" else act.op == "=" and ours == theirs

    def fit(booking: Booking) -> tuple[int, ...]:
        fits = [is_of(booking, act) for act in named]
        return booking.shown_reference.lower() in text, sum(fits), *fits

    return max((booking for booking in standing if any(fit(booking))), key=fit, default=None)


def _ask_about(draft: Draft, booking: Booking) -> None:
    draft.session.about = booking.reference
    draft.ask("confirm_cancel", reference=booking.shown_reference, title=described(draft, booking))


def _nothing_to_cancel(draft: Draft, booking: Booking | None) -> None:
    if booking:
        draft.extras["booking"] = {"reference": booking.shown_reference, "status": booking.status}
    draft.tell("nothing_to_cancel")
    draft.start_afresh()
