"""One message of the JSON-lines protocol."""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ..kb.domain import Domain
from ..kb.errors import InputError
from .acts import AgentAct, agent_acts, to_json

MAX_LINE_BYTES = 1 << 20
_REMEDY = 'send one object a line, such as {"acts": [{"act": "hello"}]} or {"text": "hello"}'


class _Line(Struct):
    acts: list[Any] | None = None
    text: str | None = None
    new: bool = False
    now: str | None = None


class _Question(Struct):
    text: str
    context: list[Any] | None = None
    now: str | None = None


Message = TypeVar("Message", bound=Struct)


def decoded(line: bytes, kind: type[Message], remedy: str) -> Message:
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"a line holds at most {MAX_LINE_BYTES} bytes; send a shorter one")
    try:
        return msgspec.json.decode(line, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{str(error).replace('$.', '')[:200]}; {remedy}") from None


def read_question(line: bytes) -> tuple[str, list[AgentAct], str | None]:
    """A text to parse, the agent's acts before it, and the time if the line sets it. Raises InputError."""
    question = decoded(line, _Question, 'send one object a line, such as {"text": "hello", "context": []}')
    return question.text, agent_acts(question.context or []), question.now


def for_users(reply: dict[str, Any], domain: Domain) -> dict[str, Any]:
    """A reply without the keys of rows, where those would give a hidden column away."""
    if not domain.has_private_keys:
        return reply
    acts = [{name: value for name, value in act.items() if name != "key"} for act in to_json(reply["acts"])]
    return reply | {"acts": acts}


def read_line(line: bytes) -> tuple[str | list[Any], bool, str | None]:
    """What the user said, whether it opens a new conversation, and any time. Raises InputError."""
    message = decoded(line, _Line, _REMEDY)
    if message.acts is None and message.text is None and not message.new:
        raise InputError(f"the line has neither acts nor text; {_REMEDY}")
    if message.acts and message.text:
        raise InputError(f"the line has both acts and text; {_REMEDY}")
    return message.acts or message.text or [], message.new, message.now
