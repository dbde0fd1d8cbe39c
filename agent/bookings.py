"""What the agent is told of a store of bookings, and what it remembers of its talk about them."""

import re
import secrets
from typing import Literal

from msgspec import Struct

from ..kb.domain import Domain
from ..kb.spec.keys import KEY_JOINT
from . import acts as a

_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that can be taken for another
REFERENCE_FORM = re.compile(rf"(?<![\w-])[{_LETTERS}]{{4}}[- ]?[{_LETTERS}]{{4}}(?![\w-])", re.IGNORECASE)


class Booked(Struct, frozen=True, omit_defaults=True):
    """A booking as its customer may see it."""

    reference: str
    status: Literal["done", "unknown", "cancelled"]
    key: str
    title: str
    values: a.Row
    owner_reference: str | None = None  # which a customer is given first, but which may be easy to guess

    @property
    def shown_reference(self) -> str:
        return self.owner_reference or self.reference


class StoreView(Struct, frozen=True):
    """`bookings` are the conversation's own, newest first, and then those of `Agent.references`."""

    bookings: tuple[Booked, ...] = ()
    can_cancel: bool = True
    can_change: bool = True


class Aftersales(Struct, frozen=True, omit_defaults=True):
    asked: a.Interruption | None = None  # the question that stands, in place of the task's
    waiting: tuple[a.UserAct, ...] = ()  # what was asked for, while the agent asks for the reference
    subject: Booked | None = None  # the booking last spoken of
    stage: Literal["", "changing", "cancelling", "served"] = ""
    known: tuple[str, ...] = ()  # the references that the user has rightly given
    wrong_guesses: tuple[float, ...] = ()  # when each was made


def new_reference() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(2))


def as_reference(text: str) -> str:
    """In capitals and with its hyphen, if it has the form of ours."""
    compact = re.sub(r"[\W_]", "", text).upper()
    return f"{compact[:4]}-{compact[4:]}" if len(compact) == 8 else compact


def title_of(domain: Domain, values: a.Row) -> str:
    return KEY_JOINT.join(str(values[task.name_column] or "") for task in domain.tasks_in(values))


def without_contacts(domain: Domain, values: a.Row) -> a.Row:
    """Whoever holds a reference may not be the customer, so they see no detail that is text or private."""
    return {
        name: value
        for name, value in values.items()
        if name == "total" or (name in domain.slots and domain.kinds.get(name, "party") == "party")
    }


def with_kept_details(domain: Domain, old: a.Row, new: a.Row) -> a.Row:
    """The values of a booking after a change."""
    tasks = domain.tasks_in(new)
    kept = {name: old.get(name) for name in domain.details if any(name in task.details for task in tasks)}
    return new | {name: value for name, value in kept.items() if name not in new}
