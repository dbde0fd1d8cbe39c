"""Reading numbers, money, clock times and dates from a run of words."""

import calendar
import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from text_to_num import alpha2digit

from ...kb.spec.schema import Slot
from ...kb.tables.units import conversion, singular
from ...kb.tables.values import meaning

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = "january february march april may june july august september october november december".split()
MONEY = {
    word: code
    for code, spellings in {
        "USD": "$ dollar dollars buck bucks usd",
        "EUR": "€ euro euros eur",
        "GBP": "£ pound pounds quid gbp",
        "INR": "₹ rupee rupees rs inr",
        "JPY": "¥ yen jpy",
    }.items()
    for word in spellings.split()
}
_MULTIPLES = {"k": 1e3, "grand": 1e3, "thousand": 1e3, "lakh": 1e5, "lac": 1e5, "million": 1e6, "mil": 1e6}
_MULTIPLES |= {"crore": 1e7, "cr": 1e7, "billion": 1e9, "bn": 1e9, "dozen": 12, "hundred": 100}
_PARTS_OF_DAY = {"morning": (5, 12), "lunchtime": (11.5, 14), "afternoon": (12, 17), "evening": (17, 24)}
_PARTS_OF_DAY |= {"night": (19, 24), "tonight": (17, 24)}
_DAY_WORDS = {
    "today",
    "tomorrow",
    "tonight",
    "yesterday",
    "weekend",
    "week",
    "weeks",
    "days",
    "month",
    "year",
}
_WEEKDAY_NUMBERS = {name[:length]: n for n, name in enumerate(WEEKDAYS) for length in (3, 4, 5, 9)}
_DAY_WORDS |= {name[:length] for name in MONTHS for length in (3, 4, 9)} | _WEEKDAY_NUMBERS.keys()
_NUMBER = re.compile(r"(?:(?<![\w.,:/])|(?<=^-))-?\d[\d.,]*(?![\d:/])")
_CLOCK = re.compile(r"(?<![\d.,/])(?:(half|quarter|\d+) (past|to) )?(\d\d?)(?:[:. ]?(\d\d))?(?![\d,/])")


class Interval(NamedTuple):
    """Equal ends for one value. Numbers as they are, times in minutes, dates as day numbers."""

    low: float
    high: float


@lru_cache(maxsize=4096)
def in_digits(words: tuple[str, ...]) -> str:
    text = " ".join(words)
    is_mixed = re.search(r"\d (hundred|thousand|million|billion)", text)  # `read_number` multiplies those
    return (
        alpha2digit(text.replace(" - ", "-"), "en", 0)
        if any(map(str.isalpha, words)) and not is_mixed
        else text
    )


def read_number(words: Sequence[str], unit: str | None = None, decimal: str = ".") -> Interval | None:
    """Such as "50k", "6 lakh", "the 90s", or "two and a half hours" in `unit`."""
    return _number(in_digits(tuple(words)), unit, decimal)


@lru_cache(maxsize=4096)
def _number(text: str, unit: str | None, decimal: str) -> Interval | None:
    text = re.sub(r"^half an?\b", "0.5", re.sub(r"^an? (?=\D)", "1 ", text))
    if len(found := _NUMBER.findall(re.sub(r"^(-|minus) ", "-", text))) != 1:
        return None
    digits = found[0].rstrip(".,")
    has_decimal_comma = re.fullmatch(r"\d+,\d\d?", digits) or (
        decimal == "," and not re.search(r"\.\d\d?$", digits)
    )
    number = meaning(digits, Slot(type="number", decimal="," if has_decimal_comma else "."))
    if isinstance(number, str):
        return None
    after = text.partition(digits.lstrip("-"))[2].split()
    if after[:1] in (["s"], ["'s"]) and number % 10 == 0:
        start = number + (number < 100) * (2000 if number < 30 else 1900)
        return Interval(start, start + 9)
    number += 0.5 * (" and a half" in text)
    for word in after:
        number *= _MULTIPLES.get(word.removesuffix("s"), 1) * (conversion(word, unit or "") or 1)
    return Interval(round(number, 6), round(number, 6))


def is_an_age(words: Sequence[str], start: int, stop: int) -> bool:
    """Whether these words count years back from today, as in "5 years old" and "the last 3 years"."""
    around = in_digits(tuple(words[max(0, start - 1) : stop + 2]))
    return bool(re.search(r"\b\d\d? (years?|yrs?) (old|ago)|(last|past) \d\d? years", around))


