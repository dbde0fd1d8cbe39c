"""Estimating from explored dialogues what a policy would earn with those same users.

The estimator is the weighted doubly robust one (Jiang and Li 2016; Thomas and Brunskill 2016). A model of the
policy's value, learned in the fitted simulator, gives a first answer, and the logged turns in which the bot
happened to act as the policy would have correct it.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, Literal, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingRegressor

from ...agent.protocols import Policy
from ...simulator.records import is_wrong_booking
from .dialogues import Dialogues
from .rewards import Rewards
from .users import Simulated, Users

Kind = TypeVar("Kind", bound=Policy, covariant=True)
LEAST_EFFECTIVE_SIZE = 30
REHEARSED = 12_000
_MOST_WEIGHT = 3.0  # one lucky match with a rare move would otherwise outweigh hundreds of dialogues
_RESAMPLES, _MODELLED = 400, 6000


class Figure(Struct, frozen=True):
    """A mean reward, with its 95% interval."""

    mean: float
    low: float
    high: float


class Estimate(Struct, frozen=True):
    dialogues: int
    effective_size: float  # for the policy that the logs support less
    old: Figure
    new: Figure
    gain: Figure

    @property
    def verdict(self) -> Literal["promote", "worse", "undecided", "unsupported"]:
        if self.effective_size < LEAST_EFFECTIVE_SIZE:
            return "unsupported"
        return "promote" if self.gain.low > 0 else "worse" if self.gain.high < 0 else "undecided"


@dataclass(frozen=True)
class Contender(Generic[Kind]):
    """A policy, and its dialogues with the fitted users."""

    policy: Kind
    users: Users
    played: Simulated

    @property
    def reward(self) -> float:
        return float(self.played.returns.mean())

    @property
    def wrong_bookings(self) -> float:
        return float(is_wrong_booking(self.played.outcomes).mean())


class Estimator:
    """Estimates one policy. `rehearsal` is logs of the fitted users, made as the real ones were."""

    def __init__(self, contender: Contender, rewards: Rewards, rehearsal: Dialogues) -> None:
        self._contender, self._rewards = contender, rewards
        played = contender.played[np.arange(len(contender.played)) < _MODELLED]
        to_the_end = np.append(rewards(played)[::-1].cumsum()[::-1], 0)
        self._model = HistGradientBoostingRegressor(
            learning_rate=0.2,
            max_iter=30,
            max_bins=32,
            min_samples_leaf=100,
            early_stopping=False,  # pyright: ignore[reportArgumentType]
            random_state=0,
        ).fit(played.steps.summaries, to_the_end[:-1] - to_the_end[played.lasts + 1][played.owners])
        # Capped weights leave some of the model's error in. The rehearsal, whose truth is known, shows it.
        counts = _resamples(len(contender.played), seed=1)
        truth = counts @ contender.played.totals(rewards(contender.played)) / counts.sum(1)
        self._bias = self._uncorrected(rehearsal, seed=2)[0] - truth

    def samples(self, logged: Dialogues) -> tuple[NDArray[np.float64], float]:
        """The estimate followed by those from resampled dialogues, and the effective sample size."""
        samples, effective_size = self._uncorrected(logged, seed=3)
        return samples - self._bias, effective_size

    def _uncorrected(self, logged: Dialogues, seed: int) -> tuple[NDArray[np.float64], float]:
        logged = logged.with_care(self._contender.users.care)
        steps, values = logged.steps, self._model.predict(logged.steps.summaries)
        ratios = (
            self._contender.policy.act(steps.observations, steps.masks) == steps.actions
        ) / steps.chances
        return doubly_robust(logged, self._rewards(logged), values, ratios, _resamples(len(logged), seed))


@lru_cache(maxsize=4)
def _resamples(dialogues: int, seed: int) -> NDArray:
    """The same for every policy, so that the interval of a difference is a paired one."""
    counts = np.random.default_rng(seed).poisson(1, (_RESAMPLES, dialogues))
    return np.vstack([np.ones(dialogues), counts])


def doubly_robust(
    logged: Dialogues, rewards: NDArray, values: NDArray, ratios: NDArray, counts: NDArray
) -> tuple[NDArray[np.float64], float]:
    """`counts` [samples, dialogues] says how often each dialogue is in each sample. The rest are by step."""
    shape, places = (len(logged), logged.lengths.max()), (logged.owners, logged.turns)
    weights, surprises, following = np.ones(shape), np.zeros(shape), np.append(values[1:], 0)
    following[logged.lasts] = 0
    weights[places], surprises[places] = ratios, rewards + following - values
    weights = weights.cumprod(1).clip(max=_MOST_WEIGHT)  # a dialogue that has ended keeps its last
    corrections = (counts @ (weights * surprises)) / (counts @ weights + 1e-9)
    effective_size = weights[:, -1].sum() ** 2 / (weights[:, -1] @ weights[:, -1] + 1e-9)
    return counts @ values[logged.firsts] / counts.sum(1) + corrections.sum(1), float(effective_size)


def compare(logged: Dialogues, old: Estimator, new: Estimator) -> Estimate:
    (before, old_size), (after, new_size) = old.samples(logged), new.samples(logged)

    def figure(samples: NDArray) -> Figure:
        return Figure(*(round(float(samples[0] + z * samples[1:].std()), 3) for z in (0, -1.96, 1.96)))

    return Estimate(
        len(logged), round(min(old_size, new_size), 1), *map(figure, (before, after, after - before))
    )
