import os
import random
import subprocess
import sys
from datetime import date

import pytest
from rejoinder.kb.spec.schema import Slot
from rejoinder.nlu.datagen.amounts import write_amount
from rejoinder.nlu.ontology.slot_profiles import Profile, column_label, topics
from rejoinder.nlu.text.quantities import Interval, read_date, read_number, read_time
from rejoinder.nlu.text.tokens import split

TODAY = date(2031, 1, 15)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("two", None, 2),
        ("twenty-five", None, 25),
        ("$1,200", None, 1200),
        ("50k", None, 50_000),
        ("6 lakh", None, 600_000),
        ("1.5 crore", None, 15_000_000),
        ("6,50,000", None, 650_000),
        ("4,5", None, 4.5),
        ("a hundred", None, 100),
        ("two thousand", None, 2000),
        ("two and a half hours", "min", 150),
        ("half an hour", "min", 30),
        ("-5", None, -5),
    ],
)
def test_numbers(text, unit, expected):
    assert read_number(split(text), unit) == (expected, expected)


@pytest.mark.parametrize("text", ["7:30", "3/4", "thai", "1 2"])
def test_what_is_not_one_number(text):
    assert read_number(split(text)) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7", 19),
        ("7am", 7),
        ("11", 11),
        ("12", 12),
        ("12am", 0),
        ("noon", 12),
        ("7.30 p.m.", 19.5),
        ("quarter to eight", 19.75),
        ("07:00", 7),
        ("1930", 19.5),
        ("seven thirty", 19.5),
    ],
)
def test_times(text, expected):
    assert read_time(split(text), Interval(9 * 60, 24 * 60)) == (60 * expected, 60 * expected)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("tomorrow", "2031-01-16", None),
        ("tonight", "2031-01-15", None),
        ("next Friday", "2031-01-17", None),
        ("next fri", "2031-01-17", None),
        ("this mon", "2031-01-20", None),
        ("Wednesday", "2031-01-15", None),
        ("next Wednesday", "2031-01-22", None),
        ("the 9th", "2031-02-09", None),
        ("the third of March", "2031-03-03", None),
        ("Jan 2", "2032-01-02", None),
        ("in two weeks", "2031-01-29", None),
        ("25/12", "2031-12-25", None),
        ("this weekend", "2031-01-18", "2031-01-19"),
        ("February", "2031-02-01", "2031-02-28"),
        ("the 90s", "1990-01-01", "1999-12-31"),
    ],
)
def test_dates(text, first, last):
    days = read_date(tuple(split(text)), TODAY, None, date.max)
    assert [date.fromordinal(day).isoformat() for day in days] == [first, last or first]


def test_a_date_that_could_be_either_of_two_days_needs_the_slots_setting():
    assert read_date(("3/4",), TODAY, None, date.max) is None
    assert date.fromordinal(read_date(("3/4",), TODAY, True, date.max).low) == date(2031, 4, 3)


def test_a_date_without_a_year_stays_within_the_column():
    assert date.fromordinal(read_date(("march", "3"), TODAY, None, date(2019, 3, 14)).low) == date(2019, 3, 3)


def test_whatever_is_written_reads_back():
    draw = random.Random(0)
    number, time, day = (
        Profile("x", Slot(type=kind), topics()["other"], "x") for kind in ("number", "time", "date")
    )
    for _ in range(300):
        amount = draw.choice((draw.randrange(100), 500 * draw.randrange(9000), draw.randrange(100) / 10))
        assert read_number(split(write_amount(amount, number, draw, False))).low == amount
        minutes = draw.randrange(1440)
        assert read_time(split(write_amount(minutes, time, draw, False)), Interval(0, 1440)).low == minutes
    for ordinal in draw.sample(range(730_000, 750_000), 60):
        assert (
            read_date(tuple(split(write_amount(ordinal, day, draw, False))), TODAY, None, date.max).low
            == ordinal
        )


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("starttime", "start time"),
        ("leaveAt", "leave at"),
        ("numberofpeople", "number of people"),
        ("IMDB_Rating", "IMDB rating"),
        ("transmission", "transmission"),
    ],
)
def test_column_names_become_words(name, label):
    assert column_label(name) == label


def test_dates_are_read_in_a_zone_that_has_no_name():
    code = """
from datetime import date
from rejoinder.nlu.text.quantities import Interval, read_date
for words, day in [("march 3", date(2031, 3, 3)), ("in 3 weeks", date(2031, 2, 5))]:
    found = read_date(tuple(words.split()), date(2031, 1, 15), None, date.max)
    assert found == Interval(day.toordinal(), day.toordinal()), words
"""
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"TZ": "UTC0"}, check=True)
