"""Real server processes, and clients to talk to them."""

import contextlib
import itertools
import json
import multiprocessing
import os
import queue
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

import httpx
import sqlalchemy as sa
from helpers import YES, act, inform
from rejoinder.cli import main
from websockets.sync.client import connect

PATIENCE = 120  # seconds; the first server may have kernels to compile
TOKEN = "a token for the tests"
HTTP = httpx.Client(trust_env=False, timeout=PATIENCE, limits=httpx.Limits(max_keepalive_connections=0))
_PROCESSES = multiprocessing.get_context("forkserver")


def prepare_to_fork(run):
    _PROCESSES.set_forkserver_preload(["warm_up"])
    tests = Path(__file__).parent
    path = os.pathsep.join(map(str, (tests, tests.parent, *sys.path)))
    with mock.patch.dict(os.environ, PYTHONPATH=path, WARM_UP_RUN=str(run), OPENBLAS_NUM_THREADS="1"):
        forkserver.ensure_running()


def eventually(check):
    """What `check` returns, as soon as that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (found := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def as_rule(run, folder):
    """A copy of a run that is served by its rule."""
    manifest = json.loads((shutil.copytree(run, folder) / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(manifest | {"policy": "rule"}))
    return folder


def engine_of(address):
    """Before 2.1, SQLAlchemy takes psycopg2 unless the driver is named."""
    return sa.create_engine(address.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _run(arguments, environment, folder, log):
    os.chdir(folder)
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    sys.exit(main(arguments))


class Server:
    _numbers = itertools.count()

    def __init__(self, run, folder, *flags, database=None, command="serve", **environment):
        self.folder, self.port, self._logs = folder, 0, []
        self.database = database or f"sqlite:///{folder}/test.db"
        self._arguments = [*command.split(), str(run), *map(str, flags)]
        self._environment = {"REJOINDER_DATABASE": self.database, "REJOINDER_TOKEN": TOKEN, **environment}
        self._clients = []
        self.start()

    def start(self):
        """After a stop, on the same port."""
        self.log = self.folder / f"server-{next(self._numbers)}.log"
        self.log.touch(), self._logs.append(self.log)
        arguments = ([*self._arguments, f"--port={self.port}"], self._environment, self.folder, self.log)
        self.process = _PROCESSES.Process(target=_run, args=arguments, daemon=True)
        self.process.start()
        eventually(lambda: "run loaded" in self.log.read_text() or not self.process.is_alive())
        assert self.process.is_alive(), self.log.read_text()
        self.port = int(re.search(r"http://127.0.0.1:(\d+)/", self.log.read_text())[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def kill(self):
        self.process.kill()
        self.process.join()

    def close(self):
        self.kill()
        for client in self._clients:
            client.socket.close()
        crashes = [event for log in self._logs for event in self.events(log) if "traceback" in event]
        assert not [event for event in crashes if event["event"] != "action failed"]

    def socket(self, token=None, **options):
        query = f"?conversation={token}" if token else ""
        return connect(f"ws://127.0.0.1:{self.port}/ws{query}", proxy=None, open_timeout=PATIENCE, **options)

    def user(self, token=None, **options):
        self._clients.append(User(self.socket(token, **options)))
        return self._clients[-1]

    def post(self, sender, message, token=TOKEN, **fields):
        body, headers = {"sender": sender, "message": message, **fields}, {"Authorization": f"Bearer {token}"}
        return HTTP.post(f"{self.url}/webhooks/rest/webhook", json=body, headers=headers)

    def get(self, path, **options):
        return HTTP.get(self.url + path, **options)

    def metric(self, name):
        metrics = self.get("/metrics", params={"token": TOKEN}).text
        return float(re.search(rf"(?m)^rejoinder_{re.escape(name)} (\S+)", metrics)[1])

    def events(self, log=None):
        lines = (log or self.log).read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    def sql(self, statement, **values):
        with engine_of(self.database).begin() as connection:
            result = connection.execute(sa.text(statement), values)
            return [tuple(row) for row in result] if result.returns_rows else None

    def command(self, *arguments):
        """One of the owner's commands."""
        return main([*map(str, arguments), f"--database={self.database}"])


class User:
    _ids = itertools.count()

    def __init__(self, socket):
        self.socket = socket
        self.welcome = self.receive()
        self.token, self.history = self.welcome["conversation"], self.welcome["history"]

    def receive(self):
        return json.loads(self.socket.recv(PATIENCE))

    def post(self, **message):
        self.socket.send(json.dumps({"id": next(self._ids), **message}))

    def send(self, **message):
        self.post(**message)
        return self.receive()

    def say(self, *acts, **fields):
        reply = self.send(acts=acts, **fields)
        assert reply["type"] == "reply", reply
        return reply

    def offered(self, name="Lotus", people=2, *more):
        """Go as far as the offer, whatever the policy would rather do."""
        self.say(
            act("restart"), inform("name", name, button=True), inform("people", people), *more, act("browse")
        )
        offer = self.say(act("pick", index=1))["acts"][-1]
        assert (offer["act"], offer["values"]["name"]) == ("offer", name)
        return offer

    def book(self, name="Lotus", people=2, *more):
        self.offered(name, people, *more)
        return self.say(YES)


def move(reply):
    return reply["acts"][-1]["act"]


def notices(reply):
    return [notice["kind"] for notice in reply.get("notices", [])]


@contextlib.contextmanager
def ended(process):
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextlib.contextmanager
def rasa_server(folder, **environment):
    """The URL of a real rasa-sdk server that has the tests' actions."""
    port = free_port()
    command = [sys.executable, "-m", "rasa_sdk", "--actions=owner_actions", f"--port={port}"]
    environment |= {"SANIC_HOST": "127.0.0.1", "PYTHONPATH": str(Path(__file__).parent)}

    def is_up():
        try:
            return HTTP.get(f"http://127.0.0.1:{port}/health").is_success
        except httpx.TransportError:
            return False

    with ended(subprocess.Popen(command, cwd=folder, env=os.environ | environment)):
        eventually(is_up)
        yield f"http://127.0.0.1:{port}/webhook"


@contextlib.contextmanager
def peer(status=200, body=b""):
    """An HTTP server that answers every POST with its `status` and `body`, and keeps the `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent, status = self.rfile.read(int(self.headers["Content-Length"])), server.status
            server.requests.put((status, self.headers, sent))
            self.send_response(status), self.end_headers(), self.wfile.write(server.body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = queue.Queue(), status, body
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
