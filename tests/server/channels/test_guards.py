import base64
import json
import random
import socket
import subprocess
import sys

import pytest
from helpers import YES, act, inform
from rejoinder.cli import main
from rejoinder.server.dialogue.session import conversation_id
from rejoinder.server.limits import SOCKETS_PER_ADDRESS, network
from serving import PATIENCE, TOKEN, eventually, move
from websockets.exceptions import ConnectionClosed, InvalidStatus

MALFORMED = [
    *("", "yes", "[]", "null", "{}", '{"id": 1', '{"id": [], "text": "yes"}', "[" * 20_000),
    *(
        '{"text": 5}',
        '{"text": "\\ud800"}',
        '{"acts": "affirm"}',
        '{"acts": [5]}',
        '{"acts": [{"act": "fly"}]}',
    ),
    *(
        '{"rating": 0}',
        '{"rating": 6}',
        '{"rating": "5"}',
        '{"rating": 2.5}',
        '{"text": "yes", "after": "x"}',
    ),
    '{"text": "yes", "acts": [{"act": "affirm"}]}',
    '{"acts": [{"act": "affirm"}, {"act": "inform", "slot": "seats", "value": 1}]}',
    '{"acts": [{"act": "inform", "slot": "price", "value": 1e999}]}',
    '{"acts": [{"act": "inform", "slot": "area", "value": ' + "[" * 400 + "]" * 400 + "}]}",
    json.dumps({"id": "x" * 201, "text": "yes"}),
    json.dumps({"text": "x" * 2001}),
    b"\xff\xfe",
]


def test_malformed_frames_change_nothing(server):
    user, draw = server.user(), random.Random(0)
    user.offered()
    good = json.dumps({"id": 1, "acts": [YES]})
    cut = [good[: draw.randrange(len(good))] + draw.choice("\0{[\"'\\,") for _ in range(100)]
    for frame in (*MALFORMED, *cut):
        user.socket.send(frame)
        refusal = user.receive()
        assert (refusal["type"], refusal["code"]) == ("error", "bad_message"), frame
        assert 0 < len(refusal["error"]) < 400
    assert user.send(id="mine", text=5)["id"] == "mine"
    reply = user.say(YES)
    assert (move(reply), reply["turn"]) == ("book", 3)


def test_an_oversized_frame_closes_the_socket_and_keeps_the_conversation(server):
    user = server.user()
    user.offered()
    with pytest.raises(ConnectionClosed, match="1009"):
        user.send(text="x" * 33_000)
    assert move(server.user(user.token).say(YES)) == "book"


def test_tokens_are_long_random_and_kept_nowhere(server):
    users = [server.user() for _ in range(40)]
    numbers = [int.from_bytes(base64.urlsafe_b64decode(user.token)) for user in users]
    assert all(len({number >> bit & 1 for number in numbers}) == 2 for bit in range(192))
    users[0].say(act("hello")), server.user(users[0].token)
    assert users[0].token.encode() not in b"".join(path.read_bytes() for path in server.folder.iterdir())


def test_nothing_but_its_token_opens_a_conversation(server):
    user = server.user()
    mine = user.say(act("bye"), id="shared")
    near = (
        user.token[:-1],
        user.token.swapcase(),
        conversation_id("socket", user.token),
        "%25",
        "%00",
        "%ff",
    )
    for guess in near:
        stranger = server.user(guess)
        assert stranger.history == [] and stranger.token not in (guess, user.token)
        assert stranger.say(act("hello"), id="shared") != mine


