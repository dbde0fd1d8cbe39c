import gzip
import json

import pytest
from helpers import BISTRO, BISTRO_SLOTS, make_domain
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.kb.spec.schema import Slot
from rejoinder.kb.tables.values import meaning

CLEAN = "name,town,price\nCafé A,Ely,10\nB,Rye,12\n"
LINES = '{"name": "Café A", "town": "Ely", "price": 10}\n\n{"name": "B", "town": "Rye", "price": 12}\n'


def initialised(tmp_path, content, name="t.csv", goals=None):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    if goals is not None:
        (tmp_path / "g.json").write_text(json.dumps(goals))
    return init_domain(tmp_path / "domain", tmp_path / name, None if goals is None else tmp_path / "g.json")


def rows_of(domain):
    return sorted((domain.rows.values(row) for row in range(len(domain.rows))), key=str)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("t.csv", CLEAN.replace(",", ";")),
        ("t.csv", "sep=;\n" + CLEAN.replace(",", ";")),
        ("t.tsv", CLEAN.replace(",", "\t")),
        ("t.csv", "Our list,,\n\n" + CLEAN + ",,\n\n"),
        ("t.csv", CLEAN.replace(",", " , ").replace("\n", ",,\n")),
        ("t.csv", CLEAN + CLEAN),
        ("t.csv", CLEAN.replace("price\n", "price\n,,EUR\n")),
        ("t.jsonl", LINES),
        ("t.json", LINES),
        ("T.CSV.GZ", gzip.compress(CLEAN.encode(), mtime=0)),
        (
            "t.json",
            '[{"name": "Café A", "town": "Ely", "price": 10}, {"price": 12.0, "name": "B", "town": "Rye"}]',
        ),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, name, content):
    task, _ = initialised(tmp_path, content, name)
    assert task.slots["price"].type == "number"
    assert rows_of(load_domain(tmp_path / "domain")) == [
        {"name": "B", "town": "Rye", "price": "12"},
        {"name": "Café A", "town": "Ely", "price": "10"},
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.json", "[]", "no rows"),
        ("t.csv", "a\n1\n2\n", "only one column"),
        ("t.csv", "a,a\n1,2\n", "two columns named 'a'"),
        ("t.csv", "a,b\n1,2\n3,4\n5,6,7\n", "more cells"),
        ("t.csv", 'a,b\n"1,2\n3,4\n', "check the quotes"),
        ("t.csv", CLEAN.encode("cp1252"), "not UTF-8"),
        ("t.csv", CLEAN.encode("utf-16-le"), "not UTF-8"),
        ("t.csv.gz", CLEAN, "cannot be read"),
        ("t.json", "[{", "not valid JSON"),
        ("t.json", '[{"a": 1, "b": NaN}]', "null in place of NaN"),
        ("t.json", "[1, 2]", "not a list of objects"),
        ("t.jsonl", '{"a": 1, "b": 2}\n{"a": 1,\n', "line 2"),
        ("t.xlsx", "PK", "cannot be read as a workbook"),
        ("t.parquet", CLEAN, "cannot be read as Parquet"),
        ("t.db", CLEAN, "not a database"),
        ("t.pdf", "%PDF", "give a .csv"),
        ("t.csv", "email,notes\na@b.co,rude\n", "every column looks private"),
    ],
)
def test_a_bad_table_is_named_and_nothing_is_written(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        initialised(tmp_path, content, name)
    assert not (tmp_path / "domain").exists()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200", "$30", "N/A"], Slot(type="number", unit="$")),
        (["74 bhp", "103.5 bhp"], Slot(type="number", unit="bhp")),
        (["Rs. 1,200", "Rs. 90", "TBD"], Slot(type="number", unit="rs.")),
        (["$950K", "$1.2M", "$800"], Slot(type="number", unit="$")),
        (["4.1/5", "3/5"], Slot(type="number", unit="/5")),
        (["2h 15m", "45m", "3h"], Slot(type="number", unit="min")),
        (["0", "1", "1"], Slot(type="yes/no")),
        (["1,5", "1.200,25"], Slot(type="number", decimal=",")),
        (["08835", "98101"], Slot(use="hidden")),
        (["8pm", "20:30", "noon"], Slot(type="time")),
        (["8pm", "night"], Slot()),
        (["2024-02-01", "Jun 12 1998"], Slot(type="date")),
        (["01/02/2024", "25/02/2024"], Slot(type="date", dates="day-first")),
        (["Yes", "no", "TRUE"], Slot(type="yes/no")),
        (["a, b", "b, c", "c", "a"], Slot(type="list")),
        (["Ely, England", "Rye, England", "Ayr, Scotland"], Slot()),
        (["https://example.org/a", "https://example.org/b"], Slot(use="show")),
        (["", ""], Slot(use="hidden")),
    ],
)
def test_types_are_inferred(tmp_path, cells, expected):
    task, _ = initialised(
        tmp_path, json.dumps([{"name": f"r{n}", "x": c} for n, c in enumerate(cells)]), "t.json"
    )
    assert task.slots["x"] == expected
    assert load_domain(tmp_path / "domain").task.slots["x"] == expected


