"""Estimating from explored dialogues what a policy would earn with those same users.

The estimator is the weighted doubly robust one (Jiang and Li 2016; Thomas and Brunskill 2016). A model of the
policy's value, learned in the fitted simulator, gives a first answer, and the logged turns in which the bot
happened to act as the policy would have correct it.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingRegressor

from ...agent.protocols import Policy
from ...simulator.records import is_wrong_booking
from .dialogues import Dialogues
from .rewards import Rewards
from .users import Simulated, Users

LEAST_EFFECTIVE_SIZE = 30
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
class Contender:
    """A policy, and its dialogues with the fitted users."""

    policy: Policy
    users: Users
    played: Simulated

    @property
    def reward(self) -> float:
        return float(self.played.returns.mean())

    @property
    def wrong_bookings(self) -> float:
        return float(is_wrong_booking(self.played.outcomes).mean())


class Estimator:
    def __init__(self, contender: Contender, rewards: Rewards) -> None:
        """Learns the reward to come from each state, under the contender's policy."""
        self._contender, self._rewards = contender, rewards
        played = contender.played[np.arange(len(contender.played)) < _MODELLED]
        to_the_end = np.append(rewards(played)[::-1].cumsum()[::-1], 0)
        self._values = HistGradientBoostingRegressor(
            learning_rate=0.2,
            max_iter=30,
            max_bins=32,
            min_samples_leaf=100,
            early_stopping=False,
            random_state=0,
        ).fit(played.summaries, to_the_end[:-1] - to_the_end[played.lasts + 1][played.owners])

    def values(self, logged: Dialogues, counts: NDArray) -> tuple[NDArray[np.float64], float]:
        """An estimate for each row of `counts`, and the effective sample size."""
        logged = logged.with_care(self._contender.users.care)
        steps, values = logged.steps, self._values.predict(logged.summaries)
        ratios = (
            self._contender.policy.act(steps.observations, steps.masks) == steps.actions
        ) / steps.chances
        return doubly_robust(logged, self._rewards(logged), values, ratios, counts)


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


def compare(logged: Dialogues, old: Estimator, new: Estimator, seed: int) -> Estimate:
    """The intervals come from resampling dialogues, the same ones for both policies."""
    counts = np.random.default_rng(seed).poisson(1, (1 + _RESAMPLES, len(logged))).astype(float)
    counts[0] = 1
    (before, old_size), (after, new_size) = old.values(logged, counts), new.values(logged, counts)

    def figure(samples: NDArray) -> Figure:
        return Figure(*(round(float(samples[0] + z * samples[1:].std()), 3) for z in (0, -1.96, 1.96)))

    return Estimate(
        len(logged), round(min(old_size, new_size), 1), *map(figure, (before, after, after - before))
    )
