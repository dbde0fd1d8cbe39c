"""Personal details in what the owner reads, and erasing them, with a real server on either database."""

import random
import re
import shutil
import socket
from types import SimpleNamespace

import pytest
import yaml
from helpers import YES, act, inform
from rejoinder.kb.privacy.contacts import mentions
from rejoinder.kb.privacy.masking import Mask
from rejoinder.store import tables
from rejoinder.store.privacy import mask_for

HERS = re.compile(r"Quill|\bada@|20 7946 0321")
CARELESS = """\
from rasa_sdk import Action

class Book(Action):
    def name(self):
        return "book"

    def run(self, dispatcher, tracker, domain):
        raise ValueError(tracker.slots)
"""


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("write to Zoe.N+x@example.co.uk.", "write to [email]."),
        ("+44 (0)20 7946 0321 or 555-0142 or 07700900456", "[phone] or [phone] or [phone]"),
        ("my name is ada king and I want Thai", "my name is [name] and I want Thai"),
        ("ask for MOREAU, or jean-luc moreau", "ask for [name], or [name]"),
        ("2 on 2030-12-24 at 19:30, 1250000 or 1,250,000, 500000-800000, 2015-2019", None),
    ],
)
def test_a_mask_hides_details_and_leaves_wishes(text, masked):
    assert Mask({"Jean-Luc Moreau": "name"})(text) == (masked or text)


def test_a_detail_is_masked_however_it_was_put_or_misheard():
    def turn(said, heard, text="", asks="email"):
        return SimpleNamespace(said=said, heard=[heard], reply={"text": text, "acts": [act("request", asks)]})

    turns = [
        turn("13 Jan 90", inform("born", "1990-01-13"), "Okay, on 13 January 1990."),
        turn("ada at example dot org", inform("email", "ada@example.org"), asks="guest"),
        turn("quill, ada", act("unclear")),
        turn("Thai", inform("cuisine", "Thai")),
    ]
    mask = mask_for(turns, {"born": "private", "email": "email", "guest": "name"})
    assert [mask(one.said) for one in turns] == ["[private]"] * 3 + ["Thai"]
    assert mask(turns[0].reply["text"]) == "Okay, on [private]."


def test_a_number_is_known_however_it_is_written_and_no_other_is_taken_for_it():
    draw = random.Random(0)
    for _ in range(100):
        groups = ["20", "7946", f"{draw.randrange(10_000):04}"]
        one, other = (
            draw.choice(("0", "+44 ", "+44 (0)")) + draw.choice(("", " ", "-")).join(groups) for _ in "12"
        )
        assert mentions(f"for 2 {one}, thanks", other)
        assert not mentions(one.replace("20", "29", 1), other) and not mentions(one, "".join(groups[1:]))
    assert not mentions("mojo@example.com", "jo@example.com")


@pytest.fixture(scope="module")
def personal_shop(shop, tmp_path_factory):
    folder = shutil.copytree(shop, tmp_path_factory.mktemp("personal") / "run")
    spec = yaml.safe_load((folder / "domain.yaml").read_text())
    spec["tasks"][0]["details"] |= {"guest": {}, "email": {}, "phone": {}}
    (folder / "domain.yaml").write_text(yaml.safe_dump(spec | {"language": {"booking": "request"}}))
    (folder / "table.csv").write_text((folder / "table.csv").read_text().replace("3,\n", "3,020 7946 0999\n"))
    return folder


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_details_are_masked_and_one_person_is_erased(serve, personal_shop, request, capsys, tmp_path, kind):
    database = request.getfixturevalue(kind).new_database() if kind == "postgres" else None
    with socket.socket() as deaf:  # it never listens, so events stay in the outbox
        deaf.bind(("127.0.0.1", 0))
        hook = f"--webhook=http://127.0.0.1:{deaf.getsockname()[1]}/"
        server = serve(
            hook, run=personal_shop, database=database, REJOINDER_WEBHOOK_SECRET="a secret for the tests"
        )
        ada, again, bo = server.user(), server.user(), server.user()
        hers = (
            inform("guest", "Ada Quill"),
            inform("email", "ada@example.org"),
            inform("phone", "020 7946 0321"),
        )
        his = (
            inform("guest", "Bo Nash"),
            inform("email", "nada@example.org"),
            inform("phone", "0161 946 0321"),
        )
        booked = ada.book("Basil", 2, *hers)
        bo.book("Basil", 1, *his)
        again.say(act("human")), again.say(YES), again.send(text="Ring me on +44 20 7946 0321 please")
        server.kill()
    assert ada.welcome["table"]["stamp"] == "Requested" and "sent your request" in booked["text"]

    def output(*arguments, status=0):
        assert server.command(*arguments) == status
        return "".join(capsys.readouterr())

    def stored():
        return str([server.sql(f"SELECT * FROM {name}") for name in tables.metadata.tables])

    output("conversations", "--export", tmp_path / "masked.jsonl")
    output("conversations", "--unmasked", "--export", tmp_path / "whole.jsonl")
    masked, whole = ((tmp_path / name).read_text() for name in ("masked.jsonl", "whole.jsonl"))
    assert set(HERS.findall(whole)) == {"Quill", "ada@", "20 7946 0321"} and not HERS.search(masked)
    output("bookings", "--export", tmp_path / "bookings.csv")
    assert "Basil" in masked and "Ada Quill" in (tmp_path / "bookings.csv").read_text()

    before = stored()
    assert "neither" in output("erase", "ada", status=2)
    assert "nothing to erase" in output("erase", "020 7946 0999")  # the restaurant's own
    assert "Would erase 1 conversation" in output("erase", "ADA@example.org", "--dry-run")
    assert stored() == before
    assert "2 conversation(s), and the details in 1 booking(s) and 2 undelivered" in output(
        "erase", "02079460321"
    )
    assert not HERS.search(stored()) and stored().count("Bo Nash") == before.count("Bo Nash")
    assert server.sql("SELECT sum(quantity), count(*) FROM bookings") == [(3, 2)]
    assert server.sql("SELECT count(*) FROM outbox") == [(2,)]
    assert not any(b"Quill" in path.read_bytes() for path in tmp_path.glob("test.db*"))


def test_an_error_that_quotes_a_user_is_logged_without_their_details(serve, personal_shop, tmp_path):
    (tmp_path / "careless.py").write_text(CARELESS)
    server = serve("--actions=careless", "--book-action=book", run=personal_shop)
    given = inform("guest", "Ada Quill"), inform("email", "ada@example.org"), inform("phone", "020 7946 0321")
    server.user().book("Lotus", 2, *given)
    assert "'guest': '[name]'" in server.log.read_text() and not HERS.search(server.log.read_text())
