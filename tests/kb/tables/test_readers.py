import json
import random
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet
from rejoinder.cli import main
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.infer.intake import Intake
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.kb.tables import columns
from rejoinder.kb.tables.table import read_table

ENDINGS = ["csv", "json", "jsonl", "xlsx", "parquet", "db"]


def saved(path, names, rows):
    objects = [dict(zip(names, row, strict=True)) for row in rows]
    match path.suffix:
        case ".csv":
            lines = (",".join("" if cell is None else str(cell) for cell in row) for row in [names, *rows])
            path.write_text("\n".join(lines), "utf-8")
        case ".json":
            path.write_text(json.dumps(objects))
        case ".jsonl":
            path.write_text("".join(json.dumps(row) + "\n" for row in objects))
        case ".xlsx":
            workbook(path, {"Sheet": [names, *rows]})
        case ".parquet":
            parquet.write_table(pa.Table.from_pylist(objects), path)
        case ".db":
            with closing(sqlite3.connect(path)) as database, database:
                database.execute(f"CREATE TABLE things ({','.join(names)})")
                database.executemany(f"INSERT INTO things VALUES ({','.join('?' * len(names))})", rows)
    return path


def workbook(path, sheets, formats=None, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for place, pattern in (formats or {}).items():
        sheet[place].number_format = pattern
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(path)
    return path


def cells(table):
    return {name: [column.cell(row) for row in range(len(table))] for name, column in table.columns.items()}


def test_every_format_gives_the_same_slots_rows_and_keys(tmp_path):
    draw, made = random.Random(0), []
    rows = [
        (f"Café {n}", draw.choice(["Ely", " Rye", None]), draw.choice([9, 12.5, 0, None]), f"0{n % 90:03}")
        for n in range(700)  # more than a batch
    ]
    for ending in ENDINGS:
        table = saved(tmp_path / f"t.{ending}", ["name", "town", "price", "zip"], rows)
        task, _ = init_domain(tmp_path / ending, table)
        found = load_domain(tmp_path / ending).rows
        made.append((task.slots, {found.key(row): found.values(row) for row in range(len(found))}))
    assert made == [made[0]] * len(ENDINGS)
    assert sorted(row["zip"] for row in made[0][1].values()) == sorted(row[3] for row in rows)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("count", [11, 600])
def test_too_many_rows_are_refused(tmp_path, monkeypatch, ending, count):
    monkeypatch.setattr(columns, "MAX_ROWS", 10)
    table = saved(tmp_path / f"t.{ending}", ["a", "b"], [(n, n) for n in range(count)])
    with pytest.raises(InputError, match="more than 10 rows"):
        init_domain(tmp_path / "domain", table)


def test_line_breaks_within_cells_do_not_count_as_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "MAX_ROWS", 10)
    (tmp_path / "t.csv").write_text("a,b\n" + ('x,"' + "line\n" * 40 + '"\n' + "\n" * 40) * 10)
    assert len(read_table(tmp_path / "t.csv")) == 10


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_remembered(tmp_path, encoding):
    (tmp_path / "t.csv").write_text("name,price\nCafé,€5\n", encoding)
    with pytest.raises(InputError, match="--encoding"):
        init_domain(tmp_path / "domain", tmp_path / "t.csv")
    init_domain(tmp_path / "domain", Intake(tmp_path / "t.csv", encoding))
    assert load_domain(tmp_path / "domain").rows.values(0) == {"name": "Café", "price": "€5"}


