"""Every command and every interface, timed from outside with its start-up, on five kinds of bot.

The machine code is compiled beforehand, except for the one line that says otherwise. Turns are those of
simulated users who type test wording, one at a time. The owner's commands read what those turns stored,
and then a database with fifty copies of it.
"""

import asyncio
import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
from common import REJOINDER, output_of, parser, print_row, timed
from deployed import Channel, Server, by_rest, by_socket
from rejoinder.training import load
from scale import table_file
from simulator_speed import ID, random_actions, turns_a_second
from text_level import turn_times, typed_dialogues

BOTS = ["hotels", "cars", "300000x30", "travel", "films"]
_TABLES = {"hotels": "multiwoz/hotel_db.json", "cars": "catalog-used-cars/table.csv.gz"}
_COPIES = 50
_FIRST_WORDS = "hello, what have you got?"
_FROM_PYTHON = "import sys, rejoinder.training as t; t.load(sys.argv[1]).conversation().send(sys.argv[2])"
Figure = tuple[str, str]


def seconds(*arguments: object, **options: object) -> str:
    return f"{timed(*arguments, **options)[0]} s"


def spread(milliseconds: Sequence[float]) -> str:
    return f"{statistics.median(milliseconds):.2f} / {np.quantile(milliseconds, 0.99):.1f} ms"


def making(options: Namespace, bot: str, run: Path) -> Iterator[Figure]:
    domain = bot
    if bot not in ("travel", "films"):
        table = options.data / _TABLES[bot] if bot in _TABLES else table_file(options.work, bot, "csv")
        shutil.rmtree(domain := options.work / bot, ignore_errors=True)
        yield "`init`", seconds("init", domain, "--table", table)
    if bot == BOTS[0] and not run.exists():
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            yield "`train`, the first time", seconds("train", domain, "--out", run, env=environment)
        shutil.rmtree(run)
    if not run.exists():
        yield "`train`", seconds("train", domain, "--out", run)
    yield "`eval`", seconds("eval", run)
    yield "`eval --text`", seconds("eval", run, "--text")


def starting(run: Path) -> Iterator[Figure]:
    (script := run.with_suffix(".txt")).write_text(f"user: {_FIRST_WORDS}\nnever says: no such words")
    line = json.dumps({"text": _FIRST_WORDS}) + "\n"
    yield "`chat`, to the first reply", seconds("chat", run, "--json", input=line)
    yield "`parse`, likewise", seconds("parse", run, input=line)
    yield "`test`, likewise", seconds("test", run, script)
    started = time.perf_counter()
    output_of(sys.executable, "-c", _FROM_PYTHON, run, _FIRST_WORDS)
    yield "Python, likewise", f"{time.perf_counter() - started:.2f} s"


async def served(channel: Channel, dialogues: list[list[str]]) -> list[float]:
    times = []
    for dialogue in dialogues:
        async with channel() as say:
            for text in dialogue:
                started = time.perf_counter()
                await say(text)
                times.append(1000 * (time.perf_counter() - started))
    return times


def talking(run: Path, database: Path) -> Iterator[Figure]:
    typed, loaded, times = typed_dialogues(run), load(run), []
    dialogues = [[turn.text for turn in dialogue if turn.text.strip()] for dialogue in typed]
    loaded.agent.language.warm_up()
    for dialogue in dialogues:
        conversation = loaded.conversation()
        for text in dialogue:
            started = time.perf_counter()
            conversation.send(text)
            times.append(1000 * (time.perf_counter() - started))
    yield "A turn in Python", spread(times)
    yield "A turn of `chat --json`", spread(turn_times(run, typed))
    started = time.perf_counter()
    with Server("serve", run, "--explore", f"--database=sqlite:///{database}") as server:
        yield "`serve`, until it answers", f"{time.perf_counter() - started:.1f} s"
        yield "A turn on the socket", spread(asyncio.run(served(by_socket(server.url), dialogues[::2])))
        yield "A turn by REST", spread(asyncio.run(served(by_rest(server.url), dialogues[1::2])))
    for copies in (1, 512):
        rate = turns_a_second(gymnasium.make_vec(ID, copies, domain=loaded.domain), random_actions)
        yield f"The env's turns a second, {copies} at once", f"{rate:,.0f}"


def multiplied(database: Path, larger: Path) -> None:
    """Each copy of a conversation gets an id of its own."""
    unique = {"conversations": ["id"], "turns": ["conversation"], "bookings": ["reference", "conversation"]}
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(larger)) as copy, copy:
        source.backup(copy)
        copy.execute("CREATE TEMP TABLE copies (n)")
        copy.executemany("INSERT INTO copies VALUES (?)", [(n,) for n in range(1, _COPIES)])
        for table, names in unique.items():
            columns = [column[1] for column in copy.execute(f"PRAGMA table_info({table})")]
            cells = ", ".join(f'"{name}" || n' if name in names else f'"{name}"' for name in columns)
            copy.execute(f"INSERT INTO {table} SELECT {cells} FROM {table}, copies")


def reading(run: Path, database: Path) -> Iterator[Figure]:
    where, scratch = f"--database=sqlite:///{database}", database.with_suffix("")
    for name in ("conversations", "bookings", "messages", "traffic"):
        yield f"`{name}`", seconds(name, where)
    yield "`conversations --export`", seconds("conversations", where, f"--export={scratch}.csv")
    yield "`erase`", seconds("erase", "jo@example.com", where)
    yield "`review`", seconds("review", run, where)
    yield "`learn`", seconds("learn", run, where, f"--out={scratch}-run")


def researching(run: Path, scratch: Path) -> Iterator[Figure]:
    yield "`--help`", seconds("--help")
    shutil.copytree(run, other := scratch / "other")
    yield "`study create`", seconds("study", "create", study := scratch / "study", run, other)
    started = time.perf_counter()
    with Server("study", "serve", study):
        yield "`study serve`, until it answers", f"{time.perf_counter() - started:.1f} s"
    yield "`study report`", seconds("study", "report", study)
    yield "`study export`", seconds("study", "export", study, scratch / "pay.csv")
    yield "`compare`, two seeds", seconds("compare", run, "--out", scratch / "comparison", "--seeds", 2)


def print_table(columns: dict[str, Iterator[Figure]]) -> None:
    found: dict[str, dict[str, str]] = {}
    for column, figures in columns.items():
        for name, figure in figures:
            found.setdefault(name, {})[column] = figure
            print(column, name, figure, file=sys.stderr)
    print_row("", *columns)
    for name, row in found.items():
        print_row(name, *(row.get(column, "") for column in columns))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--bots", nargs="*", default=BOTS, help="the first also serves for the rest")
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for kind in ("movies", "films"):
        subprocess.run([REJOINDER[0], "-m", "rejoinder.training.precompile", "simulator", kind], check=True)
    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        scratch = Path(folder)

        def all_of(bot: str) -> Iterator[Figure]:
            yield from making(options, bot, run := options.work / f"{bot}-run")
            yield from starting(run)
            yield from talking(run, scratch / f"{bot}.db")

        print_table({bot: all_of(bot) for bot in options.bots})
        run, few = options.work / f"{options.bots[0]}-run", scratch / f"{options.bots[0]}.db"
        multiplied(few, many := scratch / "many.db")
        print_table({"400 conversations": reading(run, few), "20,000": reading(run, many)})
        print_table({"": researching(run, scratch)})


if __name__ == "__main__":
    main()
