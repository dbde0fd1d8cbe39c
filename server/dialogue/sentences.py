"""What the server says itself, about things that the agent does not know of."""

from ..runs.buttons import button

NOTICES = {
    "reference": "Your reference is {reference}.",
    "unknown_reference": "If you ask about it, quote {reference}.",
    "booking_failed": "Sorry, the booking failed on our side. I have kept your choices for another try.",
    "sold_out": "Sorry, that one is no longer available.",
    "row_changed": "Sorry, that one has just changed or been taken, so I have not booked it.",
    "few_left": "That one has only {left} left.",
    "booking_cancelled": "Booking {reference} is cancelled.",
    "booking_kept": "All right, your booking stands.",
    "nothing_cancelled": "All right, I have changed nothing.",
    "cancelled_by_owner": "Please note that the team has cancelled booking {reference}.",
    "no_booking": "I can find no booking in this conversation, so I have changed nothing.",
    "nothing_booked": "I see no booking in this conversation.",
    "recall": "You have booking {reference}, for {title}.",
    "recall_unknown": "I do not know whether booking {reference}, for {title}, went through.",
    "other_reference": "I see no booking with that reference in this conversation.",
    "cannot_change": "Sorry, I can't change a booking yet. You can cancel it and start again, or ask for a person.",
    "unsure": "To be sure, I need a plain yes or no.",
    "crossed": "That crossed with my last message, so please look at this first.",
    "nothing_to_cancel": "That booking has already been cancelled.",
    "cannot_cancel": "Sorry, I cannot cancel bookings myself.",
    "cancel_failed": "Sorry, I could not cancel booking {reference}, so it still stands.",
    "cancel_unknown": "I do not know whether booking {reference} has been cancelled.",
    "value_refused": "Sorry, I cannot take that for {label}.",
    "check_failed": "Sorry, I could not check that just now. Please tell me again.",
    "stuck": "Sorry, we seem to be going round in circles.",
    "contact": "To reach a person: {contact}",
    "message_taken": "Thank you, I have passed your message on.",
    "no_message": "All right, no message.",
}

QUESTIONS = {
    "confirm_cancel": (
        "Shall I cancel booking {reference}, for {title}?",
        [button("Yes, cancel it", "affirm"), button("No, keep it", "deny")],
    ),
    "offer_message": (
        "Would you like to leave a message for the team?",
        [button("Leave a message", "affirm"), button("No, carry on", "deny")],
    ),
    "request_message": (
        "Please type your message, with a way to reach you.",
        [button("Never mind", "deny")],
    ),
}


def worded(sentence: str, noun: str) -> str:
    """The sentence with the owner's word for a booking."""
    return sentence.replace("booking", noun).replace("Booking", noun.capitalize())
