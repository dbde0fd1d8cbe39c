import asyncio
import csv
import random
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from helpers import make_domain
from rejoinder.kb.errors import InputError
from rejoinder.server.runs.ledger import Ledger
from rejoinder.store import bookings, conversations, outbox, tables
from rejoinder.store.conversations import Conflict, Turn
from rejoinder.store.database import open_database, writing
from rejoinder.store.export import export
from rejoinder.store.live import LiveStore
from rejoinder.store.stock import SoldOut
from rejoinder.store.tables import now


@pytest.fixture
def engine(tmp_path):
    engine = open_database(f"sqlite:///{tmp_path}/test.db")
    yield engine
    engine.dispose()


def turn(conversation, at=None):
    fields = {"message_id": "1", "said": "", "typed": True, "heard": [], "reply": {}, "run": "", "reward": -1}
    return Turn(conversation=conversation, number=1, at=at or now(), status="open", state={}, **fields)


def test_the_migrations_build_the_tables(engine):
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_newer_database_or_another_kind_of_file_is_left_alone(engine, tmp_path):
    with writing(engine) as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="newer release"):
        open_database(str(engine.url))
    (tmp_path / "table.csv").write_text("name,area\n" * 50)
    with pytest.raises(InputError, match="not a database"):
        open_database(f"sqlite:///{tmp_path}/table.csv")
    assert (tmp_path / "table.csv").read_text() == "name,area\n" * 50


@pytest.mark.parametrize(
    "address",
    [
        "sqlite://",
        "mysql://ann:hunter2@127.0.0.1/x",
        "ann:hunter2",
        "postgres://ann:hunter2@/x?host=/no/such/folder",
    ],
)
def test_an_unusable_address_is_refused_without_its_password(address):
    with pytest.raises(InputError) as refusal:
        open_database(address)
    assert "hunter2" not in str(refusal.value)


def test_times_are_kept_as_utc(engine):
    with writing(engine) as connection:
        conversations.start(connection, "a")
        conversations.add_turns(
            connection, [turn("a", datetime(2030, 1, 1, 1, tzinfo=timezone(timedelta(hours=2))))]
        )
        assert conversations.load(connection, "a")[0].updated_at == datetime(2029, 12, 31, 23, tzinfo=UTC)


def test_turns_share_a_commit_and_one_collision_fails_no_other(engine):
    names, commits = [str(number) for number in range(20)], []
    sa.event.listen(engine, "commit", commits.append)

    async def play():
        store = LiveStore(engine)
        await asyncio.gather(*(store.write(conversations.start, name) for name in names))
        assert len(commits) == 1
        added = [turn(name) for name in (*names, "7", "deleted")]
        outcomes = await asyncio.gather(*(store.commit(each, []) for each in added), return_exceptions=True)
        await store.close()
        return [type(outcome) for outcome in outcomes]

    assert asyncio.run(play()) == [list] * 20 + [Conflict] * 2
    with engine.connect() as connection:
        assert connection.scalar(sa.text("SELECT count(*) FROM turns")) == 20


@pytest.mark.parametrize("seed", range(3))
def test_stock_matches_a_plain_count_whatever_happens_to_bookings(engine, seed, tmp_path):
    draw, held, statuses = random.Random(seed), {}, {}
    options = {"key": "name", "stock": "seats", "details": {"people": {"type": "number"}}}
    ledger = Ledger(make_domain(tmp_path, "name,seats\nrow,10\n", {"name": {}}, **options))
    fields = {"conversation": None, "turn": 1, "task": "test", "row_key": "row", "title": ""}
    fields |= {
        "idempotency_key": "",
        "made_at": now(),
        "due_at": now(),
        "announced": False,
        "status": "pending",
    }
    with writing(engine) as connection:
        for reference in map(str, range(60)):
            party = draw.randint(1, 4)
            booking = bookings.Booking(
                reference=reference, quantity=party, values={"people": party}, **fields
            )
            if sum(held.values()) + booking.quantity > 10:
                with pytest.raises(SoldOut):
                    ledger.book(connection, booking, {"row": 10})
            else:
                ledger.book(connection, booking, {"row": 10})
                held[reference], statuses[reference] = booking.quantity, "pending"
            chosen, status = (
                draw.choice([*held, *held, "0"]),
                draw.choice(["done", "unknown", "failed", "cancelled"]),
            )
            if bookings.change(connection, chosen, status):
                assert chosen in held and (statuses[chosen], status) != ("done", "failed")
                statuses[chosen] = status
                if status in ("failed", "cancelled"):
                    del held[chosen]
            assert ledger.taken(connection)[0] == sum(held.values())


def test_an_event_is_leased_to_one_sender_at_a_time(engine):
    with writing(engine) as connection:
        outbox.add(connection, "message", {})
        [event] = outbox.claim(connection, 10, 60)
        assert not outbox.claim(connection, 10, 60)
        outbox.postpone(connection, event.id, -1)
        assert [again.attempts for again in outbox.claim(connection, 10, 60)] == [2]


def test_no_exported_cell_is_a_formula_however_a_spreadsheet_splits_it(tmp_path):
    draw = random.Random(0)
    texts = ["".join(draw.choices('=+-@\t\r\n;," a', k=draw.randint(1, 6))) for _ in range(2000)]
    export([{"text": text, "number": -1} for text in texts], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))[1:]
    assert [(text.replace("'", ""), number) for text, number in rows] == [(text, "-1") for text in texts]
    assert not [text for text, _ in rows if re.search(r'(^|[;\t\r\n])[\s"]*[=+@-]', text)]
