"""What a cell or a user's value means: normal text, words, numbers, dates, times, yes and no."""

import math
import re
import unicodedata
from datetime import datetime
from typing import TypeAlias

from dateutil import parser as date_parser

from ..spec.schema import Slot
from .units import conversion, singular

Value: TypeAlias = str | int | float | bool
Meaning: TypeAlias = float | str  # a parsed value, or else normal text

CURRENCIES = "$€£¥₹"
_BLANKS = frozenset({"", "n/a", "null", "-", "--", "\u2013", "\u2014"})
_BLANKS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # a spreadsheet's errors
_BLANKS_UNLESS_TEXT = _BLANKS | {"na", "n.a.", "nan", "none", "?"}  # "NA" and "None" can be real names
_YES_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "1": 1.0, "no": 0.0, "n": 0.0, "false": 0.0, "0": 0.0}
_YES_NO |= {"t": 1.0, "\u2713": 1.0, "\u2714": 1.0, "f": 0.0, "\u2717": 0.0, "\u2718": 0.0}
COUNT_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_NUMBER_WORDS = {word: float(number) for number, word in enumerate(COUNT_WORDS)}
_SIGN = rf"[{CURRENCIES}]|(?:us|r|a|au|c|ca|nz|hk|s)\$|rs\.?|kr\.?|usd|eur|gbp|inr|chf|aud|cad|jpy|aed"
_SCALES = {
    "k": 1e3,
    "m": 1e6,
    "million": 1e6,
    "bn": 1e9,
    "billion": 1e9,
    "lakh": 1e5,
    "crore": 1e7,
    "cr": 1e7,
}
_SCALED = re.compile(rf"({_SIGN}|(?=lakh|crore))({'|'.join(_SCALES)})s?")  # a bare "m" may be metres
_SPAN = re.compile(r"(\d+) ?h(?:ours?|rs?)?,? ?(?:(\d\d?) ?m(?:in(?:ute)?s?)?)?|(\d+) ?m(?:in(?:ute)?s?)?")
_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")
_QUANTITY = re.compile(
    rf"([-+]?)((?:{_SIGN})?) ?(-?[.,]?\d(?:[\d.,]|[ ']\d{{3}}\b)*(?:e[-+]?\d+)?) ?(\D{{0,12}}|/\d+)"
)
_DIGITS = {
    ".": re.compile(r"-?(\d*|\d{1,3}(?:[, ']\d{2,3})*[, ']\d{3})(\.\d+)?(e[-+]?\d+)?"),
    ",": re.compile(r"-?(\d*|\d{1,3}(?:[. ']\d{3})+)(,\d+)?(e[-+]?\d+)?"),
}
_AS_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
# Splitting at what is not a word keeps the vowel signs of Indic scripts, which \w would cut at.
words_in = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u2027]+").findall  # of text that is normal already
_TIME = re.compile(r"(\d{1,2})(?:[:.](\d\d))?(?::(\d\d))? ?(?:([ap])\.?m\.?)?")
_CLOCK = r"(?:(?:[ t]|, | at )\d\d?:\d\d.{0,20})?"
_YEAR_FIRST = re.compile(rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?{_CLOCK}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:\d{{4}}|\d\d){_CLOCK}")
_DAY, _MONTH = r"\d\d?(?:st|nd|rd|th)?", r"[a-z]{3,9}\.?"
_MONTH_NAMED = re.compile(
    rf"(?:[a-z]+,? )?(?:(?:{_DAY}(?:[-/ ]|\. | of |){_MONTH}|{_MONTH}[-/ ]{_DAY}(?!\d))"
    rf",?[-/ ]?(?:\d{{4}}|\d\d)|\d{{4}}[-/ ]{_MONTH}[-/ ]{_DAY}){_CLOCK}"
)


def spell(value: Value) -> str:
    """A JSON value as the text of a cell."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def normal(text: str) -> str:
    """The form in which text compares: Unicode-normalised, case-folded, with single spaces."""
    if text.isascii():
        return " ".join(text.lower().split())
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'").split())


def words(text: str) -> list[str]:
    return words_in(normal(text))


def items(text: str, slot: Slot) -> list[str]:
    """The members of a list cell, as spelt."""
    return [item for part in text.split(slot.separator) if (item := part.strip())]


def is_blank(text: str, slot: Slot) -> bool:
    return text.casefold() in blank_spellings(slot)


def blank_spellings(slot: Slot) -> frozenset[str]:
    """Case-folded."""
    return _BLANKS if slot.type in ("text", "list") else _BLANKS_UNLESS_TEXT


def name_words(name: str) -> str:
    """A column's name as plain words, so that costPrice, cost_price and `Cost Price ($)` are alike."""
    return " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])|['\u2019]s\b", " ", name)))


