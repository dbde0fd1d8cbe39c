"""The learners that `train` knows by name. Importing this imports torch, which takes seconds."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import safetensors.numpy
import torch
from gymnasium.vector import VectorEnv

from ..agent import Policy
from ..policies import dqn, reinforce
from ..policies.network import STARTER
from ..policies.trainable import Checkpoint


class Learner(NamedTuple):
    settings: Any  # a dataclass with `copies` and `updates`
    learn: Callable[[VectorEnv, Policy, int], Iterator[Checkpoint]]  # (env, rule, seed)


def learner(name: str, effort: float, from_scratch: bool) -> Learner:
    def scaled(usual: Any) -> Any:
        return dataclasses.replace(usual, updates=max(1, round(usual.updates * effort)))

    if name == "reinforce":
        settings = scaled(reinforce.ReinforceSettings())
        return Learner(settings, lambda env, rule, seed: reinforce.learn(env, rule, settings, seed))
    settings = scaled(dqn.DQNSettings() if from_scratch else dqn.FINE_TUNING)
    start = None if from_scratch else safetensors.numpy.load_file(STARTER)
    return Learner(settings, lambda env, rule, seed: dqn.learn([env], rule, settings, seed, start))


@contextmanager
def one_thread() -> Iterator[None]:
    """As fast for matrices this small, and the same sums on any number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
