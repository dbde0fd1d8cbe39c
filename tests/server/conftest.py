import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import msgspec
import psycopg
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright
from rejoinder.kb.constraints import Constraint, Goal
from rejoinder.server.study import create_study
from serving import PATIENCE, Server, as_rule, free_port, prepare_to_fork

expect.set_options(timeout=1000 * PATIENCE)
SHOP = """\
name,cuisine,area,price,seats,note
Lotus,Thai,North,$20,1000000,
Basil,Thai,South,$35,3,
Saffron,Thai,South,$18,1,
Roma,Italian,North,$30,0,
Nonna,Italian,South,$15,1000000,
<img src=x onerror=alert(1)>,<b>Bold</b>,East,$9,1000000,=1+1
"""
SLOTS = {
    "name": {},
    "cuisine": {},
    "area": {},
    "price": {"type": "number", "unit": "$"},
    "seats": {"type": "number"},
}


@pytest.fixture(scope="session")
def shop(run_folder, tmp_path_factory):
    """A run whose table has stock. Rows and slots can change without training again."""
    folder = shutil.copytree(run_folder, tmp_path_factory.mktemp("shop") / "run")
    spec = yaml.safe_load((folder / "domain.yaml").read_text())
    details = {"people": {"type": "number", "whole": True, "min": 1, "max": 12}}
    spec["tasks"][0] |= {"slots": SLOTS | {"note": {"use": "show"}}, "stock": "seats", "details": details}
    (folder / "domain.yaml").write_text(yaml.safe_dump(spec | {"contact": "call 555-0100"}, sort_keys=False))
    (folder / "table.csv").write_text(SHOP)
    prepare_to_fork(folder)
    return folder


@pytest.fixture
def serve(shop, tmp_path):
    """Starts servers of the test's own, on one database."""
    servers = []

    def start(*flags, run=shop, **options):
        servers.append(Server(run, tmp_path, *flags, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
    for server in servers:
        server.close()


@pytest.fixture(scope="session")
def server(shop, tmp_path_factory):
    """One server for the tests that leave it as it was, and book only what is plentiful."""
    shared = Server(
        shop, tmp_path_factory.mktemp("server"), "--no-rate-limit", "--origin=https://shop.example"
    )
    yield shared
    shared.close()


@pytest.fixture(scope="session")
def made_study(shop, tmp_path_factory):
    """Of the shop and its rule, with one card: Thai food for two."""
    folder = tmp_path_factory.mktemp("study")
    study = create_study(folder / "study", [shop, as_rule(shop, folder / "rule")])
    card = Goal((Constraint("cuisine", "Thai"), Constraint("people", 2)), ("note",))
    design = msgspec.structs.replace(study.design, cards=[card])
    (study.folder / "design.json").write_bytes(msgspec.json.encode(design))
    return study.folder


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    contexts, errors = [], []

    def context(**options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        contexts[-1].set_default_timeout(1000 * PATIENCE)
        for event in ("weberror", "dialog"):  # older Playwrights cannot take a built-in method
            contexts[-1].on(event, lambda error: errors.append(error))
        return contexts[-1]

    yield context
    for each in contexts:
        each.close()
    assert errors == []


class Postgres:
    def __init__(self, folder):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        control = shutil.which("pg_ctl") or (installed and installed[-1])
        assert control, "these tests need PostgreSQL's pg_ctl on PATH"
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        self._command, self._folder = [control, "--silent", "--pgdata=data"], folder
        self._port, self._numbers = free_port(), itertools.count()
        self._control("init", "-o", "--auth=trust --username=test --no-sync --encoding=UTF8 --no-locale")
        self.start()

    def _control(self, *arguments):
        subprocess.run([*self._command, *arguments], cwd=self._folder, user=self._user, check=True)

    def start(self):
        self._control("start", "--log=log", "-o", f"-h 127.0.0.1 -p {self._port} -k '' -c fsync=off")

    def stop(self):
        self._control("stop", "--mode=fast")

    def new_database(self):
        address, name = f"postgresql://test@127.0.0.1:{self._port}", f"test{next(self._numbers)}"
        with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{address}/{name}"


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        cluster = Postgres(folder)
        yield cluster
        cluster.stop()
