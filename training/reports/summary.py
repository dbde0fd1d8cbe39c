"""Figures over seeds, with 95% intervals."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..evaluation.measurement import Measurement
from .assessment import Assessment

# With how to print each.
FIGURES = {"success": ".3f", "wrong_bookings": ".3f", "turns": ".2f", "reward": ".2f"}


class Estimate(NamedTuple):
    mean: float
    low: float | None = None
    high: float | None = None

    def __format__(self, form: str) -> str:
        return f"{self.mean:{form}}" + (
            "" if self.low is None else f" ({self.low:{form}} to {self.high:{form}})"
        )

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return (self.low or 0) > 0 or (self.high or 0) < 0


def over_dialogues(measurement: Measurement, name: str) -> Estimate:
    return Estimate(getattr(measurement, name), *measurement.intervals[name])


def over_seeds(values: ArrayLike) -> Estimate:
    """Student's interval, which one value does not have."""
    sample = np.asarray(values, float)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Estimate(round(mean, 5))
    from scipy.special import stdtrit

    half = float(stdtrit(len(sample) - 1, 0.975) * sample.std(ddof=1) / len(sample) ** 0.5)
    return Estimate(*(round(value, 5) for value in (mean, mean - half, mean + half)))


def _possible(found: Estimate, name: str) -> Estimate:
    """With few seeds, an interval can reach past what the figure can be."""
    if found.low is None or found.high is None or name == "reward":
        return found
    return Estimate(found.mean, max(found.low, 0), found.high if name == "turns" else min(found.high, 1))


class Summary:
    """Every policy has the same seeds, in the same order. With one seed, intervals are over dialogues."""

    def __init__(self, assessments: Sequence[Assessment]) -> None:
        self.assessments = assessments
        self.policies: dict[str, list[Assessment]] = {}
        for found in assessments:
            self.policies.setdefault(found.policy, []).append(found)
        self.levels = [noise for noise, _ in assessments[0].by_noise]
        self.seeds = len(assessments) // len(self.policies)
        self.dialogues = assessments[0].by_noise[0][1].dialogues
        self.pairs = [(second, first) for first, second in combinations(self.policies, 2)]

    def _measurements(self, policy: str, noise: float) -> list[Measurement]:
        return [dict(found.by_noise)[noise] for found in self.policies[policy]]

    def figure(self, policy: str, noise: float, name: str) -> Estimate:
        found = self._measurements(policy, noise)
        if len(found) == 1:
            return over_dialogues(found[0], name)
        return _possible(over_seeds([getattr(measurement, name) for measurement in found]), name)

    def difference(self, policy: str, other: str, noise: float, name: str) -> Estimate:
        """Paired by seed, since a seed fixes the users."""
        pairs = zip(self._measurements(policy, noise), self._measurements(other, noise), strict=True)
        return over_seeds([getattr(first, name) - getattr(second, name) for first, second in pairs])

    def leader(self, noise: float) -> str | None:
        """The policy whose reward is clearly above every other's, if there is one."""
        rewards = {policy: self.figure(policy, noise, "reward") for policy in self.policies}
        best = max(rewards, key=lambda policy: rewards[policy].mean)

        def is_behind(other: str) -> bool:
            if self.seeds > 1:
                return self.difference(best, other, noise, "reward").is_clear
            return (rewards[other].high or 0) < (rewards[best].low or 0)

        return best if all(map(is_behind, rewards.keys() - {best})) else None

    def curve(self, policy: str, name: str) -> list[tuple[float, Estimate]]:
        """At the first seed's checkpoints. The other seeds' curves are interpolated there."""
        curves = [found.curve for found in self.policies[policy]]
        if not all(curves):
            return []
        if len(curves) == 1:
            return [(p.dialogues, Estimate(getattr(p, name), *p.intervals.get(name, ()))) for p in curves[0]]
        marks = [point.dialogues for point in curves[0]]
        values = [np.interp(marks, [p.dialogues for p in c], [getattr(p, name) for p in c]) for c in curves]
        return [
            (mark, _possible(over_seeds(at), name))
            for mark, at in zip(marks, np.transpose(values), strict=True)
        ]

    def failures(self, policy: str) -> Counter[str]:
        """The share of all test dialogues that failed for each reason."""
        shares: Counter[str] = Counter()
        for found in self.policies[policy]:
            for _, measurement in found.by_noise:
                shares.update({r: s / self.seeds / len(self.levels) for r, s in measurement.failures.items()})
        return shares
