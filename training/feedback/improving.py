"""From a run and its logs to a better policy, or to the finding that there is none."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import safetensors.numpy
from msgspec import Struct
from msgspec.structs import replace

from ...kb.errors import InputError
from ...policies.exploring import Exploring
from ...policies.network import STARTER, ValuePolicy, Weights, means
from ...simulator.settings import Settings
from ..coach import Progress
from ..evaluation import Examiner
from ..learners import RULE
from ..run import Run
from .dialogues import Dialogues
from .fitting import fit_users
from .logs import Logs
from .off_policy import Contender, Estimate, Estimator, compare
from .rewards import Rewards
from .users import Users, care_of, with_care

LEAST_DIALOGUES = 100
Verdict = Literal["too_little_data", "no_gain", "worse", "unsupported", "undecided", "promote"]
_LEAST_GAIN = 0.25  # in reward; a smaller one is within the fit's own error
_STAGES, _MOST_CAUTION, _JUDGED = 5, 40.0, 20_000


class Score(Struct, frozen=True):
    reward: float
    wrong_bookings: float


class Findings(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    dialogues: int  # that could be read
    fitted_to: int  # those among them that this run held
    explored: int
    skipped: dict[str, int]
    simulator: Settings | None = None
    care: dict[str, float] = {}  # the share of users with a wish for each column
    simulated: dict[str, Score] = {}  # of the old and the new policy, with the fitted users
    estimate: Estimate | None = None

    @property
    def keeps_old_policy(self) -> bool:
        return self.verdict in ("too_little_data", "no_gain", "worse")


def check_learnable(run: Run) -> None:
    if run.domain.is_composite or run.domain.task.ending != "booking":
        raise InputError(
            "`learn` takes a run of one task that ends in a booking; for this one, use `rejoinder review`"
        )


@dataclass(frozen=True)
class Improver:
    run: Run
    logs: Logs
    effort: float = 1.0
    seed: int = 0
    report: Callable[[Progress], None] = lambda _: None

    def improved(self) -> tuple[Run, Findings]:
        """The run is the old one, if the findings say so."""
        run, logs, logged = self.run, self.logs, self.logs.dialogues
        own, is_explored = self._own()
        counts = {
            "dialogues": len(logged),
            "fitted_to": int(own.sum()),
            "explored": int(logged.explored.sum()),
        }
        found = Findings(verdict="too_little_data", skipped=logs.skipped, **counts)
        if found.fitted_to < LEAST_DIALOGUES:
            return run, found
        self.report(Progress("Fitting the simulator to the logs", 0))
        served = Exploring(run.policy, self.seed) if is_explored else run.policy
        fitted = fit_users(logged[own], logs.wishes, served, run.domain, run.manifest.simulator, self.seed)
        old = Contender(run.policy, fitted, fitted.play(run.policy, self._judged, self.seed))
        found = replace(
            found, simulator=fitted.settings, care=care_of(fitted), simulated={"old": _score(old)}
        )
        users = with_care(fitted, found.care)
        held_out = logged.explored & (np.arange(len(logged)) % 4 > 0)  # or the estimate would flatter
        if not (learned := self._learned(old, users, logged[~held_out])):
            return run, replace(found, verdict="no_gain")
        weights, new = learned
        found = replace(found, verdict="unsupported", simulated=found.simulated | {"new": _score(new)})
        if held_out.any():
            self.report(Progress("Estimating the new policy from the logs", 0))
            rewards = Rewards(fitted.settings, [old.played, new.played])
            estimate = compare(logged[held_out], Estimator(old, rewards), Estimator(new, rewards), self.seed)
            found = replace(found, verdict=estimate.verdict, estimate=estimate)
        return run if found.keeps_old_policy else self._successor(weights, new), found

    @property
    def _judged(self) -> int:
        return round(_JUDGED * min(max(self.effort, 0.2), 2))

    def _own(self) -> tuple[np.ndarray, bool]:
        """The dialogues that the run's policy held, with exploration or without, whichever are more.

        They are known by their moves, since a run's id may change with its files or with a release.
        """
        logged, runs, policy = self.logs.dialogues, self.logs.runs, self.run.policy
        if not len(logged):
            return np.zeros(0, bool), False
        steps, explored = logged.steps, logged.explored
        chances = Exploring(policy).chances(steps.observations, steps.masks)
        as_explored = np.isclose(chances[np.arange(len(chances)), steps.actions], steps.chances, rtol=0.02)
        as_greedy = policy.act(steps.observations, steps.masks) == steps.actions
        agrees = logged.totals(~np.where(explored[logged.owners], as_explored, as_greedy) * 1) == 0
        own = np.isin(runs, [run for run in set(runs) if agrees[runs == run].mean() > 0.95])
        is_explored = bool(2 * (own & explored).sum() > own.sum())
        return own & (explored == is_explored), is_explored

    def _learned(self, old: Contender, users: Users, logged: Dialogues) -> tuple[Weights, Contender] | None:
        """The best policy that makes no more wrong bookings than the old one, if it earns clearly more.

        After each stage, the price of a wrong booking moves to whatever should just keep them that rare.
        """
        from . import dyna

        is_valued = isinstance(self.run.policy, ValuePolicy) and self.run.weights
        weights = self.run.weights if is_valued else safetensors.numpy.load_file(STARTER)
        assert weights
        rewards, logged = Rewards(users.settings, [old.played]), logged.with_care(users.care)
        caution, best, to_beat = 1.0, None, old.reward + _LEAST_GAIN
        for stage in range(_STAGES):
            priced = replace(
                users.settings, wrong_booking_reward=caution * users.settings.wrong_booking_reward
            )
            replay = dyna.LoggedReplay(logged, rewards(logged, caution))
            seed, start = self.seed * _STAGES + stage, means(weights)
            for point in dyna.learn(
                Users(priced, users.pool), replay, ValuePolicy(start), start, self.effort, seed
            ):
                self.report(
                    Progress("Learning from real and simulated turns", (stage + point.progress) / _STAGES)
                )
                weights = weights | point.weights  # a Bayesian network keeps its spreads
            policy = ValuePolicy(weights)
            new = Contender(policy, users, users.play(policy, self._judged, self.seed))
            if new.wrong_bookings <= old.wrong_bookings and new.reward > to_beat:
                best, to_beat = (weights, new), new.reward
            if stage and caution == 1 and new.reward < old.reward + _LEAST_GAIN:
                break
            excess = (new.wrong_bookings + 1e-4) / (0.9 * old.wrong_bookings + 1e-4)
            has_gained = new.reward > old.reward + _LEAST_GAIN or caution > 1
            caution = float(np.clip(caution * min(excess**1.5, 5), 1, _MOST_CAUTION)) if has_gained else 1
        return best

    def _successor(self, weights: Weights, new: Contender) -> Run:
        """Its simulator is the fitted one, so that `eval` meets those users. The rule is not tuned again."""
        from .dyna import SETTINGS

        run, domain = self.run, new.users.domain
        name = run.manifest.policy if isinstance(run.policy, ValuePolicy) else "dqn"
        examiner = Examiner(domain, new.users.settings)
        manifest = replace(
            run.manifest,
            policy=name,
            seed=self.seed,
            effort=self.effort,
            user=None,
            interrupted=False,
            simulator=new.users.settings,
            learner=dataclasses.asdict(SETTINGS) | {"logged_dialogues": len(self.logs.dialogues)},
            curve=[],
            measurements={
                label: examiner.play(policy, self._judged // 2).measurement()
                for label, policy in ((name, new.policy), (RULE, run.rule))
            },
        )
        return Run(domain, manifest, weights, run.language)


def _score(contender: Contender) -> Score:
    return Score(round(contender.reward, 3), round(contender.wrong_bookings, 5))
