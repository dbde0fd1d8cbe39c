import pytest
from rejoinder.kb.infer.schema_inference import infer_task
from rejoinder.kb.spec.schema import MAX_SLOTS, Source
from rejoinder.kb.tables.columns import Column, Table
from rejoinder.kb.tables.values import meaning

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
            "about",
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


PEOPLE, STRANGERS = "Ann Lee|Tom Fox|Ann Lee|Sue Poe", "Ngozi Eze|Bao Tran|Aroha Ngata|Eero Salo"
PINS, BELOW = "4821|9930|1276|5504", "55|61|70|83"


@pytest.mark.parametrize(
    ("cells", "private", "public"),
    [
        (PEOPLE, "tenant|landlord|last driver|Vermieter|held for", "director|teacher|designer name"),
        (STRANGERS, "occupant|Mieter|sold by", "author|brand|neighbourhood"),
        (PINS, "pin|alarm|meter cupboard|Türcode|door", "mileage|elevation|battery mah"),
        ("hunter2x|Calm4you|k9Tz2mQp|letmein77", "wifi_key|wlan|zoom", "model no|product code"),
        ("43915|44288|43783|45101", "alarm", "opened"),
        ("0412|7789|0301|5562", "padlock|barrier", "zip|part number"),
        ("sunshine|letmein|swordfish|teapot", "wifi key|login", "flavour|mood"),
        (BELOW, "net_rate|trade|fob|min offer|teacher fee|coste", "sale price|child|deposit|weight"),
        ("£400|£30|£210|£75", "payout|lease pm|arrears", "weekly rate|excess"),
        ("4%|9%|2%|60%", "returns|split", "discount|abv"),
        ("0117 496 0123|0117 496 0456|0117 496 0123|0117 496 0789", "parent tel|kin", "shop phone|contact"),
        ("chase the invoice|ok|damp in the bath|ok", "todo|issues", "description|openhours"),
        ("Green Park|Bond Street|Hull City|Best Stay", "landlord", "tube|rival"),
        ("First Owner|Second Owner|First Owner|First Owner", "supplier", "owner|history"),
    ],
)
def test_cells_that_could_do_harm_are_shown_only_under_a_name_that_vouches_for_them(cells, private, public):
    def use(name):
        columns = {"flat": "Rose|Ivy|Oak|Elm", "price": "80|90|99|120", name: cells}
        return inferred({name: texts.split("|") for name, texts in columns.items()}).slots[name].use

    assert [name for name in f"{private}|{public}".split("|") if use(name) == "hidden"] == private.split("|")


@pytest.mark.parametrize(
    ("columns", "named", "hidden"),
    [
        ({"sitter": STRANGERS, "rate": BELOW}, "sitter", []),
        ({"room": "101|102|103|104", "guest": STRANGERS}, "room", ["guest"]),
        (
            {"Haus": "A|B|C|D", "Preis": "80|90|99|120", "EK": BELOW, "Baujahr": "1990|2004|1931|2020"},
            "Haus",
            ["EK"],
        ),
    ],
)
def test_doubt_spares_the_rows_name_and_needs_no_english(columns, named, hidden):
    task = inferred({name: cells.split("|") for name, cells in columns.items()})
    assert (task.name_column, [name for name, slot in task.slots.items() if slot.use == "hidden"]) == (
        named,
        hidden,
    )


def test_surnames_under_a_heading_about_who_has_booked_are_hidden():
    cells = ["Mrs Okafor x2", "Hendry", "Dunmore", "Bellweather", *[""] * 76]
    slots = inferred({"name": NAMES, "kind": KINDS, "Booked so far": cells, "Private room": FLAGS}).slots
    assert (slots["Booked so far"].use, slots["Private room"].use) == ("hidden", "search")
