"""Does PPO come near DQN, and how long does it take? Both learn from scratch, with their defaults."""

import csv
from argparse import Namespace
from pathlib import Path

from common import domain, parser, print_row
from rejoinder.training.comparison import compare
from rejoinder.training.reports.summary import Summary, over_seeds

POLICIES = ["dqn", "ppo"]


def from_scratch(options: Namespace, policies: list[str]) -> tuple[Summary, Path]:
    out = options.work / "from-scratch"
    return compare(domain(options, "movie"), out, policies=policies, noise=(0.15, 0.3), workers=1), out


def main() -> None:
    summary, out = from_scratch(parser(__doc__).parse_args(), POLICIES)
    with (out / "results.csv").open(newline="") as file:
        seconds = {(row["policy"], row["seed"]): float(row["cpu_seconds"]) for row in csv.DictReader(file)}
    print_row("Policy", "Noise", "Success", "Less DQN's", "Reward", "CPU seconds")
    for policy in POLICIES:
        spent = over_seeds([value for (name, _), value in seconds.items() if name == policy])
        for noise in summary.levels:
            success, reward = (summary.figure(policy, noise, name) for name in ("success", "reward"))
            gap = summary.difference(policy, "dqn", noise, "success")
            print_row(policy, noise, f"{success:.3f}", f"{gap:+.3f}", f"{reward:.2f}", f"{spent:.0f}")


if __name__ == "__main__":
    main()
