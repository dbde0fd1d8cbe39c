import random

import pytest
from helpers import (
    BISTRO,
    BISTRO_SLOTS,
    Chat,
    act,
    inform,
    make_domain,
    meets,
    random_constraint,
    random_domain,
    random_rows,
)
from rejoinder.kb.constraints import Constraint
from rejoinder.kb.errors import InputError
from rejoinder.kb.index import arrays
from rejoinder.kb.index.exact_lookup import row_meets
from rejoinder.kb.queries.terms import Terms
from rejoinder.kb.search import find


def names(domain, *constraints, **options):
    return [row["name"] for row in find(domain, [Constraint(*c) for c in constraints], **options)]


@pytest.mark.parametrize(
    ("size", "budget"), [(1, 1 << 22), (64, 1 << 22), (300, 1 << 22), (1100, 1), (2500, 1)]
)
def test_lookup_agrees_with_a_naive_filter(tmp_path, monkeypatch, size, budget):
    monkeypatch.setattr(
        arrays, "_LEAST_BUDGET", budget
    )  # a small budget gives the long strides of a big table
    draw = random.Random(size)
    rows = random_rows(draw, size)
    domain = random_domain(tmp_path, rows)
    terms = Terms(domain)
    for _ in range(80):
        constraints = [random_constraint(draw) for _ in range(draw.randint(1, 3))]
        expected = {row["name"] for row in rows if all(meets(row, *c) for c in constraints)}
        assert sorted(names(domain, *constraints)) == sorted(expected), constraints
        token, row = terms.token(Constraint(*constraints[0])), draw.randrange(size)
        assert row_meets(terms.index, token, row) == meets(domain.rows.values(row), *constraints[0])


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        (("cuisine", "  ＴＨＡＩ "), {"Lotus", "Basil", "Siam Garden"}),
        (("food", "pizza"), {"Roma", "Nonna"}),
        (("cuisine", "Ethiopian"), set()),
        (("area", "North", "!="), {"Basil", "Nonna", "Kerala House"}),
        (("area", "south", "contains"), {"Basil", "Nonna", "Kerala House"}),
        (("area", "sou", "contains"), set()),
        (("price", "$20", "<="), {"Lotus", "Nonna"}),
        (("price", 20, "<"), {"Nonna"}),
        (("opens", "18:00"), {"Lotus", "Basil", "Nonna"}),
        (("opens", "1pm", "<"), {"Roma"}),
        (("features", ("wifi", "terrace"), "all"), {"Lotus", "Tandoor"}),
        (("features", "terrace, wifi"), {"Lotus", "Tandoor"}),
        (("features", "wifi", "!="), {"Roma", "Nonna"}),
    ],
)
def test_each_kind_of_constraint(bistro, constraint, expected):
    assert set(names(bistro, constraint)) == expected


def test_the_spelling_that_the_user_used_comes_first(bistro):
    for spelling, name in (("6pm", "Lotus"), ("18:00", "Basil"), ("6:00PM", "Nonna")):
        assert Chat(bistro).say(inform("opens", spelling), inform("people", 2))["values"]["name"] == name


def test_cheapest_and_dearest_skip_empty_cells(bistro):
    for direction, name in (("low", "Nonna"), ("high", "Basil")):
        assert (
            Chat(bistro).say(act("prefer", "price", value=direction), inform("people", 2))["values"]["name"]
            == name
        )


def test_the_owner_sets_the_order(tmp_path):
    domain = make_domain(tmp_path, BISTRO, BISTRO_SLOTS, order={"slot": "price", "first": "high"})
    assert names(domain) == ["Basil", "Roma", "Siam Garden", "Tandoor", "Lotus", "Nonna", "Kerala House"]


@pytest.mark.parametrize(
    ("constraint", "cause"),
    [
        (("cusine", "Thai"), "did you mean 'cuisine'"),
        (("phone", "0101"), "only be asked about"),
        (("area", "North", "<"), "cannot be compared"),
        (("price", "cheap", "<"), "give one number"),
        (("area", ()), "is empty"),
        (("people", 2), "is a detail"),
    ],
)
def test_a_constraint_that_makes_no_sense_is_refused(bistro, constraint, cause):
    with pytest.raises(InputError, match=cause):
        names(bistro, constraint)


def test_a_date_covers_its_whole_day(tmp_path):
    table = "name,when\na,2030-03-01 18:00\nb,2030-03-01 20:00\nc,2030-03-02\n"
    domain = make_domain(tmp_path, table, {"name": {}, "when": {"type": "date"}})
    found = {
        op: "".join(sorted(names(domain, ("when", "2030-03-01", op))))
        for op in ("=", "!=", "<", "<=", ">", ">=")
    }
    assert found == {"=": "ab", "!=": "c", "<": "", "<=": "ab", ">": "c", ">=": "abc"}
    assert names(domain, ("when", "2030-03-01 20:00")) == ["b"]
