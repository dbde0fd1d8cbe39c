"""Observations and masks, task by task."""

import numpy as np
from numpy.typing import NDArray

from ...agent.core.featuriser import task_count
from ...agent.observation import TASK_FACTS, TaskFact


def as_views(observations: NDArray, masks: NDArray[np.bool_]) -> tuple[NDArray, NDArray[np.bool_]]:
    """[dialogues, tasks, facts] and [dialogues, tasks, actions]."""
    (size, facts), actions = observations.shape, masks.shape[1]
    tasks = task_count(facts, actions)
    return observations.reshape(size, tasks, facts // tasks), masks.reshape(size, tasks, actions // tasks)


def task_fact(views: NDArray, fact: TaskFact) -> NDArray[np.bool_]:
    """[dialogues, tasks]"""
    return views[..., fact - TASK_FACTS] > 0


def current_task(views: NDArray, blocks: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The task under discussion if it is open, or else the first that is."""
    return (blocks.any(2) * (1 + task_fact(views, TaskFact.IN_FOCUS))).argmax(1)
