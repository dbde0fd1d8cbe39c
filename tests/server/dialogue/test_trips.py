"""Serving a domain of several tasks."""

import pytest
from helpers import YES, act, inform
from playwright.sync_api import expect
from rejoinder.training import train
from serving import move, notices
from tabs import Tab
from trips import holiday

WISHES = [("destination", "Paris"), ("check_in", "2040-06-05"), ("people", 2), ("name", "Marais")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trips")
    train(holiday(folder / "domain"), folder / "run", policy="rule", effort=0.01, acts_only=True)
    return folder / "run"


def offered(user, airline):
    user.say(
        *(inform(*wish, button=True) for wish in [*WISHES, ("airline", airline)]),
        act("browse", task="flight"),
    )
    user.say(act("pick", index=1)), user.say(YES, act("switch", task="hotel")), user.say(act("browse"))
    assert "partial" not in user.say(act("pick", index=1))["acts"][-1]
    return user


def test_a_trip_is_one_booking_that_takes_stock_from_both_rows_or_from_neither(serve, run):
    server = serve(run=run)
    first, second, late = (offered(server.user(), airline) for airline in ("Kestrel", "Tern", "Tern"))
    assert move(first.say(YES)) == move(second.say(YES)) == "book"  # each couple takes two seats and a room
    assert move(short := late.say(YES)) != "book" and "sold_out" in notices(short)
    assert sorted(server.sql("select task, title, quantity from bookings")) == [
        ("flight + hotel", "Kestrel + Marais", 2),
        ("flight + hotel", "Tern + Marais", 2),
    ]
    assert server.sql("select quantity from holds order by number") == [(2,), (1,), (2,), (1,)]
    third = server.user()
    assert (
        move(
            third.say(inform("airline", "Kestrel", button=True), inform("destination", "Paris", button=True))
        )
        == "nomatch"
    )


def test_a_trip_by_typing_in_the_widget(serve, run, visit):
    tab = Tab(visit(), serve(run=run).url, launch=False)
    answers = {"check": "5 June 2040", "many": "2", "Just to": "yes", "is that right": "yes", "mean": "yes"}
    said = "I need a flight from Oslo to Paris"
    for turn in range(2, 22):
        tab.type(said)
        expect(tab.page.locator(".turn")).to_have_count(turn)
        last = tab.page.locator(".turn").last
        if last.locator(".booked").count():
            break
        question = last.locator(".agent").last.inner_text()
        known = next((answer for cue, answer in reversed(answers.items()) if cue in question), "I don't mind")
        said = "yes" if last.locator(".card").count() else known
    expect(tab.page.locator(".booked h3")).to_have_text(["Kestrel", "Marais"])
