"""A server process, its two channels, and a run to put in it."""

import asyncio
import itertools
import os
import re
import secrets
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import msgspec
from common import REJOINDER, output_of
from websockets.asyncio.client import connect

Say = Callable[[str], Awaitable[str]]
Channel = Callable[[], AbstractAsyncContextManager[Say]]
TOKEN = secrets.token_hex()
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
            env=os.environ | {"REJOINDER_TOKEN": TOKEN},
        )
        self.pid = self._process.pid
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

    def metric(self, name: str) -> float:
        metrics = HTTP.get(f"{self.url}/metrics", params={"token": TOKEN}).text
        return float(re.search(rf"(?m)^{name} (\S+)", metrics)[1])

    def megabytes(self) -> str:
        """It needs Linux."""
        return f"{self.metric('process_resident_memory_bytes') / 1e6:.0f}"


def by_socket(url: str) -> Channel:
    @asynccontextmanager
    async def conversation() -> AsyncIterator[Say]:
        async with connect(f"ws{url[4:]}/ws", proxy=None, compression=None, ping_interval=None) as socket:
            await socket.recv()
            ids = itertools.count()

            async def say(text: str) -> str:
                await socket.send(msgspec.json.encode({"id": next(ids), "text": text}), text=True)
                return msgspec.json.decode(await socket.recv(decode=False))["text"]

            yield say

    return conversation


def by_rest(url: str) -> Channel:
    """Bare HTTP, since a client library would cost as much as the servers that it measures."""
    address = urlsplit(url)
    head = f"POST /webhooks/rest/webhook?token={TOKEN} HTTP/1.1\r\nHost: {address.netloc}\r\n".encode()

    @asynccontextmanager
    async def conversation() -> AsyncIterator[Say]:
        (reader, writer), sender = (
            await asyncio.open_connection(address.hostname, address.port),
            secrets.token_hex(),
        )

        async def say(text: str) -> str:
            body = msgspec.json.encode({"sender": sender, "message": text})
            writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
            length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[1]
            return msgspec.json.decode(await reader.readexactly(int(length)))[-1]["text"]

        with closing(writer):
            yield say

    return conversation
