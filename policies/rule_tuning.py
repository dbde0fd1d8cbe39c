"""Tuning the rule's thresholds with an evolution strategy, on the env that the learners train on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from gymnasium.vector import VectorEnv

from ..agent.protocols import Policy
from .rule import THRESHOLDS, RulePolicy


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    copies: int = 256  # dialogues that each candidate plays
    rounds: int = 30
    pairs: int = 12  # of mirrored candidates in a round
    step: float = 1.0  # falls to zero


def mean_return(env: VectorEnv, policy: Policy, seed: int) -> float:
    """Play one dialogue in each copy of an env whose ended copies wait, unpaid."""
    observations, info = env.reset(seed=seed)
    total, ended = 0.0, np.zeros(env.num_envs, bool)
    while not ended.all():
        observations, rewards, ended, _, info = env.step(policy.act(observations, info["action_mask"]))
        total += rewards.sum()
    return total / env.num_envs


def tune_rule(env: VectorEnv, settings: SearchSettings, seed: int) -> Iterator[RulePolicy]:
    """Yields the rule after each round. The two candidates of a pair meet the same users."""
    random = np.random.default_rng(seed)
    centre, spread = np.array(list(THRESHOLDS.values())).T

    def rule(values: np.ndarray) -> RulePolicy:
        return RulePolicy(dict(zip(THRESHOLDS, values.tolist(), strict=True)))

    for done in range(settings.rounds):
        left = 1 - done / settings.rounds
        trials = random.normal(size=(settings.pairs, len(centre))) * spread * (0.3 + 0.5 * left)
        gains = np.array(
            [
                mean_return(env, rule(centre + trial), users) - mean_return(env, rule(centre - trial), users)
                for trial, users in zip(
                    trials, random.integers(2**31, size=settings.pairs).tolist(), strict=True
                )
            ]
        )
        centre = centre + settings.step * left**0.5 * (gains @ trials) / (np.abs(gains).sum() + 1e-9)
        yield rule(centre)
