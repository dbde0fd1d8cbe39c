"""The arguments of the commands that measure runs with people, and learn from them."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

_Command: TypeAlias = Callable[[str, str], argparse.ArgumentParser]


def add_splitting(serve: argparse.ArgumentParser) -> None:
    option = serve.add_argument
    option("--split", type=_share, action="append", metavar="RUN=SHARE", help="give another run 0.1, say")
    option(
        "--explore", action="store_true", help="vary the moves a little, so that `learn` can judge a policy"
    )


def add_commands(command: _Command, add_database: Callable[[argparse.ArgumentParser], None]) -> None:
    traffic = command("traffic", "compare the runs in service, or roll back")
    add_database(traffic)
    choice = traffic.add_mutually_exclusive_group().add_argument
    choice(
        "--roll-back", action="store_true", help="send all traffic to the main run, now and after restarts"
    )
    choice("--restore", action="store_true", help="undo that")
    learn = command("learn", "improve a run from its logged conversations")
    review = command("review", "list what was not understood, and the conversations that went worst")
    option = learn.add_argument
    option("--out", metavar="NEW", required=True, help="the folder to write")
    option("--effort", type=float, default=1.0, metavar="X", help="train X times as long (default 1)")
    option("--seed", type=int, default=0, metavar="N", help="the same seed gives the same result")
    option(
        "--wrong-bookings", type=float, default=0.0, metavar="P", help="allow this share, if more than RUN's"
    )
    for reading in (learn, review):
        reading.add_argument("run", metavar="RUN", help="the run that was served")
        add_database(reading)
        reading.add_argument("--json", action="store_true", help="print one JSON object")
    _add_study(command("study", "compare runs with people"))


def _add_study(study: argparse.ArgumentParser) -> None:
    steps = study.add_subparsers(dest="step", metavar="STEP", required=True)

    def step(name: str, summary: str) -> Callable[..., object]:
        option = steps.add_parser(name, help=summary, description=summary.capitalize() + ".").add_argument
        option("study", metavar="STUDY", help="the study's folder")
        if name != "create":  # never REJOINDER_DATABASE, which holds the real bookings
            option(
                "--database", metavar="URL", help="one of the study's own (default: study.db in its folder)"
            )
        return option

    option = step("create", "make a study of two or more runs")
    option("runs", metavar="RUN", nargs="+")
    option("--participants", type=int, default=40, metavar="N", help="the quota (default 40)")
    option("--dialogues", type=int, metavar="N", help="for each participant (default: one a run, up to 4)")
    option("--prolific", metavar="CODE", help="set it up for Prolific, with the completion code from there")
    option("--return-url", metavar="URL", help="where to send those who finish; {code} stands for their code")
    option("--seed", type=int, default=0, metavar="N", help="draws the goal cards")
    option = step("serve", "put a study in front of participants")
    option("--host", default="127.0.0.1", help="the address to listen on (default 127.0.0.1)")
    option("--port", type=int, default=8000, metavar="N", help="default 8000; 0 for any")
    option("--no-rate-limit", dest="rate_limit", action="store_false", help="for load tests")
    option = step("report", "print the figures, and write them with the transcripts to report.html")
    option("--without-flagged", action="store_true", help="leave out participants with flagged work")
    option("--json", action="store_true", help="print one JSON object instead")
    option = step("export", "write who finished, who dropped out and whom to pay")
    option("file", type=Path, metavar="FILE", help="a new .csv or .jsonl file")


def _share(text: str) -> tuple[str, float]:
    run, _, share = text.rpartition("=")
    try:
        if run:
            return run, float(share[:-1]) / 100 if share.endswith("%") else float(share)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("write it like new-run=0.1")
