"""Only proof that an action did not do its work frees a booking's stock."""

import asyncio
import json

import pytest
from rejoinder.kb.privacy.masking import Mask
from rejoinder.server import Settings
from rejoinder.server.actions import outbound
from rejoinder.server.actions.runner import Actions
from serving import TOKEN, eventually, peer, rasa_server

PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


def result(source, name="action_odd", **slots):
    tracker = {"sender_id": "ann", "slots": slots, "latest_input_channel": "rest"}
    actions = Actions(Settings(actions=source, book_action=name, action_timeout=60))
    return asyncio.run(actions.run(name, tracker, {"slots": {}}, Mask())).result


@pytest.fixture(scope="module")
def hasty_server(tmp_path_factory):
    with rasa_server(tmp_path_factory.mktemp("hasty"), SANIC_RESPONSE_TIMEOUT="1") as url:
        yield url


@pytest.mark.parametrize(
    ("does", "in_process", "on_a_server"),
    [
        ("raise", "failed", "failed"),
        ("return no list", "unknown", "unknown"),
        ("return an object", "done", "unknown"),
        ("return NaN", "done", "done"),
    ],
)
def test_an_action_that_returned_has_not_failed(hasty_server, does, in_process, on_a_server):
    assert (result("owner_actions", does=does), result(hasty_server, does=does)) == (in_process, on_a_server)


def test_an_action_that_outlasts_its_own_server_is_unknown_and_a_missing_one_failed(hasty_server):
    assert result(hasty_server, does="linger") == "unknown"
    assert result(hasty_server, "action_missing") == "failed"


def test_no_answer_of_a_proxys_is_proof():
    with peer() as proxy:
        for proxy.status in (200, 202, 302, 400, 404, 408, 429, 499, 500, 502, 503, 504, 524):
            for proxy.body in (b"", b"<h1>Sorry</h1>", b"\xff", json.dumps(["action_name"]).encode()):
                assert result(proxy.url) == "unknown", (proxy.status, proxy.body)


def test_a_booking_that_meets_a_503_keeps_its_stock(serve):
    with peer(503) as proxy:
        server = serve(f"--actions={proxy.url}", "--book-action=action_book")
        assert server.user().book("Saffron", 1)["booking"]["status"] == "unknown"
    assert server.sql("SELECT status FROM bookings") == [("unknown",)]


@pytest.mark.parametrize("other", ["socks5://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}"])
def test_local_actions_and_webhooks_are_called_directly_whatever_the_proxy(serve, other):
    with peer() as proxy, peer(body=b'{"events": [], "responses": []}') as owner:
        server = serve(
            f"--actions={owner.url}",
            "--book-action=action_book",
            f"--webhook={owner.url.replace('127.0.0.1', 'localhost')}",
            REJOINDER_WEBHOOK_SECRET=TOKEN,
            http_proxy=proxy.url,
            all_proxy=other.format(port=proxy.server_port),
            no_proxy="",
        )
        assert server.user().book()["booking"]["status"] == "done"
        eventually(lambda: owner.requests.qsize() + proxy.requests.qsize() == 2)
        assert proxy.requests.empty()


def test_other_hosts_are_called_through_the_proxy_and_never_round_it(monkeypatch):
    monkeypatch.setattr(outbound, "is_loopback", lambda _: False)
    for name in PROXIES:
        monkeypatch.setenv(name, "")
    with peer(body=b'{"events": []}') as proxy, peer() as owner:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.server_port}")
        assert result(owner.url) == "done" and proxy.requests.qsize() == 1
        monkeypatch.setenv("http_proxy", "nonsense://127.0.0.1")
        assert result(owner.url) == "failed" and owner.requests.empty()


def test_loopback_is_known_in_all_its_spellings():
    hosts = ("127.0.0.2", "127.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "LOCALHOST.", "bot.localhost")
    assert all(outbound.is_loopback(f"http://{host}:5055/webhook") for host in hosts)
    assert not outbound.is_loopback("http://203.0.113.9/webhook")
