import json
import shutil

import pytest
import sqlalchemy as sa
import yaml
from helpers import YES, act, inform
from rejoinder.kb.copying import copy_domain
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.infer.intake import Intake
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.kb.queries.rereading import row_now
from serving import engine_of, eventually, move, notices

PASSWORD = "s3cr3t/word"
ROWS = """(701, 'Lotus', 'Thai', 20, 'open', 6.37), (702, ' Basil ', 'Thai', 35, 'open', 7.37),
    (703, 'Roma', 'Italian', 30, 'open', 8.37), (704, 'Shut', 'Basque', 9, 'closed', 9.37)"""


class Shop:
    def __init__(self, address):
        self.address, self._engine = address, engine_of(address)
        columns = (
            "id INTEGER PRIMARY KEY, name TEXT, cuisine TEXT, price INTEGER, status TEXT, cost_price REAL"
        )
        self.sql(f"CREATE TABLE places ({columns})", f"INSERT INTO places VALUES {ROWS}")

    def sql(self, *statements):
        with self._engine.begin() as connection:
            for statement in statements:
                connection.execute(sa.text(statement))


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        return Shop(f"sqlite:///{tmp_path}/shop.db")
    return Shop(request.getfixturevalue("postgres").new_database())


def edited(folder, **settings):
    spec = yaml.safe_load((folder / "domain.yaml").read_text())
    spec["tasks"][0] = {name: value for name, value in (spec["tasks"][0] | settings).items() if value}
    (folder / "domain.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    return folder


@pytest.fixture
def live_run(database, shop, tmp_path):
    slots = {"name": {}, "cuisine": {}, "price": {"type": "number"}, "cost_price": {"use": "hidden"}}
    source = {"table": database.address, "sql": "places", "key": "id", "bookable": ["status = open"]}
    return edited(shutil.copytree(shop, tmp_path / "run"), slots=slots, stock=None, **source)


def test_a_timestamp_with_a_zone_is_offered_and_found_again_on_the_domains_clock(postgres, tmp_path):
    shop = Shop(postgres.new_database())
    shop.sql("ALTER TABLE places ADD starts timestamptz DEFAULT '2090-06-01 19:30 Europe/London'")
    init_domain(tmp_path / "gigs", Intake(shop.address))
    with (tmp_path / "gigs" / "domain.yaml").open("a") as file:
        file.write("timezone: Europe/London\n")
    domain = load_domain(tmp_path / "gigs")
    assert domain.rows.values(0)["starts"] == "2090-06-01 19:30"
    assert row_now(domain, 0) == {}


def test_a_table_gives_its_key_and_a_query_is_only_read(database, tmp_path):
    task, _ = init_domain(tmp_path / "whole", Intake(database.address))
    assert (task.sql, task.key, task.slots["cost_price"].use) == ("places", "id", "hidden")
    query = "SELECT name, price, '7:30' AS opens FROM places WHERE cuisine LIKE 'T%' -- :only Thai\n;"
    init_domain(tmp_path / "part", Intake(database.address, sql=query))
    domain = load_domain(tmp_path / "part")
    assert domain.rows.columns["name"].spellings == ["", "Basil", "Lotus"]
    assert [row_now(domain, row) for row in (0, 1)] == [{}, {}]
    for sql, cause in [
        ("place", "did you mean 'places'"),
        ("DELETE FROM places", "no SELECT query"),
        ("WITH gone AS (DELETE FROM places RETURNING *) SELECT * FROM gone", "cannot read"),
        ("SELECT nothing FROM places", "cannot read"),
    ]:
        with pytest.raises(InputError, match=cause):
            init_domain(tmp_path / "bad", Intake(database.address, sql=sql))
    whole = load_domain(tmp_path / "whole")
    assert (len(whole.rows), whole.unbookable) == (3, 1)  # one is closed


def test_postgresqls_types_are_read_and_found_again(postgres, tmp_path):
    shop = Shop(postgres.new_database())
    query = """SELECT md5(name)::uuid AS id, name, price::numeric(6, 2), ARRAY[cuisine, status] AS tags,
        '{"seats": 4}'::jsonb AS room, price > 25 AS dear, timestamp '2030-05-01 19:30' AS opens
        FROM places WHERE id = 701"""
    init_domain(tmp_path / "domain", Intake(shop.address, sql=query))
    domain = load_domain(edited(tmp_path / "domain", key="id"))
    cells = list(domain.rows.values(0).items())[2:]
    assert dict(cells) == {
        "price": "20.00",
        "tags": "Thai, open",
        "room.seats": "4",
        "dear": "no",
        "opens": "2030-05-01 19:30",
    }
    assert row_now(domain, 0) == {}


@pytest.mark.parametrize("form", ["test:s3cr3t%2Fword@{host}", "test@{host}?password=s3cr3t%2Fword"])
def test_a_password_is_never_written_down(postgres, tmp_path, monkeypatch, form):
    shop = Shop(postgres.new_database())
    address = "postgresql://" + form.format(host=shop.address.partition("@")[2])
    _, notes = init_domain(tmp_path / "domain", Intake(address))
    assert "REJOINDER_TABLE_PASSWORD" in notes[-1]
    with pytest.raises(InputError, match="set the environment variable REJOINDER_TABLE_PASSWORD"):
        load_domain(tmp_path / "domain")
    monkeypatch.setenv("REJOINDER_TABLE_PASSWORD", PASSWORD)
    (tmp_path / "run").mkdir()
    copy_domain(load_domain(tmp_path / "domain"), tmp_path / "run")
    assert len(load_domain(tmp_path / "run").rows) == 3  # the fourth is closed
    assert not [path for path in tmp_path.glob("*/*") if "s3cr3t" in path.read_text()]
    with pytest.raises(InputError, match="holds a password") as refusal:
        load_domain(edited(tmp_path / "domain", table=address))
    with pytest.raises(InputError, match="cannot read") as failure:
        init_domain(tmp_path / "other", Intake(address, sql="SELECT nothing"))
    assert "s3cr3t" not in f"{refusal.value} {failure.value}"


def test_a_served_bot_follows_the_database_and_books_no_stale_row(database, live_run, serve):
    server = serve("--explain", "--no-rate-limit", run=live_run)
    dearer, closed, untouched = users = [server.user() for _ in range(3)]
    for user, name in zip(users, ["Lotus", "Roma", "Basil"], strict=True):
        user.offered(name)
    database.sql(
        "UPDATE places SET price = 21 WHERE id = 701",
        "UPDATE places SET status = 'closed' WHERE id = 703",
        "UPDATE places SET cost_price = 1.37 WHERE id = 702",
        "INSERT INTO places VALUES (705, 'Habesha', 'Eritrean', 12, 'open', 2.37)",
    )
    again = dearer.say(YES)["acts"][-1]
    assert (again["act"], again["values"]["price"]) == ("offer", "21")
    assert [move(user.say(YES)) == "book" for user in users] == [True, False, True]
    assert sorted(server.sql("SELECT row_key FROM bookings")) == [("701",), ("702",)]
    typed = server.user().send(text="something eritrean")
    assert [belief["value"] for belief in typed["insight"]["beliefs"]] == ["Eritrean"]

    closed.say(act("restart"), act("browse")), closed.say(inform("cuisine", "Sushi", button=True))
    seen = json.dumps([server.user(user.token).welcome | {"conversation": ""} for user in users])
    assert [word for word in ("cost", "closed", "Basque", '"key"', '"702"', '.37"') if word in seen] == []

    untouched.offered("Lotus")
    database.sql("ALTER TABLE places RENAME TO away")
    assert notices(untouched.say(YES))[0] == "booking_failed"
    database.sql("UPDATE away SET status = 'closed'", "ALTER TABLE away RENAME TO places")
    assert move(untouched.say(YES)) != "book"
    eventually(lambda: not server.user().say(act("browse"))["acts"][-1].get("rows"))
    assert len(server.sql("SELECT row_key FROM bookings")) == 2


def test_a_yes_just_after_the_file_changed_books_no_stale_row(serve, shop, tmp_path):
    run = shutil.copytree(shop, tmp_path / "run")
    server = serve(run=run)
    (changed := server.user()).offered("Nonna"), (kept := server.user()).offered("Lotus")
    (run / "table.csv").write_text((shop / "table.csv").read_text().replace("$15", "$16"))
    assert move(kept.say(YES)) == "book"
    assert move(changed.say(YES)) != "book"
