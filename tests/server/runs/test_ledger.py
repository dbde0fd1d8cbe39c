"""Standing bookings count against their rows, whatever is edited."""

import itertools
import shutil

import pytest
from helpers import make_domain
from rejoinder.kb.spec.keys import KEY_JOINT
from rejoinder.server.runs.ledger import Ledger
from rejoinder.store import bookings
from rejoinder.store.database import open_database, writing
from rejoinder.store.stock import SoldOut
from rejoinder.store.tables import now
from serving import eventually, move, notices
from trips import HOTELS, composite, holiday

ROOMS = """\
id,name,kind,day,price,cleaner,rooms
r1,Garden,double,2090-05-01,80,Ann,1
r2,Attic,double,2090-05-01,80,Ann,1
r3,Garden,double,2090-05-02,80,Ann,1
r4,Loft,single,2090-05-01,60,Bo,1
"""
GARDEN = "r1,Garden,double,2090-05-01,80,Ann,1\n"
SLOTS = {"name": {}, "kind": {}, "day": {"type": "date"}, "price": {"type": "number"}}
REFERENCES = map(str, itertools.count())


class Hotel:
    """Loads tables one after another on one database, as a server does."""

    def __init__(self, folder, address):
        self.folder, self.engine = folder, open_database(address)

    def load(self, table=ROOMS, slots=SLOTS, **task):
        return self.serve(make_domain(self.folder, table, slots, stock="rooms", **task))

    def serve(self, domain):
        self.domain, self.ledger = domain, Ledger(domain)
        self.ledger.open(self.engine)
        return self

    def book(self, *cells, as_released=False, **details):
        """The rows that have these cells, one for each task."""
        domain, every = self.domain, range(len(self.domain.rows))
        rows = [next(row for row in every if cell in domain.cells(row).values()) for cell in cells]
        values = {name: cell for row in rows for name, cell in domain.rows.values(row).items()} | details
        booking = bookings.Booking(
            reference=next(REFERENCES), conversation=None, turn=1, made_at=now(), status="done",
            task=domain.task.name, row_key=KEY_JOINT.join(map(domain.rows.key, rows)), quantity=1,
            title=KEY_JOINT.join(values[task.name_column] for task in domain.tasks), values=values,
            idempotency_key="", due_at=now(), announced=False,
        )  # fmt: skip
        with writing(self.engine) as connection:
            if as_released:
                return bookings.add(connection, booking)
            self.ledger.book(connection, booking, {domain.rows.key(r): domain.rows.stock[r] for r in rows})

    def taken(self, column="id"):
        with self.engine.connect() as connection:
            return {self.domain.cells(row).get(column): n for row, n in self.ledger.taken(connection).items()}


@pytest.fixture
def hotel(tmp_path):
    return Hotel(tmp_path, f"sqlite:///{tmp_path}/test.db")


def garden(old, new):
    return ROOMS.replace(GARDEN, GARDEN.replace(old, new))


@pytest.mark.parametrize("as_released", [False, True])
@pytest.mark.parametrize("key", [None, "id"])
@pytest.mark.parametrize(
    ("table", "task"),
    [
        (garden("80", "95"), {}),
        (garden("Ann", "Cy"), {}),
        (garden("double,2090-05-01,80,Ann", "twin,2090-05-01,95,Cy"), {}),
        (ROOMS.replace("Garden", "Orchard"), {"name": "renamed", "key": "id"}),
        (ROOMS.replace("80", "90").replace("2090-05-01", "1 May 2090"), {"key": None}),
        (ROOMS.replace("\n", ",x\n").replace(GARDEN[:-1] + ",x\n", "") + GARDEN[:-1] + ",y\n", {}),
        (ROOMS, {"key": "id"}),
        (ROOMS, {"name": "renamed", "order": {"slot": "price", "first": "low"}}),
    ],
    ids=["price", "hidden", "several", "name", "all-rows", "new-column", "key", "task"],
)
def test_a_booking_follows_its_row(hotel, as_released, key, table, task):
    if as_released:
        hotel.domain = make_domain(hotel.folder, ROOMS, SLOTS, stock="rooms", key=key)
    else:
        hotel.load(key=key)
    hotel.book("r1", as_released=as_released)
    taken = hotel.load(table, **{"key": key} | task).taken()
    assert taken == {"r1": 1} or (as_released and taken["r1"] == 1 and "Orchard" in table)
    with pytest.raises(SoldOut):
        hotel.book("r1")


def test_a_booking_follows_edit_after_edit_and_their_undoing(hotel):
    hotel.load().book("r1")
    row = GARDEN
    for old, new in [("Garden", "Rose"), ("80", "99"), ("05-01", "06-09"), ("double", "twin"), ("Ann", "Di")]:
        row = row.replace(old, new)
        assert hotel.load(ROOMS.replace(GARDEN, row)).taken() == {"r1": 1}
    assert hotel.load(ROOMS + row.replace("r1", "r9")).taken() == {"r1": 1}


