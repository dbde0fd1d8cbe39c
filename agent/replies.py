"""What a turn gives back."""

from typing import Any, Literal

from msgspec import Struct

from ..kb.values import Value
from .acts import AgentAct, Book, to_json

BookingResult = Literal["done", "refused", "unknown"]


class Notice(Struct, frozen=True, omit_defaults=True):
    """Something that the user should hear before the acts, and that expects no answer."""

    kind: Literal["unusable_detail", "not_understood", "booking_refused", "booking_unknown", "booking_stands"]
    slot: str | None = None
    value: Value | tuple[Value, ...] | None = None


class Reply(Struct, frozen=True):
    """If `booking` is set, the user said yes: carry it out, then pass the result to `Agent.settle`."""

    acts: tuple[AgentAct, ...] = ()
    text: str = ""
    done: bool = False
    notices: tuple[Notice, ...] = ()
    booking: Book | None = None

    def to_json(self) -> dict[str, Any]:
        """The object that `rejoinder chat --json` writes."""
        line = {"acts": to_json(self.acts), "text": self.text, "done": self.done}
        return line | {"notices": to_json(self.notices)} if self.notices else line
