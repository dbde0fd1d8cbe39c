"""What the worst permitted messages cost a server's event loop, in milliseconds of its own thread's CPU.

The thread's time is read from /proc, which needs Linux.
"""

import json
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import REJOINDER, output_of, parser, print_row
from deployed import Server
from rejoinder.kb.domain import load_domain
from websockets.sync.client import connect

PIECES = (
    "1- 1+ 1, 1/ 1: a ? @ a@ a. 🙂 two- thai, Oslo italain 3rd march 3/4 7pm $5 or yes = price< 2027-01-05"
)
LENGTHS = (80, 700, 2000)


def texts(draw: random.Random) -> Iterator[str]:
    pieces = PIECES.split()
    for length in LENGTHS:
        yield from (((piece + space) * length)[:length] for piece in pieces for space in ("", " "))
        for _ in range(40):
            yield draw.choice(" ,-").join(draw.choices(draw.sample(pieces, 4), k=length))[:length]
        for size in (4, 8):
            yield " ".join("".join(draw.choices("abcdeilmnorstu", k=size)) for _ in range(length))[:length]


def acts(domain: str, draw: random.Random) -> Iterator[list[dict[str, Any]]]:
    """As many acts, values and letters as fit in a frame."""
    for slot in load_domain(domain).searchable:
        for op in ("=", "!=", "contains"):
            for count, values, letters in ((160, 15, 4), (20, 200, 4), (1, 15, 2000)):
                words = [[draw.randbytes(letters // 2).hex() for _ in range(values)] for _ in range(count)]
                yield [{"act": "inform", "slot": slot, "op": op, "value": value} for value in words]


def cost(server: Server, message: dict[str, Any]) -> float:
    """Of the message, or of the short one after it, whose turn still carries what the first left."""

    def spent() -> float:
        return int(Path(f"/proc/{server.pid}/task/{server.pid}/schedstat").read_text().split()[0]) / 1e6

    costs = []
    with connect(server.socket, proxy=None, max_size=None) as socket:
        socket.recv()
        for sent in (message, {"text": "show me a few"}):
            before = spent()
            socket.send(json.dumps(sent, separators=(",", ":"), ensure_ascii=False))
            socket.recv()
            costs.append(spent() - before)
    return max(costs)


def main() -> None:
    work, draw = parser(__doc__).parse_args().work, random.Random(0)
    print_row("Domain", "Messages", "Count", "Median", "Worst", "Which")
    for domain in ("restaurants", "travel", "films"):
        if not (run := work / f"{domain}-default").exists():
            output_of(*REJOINDER, "train", domain, "--out", run, stderr=subprocess.DEVNULL)
        with Server("serve", run, f"--database=sqlite:///{work}/worst-{domain}.db") as server:
            for kind, messages in (("text", texts(draw)), ("acts", acts(domain, draw))):
                costs = sorted((cost(server, {kind: one}), str(one)[:40]) for one in messages)
                median, (worst, which) = costs[len(costs) // 2][0], costs[-1]
                print_row(domain, kind, len(costs), f"{median:.1f}", f"{worst:.1f}", which)


if __name__ == "__main__":
    main()
