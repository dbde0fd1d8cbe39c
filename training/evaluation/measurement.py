"""From the outcomes of many dialogues to figures with intervals."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ...simulator.records import Outcome, is_success, is_wrong_booking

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

    @classmethod
    def joined(cls, parts: Sequence["Played"]) -> "Played":
        return cls(*(np.concatenate([getattr(part, one.name) for part in parts]) for one in fields(cls)))

    @property
    def successes(self) -> NDArray[np.bool_]:
        return is_success(self.outcomes)

    def measurement(self) -> Measurement:
        series = {
            "success": self.successes,
            "turns": self.turns,
            "reward": self.returns,
            "wrong_bookings": is_wrong_booking(self.outcomes),
        }
        reasons = Counter(self.outcomes[~self.successes].tolist()).most_common()
        return Measurement(
            dialogues=len(self.turns),
            **{name: round(float(values.mean()), 5) for name, values in series.items()},
            intervals={name: interval(values) for name, values in series.items()},
            satisfiable=self._part(self.satisfiable),
            unsatisfiable=self._part(~self.satisfiable),
            failures={
                Outcome(code).name.lower(): round(count / len(self.turns), 5) for code, count in reasons
            },
        )

    def _part(self, chosen: NDArray[np.bool_]) -> Part:
        if not chosen.any():
            return Part(0, None, None)
        return Part(
            int(chosen.sum()), *(round(float(v[chosen].mean()), 5) for v in (self.successes, self.turns))
        )


def interval(values: NDArray) -> tuple[float, float]:
    """The 95% interval of a mean: Wilson's for a share, else the normal one."""
    count, middle = len(values), float(values.mean())
    if values.dtype == bool:
        low, high = wilson(middle, count, _Z)
    else:
        half = _Z * float(values.std()) / math.sqrt(max(1, count - 1))
        low, high = middle - half, middle + half
    return round(low, 5) + 0.0, round(high, 5)


def wilson(share: float, size: float, z: float) -> tuple[float, float]:
    middle, half = share + z**2 / size / 2, z * math.sqrt(share * (1 - share) / size + (z / size / 2) ** 2)
    return (middle - half) / (1 + z**2 / size), (middle + half) / (1 + z**2 / size)
