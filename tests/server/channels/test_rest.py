import asyncio
import json

from helpers import inform
from rejoinder.server import Settings
from rejoinder.server.dialogue.session import Session, conversation_id
from rejoinder.server.protocol import message
from rejoinder.server.service import Service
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


def test_a_sender_is_never_locked_out_and_can_cancel_an_old_booking(serve):
    server = serve("--max-turns=2", "--no-rate-limit")
    for said in ('/inform{"name": "Lotus", "people": 2}', "/browse", '/pick{"index": 1}', "x" * 900):
        assert server.post("ann", said).status_code == 200
    booked = server.post("ann", "/affirm", id="yes").json()
    assert server.post("ann", "/affirm", id="yes").json() == booked
    server.kill(), server.start()
    assert [server.post("ann", said).status_code for said in ("/restart", "/cancel", "/affirm")] == [200] * 3
    assert server.sql("SELECT status FROM bookings") == [("cancelled",)]
    assert server.sql("SELECT turns FROM conversations WHERE status != 'limit'") == [(8,)]


def test_what_is_held_for_a_sender_does_not_grow_with_their_turns(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("rejoinder.server.dialogue.session._RECENT_TURNS", 10)
    service = Service(shop, Settings(database=f"sqlite:///{tmp_path}/test.db", max_turns=5, rate_limit=False))

    async def talk():
        first, second = (Session(service, conversation_id("rest", "ann"), "ann") for _ in range(2))
        for number in range(100):
            wishes = [inform("cuisine", f"{number} {n}", button=True) for n in range(5)]
            reply = await first.send(said := message(number, wishes))
        assert (await second.send(said))["turn"] == reply["turn"] == 100
        assert len(first._numbers) == len(second._numbers) == 10
        assert len(first._state.terms.constraints) < 300
        for number in range(100, 200):
            await first.send(message(number, [inform("cuisine", f"{number} " + "x" * 1900, button=True)]))
        assert len(str(first._state.to_json())) < 130_000
        await service.store.close()

    asyncio.run(talk())