def read_time(words: Sequence[str], usual: Interval, hint: Sequence[str] = ()) -> Interval | None:
    """A clock time or a part of the day. Without am or pm, `hint` decides, or else what is `usual`."""
    text = in_digits(tuple(words)).replace("noon", "12 pm" if "afternoon" not in words else "noon")
    text = (
        re.sub(r"\bhalf (?=\d)", "half past ", text).replace("midday", "12 pm").replace("midnight", "12 am")
    )
    if len(found := _CLOCK.findall(text)) != 1:
        hours = next((_PARTS_OF_DAY[word] for word in map(singular, words) if word in _PARTS_OF_DAY), None)
        return Interval(hours[0] * 60, min(hours[1] * 60, 1439)) if hours and not found else None
    offset, side, hour, minute = found[0]
    if int(hour) > 24 or int(minute or 0) > 59:
        return None
    shift = {"": 0, "half": 30, "quarter": 15}.get(offset) or int(offset or 0)
    minutes = int(hour) * 60 + int(minute or 0) + (-shift if side == "to" else shift)
    if 1 <= int(hour) <= 12 and not hour.startswith("0"):
        early = minutes - 720 * (int(hour) == 12)
        halves = (w for w in (*text.split(), *hint) if w in ("am", "pm", "morning") or w in _PARTS_OF_DAY)
        if half := next(halves, None):
            minutes = early + 720 * (half not in ("am", "morning"))
        elif not usual.low <= early <= usual.high or (
            early < 480 and not minute and early + 720 <= usual.high
        ):
            minutes = early + 720
    return Interval(minutes % 1440, minutes % 1440)


def may_be_date(words: Sequence[str]) -> bool:
    """A quick look, as reading a date takes milliseconds."""
    return not _DAY_WORDS.isdisjoint(words) or bool(
        re.search(r"\d[/-]\d|\d ?(st|nd|rd|th)\b|^(19|20)\d\d\b|\d0 '?s$", in_digits(tuple(words)))
    )


@lru_cache(maxsize=1024)
def read_date(words: tuple[str, ...], today: date, day_first: bool | None, latest: date) -> Interval | None:
    """A day, a weekend, a week, a month or a year. One with no year is the next, up to `latest`."""
    text = re.sub(r"(\d) (st|nd|rd|th)\b", r"\1\2", in_digits(words))
    text = re.sub(r"\b(on|the|this|coming|of|morning|afternoon|evening|night)\b|,", " ", text).strip()
    if (
        re.fullmatch(r"\d{4}|\d+ '?s", text)
        and (years := read_number(text.split()))
        and 1000 < years.low < 3000
    ):
        return _days(date(int(years.low), 1, 1), date(int(years.high), 12, 31))
    if nth := re.fullmatch(r"(?:[a-z]+day +)?(\d\d?)(?:st|nd|rd|th)?", text):
        start = min(today, latest.replace(day=1)) if latest < today else today
        days = (start + relativedelta(months=ahead, day=int(nth[1])) for ahead in range(3))
        return next((_days(day, day) for day in days if day >= start and day.day == int(nth[1])), None)
    monday = today - timedelta(today.weekday() - 7 * text.startswith("next"))
    if text.removeprefix("next ") in ("week", "weekend"):
        return _days(max(today, monday + timedelta(5 * text.endswith("end"))), monday + timedelta(6))
    if (weekday := _WEEKDAY_NUMBERS.get(text.removeprefix("next ").strip(" ."))) is not None:
        ahead = (weekday - today.weekday()) % 7
        day = today + timedelta(ahead or 7 * text.startswith("next"))
        return _days(day, day)
    numeric = re.fullmatch(r"(\d\d?)[/.](\d\d?)(?:[/.]\d+)?", text)
    if numeric and day_first is None and numeric[1] != numeric[2] and max(map(int, numeric.groups())) <= 12:
        return None  # it could be either of two days
    return _parsed_date(
        text.replace("tonight", "today") or "today", today, bool(numeric and day_first), latest
    )


def _parsed_date(text: str, today: date, day_first: bool, latest: date) -> Interval | None:
    from dateparser.date import DateDataParser

    settings = {
        "RELATIVE_BASE": datetime.combine(today, datetime.min.time()),
        "PREFER_DATES_FROM": "current_period",
        "TIMEZONE": "UTC",  # days need no zone, and its look for the local one fails on a TZ such as UTC0
    }
    settings |= {"DATE_ORDER": "DMY"} if day_first else {}
    found = DateDataParser(["en"], settings=settings).get_date_data(text)  # pyright: ignore[reportArgumentType]
    if not found.date_obj:
        return None
    first = last = found.date_obj.date()
    if found.period == "month" and not re.search(r"\d months?", text):
        first, last = first.replace(day=1), first.replace(day=calendar.monthrange(first.year, first.month)[1])
    names_a_day = re.search(rf"\d[/.]\d|\b({'|'.join(month[:3] for month in MONTHS)})", text)
    if names_a_day and not re.search(r"\d{4}|\d[/.]\d+[/.]\d", text):
        years = int(last < today)
        while first + relativedelta(years=years) > latest and first.year + years > 1:
            years -= 1
        first, last = first + relativedelta(years=years), last + relativedelta(years=years)
    return _days(first, last)


def _days(first: date, last: date) -> Interval:
    return Interval(first.toordinal(), last.toordinal())


def read_place(words: Sequence[str], count: int) -> int | None:
    """A place in a list of `count`, from 1: "second", "2", "last"."""
    named = {"last": count, "bottom": count, "final": count, "latter": count, "top": 1, "former": 1}
    named |= {"middle": (count + 1) // 2}
    found = re.search(r"\d{1,6}", in_digits(tuple(words)))
    return next((named[word] for word in words if word in named), int(found[0]) if found else 0) or None
