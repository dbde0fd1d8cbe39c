import random
from datetime import date, datetime
from itertools import combinations
from pathlib import Path

import pytest
from rejoinder.nlu.quantities.reading import Frame, Interval, Reading, read, read_place

NOW = datetime(2027, 1, 4, 10)
LINES = (Path(__file__).parent / "cases.txt").read_text("utf-8").splitlines()


def setting(name, text):
    if name == "now":
        return datetime.fromisoformat(text)
    if name == "usual":
        return Interval(*(setting("held", end) for end in text.split("/")))
    if name not in ("held", "after"):
        return bool(int(text)) if text.isdigit() else text
    if ":" in text:
        return int(text[:2]) * 60 + int(text[3:])
    return date.fromisoformat(text).toordinal() if "-" in text else float(text)


def shown(reading):
    if reading is None:
        return "-"
    writers = (
        lambda day: date.fromordinal(day).isoformat().removeprefix("2027-"),
        lambda minutes: f"{minutes // 60:02}:{minutes % 60:02}",
        lambda number: f"{number:.12g}",
    )
    values = [
        "/".join(dict.fromkeys(map(write, ends)))
        for write, found in zip(writers, reading[:3], strict=True)
        for ends in found
    ]
    marks = (reading.currency, "age" * reading.is_age, "?" * reading.is_doubtful)
    return " ".join(filter(None, (reading.op, *values, *marks)))


@pytest.mark.parametrize("case", [line for line in LINES if line and line[0] != "#"])
def test_cases(case):
    kind, text, expected, *rest = case.split(" | ")
    settings = (pair.split("=") for pair in "".join(rest).split())
    frame = Frame(NOW)._replace(**{name: setting(name, value) for name, value in settings})
    assert shown(read(kind, text, frame)) == expected


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("second", 2),
        ("the 2nd one", 2),
        ("#2", 2),
        ("number two", 2),
        ("last", 5),
        ("the middle one", 3),
        ("second to last", 4),
        ("seventh", 7),
        ("ninth from last", None),
        ("0", None),
        ("the cheap one", None),
    ],
)
def test_places(text, place):
    assert read_place(text, 5) == place


def test_written_days_read_back():
    draw = random.Random(0)
    forms = [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%d.%m.%Y",
        "%B %d, %Y",
        "%a %d %b %Y",
        "%A, the %dth of %B %Y",
        "%d-%b-%Y",
    ]
    for ordinal in draw.sample(range(700_000, 760_000), 500):
        text = date.fromordinal(ordinal).strftime(draw.choice(forms))
        assert read("date", text, Frame(NOW, day_first=True)) == Reading((Interval(ordinal, ordinal),)), text


def test_a_day_without_a_year_is_the_next_one():
    draw = random.Random(1)
    for _ in range(500):
        today = draw.randrange(730_000, 750_000)
        ordinal = today + draw.randrange(365)
        text = date.fromordinal(ordinal).strftime(draw.choice(["%d %B", "%b %d", "%A %d %B"]))
        assert read("date", text, Frame(datetime.fromordinal(today))).days == ((ordinal, ordinal),), text


def test_every_range_of_days_in_a_month_reads_back():
    for first, last in combinations(range(1, 32), 2):
        days = Interval(*(date(2027, 3, day).toordinal() for day in (first, last)))
        for text in (f"{first} to {last} march", f"{first}-{last} mar", f"march {first} till {last}"):
            assert read("date", text, Frame(NOW)) == Reading((days,)), text


def test_every_minute_reads_back():
    draw = random.Random(2)
    for minutes in range(1440):
        hour, minute = divmod(minutes, 60)
        dial, half = hour % 12 or 12, "am" if hour < 12 else "pm"
        forms = [f"{dial}:{minute:02}{half}", f"{dial} {minute:02} {half}", f"{dial}{minute:02} {half}"]
        forms += [f"{hour:02}h{minute:02}", f"{minute or 60} minutes past {dial} {half}"][: 1 + bool(minute)]
        assert read("time", text := draw.choice(forms), Frame(NOW)).times == ((minutes, minutes),), text


def spelt(number):
    small = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    small += " sixteen seventeen eighteen nineteen"
    for size, name in ((10**6, " million"), (1000, " thousand"), (100, " hundred")):
        if number >= size:
            return spelt(number // size) + name + (f" {spelt(number % size)}" if number % size else "")
    if number < 20:
        return small.split()[number]
    tens = "twenty thirty forty fifty sixty seventy eighty ninety".split()[number // 10 - 2]
    return f"{tens}-{spelt(number % 10)}" if number % 10 else tens


def test_written_numbers_read_back():
    draw = random.Random(3)
    for _ in range(500):
        number = draw.randrange(1000) * 10 ** draw.randrange(5)
        text = draw.choice([str(number), f"{number:,}", spelt(number), f"{number / 1000}k"])
        assert read("number", text, Frame(NOW)).numbers == ((number, number),), text


def test_any_jumble_of_words_gives_a_sound_reading_or_none():
    draw = random.Random(4)
    words = " ".join(line.split(" | ")[1] for line in LINES if line and line[0] != "#").split()
    words += ["9" * 15, "9" * 400, "0", "²", "٣", "½", "\0", "9999"]
    for _ in range(3000):
        text = " ".join(draw.choices(words, k=draw.choice((1, 2, 2, 3, 4, 30))))
        frame = Frame(NOW, held=draw.choice((None, 2, 740_000)), past=draw.random() < 0.2)
        for kind in ("date", "time", "number", "party"):
            if found := read(kind, text, frame):
                assert all(low <= high for values in found[:3] for low, high in values), text
                assert shown(found)
