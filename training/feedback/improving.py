"""From a run and its logs to a better policy, or to the finding that there is none."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...kb.errors import InputError
from ...policies.exploring import Exploring
from ...policies.networks.network import ValuePolicy, means, starter_for
from ...simulator.settings import Settings
from ..evaluation.evaluator import Evaluator
from ..learners import RULE
from ..run import Run
from ..trainer import Progress
from .dialogues import Dialogues
from .fitting import fit_users
from .logs import Logs
from .off_policy import REHEARSED, Contender, Estimate, Estimator, compare
from .rewards import Rewards
from .users import Users, care_of, with_care

LEAST_DIALOGUES = 100
Verdict = Literal["too_little_data", "no_gain", "worse", "unsupported", "undecided", "promote"]
_LEAST_GAIN = 0.25  # in reward; a smaller one is within the fit's own error
_MARGIN = 0.85  # times the old wrong bookings, as a policy suits the fitted users better than the real ones
_STAGES, _BLENDS, _MOST_CAUTION, _JUDGED = 5, 2, 40.0, 20_000
_Learned: TypeAlias = Contender[ValuePolicy]
_reward = attrgetter("reward")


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
    bolder: Score | None = None  # of one that earns more there, and makes too many wrong bookings
    estimate: Estimate | None = None

    @property
    def keeps_old_policy(self) -> bool:
        return self.verdict in ("too_little_data", "no_gain", "worse")


def check_learnable(run: Run) -> None:
    if run.domain.is_composite or run.domain.task.finds or run.domain.task.schedule:
        raise InputError(
            "`learn` takes a run of one task that books a row with no schedule; "
            "for this one, use `rejoinder review`"
        )


@dataclass(frozen=True)
class Improver:
    run: Run
    logs: Logs
    effort: float = 1.0
    seed: int = 0
    wrong_bookings: float = 0  # the share to allow, if that is more than the usual
    report: Callable[[Progress], None] = lambda _: None

    def improved(self) -> tuple[Run, Findings]:
        """The run is the old one, if the findings say so."""
        run, logs, logged = self.run, self.logs, self.logs.dialogues
        own, is_explored = self._own()
        found = Findings(
            verdict="too_little_data",
            dialogues=len(logged),
            fitted_to=int(own.sum()),
            explored=int(logged.explored.sum()),
            skipped=logs.skipped,
        )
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
        allowed = max(_MARGIN * old.wrong_bookings, self.wrong_bookings)
        tried = self._candidates(old, users, logged[~held_out], allowed)
        gaining = [one for one in tried if one.reward > old.reward + _LEAST_GAIN]
        new = max((one for one in gaining if one.wrong_bookings <= allowed), key=_reward, default=None)
        if (best := max(tried, key=_reward)).reward > (new or old).reward + _LEAST_GAIN:
            found = replace(found, bolder=_score(best))
        if not new:
            return run, replace(found, verdict="no_gain")
        found = replace(found, verdict="unsupported", simulated=found.simulated | {"new": _score(new)})
        if held_out.any():
            self.report(Progress("Estimating the new policy from the logs", 0))
            rewards = Rewards(fitted.settings, [old.played, new.played])
            rehearsal = fitted.play(Exploring(run.policy, self.seed), REHEARSED, self.seed + 1)
            estimate = compare(logged[held_out], *(Estimator(one, rewards, rehearsal) for one in (old, new)))
            found = replace(found, verdict=estimate.verdict, estimate=estimate)
        return run if found.keeps_old_policy else self._successor(new), found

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

    def _candidates(self, old: Contender, users: Users, logged: Dialogues, allowed: float) -> list[_Learned]:
        """After each stage, the price of a wrong booking moves to what should keep them to the `allowed`."""
        from . import dyna

        def judged(weights: dict[str, Any]) -> _Learned:
            policy = ValuePolicy(weights)
            return Contender(policy, users, users.play(policy, self._judged, self.seed))

        policy, logged = self.run.policy, logged.with_care(users.care)
        weights = policy.weights if isinstance(policy, ValuePolicy) else starter_for(self.run.domain)
        loss = users.settings.success_reward - users.settings.wrong_booking_reward
        caution, found = 1.0, list[_Learned]()
        for stage in range(_STAGES):
            rewards = Rewards(users.settings, [one.played for one in (old, *found[-2:])])
            lesson = (users, logged, rewards, (caution - 1) * loss, means(weights))
            for point in dyna.learn(*lesson, self.effort, self.seed * _STAGES + stage):
                done = (stage + point.progress) / _STAGES
                self.report(Progress("Learning from real and simulated turns", done))
                weights = weights | point.weights  # a Bayesian network keeps its spreads
            found.append(judged(weights))
            if max(one.reward for one in found) > old.reward + _LEAST_GAIN:
                excess = (found[-1].wrong_bookings + 1e-4) / (0.9 * allowed + 1e-4)
                caution = float(np.clip(caution * np.clip(excess**2.5, 0.5, 5), 1, _MOST_CAUTION))
            elif stage:
                return found
        for _ in range(_BLENDS):  # the stages fall on either side of the limit, and the best policy is on it
            safe = max((one for one in found if one.wrong_bookings <= allowed), key=_reward, default=None)
            bolder = [one for one in found if safe and one.reward > safe.reward]
            if not (safe and bolder):
                break
            bold = min(bolder, key=lambda one: one.wrong_bookings)
            share = 0.9 * (allowed - safe.wrong_bookings) / (bold.wrong_bookings - safe.wrong_bookings)
            ends = safe.policy.weights, bold.policy.weights
            found.append(judged({name: one + share * (ends[1][name] - one) for name, one in ends[0].items()}))
        return found

    def _successor(self, new: _Learned) -> Run:
        """Its simulator is the fitted one, so that `eval` meets those users. The rule is not tuned again."""
        from .dyna import SETTINGS

        run, domain = self.run, new.users.domain
        name = run.manifest.policy if isinstance(run.policy, ValuePolicy) else "dqn"
        evaluator = Evaluator(domain, new.users.settings)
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
                label: evaluator.play(policy, self._judged // 2).measurement()
                for label, policy in ((name, new.policy), (RULE, run.rule))
            },
        )
        return dataclasses.replace(run, domain=domain, manifest=manifest, weights=new.policy.weights)


def _score(contender: Contender) -> Score:
    return Score(round(contender.reward, 3), round(contender.wrong_bookings, 5))
