"""How much stock a booking takes, and what `init` makes of stock and of rows that are gone."""

import json

import pytest
from helpers import make_domain
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.infer.scaffold import init_domain


def taken(folder, stock, values, column="area", **task):
    details = {name: {"type": "number"} for name in values}
    table, slots = f"name,{column},{stock}\nAda,1,9\n", {"name": {}, column: {}}
    return make_domain(folder, table, slots, stock=stock, details=details, **task).quantities(values)[0]


@pytest.mark.parametrize(
    ("stock", "values", "more", "expected"),
    [
        ("rooms", {"nights": 5, "guests": 1}, {}, 1),
        ("rooms", {"guests": 2}, {}, 1),
        ("Rooms left", {"guests": 4, "nights": 3, "number_of_rooms": 2}, {}, 2),
        ("tables", {"people": 4}, {}, 1),
        ("seats", {"bags": 3, "passengers": 2}, {}, 2),
        ("capacity", {"age": 30, "seats": 3}, {}, 3),
        ("places", {"adults": 2, "children": 3}, {}, 5),
        ("beds", {"nights": 5, "guests": 2}, {}, 2),
        ("spaces", {"hours": 3}, {}, 1),
        ("stock", {"size": 42, "quantity": 3}, {}, 3),
        ("stock", {"size": 42}, {}, 1),
        ("available", {"days": 7, "people": 4, "bikes": 3}, {"noun": "bike"}, 3),
        ("available", {"guests": 2, "nights": 5}, {}, 1),
        ("available", {"guests": 2}, {"column": "sleeps"}, 1),
        ("available", {"people": 4}, {"noun": "concert"}, 4),
        ("available", {"people": 4}, {}, 4),  # in doubt, nothing is oversold
        ("seats", {"people": 4}, {"takes": 2}, 2),
        ("rooms", {"people": 4, "pets": 2}, {"takes": "people"}, 4),
        ("rooms", {"people": 4, "pets": 2}, {"takes": ["people", "pets"]}, 6),
    ],
)
def test_a_booking_takes_what_the_stock_counts(tmp_path, stock, values, more, expected):
    assert taken(tmp_path, stock, values, **more) == expected


@pytest.mark.parametrize("takes", [0, -1, 1.5, "peple", "area", []])
def test_takes_is_a_count_or_a_number_detail(tmp_path, takes):
    with pytest.raises(InputError, match="neither a whole number"):
        taken(tmp_path, "seats", {"people": 2}, takes=takes)


def initialised(folder, header, *rows, goals=None):
    lines = [f"{name},{row}" for name, row in zip(("Ada", "Bix", "Cy"), rows, strict=False)]
    (folder / "table.csv").write_text("\n".join([f"name,{header}", *lines]))
    return init_domain(folder, folder / "table.csv", goals)


@pytest.mark.parametrize(
    ("header", "cell", "stock"),
    [
        ("price,seats_left", "$5", "seats_left"),
        ("price,qty", "$5", "qty"),
        ("date,seats", "2090-01-01", "seats"),
        ("price per night,rooms", "$5", "rooms"),
        ("price,seats", "$5", None),
        ("rent,rooms", "$5", None),
        ("price,parking spaces available", "$5", None),
    ],
)
def test_init_sets_an_evident_stock_column(tmp_path, header, cell, stock):
    initialised(tmp_path, header, f"{cell},4", f"{cell},7")
    assert load_domain(tmp_path).task.stock == stock


@pytest.mark.parametrize(
    ("header", "cells", "left"),
    [
        ("In Stock", ["yes", "no"], 1),
        ("sold_out", ["no", "yes"], 1),
        ("status", ["open", "Sold out", "sold"], 1),
        ("status", ["Running", "Postponed", "CANCELLED - tutor ill", "FULLY BOOKED", "tbc"], 1),
        ("status", ["A", "sold"], 1),
        ("stock", ["3", "0", "-2"], 1),
        ("parking available", ["yes", "no"], 2),
    ],
)
def test_init_leaves_out_rows_that_are_gone(tmp_path, header, cells, left):
    initialised(tmp_path, header, *cells)
    rows = load_domain(tmp_path).rows
    assert len(rows) == left and "Ada" in rows.columns["name"].spellings


