import json

import numpy as np
import pytest
from helpers import BISTRO, BISTRO_SLOTS, NO, YES, Chat, RandomPolicy, act, agent_for, inform, make_domain
from rejoinder.kb.errors import InputError

TWO = inform("people", 2)
PEOPLE = {"people": {"type": "number"}}


def test_a_booking_follows_a_yes_to_the_offer(bistro):
    chat = Chat(bistro)
    assert chat.say(inform("name", "lotus")) == {
        "act": "request", "slot": "people", "echo": {"name": "lotus"},
        "heard": [{"slot": "name", "value": "lotus", "op": "="}]
    }  # fmt: skip
    offer = chat.say(inform("people", "two"))
    assert offer["values"] == {
        "name": "Lotus", "cuisine": "Thai", "area": "North", "price": "$20", "opens": "6pm",
        "features": "wifi, terrace", "phone": "0101", "people": "two",
    }  # fmt: skip
    assert not chat.reply["done"]
    assert chat.say(YES) == offer | {"act": "book"}
    assert chat.reply["done"]
    assert chat.say(YES)["act"] == "reqmore"
    assert chat.say(act("request", "phone")) and chat.reply["acts"][0]["value"] == "0101"
    assert chat.say(NO)["act"] == "bye"


@pytest.mark.parametrize(
    "turn",
    [
        [],
        [act("thanks")],
        [YES, NO],
        [YES, inform("people", 3)],
        [YES, inform("people", 500)],
        [YES, inform("area", "South")],
        [YES, act("alternatives")],
        [YES, act("dontknow", "people")],
        [YES, act("browse")],
        [YES, act("restart")],
        [YES, act("prefer", "price", value="low")],
    ],
)
def test_anything_short_of_a_plain_yes_does_not_book(bistro, turn):
    chat = Chat(bistro)
    chat.say(inform("name", "Lotus"), TWO)
    assert chat.say(*turn)["act"] != "book"


def test_a_yes_that_only_repeats_the_offer_books(bistro):
    chat, cheapest = Chat(bistro), act("prefer", "price", value="low")
    offer = chat.say(cheapest, TWO)
    assert chat.say(YES, cheapest, inform("people", "two"))["values"] == offer["values"]
    assert chat.reply["done"]
    chat.say(inform("people", 3))
    assert chat.reply["notices"] == [{"kind": "booking_stands"}]


def test_a_question_with_a_no_is_about_the_row_on_offer(bistro):
    chat = Chat(bistro)
    offer = chat.say(inform("cuisine", "Italian"), TWO)
    chat.say(NO, act("request", "phone"))
    assert chat.reply["acts"][0]["value"] == offer["values"]["phone"]


@pytest.mark.parametrize("seed", range(5))
def test_no_questions_are_asked_once_nothing_can_match(bistro, seed):
    chat = Chat(bistro, RandomPolicy(seed))
    turns = [inform("cuisine", "French", button=True), NO, act("alternatives")]
    assert [chat.say(turn)["act"] for turn in turns] == ["nomatch"] * 3


def test_the_first_open_question_does_not_say_else(bistro):
    class AlwaysOpen:
        def act(self, observations, masks):
            return np.array([masks.shape[1] - 3])

    chat = Chat(bistro, AlwaysOpen())
    assert chat.say(act("hello")) == {"act": "reqmore", "opening": True}
    assert chat.reply["text"] == "Hello! What are you looking for?"
    assert "opening" not in chat.say(TWO)


def test_correcting_a_detail_keeps_the_row(bistro):
    chat = Chat(bistro)
    first = chat.say(inform("cuisine", "Thai"), TWO)["values"]
    assert chat.say(NO, inform("people", 3))["values"] == first | {"people": 3}
    assert chat.say(NO, inform("people", 30))["values"] == first | {"people": 3}
    assert "at most 8" in chat.reply["text"]


@pytest.mark.parametrize(
    ("earlier", "later", "both_hold"),
    [
        (("cuisine", "Thai"), ("cuisine", "Indian"), False),
        (("cuisine", "Thai"), ("cuisine", "thai", "!="), False),
        (("cuisine", "Thai", "!="), ("cuisine", "Thai"), False),
        (("cuisine", "Thai", "!="), ("cuisine", "Indian", "!="), True),
        (("cuisine", ["Thai", "Indian"]), ("cuisine", "Thai", "!="), True),
        (("price", 20, ">="), ("price", 30, "<="), True),
        (("price", 30, "<="), ("price", 20, "<"), False),
        (("price", 30, ">="), ("price", 20, "<="), False),
        (("price", 30, "<="), ("price", 35), False),
        (("features", "wifi"), ("features", "parking", "all"), True),
        (("features", "wifi"), ("features", "parking"), False),
    ],
)
def test_a_new_wish_replaces_an_old_one_only_if_they_compete(bistro, earlier, later, both_hold):
    chat = Chat(bistro)
    chat.say(inform(*earlier, confidence=0.99))
    chat.say(inform(*later, confidence=0.2))
    assert len(chat.held) == 1 + both_hold
    assert (later[0], (*later, "=")[2], later[1]) in chat.held


