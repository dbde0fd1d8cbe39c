"""Measurements as a table."""

from collections.abc import Mapping

from ..training.evaluation.measurement import Measurement, Part
from ..training.reports.summary import FIGURES, over_dialogues
from .output import columns


def side_by_side(measurements: Mapping[str, Measurement]) -> str:
    """Each policy's means, with 95% intervals."""
    found, rows = list(measurements.values()), [["", *measurements]]
    for name, form in FIGURES.items():
        rows.append([name.replace("_", " "), *(format(over_dialogues(one, name), form) for one in found)])
    rows.append(["success, goal can be met", *(_share(one.satisfiable) for one in found)])
    rows.append(["success, goal cannot be met", *(_share(one.unsatisfiable) for one in found)])
    return f"{found[0].dialogues} dialogues on held-out goals, with 95% intervals:\n\n{columns(rows)}"


def _share(part: Part) -> str:
    return f"{part.success:.3f} of {part.dialogues}" if part.dialogues else "none played"
