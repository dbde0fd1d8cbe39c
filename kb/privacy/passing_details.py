"""Personal details that users give in passing, found by their form and the words around them.

Every repeat in these patterns is bounded, so the time grows in step with the text.
"""

import re
from collections.abc import Container, Iterator

from ..tables.values import words
from .people import GIVEN_NAMES, TITLES


def _one_of(choices: str) -> str:
    return f"(?:{'|'.join(choices.split())})".replace("_", " ")


_LINKING = """a about after am an and any are around as at be before but by can do for from has have here i if
    in is it me my near next no not now of off on or our please pls so thanks that the then this to today
    tomorrow tonight us want was we who will with would you"""
_COUNTED = """adults? bed(?:room)?s? children days? doors? guests? hours? kids? km miles? min(?:ute)?s?
    nights? o'?clock people persons? pm rooms? seat(?:er|s)? stars? tickets? weeks? wheel years? [gt]b"""
_LETTERS = r"[^\W\d_][\w'\u2019-]{0,30}+"
_WORD = rf"(?!{_one_of(_LINKING)}\b){_LETTERS}"
_CAPITALISED = rf"(?-i:(?![a-z])){_WORD}"
_STREET_WORD = rf"(?!{_one_of(_COUNTED)}\b)(?:{_WORD}\.?|\d{{1,3}}(?:st|nd|rd|th))"
_STREET = _one_of(
    "street st road rd avenue ave lane ln boulevard blvd crescent mews highway hwy parkway marg"
)
_PERHAPS_STREET = _one_of(
    """circle close cottages? court ct dr drive end gardens? gate green grove heights hill house loop meadows?
    parade park pl place plaza quay ridge rise row sq square terrace trail vale view villas walk way wharf
    yard"""
)
_HOUSE = r"(?<![\w:.$€£])\d{1,5}[a-z]?(?:[-/]\d{1,4}[a-z]?)?,?\s{1,3}"
_FLAT = r"(?:\b(?:flat|apartment|apt|unit|suite)\.? ?#?|#)\d{1,4}[a-z]?\b"
_NAMED = rf"(?:{_STREET_WORD}\s{{1,3}}){{1,3}}"
_STREET_FIRST = _one_of("rue avenue boulevard calle avenida carrer rua viale piazza")
_STREET_ENDING = _one_of(r"strasse straße str\. straat gasse weg platz laan gatan")
# Every address has one of these, and looking for them first is several times quicker.
_OF_AN_ADDRESS = re.compile(
    rf"\b(?:{_STREET}|{_PERHAPS_STREET}|{_STREET_FIRST}|via|box)\b|{_STREET_ENDING} \d"
)
_ADDRESS = re.compile(
    rf"(?:{_FLAT},? (?:{_WORD},? ){{0,3}})?(?:"
    rf"{_HOUSE}(?:the )?{_NAMED}{_STREET}\b"
    rf"|(?:(?<=\bat )|(?<=\bto )|(?<=\bis )|(?<=\bfrom )|(?<=[,:] )|^){_HOUSE}{_NAMED}{_PERHAPS_STREET}\b"
    rf"|{_HOUSE}(?:{_CAPITALISED}\.? ){{1,3}}{_PERHAPS_STREET}\b"
    rf"|{_HOUSE}{_STREET_FIRST} (?:(?:de|du|des|la|da|do) ){{0,2}}{_WORD}(?: {_CAPITALISED}){{0,2}}"
    rf"|\b(?:{_STREET_FIRST}|(?-i:Via)) (?:{_WORD},? ){{1,4}}\d{{1,4}}\b"
    rf"|\b[^\W\d]{{0,30}}{_STREET_ENDING} \d{{1,4}}[a-z]?\b"
    r"|\bp\.? ?o\.? box \d{1,6}"
    rf")(?:,? {_FLAT})?(?:, \d{{4,5}} {_CAPITALISED}|(?:,? {_WORD}){{0,3}},? \d{{5,6}}(?:-\d{{4}})?\b)?",
    re.IGNORECASE,
)
_HOME = re.compile(
    r"\b(?:(?:my|our|home|delivery|billing|postal) address(?: is|'s|:)?|(?:i|we) live (?:at|on)) "
    rf"(?P<it>(?:the )?(?:(?>{_WORD}|\d{{1,5}}[a-z]?\b),? ?){{1,8}}(?<![, ]))",
    re.IGNORECASE,
)
_POSTCODE = re.compile(
    r"\b(?:[a-z]{1,2}\d[a-z\d]? ?\d(?!st|nd|rd|th|gb|tb)[abd-hjlnp-uw-z]{2}"  # British
    r"|[a-z]\d[a-z] ?\d[a-z]\d"  # Canadian
    r"|(?-i:[A-Z]\d\d [A-Z][A-Z\d]{3}|(?!OR|IN)[A-Z]{2} \d{5}(?:-\d{4})?|(?:NSW|VIC|QLD|TAS) \d{4}))\b",
    re.IGNORECASE,
)
_IS = r"(?: (?:number|no\.?|code))?(?: is|'s|:| was)? "
_CALLED_POSTCODE = re.compile(
    rf"\b(?:post(?:al)? ?code|zip(?: ?code)?|pin ?code|eircode|plz){_IS}"
    r"(?P<it>[a-z]{0,2}\d[a-z\d-]{0,9}(?: (?-i:[A-Z]{2})\b)?)",
    re.IGNORECASE,
)
_PRIVATE = re.compile(
    r"\b(?:passport|licen[cs]e|(?:national )?insurance|ni|nhs|ssn|account|card|plate|reg(?:istration)?"
    rf"|pin(?! ?code)|cvv|password|(?:door|gate|entry|alarm) code){_IS}"
    r"(?P<it>(?:[a-z]{2} )?[a-z]{0,20}\d[\w-]{1,30}(?: \d{1,6}\b){0,6}(?: (?-i:[A-Z]{1,3})\b(?<!I))?)",
    re.IGNORECASE,
)
_BORN = re.compile(
    rf"\b(?:born(?: on)?|dob|date of birth|birth ?date){_IS}(?:the )?(?P<it>\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}"
    r"|(?:\d\d?\w{0,2} (?:of )?[a-z]{3,9}|[a-z]{3,9} \d\d?\w{0,2}),? \d{4})",
    re.IGNORECASE,
)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b")
_POSITION = re.compile(r"(?<![\d.])-?\d{1,2}\.\d{4,15}, ?-?\d{1,3}\.\d{4,15}")

