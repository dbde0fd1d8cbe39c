"""Kinds of message that customers type, on Monday 4 January 2027. The sentences are model-written."""

from datetime import datetime

import pytest
from helpers import make_domain
from rejoinder.agent import Agent, Conversation
from rejoinder.agent import acts as a
from rejoinder.kb.constraints import Constraint
from rejoinder.kb.spec.schema import clock_at
from rejoinder.nlu.language import English
from rejoinder.policies.rule import RulePolicy
from tables import brief

PLACES = """\
name,cuisine,area,price,features,parking
Cliff Top,French,West,45,"terrace, wifi",yes
Sakura,Japanese,North,30,"wifi, vegan options",no
Da Pino,Italian,West,22,"terrace, live music",yes
Baan,Thai,South,18,wifi,no
El Faro,Spanish,East,26,terrace,yes
Lantern,Chinese,North,20,vegan options,no
"""
ROOMS = """\
room,kind,host,price
Loft,Entire home/apt,Anna,90
Attic,Private room,Ben,50
Bunk,Shared room,Cleo,20
"""
OFFER = a.Offer(
    {"name": "Baan", "cuisine": "Thai", "people": 2, "day": "2027-03-12", "time": "19:00"}, 3, "key"
)
LIST = a.Results(({"name": "Baan", "price": 18}, {"name": "Sakura", "price": 30}), 2)


@pytest.fixture(autouse=True)
def monday():
    with clock_at(datetime(2027, 1, 4, 10)):
        yield


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    slots = {"name": {}, "cuisine": {}, "area": {}, "price": {"type": "number", "unit": "£"}}
    slots |= {"features": {"type": "list"}, "parking": {"type": "yes/no"}}
    details = {
        "people": {"type": "number"},
        "day": {"type": "date"},
        "time": {"type": "time"},
        "guest name": {},
    }
    return English(make_domain(tmp_path_factory.mktemp("places"), PLACES, slots, details=details))


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    slots = {"room": {}, "kind": {}, "host": {}, "price": {"type": "number"}}
    details = {"check out": {"type": "date"}, "check in": {"type": "date"}, "guests": {"type": "number"}}
    details |= {"first name": {}, "last name": {}}
    folder = tmp_path_factory.mktemp("rooms")
    return English(make_domain(folder, ROOMS, slots, details=details, name_column="room"))


def heard(language, text, move=None, **held):
    context = [a.Request(move, {}) if isinstance(move, str) else move] if move else []
    wishes = [Constraint(slot.replace("_", " "), value) for slot, value in held.items()]
    return "; ".join(map(brief, a.user_acts(language.parse(text, context, True, wishes))))


