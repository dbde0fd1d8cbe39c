import itertools
import random
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import YES, act, inform
from rejoinder.server.dialogue.session import conversation_id
from serving import eventually, move
from websockets.exceptions import ConnectionClosed, WebSocketException

BOOKING = [
    [act("restart"), inform("name", "Lotus"), inform("people", 1), act("browse")],
    [act("pick", index=1)],
    [YES],
]


def test_twenty_kills_under_load_lose_no_turn_and_double_no_booking(serve):
    server, stop, running = (
        serve("--no-rate-limit", "--max-turns=100000"),
        threading.Event(),
        threading.Event(),
    )
    users = [server.user() for _ in range(8)]
    acknowledged, cut_off = {user.token: [] for user in users}, []

    def talk(user):
        token = user.token
        for number, acts in enumerate(itertools.cycle(BOOKING)):
            if stop.is_set() and acts is BOOKING[0]:
                return
            while True:
                try:
                    user = user or server.user(token)
                    reply = user.say(*acts, id=number)
                    break
                except (OSError, WebSocketException):
                    cut_off.append(user)
                    user = None
                    running.wait()
            acknowledged[token].append(reply)

    def turns():
        assert not any(talker.done() and talker.result() for talker in talkers)
        return sum(map(len, acknowledged.values()))

    with ThreadPoolExecutor(len(users)) as pool:
        talkers, draw = [pool.submit(talk, user) for user in users], random.Random(0)
        try:
            for _ in range(20):
                enough = turns() + draw.randint(10, 40)
                eventually(lambda enough=enough: turns() > enough)
                running.clear()
                server.kill()
                server.start()
                running.set()
        finally:
            stop.set(), running.set()
    assert not any(talker.result() for talker in talkers) and len(list(filter(None, cut_off))) >= 20
    for token, replies in acknowledged.items():
        kept = [entry for entry in server.user(token, max_size=None).history if entry["speaker"] == "agent"]
        assert [entry["text"] for entry in kept] == [reply["text"] for reply in replies]
        booked = server.sql(
            "SELECT reference FROM bookings WHERE conversation = :c ORDER BY turn",
            c=conversation_id("socket", token),
        )
        assert [reference for (reference,) in booked] == [
            reply["booking"]["reference"] for reply in replies[2::3]
        ]


def test_postgres_away_for_a_while_loses_nothing(serve, postgres):
    server = serve(database=postgres.new_database())
    user = server.user()
    user.send(text="a \0 b", label="\0"), user.offered()
    postgres.stop()
    try:
        refusal = user.send(id="yes", acts=[YES])
        assert (refusal["code"], refusal["id"], refusal["retry_after"]) == ("unavailable", "yes", 1)
        assert server.get("/health").status_code == server.post("ann", "thai").status_code == 503
        with server.socket(user.token) as other:  # not told that its conversation is gone
            assert '"unavailable"' in other.recv()
    finally:
        postgres.start()
    assert move(user.say(YES, id="yes")) == "book" and server.get("/health").status_code == 200
    assert server.sql("SELECT count(*) FROM bookings") == [(1,)]


def test_a_locked_sqlite_file_is_refused_and_then_caught_up(serve):
    server = serve()
    user = server.user()
    user.offered()
    with closing(sqlite3.connect(server.folder / "test.db", timeout=60)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        user.post(id="yes", acts=[YES])
        assert server.get("/health").status_code == 503 and user.receive()["code"] == "unavailable"
    assert move(user.say(YES, id="yes")) == "book"
    assert server.sql("SELECT count(*) FROM bookings") == [(1,)]


def test_two_processes_on_postgres_share_conversations_and_never_oversell(serve, postgres):
    database = postgres.new_database()
    with ThreadPoolExecutor() as pool:  # both migrate at once
        servers = list(pool.map(lambda _: serve("--no-rate-limit", database=database), range(2)))
    # A slow insert leaves both users time to have counted the stock, unless a lock keeps one waiting.
    servers[0].sql(
        "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql "
        "AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NEW; END'"
    )
    servers[0].sql("CREATE TRIGGER slow BEFORE INSERT ON bookings FOR EACH ROW EXECUTE FUNCTION slow()")
    users = [server.user() for server in servers]
    for _ in range(3):
        for user in users:
            user.offered("Saffron", 1)
        for user in users:
            user.post(acts=[YES])
        won = [move(user.receive()) == "book" for user in users]
        assert sorted(won) == [False, True]
        assert servers[0].sql("SELECT sum(quantity) FROM bookings WHERE status = 'done'") == [(1,)]
        users[won.index(True)].say(act("cancel")), users[won.index(True)].say(YES)
        for server in servers:
            eventually(
                lambda server=server: (
                    "Saffron" in str(server.user().say(act("browse"), inform("area", "South")))
                )
            )

    tabs = [users[0], servers[1].user(users[0].token)]
    replies = [tabs[number % 2].say(*acts) for number, acts in enumerate(BOOKING)]
    assert move(replies[-1]) == "book"
    for tab, number in itertools.product(tabs, range(10)):
        tab.post(id=f"both {number}", acts=[act("browse")])
    first, second = ([tab.receive() for _ in range(10)] for tab in tabs)
    assert first == second and first[-1]["turn"] == replies[-1]["turn"] + 10


def test_a_new_table_is_taken_and_a_broken_one_is_not(serve, shop, tmp_path):
    run = shutil.copytree(shop, tmp_path / "run")
    server, table = serve(run=run), (shop / "table.csv").read_text()
    user, changed = server.user(), server.user()
    user.offered("Lotus"), changed.offered("Nonna")
    (run / "table.csv").write_text(table.splitlines()[0])
    eventually(lambda: server.metric('reloads_total{result="refused"}') == 1)
    assert server.get("/health").json()["rows"] == 6

    new = shutil.copytree(shop, tmp_path / "new")
    (new / "table.csv").write_text(table.replace("$15", "$16") + "Fresh,Greek,East,$12,5,\n")
    (new / "run.json").write_text((shop / "run.json").read_text().replace('"seed": 0', '"seed": 1'))
    run.rename(tmp_path / "old"), new.rename(run)
    eventually(lambda: server.get("/health").json()["rows"] == 7)
    assert move(user.say(YES)) == move(user.book("Fresh")) == "book"
    assert move(changed.say(YES)) != "book"  # its price is no longer the one that was offered
    assert server.sql("SELECT count(DISTINCT run) FROM turns") == [(2,)]


def test_a_stop_closes_sockets_cleanly_and_silence_counts_as_abandoning(serve):
    server = serve()
    silent, booked, recent = server.user(), server.user(), server.user()
    silent.offered(), booked.book()
    server.sql("UPDATE conversations SET updated_at = '2020-01-01 00:00:00.000000'")
    recent.offered()
    server.process.terminate()
    with pytest.raises(ConnectionClosed, match="1012"):
        silent.receive()
    server.process.join()
    server.start()
    eventually(lambda: server.metric("conversations_abandoned_total"))
    assert server.sql("SELECT status FROM conversations ORDER BY started_at") == [
        ("abandoned",),
        ("closed",),
        ("open",),
    ]
    assert move(server.user(silent.token).say(YES)) == "book"
