"""One message of the JSON-lines protocol."""

from typing import Any

import msgspec
from msgspec import Struct

from ..kb.errors import InputError

MAX_LINE_BYTES = 1 << 20
_REMEDY = 'send one object a line, such as {"acts": [{"act": "hello"}]} or {"text": "hello"}'


class _Line(Struct):
    acts: list[Any] | None = None
    text: str | None = None
    new: bool = False


def read_line(line: bytes) -> tuple[str | list[Any], bool]:
    """What the user said, and whether it opens a new conversation. Raises InputError."""
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"a line holds at most {MAX_LINE_BYTES} bytes; send a shorter one")
    try:
        message = msgspec.json.decode(line, type=_Line)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{str(error).replace('$.', '')}; {_REMEDY}") from None
    if message.acts is None and message.text is None and not message.new:
        raise InputError(f"the line has neither acts nor text; {_REMEDY}")
    if message.acts and message.text:
        raise InputError(f"the line has both acts and text; {_REMEDY}")
    return message.acts or message.text or [], message.new
