"""What an env needs for a find task, and what its learners may ask of it."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ..agent.core import records as r
from ..agent.core.featuriser import sizes
from ..kb.domain import Domain
from ..kb.errors import InputError
from ..kb.queries.likelihood import Soft
from .goals.memories import SeekerPool
from .records import Quest
from .settings import Seekers, Settings, Traits
from .users.seeker import reward_at

_OWN_SETTINGS = ("turn_limit", "success_reward", "failure_reward", "turn_reward")
# Seekers type, and their memory is at fault more often than the channel.
_USUAL_TRAITS = {"noise": (0, 0.15), "confidence": (0.7, 0.85)}


class Seeking:
    def __init__(self, domain: Domain, pool: SeekerPool, settings: Settings, copies: int) -> None:
        for name in _OWN_SETTINGS:
            if getattr(settings, name) != getattr(Settings(), name):
                raise InputError(f"a find task has its own {name}; give it under `finding`")
        seekers, traits = settings.finding or Seekers(), settings.traits
        usual = {n: ends for n, ends in _USUAL_TRAITS.items() if getattr(traits, n) == getattr(Traits(), n)}
        own = {name: getattr(seekers, name) for name in _OWN_SETTINGS}
        self.settings = replace(settings, traits=replace(traits, **usual), **own)
        self.pool = pool
        self._by_place = np.array([reward_at(own, place) for place in range(r.MAX_LISTED + 1)])
        self._work = self.pool.table.workspace()
        self._views = np.zeros((copies, sizes(domain.index)[0]), np.float32)

    def reward(self, goal: int, rows: Sequence[int]) -> float:
        """What the user with this goal would pay for a list."""
        target = self.pool.targets[goal]
        return float(self._by_place[rows.index(target) if target in rows else r.MAX_LISTED])

    def rewards_now(self, simulations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each copy, whether a list would hold the user's row now, and what it would earn."""
        best = simulations["dialogue"]["likeliest"][:, : min(r.MAX_LISTED, len(self.pool.table))]
        is_target = best == self.pool.targets[simulations["goal_number"], None]
        places = np.where(is_target.any(1), is_target.argmax(1), r.MAX_LISTED)
        return places < r.MAX_LISTED, self._by_place[places]

    @property
    def arguments(self) -> tuple[Soft, Quest]:
        """The last two of `core.advance`."""
        soft = Soft(self.pool.table.cells, self._work, self.pool.clues.records)
        return soft, Quest(self.pool.targets, self.pool.sayings, soft, self._views)
