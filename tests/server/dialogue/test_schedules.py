"""A schedule in service: racing and killed processes, changes, and edits to the table."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta

import pytest
from calendars import LONDON, Naive, rooms, salon
from helpers import YES, act, inform
from playwright.sync_api import expect
from serving import as_rule, eventually, move, notices, peer
from tabs import Tab
from websockets import WebSocketException

WHO = [inform("name", "Jo Vance"), inform("phone", "020 7946 0321")]
DAY = str(datetime.now(LONDON).date() + timedelta(3))
SECRET = {"REJOINDER_WEBHOOK_SECRET": "a secret for the tests"}


@pytest.fixture
def run_of(shop, tmp_path):
    def made(business, **schedule):
        business(tmp_path / "domain", **schedule)
        return shutil.copytree(tmp_path / "domain", as_rule(shop, tmp_path / "run"), dirs_exist_ok=True)

    return made


def offered(user, *wishes):
    """Whatever the policy would rather ask."""
    reply = user.say(*(wish | {"button": True} if wish["act"] == "inform" else wish for wish in wishes))
    while move(reply) == "request":
        reply = user.say(act("dontcare", reply["acts"][-1]["slot"]))
    return reply


def tint(time):
    return inform("service", "Tint"), inform("day", DAY), inform("time", time), *WHO


def booked(user, *wishes):
    assert move(offered(user, *wishes)) == "offer"
    return user.say(YES)["booking"]["reference"]


def standing(server):
    rows = server.sql("""SELECT reference, "values" FROM bookings WHERE status = 'done' """)
    return {
        reference: json.loads(values) if isinstance(values, str) else values for reference, values in rows
    }


@pytest.mark.parametrize("is_postgres", [False, True])
@pytest.mark.parametrize("kind", ["appointments", "classes"])
def test_racing_and_killed_processes_book_nothing_twice(serve, run_of, postgres, is_postgres, kind):
    naive = Naive(kind, datetime.now(LONDON))
    run, database = run_of(naive.domain), postgres.new_database() if is_postgres else None
    servers = [serve("--no-rate-limit", run=run, database=database) for _ in range(2)]
    what = inform("service", "Trim") if kind == "appointments" else inform("people", 2)
    soonest = inform("day", DAY, ">="), act("prefer", "day", value="low")

    def customer(number):
        draw, told = random.Random(number), []
        with suppress(WebSocketException, OSError):
            user = servers[number % 2].user()
            for wishes in (
                [what, *soonest, *WHO],
                [act("change"), inform("time", draw.choice(["22:00", "23:00"]))],
            ):
                reply = offered(user, *wishes)
                for _ in range(8):
                    reply = user.say(YES) if move(reply) == "offer" else reply
                told += [reply["booking"]["reference"]] if move(reply) == "book" else []
        return told

    with ThreadPoolExecutor(8) as pool:
        first = pool.map(customer, range(16))
        eventually(lambda: len(standing(servers[0])) > 3)
        servers[1].kill()
        told = [reference for own in first for reference in own]
        servers[1].start()
        told += [reference for own in pool.map(customer, range(16, 24)) for reference in own]
    naive.bookings = standing(servers[0])
    assert len(naive.bookings) > 8 and set(told) <= set(naive.bookings) and len(told) > len(set(told))
    assert all(naive.allows(values, reference) for reference, values in naive.bookings.items())
    assert sorted(servers[0].sql("SELECT booking FROM holds")) == sorted(zip(naive.bookings))


def test_a_change_that_loses_a_race_leaves_the_old_booking(serve, run_of):
    run = run_of(salon, hours="09:00-18:00")
    one, other = serve(run=run), serve(run=run)
    reference = booked(ann := one.user(), *tint("10:00"))
    assert move(ann.say(act("change"), inform("time", "14:00"))) == "offer"
    booked(other.user(), *tint("14:30"))
    assert move(ann.say(YES)) == "nomatch" and standing(one)[reference]["time"] == "10:00"


def test_a_later_conversation_changes_a_booking_and_the_webhook_hears(serve, run_of, capsys):
    with peer() as hook:
        server = serve(f"--webhook={hook.url}", run=run_of(salon, hours="09:00-18:00"), **SECRET)
        reference, later = booked(server.user(), *tint("10:00")), server.user()
        replies = [later.send(text=f"please move {reference.lower()} to 2pm"), later.say(YES)]
        events = [json.loads(hook.requests.get(timeout=30)[2]) for _ in range(2)]
    assert list(map(move, replies)) == ["offer", "book"] and "Vance" not in str(replies)
    changed = next(event["data"] for event in events if event["type"] == "booking.changed")
    assert (changed["reference"], changed["values"]["name"]) == (reference, "Jo Vance")
    assert (changed["previous"]["values"], changed["values"]["time"]) == ({"time": "10:00"}, "14:00")
    assert move(offered(server.user(), *tint("10:00"))) == "offer"
    server.command("bookings")
    assert " ".join(capsys.readouterr().out.split()).endswith(
        f"14:00 Tint, Ada Jo Vance, 020 7946 0321 {reference} done"
    )


@pytest.mark.parametrize(("status", "time"), [(200, "14:00"), (400, "10:00"), (500, "10:00")])
def test_a_change_action_decides(serve, run_of, status, time):
    answer = {"events": [], "responses": []} if status == 200 else {"error": "no", "action_name": "move"}
    with peer(status, json.dumps(answer).encode()) as actions:
        flags = f"--actions={actions.url}", "--change-action=move"
        server = serve(*flags, run=run_of(salon, hours="09:00-18:00"))
        reference = booked(ann := server.user(), *tint("10:00"))
        ann.say(act("change"), inform("time", "14:00"))
        assert (move(ann.say(YES)) == "book") == (status == 200)
        slots = json.loads(actions.requests.get(timeout=30)[2])["tracker"]["slots"]
    assert (slots["booking_reference"], slots["time"], slots["name"]) == (reference, "14:00", "Jo Vance")
    assert [(one, values["time"]) for one, values in standing(server).items()] == [(reference, time)]


def test_the_owner_frees_a_time_and_a_renamed_room_stays_taken(serve, run_of):
    server = serve(run=(run := run_of(rooms, nights=True, fits="size")))
    nights = inform("check_in", DAY), inform("nights", 2), inform("people", 4), *WHO
    reference = booked(server.user(), *nights)
    (run / "table.csv").write_text((run / "table.csv").read_text().replace("Loft", "The Loft"))
    eventually(lambda: server.log.read_text().count("run loaded") == 2)
    assert move(offered(server.user(), *nights)) == "nomatch"
    server.command("bookings", f"--cancel={reference}")
    eventually(lambda: move(offered(server.user(), *nights)) == "offer")


def test_one_address_can_try_only_so_many_references(serve, run_of):
    server = serve(run=run_of(salon))
    replies = [server.user().send(acts=[act("reference", text="AAAA-2222")]) for _ in range(22)]
    assert notices(replies[0]) == ["other_reference"] and replies[-1]["code"] == "too_fast"


def test_the_card_shows_the_total_in_the_prices_currency(serve, run_of, visit):
    tab = Tab(visit(), serve(run=run_of(rooms, nights=True, fits="size")).url, launch=False)
    tab.say(f"check_in = {DAY}, nights = 2, people = 4")
    tab.say("I'm Jo Vance, 020 7946 0321")
    expect(tab.page.locator(".card .details dd").last).to_have_text("£160")
