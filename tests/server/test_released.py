"""What a release's server stored must open in every later one."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from helpers import RELEASED, inform
from rejoinder.cli import main
from rejoinder.store import tables
from rejoinder.store.database import open_database
from serving import Server, engine_of, move, notices

AT_AN_OFFER = "WtEF5V6fZyxVkdFW-9ZXwFbHRubizNM1"  # the token of database 0002's open conversation


def restored(dump, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(dump.read_text())
    return f"sqlite:///{path}"


@pytest.fixture(params=["sqlite", "postgresql"])
def opened(request, tmp_path):
    """From a released revision to the address of its database, which has been checked to open whole."""

    def open_whole(revision):
        address, before = restored(RELEASED / f"database-{revision}.sql", tmp_path / "old.db"), sa.MetaData()
        before.reflect(source := engine_of(address))
        with source.connect() as connection:
            ours = [table for table in before.sorted_tables if table.name in tables.metadata]
            rows = {table: connection.execute(table.select()).all() for table in ours}
        if request.param == "postgresql":
            address = request.getfixturevalue("postgres").new_database()
            with engine_of(address).begin() as connection:
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", "rejoinder.store:migrations")
                command.upgrade(config, f"{revision:04}")
                for table, own in rows.items():
                    for row in own:
                        filled = {name: value for name, value in row._asdict().items() if value is not None}
                        connection.execute(table.insert(), filled)
        with open_database(address).connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
            for table, own in rows.items():
                assert sorted(connection.execute(table.select()).all()) == sorted(own)
                assert own or table.name in ("participants", "trials")
        return address

    return open_whole


def test_a_booking_of_database_0001_can_be_cancelled(opened, serve):
    server = serve(database=opened(1))
    assert server.command("traffic") == 0
    assert server.post("ann", "cancel my booking").json()[-1]["text"].startswith("Shall I cancel booking")


def test_database_0002_keeps_its_stock_and_its_open_conversation(opened, serve, released_run):
    server = serve(run=released_run, database=opened(2))
    reply = server.user(AT_AN_OFFER).send(text="yes please", id="new")  # a stored id would be a retry
    assert (move(reply), reply["acts"][-1]["values"]["title"]) == ("book", "Paper Kites")

    user, details = server.user(), [inform("tickets", 2), inform("email", "cy@example.com")]
    user.say(inform("title", "Salt Road", button=True), *details, {"act": "browse"})
    user.say({"act": "pick", "index": 1})
    assert "few_left" in notices(user.send(text="yes"))  # two of its three seats were sold by the release


def test_a_study_gives_its_report_and_takes_up_where_a_participant_was(tmp_path, capsys):
    study = shutil.copytree(RELEASED / "study-1", tmp_path / "study")
    restored(study / "study.sql", study / "study.db")
    assert main(["study", "report", str(study), "--json"]) == 0
    report, released = json.loads(capsys.readouterr().out), json.loads((study / "report.json").read_text())
    assert [trial for trial in report["trials"] if trial["rating"]] == released["trials"]
    with closing(Server(study, tmp_path, command="study serve")) as site:
        assert "4CCD6C7D" in site.get("/?participant=ann").text
        assert "Chat 1 of 2" in site.get("/?participant=bob").text
