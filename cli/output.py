"""Terminal output that the commands share."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..training.measurement import Measurement, Part


def show(*lines: str) -> None:
    """Print lines. Control characters from a table would command the terminal, so they become spaces."""
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines)), flush=True)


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
