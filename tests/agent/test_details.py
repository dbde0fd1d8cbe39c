"""Details of a kind: what each takes, by acts and by text, and the wording of a booking as a request."""

from datetime import timedelta

import pytest
from helpers import BISTRO, BISTRO_SLOTS, YES, Eager, inform, make_domain
from rejoinder.agent import Agent, Conversation
from rejoinder.agent.acts import Request
from rejoinder.agent.shorthand import briefly
from rejoinder.kb.errors import InputError
from rejoinder.nlu.language import English
from rejoinder.nlu.nlg.templates import usual_templates
from rejoinder.server.runs.buttons import Buttons
from rejoinder.simulator.goals.sampling import GoalMaker

DETAILS = {
    "guests": {"type": "number", "max": 8},
    "day": {"type": "date"},
    "customerName": {},
    "e_mail": {},
    "contact": {"kind": "phone"},
}
GOOD = {"guests": 2, "day": "2090-05-04", "customerName": "Zoë O'Neil", "e_mail": "z@example.org"}
GOOD |= {"contact": "020 7946 0321"}


@pytest.fixture(scope="module")
def agent(tmp_path_factory, model):
    top = {"language": {"booking": "request"}}
    domain = make_domain(tmp_path_factory.mktemp("details"), BISTRO, BISTRO_SLOTS, top, details=DETAILS)
    return Agent(domain, Eager(), English(domain, model))


def held(conversation):
    return {wish.slot: wish.value for wish in conversation.state.constraints}


@pytest.mark.parametrize(
    ("slot", "values"),
    [
        ("guests", [0, -1, 2.5, 9, "lots"]),
        ("day", ["2020-01-01", "31 February 2090", "soon"]),
        ("customerName", ["12345", "z@example.org", "...", "x" * 101, "http://example.org"]),
        ("e_mail", ["zoe", "zoe@example", "zoe@@example.org", "zoe @example.org", "zoe@example..org"]),
        ("contact", ["123", "call me", "0000000", "+44 20", "+999 123 4567", "2030-12-24", "1" + "2" * 15]),
    ],
)
def test_a_refused_value_leaves_the_good_one(agent, slot, values):
    for value in values:
        conversation = Conversation(agent)
        assert "unusable_detail" in [
            notice.kind for notice in conversation.send([inform(slot, value)]).notices
        ]
        assert held(conversation) == {}
        conversation.send([inform(*pair) for pair in GOOD.items()])
        reply = conversation.send([YES, inform(slot, value)])
        assert (reply.notices[0].kind, reply.done, held(conversation)) == ("unusable_detail", False, GOOD)


def test_today_is_not_past_and_a_birthday_may_be(tmp_path):
    details = {"day": {"type": "date"}, "date_of_birth": {"type": "date"}}
    domain = make_domain(tmp_path, BISTRO, BISTRO_SLOTS, {"timezone": "Pacific/Kiritimati"}, details=details)
    conversation, today = Conversation(Agent(domain, Eager(), English(domain))), domain.spec.today()
    conversation.send([inform("day", str(today)), inform("date_of_birth", "1990-01-13")])
    conversation.send([inform("day", str(today - timedelta(1)))])
    assert held(conversation) == {"day": str(today), "date_of_birth": "1990-01-13"}


@pytest.mark.parametrize(
    ("asked", "text", "heard"),
    [
        (
            None,
            "Thai for 2, my email is a.b@example.org",
            "cuisine = Thai; guests = 2; e_mail = a.b@example.org",
        ),
        (None, "Thai please, call me on +44 20 7946 0321.", "cuisine = Thai; contact = +44 20 7946 0321"),
        (None, "my phone is 123 and my email is zoe@example", "contact = 123; e_mail = zoe@example"),
        (None, "(202) 555-0178 4 people", "contact = (202) 555-0178; guests = 4"),
        (None, "2 people on 2090-05-04", "guests = 2; day = 2090-05-04"),
        ("e_mail", "zoe dot neil at example dot org", "e_mail = zoe.neil@example.org"),
        ("e_mail", "it's z@example.org, not y@example.org", "e_mail = z@example.org"),
        ("contact", "5550142", "contact = 5550142"),
        ("contact", "make it 4 people", "guests = 4"),
        ("customerName", "Li Wei, li@example.org", "customerName = Li Wei; e_mail = li@example.org"),
    ],
)
def test_contact_details_are_read_in_any_turn(agent, asked, text, heard):
    assert "; ".join(map(briefly, agent.parse(text, [Request(asked, {})] if asked else []))) == heard


def test_simulated_users_give_valid_details(tmp_path):
    details = DETAILS | {"mobile": {"country": "IN"}}
    domain = make_domain(tmp_path, BISTRO, BISTRO_SLOTS, details=details)
    maker = GoalMaker(domain, 0)
    given = [wish for _ in range(50) for wish in maker.goal().constraints if wish.slot in details]
    assert len(given) == 50 * len(details) and all(map(domain.is_usable_detail, given))


@pytest.mark.parametrize(
    ("detail", "message"),
    [
        ({"kind": "email", "type": "number"}, "type: text"),
        ({"kind": "phone", "country": "UK"}, "such as GB"),
        ({"past": True}, "only a date"),
    ],
)
def test_a_setting_that_cannot_apply_is_an_error(tmp_path, detail, message):
    with pytest.raises(InputError, match=message):
        make_domain(tmp_path, BISTRO, BISTRO_SLOTS, details={"x": detail})


def test_a_request_is_never_called_a_booking(agent):
    sentences = usual_templates() | usual_templates("request")
    assert [text for texts in sentences.values() for text in texts if "book" in text.lower()] == []
    conversation = Conversation(agent)
    conversation.send([inform("cuisine", "Thai"), *(inform(*pair) for pair in GOOD.items())])
    assert Buttons(agent.language).after(conversation.state)[0]["title"] == "Send the request"
    assert "not confirmed yet" in conversation.send("yes, send the request").text
