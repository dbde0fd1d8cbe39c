"""Exploring a little with real users, by chances that can be logged."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..agent.protocols import Policy

TEMPERATURE = 0.2  # in units of reward
FLOOR = 0.04  # the share of choices that go to any allowed action


class Exploring:
    """Draws each action from a known distribution, in which every allowed action has a chance.

    With `draws`, policies sampled from a posterior, that is Thompson sampling: an action's chance is the
    share of them that take it. A policy with values tries its close calls, by Boltzmann's rule.
    """

    def __init__(self, policy: Policy, draws: Sequence[Policy] = (), seed: int | None = None) -> None:
        self._voters, self._random = draws or [policy], np.random.default_rng(seed)
        self.values = getattr(policy, "values", None)
        self._is_thompson = bool(draws)

    def chances(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.float64]:
        """[batch, actions]. The same input always gives the same chances."""
        if self.values and not self._is_thompson:
            values = np.where(masks, self.values(observations, masks), -np.inf).astype(float)
            leaning = np.exp((values - values.max(1, keepdims=True)) / TEMPERATURE)
            leaning /= leaning.sum(1, keepdims=True)
        else:
            votes = np.array([voter.act(observations, masks) for voter in self._voters])
            leaning = (votes[..., None] == np.arange(masks.shape[1])).mean(0)
        return leaning + FLOOR * (masks / masks.sum(1, keepdims=True) - leaning)

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        return self.draw(observations, masks)[0]

    def draw(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
        """Actions, and the chance that each had."""
        chances = self.chances(observations, masks)
        actions = (chances / (self._random.standard_exponential(chances.shape) + 1e-300)).argmax(1)
        return actions, chances[np.arange(len(actions)), actions]
