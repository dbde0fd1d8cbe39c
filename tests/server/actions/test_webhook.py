import hmac
import json

import pytest
from helpers import YES, act
from serving import PATIENCE, eventually, peer

SECRET = "a secret for the tests"


@pytest.fixture
def receiver():
    with peer(500) as receiver:
        yield receiver


def test_events_are_signed_and_retried_across_a_crash(serve, receiver):
    def event(status=200):
        answered, headers, body = receiver.requests.get(timeout=PATIENCE)
        signed = f"{headers['Rejoinder-Timestamp']}.".encode() + body
        assert headers["Rejoinder-Signature"] == hmac.new(SECRET.encode(), signed, "sha256").hexdigest()
        return json.loads(body) if answered == status else event(status)

    server = serve(f"--webhook=http://127.0.0.1:{receiver.server_port}/", REJOINDER_WEBHOOK_SECRET=SECRET)
    user = server.user()
    reference = user.book("Lotus", 2)["booking"]["reference"]
    refused = event(500)
    eventually(lambda: server.metric('webhook_deliveries_total{result="failed"}'))
    server.kill()
    server.sql("UPDATE outbox SET due_at = '2020-01-01 00:00:00.000000'")  # in place of waiting
    receiver.status = 200
    server.start()
    assert event() == refused
    assert (refused["type"], refused["data"]["reference"]) == ("booking.done", reference)
    assert refused["data"]["values"]["people"] == 2

    user = server.user(user.token)
    user.say(act("human")), user.say(YES), user.send(text="Please ring me on 555-0199")
    server.command("bookings", "--cancel", reference)
    later = {found["type"]: found["data"] for found in (event(), event())}
    assert later["message"]["text"] == "Please ring me on 555-0199"
    assert later["booking.cancelled"]["reference"] == reference
    eventually(lambda: not server.sql("SELECT id FROM outbox"))
