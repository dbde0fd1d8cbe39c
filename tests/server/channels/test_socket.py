import json
import random

import numpy as np
import pytest
from helpers import NO, YES, act, inform
from rejoinder.server.dialogue.session import conversation_id
from rejoinder.training import load
from serving import move, notices

THAI = inform("cuisine", "Thai", button=True)


def test_a_booking_is_stored_with_its_reference_before_the_reply(server):
    user = server.user()
    assert user.history == []
    reply = user.book("Lotus", 4)
    reference = reply["booking"]["reference"]
    assert (move(reply), reply["done"]) == ("book", True) and reference in reply["text"]
    stored = server.sql("SELECT status, title, quantity FROM bookings WHERE reference = :r", r=reference)
    assert stored == [("done", "Lotus", 4)]


def test_an_id_sent_again_gets_the_same_reply_and_changes_nothing(server):
    user = server.user()
    user.offered()
    first = user.say(YES, id="yes")
    assert user.say(YES, id="yes") == first == server.user(user.token).say(act("restart"), id="yes")
    assert user.say(THAI, id=1)["turn"] == 4 and user.say(THAI, id="1")["turn"] == 5
    mine = conversation_id("socket", user.token)
    assert server.sql("SELECT count(*) FROM bookings WHERE conversation = :c", c=mine) == [(1,)]


def test_a_token_resumes_the_history_and_the_state(server):
    user = server.user()
    first, second = user.send(text="thai"), user.say(inform("people", 2), act("browse"), label="Two")
    again = server.user(user.token)
    assert [(entry["speaker"], entry["text"]) for entry in again.history] == [
        ("user", "thai"),
        ("agent", first["text"]),
        ("user", "Two"),
        ("agent", second["text"]),
    ]
    assert again.say(act("pick", index=1))["acts"][-1]["values"]["cuisine"] == "Thai"


def test_new_starts_over_and_an_answer_to_an_old_question_is_refused(server):
    user = server.user()
    user.offered()
    assert user.send(acts=[YES], after=1)["code"] == "moved_on"
    assert move(user.say(YES, new=True, after=2)) != "book"


def test_a_rating_is_kept_after_the_end(server):
    user = server.user()
    assert user.say(act("bye"))["done"]
    assert server.user(user.token).send(id="r", rating=4) == {"type": "rated", "id": "r", "rating": 4}
    mine = conversation_id("socket", user.token)
    assert server.sql("SELECT status, rating FROM conversations WHERE id = :c", c=mine) == [("closed", 4)]


def test_a_turn_logs_what_the_policy_saw_and_did(server, shop):
    user, agent = server.user(), load(shop).agent
    user.say(inform("people", 2))
    query = "SELECT observation, mask, action, probability, reward, policy, features FROM turns, runs"
    [(observation, mask, action, *rest, features)] = server.sql(
        f"{query} WHERE run = runs.id AND conversation = :c", c=conversation_id("socket", user.token)
    )
    observation, mask = np.frombuffer(observation, "<f4"), np.frombuffer(mask, bool)
    features = json.loads(features)
    assert len(observation) == features["dialogue_facts"] + features["slot_facts"] * len(features["slots"])
    assert mask.sum() > 1 and len(mask) == len(features["moves"])
    assert agent.policy.act(observation[None], mask[None])[0] == action
    assert rest == [1, -1, "dqn"]


def test_a_user_cancels_only_after_saying_yes_and_can_choose_which_booking(server):
    user = server.user()
    older, newer = (user.book(name)["booking"]["reference"] for name in ("Lotus", "Nonna"))

    def statuses():
        return [
            server.sql("SELECT status FROM bookings WHERE reference = :r", r=r)[0][0] for r in (older, newer)
        ]

    (asked,) = user.say(act("cancel"))["acts"]
    assert (asked["act"], asked["reference"], asked["title"]) == ("confirm_cancel", newer, "Nonna")
    assert user.say(act("cancel"))["acts"][0]["reference"] == newer  # saying it twice is no yes
    assert user.say(NO)["acts"][0]["reference"] == older
    assert notices(user.say(NO)) == ["booking_kept"] and statuses() == ["done", "done"]
    user.say(act("cancel")), user.say(NO)
    reply = user.send(text="yes")
    assert reply["booking"] == {"reference": older, "status": "cancelled"}
    assert notices(reply) == ["booking_cancelled"]
    assert statuses() == ["cancelled", "done"]


