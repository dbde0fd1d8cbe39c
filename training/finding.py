"""The five policies of a find task. This imports no torch."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.wrappers.vector import TransformObservation

from ..agent.protocols import Listener
from ..kb.domain import Domain
from ..nlu.language import English
from ..nlu.models.model import Model
from ..policies.finding.rules import AskingRule, HardPolicy, hard_view
from ..policies.learner import Checkpoint, Job, Learner, later
from ..policies.networks.network import REWARD_SCALE, NetworkPolicy, Weights, grown
from ..simulator.env import DialogueVectorEnv
from ..simulator.records import is_success

if TYPE_CHECKING:
    from ..policies.finding.end_to_end import Judge

_TRACKER = "cues"  # begins the names of the neural tracker's arrays


class _Gains(VectorWrapper):
    """Pays each move for how much it improved the list, and more if it brought the row into it.

    What a list would have earned before the move is a baseline: it leaves the best policy as it is, and takes
    most of the luck out of the reward. The result is near 1, so it undoes the learners' scaling too.
    """

    def __init__(self, env: VectorEnv, listing_bonus: float) -> None:
        super().__init__(env)
        self._inner: Any = env.unwrapped
        self._bonus = listing_bonus

    def step(self, actions: Any) -> Any:
        simulations, seeking = self._inner.simulations, self._inner.seeking
        was_running, (was_listed, before) = simulations["outcome"] == 0, seeking.rewards_now(simulations)
        observations, rewards, ended, cut, info = self.env.step(actions)
        is_listed, after = seeking.rewards_now(simulations)
        is_listed = np.where(ended, is_success(info["outcome"]), is_listed)
        gains = rewards + after * ~ended - before + self._bonus * (1.0 * is_listed - was_listed)
        return observations, gains * was_running / REWARD_SCALE, ended, cut, info


def _learn_to_ask(job: Job, is_soft: bool) -> Iterator[Checkpoint]:
    from ..policies.reinforce import learn

    env = _Gains(job.env(job.settings.copies), job.settings.listing_bonus)
    seen = env if is_soft else TransformObservation(env, hard_view)
    return learn(seen, AskingRule(is_soft), job.settings, job.seed, job.start)


class _TypingUsers:
    """The users of an env, typing in the training wording."""

    def __init__(self, like: Any, settings: Any, listener: Listener) -> None:
        from ..simulator.text import TextLevel

        text = TextLevel(listener, "train")
        env = DialogueVectorEnv(settings.copies, like.domain, settings=like.settings, text=text)
        assert env.seeking
        self._seeking, self._goals = env.seeking, env.simulations["goal_number"]
        self.env: VectorEnv = _Gains(env, settings.listing_bonus)
        self.table = env.seeking.pool.table

    def judge(self, copy: int) -> "Judge":
        return partial(self._seeking.reward, int(self._goals[copy]))


def _learn_end_to_end(job: Job) -> Iterator[Checkpoint]:
    from ..nlu.neural_tracker import NeuralTracker
    from ..policies.finding.end_to_end import learn

    like: Any = job.env(1).unwrapped
    users = partial(_TypingUsers, like, job.settings)
    return learn(users, NeuralTracker(like.domain), job.rule, job.settings, job.seed)


def _without_tracker(weights: Weights, domain: Domain) -> NetworkPolicy:
    return NetworkPolicy.fitted({n: w for n, w in weights.items() if not n.startswith(_TRACKER)}, domain)


def _with_tracker(domain: Domain, model: Model | None, weights: Weights) -> English:
    from ..nlu.neural_tracker import NetworkEnglish

    return NetworkEnglish(domain, model, weights)


def _learner(**fields: Any) -> Learner:
    return Learner(suits=lambda domain: domain.task.finds, **fields)


def _rule(is_soft: bool) -> Learner:
    """It has nothing to learn."""
    only = [Checkpoint({"is_soft": np.array([is_soft], np.float32)}, 0, 1)]
    return _learner(learn=lambda _: iter(only), policy=lambda *_: AskingRule(is_soft))


_NETWORK = {"settings": later("finding.infobot", "usual_settings"), "grow": grown}
FINDERS = {
    "rl-soft": _learner(learn=partial(_learn_to_ask, is_soft=True), policy=NetworkPolicy.fitted, **_NETWORK),
    "rl-hard": _learner(learn=partial(_learn_to_ask, is_soft=False), policy=HardPolicy.fitted, **_NETWORK),
    "rule-soft": _rule(is_soft=True),
    "rule-hard": _rule(is_soft=False),
    "e2e": _learner(
        learn=_learn_end_to_end,
        policy=_without_tracker,
        language=_with_tracker,
        settings=later("finding.end_to_end", "usual_settings"),
    ),
}
