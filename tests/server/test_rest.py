import json

from serving import HTTP, TOKEN


def test_a_back_end_books_with_text_and_rasas_payloads(server):
    def say(message, **fields):
        [reply] = server.post("ann", message, **fields).json()
        assert reply["recipient_id"] == "ann"
        return reply, {button["title"]: button["payload"] for button in reply["buttons"]}

    say("thai"), say('/inform{"people": 2}')
    _, rows = say("/browse")
    _, answers = say(rows["Lotus"])
    booked, _ = say(answers["Book it"], id="m5")
    assert say("/affirm", id="m5")[0] == booked
    [(reference,)] = server.sql(
        "SELECT reference FROM bookings JOIN conversations ON id = conversation AND sender = 'ann'"
    )
    assert reference in booked["text"]


def test_rasas_token_parameter_and_streaming_work(server):
    options = {
        "params": {"token": TOKEN, "stream": "true"},
        "json": {"sender": 7, "message": "/no_such_intent"},
    }
    [line] = HTTP.post(f"{server.url}/webhooks/rest/webhook", **options).text.splitlines()
    assert json.loads(line)["recipient_id"] == "7"
    assert server.get("/webhooks/rest/").json()["status"] == "ok"


def test_the_channel_needs_the_token_and_a_sender(server):
    assert server.post("bob", "thai", token="not the right token").status_code == 401
    assert (
        HTTP.post(f"{server.url}/webhooks/rest/webhook", json={"sender": "bob", "message": "x"}).status_code
        == 401
    )
    assert server.sql("SELECT id FROM conversations WHERE sender = 'bob'") == []
    assert [server.post(sender, "thai").status_code for sender in (None, "")] == [400, 400]
    assert server.post("bob", "x" * 2001).json()["code"] == "bad_message"
    assert server.post("bob", "x" * 40_000).status_code == 413


def test_senders_and_tokens_do_not_meet(server):
    user = server.user()
    user.offered()
    assert "reference" not in server.post(user.token, "/affirm").text
    assert len(server.user(user.token).history) == 4
    server.post("carol", "thai")
    assert server.user("carol").history == []