def test_only_listed_sites_may_embed_the_chat(server):
    for origin in ("https://shop.example", server.url):
        assert server.user(origin=origin).history == []
    for origin in ("https://shop.example.org", "http://shop.example", "null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            server.user(origin=origin)
        assert server.get("/ws", headers={"Origin": origin}).status_code == 403
    assert server.get("/ws", headers={"Origin": "https://shop.example"}).status_code == 204
    assert "--origin http://127.0.0.1:1" in server.events()[-1]["remedy"]


@pytest.mark.parametrize(
    "proxied", [{"X-Forwarded-For": "203.0.113.9"}, {"Host": "chat.shop.example"}, {"Via": "1.1 proxy"}]
)
def test_metrics_need_the_token_when_asked_through_a_proxy(server, proxied):
    assert server.get("/metrics").status_code == 200
    assert server.get("/metrics", headers=proxied).status_code == 401
    assert server.get("/metrics", headers=proxied | {"Authorization": f"Bearer {TOKEN}"}).status_code == 200


def test_an_address_cannot_open_sockets_without_end(serve):
    server = serve()
    assert "--origin" in server.log.read_text()

    def first_frame(**options):
        with server.socket(**options) as opened:
            return json.loads(opened.recv(PATIENCE))

    frames = (first_frame() for _ in range(300))
    opened, refusal = next((n, frame) for n, frame in enumerate(frames) if frame["type"] == "error")
    assert (refusal["code"], refusal["retry_after"]) == ("too_fast", 1) and opened > SOCKETS_PER_ADDRESS
    assert server.sql("SELECT count(*) FROM conversations") == [(opened,)]
    assert first_frame(additional_headers={"X-Forwarded-For": "203.0.113.9"})["type"] == "welcome"


def test_a_reader_that_never_reads_holds_up_only_itself(server):
    stream = socket.socket()
    stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    stream.connect(("127.0.0.1", server.port))
    slow, other = server.user(sock=stream, max_queue=1), server.user()
    slow.say(inform("cuisine", [f"{n} " + "x" * 1900 for n in range(15)], button=True), id=1)
    answered = server.metric("turn_seconds_count")
    for _ in range(500):  # their replies are far more than the buffers on the way can hold
        slow.post(id=1, acts=[])
    assert all(move(other.book()) == "book" for _ in range(20))
    assert server.metric("turn_seconds_count") < answered + 60 + 500
    assert {slow.receive()["turn"] for _ in range(500)} == {1}


def test_the_limits_refuse_clearly_and_spare_others(serve):
    server = serve(f"--max-sockets={SOCKETS_PER_ADDRESS + 1}")
    hasty, calm = server.user(), server.user()
    replies = [hasty.send(id="same", acts=[act("hello")]) for _ in range(100)]
    assert all(reply["type"] == "reply" for reply in replies[:30])
    assert {(reply["code"], reply["retry_after"]) for reply in replies if "code" in reply} == {
        ("too_fast", 1)
    }
    assert move(calm.book()) == "book"

    def refusal(address):
        with server.socket(additional_headers={"X-Forwarded-For": address}) as extra:
            found = json.loads(extra.recv(PATIENCE))
            with pytest.raises(ConnectionClosed, match="1013"):
                extra.recv(PATIENCE)
            return found

    crowd = [server.user() for _ in range(SOCKETS_PER_ADDRESS - 2)]
    assert str(SOCKETS_PER_ADDRESS) in refusal("127.0.0.1")["error"]
    outsider = server.user(additional_headers={"X-Forwarded-For": "203.0.113.9"})
    assert refusal("203.0.113.10")["code"] == "busy"
    crowd[0].socket.close()
    eventually(lambda: server.metric("sockets") == SOCKETS_PER_ADDRESS)
    assert server.user().history == []
    assert "too_fast" in {outsider.send(text=5, label="x" * 4000)["code"] for _ in range(100)}


def test_a_full_conversation_takes_no_more_turns(serve):
    server = serve("--max-turns=3", REJOINDER_TOKEN="")
    user = server.user()
    user.offered()
    last = user.say(YES, id="last")
    assert user.send(text="thai")["code"] == "too_long"
    assert user.say(YES, id="last") == last and user.send(rating=3)["type"] == "rated"
    assert server.sql("SELECT status, turns FROM conversations") == [("limit", 3)]
    wordy = server.user()
    assert [wordy.send(text="x" * 700).get("code") for _ in range(2)] == [None, "too_long"]
    assert server.post("ann", "thai", token="x").status_code == 404


def test_a_fault_of_the_server_is_an_answer_and_not_a_dropped_link(serve):
    server = serve()
    user = server.user()
    user.offered()
    server.sql("UPDATE conversations SET state = '[1]'")
    assert user.send(text="thai", after=0)["code"] == "internal"
    assert server.events()[-1]["event"] == "a turn failed"
    server.log.write_text("")


def test_a_household_counts_as_one_address():
    assert network("2001:db8::1") == network("2001:db8::ffff:2") != network("2001:db8:0:1::1")
    assert network("::ffff:203.0.113.9") == network("203.0.113.9") != network("203.0.113.10")


def test_outside_text_cannot_forge_a_line_of_the_log(server):
    with pytest.raises(InvalidStatus):
        server.user(origin='x", "level": "forged\\')
    server.post("eve", '\n{"event": "forged"}\x1b[2J')
    assert any(event.get("origin") == 'x", "level": "forged\\' for event in server.events())
    assert all(json.loads(line)["level"] != "forged" for line in server.log.read_text().splitlines()[1:])


@pytest.mark.parametrize(
    ("flags", "environment", "cause"),
    [
        (["--origin=shop.example"], {}, "not an origin"),
        ([], {"REJOINDER_TOKEN": "1234"}, "could be guessed"),
        (["--webhook=http://127.0.0.1:1/"], {}, "REJOINDER_WEBHOOK_SECRET"),
        (["--webhook=shop.example"], {}, "not a URL"),
        (["--book-action=x"], {}, "--actions"),
        (["--actions=no_such_module", "--book-action=x"], {}, "cannot import"),
        (["--actions=owner_actions", "--book-action=action_bok"], {}, "did you mean 'action_book'"),
        (["--action-timeout=nan"], {}, "above 0"),
        (["--database=chat.db"], {}, "sqlite:///FILE"),
        (["--port=99999"], {}, "cannot listen"),
    ],
)
def test_bad_settings_are_refused_in_one_line(shop, tmp_path, monkeypatch, capsys, flags, environment, cause):
    monkeypatch.chdir(tmp_path)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert main(["serve", str(shop), "--port=0", *flags]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line and not list(tmp_path.iterdir())


def test_serving_needs_neither_torch_nor_rasa_sdk(shop, tmp_path):
    code = f"import sys, rejoinder.server as s; s.create_app({str(shop)!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "starlette" in modules and not {"torch", "rasa_sdk", "psycopg"} & set(modules)
