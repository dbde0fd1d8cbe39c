"""Means and differences of dialogues, where those of one participant are not independent."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy import stats

from ...training.evaluation.measurement import wilson

ALPHA = 0.05
_POWER_Z = stats.norm.ppf(1 - ALPHA / 2) + stats.norm.ppf(0.8)


class Sample(NamedTuple):
    values: NDArray[np.float64]
    participants: NDArray[np.int64]  # who gave each


class Estimate(Struct, frozen=True):
    """A mean with its 95% interval, which takes two participants."""

    mean: float
    interval: tuple[float, float] | None


class Difference(Estimate, frozen=True):
    p: float
    more_dialogues: int | None  # for a chance of 0.8 to detect a difference of this size; None if it is 0


def estimate(sample: Sample, is_share: bool = False) -> Estimate:
    """The variance is clustered by participant. A share gets Wilson's interval at the effective size."""
    mean, everyone = float(sample.values.mean()), np.unique(sample.participants)
    if len(everyone) < 2:
        return Estimate(mean, None)
    error, t = _error(_pulls(sample, mean, everyone)), _student(everyone)
    if not is_share:
        return Estimate(mean, (mean - t * error, mean + t * error))
    size = min(len(sample.values), mean * (1 - mean) / error**2) if error > 1e-9 else len(everyone)
    return Estimate(mean, wilson(mean, size, t))


def difference(one: Sample, other: Sample) -> Difference:
    """`one` less `other`. The test flips the sign of each participant's part, so it is exact for few."""
    gap = float(one.values.mean() - other.values.mean())
    everyone = np.union1d(one.participants, other.participants)
    if len(everyone) < 2:
        return Difference(gap, None, 1.0, None)
    pooled = float(np.concatenate([one.values, other.values]).mean())
    parts = _pulls(one, pooled, everyone) - _pulls(other, pooled, everyone)
    options: dict[str, Any] = {"permutation_type": "samples", "batch": 1000, "random_state": 0}
    test = stats.permutation_test((parts,), np.sum, vectorized=True, **options)
    error = _error(_pulls(one, one.values.mean(), everyone) - _pulls(other, other.values.mean(), everyone))
    half, dialogues = _student(everyone) * error, len(one.values) + len(other.values)
    growth = (_POWER_Z * np.linalg.norm(parts) / gap) ** 2 if abs(gap) > 1e-9 else None
    more = None if growth is None else max(0, math.ceil(dialogues * (growth - 1)))
    return Difference(gap, (gap - half, gap + half) if error > 1e-9 else None, float(test.pvalue), more)


def holm(chances: Sequence[float]) -> list[float]:
    """P-values adjusted for having tested several pairs."""
    order, adjusted = np.argsort(chances), np.empty(len(chances))
    adjusted[order] = np.maximum.accumulate(np.sort(chances) * np.arange(len(chances), 0, -1))
    return adjusted.clip(max=1).tolist()


def _pulls(sample: Sample, centre: float, everyone: NDArray) -> NDArray[np.float64]:
    """How far each participant pulls the sample's mean away from `centre`."""
    places = np.searchsorted(everyone, sample.participants)
    return np.bincount(places, sample.values - centre, len(everyone)) / len(sample.values)


def _error(pulls: NDArray) -> float:
    return float(np.linalg.norm(pulls)) * math.sqrt(len(pulls) / (len(pulls) - 1))


def _student(everyone: NDArray) -> float:
    return float(stats.t.ppf(1 - ALPHA / 2, len(everyone) - 1))
