"""Terminal output that the commands share."""

import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..kb.errors import InputError

if TYPE_CHECKING:
    from ..training.measurement import Measurement, Part


def show(*lines: str, colour: str = "") -> None:
    """Print lines. Control characters from a table would command the terminal, so they become spaces."""
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines))
    print(f"\x1b[{colour}m{text}\x1b[0m" if colour else text, flush=True)


def answer_lines(answer: Callable[[bytes], dict[str, Any]]) -> None:
    """Write one JSON object for each line of standard input."""
    from ..agent.lines import MAX_LINE_BYTES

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


def side_by_side(measurements: Mapping[str, "Measurement"]) -> str:
    """Each policy's means, with 95% intervals."""
    found = list(measurements.values())

    def figure(measurement: "Measurement", name: str, form: str) -> str:
        low, high = measurement.intervals[name]
        return f"{getattr(measurement, name):{form}} ({low:{form}} to {high:{form}})"

    def part(part: "Part") -> str:
        return f"{part.success:.3f} of {part.dialogues}" if part.dialogues else "none played"

    rows = [["", *measurements]]
    for name, form in (("success", ".3f"), ("wrong_bookings", ".3f"), ("turns", ".2f"), ("reward", ".2f")):
        rows.append([name.replace("_", " "), *(figure(measurement, name, form) for measurement in found)])
    rows.append(["success, goal can be met", *(part(measurement.satisfiable) for measurement in found)])
    rows.append(["success, goal cannot be met", *(part(measurement.unsatisfiable) for measurement in found)])
    return f"{found[0].dialogues} dialogues on held-out goals, with 95% intervals:\n\n{columns(rows)}"
