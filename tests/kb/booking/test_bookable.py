from datetime import UTC, datetime

import pytest
from helpers import make_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.queries.rereading import row_now

TABLE = f"""\
name,price,day,tags,status,seats
A,$10,2020-01-01,"new, sale",Available,1
B,$25,{datetime.now(UTC).date()} 00:01,new,sold,2
C,ask,2999-01-01,,N/A,0
D,$40,,sale,reserved,5
"""
SLOTS = {
    "name": {},
    "price": {"type": "number", "unit": "$"},
    "day": {"type": "date"},
    "tags": {"type": "list"},
    "seats": {"type": "number", "use": "hidden"},
}


@pytest.mark.parametrize(
    ("conditions", "names"),
    [
        (["status = available"], "A"),
        (["status != sold | 'Reserved'"], "AC"),
        (["status = empty"], "C"),
        (["day != empty", "seats > 0"], "AB"),
        (["price <= 25"], "AB"),
        (["day >= today"], "BC"),
        (["day <= today"], "AB"),
        (["tags = sale"], "AD"),
    ],
)
def test_only_rows_that_meet_the_conditions_are_kept_and_their_keys_stay(tmp_path, conditions, names):
    whole, rows = (make_domain(tmp_path, TABLE, SLOTS, bookable=given).rows for given in ([], conditions))
    assert "".join(sorted(rows.values(row)["name"] for row in range(len(rows)))) == names
    assert rows.columns["name"].spellings == ["", *names]  # so that no button and no word hints at the others
    assert all(whole.values(whole.find(rows.key(row))) == rows.values(row) for row in range(len(rows)))


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("available", "compares nothing"),
        ("staus = sold", "did you mean 'status'"),
        ("status = availble", "no row meets"),
        ("status > 3", "needs one number"),
        ("price < cheap", "needs one number"),
    ],
)
def test_a_faulty_condition_is_named(tmp_path, condition, cause):
    with pytest.raises(InputError, match=cause):
        make_domain(tmp_path, TABLE, SLOTS, bookable=[condition])


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("$10", "$11", {"D": 5}),
        ("reserved,5", "viewed,3", {"D": 3}),
        ("reserved", "sold", None),
        ("$40", "$41", None),
        ("$40,", "$40,2030-01-01", None),
        ("D,", "E,", None),
    ],
)
def test_a_row_is_looked_up_again(tmp_path, old, new, found):
    domain = make_domain(tmp_path, TABLE, SLOTS, key="name", stock="seats", bookable=["status != sold"])
    (tmp_path / "table.csv").write_text(TABLE.replace(old, new))
    assert row_now(domain, domain.rows.find("D")) == found
