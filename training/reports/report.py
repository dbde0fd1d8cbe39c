"""One HTML page about some policies. It holds its own charts and styles, and no script."""

import math
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ..evaluation.transcripts import REASONS
from .summary import FIGURES, Estimate, Summary
from .templating import templates_in

_PAGES = templates_in(Path(__file__).with_name("templates"))
_PAGES.filters["figure"] = format


class Axis:
    """Round ticks that cover some values, and where a value lies between two pixels."""

    def __init__(self, values: Sequence[float], start: int, end: int, most: float = math.inf) -> None:
        low, high = min(values), min(max(values), most)
        rough = (high - low or abs(high) / 10 or 1) / 5
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        last = math.ceil(high / step - 1e-9)
        first = min(math.floor(low / step + 1e-9), last - 1)
        self.ticks, self.start, self.end = [round(n * step, 10) for n in range(first, last + 1)], start, end

    def at(self, value: float) -> float:
        share = min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0), 1)
        return round(self.start + share * (self.end - self.start), 1)


class Chart(NamedTuple):
    title: str
    across: str
    x: Axis
    y: Axis
    lines: Mapping[str, Sequence[tuple[float, Estimate]]]


def _chart(title: str, across: str, lines: Mapping[str, Sequence[tuple[float, Estimate]]]) -> Chart:
    """The scale fits the means, so that one wide interval does not flatten them."""
    xs, estimates = zip(*(point for line in lines.values() for point in line), strict=True)
    means = [estimate.mean for estimate in estimates]
    margin = (max(means) - min(means)) / 20
    ys = [min(means) - margin if min(means) else 0, max(means) + margin]
    most = 1 if title.startswith("Success") else math.inf
    return Chart(title, across, Axis([0, *xs], 52, 462), Axis(ys, 250, 12, most), lines)


def html_report(title: str, summary: Summary, note: str = "") -> str:
    policies = summary.policies
    by_noise = [
        _chart(
            name.capitalize(),
            "noise",
            {p: [(n, summary.figure(p, n, name)) for n in summary.levels] for p in policies},
        )
        for name in ("success", "turns")
    ]
    learners = [policy for policy in policies if any(x for x, _ in summary.curve(policy, "success"))]
    learning = [
        _chart(name.capitalize(), "training dialogues", {p: summary.curve(p, name) for p in learners})
        for name in ("success", "reward")
        if learners
    ]
    failures = {policy: summary.failures(policy) for policy in policies}
    reasons = {
        o.name.lower(): words
        for o, words in REASONS.items()
        if any(o.name.lower() in f for f in failures.values())
    }
    return _PAGES.get_template("report.html").render(
        title=title,
        note=note,
        release=version("rejoinder"),
        summary=summary,
        figures=FIGURES,
        colours={policy: f"c{place % 8}" for place, policy in enumerate(policies)},
        by_noise=by_noise,
        learning=learning,
        failures=failures,
        reasons=reasons,
        commonest=max((share for shares in failures.values() for share in shares.values()), default=0) or 1,
    )