def meaning(value: Value, slot: Slot) -> Meaning:
    """Two values are equal when their meanings are. One that does not parse as its type stays text."""
    text = normal(spell(value))
    match slot.type:
        case "number" if not isinstance(value, str):
            parsed = _number(text, Slot())  # a JSON number has a decimal point, whatever the table has
        case "number":
            parsed = _number(text, slot)
        case "date":
            parsed = _date(text, slot)
        case "time":
            parsed = _time(text)
        case "yes/no":
            parsed = _YES_NO.get(text)
        case _:
            parsed = None
    return text if parsed is None else parsed


def quantity(text: str) -> tuple[str, str] | None:
    """Split normal text such as "$1,200" or "74 bhp" into its signed digits and its unit."""
    found = _QUANTITY.fullmatch(text.replace("\u2212", "-"))
    return (found[1].strip("+") + found[3], found[2] + found[4]) if found else None


def day_and_month(text: str) -> tuple[int, int] | None:
    """The first two numbers of a date like 01/02/2024, whose order the date itself does not tell."""
    found = _YEAR_LAST.fullmatch(text)
    return (int(found[1]), int(found[3])) if found else None


def is_unclear_date(text: str) -> bool:
    """Whether it is one day with the day first, and another with the month first."""
    return bool(pair := day_and_month(text)) and max(pair) <= 12 and pair[0] != pair[1]


def unscaled(unit: str) -> tuple[float, str]:
    """The factor in a unit like the "$k" of "$950k", and what is left of the unit."""
    found = _SCALED.fullmatch(unit)
    return (_SCALES[found[2]], found[1]) if found else (1, unit)


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_SIGN, normal(unit)))


def hours_and_minutes(text: str) -> bool:
    """Whether normal text is a length of time like "2h 15m"."""
    return bool((found := _SPAN.fullmatch(text)) and found[2])


def _number(text: str, slot: Slot) -> float | None:
    point = "," if slot.decimal == "," else "."
    if point == "." and _PLAIN.fullmatch(text):
        return float(text)
    own = normal(slot.unit or "")
    if own == "min" and (span := _SPAN.fullmatch(text)):
        return 60.0 * int(span[1] or 0) + int(span[2] or span[3] or 0)
    if (parts := quantity(text)) is None:
        return 0.0 if text == "free" and is_currency(own) else _NUMBER_WORDS.get(text)
    digits, unit = parts
    factor, unit = (1, unit) if unit == own else unscaled(unit)
    fits = singular(unit) == singular(own) if own else unit in CURRENCIES
    if unit and not fits and (converted := conversion(unit, own)):
        factor, fits = converted, True
    if (unit and not fits) or not _DIGITS[point].fullmatch(digits):
        return None
    number = float(digits.translate(_AS_PLAIN[point]))
    number = number if factor == 1 else round(number * factor, 6)
    return number if math.isfinite(number) else None


def _time(text: str) -> float | None:
    """Minutes since midnight. A bare number is not a time."""
    found = _TIME.fullmatch({"noon": "12pm", "midnight": "12am"}.get(text, text))
    if not found or not (":" in text or found[4]):
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if hour > (12 if found[4] else 24) or minute > 59 or second > 59:
        return None
    if found[4]:
        hour = hour % 12 + (12 if found[4] == "p" else 0)
    return hour * 60 + minute + second / 60


def _date(text: str, slot: Slot) -> float | None:
    """Days since the year 1, for a date with its day, month and year all given."""
    year_last = day_and_month(text)
    if slot.dates is None and is_unclear_date(text):
        return None
    if not (year_last or _YEAR_FIRST.fullmatch(text) or _MONTH_NAMED.fullmatch(text)):
        return None
    try:
        moment = _moment(text, day_first=bool(year_last) and slot.dates == "day-first")
    except (ValueError, OverflowError):
        return None
    return (moment - datetime.min).total_seconds() / 86400 + 1


def _moment(text: str, *, day_first: bool) -> datetime:
    try:
        return datetime.fromisoformat(text.upper()).replace(tzinfo=None)  # a hundred times as fast
    except ValueError:
        return date_parser.parse(text, dayfirst=day_first, ignoretz=True)
