"""Measuring a policy against simulated users."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from msgspec import Struct
from numpy.typing import NDArray

from ..agent.protocols import Policy
from ..kb.constraints import Split
from ..kb.domain import Domain
from ..kb.errors import InputError
from ..simulator.env import DialogueVectorEnv
from ..simulator.own_user import UserClass
from ..simulator.records import Outcome
from ..simulator.settings import Settings

MAX_DIALOGUES = 10_000_000
_COPIES = 256
_Z = 1.96


class Part(Struct, frozen=True):
    """The dialogues whose goals can, or cannot, be met."""

    dialogues: int
    success: float | None
    turns: float | None


class Measurement(Struct, frozen=True):
    """Means over dialogues. `intervals` holds the 95% interval of each, and `failures` shares by reason."""

    dialogues: int
    success: float
    turns: float
    reward: float
    wrong_bookings: float
    intervals: dict[str, tuple[float, float]]
    satisfiable: Part
    unsatisfiable: Part
    failures: dict[str, float]


@dataclass(frozen=True)
class Played:
    """One entry for each dialogue, by its number."""

    outcomes: NDArray[np.int64]
    turns: NDArray[np.int64]
    returns: NDArray[np.float64]
    satisfiable: NDArray[np.bool_]

    @property
    def successes(self) -> NDArray[np.bool_]:
        return self.outcomes <= Outcome.HONEST_NO_MATCH

    def measurement(self) -> Measurement:
        wrong = (self.outcomes >= Outcome.WRONG_ROW) & (self.outcomes <= Outcome.NOT_THE_BEST)
        series = {"success": self.successes, "turns": self.turns, "reward": self.returns, "wrong_bookings": wrong}
        reasons = Counter(self.outcomes[~self.successes].tolist()).most_common()
        return Measurement(
            dialogues=len(self.turns),
            **{name: round(float(values.mean()), 5) for name, values in series.items()},
            intervals={name: interval(values) for name, values in series.items()},
            satisfiable=self._part(self.satisfiable),
            unsatisfiable=self._part(~self.satisfiable),
            failures={Outcome(code).name.lower(): round(count / len(self.turns), 5) for code, count in reasons},
        )

    def _part(self, chosen: NDArray[np.bool_]) -> Part:
        if not chosen.any():
            return Part(0, None, None)
        return Part(int(chosen.sum()), *(round(float(v[chosen].mean()), 5) for v in (self.successes, self.turns)))


def interval(values: NDArray) -> tuple[float, float]:
    """The 95% interval of a mean: Wilson's for a share, else the normal one."""
    count, middle = len(values), float(values.mean())
    if values.dtype == bool:
        shrink = 1 + _Z**2 / count
        half = _Z * math.sqrt(middle * (1 - middle) / count + (_Z / count / 2) ** 2) / shrink
        middle = (middle + _Z**2 / count / 2) / shrink
    else:
        half = _Z * float(values.std()) / math.sqrt(max(1, count - 1))
    return round(middle - half, 5) + 0.0, round(middle + half, 5)


@dataclass(frozen=True)
class Examiner:
    """A fixed population of users. The seed and a dialogue's number fix its user, for every policy."""

    domain: Domain
    settings: Settings
    split: Split = "test"
    user: str | UserClass | None = None
    seed: int = 0

    def env(self, copies: int) -> DialogueVectorEnv:
        """An env whose ended copies wait."""
        options: dict[str, Any] = {"split": self.split, "settings": self.settings, "user": self.user}
        return DialogueVectorEnv(copies, self.domain, autoreset_mode=AutoresetMode.DISABLED, **options)

    def play(self, policy: Policy, dialogues: int) -> Played:
        """Play dialogues 0 to `dialogues - 1`, each to its end."""
        if not 1 <= dialogues <= MAX_DIALOGUES:
            raise InputError(f"cannot play {dialogues} dialogues; give a number from 1 to {MAX_DIALOGUES:,}")
        env = self.env(min(dialogues, _COPIES))
        outcomes, turns, goals = np.zeros((3, dialogues), np.int64)
        returns, copies = np.zeros(dialogues), env.num_envs
        observations, _ = env.reset(seed=self.seed)
        numbers, running = np.arange(copies), np.ones(copies, bool)
        while running.any():
            actions = np.zeros(copies, np.int64)
            actions[running] = policy.act(observations[running], env.action_masks()[running])
            observations, rewards, latest = env.play(actions)
            returns[numbers[running]] += rewards[running]
            ended = running & (latest > 0)
            done = numbers[ended]
            outcomes[done] = latest[ended]
            turns[done], goals[done] = env.simulations["turns"][ended], env.simulations["goal_number"][ended]
            numbers[ended] += copies
            running = numbers < dialogues
            if (ended & running).any():
                observations, _ = env.reset(options={"reset_mask": ended & running})
        return Played(outcomes, turns, returns, env.pool.satisfiable()[goals])
