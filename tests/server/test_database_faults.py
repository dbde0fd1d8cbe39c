"""A database that is full, locked, being read or set up otherwise."""

import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import psycopg
import pytest
import sqlalchemy as sa
from helpers import act
from rejoinder.cli import main
from rejoinder.kb.errors import InputError
from rejoinder.store import conversations, database, tables
from rejoinder.store.database import lock, open_database, writing
from rejoinder.store.live import LiveStore
from serving import eventually


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 1)


def test_health_fails_while_the_disk_is_full(serve):
    server = serve()
    user, free = server.user(), resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    room = (server.folder / "test.db-wal").stat().st_size + 5000  # for a page, but not for a turn
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, free[1]))
    assert server.get("/health").status_code == 503
    assert user.send(acts=[act("hello")])["code"] == "unavailable"
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, free)
    assert server.get("/health").status_code == 200
    assert server.sql("SELECT count(*) FROM conversations") == [(1,)]


def test_a_count_after_a_lock_sees_the_others_commit_whatever_the_default(postgres):
    address = postgres.new_database()
    with psycopg.connect(address) as owner:
        owner.execute(
            f"ALTER DATABASE {owner.info.dbname} SET default_transaction_isolation = 'repeatable read'"
        )
    engine, has_begun = open_database(address), Event()
    count = sa.select(sa.func.count()).select_from(tables.conversations)

    def second():
        with writing(engine) as connection:
            connection.scalar(count), has_begun.set(), lock(connection, "stock")
            return connection.scalar(count)

    with ThreadPoolExecutor() as pool, writing(engine) as first:
        lock(first, "stock"), conversations.start(first, "first")
        seen = pool.submit(second)
        has_begun.wait()
    assert seen.result() == 1
    engine.dispose()


def test_postgres_is_not_waited_for_without_end(postgres, impatient):
    engine = open_database(address := postgres.new_database())
    with psycopg.connect(address) as intruder:
        intruder.execute("LOCK turns")
        with pytest.raises(sa.exc.OperationalError, match="lock timeout"), writing(engine) as connection:
            conversations.probe(connection)
    LiveStore(engine)
    with pytest.raises(sa.exc.OperationalError, match="statement timeout"), engine.connect() as connection:
        connection.execute(sa.select(sa.func.pg_sleep(30)))
    engine.dispose()


def test_erase_does_not_claim_what_a_reader_keeps_it_from(tmp_path, capsys, impatient):
    engine = open_database(address := f"sqlite:///{tmp_path}/test.db")
    with writing(engine) as connection:
        conversations.start(connection, "hers", "ada@example.org")
    command = ["erase", "ada@example.org", f"--database={address}"]
    with closing(sqlite3.connect(tmp_path / "test.db")) as reader:
        reader.execute("BEGIN"), reader.execute("SELECT * FROM conversations").fetchall()
        assert main(command) == 2
        printed = capsys.readouterr()
        assert "Erased" not in printed.out and "conversation hers" in printed.out and "again" in printed.err
        reader.rollback()
        assert main(command) == 0
        assert not any(b"ada@" in path.read_bytes() for path in tmp_path.iterdir())
    engine.dispose()


def test_a_deleted_conversation_leaves_the_files(serve):
    server = serve()
    server.user().send(text="my secret is swordfish")
    assert server.command("conversations", "--delete-before", "2999-01-01") == 0
    assert not any(b"swordfish" in path.read_bytes() for path in server.folder.glob("test.db*"))


def test_a_silent_sockets_conversation_is_cleared_away_and_it_can_still_speak(serve):
    server = serve()
    silent, spoke = server.user(), server.user()
    spoke.say(act("hello"))
    assert server.user(silent.token).token == silent.token
    server.sql("UPDATE conversations SET updated_at = '2020-01-01 00:00:00.000000'")
    recent = server.user()
    serve()  # which sweeps at once
    eventually(lambda: server.sql("SELECT turns FROM conversations ORDER BY turns") == [(0,), (1,)])
    assert silent.say(act("hello"))["turn"] == 1
    assert [server.user(user.token).token for user in (silent, recent)] == [silent.token, recent.token]


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InputError, match=r"3\.35"):
        open_database(f"sqlite:///{tmp_path}/test.db")
