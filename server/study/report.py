"""A study's figures, and what may be concluded from them. No worker's id gets here."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from .cards import Tile
from .design import Study
from .rendering import render
from .statistics import ALPHA, Difference, Estimate, Sample, difference, estimate, holm

MEASURES = {
    "success": "success, by the judge",
    "said_success": "success, by their own word",
    "turns": "turns",
    "rating": "rating, 1 to 5",
    "understood": "felt understood, 1 to 5",
}
_TESTED = ("success", "turns", "rating")


class Trial(Struct, frozen=True, kw_only=True):
    """The answers are None if the participant dropped out."""

    participant: int
    number: int
    run: str
    card: list[Tile]
    outcome: str
    success: bool
    turns: int
    said_success: bool | None
    understood: int | None
    rating: int | None
    comment: str
    flags: list[str]
    transcript: list[tuple[str, str]]  # the participant's words, and the reply


class RunFigures(Struct, frozen=True):
    dialogues: int
    measures: dict[str, Estimate]
    simulated: dict[str, float]  # on the same cards
    gap_to_simulation: dict[str, Estimate]


class Comparison(Struct, frozen=True):
    """The first run less the second. `p` is adjusted for the number of pairs."""

    runs: tuple[str, str]
    measure: str
    difference: Difference
    participants: int

    @property
    def finding(self) -> str:
        found, (first, second) = self.difference, self.runs
        if found.p < ALPHA:
            return f"{first if (found.mean > 0) != (self.measure == 'turns') else second} is better"
        if found.more_dialogues is None:
            return "no difference so far" if self.participants > 1 else "too few participants to tell"
        return f"undecided; about {max(found.more_dialogues, 1):,} more dialogues are needed"


class Report(Struct, frozen=True):
    title: str
    scripted: bool  # the participants were programs
    participants: dict[str, int]  # by status
    left_out: dict[str, int]  # by reason
    runs: dict[str, RunFigures]
    comparisons: list[Comparison]
    trials: list[Trial]
    cards: int
    cards_dealt: int

    @property
    def headline(self) -> str:
        who = "scripted participants, who are not people" if self.scripted else "people"
        statuses = ", ".join(f"{count} {status}" for status, count in self.participants.items())
        others = "".join(f" Left out as {why}: {count}." for why, count in self.left_out.items() if count)
        flagged = sum(bool(trial.flags) for trial in self.trials)
        return f"{len(self.trials)} dialogues ({flagged} flagged) with {who}: {statuses}.{others}"

    def run_table(self) -> list[list[str]]:
        runs = self.runs.values()
        rows = [["", *self.runs], ["dialogues", *(str(run.dialogues) for run in runs)]]
        rows += [
            [label, *(_figure(run.measures.get(name)) for run in runs)] for name, label in MEASURES.items()
        ]
        for name in ("success", "turns"):
            rows.append([f"{name} in simulation", *(f"{run.simulated[name]:.2f}" for run in runs)])
            rows.append(
                [f"{name}, gap to that", *(_figure(run.gap_to_simulation.get(name), "+") for run in runs)]
            )
        return rows

    def comparison_table(self) -> list[list[str]]:
        return [["runs", "measure", "difference", "p", "finding"]] + [
            [
                " less ".join(one.runs),
                one.measure,
                _figure(one.difference, "+"),
                f"{one.difference.p:.3f}" if one.difference.p >= 0.001 else "< 0.001",
                one.finding,
            ]
            for one in self.comparisons
        ]

    def html(self) -> str:
        return render("report", report=self)


def summarise(
    study: Study, scripted: bool, statuses: Sequence[str], left_out: dict[str, int], trials: list[Trial]
) -> Report:
    samples = {run: _samples([trial for trial in trials if trial.run == run]) for run in study.runs}
    runs = {}
    for run, own in samples.items():
        measures = {name: _possible(name, sample) for name, sample in own.items()}
        simulated = {name: getattr(study.design.simulated[run], name) for name in ("success", "turns")}
        gaps = {name: _less(measures[name], value) for name, value in simulated.items() if name in measures}
        runs[run] = RunFigures(sum(trial.run == run for trial in trials), measures, simulated, gaps)
    comparisons = []
    for name in _TESTED:
        pairs = list(combinations([run for run in samples if name in samples[run]], 2))
        found = [difference(samples[one][name], samples[other][name]) for one, other in pairs]
        adjusted = zip(pairs, found, holm([one.p for one in found]), strict=True)
        for pair, one, p in adjusted:
            everyone = np.union1d(*(samples[run][name].participants for run in pair))
            comparisons.append(Comparison(pair, name, replace(one, p=p), len(everyone)))
    counts = {"finished": 0, "under way": 0, "dropped out": 0} | Counter(statuses)
    cards = len(study.design.cards), len({frozenset(trial.card) for trial in trials})
    return Report(study.settings.title, scripted, counts, left_out, runs, comparisons, trials, *cards)


def _samples(trials: list[Trial]) -> dict[str, Sample]:
    """A trial that was dropped counts for success, or a run that drives people away would look good."""
    samples = {}
    for name in MEASURES:
        if known := [trial for trial in trials if getattr(trial, name) is not None]:
            values = np.array([getattr(trial, name) for trial in known], float)
            samples[name] = Sample(values, np.array([trial.participant for trial in known]))
    return samples


def _possible(name: str, sample: Sample) -> Estimate:
    """With few participants, Student's interval reaches past the ends of a scale."""
    found = estimate(sample, name.endswith("success"))
    low, high = (1, 5) if name in ("rating", "understood") else (0, np.inf)
    return replace(
        found, interval=found.interval and (max(found.interval[0], low), min(found.interval[1], high))
    )


def _less(found: Estimate, value: float) -> Estimate:
    return Estimate(
        found.mean - value, found.interval and (found.interval[0] - value, found.interval[1] - value)
    )


def _figure(found: Estimate | None, sign: str = "") -> str:
    if not found:
        return ""
    interval = (
        " ({:{sign}z.2f} to {:{sign}z.2f})".format(*found.interval, sign=sign) if found.interval else ""
    )
    return f"{found.mean:{sign}z.2f}{interval}"
