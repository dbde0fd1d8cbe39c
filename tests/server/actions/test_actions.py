import json
import shutil
from pathlib import Path

import pytest
import yaml
from helpers import NO, YES, act, inform
from owner_actions import CHAINS, COUNTS, FAILS_ONCE, HANGS, KEEPS, LOOPS, REJECTS, SUGGESTS
from serving import Server, eventually, free_port, move, notices, rasa_server

ROOT = Path(__file__).parents[3]
RESPONSES = """\
responses:
  utter_seated:
  - text: Table {table}, by the {side}.
    buttons: [{title: Yes, payload: /affirm}, {title: 2, payload: /two}]
"""
BOOKING = ("--actions=owner_actions", "--book-action=action_book")


@pytest.fixture(scope="module")
def action_server(tmp_path_factory):
    """A real rasa-sdk server: its URL and its working folder."""
    with rasa_server(folder := tmp_path_factory.mktemp("actions")) as url:
        yield url, folder


@pytest.fixture(scope="module", params=["in process", "on a server"])
def owner(request, shop, tmp_path_factory):
    source, folder = "owner_actions", tmp_path_factory.mktemp("owner")
    if request.param == "on a server":
        source, folder = request.getfixturevalue("action_server")
    (folder / "domain.yml").write_text(RESPONSES)
    names = (
        "--book-action=action_book",
        "--cancel-action=action_cancel",
        "--validate-action=validate_table_form",
    )
    server = Server(
        shop, folder, f"--actions={source}", *names, "--responses=domain.yml", "--action-timeout=60"
    )
    server.source = source
    yield server
    server.close()


def calls(folder):
    path = folder / "calls.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def last_status(server):
    return server.sql("SELECT status FROM bookings ORDER BY made_at DESC LIMIT 1")[0][0]


def test_an_action_books_speaks_and_cancels(owner):
    user = owner.user()
    offer = user.offered("Lotus", 2)
    reply = user.say(YES)
    call = calls(owner.folder)[-1]
    assert (call["name"], call["price"], call["people"], call["row_key"]) == ("Lotus", "$20", 2, offer["key"])
    assert reply["booking"] == {"reference": "OWN-2", "status": "done"} and "See you!" in reply["text"]
    assert reply["attachments"] == [{"image": "https://127.0.0.1/map.png"}]
    assert reply["buttons"][0]["acts"][0]["value"] == "Italian"
    user.say(act("cancel")), user.say(YES)
    assert calls(owner.folder)[-1]["booking_reference"] == "OWN-2" and last_status(owner) == "cancelled"
    user.book("Lotus", 2)
    assert calls(owner.folder)[-1]["idempotency_key"] != call["idempotency_key"]


def test_a_failure_is_told_at_once_and_a_second_try_has_the_same_key(owner):
    user, failures = owner.user(), owner.metric('action_failures_total{result="failed"}')
    offer = user.offered("Basil", FAILS_ONCE)  # the whole stock
    reply = user.say(YES, label='\n{"event": "forged"}')
    assert notices(reply) == ["booking_failed"] and reply["acts"] == [offer] and "secret" not in reply["text"]
    assert last_status(owner) == "failed" and "forged" not in [event["event"] for event in owner.events()]
    assert move(user.say(YES)) == "book"
    assert len({call["idempotency_key"] for call in calls(owner.folder)[-2:]}) == 1
    assert owner.metric('action_failures_total{result="failed"}') == failures + 1


def test_an_action_can_refuse_the_row_or_suggest_another_value(owner):
    reply = owner.user().book("Lotus", REJECTS)
    assert "booking_refused" in notices(reply) and last_status(owner) == "refused"
    user = owner.user()
    assert move(user.book("Lotus", SUGGESTS)) != "book" and last_status(owner) == "refused"
    user.say(act("browse")), user.say(act("pick", index=1))
    assert user.say(YES)["acts"][-1]["values"].items() >= {"name": "Lotus", "people": 2}.items()


def test_an_action_knows_the_intent_and_may_say_a_number(owner):
    user = owner.user()
    reply = user.book("Lotus", COUNTS)
    assert reply["booking"]["status"] == "done" and reply["text"].startswith("42\n")
    assert (calls(owner.folder)[-1]["intent"], calls(owner.folder)[-1]["channel"]) == ("affirm", "socket")
    user.offered("Lotus", COUNTS), user.say(YES, {"act": "intent", "name": "hurry"})
    assert calls(owner.folder)[-1]["intent"] == "hurry"


def test_follow_ups_see_the_slots_and_come_to_an_end(owner):
    replies = [owner.user().book("Lotus", people) for people in (CHAINS, LOOPS)]
    assert [reply["text"].count("Table 12, by the window.") for reply in replies] == [1, 5]
    assert replies[0]["buttons"][:2] == [{"title": "Yes", "acts": [YES]}, {"title": "2", "text": "2"}]


def test_a_booking_stands_if_its_action_will_not_cancel(owner):
    user = owner.user()
    user.book("Lotus", KEEPS), user.say(act("cancel"))
    assert notices(user.say(YES)) == ["cancel_failed", "contact"] and last_status(owner) == "done"


