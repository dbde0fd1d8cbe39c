"""What a client sends, and the ways in which it can be refused."""

import secrets
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct, structs

from ..agent.json_lines import decoded, read_line

MAX_MESSAGE_BYTES = 32 << 10
Code: TypeAlias = Literal[
    "bad_message", "too_fast", "too_long", "moved_on", "gone", "busy", "unavailable", "internal"
]
MessageId: TypeAlias = Annotated[str, Meta(max_length=200)] | int | float | None


class Refusal(Exception):
    """The message was not taken. If `retry_after` is set, send it again after so many seconds."""

    def __init__(self, code: Code, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.code: Code = code
        self.retry_after = retry_after

    def to_json(self) -> dict[str, Any]:
        retry = {"retry_after": self.retry_after} if self.retry_after else {}
        return {"code": self.code, "error": str(self), **retry}


class Message(Struct, frozen=True):
    key: str  # its id as JSON
    said: str | list[Any]
    shown: str  # what the history has the user say
    size: int = 0  # in characters
    new: bool = False
    after: int | None = None  # the turn that it answers, if it must answer no other
    seen: int | None = None  # the last turn that its sender had seen, if it may be heard after a later one
    address: str | None = None  # of a socket's client

    @property
    def text(self) -> str | None:
        return self.said if isinstance(self.said, str) else None


class Rating(Struct, frozen=True):
    stars: int


class _Identified(Struct):
    id: MessageId = None


class _Envelope(_Identified):
    rating: Annotated[int, Meta(ge=1, le=5)] | None = None
    label: Annotated[str, Meta(max_length=2000)] | None = None
    after: int | None = None
    lenient: bool = False


def message(
    given_id: MessageId,
    said: str | list[Any],
    label: str | None = None,
    new: bool = False,
    after: int | None = None,
) -> Message:
    written = said if isinstance(said, str) else msgspec.json.encode(said).decode()
    shown = written if isinstance(said, str) or label is None else label
    key = msgspec.json.encode(secrets.token_hex(8) if given_id is None else given_id).decode()
    return Message(key, said, shown, len(written), new, after)


def decode(frame: bytes, kind: type) -> Any:
    return decoded(frame, kind, "see docs/serving.md")


def read_id(frame: bytes) -> MessageId:
    """Read apart from the rest, so that a refusal can name the message."""
    return decode(frame, _Identified).id


def read_frame(frame: bytes) -> Message | Rating:
    envelope: _Envelope = decode(frame, _Envelope)
    if envelope.rating:
        return Rating(envelope.rating)
    said, new, _ = read_line(frame)  # nobody sets a server's clock
    made = message(envelope.id, said, envelope.label, new, envelope.after)
    return structs.replace(made, after=None, seen=made.after) if envelope.lenient else made