def test_the_runner_up_reading_returns_when_the_first_is_denied(bistro):
    chat = Chat(bistro)
    assert (
        chat.say(inform("cuisine", "Tie", confidence=0.6), inform("cuisine", "Thai", confidence=0.5))["value"]
        == "Tie"
    )
    chat.say(NO)
    assert chat.held == {("cuisine", "=", "Thai")}


@pytest.mark.parametrize("grounds", [[YES], [inform("cuisine", "ethiopian")]])
def test_nothing_matches_only_once_the_user_stands_by_the_wish(bistro, grounds):
    chat = Chat(bistro)
    twice = [inform("cuisine", "Ethiopian", confidence=1.0)] * 2
    assert chat.say(*twice, inform("area", "North")) == {
        "act": "confirm",
        "slot": "cuisine",
        "value": "Ethiopian",
        "op": "=",
    }
    nomatch = chat.say(*grounds)
    assert [c["slot"] for c in nomatch["constraints"]] == ["cuisine"]
    assert {row["name"] for row in nomatch["alternatives"]} == {"Lotus", "Siam Garden", "Roma"}
    assert not chat.reply["done"]
    chat.say(act("pick", index=2))
    assert chat.say(TWO)["values"]["name"] == nomatch["alternatives"][1]["name"]
    assert chat.say(YES)["act"] == "book"


def test_the_nearest_rows_to_a_bound_come_first(bistro):
    nomatch = Chat(bistro).say(inform("price", 10, "<", button=True))
    assert [row["price"] for row in nomatch["alternatives"]] == ["$15", "$20", "$22"]


def test_an_early_question_is_answered_with_the_first_offer(bistro):
    chat = Chat(bistro)
    chat.say(inform("name", "Siam Garden"), act("request", "phone"))
    assert len(chat.reply["acts"]) == 1
    assert chat.say(TWO)["act"] == "offer"
    assert chat.reply["acts"][0] == {"act": "inform", "slot": "phone", "value": None}
    assert "None" not in chat.reply["text"]


def test_alternatives_go_through_every_match_once_then_start_over(restaurants):
    chat = Chat(restaurants)
    offer = chat.say(inform("cuisine", "Thai"), TWO, inform("time", "7pm"))
    keys = [offer["key"]] + [chat.say(act("alternatives"))["key"] for _ in range(offer["matches"] - 1)]
    assert len(set(keys)) == offer["matches"] > 50
    assert chat.say(NO) == offer | {"again": True}


def test_browsing_pages_through_the_matches(bistro):
    chat = Chat(bistro)
    first, second = chat.say(act("browse"), TWO)["rows"], chat.say(act("browse"))["rows"]
    assert (len(first), len({row["name"] for row in first + second})) == (5, 7)
    assert chat.say(act("pick", index=2))["values"]["name"] == second[1]["name"]
    assert chat.say(act("pick", index=4))["act"] == "results"


def test_withdrawing_restarting_and_leaving(bistro):
    chat = Chat(bistro)
    chat.say(inform("cuisine", "Thai"), inform("area", "South"), TWO)
    assert chat.say(act("dontcare", "area"))["matches"] == 3
    chat.say(act("restart"), inform("area", "North"))
    assert chat.held == {("area", "=", "North")}
    assert chat.say(act("bye")) == {"act": "bye"}
    assert chat.reply["done"]


def test_a_refused_row_is_not_offered_again(bistro):
    chat = Chat(bistro, book=lambda booking: "refused")
    first = chat.say(inform("cuisine", "Italian", button=True), TWO)
    second = chat.say(YES)
    assert (second["act"], second["matches"]) == ("offer", 1)
    assert second["key"] != first["key"]
    assert "could not be booked" in chat.reply["text"]
    assert chat.say(YES)["after_refusal"]
    assert chat.say(inform("people", 1))["matches"] == 2  # a smaller party may be taken


def test_a_booking_of_unknown_result_is_not_called_booked(bistro):
    chat = Chat(bistro, book=lambda booking: "unknown")
    chat.say(TWO)
    assert chat.say(YES)["act"] == "bye"
    assert chat.reply["notices"] == [{"kind": "booking_unknown"}]


