"""Exploring a little with real users, by chances that can be logged."""

import numpy as np
from numpy.typing import NDArray

from ..agent.protocols import Policy
from .networks.network import ValuePolicy

_TEMPERATURE = 0.05  # in units of reward
_FLOOR = 0.03  # the share of choices that go to any allowed action
_DRAWS = 12


class Exploring:
    """Draws each action from a known distribution, in which every allowed action has a chance.

    A Bayesian network samples as Thompson did: an action's chance is the share of some fixed draws of the
    weights that take it. A plain Q network tries its close calls, by Boltzmann's rule.
    """

    def __init__(self, policy: Policy, seed: int | None = None) -> None:
        self._voters, self._random = [policy], np.random.default_rng(seed)
        self.values = getattr(policy, "values", None)  # for --explain
        self._valued = policy if isinstance(policy, ValuePolicy) and not policy.is_bayesian else None
        if isinstance(policy, ValuePolicy) and policy.is_bayesian:
            self._voters = [policy.drawn(np.random.default_rng(draw)) for draw in range(_DRAWS)]

    def chances(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.float64]:
        """[batch, actions]. The same input always gives the same chances."""
        if self._valued:
            values = np.where(masks, self._valued.values(observations, masks), -np.inf).astype(float)
            leaning = np.exp((values - values.max(1, keepdims=True)) / _TEMPERATURE)
            leaning /= leaning.sum(1, keepdims=True)
        else:
            votes = np.array([voter.act(observations, masks) for voter in self._voters])
            leaning = (votes[..., None] == np.arange(masks.shape[1])).mean(0)
        return leaning + _FLOOR * (masks / masks.sum(1, keepdims=True) - leaning)

    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        return self.draw(observations, masks)[0]

    def draw(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
        """Actions, and the chance that each had."""
        chances = self.chances(observations, masks)
        actions = (chances / (self._random.standard_exponential(chances.shape) + 1e-300)).argmax(1)
        return actions, chances[np.arange(len(actions)), actions]