@pytest.mark.parametrize(
    ("value", "pattern", "text"),
    [
        (2134, "00000", "02134"),
        (2134, "[<=99999]00000;00000\\-0000", "02134"),
        (21340001, "[<=99999]00000;00000\\-0000", "02134-0001"),
        (6175550100, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(617) 555-0100"),
        (1200.5, '"$"#,##0.00', "$1200.50"),
        (-3, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$3.00"),
        (9.999, "#,##0.00\\ [$€-407]", "9.999 €"),
        (74, '0" bhp"', "74 bhp"),
        (0.155, "0%", "15.5%"),
        (1500000, '0.0,,"M"', "1500000"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "yes"),
        (datetime(2024, 2, 1), "dd/mm/yy", "2024-02-01"),
        (datetime(2024, 2, 1, 19, 30), "dd/mm/yy hh:mm", "2024-02-01 19:30"),
        (time(8, 5), "h:mm", "08:05"),
    ],
)
def test_a_workbooks_cell_keeps_what_its_format_shows(tmp_path, value, pattern, text):
    path = workbook(
        tmp_path / "t.xlsx", {"Sheet": [[], [None, "name", "x"], [None, "a", value]]}, {"C3": pattern}
    )
    assert cells(read_table(path)) == {"name": ["a"], "x": [text]}


def test_currencies_are_not_mixed_up(tmp_path):
    rows = [["name", "price"], ["a", 1], ["b", 2]]
    with pytest.raises(InputError, match="column B shows"):
        read_table(workbook(tmp_path / "t.xlsx", {"Sheet": rows}, {"B2": '"$"0', "B3": '"£"0'}))


def test_the_fullest_sheet_is_read_below_its_title_with_merged_cells_filled(tmp_path):
    menu = [[], ["Our menu"], [], ["course", "dish"], ["Soup", "Leek"], [None, "Pea"], ["Cake", "Plum"]]
    path = workbook(
        tmp_path / "t.xlsx", {"Cover": [["a", "b"], [1, 2]], "Menu": menu}, merged=["A2:B2", "A5:A6"]
    )
    task, notes = init_domain(tmp_path / "domain", path)
    assert task.sheet == "Menu" and "'Cover'" in notes[0]
    assert cells(read_table(path)) == {"course": ["Soup", "Soup", "Cake"], "dish": ["Leek", "Pea", "Plum"]}
    assert cells(read_table(path, sheet="Cover")) == {"a": ["1"], "b": ["2"]}
    with pytest.raises(InputError, match="did you mean 'Menu'"):
        read_table(path, sheet="menus")


def test_parquets_types_are_spelt_as_people_type_them(tmp_path):
    given = {
        "rating": pa.array([4.1, float("nan")], pa.float32()),
        "price": pa.array([Decimal("12.50"), None]),
        "kind": pa.array(["a", "a"]).dictionary_encode(),
        "tags": pa.array([["x, y", "z"], []]),
        "size": pa.array([{"width": 1}, None]),
        "day": pa.array([date(2024, 2, 1), None]),
        "at": pa.array([10**18 + 1, None], pa.timestamp("ns")),
        "photo": pa.array([b"\xff", None]),
        "__index_level_0__": pa.array([5, 6]),
    }
    parquet.write_table(pa.table(given), tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert cells(table) == {
        "rating": ["4.1", ""],
        "price": ["12.50", ""],
        "kind": ["a", "a"],
        "tags": ["x, y; z", ""],
        "size.width": ["1", ""],
        "day": ["2024-02-01", ""],
        "at": ["2001-09-09 01:46:40", ""],
        "photo": ["", ""],
    }
    assert "'photo'" in table.notes[0]


def test_init_says_what_each_column_holds(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("name,price,email\nA\x1b[2J,$9,a@b.co\nB,$120,\nC,N/A,\n")
    main(["init", str(tmp_path / "domain"), "--table", str(tmp_path / "t.csv")])
    said = capsys.readouterr().out
    assert "3 rows" in said and "$9 to $120; 1 empty" in said and "looks private: 'email'" in said
    assert "a@b.co" not in said and "\x1b[2J" not in said


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_point_before_three_digits_is_in_doubt_only_in_text(tmp_path, ending):
    def decimal(folder, *given):
        table = saved(tmp_path / f"{folder}.{ending}", ["name", "seats"], list(zip("ab", given, strict=True)))
        return init_domain(tmp_path / folder, table)[0].slots["seats"].decimal

    assert decimal("text", "1.200", "2.500") == "unknown"
    assert decimal("numbers", 1.125, 2.375) == ("unknown" if ending == "csv" else ".")


def gigs(tmp_path, ending, starts, timezone):
    init_domain(tmp_path, saved(tmp_path / f"t.{ending}", ["name", "starts"], [("Gig", starts)]))
    with (tmp_path / "domain.yaml").open("a") as file:
        file.write(f"timezone: {timezone}\n" * bool(timezone))
    return load_domain(tmp_path).rows.values(0)["starts"]


@pytest.mark.parametrize(
    ("ending", "starts", "timezone", "shown"),
    [
        ("parquet", datetime(2090, 6, 1, 18, 30, tzinfo=UTC), "Europe/London", "2090-06-01 19:30"),
        ("json", "2090-01-01T18:30:00.000000+00:00", "Europe/London", "2090-01-01 18:30"),
        ("csv", "2090-06-01T23:00Z", "Europe/London", "2090-06-02 00:00"),
        ("db", "2090-06-01 14:30:00-04", "Asia/Kolkata", "2090-06-02 00:00"),
        ("xlsx", "1 June 2090 18:30 +00:00", "Europe/Paris", "2090-06-01 20:30"),
        ("csv", "2090-06-01T19:30+01:00", "UTC", "2090-06-01 18:30"),
        ("csv", "2090-06-01T19:30+01:00", "", "2090-06-01T19:30+01:00"),
        ("csv", "2090-06-01 19:30", "Asia/Tokyo", "2090-06-01 19:30"),
        ("csv", "2090-06-01 09:00-11:00", "Asia/Tokyo", "2090-06-01 09:00-11:00"),
    ],
)
def test_a_moment_with_a_zone_is_put_on_the_domains_clock(tmp_path, ending, starts, timezone, shown):
    assert gigs(tmp_path, ending, starts, timezone) == shown


def test_times_in_utc_need_a_timezone(tmp_path):
    with pytest.raises(InputError, match="set `timezone`"):
        gigs(tmp_path, "csv", "2090-06-01T18:30Z", "")


@pytest.mark.parametrize("depth", [40, 900, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}"), ('[{"a":', "}]")])
@pytest.mark.parametrize(
    ("name", "option"), [("t.json", "table"), ("t.jsonl", "table"), ("t.json", "goals"), ("t.jsonl", "faq")]
)
def test_deep_nesting_is_refused(tmp_path, name, option, opening, closing, depth):
    row = f'{{"inform_slots": {{}}, "x": {opening * depth}1{closing * depth}}}'
    (tmp_path / name).write_text(row if name.endswith("l") else f"[{row}]")
    files = {"table": saved(tmp_path / "t.csv", ["name", "x"], [("a", 1)]), option: tmp_path / name}
    with pytest.raises(InputError, match="more than 32 deep"):
        init_domain(tmp_path / "domain", **files)