@pytest.mark.parametrize(
    ("table", "setting"),
    [("name,x\na,01/02/2024\nb,03/04/2024\n", "dates"), ("name;x\na;1.200\nb;2.500\n", "decimal")],
)
def test_an_ambiguous_column_is_not_guessed(tmp_path, table, setting):
    _, notes = initialised(tmp_path, table)
    assert setting in notes[0]
    with pytest.raises(InputError, match=setting):
        load_domain(tmp_path / "domain")


@pytest.mark.parametrize(
    ("slot", "one", "other"),
    [
        (Slot(type="number"), "two", 2.0),
        (Slot(type="number", decimal=","), "1.200,5", 1200.5),
        (Slot(type="number"), "1,00,000", 100000),
        (Slot(type="number", unit="$"), "$1.2M", "1,200,000"),
        (Slot(type="number", unit="£"), "Free", 0),
        (Slot(type="number", unit="m"), "1.2m", 1.2),
        (Slot(type="number", unit="hours"), "1 hour", 1),
        (Slot(type="number", unit="min"), "2h 15m", "135 min"),
        (Slot(type="date"), "3rd of June 2024", "2024-Jun-03"),
        (Slot(type="date"), "03Jun2024", "3. June 2024"),
        (Slot(type="date"), "June 3, 2024 at 7:30 pm", "2024-06-03T19:30:00.000Z"),
        (Slot(type="time"), "12:15 a.m.", "0:15"),
        (Slot(type="date", dates="day-first"), "1/2/2024", "2024-02-01"),
        (Slot(type="date", dates="month-first"), "1/2/2024", "2 January 2024"),
        (Slot(type="yes/no"), True, "Yes"),
        (Slot(), "STRASSE  5", "Straße 5"),
    ],
)
def test_spellings_of_one_value(slot, one, other):
    assert meaning(one, slot) == meaning(other, slot)


def test_goals_make_columns_searchable_and_bring_details(tmp_path):
    goals = [
        {"inform_slots": {"phone": "1", "seats": n}, "request_slots": {"ticket": "UNK"}}
        for n in ["two", *"123456789"]
    ]
    goals[0]["inform_slots"]["greeting"] = "hi"
    task, notes = initialised(tmp_path, "name,phone\na,1\nb,2\n", goals=goals)
    assert task.slots["phone"].use == "search"
    assert task.details == {"seats": Slot(type="number", whole=True)}
    assert notes == ["Dropped from the goals, as they are not columns: greeting, ticket."]


def test_a_spreadsheets_day_numbers_are_pointed_out(tmp_path):
    _, notes = initialised(tmp_path, "name,opened,price\na,45323,45000\nb,44285,52000\n")
    assert len(notes) == 1 and "'opened'" in notes[0]


