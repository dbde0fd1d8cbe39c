import random
from datetime import timedelta
from pathlib import Path

import pytest
from helpers import Eager, inform, make_domain
from rejoinder.agent import Agent, Conversation
from rejoinder.agent import acts as a
from rejoinder.agent.stages.non_task_acts import for_tracker
from rejoinder.nlu.consent.guard import Guard
from rejoinder.nlu.language import English

VALUES = {"name": "Golden Lotus", "cuisine": "Thai", "area": "Old Town", "parking": "no"}
OFFER = a.Offer(VALUES | {"people": 2, "time": "19:00"}, 3, "key")
BOOKING = {"name": "Golden Lotus", "detail": "K7Q2-M9XD"}


def replies(name):
    return Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()[1:]


def books(language, text, offer=OFFER):
    return a.Affirm() in language.parse(text, [offer])


def at_an_offer(language):
    conversation = Conversation(Agent(language.domain, Eager(), language))
    reply = conversation.send([inform("cuisine", "Thai"), inform("people", 2), inform("time", "7pm")])
    assert isinstance(reply.acts[-1], a.Offer)
    return conversation


def test_nothing_but_a_plain_yes_books(english):
    assert [text for text in replies("offer-no") if books(english("restaurants"), text)] == []
    assert [text for text in replies("offer-yes") if not books(english("restaurants"), text)] == [
        "nah yeah book it"
    ]


def test_nothing_but_a_plain_yes_cancels(restaurants):
    def cancels(text):
        return Guard(restaurants).answer(text, "cancel", about=BOOKING) == a.Affirm()

    assert list(filter(cancels, [*replies("cancel-no"), "yes, I'm still coming", "nice", "got it"])) == []
    assert all(map(cancels, replies("cancel-yes")))


@pytest.mark.parametrize(
    "text",
    """yes, one more person|yes at one|yes for lunch|yes, my mum is coming too|yes, Christmas eve|noted|ok brb
ok cannot make it|ok dnt book it|yeah sure, in your dreams|yes given they take dogs|got it|yes, no|yes at 2
yes for 7|yes, 7am|ok donr book it|yes and|book both|ok bye""".replace("\n", "|").split("|"),
)
def test_a_change_a_refusal_or_an_acknowledgement_does_not_book(english, text):
    conversation = at_an_offer(english("restaurants"))
    conversation.send(text)
    assert not conversation.state.is_booked


@pytest.mark.parametrize("seed", range(3))
def test_one_word_that_agreement_does_not_explain_is_enough_whatever_the_parser_hears(restaurants, seed):
    draw, guard = random.Random(seed), Guard(restaurants)
    others = "not never if unless three tomorrow later instead lunch maybe dnt wont cant ? 🙄 xqzt 3".split()
    for text in replies("offer-yes"):
        words = text.split()
        words.insert(draw.randint(0, len(words)), draw.choice(others[:-3] + others[-2:]))
        acts = guard.checked([a.Affirm()], changed := " ".join(words), [OFFER], is_alone=True)
        assert acts == [a.Unsure()] or ("?" in words and "?" not in text), changed


def test_the_offers_own_values_may_be_said_again(tmp_path):
    details = {"people": {"type": "number"}, "day": {"type": "date"}, "time": {"type": "time"}}
    domain = make_domain(
        tmp_path, "name,kind\nMaybe,x\nQuokka,y\n", {"name": {}, "kind": {}}, details=details
    )
    day, language = domain.spec.today() + timedelta(3), English(domain)
    values = {"people": 2, "day": day.isoformat(), "time": "19:30"}
    quokka, maybe = (a.Offer({"name": name} | values, 1, "") for name in ("Quokka", "Maybe"))
    assert books(language, f"yes, Quokka, for two on {day:%A} at 7:30pm", quokka)
    assert not books(language, f"yes, on {day + timedelta(1):%A}", quokka)
    assert not books(language, "yes at 7", quokka)
    assert books(language, "book Maybe", maybe) and not books(language, "yes, maybe", maybe)


@pytest.mark.parametrize(
    ("text", "is_booked"),
    [("yes, just the hotel", False), ("book the room", False), ("yes, book both", True), ("ok", True)],
)
def test_a_trip_is_booked_only_whole(english, text, is_booked):
    domain = english("travel").domain
    values = {
        name: cell for row in (0, len(domain.rows) - 1) for name, cell in domain.rows.values(row).items()
    }
    assert books(english("travel"), text, a.Offer(values, 1, "")) == is_booked
    assert not books(english("travel"), f"book {values[domain.tasks[1].name_column]}", a.Offer(values, 1, ""))


@pytest.mark.parametrize("weak", ["ok", "ok thanks", "cool", "sounds good", "👍"])
@pytest.mark.parametrize(
    "before", ["does it have parking?", "no I dont want to book, send me the link", "asdfgh", "help"]
)
def test_an_ok_counts_only_straight_after_the_question(english, before, weak):
    language = english("restaurants")
    assert isinstance(at_an_offer(language).send(weak).acts[-1], a.Book)
    conversation = at_an_offer(language)
    assert isinstance(conversation.send(before).acts[-1], a.Offer)
    conversation = Conversation(Agent(language.domain, Eager(), language), conversation.save())
    assert "unsure" in [notice.kind for notice in conversation.send(weak).notices]
    assert isinstance(conversation.send("yes").acts[-1], a.Book)


@pytest.mark.parametrize("text", ["never mind", "oh ok, forget it", "nvm"])
def test_never_mind_after_a_refused_value_keeps_the_rest(english, text):
    language = english("restaurants")
    conversation = Conversation(Agent(language.domain, Eager(), language))
    conversation.send("Thai for 4 people")
    assert "at most 12" in conversation.send("make it 40").text
    conversation.send(text)
    assert {wish.value for wish in conversation.state.constraints} == {"Thai", 4}


def test_dropping_a_search_claims_nothing_about_bookings(english):
    language = english("restaurants")
    reply = Conversation(Agent(language.domain, Eager(), language)).send("cancel my booking")
    assert [notice.kind for notice in reply.notices] == ["no_booking"] and "cancelled" not in reply.text
    conversation = at_an_offer(language)
    conversation.send("yes"), conversation.send("Greek")
    text = conversation.send("cancel my booking").text
    assert "does not undo any booking" in text and "cancelled" not in text


@pytest.mark.parametrize(
    ("text", "is_cancel"),
    [
        ("cancel my booking ETVZ-W6RG", True),
        ("hi, I need to cancel our table for 2 at 7pm", True),
        ("cancel the Paper Ladle Table", True),
        ("cancel the Thai, make it Greek", False),
        ("don't cancel my booking", False),
    ],
)
def test_saying_which_booking_to_cancel_starts_no_search(english, text, is_cancel):
    acts = english("restaurants").parse(text, [])
    assert (a.Cancel() in acts) == is_cancel
    assert not is_cancel or for_tracker(acts, is_booked=True) == []
