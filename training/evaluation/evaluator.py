"""Measuring a policy against simulated users."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.vector import AutoresetMode

from ...agent.protocols import Policy
from ...kb.constraints import Split
from ...kb.domain import Domain
from ...kb.errors import InputError
from ...simulator.env import DialogueVectorEnv
from ...simulator.settings import Settings
from ...simulator.users.own_user import UserClass
from .excerpt import excerpt
from .measurement import Played

if TYPE_CHECKING:
    from ...simulator.text import TextLevel

MAX_DIALOGUES = 10_000_000
_COPIES = 256


def check_dialogues(count: int) -> None:
    if not 1 <= count <= MAX_DIALOGUES:
        raise InputError(f"cannot play {count} dialogues; give a number from 1 to {MAX_DIALOGUES:,}")


@dataclass(frozen=True)
class Evaluator:
    """A fixed population of users. The seed and a dialogue's number fix its user, for every policy."""

    domain: Domain
    settings: Settings
    split: Split = "test"
    user: str | UserClass | None = None
    seed: int = 0
    text: "TextLevel | None" = None

    @property
    def met(self) -> Domain:
        """The domain as these users meet it. A find task's simulator makes its own cut."""
        return self.domain if self.split == "test" or self.domain.task.finds else excerpt(self.domain)

    def affordable(self, dialogues: int) -> int:
        """A turn's cost grows with the rows, most of all in a find task, so long tables get fewer."""
        rows = len(self.domain.rows) if self.split == "test" else 1  # the others use part of a long table
        if self.domain.task.finds:
            return round(dialogues * min(0.3, max(0.01, 3000 / rows)))
        return round(dialogues * min(1, max(0.05, 50_000 / rows)))

    def env(self, copies: int) -> DialogueVectorEnv:
        """An env whose ended copies wait."""
        options: dict[str, Any] = {"split": self.split, "settings": self.settings, "user": self.user}
        return DialogueVectorEnv(
            copies, self.met, autoreset_mode=AutoresetMode.DISABLED, text=self.text, **options
        )

    def play(self, policy: Policy, dialogues: int, first: int = 0) -> Played:
        """Play so many dialogues, from the one numbered `first` on, each to its end."""
        check_dialogues(dialogues)
        if self.seed < 0:
            raise InputError(f"the seed is {self.seed}; give one of 0 or more")
        env = self.env(min(dialogues, _COPIES))
        outcomes, turns, goals = np.zeros((3, dialogues), np.int64)
        returns, copies = np.zeros(dialogues), env.num_envs
        observations, _ = env.reset(seed=self.seed, options={"first": first})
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
