"""How often the off-policy intervals cover the judge's true value, and which policies get promoted.

Each trial logs new dialogues in the simulator, and judges two fixed policies. They are aimed at 2 more in
reward than the served one and at 0.3 less, and the table gives their true gains.
"""

import argparse
import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from after_deployment import Trial
from common import print_row
from populations import CANCELS_RIGHT, CANCELS_WRONG, RATES, population
from rejoinder.agent import Policy
from rejoinder.agent.core import records as r
from rejoinder.kb.domain import Domain
from rejoinder.policies.exploring import Exploring
from rejoinder.policies.networks.network import ValuePolicy
from rejoinder.simulator.goals.population import GoalPool
from rejoinder.simulator.records import is_success, is_wrong_booking
from rejoinder.training import Run
from rejoinder.training.feedback.dialogues import Dialogues, Steps
from rejoinder.training.feedback.fitting import fit_users
from rejoinder.training.feedback.off_policy import REHEARSED, Contender, Estimator, compare
from rejoinder.training.feedback.rewards import Rewards
from rejoinder.training.feedback.users import Users

# No setting of the simulator gives "mixed": it is half of each of two populations.
CROWDS = {
    "misheard": ["misheard"],
    "noisy": ["noisy"],
    "mixed": ["hurried", "noisy"],
    "unchanged": ["unchanged"],
}
SIZES, TRIALS_PER_FIT = (2000, 4000), 10


class Hasty:
    """Offers as soon as it may. That would win if every booking were paid as a success."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        offer = masks.shape[1] - r.TASK_MOVES
        return np.where(masks[:, offer], offer, self._policy.act(observations, masks))


class Crowd:
    def __init__(self, work: Path, name: str) -> None:
        self.parts, trial = CROWDS[name], Trial(work, CROWDS[name][-1])
        self.old: Run = trial.old
        self._users = {
            domain: [population(part, domain, self.old.domain, "train") for part in self.parts]
            for domain in (self.old.domain, trial.direct.domain)
        }
        self.policies = {"served": (self.old.policy, self.old.domain)}
        if name == "unchanged":
            self.policies["hasty"] = (Hasty(self.old.policy), self.old.domain)
        else:
            direct, served = trial.trained_directly().weights, self.value(*self.policies["served"])
            for label, gain in (("better", 2.0), ("worse", -0.3)):
                self.policies[label] = self._earning(served + gain, direct, trial.direct.domain)
        self.truth = {label: self.value(*policy, 60_000) for label, policy in self.policies.items()}

    def value(self, policy: Policy, domain: Domain, dialogues: int = 12_000) -> float:
        each = dialogues // len(self.parts)
        return np.mean([users.play(policy, each, seed=1).returns.mean() for users in self._users[domain]])

    def _earning(self, reward: float, direct: dict, domain: Domain) -> tuple[Policy, Domain]:
        """A blend of the served weights and those trained on these users, found by bisection."""
        low, high = -1.0, 1.0
        for _ in range(6):
            share = (low + high) / 2
            policy = ValuePolicy({n: w + share * (direct[n] - w) for n, w in self.old.weights.items()})
            low, high = (share, high) if self.value(policy, domain) < reward else (low, share)
        return policy, domain

    def logs(self, seed: int) -> Dialogues:
        """With nothing that a server would not know."""
        random, each = np.random.default_rng(seed), max(SIZES) // len(self.parts)
        played = [
            users.play(Exploring(self.old.policy, seed), each, 1000 * (1 + place) + seed)
            for place, users in enumerate(self._users[self.old.domain])
        ]
        steps = Steps(
            *map(np.concatenate, zip(*(dataclasses.astuple(one.steps) for one in played), strict=True))
        )
        lengths, booked, outcomes = (
            np.concatenate([getattr(one, name) for one in played])
            for name in ("lengths", "booked", "outcomes")
        )
        cancels, rates = random.random((2, len(booked)))
        cancelled = booked & (cancels < np.where(is_wrong_booking(outcomes), CANCELS_WRONG, CANCELS_RIGHT))
        stars = random.integers(1, 4, len(booked)) + 2 * is_success(outcomes)
        return Dialogues(steps, lengths, booked, cancelled, np.where(rates < RATES, stars, np.nan))

    def trials(self, seeds: range) -> Iterator[tuple[str, int, list[float]]]:
        """They share one fit of the simulator, to the first one's logs."""
        old, first = self.old, seeds[0]
        served, trained = Exploring(old.policy, first), old.manifest.simulator
        fitted = fit_users(self.logs(first)[_share(min(SIZES))], [], served, old.domain, trained, first)
        pools = {domain: GoalPool(domain, "train", fitted.pool.goals) for domain in self._users}
        contenders = {}
        for label, (policy, domain) in self.policies.items():
            users = Users(fitted.settings, pools[domain])
            contenders[label] = Contender(policy, users, users.play(policy, 10_000, first))
        rewards = Rewards(fitted.settings, [one.played for one in contenders.values()])
        rehearsal = fitted.play(served, REHEARSED, first + 500)
        estimators = {label: Estimator(one, rewards, rehearsal) for label, one in contenders.items()}
        for logs in map(self.logs, seeds):
            for label, size in product(list(estimators)[1:], SIZES):
                found = compare(logs[_share(size)], estimators["served"], estimators[label])
                value, gain = self.truth[label], self.truth[label] - self.truth["served"]
                covered = [
                    found.new.low <= value <= found.new.high,
                    found.gain.low <= gain <= found.gain.high,
                ]
                figures = [
                    gain,
                    found.gain.mean,
                    (found.gain.high - found.gain.low) / 2,
                    found.effective_size,
                ]
                yield label, size, [*covered, found.verdict == "promote", *figures]


def _share(size: int) -> np.ndarray:
    return np.arange(max(SIZES)) % (max(SIZES) // size) == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--trials", type=int, default=100, help="and a fifth as many with unchanged users")
    options = parser.parse_args()
    crowds, results = {name: Crowd(options.work, name) for name in CROWDS}, defaultdict(list)
    fits = options.trials // TRIALS_PER_FIT
    for place, name in enumerate(
        [list(CROWDS)[fit % 3] for fit in range(fits)] + ["unchanged"] * (fits // 5)
    ):
        for label, size, figures in crowds[name].trials(
            range(place * TRIALS_PER_FIT, (place + 1) * TRIALS_PER_FIT)
        ):
            results[label, size, name].append(figures)
            results[label, size, "all"].append(figures)
    print_row(
        "Policy",
        "Logs",
        "Users",
        "Trials",
        "Covers value",
        "Covers gain",
        "Promoted",
        "Gain",
        "Estimate",
        "±",
        "ESS",
    )
    for key, figures in sorted(results.items()):
        print_row(*key, len(figures), *(f"{mean:.2f}" for mean in np.mean(figures, 0)))


if __name__ == "__main__":
    main()
