"""A learner of your own: it fits a linear network to the rule's choices."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rejoinder.policies.learner import Checkpoint, Job, Learner


@dataclass(frozen=True)
class Settings:
    updates: int = 400
    rate: float = 0.1


class Linear:
    def __init__(self, weights: dict[str, np.ndarray], domain: object = None) -> None:
        self.matrix = weights["matrix"]

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.where(masks, observations @ self.matrix, -np.inf).argmax(1)


def learn(job: Job) -> Iterator[Checkpoint]:
    env, dialogues = job.env(256), 0
    observations, info = env.reset(seed=job.seed)
    choices = np.eye(env.single_action_space.n, dtype=np.float32)
    weights = {"matrix": np.zeros((observations.shape[1], len(choices)), np.float32)}
    for update in range(1, job.settings.updates + 1):
        own, wanted = (
            policy.act(observations, info["action_mask"]) for policy in (Linear(weights), job.rule)
        )
        change = job.settings.rate * observations.T @ (choices[wanted] - choices[own])
        weights = {"matrix": weights["matrix"] + change}
        observations, _, ended, _, info = env.step(own)
        dialogues += int(ended.sum())
        yield Checkpoint(weights, dialogues, update / job.settings.updates)


learner = Learner(learn=learn, policy=Linear, settings=lambda start: Settings())
