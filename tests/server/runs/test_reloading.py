import shutil

import openpyxl
import pytest
from helpers import BISTRO, BISTRO_SLOTS, YES, make_domain
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.server.runs.reloading import Watch, check_successor
from serving import eventually, move, notices

LINES = BISTRO.splitlines(keepends=True)


@pytest.mark.parametrize(
    ("table", "slots", "cause"),
    [
        ("".join(LINES[:4]), {}, "shrink from 7 rows to 3"),
        (BISTRO, {"price": {}}, "'price' would change from number to text"),
        (BISTRO.replace("$2", "€2"), {}, "50% of column 'price'"),
        (
            BISTRO.replace("cuisine", "was").replace("phone", "cuisine").replace("was", "phone"),
            {},
            "'cuisine'",
        ),
        (BISTRO.replace("Thai", "").replace("Italian", ""), {}, "71% of column 'cuisine' would be empty"),
    ],
)
def test_a_much_smaller_or_retyped_table_is_refused(bistro, tmp_path, table, slots, cause):
    with pytest.raises(InputError, match=cause):
        check_successor(bistro, make_domain(tmp_path, table, BISTRO_SLOTS | slots))


def test_ordinary_changes_are_taken(bistro, tmp_path):
    table = "".join(LINES[:5]) + "1984,Greek,East,ask,6pm,,\n"
    assert check_successor(bistro, make_domain(tmp_path, table, BISTRO_SLOTS)) is None


def test_a_file_is_read_only_once_it_has_stopped_growing(tmp_path):
    watch, seen = Watch(tmp_path), []
    for text in ("a", "ab", None):
        if text:
            (tmp_path / "table.csv").write_text(text)
        (tmp_path / "rejoinder.db").write_text(str(seen))
        seen.append(watch.has_changed())
    watch.mark_handled()
    assert [*seen, watch.has_changed()] == [False, False, True, False]


def test_a_filter_that_hides_most_rows_is_no_broken_export(tmp_path):
    book = openpyxl.Workbook()
    for row in [("name", "town"), *((f"Inn {n}", "Ely") for n in range(9))]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    init_domain(tmp_path, tmp_path / "t.xlsx")
    before = load_domain(tmp_path)
    book.active.row_dimensions.group(2, 9, hidden=True)
    book.save(tmp_path / "t.xlsx")
    check_successor(before, after := load_domain(tmp_path))
    assert (len(after.rows), after.unbookable) == (1, 8)


def test_a_row_is_not_booked_from_the_old_table_while_a_change_is_refused(serve, shop, tmp_path):
    run = shutil.copytree(shop, tmp_path / "run")
    server, table = serve(run=run), (run / "table.csv").read_text()
    user = server.user()
    user.offered("Lotus")
    (run / "table.csv").write_text(table.replace("North,$20", "North,$25").replace("$35,3", "$35,none"))
    eventually(lambda: "holds no number for 'Basil'" in server.log.read_text())
    assert notices(user.say(YES))[0] == "row_changed"
    assert move(user.book("Nonna")) == "book"