def test_cancel_with_no_booking_drops_the_search(server):
    user = server.user()
    user.offered()
    assert notices(user.say(act("cancel"))) == ["cancelled"]
    assert move(user.say(YES)) != "book"


def test_asking_for_a_person_gives_the_contact_and_takes_a_message(server):
    user = server.user()
    offer = user.offered()
    reply = user.say(act("human"))
    assert move(reply) == "offer_message" and "call 555-0100" in reply["text"]
    assert move(user.say(YES)) == "request_message"  # and not a booking
    reply = user.send(text="No ramp at the door? Write to me at ann@example.org")
    assert notices(reply) == ["message_taken"] and reply["acts"] == [offer]
    stored = server.sql(
        "SELECT text FROM messages WHERE conversation = :c", c=conversation_id("socket", user.token)
    )
    assert stored == [("No ramp at the door? Write to me at ann@example.org",)]
    assert move(user.say(YES)) == "book"


@pytest.mark.parametrize("question", ["human", "cancel"])
def test_a_yes_to_the_servers_question_never_books(server, question):
    user = server.user()
    user.book("Nonna")
    user.offered()
    user.say(act(question))
    reply = user.say(YES, THAI)
    assert move(reply) != "book" and "booking" not in reply


def test_being_stuck_three_times_offers_a_person(server):
    user, before = server.user(), server.metric("turns_not_understood_total")
    question = user.say(THAI)["acts"][-1]
    replies = [user.say(act("unclear")) for _ in range(3)]
    assert [move(reply) == "offer_message" for reply in replies] == [False, False, True]
    assert "call 555-0100" in replies[-1]["text"]
    assert user.say(NO)["acts"] == [question]
    assert server.metric("turns_not_understood_total") == before + 3


def test_a_program_that_goes_round_in_circles_gets_only_the_tasks_acts(server):
    user = server.user()
    assert {move(user.say(inform("people", 99))) for _ in range(8)} <= {"request", "reqmore"}


@pytest.mark.parametrize("seed", range(3))
def test_whoever_presses_buttons_at_random_books_only_what_was_just_offered(server, seed):
    draw, user, booked = random.Random(seed), server.user(), 0
    reply = user.welcome["greeting"]
    for _ in range(120):
        last = reply["acts"][-1]
        choices = [button["acts"] for button in reply["buttons"]]
        if last["act"] == "offer" and last["values"]["name"] in ("Basil", "Saffron"):
            choices.remove([YES])
        reply = user.say(*draw.choice([*choices, *choices, [act(draw.choice(["human", "cancel", "deny"]))]]))
        if move(reply) == "book":
            booked += 1
            assert (last["act"], last["values"]) == ("offer", reply["acts"][-1]["values"])
    mine = conversation_id("socket", user.token)
    assert server.sql("SELECT count(*) FROM bookings WHERE conversation = :c", c=mine) == [(booked,)]
    assert len(server.user(user.token).history) == 240


def test_stock_runs_out_and_comes_back(serve):
    server = serve()
    first, second = server.user(), server.user()

    def listed(cuisine):
        rows = server.user().say(inform("cuisine", cuisine), act("browse"))["acts"][-1]["rows"]
        assert "seats" not in rows[0]
        return {row["name"] for row in rows}

    assert listed("Italian") == {"Nonna"}
    reference = first.book("Basil", 2)["booking"]["reference"]
    refused = second.book("Basil", 2)
    assert refused["notices"][0] == {"kind": "few_left", "left": 1} and "booking" not in refused
    second.offered("Basil", 1)
    assert move(first.book("Basil", 1)) == "book" and listed("Thai") == {"Lotus", "Saffron"}
    late = second.say(YES)
    assert notices(late)[0] == "sold_out" and move(late) != "book"
    first.say(act("cancel")), first.say(YES)
    assert listed("Thai") == {"Lotus", "Basil", "Saffron"}
    assert server.command("bookings", "--cancel", reference.lower()) == 0
    assert move(second.book("Basil", 3)) == "book"
    counts = [
        server.metric(f'bookings_total{{status="{status}"}}') for status in ("done", "cancelled", "sold_out")
    ]
    assert counts == [3, 1, 1]
