from typing import get_args

import pytest
from helpers import YES, act, inform, make_domain
from rejoinder.agent import Agent, Conversation, MemoryStore
from rejoinder.agent import acts as a
from rejoinder.nlu.language import English
from rejoinder.policies.rule import RulePolicy
from trips import holiday


@pytest.fixture
def talk(bistro):
    return Conversation(Agent(bistro, RulePolicy(), English(bistro)))


def offered(talk):
    return talk.send([inform("name", "Lotus", button=True), inform("people", 2, button=True)])


def kinds(reply):
    return [notice.kind for notice in reply.notices]


@pytest.mark.parametrize("kind", get_args(a.TalkKind))
def test_after_small_talk_the_question_stands(talk, kind):
    offer, reply = offered(talk), talk.send([a.SmallTalk(kind)])
    assert reply.acts == offer.acts[-1:] and kinds(reply) == ["smalltalk", *["human"] * (kind == "complaint")]


@pytest.mark.parametrize("asked", [a.Recall(), a.Reference("AB12")])
def test_it_recalls_only_what_was_booked(talk, asked):
    offered(talk)
    assert kinds(talk.send([asked])) == ["nothing_booked"]
    talk.send([YES])
    assert "Lotus" in talk.send([asked]).text
    talk.send([inform("name", "Nonna")])
    assert "earlier booking stands" in talk.send([asked]).text


def test_a_change_alters_a_search_and_never_a_booking(talk):
    change = [act("change"), inform("people", 3, button=True)]
    assert kinds(talk.send(change)) == ["nothing_to_change"] and not talk.state.constraints
    offered(talk)
    reply = talk.send(change)
    assert not reply.notices and int(reply.acts[-1].values["people"]) == 3
    talk.send([YES])
    assert kinds(talk.send(change)) == ["cannot_change"] and talk.state.is_booked


def test_a_question_about_another_row_changes_nothing(talk):
    offer, reply = offered(talk), talk.send([a.Question("area", about="nonna"), YES])
    assert reply.acts == offer.acts[-1:] and kinds(reply) == ["cell"]
    assert "Nonna" in reply.text and reply.notices[0].row["area"] in reply.text
    assert kinds(talk.send([a.Question("area", about="Nowhere")])) == ["unknown_row"]


def test_a_task_that_is_not_optional_cannot_be_skipped(tmp_path):
    travel = holiday(tmp_path)
    reply = Conversation(Agent(travel, RulePolicy(), English(travel))).send([a.Skip(task="hotel")])
    assert kinds(reply) == ["booked_together"] and "together" in reply.text


def test_it_recalls_a_booking_that_took_the_last_of_the_stock(tmp_path):
    domain = make_domain(tmp_path, "name,area\nLotus,north\nNonna,south\n", {"name": {}, "area": {}}, stock=1)
    talk = Conversation(agent := Agent(domain, RulePolicy(), English(domain)), store=MemoryStore(agent))
    talk.send([inform("name", "Lotus", button=True)]), talk.send([YES])
    assert "Lotus" in talk.send([a.Recall()]).text
    assert "booking" in talk.send([a.Recall()]).text
