"""What `rejoinder learn` recovers from 2,000 dialogues with a real server, with users unlike training's."""

import argparse
import dataclasses
import json
from pathlib import Path

import numpy as np
import safetensors.numpy
from common import REJOINDER, output_of, print_row
from deployed import Server, restaurants
from populations import CARE, TRAITS, population, visit
from rejoinder.agent import Policy
from rejoinder.kb.domain import Domain
from rejoinder.policies import dqn
from rejoinder.policies.exploring import Exploring
from rejoinder.policies.networks.network import ValuePolicy
from rejoinder.policies.networks.trainable import one_thread
from rejoinder.policies.qlearning.q_network import QLearner
from rejoinder.simulator.records import is_wrong_booking
from rejoinder.store import logs
from rejoinder.store.database import open_database
from rejoinder.training import Run, load
from rejoinder.training.feedback import dyna
from rejoinder.training.feedback.improving import Improver
from rejoinder.training.feedback.logs import Logs, read_logs
from rejoinder.training.feedback.rewards import Rewards
from rejoinder.training.feedback.users import Users, with_care

LOGGED, JUDGED = 2000, 40_000


class Trial:
    def __init__(self, work: Path, name: str) -> None:
        self.work, self.name, self.old = work, name, load(restaurants(work))
        self.database = f"sqlite:///{work}/{name}.db"
        users = population(name, self.old.domain, self.old.domain, "train")
        self.direct = users if name == "unchanged" else with_care(users, CARE[name])

    def score(self, policy: Policy, domain: Domain, dialogues: int = JUDGED) -> tuple[float, float]:
        """Reward and wrong bookings by the judge, on goals that no log holds."""
        played = population(self.name, domain, self.old.domain).play(policy, dialogues, seed=1)
        return played.returns.mean(), is_wrong_booking(played.outcomes).mean()

    def learned(self) -> tuple[Run, dict]:
        served, new = restaurants(self.work), self.work / f"{self.name}-learned"
        if not (self.work / f"{self.name}.db").exists():
            with Server("serve", served, "--explore", "--database", self.database) as server:
                users = population(self.name, self.old.domain, self.old.domain, "train")
                print(f"Out of step with the server: {visit(server.socket, users, LOGGED, 0)} dialogues")
        found = output_of(*REJOINDER, "learn", served, "--database", self.database, "--out", new, "--json")
        return load(new), json.loads(found)

    def logs(self, count: int) -> Logs:
        with open_database(self.database).connect() as connection:
            return read_logs(logs.newest(connection)[:count], logs.layouts(connection), self.old)

    def trained_directly(self) -> Policy:
        """From the served weights, on the true users and for longer. `train` itself does less well."""
        if not (path := self.work / f"{self.name}-direct.safetensors").exists():
            settings = dataclasses.replace(dyna.SETTINGS, updates=3000)
            *_, last = dqn.learn(
                [self.direct.env(settings.copies)], self.old.policy, settings, 0, self.old.weights
            )
            safetensors.numpy.save_file(last.weights, path)
        return ValuePolicy(safetensors.numpy.load_file(path))

    def from_logs_alone(self, count: int) -> tuple[float, float]:
        """The same Q-learning with no simulated turns, on logs that the simulator makes as the server would.

        It is told what the users care about, and its learning rate and length are chosen by the true score.
        """
        served = population(self.name, self.old.domain, self.old.domain, "train")
        logged = served.play(Exploring(self.old.policy, 0), count, seed=2).with_care(self.direct.care)
        replay, found = dyna.LoggedReplay(logged, Rewards(served.settings, [logged])(logged)), []
        for rate in (3e-4, 2e-3):
            settings, random = (
                dataclasses.replace(dyna.SETTINGS, learning_rate=rate),
                np.random.default_rng(0),
            )
            learner = QLearner(self.old.weights, settings, random)
            for update in range(1, 401):
                learner.update(replay.sample(settings, random), update / 400)
                if update % 200 == 0:
                    found.append(self.score(ValuePolicy(learner.exported()), self.direct.domain, 5000))
        return max(found)

    def online(self, users: Users) -> list[tuple[int, float, float]]:
        """DQN that meets the true users, explores freely and is paid by the judge."""
        settings = dataclasses.replace(
            dyna.SETTINGS, copies=128, updates=2000, updates_per_turn=4, spiking_turns=10
        )
        settings = dataclasses.replace(settings, replay_turns=1000, learning_rate=1e-3, target_rate=0.02)
        points = dqn.learn([users.env(settings.copies)], self.old.policy, settings, 0, self.old.weights)
        chosen = [point for place, point in enumerate(points, 1) if place in (12, 25, 50, 100)]
        return [
            (one.dialogues, *self.score(ValuePolicy(one.weights), users.domain, 10_000)) for one in chosen
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--users", nargs="+", choices=TRAITS, default=list(TRAITS))
    parser.add_argument("--fewer", nargs="*", type=int, default=[], help="also learn from so many dialogues")
    parser.add_argument("--baselines", action="store_true", help="also learn without a simulator")
    options = parser.parse_args()
    for name in options.users:
        report(Trial(options.work, name), options)


def report(trial: Trial, options: argparse.Namespace) -> None:
    old, differs = trial.score(trial.old.policy, trial.old.domain), trial.name != "unchanged"
    best = trial.score(trial.trained_directly(), trial.direct.domain) if differs else None

    def row(label: str, reward: float, wrong: float) -> None:
        share = f"{(reward - old[0]) / (best[0] - old[0]):.0%}" if best else ""
        print_row(trial.name, label, f"{reward:.2f}", share, f"{wrong:.4f}")

    row("as served", *old)
    row("as served, exploring", *trial.score(Exploring(trial.old.policy, 0), trial.old.domain))
    if best:
        row("trained directly", *best)
    new, found = trial.learned()
    row(f"`learn`, {found['dialogues']} dialogues: {found['verdict']}", *trial.score(new.policy, new.domain))
    print(json.dumps({key: found[key] for key in ("simulated", "bolder", "estimate")}))
    for count in options.fewer if differs else ():
        new, findings = Improver(trial.old, trial.logs(count)).improved()
        row(f"`learn`, {count} dialogues: {findings.verdict}", *trial.score(new.policy, new.domain))
    if options.baselines and differs:
        for count in (2000, 20_000):
            row(f"logs alone, {count} dialogues", *trial.from_logs_alone(count))
        for count, *score in trial.online(trial.direct):
            row(f"online DQN, {count} dialogues", *score)


if __name__ == "__main__":
    with one_thread():
        main()
