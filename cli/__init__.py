"""The `rejoinder` command. Heavy modules are imported by the command that needs them, so help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ..kb.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"rejoinder: {message}; see `{self.prog} --help`\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="rejoinder", description="From a table to a chatbot whose dialogue policy is learned."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary.capitalize() + ".")

    init = command("init", "make a domain from a table")
    init.add_argument("folder", metavar="DIR", help="where to write domain.yaml and a copy of the table")
    init.add_argument(
        "--table", metavar="FILE", required=True, help="a .csv, .tsv or .json file, gzipped or not"
    )
    init.add_argument("--goals", metavar="FILE", help="a JSON list of what users want")
    init.add_argument("--kind", choices=["book"], default="book", help="what the bot does with a row")

    train = command("train", "teach a policy with simulated users")
    train.add_argument("domain", metavar="DOMAIN", help="a folder made by init, or movies or restaurants")
    train.add_argument("--out", metavar="RUN", required=True, help="the folder to write")
    train.add_argument("--policy", default="dqn", metavar="NAME", help="dqn (the default), reinforce or rule")
    train.add_argument(
        "--effort", type=float, metavar="X", help="train X times as long (default 1; 0.25 with --user)"
    )
    train.add_argument(
        "--simulator", metavar="FILE", help="YAML with the traits, rewards or turn limit to change"
    )
    train.add_argument("--acts-only", action="store_true", help="skip the language side")
    train.add_argument("--from-scratch", action="store_true", help="start dqn from random weights")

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

    chat = command("chat", "talk to a run")
    chat.add_argument("run", metavar="RUN")
    chat.add_argument("--json", action="store_true", help="read and write one JSON object a line")
    chat.add_argument("--explain", action="store_true", help="show the acts, the state and each move's value")

    parse = command("parse", "turn lines of text into acts")
    parse.add_argument("run", metavar="RUN")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if not options.command:
        parser.print_help()
        return 0
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to share out
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a terminal may lack characters that the table has
    sys.path.append("")  # the owner's own classes may be in the working folder
    try:
        import_module(f"{__name__}.{options.command}").run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        return 1
    except (InputError, OSError) as error:
        remedy = "" if isinstance(error, InputError) else "; check the path, its permissions and the disk"
        print(f"rejoinder: {' '.join(str(error).split())}{remedy}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    return 0
