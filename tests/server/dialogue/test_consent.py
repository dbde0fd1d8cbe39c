"""What the server's own questions take for an answer, and what it claims about bookings."""

import json

import pytest
from helpers import YES, act, inform
from rejoinder.server.dialogue.session import conversation_id
from serving import move, notices
from websockets.frames import Frame, Opcode


def messages(server, user):
    mine = conversation_id("socket", user.token)
    return [text for (text,) in server.sql("SELECT text FROM messages WHERE conversation = :c", c=mine)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, "booking_cancelled") for text in ("Yes please cancel my booking", "cancel it", "ok")),
        *((text, "booking_kept") for text in ("no, don't cancel", "dnt cancel", "keep it")),
        *(
            (text, "unsure")
            for text in ("yes, I'm still coming", "nice", "got it", "book it", "no, cancel it")
        ),
    ],
)
def test_only_a_plain_yes_cancels(server, text, expected):
    user = server.user()
    user.book(), user.say(act("cancel"))
    assert notices(user.send(text=text)) == [expected]


def test_a_yes_with_a_condition_cancels_nothing(server):
    user = server.user()
    user.book(), user.say(act("cancel"))
    assert notices(user.send(text="yes if it's free"))[0] in ("unsure", "nothing_cancelled")


def test_a_question_in_place_of_an_answer_cancels_nothing(server):
    user = server.user()
    user.book(), user.say(act("cancel"))
    assert notices(user.send(text="can I cancel it later?")) == ["nothing_cancelled", "no_answer"]


def test_an_ok_after_a_notice_of_the_servers_neither_books_nor_cancels(server):
    user = server.user()
    user.offered(), user.say(act("human")), user.say(YES), user.send(text="Is there a ramp at the door?")
    assert notices(user.send(text="ok thanks")) == ["unsure"]
    assert move(user.send(text="yes")) == "book"
    user.say(act("cancel")), user.send(text="hmm")
    assert move(user.send(text="ok")) == "confirm_cancel"


def test_a_text_sent_before_the_question_was_seen_is_heard_but_answers_nothing(server):
    user = server.user()
    user.offered()
    reply = user.send(text="ok", after=1, lenient=True)
    assert (move(reply), notices(reply)) == ("offer", ["crossed"])
    assert user.send(text="yes", after=1)["code"] == "moved_on"
    assert move(user.send(text="for 3 people", after=1, lenient=True)) != "book"
    user.book(), user.say(act("cancel"))
    reply = user.send(text="yes", after=1, lenient=True)
    assert move(reply) == "confirm_cancel"
    assert notices(user.send(text="yes", after=reply["turn"], lenient=True)) == ["booking_cancelled"]


def test_an_ok_that_is_sent_without_waiting_for_the_offer_books_nothing(server):
    user = server.user()
    user.say(inform("name", "Lotus", button=True), inform("people", 2), act("browse"))
    frames = [json.dumps({"id": text, "text": text}).encode() for text in ("the first one", "ok")]
    user.socket.socket.sendall(b"".join(Frame(Opcode.TEXT, frame).serialize(mask=True) for frame in frames))
    assert [move(user.receive()) for _ in frames] == ["offer", "offer"]
    assert move(user.send(text="yes")) == "book"


def test_with_no_booking_in_the_conversation_it_asks_for_the_reference_and_else_offers_a_person(server):
    reply = (user := server.user()).send(text="cancel my booking")
    assert move(reply) == "request_reference" and "cancelled" not in reply["text"]
    assert notices(reply := user.say(act("deny"))) == ["contact"] and move(reply) == "offer_message"


@pytest.mark.parametrize("text", ["something Italian", "thanks", "cancel"])
def test_a_booking_that_the_owner_cancelled_is_not_said_to_stand(server, text):
    user = server.user()
    reference = user.book()["booking"]["reference"]
    server.command("bookings", "--cancel", reference)
    reply = user.send(text=text)
    assert reply["booking"] == {"reference": reference, "status": "cancelled"}
    assert "cancelled" in reply["text"] and "booking_stands" not in notices(reply)
    assert "booking" not in user.send(text="Thai")


def test_a_booking_whose_fate_is_unknown_is_not_said_to_stand(server):
    user = server.user()
    reference = user.book()["booking"]["reference"]
    server.sql("UPDATE bookings SET status = 'unknown' WHERE reference = :r", r=reference)
    user.say(act("cancel"))
    assert notices(user.say(act("deny"))) == ["nothing_cancelled"]
    assert notices(user.say(inform("cuisine", "Italian"))) == []


@pytest.mark.parametrize(
    ("is_asked_to_type", "text", "is_stored"),
    [
        (False, "Please ring me on 07700 900789, I left my coat", True),
        (False, "we booked Lotus for 2 but we are running late", True),
        (False, "yes, I lost my umbrella", True),
        (False, "no thanks", False),
        (False, "Italian in the south", False),
        (True, "no one answers", True),
        (True, "Italian in the south", True),
        (True, "cancel my Friday table", True),
        (True, "No, I changed my mind", False),
        (True, "oh never mind, thanks", False),
        (True, "ok", False),
    ],
)
def test_a_message_is_stored_and_a_bare_answer_is_not(server, is_asked_to_type, text, is_stored):
    user = server.user()
    user.say(act("human"))
    if is_asked_to_type:
        user.say(YES)
    assert ("message_taken" in notices(user.send(text=text))) == is_stored
    assert messages(server, user) == [text] * is_stored
