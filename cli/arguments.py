"""Every command's arguments."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeAlias

_Command: TypeAlias = Callable[[str, str], argparse.ArgumentParser]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"rejoinder: {message}; see `{self.prog} --help`\n")


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="rejoinder", description="From a table to a chatbot whose dialogue policy is learned."
    )
    parser.add_argument("--version", action="store_true", help="print the release")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary.capitalize() + ".")

    for add in (_add_init, _add_simulating, _add_talking, _add_serving, _add_records, _add_learning):
        add(command)
    _add_study(command)
    return parser


def _add_init(command: _Command) -> None:
    init = command("init", "make a domain from a table")
    init.add_argument("folder", metavar="DIR", help="where to write domain.yaml and a copy of the table")
    init.add_argument(
        "--table",
        metavar="FILE",
        required=True,
        action="append",
        help="a CSV, TSV, Excel, JSON, JSON Lines, Parquet or SQLite file, or a database's SQLAlchemy URL; "
        "give up to four for things that are booked together",
    )
    init.add_argument("--sql", metavar="SQL", help="the database's table or view, or a SELECT query")
    init.add_argument("--sheet", metavar="NAME", help="the workbook's sheet (default: the fullest)")
    init.add_argument("--encoding", default="utf-8", metavar="NAME", help="of a text file (default utf-8)")
    init.add_argument("--goals", metavar="FILE", help="a JSON list of what users want")
    init.add_argument("--faq", metavar="FILE", help="a table with question, answer and optionally about")
    init.add_argument("--documents", metavar="DIR", help="a folder of Markdown or text to answer from")
    init.add_argument(
        "--kind",
        choices=["book", "find", "appointments", "tables", "classes", "stays"],
        default="book",
        help="book a row (the default), find one, or book a time on a schedule",
    )
    init.add_argument("--hours", metavar="TEXT", help="opening hours, such as 'Tue-Sat 9am-6pm'")
    init.add_argument("--starts", metavar="TIMES", help="fixed start times, such as '18:00, 20:30'")
    init.add_argument("--length", metavar="SPAN", help="how long a booking lasts, such as '90 min'")
    init.add_argument("--timezone", metavar="ZONE", help="the business's own, such as Europe/London")


def _add_simulating(command: _Command) -> None:
    train = command("train", "teach a policy with simulated users")
    train.add_argument(
        "domain", metavar="DOMAIN", help="a folder made by init, or movies, restaurants, travel or films"
    )
    train.add_argument("--out", metavar="RUN", required=True, help="the folder to write")
    train.add_argument(
        "--policy",
        metavar="NAME",
        help="dqn, bbqn, ppo, hrl, reinforce, rule and more, as in docs/commands.md",
    )
    train.add_argument(
        "--effort", type=float, metavar="X", help="train X times as long (default 1; 0.25 with --user)"
    )
    train.add_argument("--acts-only", action="store_true", help="skip the language side")
    train.add_argument("--from-scratch", action="store_true", help="start from random weights")
    train.add_argument("--from", dest="from_run", metavar="RUN", help="carry on from what this run learned")

    evaluate = command("eval", "measure a run on held-out goals")
    evaluate.add_argument("run", metavar="RUN")
    evaluate.add_argument(
        "--noise",
        type=float,
        metavar="P",
        help="the chance that a value is misheard (default: as in training)",
    )
    evaluate.add_argument(
        "--dialogues", type=int, metavar="N", help="how many to play (default 10000, or 2000 with --text)"
    )
    evaluate.add_argument(
        "--text", action="store_true", help="users type, in wording that the parser never trained on"
    )
    evaluate.add_argument(
        "--show", type=int, default=0, metavar="N", help="print N dialogues, failures first"
    )
    evaluate.add_argument("--json", action="store_true", help="print one JSON object")

    for simulating in (train, evaluate):
        simulating.add_argument(
            "--seed", type=int, default=0, metavar="N", help="the same seed gives the same result"
        )
        simulating.add_argument("--user", metavar="MODULE:CLASS", help="your own simulated user")
    for learning in (train, _add_compare(command)):
        option = learning.add_argument
        option("--simulator", metavar="FILE", help="YAML with the traits, rewards or turn limit to change")
        option("--device", default="cpu", help="where torch learns, such as cuda (default cpu)")


def _add_compare(command: _Command) -> argparse.ArgumentParser:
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
    option("--user", metavar="MODULE:CLASS", help="your own simulated user")
    where = compare.add_mutually_exclusive_group().add_argument
    where("--workers", type=int, metavar="N", help="processes on this machine (default: one a core)")
    where("--ray", metavar="ADDRESS", help="run on the Ray cluster at HOST:PORT")
    return compare


def _add_talking(command: _Command) -> None:
    chat = command("chat", "talk to a run")
    chat.add_argument("run", metavar="RUN")
    chat.add_argument("--json", action="store_true", help="read and write one JSON object a line")
    chat.add_argument("--explain", action="store_true", help="show the acts, the state and each move's value")

    parse = command("parse", "turn lines of text into acts")
    parse.add_argument("run", metavar="RUN")

    test = command("test", "play scripted conversations, and fail if one breaks")
    test.add_argument("run", metavar="RUN")
    test.add_argument("files", metavar="FILE", nargs="+", type=Path, help="see docs/commands.md")
    test.add_argument("--show", action="store_true", help="print every turn, with checks that it would pass")


def _add_serving(command: _Command) -> None:
    serve = command("serve", "put a run in front of real users")
    serve.add_argument("run", metavar="RUN")
    serve.epilog = "Secrets come from the environment: REJOINDER_TOKEN and REJOINDER_WEBHOOK_SECRET."
    option = serve.add_argument
    option("--host", default="127.0.0.1", help="the address to listen on (default 127.0.0.1)")
    _add_database(serve)
    option("--split", type=_share, action="append", metavar="RUN=SHARE", help="give another run 0.1, say")
    option(
        "--explore", action="store_true", help="vary the moves a little, so that `learn` can judge a policy"
    )
    option("--origin", dest="origins", action="append", metavar="URL", help="a site that may embed the chat")
    option("--webhook", metavar="URL", help="where to send bookings and messages")
    option("--actions", metavar="MODULE|URL", help="your rasa-sdk actions, or their server's /webhook")
    option("--book-action", metavar="NAME", help="the action that carries out a booking")
    option("--cancel-action", metavar="NAME", help="the action that cancels one")
    option("--change-action", metavar="NAME", help="the action that changes one")
    option("--validate-action", metavar="NAME", help="the action that checks each value")
    option("--responses", type=Path, metavar="FILE", help="a Rasa domain file with responses that they utter")
    option("--action-timeout", type=float, metavar="SECONDS", help="how long one may take (default 10)")
    option("--explain", action="store_true", help="show every user what the bot believes")
    option("--max-sockets", type=int, metavar="N", help="open at once (default 10000)")
    option("--max-turns", type=int, metavar="N", help="in one conversation (default 500)")
    option("--no-rate-limit", dest="rate_limit", action="store_false", help="for load tests")

    demo = command("demo", "chat with a trained bot in your browser")
    demo.add_argument("run", metavar="RUN", nargs="?", default="demo-run", help="trained first if missing")
    demo.add_argument("--no-browser", dest="browser", action="store_false", help="only print the address")
    for listening in (serve, demo):
        listening.add_argument("--port", type=int, default=8000, metavar="N", help="default 8000; 0 for any")


def _add_records(command: _Command) -> None:
    def choices(name: str, summary: str) -> Callable[..., object]:
        parser = command(name, summary)
        _add_database(parser)
        if name == "conversations":
            parser.add_argument(
                "--unmasked", dest="masked", action="store_false", help="show personal details"
            )
        choice = parser.add_mutually_exclusive_group().add_argument
        choice("--export", type=Path, metavar="FILE", help="write them all to a new .csv or .jsonl file")
        return choice

    choice = choices("conversations", "list, read, export or delete conversations")
    choice("--show", metavar="ID", help="print one")
    choice("--delete", metavar="ID", help="delete one")
    choice("--delete-before", metavar="DATE", help="delete those silent since before 2030-12-24, say (UTC)")
    choice = choices("bookings", "list, export or cancel bookings")
    choice("--cancel", metavar="REFERENCE", help="cancel one, which returns its stock")
    choice("--confirm", metavar="REFERENCE", help="record that one whose result was unknown is done")
    choices("messages", "list or export the messages that users left")

    erase = command("erase", "erase what one person has said and given")
    erase.add_argument("contact", metavar="EMAIL|PHONE")
    erase.add_argument("--dry-run", action="store_true", help="only say what would be erased")
    _add_database(erase)


def _add_learning(command: _Command) -> None:
    traffic = command("traffic", "compare the runs in service, or roll back")
    _add_database(traffic)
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
    option("--wrong-bookings", type=float, default=0.0, metavar="P", help="allow this share of the dialogues")
    for reading in (learn, review):
        reading.add_argument("run", metavar="RUN", help="the run that was served")
        _add_database(reading)
        reading.add_argument("--json", action="store_true", help="print one JSON object")


def _add_study(command: _Command) -> None:
    study = command("study", "compare runs with people")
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


def _add_database(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--database",
        default=os.environ.get("REJOINDER_DATABASE") or None,
        metavar="URL",
        help="SQLite or PostgreSQL (default: REJOINDER_DATABASE, or sqlite:///rejoinder.db)",
    )


def _share(text: str) -> tuple[str, float]:
    run, _, share = text.rpartition("=")
    try:
        if run:
            return run, float(share[:-1]) / 100 if share.endswith("%") else float(share)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("write it like new-run=0.1")