@pytest.mark.parametrize("key", [None, "id"])
@pytest.mark.parametrize(
    "table",
    [
        ROOMS.replace(GARDEN, ""),
        ROOMS.replace(GARDEN, "").replace("80", "85"),
        ROOMS.replace(GARDEN, "r5,Cellar,single,2090-05-01,45,Bo,1\n"),
    ],
    ids=["alone", "with-new-prices", "for-another"],
)
def test_a_deleted_row_takes_nothing_from_its_like_and_counts_when_it_is_back(hotel, key, table):
    hotel.load(key=key).book("r1")
    assert hotel.load(table, key=key).taken() == {}
    assert hotel.load(table + "r6,Porch,double,2090-05-01,80,Ann,1\n", key=key).taken() == {}
    assert hotel.load(garden("80", "70"), key=key).taken() == {"r1": 1}


def test_a_row_that_could_be_either_of_two_counts_against_both(hotel):
    hotel.load().book("r1")
    split = GARDEN.replace("r1", "r7") + GARDEN.replace("r1", "r8")
    assert hotel.load(ROOMS.replace(GARDEN, split)).taken() == {"r7": 1, "r8": 1}


def test_rooms_that_are_all_renamed_are_told_apart_by_their_numbers(hotel):
    table = ROOMS.partition("\n")[0] + "".join(f"\n,Room {n},double,,80,,1" for n in range(99))
    hotel.load(table).book("Room 12")
    assert hotel.load(table.replace("Room", "Suite")).taken("name") == {"Suite 12": 1}


def test_a_row_that_is_not_bookable_for_a_while_keeps_its_bookings(hotel):
    hotel.load().book("r1")
    assert hotel.load(garden("Ann", "closed"), bookable=["cleaner != closed"]).taken() == {}
    assert hotel.load(garden("Garden", "Rose").replace("Ann", "closed", 1)).taken() == {"r1": 1}


def test_last_week_s_bookings_take_nothing_from_next_week_s_row(hotel):
    past = garden("2090", "2020")
    hotel.load(past).book("r1")
    assert hotel.load(ROOMS).taken() == {}


def test_renumbered_keys_free_no_stock(hotel):
    hotel.load(key="id").book("r1")
    swapped = ROOMS.replace("r1", "rx").replace("r3", "r1").replace("rx", "r3")
    assert hotel.load(swapped, key="id").taken()["r3"] == 1


def test_editing_one_of_two_equal_rows_frees_neither(hotel):
    hotel.load(ROOMS + GARDEN).book("r1"), hotel.book("r1")
    assert hotel.load(ROOMS + GARDEN.replace("80", "90")).taken("price") == {"80": 2, "90": 2}


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_processes_with_an_older_and_a_newer_table_count_each_other_s_bookings(request, tmp_path, kind):
    is_file = kind == "sqlite"
    address = f"sqlite:///{tmp_path}/a.db" if is_file else request.getfixturevalue("postgres").new_database()
    old = Hotel(tmp_path, address).load()
    new = Hotel(tmp_path, address).load(ROOMS.replace("80", "90"), name="renamed", key="id")
    for first, second, row in ((old, new, "r1"), (new, old, "r2")):
        first.book(row)
        with pytest.raises(SoldOut):
            second.book(row)
    assert old.taken() == new.taken() == {"r1": 1, "r2": 1}


@pytest.mark.parametrize("as_released", [False, True])
def test_bookings_count_when_a_task_is_added_or_taken_away(hotel, as_released):
    slots = {"name": {}, "city": {}, "price": {"type": "number", "unit": "$"}}
    alone = {"name": "hotel", "table": HOTELS, "slots": slots, "stock": "rooms"}
    hotel.serve(composite(hotel.folder, [alone], [])).book("Marais", as_released=as_released)
    assert hotel.serve(holiday(hotel.folder)).taken("name") == {"Marais": 1}
    hotel.book("$120", "Marais", as_released=as_released, people=1)
    assert hotel.serve(composite(hotel.folder, [alone | {"name": "inn"}], [])).taken("name") == {"Marais": 2}
    if not as_released:
        assert hotel.serve(holiday(hotel.folder)).taken("airline") == {"Kestrel": 1, None: 2}


def test_a_served_row_is_sold_once_through_an_edit_a_new_key_and_a_restart(serve, shop, tmp_path):
    run = shutil.copytree(shop, tmp_path / "run")
    server, table, spec = serve(run=run), run / "table.csv", run / "domain.yaml"
    assert move(server.user().book("Basil", 2)) == "book"
    table.write_text(table.read_text().replace("Basil,Thai,South,$35", "Holy Basil,Thai,South,$35"))
    eventually(lambda: server.log.read_text().count("run loaded") == 2)
    assert server.user().book("Holy Basil", 2)["notices"][0] == {"kind": "few_left", "left": 1}
    server.kill()
    table.write_text(table.read_text().replace("$35", "$39"))
    spec.write_text(spec.read_text().replace("  stock: seats", "  stock: seats\n  key: name"))
    server.start()
    assert "few_left" in notices(server.user().book("Holy Basil", 2))
    assert move(server.user().book("Holy Basil", 1)) == "book"