@pytest.mark.parametrize(
    ("header", "cell", "later"), [("status", "Running", "off - tutor ill"), ("available", "yes", "in repair")]
)
def test_a_word_that_the_owner_uses_later_takes_a_row_off(tmp_path, header, cell, later):
    initialised(tmp_path, header, cell, cell)
    table = next(tmp_path.glob("*.csv"))
    table.write_text(table.read_text().replace(cell, later, 1))
    assert len(load_domain(tmp_path).rows) == 1


def test_init_asks_what_a_booking_takes_where_that_cannot_be_told(tmp_path):
    (goals := tmp_path / "goals.json").write_text(json.dumps([{"inform_slots": {"people": 2}}]))
    _, notes = initialised(tmp_path, "available", "4", "7", goals=goals)
    assert any(note.startswith("Set `takes` to 1 or people") for note in notes)
    with pytest.raises(InputError, match="set `takes` to 1 or people"):
        load_domain(tmp_path)


def test_a_number_is_the_stock_of_every_row_and_a_party_shares_a_single_one(tmp_path):
    table, details = "name,seat\nAda,1\nBix,2\n", {"people": {"type": "number"}}
    once = make_domain(tmp_path, table, {"name": {}}, stock=1, details=details)
    assert (once.rows.stock.tolist(), once.quantities({"people": 3})) == ([1, 1], [1])
    assert once.rows.values(0).keys() == {"name"}
    ten = make_domain(tmp_path, table, {"name": {}}, stock=10, details=details)
    assert (ten.rows.stock.tolist(), ten.quantities({"people": 3})) == ([10, 10], [3])


@pytest.mark.parametrize("cell", ["FULL", "tbc", ""])
def test_a_cell_that_is_no_count_takes_its_row_off_and_the_others_keep_their_stock(tmp_path, cell):
    rows = [f"Row {n},{count}" for n, count in enumerate([4, 5, 6, 7, 8, cell])]
    (tmp_path / "table.csv").write_text("\n".join(["name,places left", *rows]))
    init_domain(tmp_path, tmp_path / "table.csv")
    assert sorted(load_domain(tmp_path).rows.stock) == [4, 5, 6, 7, 8]


@pytest.mark.parametrize(
    ("header", "last", "stock", "rows"),
    [
        ("date,time,Booked by", "Mrs Hale", "1", 2),
        ("date,time,Patient", "Tom Hale", "1", 2),
        ("date,time,Stylist", "Jo", "1", 3),
        ("date,time,Screen", "Main", None, 3),
    ],
)
def test_a_row_of_a_diary_is_booked_once_and_not_if_someone_has_it(tmp_path, header, last, stock, rows):
    task, _ = initialised(
        tmp_path, header, "2090-01-01,09:00,", "2090-01-01,10:00,", f"2090-01-02,09:00,{last}"
    )
    assert (task.stock, len(load_domain(tmp_path).rows)) == (stock, rows)


def test_a_currency_sign_in_a_name_makes_the_column_money(tmp_path):
    task, _ = initialised(tmp_path, "Price £,Fuel £", "22,40", "28,41", "35,47")
    assert [(slot.unit, slot.use) for slot in task.slots.values()][1:] == [("£", "search"), ("£", "hidden")]


def test_only_a_date_that_reads_two_ways_needs_its_order_set(tmp_path):
    slots = {"name": {}, "built": {"type": "date"}}
    domain = make_domain(tmp_path, "name,built\nAda,2001-01-05\nBix,31/01/2001\n", slots)
    assert domain.meaning("built", "31/01/2001") == domain.meaning("built", "2001-01-31")
    with pytest.raises(InputError, match="day-first"):
        make_domain(tmp_path, "name,built\nAda,02/01/2001\nBix,31/01/2001\n", slots)


@pytest.mark.parametrize(("header", "rows"), [("Off?", 2), ("On hold", 2), ("Off road", 3)])
def test_a_row_that_is_ticked_as_off_is_not_offered(tmp_path, header, rows):
    initialised(tmp_path, f"price,{header}", "5,", "6,yes", "7,")
    assert len(load_domain(tmp_path).rows) == rows
