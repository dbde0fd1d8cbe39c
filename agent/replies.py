"""What a turn gives back."""

from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..kb.constraints import Constraint
from ..kb.tables.values import Value
from .acts import AgentAct, Book, Row, UserAct, to_json
from .bookings import Booked

BookingResult = Literal["done", "refused", "unknown"]
NoticeKind = Literal[
    "unusable_detail", "not_understood", "stuck", "unsure", "unsearchable", "unanswerable",
    "help", "human", "intent", "options", "span", "lowest", "highest", "cancelled", "already_booked",
    "preference", "question_kept", "chosen", "answer", "no_answer", "depends_on_row",
    "booking_refused", "booking_unknown", "booking_stands", "no_booking", "time_passed", "offer_passed",
    "smalltalk", "recall", "nothing_booked", "cannot_change", "nothing_to_change", "booked_together",
    "cell", "cells", "unknown_row", "skipped", "one_at_a_time", "opening_hours",
    "free_times", "closed", "too_far_ahead", "party_too_large", "time_taken", "stay_too_short",
    "reference", "unknown_reference", "other_reference", "too_many_guesses", "recall_unknown", "too_late",
    "booking_cancelled", "booking_kept", "nothing_cancelled", "nothing_to_cancel", "cancelled_by_owner",
    "cannot_cancel", "cancel_failed", "cancel_unknown", "what_to_change", "later_reference",
    "contact", "going_round", "message_taken", "no_message",
]  # fmt: skip


class Notice(Struct, frozen=True, omit_defaults=True):
    """Something that the user should hear before the acts, and that expects no answer."""

    kind: NoticeKind
    slot: str | None = None
    value: Value | tuple[Value, ...] | None = None
    wishes: tuple[Constraint, ...] = ()
    count: int = 0
    question: str | None = None  # the earlier question that an answer is to
    source: str | None = None  # of an answer: "faq", or a document's file
    span: str | None = None  # the words of a document's sentence that the reader picked
    row: Row | None = None  # that was booked, or asked about
    reference: str | None = None  # of a booking
    title: str | None = None
    contact: str | None = None
    rows: tuple[Row, ...] = ()  # that were asked about


class Decision(Struct, frozen=True):
    """What the policy saw, what it could do, and what was done."""

    observation: NDArray[np.float32]
    mask: NDArray[np.bool_]
    action: int


class History(Struct, frozen=True):
    """What the agent has said. Wording counts its uses of each sentence here, so as not to repeat one."""

    last_acts: tuple[AgentAct, ...] = ()
    sentences: dict[str, int] = {}
    booked: bool = False
    wishes: tuple[Constraint, ...] | None = None  # what the user has asked for, if that is known


class Reply(Struct, frozen=True):
    """If `booking` or `cancellation` is set, carry it out, then pass the result to `Agent.settle`."""

    acts: tuple[AgentAct, ...] = ()
    text: str = ""
    done: bool = False
    notices: tuple[Notice, ...] = ()
    booking: Book | None = None
    heard: tuple[UserAct, ...] = ()
    decision: Decision | None = None  # None if the policy was not asked
    cancellation: Booked | None = None
    message: str | None = None  # to keep for the owner

    def to_json(self) -> dict[str, Any]:
        """The object that `rejoinder chat --json` writes."""
        line = {"acts": to_json(self.acts), "text": self.text, "done": self.done}
        return line | {"notices": to_json(self.notices)} if self.notices else line
