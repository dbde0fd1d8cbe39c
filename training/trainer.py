"""From a domain to a saved run: learn the language, tune the rule, learn, pick a checkpoint, measure."""

import dataclasses
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any

from msgspec import structs

from ..agent import Policy
from ..kb.domain import Domain, load_domain
from ..kb.errors import InputError, suggest
from ..nlu.labelled import read_labelled
from ..nlu.language import English
from ..nlu.pretrained import encoder_files, load_encoder
from ..policies.network import NetworkPolicy, Weights
from ..policies.rule import RulePolicy
from ..policies.search import SearchSettings, tune_rule
from ..simulator.env import DialogueVectorEnv
from ..simulator.own_user import UserClass, user_class
from ..simulator.settings import Settings, Traits, settings_from
from .evaluation import Examiner
from .folder import check_destination, save
from .run import CurvePoint, Manifest, Run

POLICIES = ("dqn", "reinforce", "rule")
_OWN_USER_EFFORT = 0.25  # a user written in Python is much slower
_VALIDATE_AT = (0.25, 0.6, 0.85, 1.0)
_VALIDATION_DIALOGUES, _TEST_DIALOGUES = 6000, 10_000


@dataclass(frozen=True)
class Progress:
    stage: str
    share: float  # of the stage
    latest: CurvePoint | None = None


def train(
    domain: str | PathLike[str] | Domain,
    out: str | PathLike[str],
    *,
    policy: str = "dqn",
    seed: int = 0,
    effort: float | None = None,
    from_scratch: bool = False,
    acts_only: bool = False,
    user: str | UserClass | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    report: Callable[[Progress], None] = lambda _: None,
    stop: Event | None = None,
) -> Run:
    """Train a policy and save it as a run in `out`. The same arguments give the same run.

    `effort` scales the length of training. DQN starts from the shipped weights, unless `from_scratch`.
    `acts_only` skips the language side. Setting `stop` ends it early, with the best policy so far.
    """
    if policy not in POLICIES:
        raise InputError(f"there is no policy {policy!r}; {suggest(policy, POLICIES)}")
    effort = (_OWN_USER_EFFORT if user else 1.0) if effort is None else effort
    if not 0 < effort <= 1000 or seed < 0:
        raise InputError("give an effort above 0 and at most 1000, and a seed of 0 or more")
    users = Examiner(load_domain(domain), settings_from(settings), "train", user and user_class(user), seed)
    check_destination(Path(out), users.domain)
    domain, language = users.domain, None
    English(domain).check()
    labelled = read_labelled(domain)
    learns_language = not (acts_only or domain.spec.language.parser)
    with _precompiling(learns_language):
        if learns_language:
            encoder = load_encoder(encoder_files(domain.spec.language.encoder, domain.path.parent))
            from .hearing import build_language

            for note in labelled.notes:
                report(Progress(note, 0))
            language, typists = build_language(
                domain, labelled, encoder, effort, seed, lambda *now: report(Progress(*now))
            )
            if (
                users.settings.traits == Traits() and not users.settings.typists
            ):  # the owner's own noise stands
                users = dataclasses.replace(users, settings=structs.replace(users.settings, typists=typists))
        training = _Training(users, effort, report, stop or Event())
        rule = training.tuned_rule()
        weights = None if policy == "rule" else training.learned_weights(policy, rule, from_scratch)
        chosen = policy if weights else "rule"
        policies: dict[str, Policy] = {chosen: NetworkPolicy(weights)} if weights else {}
        report(Progress("Measuring on held-out goals", 0))
        test = dataclasses.replace(users, split="test", seed=0)
        measurements = {
            name: test.play(candidate, training.scaled(_TEST_DIALOGUES)).measurement()
            for name, candidate in (policies | {"rule": rule}).items()
        }
        manifest = Manifest(
            policy=chosen,
            seed=seed,
            effort=effort,
            user=user if user is None or isinstance(user, str) else f"{user.__module__}:{user.__qualname__}",
            interrupted=training.stop.is_set(),
            simulator=users.settings,
            learner=training.learner,
            rule=rule.thresholds,
            curve=training.curve,
            measurements=measurements,
        )
        return save(Run(users.domain, manifest, weights, language), Path(out))


class _Training:
    def __init__(
        self, users: Examiner, effort: float, report: Callable[[Progress], None], stop: Event
    ) -> None:
        self._users, self._effort, self._report, self.stop = users, effort, report, stop
        self._validation = dataclasses.replace(users, split="validation")
        self.curve: list[CurvePoint] = []
        self.learner: dict[str, Any] = {}

    def scaled(self, dialogues: int) -> int:
        return round(dialogues * min(max(self._effort, 0.1), 4))

    def tuned_rule(self) -> RulePolicy:
        settings = SearchSettings(rounds=round(SearchSettings.rounds * self._effort))
        self._report(Progress("Preparing the simulator (the first time, it is compiled)", 0))
        env, rule = self._users.env(settings.copies), RulePolicy()
        env.reset()
        for done, rule in enumerate(tune_rule(env, settings, self._users.seed), 1):  # noqa: B007
            self._report(Progress("Tuning the rule policy", done / settings.rounds))
            if self.stop.is_set():
                break
        return max(rule, RulePolicy(), key=lambda candidate: self._validated(candidate, 0).reward)

    def learned_weights(self, name: str, rule: RulePolicy, from_scratch: bool) -> Weights | None:
        """The checkpoint that does best on the validation goals. After a stop, None if the rule is better."""
        if self.stop.is_set():
            return None
        from .learners import learner, one_thread

        users, due, best = self._users, list(_VALIDATE_AT), None
        settings, learn = learner(name, self._effort, from_scratch)
        self.learner = dataclasses.asdict(settings) | {"from_starter": name == "dqn" and not from_scratch}
        env = DialogueVectorEnv(settings.copies, users.domain, settings=users.settings, user=users.user)
        with one_thread():
            for checkpoint in learn(env, rule, users.seed):
                stopping = self.stop.is_set()
                if stopping or checkpoint.progress >= due[0]:
                    due = [share for share in due if share > checkpoint.progress]
                    point = self._validated(NetworkPolicy(checkpoint.weights), checkpoint.dialogues)
                    if all(point.reward >= earlier.reward for earlier in self.curve):
                        best = checkpoint.weights
                    self.curve.append(point)
                latest = self.curve[-1] if self.curve else None
                self._report(Progress(f"Learning with {name}", checkpoint.progress, latest))
                if stopping:
                    beats_rule = max(point.reward for point in self.curve) > self._validated(rule, 0).reward
                    return best if beats_rule else None
        return best

    def _validated(self, policy: Policy, trained_on: int) -> CurvePoint:
        found = self._validation.play(policy, self.scaled(_VALIDATION_DIALOGUES)).measurement()
        return CurvePoint(trained_on, found.success, found.turns, found.reward)


@contextmanager
def _precompiling(simulator_first: bool) -> Iterator[None]:
    """Fill the kernel cache from another process, so that even the first chat starts at once."""
    command = [sys.executable, "-P", "-m", f"{__package__}.precompile", *["simulator"] * simulator_first]
    helper = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        yield
    finally:
        helper.kill()
        helper.wait()
