"""One HTML page about some policies. It holds its own charts and styles, and no script."""

import math
from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from ..evaluation.transcripts import REASONS
from .summary import FIGURES, Estimate, Summary
from .templating import templates_in

_PAGES = templates_in(Path(__file__).with_name("templates"))
_PAGES.filters["figure"] = format
_USUAL = ("dqn", "rule", "bbqn", "hrl", "ppo", "reinforce", "rl-soft", "e2e")  # in the order of report.css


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
    """The scale holds every band, so that a wobble within them does not look like a trend."""
    xs, estimates = zip(*(point for line in lines.values() for point in line), strict=True)
    ys = [value for estimate in estimates for value in estimate if value is not None]
    most = 1 if title.startswith("Success") else math.inf
    return Chart(title, across, Axis([0, *xs], 52, 462), Axis(ys, 250, 12, most), lines)


def _colours(policies: Collection[str]) -> dict[str, str]:
    """The usual policies keep theirs from report to report, and any other takes one that is free."""
    usual = {name: _USUAL.index(name) for name in policies if name in _USUAL}
    free = cycle([place for place in reversed(range(len(_USUAL))) if place not in usual.values()] or [0])
    return {name: f"c{usual[name] if name in usual else next(free)}" for name in policies}


def _verdicts(summary: Summary) -> dict[str | None, list[float]]:
    """The levels of noise at which each policy leads, and under None those where none does."""
    found: dict[str | None, list[float]] = {}
    for noise in summary.levels if summary.pairs else ():
        found.setdefault(summary.leader(noise), []).append(noise)
    return found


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
        colours=_colours(policies),
        verdicts=_verdicts(summary),
        by_noise=by_noise,
        learning=learning,
        failures=failures,
        reasons=reasons,
        commonest=max((share for shares in failures.values() for share in shares.values()), default=0) or 1,
    )