_KIN = "wife husband partner son daughter mum mom mother dad father sister brother friend colleague boss"
_TITLE = _one_of(TITLES.replace("miss", "(?-i:Miss)"))
_FULL_NAME = rf"{_CAPITALISED}(?: {_CAPITALISED}){{0,2}}"
_STATED_NAME = re.compile(
    r"\b(?:(?:my (?:\w{1,20} )?(?:sur)?name|(?:the|his|her) name)(?: is|['\u2019]s|:)|name['\u2019]s"
    r"|(?:under|in) the name(?: of)?|(?:i['\u2019]?m|i am) called)"
    rf" {{1,9}}(?P<it>{_LETTERS}(?: {_WORD}){{0,2}})",
    re.IGNORECASE,
)
_LIKELY_NAME = re.compile(
    rf"\b(?:(?:i['\u2019]?m|i am|this is|call me|ask for|under|regards,?"
    rf"|(?:my|our) {_one_of(_KIN)}(?:,| is)?) "
    rf"(?P<it>{_FULL_NAME})|{_TITLE}\.? {_WORD}(?: {_CAPITALISED})?)",
    re.IGNORECASE,
)
_SURNAME = re.compile(rf"(?: {_CAPITALISED}){{0,2}}", re.IGNORECASE)
_ANY_SURNAME = re.compile(rf"(?: {_WORD})?", re.IGNORECASE)
_ANY_WORD = re.compile(r"[^\W\d_]+")
_DIGIT = re.compile(r"\d")


def without_numbers(text: str) -> str:
    """Without dates of birth, coordinates, and the numbers of accounts and documents."""
    return _without(text, "private", _IBAN, _POSITION, _BORN, _PRIVATE) if _DIGIT.search(text) else text


def without_addresses(text: str) -> str:
    if _DIGIT.search(text):
        text = _without(text, "address", _ADDRESS) if _OF_AN_ADDRESS.search(text.lower()) else text
        text = _without(text, "postcode", _POSTCODE, _CALLED_POSTCODE)
    return _without(text, "address", _HOME)


def without_names(text: str, public: Container[str]) -> str:
    """A name that is only guessed at stays if its words are all `public`, as those of the table are."""

    def private(spans: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        return ((a, b) for a, b in spans if not all(word in public for word in words(text[a:b])))

    text = _without(text, "name", _STATED_NAME)
    text = replaced(text, private(map(_span, _LIKELY_NAME.finditer(text))), "name")
    return replaced(text, private(_given_names(text, public)), "name")


def _given_names(text: str, public: Container[str]) -> Iterator[tuple[int, int]]:
    """Those who type a given name in small letters type the surname so too."""
    for word in _ANY_WORD.finditer(text):
        if (name := word[0].lower()) in GIVEN_NAMES and name not in public:
            surname = (_ANY_SURNAME if word[0].islower() else _SURNAME).match(text, word.end())
            yield word.start(), (surname or word).end()


def _without(text: str, kind: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        if found := pattern.search(text):
            text = replaced(text, map(_span, pattern.finditer(text, found.start())), kind)
    return text


def _span(found: re.Match[str]) -> tuple[int, int]:
    return found.span("it" if found.lastgroup else 0)


def replaced(text: str, spans: Iterator[tuple[int, int]], kind: str) -> str:
    pieces, done = [], 0
    for start, stop in spans:
        if start >= done:
            pieces += text[done:start], f"[{kind}]"
        done = max(done, stop)
    return "".join([*pieces, text[done:]])
