import pytest
from rejoinder.kb.columns import Column, Table
from rejoinder.kb.inference import infer_task
from rejoinder.kb.schema import MAX_SLOTS, Source
from rejoinder.kb.values import meaning

ROWS = range(80)
NAMES, KINDS = [f"Thing {n}" for n in ROWS], ["red", "blue"] * 40
AMOUNTS, FLAGS = [str(10 + n) for n in ROWS], ["yes", "no"] * 40


def inferred(columns):
    table = Table({name: Column.of(cells) for name, cells in columns.items()})
    return infer_task("test", table, Source(table="t.csv"), [])[0]


@pytest.mark.parametrize(
    ("use", "cells", "names"),
    [
        (
            "hidden",
            AMOUNTS,
            "cost_price|Cost|unitCost|Purchase Price ($)|margin|wholesale|door code|Unnamed: 0",
        ),
        ("hidden", KINDS, "Internal notes|notes|Comments|staff_comment|notes (internal)|supplier|E-mail"),
        ("hidden", KINDS, "Owner's phone|customer_name|wifi_password|updated_at|landlord mobile"),
        ("hidden", [f"Ask p{n}@example.org" for n in ROWS], "contact"),
        ("show", AMOUNTS, "id|productID|productid|SKU|phone|latitude"),
        ("show", [f"3f9a-{n:04}" for n in ROWS], "listing"),
        ("show", [f"www.example.org/{n}" for n in ROWS], "more"),
        ("show", [f"+44 20 7946 00{n:02}" for n in ROWS], "contact"),
        (
            "show",
            [f"A lovely thing, number {n}, that would suit nearly any room in the house" for n in ROWS],
            "x",
        ),
        ("show", [f"{n}Nm@ 2000rpm" for n in range(80)], "torque"),
        ("search", AMOUNTS, "internal storage|cost for two|shipping cost|paid|postcode"),
        ("search", KINDS, "owner|seller_type|tasting notes|hybrid"),
        ("search", FLAGS, "private bathroom|has_phone|email alerts"),
    ],
)
def test_a_columns_use(use, cells, names):
    slots = inferred({"name": NAMES, "price": AMOUNTS, **dict.fromkeys(names.split("|"), cells)}).slots
    assert {name: slots[name].use for name in names.split("|")} == dict.fromkeys(names.split("|"), use)


def test_a_cost_is_public_where_it_is_the_only_price():
    assert inferred({"name": NAMES, "cost": AMOUNTS}).slots["cost"].use == "search"


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Unnamed: 0": AMOUNTS, "dish": NAMES}, "dish"),
        ({"customer name": NAMES, "room": NAMES}, "room"),
        ({"id": AMOUNTS, "dish": [*NAMES[1:], NAMES[1]], "blurb": NAMES}, "dish"),
        ({"departure": KINDS, "trainID": [f"TR{n}" for n in ROWS]}, "trainID"),
        ({"colour": KINDS, "flight": [f"ZK10{n}" for n in ROWS]}, "flight"),
    ],
)
def test_the_column_that_names_a_row(columns, expected):
    task = inferred(columns)
    assert (task.name_column, task.slots[expected].use) == (expected, "search")


def test_the_noun_and_the_order_come_from_the_columns_names():
    task = inferred({"hotel_name": NAMES, "energy rating": AMOUNTS, "Guest Rating": AMOUNTS})
    assert (task.noun, task.order.slot, task.order.first) == ("hotel", "Guest Rating", "high")
    plain = inferred({"full name": NAMES, "rating count": AMOUNTS})
    assert (plain.noun, plain.order) == (None, None)


def test_zero_and_one_are_no_and_yes_unless_they_count_something():
    slots = inferred({"name": NAMES, **dict.fromkeys(["wifi", "has_stairs", "stops"], ["0", "1"] * 40)}).slots
    assert [slot.type for slot in slots.values()] == ["text", "yes/no", "yes/no", "number"]


def test_of_too_many_columns_the_emptiest_are_hidden():
    full = {f"c{n}": KINDS for n in range(MAX_SLOTS - 1)}
    slots = inferred({"sparse": ["red", ""] * 40, **full, "name": NAMES}).slots
    assert [name for name, slot in slots.items() if slot.use == "hidden"] == ["sparse"]


@pytest.mark.parametrize(
    ("name", "cells", "expected", "numbers"),
    [
        ("storage", ["1 TB", "2 TB", "1 TB", "512 GB"], ("GB", None), [1000, 2000, 1000, 512]),
        ("weight", ["1.2 kg", "800 g"], ("g", None), [1200, 800]),
        ("RAM (GB)", ["8", "16"], ("GB", "RAM"), [8, 16]),
        ("Price ($)", ["8", "16"], ("$", "price"), [8, 16]),
        ("Price (adult)", ["8", "16"], (None, None), [8, 16]),
    ],
)
def test_units_convert_and_may_stand_in_the_name(name, cells, expected, numbers):
    slot = inferred({"name": NAMES, name: cells * (80 // len(cells))}).slots[name]
    assert (slot.type, slot.unit, slot.label) == ("number", *expected)
    assert [meaning(cell, slot) for cell in cells] == numbers
