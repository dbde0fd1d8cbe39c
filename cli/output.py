"""Terminal output that the commands share."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ..kb.errors import InputError


def show(*lines: str, colour: str = "") -> None:
    """Print lines. Control characters from a table would command the terminal, so they become spaces."""
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines))
    print(f"\x1b[{colour}m{text}\x1b[0m" if colour else text, flush=True)


def answer_lines(answer: Callable[[bytes], dict[str, Any]]) -> None:
    """Write one JSON object for each line of standard input."""
    from ..agent.json_lines import MAX_LINE_BYTES

    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):  # pass over what is left of a line that is too long
            rest = sys.stdin.buffer.readline(MAX_LINE_BYTES)
        try:
            found = answer(line)
        except InputError as error:
            found = {"error": str(error)}
        print(json.dumps(found), flush=True)


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
