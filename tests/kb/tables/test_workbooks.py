import gzip
import struct
import tracemalloc
import zipfile
from datetime import datetime, time

import openpyxl
import pytest
from openpyxl.utils import get_column_letter
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError, NothingToBook
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.kb.queries.rereading import row_now
from rejoinder.kb.tables.table import read_table
from rejoinder.kb.tables.values import meaning

ROWS = [["name", "town", "ours"], ["Lotus", "Ely", 39], ["Mill", "Rye", 20], ["Sole", "Ayr", 52]]
CLEAN = {"name": ["Lotus", "Mill", "Sole"], "town": ["Ely", "Rye", "Ayr"], "ours": ["39", "20", "52"]}
TEXT_CELL = 'table:table-cell office:value-type="string"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"


def cells(table):
    return {name: [column.cell(row) for row in range(len(table))] for name, column in table.columns.items()}


def xlsx(path, change=lambda sheet: None, rows=ROWS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(path)
    return path


def packed(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def rewritten(path, change):
    with zipfile.ZipFile(xlsx(path)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    return packed(path, parts | change(parts))


def with_xml(path, before, xml):
    return rewritten(path, lambda parts: {SHEET: parts[SHEET].replace(before, xml + before)})


def links(*pairs):
    each = (f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="{part}"/>' for kind, part in pairs)
    return f"<Relationships>{''.join(each)}</Relationships>"


def ods_row(texts, settings=""):
    row = "".join(f"<{TEXT_CELL}><text:p>{text}</text:p></table:table-cell>" for text in texts)
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    return f"<table:table-row {settings}>{row}{rest}</table:table-row>"


def ods(path, *content):
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<a/>"}
    xml = f'<a><table:table table:name="A">{"".join(content)}</table:table></a>'
    return packed(path, parts | {"content.xml": xml})


def offered(domain):
    return sorted(domain.rows.values(row)["name"] for row in range(len(domain.rows)))


def hide(sheet):
    sheet.column_dimensions["C"].hidden = sheet.row_dimensions[3].hidden = True


def filter_out(sheet):
    sheet.auto_filter.ref = "A1:C4"
    sheet.auto_filter.add_filter_column(1, ["Ely", "Ayr"])
    hide(sheet)


def fold(sheet):
    sheet.column_dimensions.group("C", "F", hidden=True)
    sheet.row_dimensions.group(3, 3, hidden=True)


def hiding_ods(path):
    columns = '<table:table-column table:number-columns-repeated="2"/>'
    columns += '<table:table-column table:visibility="collapse"/>'
    rows = (ods_row(row, 'table:visibility="filter"' * (row[0] == "Mill")) for row in ROWS)
    return ods(path.with_suffix(".ods"), columns, *rows)


def hiding_xlsb(path):
    def record(kind, body):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    sheet = record(148, struct.pack("<4I", 0, 3, 0, 2)) + record(60, struct.pack("<IIIIH", 2, 2, 900, 0, 1))
    sheet += record(145, b"")
    for number, (name, town, ours) in enumerate(ROWS):
        sheet += record(0, struct.pack("<IIHH", number, 0, 300, 0x1000 * (name == "Mill")))
        for column, cell in enumerate((name, town, ours)):
            kind, value = (6, text(cell)) if isinstance(cell, str) else (2, struct.pack("<i", cell << 2 | 2))
            sheet += record(kind, struct.pack("<II", column, 0) + value)
    parts = {
        "_rels/.rels": links(("officeDocument", "xl/workbook.bin")),
        "xl/_rels/workbook.bin.rels": links(("worksheet", "worksheets/sheet.bin")),
        "xl/workbook.bin": record(156, bytes(8) + text("worksheet") + text("A"))
        + record(144, b"")
        + record(157, b""),
    }
    return packed(path.with_suffix(".xlsb"), parts | {"xl/worksheets/sheet.bin": sheet + record(146, b"")})


def hiding_xls(path):
    """A bare stream of Excel 97's records."""

    def record(kind, layout, *values):
        return struct.pack(f"<HH{layout}", kind, struct.calcsize(f"<{layout}"), *values)

    start, style, end = record(0x809, "HH12x", 0x600, 5), record(0xE0, "20x") * 16, record(10, "")
    book = start + style + record(0x85, "IHBx1s", len(start + style + end) + 13, 0, 1, b"A") + end
    book += record(0x809, "HH12x", 0x600, 16) + record(0x7D, "5H2x", 2, 2, 900, 0, 1)
    book += record(0x208, "H10xI", 2, 0x20)
    for number, row in enumerate(ROWS):
        for column, cell in enumerate(str(cell).encode() for cell in row):
            book += record(0x204, f"4Hx{len(cell)}s", number, column, 0, len(cell), cell)
    (path := path.with_suffix(".xls")).write_bytes(book + end)
    return path


@pytest.mark.parametrize(
    "make",
    [
        *(lambda path, how=how: xlsx(path, how) for how in (hide, filter_out, fold)),
        hiding_ods,
        hiding_xlsb,
        hiding_xls,
    ],
)
def test_what_a_sheet_hides_reaches_no_user(tmp_path, make):
    path = make(tmp_path / "t.xlsx")
    task, notes = init_domain(tmp_path / "domain", path)
    assert task.slots["ours"].use == "hidden" and "hides: 'ours'" in str(notes) and "1 row(s)" in str(notes)
    assert cells(read_table(path))["ours"] == ["39", "52"]
    assert offered(load_domain(tmp_path / "domain")) == ["Lotus", "Sole"]


def test_what_is_hidden_later_is_no_longer_shown_or_booked(tmp_path):
    init_domain(tmp_path, path := xlsx(tmp_path / "t.xlsx", rows=[["name", "town", "seats"], *ROWS[1:]]))
    before = load_domain(tmp_path)
    xlsx(path, hide, [["name", "town", "seats"], *ROWS[1:]])
    after = load_domain(tmp_path)
    assert ("seats" in before.slots, "seats" in after.slots, offered(after)) == (
        True,
        False,
        ["Lotus", "Sole"],
    )
    assert [before.rows.values(row)["name"] for row in range(3) if row_now(before, row) is None] == ["Mill"]


def test_a_sheet_may_hide_all_its_rows(tmp_path):
    with pytest.raises(NothingToBook, match="unhide"):
        read_table(xlsx(tmp_path / "t.xlsx", lambda sheet: sheet.row_dimensions.group(2, 4, hidden=True)))


def strict(parts):
    usual, other = "schemas.openxmlformats.org", "purl.oclc.org/ooxml"
    return {name: xml.replace(usual, other).replace("/2006", "") for name, xml in parts.items()}


def prefixed(parts):
    return {SHEET: parts[SHEET].replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns=", "xmlns:x=")}


def loosely_written(parts):
    xml = parts[SHEET].replace('<c r="B2"', "\n<c").replace('<c r="C3"', "<c s='0' r='C3'")
    return {SHEET: xml.replace('<row r="3"', "<row").replace("<v>39<", "<f>A1&amp;1</f><v>3.9E1<")}


GAP = ods_row([], 'table:number-rows-repeated="1048000"')
HARMLESS = {
    "stray space": lambda path: xlsx(path, lambda sheet: sheet.cell(1048576, 16384, " ")),
    "row past the last": lambda path: with_xml(
        path, "</sheetData>", f'<row r="{2**31}"><c r="XFD9000"><v></v></c></row>'
    ),
    "vast merge": lambda path: with_xml(path, "<pageMargins", '<mergeCell ref="A4:XFD1048576"/>'),
    "strict": lambda path: rewritten(path, strict),
    "prefixed": lambda path: rewritten(path, prefixed),
    "loosely written": lambda path: rewritten(path, loosely_written),
    "ods gap": lambda path: ods(path, *map(ods_row, ROWS), GAP, ods_row(["<text:s/>"])),
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_a_harmless_oddity_changes_nothing_and_takes_little_memory(tmp_path, kind):
    path = HARMLESS[kind](tmp_path / "t.xlsx")
    read_table(xlsx(tmp_path / "clean.xlsx"))  # for the imports
    tracemalloc.start()
    table = read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cells(table) == CLEAN and peak < 5_000_000


def test_empty_rows_may_be_formatted_far_below_the_table(tmp_path):
    rows = (f'<row r="{n}" spans="1:3" s="1" customFormat="1" ht="20" hidden="1"/>' for n in range(5, 80_000))
    table = read_table(with_xml(tmp_path / "t.xlsx", "</sheetData>", "".join(rows)))
    assert cells(table) == CLEAN and not table.notes


def sharing(path, items, rows):
    sheet = '<sheet name="A" r:id="worksheet"/>'
    parts = {
        "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": links(
            ("worksheet", "worksheets/sheet1.xml"), ("sharedStrings", "sharedStrings.xml")
        ),
        "xl/workbook.xml": f'<workbook xmlns:r="{LINKS}"><sheets>{sheet}</sheets></workbook>',
        SHEET: f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst>{''.join(f'<si>{item}</si>' for item in items)}</sst>",
    }
    return packed(path, parts)


def test_shared_strings_are_read_plain_or_rich(tmp_path):
    items = ["<t>name</t>", "<t>R&amp;D</t>", "<r><t>a</t></r><r><t>b</t></r><rPh><t>x</t></rPh>", "<t>c</t>"]
    rows = (f'<row><c t="s"><v>{n}</v></c><c t="s"><v>{n + 1}</v></c></row>' for n in (0, 2))
    assert cells(read_table(sharing(tmp_path / "t.xlsx", items, rows))) == {"name": ["ab"], "R&D": ["c"]}


def more_rows(path, cells):
    return with_xml(path, "</sheetData>", "".join(f"<row>{cell}</row>" for cell in cells))


def text_cell(text):
    return f'<c t="inlineStr"><is><t>{text}</t></is></c>'


FILLED = '<table:table-cell table:number-columns-repeated="999" office:value="1"/>'
HOSTILE = {
    "times its size": lambda path: more_rows(path, [text_cell("a" * 9_000_000)]),
    "131,072 characters": lambda path: more_rows(path, [text_cell("a" * 200_000)]),
    "row or cell of over": lambda path: more_rows(
        path, [text_cell("".join(f"{n:a>99}" for n in range(50_000)))]
    ),
    "strewn": lambda path: more_rows(
        path, (f'<c r="{get_column_letter(n)}{n}"><v>1</v></c>' for n in range(5, 3000))
    ),
    "repeats texts": lambda path: sharing(
        path, [f"<t>{'a' * 99_000}</t>"], ['<row><c t="s"><v>0</v></c></row>'] * 9000
    ),
    "row 1048001 and column Z": lambda path: ods(path, GAP, ods_row("a" * 26)),
    "document type": lambda path: rewritten(
        path, lambda _: {"xl/styles.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}
    ),
    "repeats cells": lambda path: ods(
        path, f'<table:table-row table:number-rows-repeated="999999">{FILLED}</table:table-row>'
    ),
    "cannot be read": lambda path: more_rows(path, ["<c>" + "<a>" * 5000 + "</a>" * 5000 + "</c>"]),
    "cells into a byte": lambda path: more_rows(path, (f"{'<c/>' * 200}<c s='{n}'/>" for n in range(7000))),
    "two kinds": lambda path: rewritten(path, lambda _: {"content.xml": "<a/>"}),
}


@pytest.mark.parametrize("cause", HOSTILE)
def test_a_hostile_workbook_is_refused_in_a_line(tmp_path, cause):
    with pytest.raises(InputError, match=f"^[^\n]*{cause}[^\n]*$"):
        read_table(HOSTILE[cause](tmp_path / "t.xlsx"))


def test_a_gzip_bomb_is_refused(tmp_path):
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"a" * 1_000_000) * 1000)
    with pytest.raises(InputError, match="unpacks to over 100 times"):
        read_table(path)


def test_a_stray_cell_changes_no_value_and_reveals_nothing(tmp_path):
    def stray(sheet):
        hide(sheet)
        sheet.cell(1048576, 26, " ")

    rows = [*ROWS, ["#N/A", True, 0.1], ["Pier", datetime(2090, 1, 2), time(8, 5)]]
    clean, sparse = (read_table(xlsx(tmp_path / "t.xlsx", change, rows)) for change in (hide, stray))
    assert (cells(sparse), cells(sparse.hidden_rows)) == (cells(clean), cells(clean.hidden_rows))
    assert sparse.hidden == {"ours"}


def test_a_format_counts_however_far_down_it_starts(tmp_path):
    def priced(sheet, *signs):
        for row, sign in enumerate(signs, 1100):
            sheet.cell(row, 2).number_format = f'"{sign}"0'

    rows = [["name", "price"], *([f"r{n}", 5] for n in range(1101))]
    assert cells(read_table(xlsx(tmp_path / "t.xlsx", lambda s: priced(s, "$"), rows)))["price"][-2] == "$5"
    with pytest.raises(InputError, match="one unit"):
        read_table(xlsx(tmp_path / "t.xlsx", lambda sheet: priced(sheet, "$", "£"), rows))


def test_text_with_a_thousands_point_among_numbers_is_not_guessed(tmp_path):
    rows = [["name", "seats"], ["a", "1.200"], ["b", 40.5], ["c", 1.125]]
    assert "Set `decimal`" in init_domain(tmp_path, xlsx(tmp_path / "t.xlsx", rows=rows))[1][0]
    settings = tmp_path / "domain.yaml"
    settings.write_text(settings.read_text().replace("unknown", "','"))
    domain = load_domain(tmp_path)
    numbers = (meaning(domain.rows.values(row)["seats"], domain.slots["seats"]) for row in range(3))
    assert sorted(numbers) == [1.125, 40.5, 1200]
