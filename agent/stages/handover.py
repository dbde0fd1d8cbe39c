"""Handing over to a person: the owner's contact line, and taking a message."""

from .. import acts as a
from ..acts import has
from ..replies import Notice
from .aftersales import Detour


def hear_message(detour: Detour, asked: a.OfferMessage | a.RequestMessage) -> bool:
    """Take the answer to the offer of a message, or the message. False if the user is back at the task."""
    heard = detour.heard
    if message := next((act for act in heard if isinstance(act, a.Message)), None):
        detour.message = message.text
        detour.tell("message_taken")
    elif has(heard, a.Inform):
        return False
    elif has(heard, a.Deny) or (isinstance(asked, a.RequestMessage) and has(heard, a.Cancel)):
        detour.tell("no_message")
    elif has(heard, a.Affirm | a.Human | a.Unsure):
        detour.question = a.RequestMessage()
    else:
        return False
    if detour.message and isinstance(detour.state.move, a.NoMatch):  # the message is in place of the search
        detour.begins = True
        detour.set_stage("served", detour.state.aftersales.subject)
    elif not detour.state.has_search:
        detour.finish(detour.state.aftersales.subject)
    detour.carry_on()
    return True


def hand_over(detour: Detour, is_typed: bool) -> None:
    """After the task's turn: offer a person to whoever asks for one, complains or is stuck."""
    heard, is_complaint = detour.heard, a.SmallTalk("complaint") in detour.heard
    # A program that sends only the task's acts gets only the task's acts back.
    is_stuck = detour.state.needs_a_person and (
        is_typed or has((act for act in heard if act != a.Repeat()), a.Aside)
    )
    if has(heard, a.Human) or is_complaint or is_stuck:
        if is_complaint or not has(heard, a.Human):
            detour.notices.append(
                Notice("smalltalk", value="complaint") if is_complaint else Notice("going_round")
            )
        detour.state = detour.state.unstalled()
        detour.offer_a_person()