def test_awkward_column_names_survive_yaml(tmp_path):
    initialised(tmp_path, 'no,007,"a: b #c",null,<<\nx,y,z,w,v\n')
    assert load_domain(tmp_path / "domain").names == ["no", "007", "a: b #c", "null", "<<"]


def test_a_header_that_names_few_columns_is_still_the_header(tmp_path):
    task, notes = initialised(tmp_path, "name,food,,,\nAroy,Thai,North,good,x\nLotus,Thai,South,bad,y\n")
    assert (list(task.slots), len(notes)) == (["name", "food"], 3)


def test_a_line_of_totals_is_no_row(tmp_path):
    _, notes = initialised(tmp_path, CLEAN + "Total,,22\n")
    assert "Total" in notes[0]
    assert len(load_domain(tmp_path / "domain").rows) == 2


def test_a_slot_with_nothing_after_it_has_the_defaults(tmp_path):
    initialised(tmp_path, CLEAN)
    path = tmp_path / "domain" / "domain.yaml"
    path.write_text(path.read_text().replace("town: {type: text, use: search}", "town:") + "      guest:\n")
    assert load_domain(path).tracked == ["name", "town", "price", "guest"]


def test_init_overwrites_nothing(tmp_path):
    initialised(tmp_path, CLEAN)
    with pytest.raises(InputError, match="exists already"):
        initialised(tmp_path, BISTRO)
    (tmp_path / "domain" / "domain.yaml").unlink()
    with pytest.raises(InputError, match=r"table\.csv exists already"):
        initialised(tmp_path, BISTRO)
    assert (tmp_path / "domain" / "table.csv").read_text("utf-8") == CLEAN


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("town: {type", "town: {typ", "slot 'town' has no setting 'typ'; did you mean 'type'"),
        ("type: number, use", "type: numbr, use", "did you mean 'number'"),
        ("town: {type: text", "town: {type: date", "not of type date"),
        ("      town:", "      twon:", "no column 'twon'; did you mean 'town'"),
        ("      town:", "      price:", "'price' is set twice"),
        ("name_column: name", "name_column: nme", "did you mean 'name'"),
        ("    slots:", "    slot:", "did you mean 'slots'"),
        ("    slots:", "   slots:", r"line \d+"),
        ("# key: id", "key: id", "no column 'id'"),
        ("format: 1", "format: 2", "upgrade rejoinder"),
        ("table.csv", "gone.csv", "does not exist"),
    ],
)
def test_a_mistake_in_domain_yaml_is_named(tmp_path, old, new, cause):
    initialised(tmp_path, CLEAN)
    path = tmp_path / "domain" / "domain.yaml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause) as error:
        load_domain(path)
    assert "\n" not in str(error.value)


def test_keys_follow_the_cells_and_not_the_file(tmp_path):
    one = make_domain(tmp_path / "one", "a,b\nx,1\ny,2\nx,1\n", {"a": {}, "b": {}})
    other = make_domain(tmp_path / "other", "b,c,a\n3,,z\n2,N/A,y\n1,,x\n", {"a": {}, "b": {}})
    assert len(one.rows) == 2
    assert [other.rows.values(other.rows.find(one.rows.key(row))) for row in (0, 1)] == [
        one.rows.values(r) for r in (0, 1)
    ]


def test_a_key_column_must_tell_rows_apart(tmp_path):
    assert make_domain(tmp_path, BISTRO, BISTRO_SLOTS, key="name").rows.find("Roma") >= 0
    with pytest.raises(InputError, match="on different rows"):
        make_domain(tmp_path, BISTRO, BISTRO_SLOTS, key="cuisine")


@pytest.mark.parametrize(("name", "column"), [("movies", "movie"), ("restaurants", "cuisine")])
def test_built_in_tables_are_large_and_skewed(name, column):
    rows = load_domain(name).rows
    counts = rows.columns[column].counts()[1:]
    assert len(rows) >= 1000
    assert counts.max() > 8 * counts.min()
