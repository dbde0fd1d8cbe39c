"""E-mail addresses and phone numbers: finding them in text, checking and comparing them, with no network."""

import re
from collections.abc import Iterator

from ..tables.values import normal

EMAIL = re.compile(r"(?<![\w.%+-])\w[\w.%+'-]{0,63}@[\w-]+(?:\.[\w-]+)*")
DIGIT_RUN = re.compile(
    r"(?<![\w:/.,$€£¥₹])\(?\+?\d(?:[ ./()\u00a0\u2010-\u2015-]{0,3}\d){2,24}(?![\w:]|[.,]\d)"
)
_DAY_OR_RANGE = re.compile(
    r"\b(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(19|20)\d\d)\b(?![-/.]\d)|^\d+00 ?- ?\d+000$"
    r"|^(19|20)\d\d ?- ?(19|20)\d\d$|^\d+\.\d{1,2}$"
)
_DIALLED = re.compile(r"(\(?\+?[\d ./()\u2010-\u2015-]+?)(?: ?(?:x|ext\.?|extension) ?\d{1,6})?")
_FEWEST_DIGITS, _MOST_DIGITS = 7, 15
_ENOUGH_DIGITS = re.compile(rf"\d(?:\D{{0,3}}\d){{{_FEWEST_DIGITS - 1}}}")  # a quick first look


def digits(text: str) -> str:
    found = re.sub(r"\D+", "", text)
    return found if found.isascii() else "".join(str(int(digit)) for digit in found)


def is_email(text: str) -> bool:
    from email_validator import EmailNotValidError, validate_email

    try:
        return bool(validate_email(text.strip(), check_deliverability=False))
    except EmailNotValidError:
        return False


def is_phone(text: str, country: str | None = None) -> bool:
    """Whether it has the length of a number in its country, or if that is unknown, in some country."""
    import phonenumbers

    if not (dialled := _DIALLED.fullmatch(text := normal(text))) or _DAY_OR_RANGE.search(text):
        return False
    if not (country or "+" in text):
        return _FEWEST_DIGITS <= len(number := digits(dialled[1])) <= _MOST_DIGITS and len(set(number)) > 1
    try:
        return phonenumbers.is_possible_number(phonenumbers.parse(text, country))
    except phonenumbers.NumberParseException:
        return False


def some_phone(country: str) -> str:
    """A number that `is_phone` takes in this country."""
    import phonenumbers

    number = phonenumbers.example_number(country)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL) if number else ""


def phones_in(text: str) -> Iterator[re.Match[str]]:
    """The runs of digits that look like a phone number, and not like a day, an amount or a range."""
    for run in DIGIT_RUN.finditer(text) if _ENOUGH_DIGITS.search(text) else ():
        is_amount = re.fullmatch(r"[1-9]\d{0,7}|[1-9]\d*0000|[1-9]\d{0,2}([ .]\d{3})*[ .]000", run[0])
        if len(digits(_DAY_OR_RANGE.sub("", run[0]))) >= _FEWEST_DIGITS and not is_amount:
            yield run


def mentions(text: str, contact: str) -> bool:
    """Whether a text has this e-mail address or phone number, however it is spaced or dialled."""
    if "@" in contact:
        return normal(contact) in map(normal, EMAIL.findall(text))
    ending = digits(contact)[-_FEWEST_DIGITS + 1 :]
    return ending in digits(text) and any(
        _is_same_phone(reading, contact) for run in DIGIT_RUN.findall(text) for reading in _readings(run)
    )


def _readings(run: str) -> set[str]:
    """A party size or an hour may stand right beside a number."""
    starts = {run, re.sub(r"^[1-9]\d?[ .]+", "", run)}
    return starts | {re.sub(r"[ .-]+\d\d?$", "", start) for start in starts}


def _is_same_phone(one: str, other: str) -> bool:
    from phonenumbers import MatchType, is_number_match

    return is_number_match(one, other) in (MatchType.EXACT_MATCH, MatchType.NSN_MATCH)
