"""The arguments that choose learners and compare them."""

import argparse
from collections.abc import Callable


def add_commands(
    command: Callable[[str, str], argparse.ArgumentParser], train: argparse.ArgumentParser
) -> None:
    train.add_argument("--from", dest="from_run", metavar="RUN", help="carry on from what this run learned")
    compare = command("compare", "train and test policies over seeds and levels of noise")
    option = compare.add_argument
    option("domain", metavar="DOMAIN", help="as for train, or a benchmark such as movies-v1")
    option("--out", metavar="DIR", required=True, help="the folder to write, or to carry on in")
    several = {"nargs": "+", "action": "extend", "default": []}
    option(
        "--policies", "--policy", metavar="NAME", help="as for train (default: rule and the usual)", **several
    )
    option("--seeds", type=int, default=5, metavar="N", help="how many (default 5)")
    option("--noise", type=float, metavar="P", help="levels to test at (default 0 0.15 0.3 0.45)", **several)
    option("--dialogues", type=int, metavar="N", help="for each test (default 10000)")
    option("--effort", type=float, default=1.0, metavar="X", help="train X times as long")
    option("--starter", action="store_true", help="start from the shipped weights, not from scratch")
    option("--simulator", metavar="FILE", help="YAML with the traits, rewards or turn limit to change")
    option("--user", metavar="MODULE:CLASS", help="your own simulated user")
    where = compare.add_mutually_exclusive_group().add_argument
    where("--workers", type=int, metavar="N", help="processes on this machine (default: one a core)")
    where("--ray", metavar="ADDRESS", help="run on the Ray cluster at HOST:PORT")
    for learning in (train, compare):
        learning.add_argument(
            "--device", default="cpu", help="where torch learns, such as cuda (default cpu)"
        )
