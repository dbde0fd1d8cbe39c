"""How many typed turns one `rejoinder serve` process answers and stores, how fast, and in how much memory.

RUN is a run of the built-in restaurants. Scripted users type seven sentences that end in a booking, each
user on a connection of their own. A peer is any server of Rasa's REST channel; it gets the same sentences.
Memory and processor time are read from the server's /metrics, which needs Linux.
"""

import argparse
import asyncio
import itertools
import random
import resource
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import uvloop
from common import print_row
from deployed import Channel, Server, by_rest, by_socket
from rejoinder.kb.domain import load_domain
from rejoinder.kb.search import find
from websockets.asyncio.client import connect

USERS, IDLE_SOCKETS = 100, 5000
ROWS = [row for row in find(load_domain("restaurants"), []) if row["cuisine"] and row["area"]]


def script(draw: random.Random) -> list[str]:
    row = draw.choice(ROWS)
    return [
        f"I would like some {row['cuisine'].lower()} food",
        f"somewhere in {row['area'].lower()} please",
        f"we are {draw.randint(2, 8)} people",
        f"at {draw.randint(5, 9)}pm",
        "list the matches",
        "the first one",
        "yes please",
    ]


class Load:
    """With a rate, turns fall due at random times, and a turn's latency counts from when it was due."""

    def __init__(self, channel: Channel, rate: float | None = None) -> None:
        self.channel, self.rate = channel, rate
        self.latencies: list[float] = []
        self.dialogues = self.bookings = 0
        self._draw = random.Random(0)

    async def run(self, seconds: float = 1e9, turns: float = 1e9) -> "Load":
        started = self._due = time.perf_counter() + (0.5 if self.rate else 0)  # time for all to connect
        self._is_over = lambda: time.perf_counter() > started + seconds or len(self.latencies) >= turns
        await asyncio.gather(*(self._user() for _ in range(USERS)))
        self.per_second = len(self.latencies) / (time.perf_counter() - started)
        return self

    async def _user(self) -> None:
        # Each leaves their first dialogue at a random point, or all would connect and book in step.
        for length in itertools.chain([self._draw.randrange(7)], itertools.repeat(None)):
            async with self.channel() as say:
                for text in script(self._draw)[:length]:
                    if self._is_over():
                        return
                    due = await self._turn_due()
                    reply = await say(text)
                    self.latencies.append(time.perf_counter() - due)
            if length is None:
                self.dialogues += 1
                self.bookings += "Your reference is" in reply

    async def _turn_due(self) -> float:
        if not self.rate:
            return time.perf_counter()
        due = self._due = self._due + self._draw.expovariate(self.rate)
        await asyncio.sleep(due - time.perf_counter())
        return min(due, time.perf_counter())

    def report(self, name: str) -> None:
        cuts = statistics.quantiles(self.latencies, n=100)
        figures = (f"{self.per_second:.0f}", f"{1000 * cuts[49]:.1f}", f"{1000 * cuts[98]:.1f}")
        print_row(name, *figures, len(self.latencies), f"{self.bookings} of {self.dialogues}")


async def measure(server: Server, options: argparse.Namespace) -> int:
    """Returns the number of turns that were answered."""
    url = server.url
    print_row("", "turns a second", "median ms", "p99 ms", "turns", "dialogues booked")
    loads, memory = [await Load(by_socket(url)).run(turns=1000)], []
    used = server.metric("process_cpu_seconds_total")
    for part in range(1, 5):
        memory.append(server.megabytes())
        loads.append(await Load(by_socket(url)).run(turns=options.turns / 4))
        loads[-1].report(f"socket, flat out, part {part} of 4")
    memory.append(server.megabytes())
    used = server.metric("process_cpu_seconds_total") - used
    half = statistics.mean(load.per_second for load in loads[1:]) / 2
    for name, channel, rate in (
        ("socket, 300 a second", by_socket, 300),
        ("socket, half of flat out", by_socket, half),
        ("REST, flat out", by_rest, None),
    ):
        loads.append(await Load(channel(url), rate).run(options.seconds))
        loads[-1].report(name)
    before, idle = server.megabytes(), []
    for _ in range(IDLE_SOCKETS // USERS):
        idle += await asyncio.gather(
            *(connect(server.socket, proxy=None, ping_interval=None) for _ in range(USERS))
        )
    loads.append(await Load(by_socket(url), 300).run(options.seconds))
    loads[-1].report(f"socket, 300 a second, beside {server.metric('rejoinder_sockets'):.0f} idle")
    print(f"Processor time for a turn, flat out: {1000 * used / options.turns:.2f} ms")
    print(f"MB after each quarter of {options.turns} turns, from none: {', '.join(memory)}")
    print(f"MB before and with the idle sockets: {before}, {server.megabytes()}")
    await asyncio.gather(*(socket.close() for socket in idle))
    return sum(len(load.latencies) for load in loads)


async def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("--peer", nargs=2, action="append", default=[], metavar=("NAME", "URL"))
    parser.add_argument("--turns", type=int, default=100_000, help="to play flat out")
    parser.add_argument("--seconds", type=float, default=10, help="for each of the other rows")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with tempfile.TemporaryDirectory(dir=".") as folder:  # the usual temporary folder may be in memory
        database = Path(folder, "benchmark.db")
        with Server("serve", options.run, f"--database=sqlite:///{database}") as server:
            answered = await measure(server, options)
        with closing(sqlite3.connect(database)) as connection:
            (stored,) = connection.execute("SELECT count(*) FROM turns").fetchone()
        print(f"{answered} turns answered, {stored} stored, {database.stat().st_size // stored} bytes each")
    for name, url in options.peer:
        await Load(by_rest(url)).run(turns=1)
        (await Load(by_rest(url)).run(options.seconds)).report(f"{name}, REST, flat out")


if __name__ == "__main__":
    uvloop.run(main())