@pytest.mark.parametrize(
    ("text", "move", "expected"),
    [
        ("table for 4 tonight", None, "people = 4; day = 2027-01-04"),
        ("table for two tomorrow please", None, "people = 2; day = 2027-01-05"),
        ("table for 4 this evening", None, "people = 4; day = 2027-01-04"),
        ("table for 4 Friday at 7pm", None, "people = 4; day = 2027-01-08; time = 19:00"),
        ("thai for 3 @ 7", None, "cuisine = Thai; people = 3; time = 19:00"),
        ("party of 14 on jan 22", None, "people = 14; day = 2027-01-22"),
        ("tmrw", "day", "day = 2027-01-05"),
        ("Thursday of next week", "day", "day = 2027-01-14"),
        ("a week on Friday", "day", "day = 2027-01-15"),
        ("Christmas Eve", "day", "day = 2027-12-24"),
        ("Friday 13 March", "day", "ambiguous day,day"),
        ("any day but Friday", "day", "day != 2027-01-08"),
        ("in the morning at 7", "time", "time = 07:00"),
        ("19h30", "time", "time = 19:30"),
        ("eightish", "time", "time = 20:00"),
        ("make it the 13th", OFFER, "day = 2027-03-13"),
        ("an hour later", OFFER, "time = 20:00"),
        ("one more person", OFFER, "people = 3"),
        ("no 8pm", OFFER, "deny; time = 20:00"),
        ("no 5 people", OFFER, "deny; people = 5"),
        ("me and my 3 kids", "people", "people = 4"),
        ("two couples", "people", "people = 4"),
        ("a group of 6, one's in a wheelchair", "people", "people = 6"),
        ("5 people at 6pm", "people", "people = 5; time = 18:00"),
        ("Sarah West", "guest name", "guest name = Sarah West"),
        ("Paul French", "guest name", "guest name = Paul French"),
        ("Nguyen Van An", "guest name", "guest name = Nguyen Van An"),
        ("I'm April Lindqvist", None, "guest name = April Lindqvist"),
        ("my name is spelt Anne Leigh", "guest name", "guest name = Anne Leigh"),
        ("she loves sushi", None, "cuisine = Japanese"),
        ("pizza place", None, "cuisine = Italian"),
        ("Ethiopian food", None, "cuisine = Ethiopian"),
        ("do you speak spanish?", None, "ask do you speak spanish?"),
        ("does Cliff Top have parking?", OFFER, "request parking Cliff Top"),
        ("how much is the second one?", LIST, "request price Sakura"),
        ("not the first one", LIST, "name != Baan"),
        ("the 30 one", LIST, "pick 2"),
        ("ok go with that one", OFFER, "affirm"),
        ("are you a real person?", None, "smalltalk bot"),
        ("tell me a joke", "day", "smalltalk joke"),
        ("anywhere really", "area", "dontcare area"),
        ("the food was cold and we waited 2 hours", None, "smalltalk complaint"),
        ("cancel the 9am one", None, "time = 09:00; cancel"),
        ("what did I book?", None, "recall"),
    ],
)
def test_what_customers_type_to_a_restaurant(places, text, move, expected):
    assert heard(places, text, move) == expected


def test_an_umbrella_word_means_several_values(places):
    (wish,) = places.parse("Asian food", [])
    assert set(wish.value) == {"Japanese", "Thai", "Chinese"}


@pytest.mark.parametrize(
    ("text", "move", "expected"),
    [
        ("March 10-14", "check in", "check in = 2027-03-10; check out = 2027-03-14"),
        ("from 12th to 15th February", None, "check in = 2027-02-12; check out = 2027-02-15"),
        ("whole flat", "kind", "kind = Entire home/apt"),
        ("Hi I'm Anna, I need a room", None, "hello; first name = Anna"),
        ("Mary Jane Cole", "first name", "first name = Mary Jane; last name = Cole"),
        ("what happens if I only stay 2 nights?", None, "ask what happens if I only stay 2 nights?"),
    ],
)
def test_what_customers_type_to_a_guest_house(rooms, text, move, expected):
    assert heard(rooms, text, move) == expected


def test_a_check_out_follows_its_check_in(rooms):
    assert heard(rooms, "monday", "check out", check_in="2027-01-08") == "check out = 2027-01-11"


def test_relative_words_count_from_what_the_conversation_holds(places):
    conversation = Conversation(Agent(places.domain, RulePolicy(), places))
    conversation.send("table for 2 on 12 March at 7pm")
    conversation.send("actually an hour later")
    assert Constraint("time", "20:00") in conversation.state.constraints


def test_a_wish_at_the_end_of_a_long_message_is_heard(places):
    text = "Sorry for the long message, it has been quite a week. " * 12 + "We would like Italian food."
    assert "cuisine = Italian" in heard(places, text)


def test_an_owners_example_teaches_what_the_parser_gets_wrong(tmp_path):
    slots, table = {"name": {}, "kind": {}, "shelf": {}}, "name,kind,shelf\nx,soft,upper\ny,hard,lower\n"
    assert "shelf =" not in heard(English(make_domain(tmp_path, table, slots)), "stick it up the duff")
    language = {"language": {"examples": ["put it up the [duff](shelf)"]}}
    taught = English(make_domain(tmp_path, table, slots, language))
    assert "shelf =" in heard(taught, "stick it up the duff")
    assert heard(taught, "a soft one") == "kind = soft"