def test_a_turn_is_pure_and_a_booking_can_be_settled_in_another_process(bistro):
    agent = agent_for(bistro)
    offered, _ = agent.turn(agent.start(), [TWO])
    before = offered.to_json()
    waiting, reply = agent.turn(offered, [YES])
    assert offered.to_json() == before
    with pytest.raises(InputError, match="settle"):
        agent.turn(waiting, [YES])
    _, booked = agent.settle(agent.resume(json.loads(json.dumps(waiting.to_json()))), "done")
    assert booked.acts == (reply.booking,)


def test_a_policy_cannot_get_round_the_mask(bistro):
    class AlwaysNoMatch:
        def act(self, observations, masks):
            return np.array([masks.shape[1] - 4])

    assert Chat(bistro, AlwaysNoMatch()).say(inform("cuisine", "Thai"))["act"] != "nomatch"


@pytest.mark.parametrize("change", [("$20", "$90"), ("Lotus", "Lily")])
def test_a_yes_does_not_book_a_row_that_has_changed_since_the_offer(tmp_path, change):
    chat = Chat(make_domain(tmp_path / "old", BISTRO, BISTRO_SLOTS, details=PEOPLE, key="name"))
    chat.say(inform("cuisine", "Thai"), inform("opens", "6pm"), inform("area", "North"), TWO)
    changed = make_domain(tmp_path / "new", BISTRO.replace(*change), BISTRO_SLOTS, details=PEOPLE, key="name")
    offer = Chat(changed, saved=chat.conversation.save()).say(YES)
    assert offer["act"] == "offer"
    assert change[1] in offer["values"].values()


def test_a_conversation_survives_a_change_of_slots(bistro, tmp_path):
    chat = Chat(bistro)
    chat.say(inform("cuisine", "Thai"), inform("area", "North"), TWO)
    slots = {name: slot for name, slot in BISTRO_SLOTS.items() if name != "area"}
    later = Chat(
        make_domain(tmp_path, BISTRO, slots, details=PEOPLE | {"guest": {}}), saved=chat.conversation.save()
    )
    assert later.say(YES)["slot"] == "guest"
    assert later.held == {("cuisine", "=", "Thai"), ("people", "=", 2)}


def test_a_hidden_column_reaches_no_user(tmp_path):
    chat = Chat(make_domain(tmp_path, BISTRO, BISTRO_SLOTS | {"phone": {"use": "hidden"}}))
    assert "phone" not in chat.say()["values"]
    with pytest.raises(InputError, match="no slot 'phone'"):
        chat.say(act("request", "phone"))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"act": "infrom"}, "did you mean 'inform'"),
        ({"act": "inform", "slot": "area"}, "missing required field `value`"),
        (inform("are", "North"), "did you mean 'area'"),
        (inform("area", "North", "~"), "op"),
        (inform("area", None), "value"),
        (inform("area", "North", confidence=2), "confidence"),
        (inform("area", "x" * 3000), "at most"),
        (inform("price", float("nan")), "finite"),
        (inform("area", "North", task="other"), "no task"),
        (act("pick", index=0), "index"),
        (act("prefer", "area", value="low"), "cannot be compared"),
        ("affirm", "not an act"),
    ],
)
def test_a_bad_act_is_named_and_changes_nothing(bistro, bad, cause):
    chat = Chat(bistro)
    chat.say(inform("cuisine", "Thai"))
    before = chat.conversation.save()
    with pytest.raises(InputError, match=cause):
        chat.say(inform("cuisine", "Indian"), bad)
    assert chat.conversation.save() == before


def test_a_long_conversation_stays_within_its_record(bistro):
    chat = Chat(bistro)
    for number in range(400):
        chat.say(inform("name", f"place {number}"))
    assert chat.say(inform("name", "Roma"), TWO)["values"]["name"] == "Roma"
    with pytest.raises(InputError, match="at most 192 wishes"):
        for number in range(400):
            chat.say(inform("cuisine", f"food {number}", "!="))
    assert chat.say(YES)["act"] == "book"


def test_a_table_of_a_hundred_columns(tmp_path):
    rows = [{f"c{column}": f"v{(row + column) % 7}" for column in range(100)} for row in range(7)]
    chat = Chat(make_domain(tmp_path, rows, {name: {} for name in rows[0]}))
    assert chat.say(*(inform(slot, value) for slot, value in rows[3].items()))["values"] == rows[3]


@pytest.mark.parametrize("saved", [{}, "text", {"format": 2}])
def test_a_damaged_state_is_refused(bistro, saved):
    with pytest.raises(InputError, match="not a saved conversation"):
        Chat(bistro, saved=saved)
