"""That echoes, questions and offers read as a person's would."""

import pytest
from helpers import make_domain
from rejoinder.agent import acts as a
from rejoinder.agent.replies import History
from rejoinder.kb.constraints import Constraint
from rejoinder.kb.search import find
from rejoinder.nlu.language import English

TABLE = """\
room,option1 value,transport,quiet,sea view,area,status,date,price per night,booking id,image,notes
Puffin,Small,bus,yes,yes,terrace,open,2040-03-02,85,A1,https://example.com/a.jpg,Repainted last spring
Curlew,Large,train,no,no,Soho,held,2040-03-03,95,A2,https://example.com/b.jpg,Up two flights of stairs
"""
SLOTS = {name: {} for name in ("room", "option1 value", "transport", "area", "status")}
SLOTS |= {"quiet": {"type": "yes/no"}, "sea view": {"type": "yes/no"}, "date": {"type": "date"}}
SLOTS |= {"price per night": {"type": "number", "unit": "£"}}
SLOTS |= {name: {"use": "show"} for name in ("booking id", "image", "notes")}
DETAILS = {"people": {"type": "number"}, "time": {"type": "time"}, "allergies": {}}


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    return English(make_domain(tmp_path_factory.mktemp("rooms"), TABLE, SLOTS, details=DETAILS))


@pytest.mark.parametrize(
    ("wishes", "expected"),
    [
        ([("transport", "bus")], "a room by bus"),
        ([("people", 5), ("quiet", "yes")], "a quiet room for five"),
        ([("room", "Puffin"), ("quiet", "yes")], "Puffin (quiet)"),
        ([("quiet", "no")], "a room that is not quiet"),
        ([("sea view", "yes"), ("area", "terrace")], "a room on the terrace with a sea view"),
        ([("price per night", 90, "<")], "a room costing under £90 per night"),
        (
            [("date", "2040-03-02"), ("area", "Soho", "!=")],
            "a room that is not in Soho on Friday 2 March 2040",
        ),
    ],
)
def test_what_was_heard_is_one_noun_phrase(rooms, wishes, expected):
    heard = tuple(Constraint(*wish) for wish in wishes)
    assert rooms.say([a.Request("time", {}, heard)]) == f"Lovely, {expected}. What time?"


def test_today_is_said_as_such(rooms):
    heard = (Constraint("date", str(rooms.domain.spec.today())), Constraint("people", 4))
    assert "a room for four today." in rooms.say([a.ReqMore(heard)])
    assert "for four tonight at 19:30." in rooms.say([a.ReqMore((*heard, Constraint("time", "19:30")))])


@pytest.mark.parametrize(
    ("slot", "expected"),
    [
        ("option1 value", "Would you like Large or Small?"),
        ("transport", "Which transport: bus or train?"),
        ("quiet", "Should it be quiet, or don't you mind?"),
        ("allergies", "Any allergies?"),
    ],
)
def test_a_question_suits_its_slot(rooms, slot, expected):
    assert rooms.say([a.Request(slot, {})]) == expected


@pytest.mark.parametrize("wishes", [None, (Constraint("sea view", "no"),)])
def test_an_offer_has_what_was_asked_for_the_price_and_the_day_but_no_bookkeeping(rooms, wishes):
    (row,) = find(rooms.domain, [Constraint("room", "Curlew")])
    text = rooms.say([a.Offer(row | {"people": 3}, 2, "key")], (), History(wishes=wishes))
    assert all(fact in text for fact in ("Curlew", "no sea view", "£95", "3 March 2040", "for 3 people"))
    assert not any(noise in text for noise in ("held", "A2", "https", "stairs"))
    assert wishes is None or text.count(", ") == 5
