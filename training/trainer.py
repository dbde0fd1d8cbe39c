"""Training a policy for some users: tune the rule, learn, pick a checkpoint, measure."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper

from ..agent import Policy
from ..kb.errors import InputError, brief
from ..policies.finding.rules import AskingRule
from ..policies.learner import Job, Learner
from ..policies.networks.network import Weights
from ..policies.rule import RulePolicy
from ..policies.rule_tuning import SearchSettings, tune_rule
from ..simulator.env import DialogueVectorEnv
from ..simulator.records import is_success
from .evaluation.evaluator import Evaluator
from .learners import RULE
from .recipe import Recipe
from .run import CurvePoint, Manifest, Run

_VALIDATE_AT = (0.02, 0.05, 0.12, 0.25, 0.6, 0.85, 1.0)
_VALIDATION_DIALOGUES, _TEST_DIALOGUES = 6000, 10_000


@dataclass(frozen=True)
class Progress:
    stage: str
    share: float  # of the stage
    latest: CurvePoint | None = None


def check_effort(effort: float, seed: int) -> None:
    if not 0 < effort <= 1000 or seed < 0:
        raise InputError("give an effort above 0 and at most 1000, and a seed of 0 or more")


def check_device(device: str) -> None:
    if device == "cpu":
        return
    import torch

    try:
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # which one depends on torch's build
        cause = str(error).splitlines()[0][:120]
        raise InputError(f"torch cannot use the device {brief(device)} ({cause}); use cpu") from None


class Tally(VectorWrapper):
    """Notes whether each dialogue failed, in the order in which they end."""

    def __init__(self, env: VectorEnv, failed: list[bool]) -> None:
        super().__init__(env)
        self._failed = failed

    def step(self, actions: Any) -> Any:
        _, _, ended, _, info = result = self.env.step(actions)
        self._failed += np.logical_not(is_success(info["outcome"][ended])).tolist()
        return result


@dataclass(frozen=True)
class Trainer:
    """It trains one policy."""

    users: Evaluator  # with the training goals
    effort: float = 1.0
    device: str = "cpu"
    report: Callable[[Progress], None] = lambda _: None
    stop: Event = field(default_factory=Event)
    earlier: Run | None = None  # to carry on from
    share: float = 1.0  # of the effort, that goes into searching and learning

    def trained(self, recipe: Recipe) -> Run:
        """A run without a language side, not yet saved."""
        rule, domain, user = self.tuned_rule(), self.users.domain, self.users.user
        weights, curve, policies = None, [], {}
        if recipe.learner and not self.stop.is_set():
            weights, curve = self._learned(recipe, recipe.learner, rule)
            policies = {} if weights is None else {recipe.name: recipe.learner.policy(weights, domain)}
        self.report(Progress("Measuring on held-out goals", 0))
        test = dataclasses.replace(self.users, split="test", seed=0)
        measurements = {
            name: test.play(candidate, self.scaled(test.affordable(_TEST_DIALOGUES))).measurement()
            for name, candidate in (policies | {RULE: rule}).items()
        }
        settings = dataclasses.asdict(recipe.settings) if recipe.settings else {}
        from_run = bool(self.earlier and self.earlier.weights)
        origin = {
            "from_starter": bool(recipe.start and recipe.learner and recipe.learner.starter) and not from_run,
            "from_run": from_run,
        }
        manifest = Manifest(
            policy=RULE if weights is None else recipe.name,
            seed=self.users.seed,
            effort=self.effort,
            user=user if user is None or isinstance(user, str) else f"{user.__module__}:{user.__qualname__}",
            interrupted=self.stop.is_set(),
            simulator=self.users.settings,
            learner=settings | origin if curve else {},
            rule=rule.thresholds,
            curve=curve,
            measurements=measurements,
        )
        return Run(domain, manifest, weights)

    def tuned_rule(self) -> RulePolicy | AskingRule:
        if self.users.domain.task.finds:
            return AskingRule()
        settings = SearchSettings(rounds=round(SearchSettings.rounds * self.effort * self.share))
        self.report(Progress("Preparing the simulator (the first time, it is compiled)", 0))
        env, rule = self.users.env(settings.copies), RulePolicy()
        env.reset()
        for done, rule in enumerate(tune_rule(env, settings, self.users.seed), 1):  # noqa: B007
            self.report(Progress("Tuning the rule policy", done / settings.rounds))
            if self.stop.is_set():
                break
        candidates = [rule, RulePolicy(), *([RulePolicy(self.earlier.manifest.rule)] if self.earlier else [])]
        return max(candidates, key=lambda candidate: self._validated(candidate).reward)

    def _learned(
        self, recipe: Recipe, learner: Learner, rule: Policy
    ) -> tuple[Weights | None, list[CurvePoint]]:
        """The checkpoint that does best on the validation goals. After a stop, None if the rule is better."""
        from ..policies.networks.trainable import one_thread

        users, due, best = self.users, list(_VALIDATE_AT), None
        failed: list[bool] = []
        curve: list[CurvePoint] = []

        def env(copies: int) -> VectorEnv:
            return Tally(
                DialogueVectorEnv(copies, users.met, settings=users.settings, user=users.user), failed
            )

        def consider(weights: Weights, dialogues: int) -> None:
            nonlocal best
            point = self._validated(learner.policy(weights, users.domain), dialogues, sum(failed))
            # A find task's learners aim at more than this reward, or learn to hear too: their last counts.
            if users.domain.task.finds or all(point.reward >= earlier.reward for earlier in curve):
                # A copy, since a learner may go on changing them, and in the order that safetensors assumes.
                best = {name: np.array(array, order="C") for name, array in weights.items()}
            curve.append(point)

        job = Job(
            env=env,
            rule=rule,
            settings=recipe.settings,
            seed=users.seed,
            effort=self.effort * self.share,
            start=recipe.start,
            device=self.device,
        )
        if self.earlier and recipe.start:
            consider(recipe.start, 0)
        with one_thread(self.device):
            for checkpoint in learner.learn(job):
                stopping = self.stop.is_set()
                if stopping or (due and checkpoint.progress >= due[0]):
                    due = [share for share in due if share > checkpoint.progress]
                    consider(checkpoint.weights, checkpoint.dialogues)
                latest = curve[-1] if curve else None
                self.report(Progress(f"Learning with {recipe.name}", checkpoint.progress, latest))
                if stopping:
                    beats_rule = max(point.reward for point in curve) > self._validated(rule).reward
                    return best if beats_rule else None, curve
        if due:
            raise InputError(f"the learner {recipe.name!r} ended with no checkpoint of progress 1; yield one")
        return best, curve

    def scaled(self, dialogues: int) -> int:
        return round(dialogues * min(max(self.effort, 0.1), 4))

    def _validated(self, policy: Policy, trained_on: int = 0, failures: int = 0) -> CurvePoint:
        validation = dataclasses.replace(self.users, split="validation")
        found = validation.play(
            policy, self.scaled(validation.affordable(_VALIDATION_DIALOGUES))
        ).measurement()
        return CurvePoint(trained_on, found.success, found.turns, found.reward, failures, found.intervals)
