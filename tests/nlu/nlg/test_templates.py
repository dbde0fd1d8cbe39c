import random
import re
from collections import Counter

import pytest
from helpers import BISTRO, BISTRO_SLOTS, RandomPolicy, make_domain, random_domain, random_rows, random_turn
from rejoinder.agent import Agent, Conversation
from rejoinder.agent import acts as a
from rejoinder.kb.constraints import Constraint
from rejoinder.kb.errors import InputError
from rejoinder.nlu.language import English
from rejoinder.policies.rule import RulePolicy


@pytest.mark.parametrize(
    ("table", "wish", "expected"),
    [
        ("restaurants", Constraint("price", 30, "<="), "at most $30"),
        ("restaurants", Constraint("people", 1), "for 1 person"),
        ("restaurants", Constraint("features", "wifi", "!="), "without wifi"),
        ("restaurants", Constraint("parking", "no"), "no parking"),
        ("cars", Constraint("asking_price", 600000, "<"), "under ₹600,000"),
        ("cars", Constraint("name", "Honda", "contains"), "“Honda” in the name"),
        ("flights", Constraint("date", "2040-03-02"), "on Friday 2 March 2040"),
        ("flights", Constraint("departure_time", "19:00", ">"), "leaving after 19:00"),
    ],
)
def test_wishes_in_words(english, table, wish, expected):
    assert english(table).wish(wish) == expected


@pytest.mark.parametrize("seed", range(3))
def test_no_reply_has_a_placeholder_or_none_and_no_sentence_comes_three_turns_running(tmp_path, seed):
    draw = random.Random(seed)
    domain = random_domain(tmp_path, random_rows(draw, 12))
    conversation, recent = Conversation(Agent(domain, RandomPolicy(seed), English(domain))), []
    asides = [{"act": name} for name in ("help", "human", "unsure", "unclear", "repeat", "cancel")]
    asides += [{"act": "options", "slot": slot} for slot in domain.names]
    asides += [{"act": "compare", "slot": "size", "value": "low"}, {"act": "unsearchable", "text": "x"}]
    for _ in range(600):
        text = conversation.send([draw.choice(asides)] if draw.random() < 0.3 else random_turn(draw)).text
        assert text and not re.search(r"None|[{}]|\(\)| [,.?]", text), text
        recent = [*recent[-2:], text]
        assert Counter(recent)[text] < 3, text


def test_rival_readings_are_checked_as_other_acts_are(bistro):
    conversation = Conversation(Agent(bistro, RulePolicy(), English(bistro)))
    readings = [{"act": "inform", "slot": slot, "value": "x"} for slot in ("food", "area", "colour")]
    assert "the area" in conversation.send([{"act": "ambiguous", "text": "x", "readings": readings[:2]}]).text
    with pytest.raises(InputError, match="no slot 'colour'"):
        conversation.send([{"act": "ambiguous", "text": "x", "readings": readings[1:]}])


def test_when_stuck_it_says_what_it_has_and_gives_examples(english):
    language = english("restaurants")
    conversation = Conversation(Agent(language.domain, RulePolicy(), language))
    conversation.send("Thai please")
    texts = [conversation.send("asdf qwerty").text for _ in range(5)]
    assert "Thai" not in texts[0] and all("Thai" in text and "“" in text for text in texts[1:])
    assert max(Counter(sentence for text in texts for sentence in re.split(r"(?<=[.?]) ", text)).values()) < 3


def test_the_owners_wording_takes_the_place_of_ours_and_users_braces_stay_text(tmp_path):
    wording = {"confirm": ["{wish}, aye?", "{wish}, really?"], "ask": "Name your {label}."}
    language = English(make_domain(tmp_path, BISTRO, BISTRO_SLOTS, {"language": {"wording": wording}}))
    assert language.say([a.Confirm("cuisine", "{label}", "=")]) == "{label}, aye?"
    assert language.say([a.Request("area", {})]) == "Name your area."


@pytest.mark.parametrize(
    ("wording", "cause"),
    [
        ({"confrim": "x"}, "did you mean 'confirm'"),
        ({"confirm": "{value}?"}, "takes {wish}"),
        ({"confirm": "{wish.__class__}"}, "takes {wish}"),
        ({"confirm": "{wish"}, "braces"),
        ({"hello": []}, "no placeholders"),
    ],
)
def test_wording_that_would_show_a_placeholder_is_refused(tmp_path, wording, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        English(make_domain(tmp_path, BISTRO, BISTRO_SLOTS, {"language": {"wording": wording}}))
