"""Learning what to ask in a find task: REINFORCE after imitating the rule, on the hard or the soft lookup."""

from collections.abc import Iterator
from dataclasses import replace

from gymnasium.vector import VectorEnv
from gymnasium.wrappers.vector import TransformObservation, TransformReward

from . import reinforce
from .asking import AskingRule, hard_view
from .learner import Checkpoint, Job
from .network import REWARD_SCALE, Weights
from .reinforce import ReinforceSettings
from .trainable import shaped_like

_USUAL = ReinforceSettings(
    copies=256, updates=200, imitation_turns=60, learning_rate=6e-3, entropy_bonus=0.02
)


def usual_settings(start: Weights | None) -> ReinforceSettings:
    return shaped_like(start, replace(_USUAL, imitation_turns=0, learning_rate=1e-3) if start else _USUAL)


def run(job: Job) -> Iterator[Checkpoint]:
    return reinforce.learn(_env(job), job.rule, job.settings, job.seed, job.start)


def run_hard(job: Job) -> Iterator[Checkpoint]:
    env = TransformObservation(_env(job), hard_view)
    return reinforce.learn(env, AskingRule(is_soft=False), job.settings, job.seed, job.start)


def _env(job: Job) -> VectorEnv:
    """The rank reward is near 1 as it is, and the learner scales rewards down as a booking's need."""
    return TransformReward(job.env(job.settings.copies), lambda rewards: rewards / REWARD_SCALE)
