"""Saying what has been booked, and that it cannot be changed. The store knows, where the agent forgets."""

from collections.abc import Sequence
from typing import cast

from ...agent import acts as a
from ...agent.acts import has
from ...agent.stages.non_task_acts import recall_in
from ...nlu.language import English
from ...store import bookings
from ...store.bookings import Booking
from .draft import Draft


async def answer_on_bookings(draft: Draft) -> bool:
    """Returns False if the turn is the agent's to answer."""
    wants_a_change = has(draft.heard, a.Change) and not has(draft.heard, a.Cancel)
    if not (wants_a_change or recall_in(draft.heard)):
        return False
    made = await draft.service.store.read(bookings.made, draft.conversation)
    if not wants_a_change:
        _recall(draft, made)
    elif any(booking.status != "cancelled" for booking in made):
        draft.tell("cannot_change")
        draft.give_contact()
    elif draft.state.has_search and not draft.state.is_booked:
        return False
    else:
        draft.tell("no_booking")
        draft.offer_a_person()
        return True
    draft.carry_on()
    return True


def described(draft: Draft, booking: Booking) -> str:
    """With its days, times and party, since two bookings may have one title."""
    phrases = cast(English, draft.agent.language).phrases
    when = ", ".join(
        phrases.fact(name, phrases.value(name, value))
        for name, profile in phrases.profiles.items()
        if (value := booking.values.get(name))
        and (profile.quantity in ("date", "time") or profile.topic.name in ("people", "nights"))
    )
    return f"{booking.title} ({when})" if when else booking.title


def _recall(draft: Draft, made: Sequence[Booking]) -> None:
    """A reference finds only this conversation's bookings, since anyone could type one."""
    given = " ".join(act.text for act in draft.heard if isinstance(act, a.Reference)).lower()
    named = [booking for booking in made if booking.shown_reference.lower() in given]
    if not made or (given and not named):
        draft.tell("other_reference" if made else "nothing_booked")
    for booking in reversed(named or made):
        if booking.status == "cancelled":
            draft.tell("booking_cancelled", reference=booking.shown_reference)
        else:
            kind = "recall" if booking.status == "done" else "recall_unknown"
            draft.tell(kind, reference=booking.shown_reference, title=described(draft, booking))
