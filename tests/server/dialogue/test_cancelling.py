"""Which of several bookings the server offers to cancel."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from helpers import YES, act, inform
from serving import move, notices


def about(reply):
    assert move(reply) == "confirm_cancel"
    return reply["acts"][-1]["reference"]


@pytest.mark.parametrize(
    "text", ["cancel the Lotus", "please cancel booking {}", "cancel my booking at Lotus"]
)
def test_it_asks_about_the_booking_that_was_named(server, text):
    user = server.user()
    older, newer = (user.book(name)["booking"]["reference"] for name in ("Lotus", "Nonna"))
    assert about(user.send(text=text.format(older.lower()))) == older
    user.send(text="no")
    assert about(user.send(text="cancel my booking")) == newer
    assert about(user.send(text=text.format(older))) == older


@pytest.mark.parametrize(
    "text",
    [
        "cancel the Thai one, keep the other",
        "cant make Lotus, cancel it but keep Nonna",
        "cancel Lotus but keep Nonna",
        "keep Nonna, cancel Lotus",
    ],
)
def test_a_booking_named_by_any_value_starts_no_search(server, text):
    user = server.user()
    older, _ = (user.book(name)["booking"]["reference"] for name in ("Lotus", "Nonna"))
    assert about(user.send(text=text)) == older


def test_cancelling_what_is_only_being_searched_for_leaves_the_booking_alone(server):
    user = server.user()
    user.book("Lotus"), user.offered("Nonna")
    reply = user.send(text="cancel the Nonna one")
    assert move(reply) != "confirm_cancel" and "cancelled" in notices(reply)


def test_more_than_a_yes_is_said_to_have_cancelled_nothing(server):
    user = server.user()
    user.book(), user.say(act("cancel"))
    assert notices(user.say(YES, inform("people", 1)))[0] == "nothing_cancelled"


def test_bookings_of_one_title_are_told_apart_by_their_day(serve, shop, tmp_path):
    run, today = shutil.copytree(shop, tmp_path / "run"), datetime.now(UTC).date()
    days = [str(today + timedelta(ahead)) for ahead in (1, 5)]
    spec = yaml.safe_load((run / "domain.yaml").read_text())
    spec["tasks"][0] |= {"slots": {"name": {}, "date": {"type": "date"}}, "stock": 1}
    (run / "domain.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    (run / "table.csv").write_text("\n".join(["name,date", *(f"Lotus,{day}" for day in days)]))
    server = serve(run=run)
    user = server.user()
    first, _ = (user.book("Lotus", 2, inform("date", day))["booking"]["reference"] for day in days)
    assert move(server.user().say(inform("name", "Lotus", button=True))) == "nomatch"  # each was sold once
    reply = user.send(text="please cancel my booking for tomorrow")
    assert about(reply) == first and f"{today + timedelta(1):%-d %B %Y}" in reply["text"]


def test_acts_beside_a_cancel_say_which_booking(server):
    user = server.user()
    older, newer = (user.book(name)["booking"]["reference"] for name in ("Lotus", "Nonna"))
    assert about(user.say(act("cancel"), inform("name", "Lotus"))) == older
    assert about(user.say(act("cancel"), {"act": "reference", "text": newer})) == newer


def test_it_recalls_every_booking_and_another_conversations_by_its_reference(server):
    user = server.user()
    assert move(user.say(act("recall"))) == "request_reference"
    references = [user.book(name)["booking"]["reference"] for name in ("Lotus", "Nonna")]
    assert [notice["reference"] for notice in user.say(act("recall"))["notices"]] == references
    assert notices(server.user().say({"act": "reference", "text": references[0]})) == ["recall"]


def test_a_complaint_gets_an_apology_and_a_person(server):
    reply = server.user().say({"act": "smalltalk", "kind": "complaint"})
    assert notices(reply) == ["smalltalk", "contact"] and move(reply) == "offer_message"


def test_a_change_counts_the_stock_without_the_old_booking(serve):
    server = serve()
    reference = (user := server.user()).book("Basil", 3)["booking"]["reference"]
    for people, is_free in ((2, True), (4, False)):
        assert move(user.say(act("change"), inform("people", people))) == "offer"
        assert (move(user.say(YES)) == "book") == is_free
    assert server.sql("SELECT booking, quantity FROM holds") == [(reference, 2)]
