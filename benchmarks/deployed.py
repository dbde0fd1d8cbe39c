"""What the benchmarks of studies and of learning share: a server process, and a run to put in it."""

import re
import subprocess
import time
from pathlib import Path

import httpx
from common import REJOINDER, output_of

HTTP = httpx.Client(trust_env=False, timeout=60, limits=httpx.Limits(max_keepalive_connections=0))


def restaurants(work: Path) -> Path:
    if not (folder := work / "restaurants").exists():
        output_of(
            *REJOINDER, "train", "restaurants", "--out", folder, "--acts-only", stderr=subprocess.DEVNULL
        )
    return folder


class Server:
    """`rejoinder` with these arguments, on loopback. It keeps its port when it is started again."""

    def __init__(self, *arguments: object) -> None:
        self._command, self.port = [*REJOINDER, *map(str, arguments), "--no-rate-limit"], 0

    def __enter__(self) -> "Server":
        self._process = subprocess.Popen(
            [*self._command, f"--port={self.port}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.port = int(re.search(r":(\d+)/", self._process.stdout.readline())[1])
        self.url, self.socket = f"http://127.0.0.1:{self.port}", f"ws://127.0.0.1:{self.port}/ws"
        while HTTP.get(f"{self.url}/health").status_code != 200:
            time.sleep(0.1)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def crash_and_restart(self) -> None:
        self.__exit__()
        self.__enter__()