def test_validation_refuses_corrects_and_sets_slots(owner):
    user = owner.user()
    offer = user.offered("Lotus", 2, inform("area", "North"))
    refused = user.say(YES, inform("area", "Moon"))
    assert "We do not go that far." in refused["text"] and refused["acts"] == [offer]
    rivals = user.say(inform("area", "Moon", confidence=0.9), inform("area", "North", confidence=0.1))
    assert "We do not go that far." in rivals["text"] and rivals["acts"] == [offer]
    crashed = user.say(inform("area", "crash"))
    assert "check_failed" in notices(crashed) and crashed["acts"] == [offer]
    rows = user.say(act("dontcare", "name"), inform("area", "quay"), act("browse"))["acts"][-1]["rows"]
    assert [row["name"] for row in rows] == ["Nonna"]
    user.say(act("pick", index=1)), user.say(YES)
    assert calls(owner.folder)[-1]["voucher"] == "QUAY"


def test_a_slow_action_holds_up_no_one_else(owner):
    slow, before = owner.user(), len(calls(owner.folder))
    slow.offered("Lotus", HANGS)
    slow.post(acts=[YES])
    [call] = eventually(lambda: calls(owner.folder)[before:])
    assert move(owner.user().say(act("browse"))) == "results"
    if owner.source == "owner_actions":  # an action server is the owner's to keep from blocking
        assert move(owner.user().book()) == "book"
    assert owner.sql("SELECT quantity FROM bookings WHERE status = 'pending'") == [(HANGS,)]
    (owner.folder / f"release-{call['idempotency_key']}").touch()
    assert move(slow.receive()) == "book"


def test_a_timeout_is_recorded_and_told_as_unknown(owner, serve):
    server = serve(f"--actions={owner.source}", "--book-action=action_book", "--action-timeout=0.3")
    user = server.user()
    reply = user.book("Lotus", HANGS)
    [(key, reference)] = server.sql(
        "SELECT idempotency_key, reference FROM bookings WHERE status = 'unknown'"
    )
    (owner.folder / f"release-{key}").touch()
    assert reply["booking"] == {"reference": reference, "status": "unknown"} and move(reply) != "book"
    assert notices(reply) == ["booking_unknown", "unknown_reference", "contact"]
    assert any(event.get("status") == "unknown" and event["level"] == "error" for event in server.events())
    assert notices(user.say(act("cancel")))[0] == "cannot_cancel"  # the owner would never hear of it
    assert server.command("bookings", "--confirm", reference) == 0 and last_status(server) == "done"


def test_an_action_server_that_is_down_is_a_failure(serve):
    server = serve(f"--actions=http://127.0.0.1:{free_port()}/webhook", "--book-action=action_book")
    assert notices(server.user().book()) == ["booking_failed"]


def test_an_action_cut_off_by_a_crash_is_not_run_again(serve):
    server = serve(*BOOKING)
    user = server.user()
    user.offered("Lotus", HANGS)
    user.post(id="yes", acts=[YES])
    eventually(lambda: calls(server.folder))
    server.kill()
    server.sql("UPDATE bookings SET due_at = made_at")  # in place of waiting for the time limit
    server.start()
    assert server.user(user.token).say(YES, id="yes")["booking"]["status"] == "unknown"
    assert len(calls(server.folder)) == 1 and server.sql("SELECT status FROM bookings") == [("unknown",)]


def test_other_processes_wait_for_an_action_and_do_not_cancel_on_an_old_question(serve):
    first, second = (serve(*BOOKING, "--cancel-action=action_cancel") for _ in range(2))
    here = first.user()
    here.offered("Lotus", HANGS)
    there = second.user(here.token)
    here.post(id="yes", acts=[YES])
    [call] = eventually(lambda: calls(first.folder))
    there.post(id="yes", acts=[YES])
    first.process.terminate()  # a graceful stop lets the turn finish
    (first.folder / f"release-{call['idempotency_key']}").touch()
    assert there.receive()["booking"]["status"] == "done"
    first.process.join()
    assert first.process.exitcode == 0
    first.start()
    there.say(act("cancel")), first.user(here.token).say(NO), there.say(YES)
    assert len(calls(first.folder)) == 1 and last_status(first) == "done"


def test_the_example_reserves_refuses_and_releases(serve, shop, tmp_path, monkeypatch):
    run = shutil.copytree(shop, tmp_path / "run")
    spec = yaml.safe_load((run / "domain.yaml").read_text())
    spec["tasks"][0]["details"]["time"] = {"type": "time"}
    (run / "domain.yaml").write_text(yaml.safe_dump(spec))
    monkeypatch.syspath_prepend(ROOT / "examples")
    names = ("--book-action=action_reserve", "--cancel-action=action_release")
    server = serve("--actions=table_actions", *names, "--validate-action=validate_reservation_form", run=run)
    first, second, seven = server.user(), server.user(), inform("time", "7pm")
    assert "largest table seats 8" in first.say(inform("people", 9))["text"]
    assert first.book("Lotus", 2, seven)["booking"]["reference"] == "R1"
    assert "Lotus is full at 7pm." in second.book("Lotus", 2, seven)["text"]
    first.say(act("cancel")), first.say(YES)
    assert second.book("Lotus", 2, seven)["booking"]["status"] == "done"
