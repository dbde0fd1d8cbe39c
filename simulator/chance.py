"""Random draws from a simulation's own stream (SplitMix64), so that batch size changes nothing."""

import numpy as np

from ..kb.compiled import Record, routine

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@routine
def _mixed(bits: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return bits ^ (bits >> np.uint64(31))


@routine
def seed_stream(simulation: Record, seed: int) -> None:
    """Start the stream that the seed and the dialogue's number fix."""
    simulation["random"] = _mixed(np.uint64(seed) + _mixed(np.uint64(simulation["number"]) * _STEP))


@routine
def uniform(simulation: Record) -> float:
    """A number from 0 up to 1."""
    simulation["random"] += _STEP
    return float(np.int64(_mixed(simulation["random"]) >> np.uint64(11))) * 2.0**-53


@routine
def happens(simulation: Record, chance: float) -> bool:
    """True with this chance."""
    return uniform(simulation) < chance


@routine
def below(simulation: Record, stop: int) -> int:
    """A whole number from 0 up to `stop`."""
    return int(uniform(simulation) * stop)


@routine
def bell(simulation: Record) -> float:
    """Near enough to a standard normal: the sum of three uniform draws."""
    return 2 * (uniform(simulation) + uniform(simulation) + uniform(simulation)) - 3
