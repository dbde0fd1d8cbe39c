"""Named benchmarks. Each fixes a table, its test goals, the users, the noise and the rewards."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ...kb.domain import BUILT_IN, load_domain
from ...kb.errors import InputError
from ...simulator.settings import Settings
from ..evaluation.evaluator import Evaluator

_PROBED_DIALOGUES = 500  # at each level of noise


class _Probe:
    """A random policy that notes all that it sees."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self._random = np.random.RandomState(0)  # unlike a Generator's, its stream never changes

    def note(self, *arrays: NDArray) -> None:
        for array in arrays:  # coarsely, since the last bits of a logarithm differ between machines
            self.digest.update(np.floor(array * 16.0 + 0.37).astype("<i4").tobytes())

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        self.note(observations, masks)
        return (self._random.random_sample(masks.shape) + masks).argmax(1)


class Benchmark(Struct, frozen=True, forbid_unknown_fields=True):
    domain: str  # a built-in one
    simulator: Settings
    noise: tuple[float, ...]
    dialogues: int
    fingerprint: str

    def users(self) -> Evaluator:
        return Evaluator(load_domain(BUILT_IN / self.domain), self.simulator)

    def behaviour(self, users: Evaluator) -> str:
        """A digest of the table, and of what a fixed policy sees and is paid among the test users."""
        probe, rows = _Probe(), users.domain.rows
        probe.digest.update(msgspec.json.encode([rows.values(row) for row in range(len(rows))]))
        for settings in (users.settings, *map(users.settings.with_noise, self.noise)):
            played = replace(users, settings=settings).play(probe, _PROBED_DIALOGUES)
            probe.note(played.successes, played.turns, played.returns)
        return probe.digest.hexdigest()[:16]

    def checked_users(self) -> Evaluator:
        users = self.users()
        if (found := self.behaviour(users)) != self.fingerprint:
            raise InputError(
                f"the benchmark's fingerprint is {self.fingerprint}, but here it behaves as {found}, so its "
                f"figures would not compare: install rejoinder again, or compare on {self.domain} itself"
            )
        return users


@cache
def benchmarks() -> dict[str, Benchmark]:
    listed = Path(__file__).with_suffix(".yaml").read_bytes()
    return msgspec.yaml.decode(listed, type=dict[str, Benchmark])
