"""Opening hours as people write them, in OpenStreetMap's syntax.

Words become tokens, tokens become phrases (days, dates, spans of time), and phrases become rules.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

from dateutil.parser import parserinfo
from opening_hours import validate

from ..errors import InputError, brief

_Span: TypeAlias = tuple[int, int]  # minutes from midnight; the end may be on the next day
_Week: TypeAlias = dict[int, list[_Span]]  # Monday is 0

_NOON, _DAY = 720, 1440
_WHOLE_DAY = (0, _DAY)
_EVERY_DAY = frozenset(range(7))
_LONGEST = 1000  # characters
_EXAMPLE = "Mon-Fri 9am-5pm, Sat 10am-2pm, closed 25 Dec"
_WEEKDAYS = [names[-1].lower() for names in parserinfo.WEEKDAYS]
_MONTHS = [names[-1].lower() for names in parserinfo.MONTHS]

# Each kind of token is one character, so that the grammar can be written as regular expressions.
_TOKENS = {
    "I": r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}",
    "A": r"24/7|24 ?h(?:ours|rs)?\b|all day\b",
    "O": r"\d\d?(?:st|nd|rd|th)\b",
    "K": r"\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b\.?|\d\d?[:.]\d\d|(?:12 ?)?(?:noon|midday|midnight)\b",
    "Y": r"\d{4}(?!\d)",
    "N": r"\d\d?(?!\d)",
    "G": r"(?:daily|every ?day|(?:7|seven) days(?: a week)?|all (?:week|year(?: round)?))\b"
    r"|week ?(?:day|end)s?\b",
    "H": r"(?:ph|(?:public|bank) holidays?)\b",
    "C": r"(?:closed|shut|off)\b",
    "X": r"(?:except|excluding|but not|not)\b",
    "-": r"[-\u2010-\u2015]|(?:to|till?|until|through|thru)\b",
    "&": r"[&+/]|and\b",
    ",": r",",
    ";": r"[;|\n]|\.(?!\d)",
    " ": r"[\s:()]|(?:open|from|on|in|of|the|every|only|for lunch)\b",
    "?": r"[^\W\d]+\.?|.",
}
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _TOKENS.values()))

_DATE = r"(?:I|[NO]M(?:,?Y)?|M[NO](?:,?Y)?)"
_SEVERAL = r"[NO](?:[&,][NO])+MY?|M[NO](?:[&,][NO](?![-M]))+Y?"  # 25 and 26 December
_PHRASES = {
    "E": "|".join(
        [
            r"[NO]-[NO]M(?:,?Y)?(?!-M)|M[NO]-[NO](?!M)(?:,?Y)?",  # 24-26 December
            _SEVERAL,
            rf"{_DATE}-{_DATE}|M-M",
            rf"W?(?>{_DATE})(?!-)|M",
        ]
    ),
    "D": r"G|H|W(?:-W)?",
    "T": r"A|[KNY]-[KNY]",
    **{kind: re.escape(kind) for kind in "CX&,;"},
}
_PHRASE = re.compile("|".join(f"({pattern})" for pattern in _PHRASES.values()))
_DASH = re.compile(r"(?<=[WGHM])-(?=[KNY]-[KNY]|[AC])")  # as in "Monday - 9am-5pm", where it means nothing

_DAYS, _TIMES, _END = r"[DE](?:,?&?[DE])*", r"T(?:,?&?T)*", r"(?=[,;CX]|&[CX]|$)"
_RULE = re.compile(
    "|".join(
        [
            rf"{_DAYS}(?:,?X{_DAYS})?,?{_TIMES}",  # Mon-Fri 9-5
            rf"{_DAYS}C(?![DE](?!T|C))",  # Sun closed
            rf"C[DE]?T(?:&T)*{_END}",  # closed 1-2pm
            rf"[CX]{_DAYS}{_END}",  # closed Sun
            rf"{_TIMES},?{_DAYS}(?=,?[;X]|,[CT]|C[DET]|,?$)",  # 9-5 Mon-Fri
            rf"{_TIMES}{_DAYS}(?=,|&?T[DE])",  # the same, before more days
            _TIMES,
            _DAYS,
        ]
    )
)
# OSM takes these too, but not in the sense that their writer has in mind.
_MISREAD = re.compile(
    r"(?<![\d:])(?:[1-7]:\d\d *- *1[0-2]:|(?:0?\d|1[0-2]):\d\d *- *\d:|11:\d\d *- *10:|12:\d\d *- *1[01]:)"
    r"|\b(?:mo|tu|we|th|fr|sa|su), +(?:mo|tu|we|th|fr|sa|su)\b",
    re.IGNORECASE,
)


class _Token(NamedTuple):
    kind: str
    text: str


class _Phrase(NamedTuple):
    kind: str
    tokens: Sequence[_Token]

    @property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens).replace(" - ", "-")


class _Rule(NamedTuple):
    is_closed: bool
    dates: str  # in OSM's syntax, or empty for the whole year
    weekdays: frozenset[int]
    spans: list[_Span]


class _Unreadable(ValueError):
    """Its message is the cause."""


@lru_cache(maxsize=1024)
def to_osm(text: str) -> str:
    """Hours in OSM's syntax, from that syntax or from English. Raises InputError unless all of it is read."""
    try:
        if len(text) > _LONGEST:
            raise _Unreadable(f"they are longer than {_LONGEST} characters")
        if text.isprintable() and not _MISREAD.search(text) and validate(text):
            # OSM starts from closed, so closures alone would never open.
            only_closes = all(re.search(r"\S +(off|closed) *$", rule) for rule in text.split(";"))
            return f"24/7; {text}" if only_closes else text
        return _written(list(_rules(list(_phrases(list(_tokens(text)))))))
    except _Unreadable as cause:
        raise InputError(
            f"cannot read the hours {brief(text)}: {cause}; write them like {_EXAMPLE!r}"
        ) from None


def _kinds(parts: Iterable[_Token | _Phrase]) -> str:
    return "".join(part.kind for part in parts)


def _kind_of(found: re.Match[str], kinds: Iterable[str]) -> str:
    return list(kinds)[(found.lastindex or 0) - 1]


def _named(word: str, names: list[str], shortest: int) -> int | None:
    """Which name a word is, in full, cut short ("Thurs") or in the plural."""
    word = word.rstrip(".")
    stems = [stem for stem in (word, word.removesuffix("s")) if len(stem) >= shortest]
    return next((n for n, name in enumerate(names) if any(map(name.startswith, stems))), None)


def _tokens(text: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(text.lower()):
        kind, word = _kind_of(found, _TOKENS), found[0]
        if kind == " ":
            continue
        if kind != "?":
            yield _Token(kind, word)
        elif (weekday := _named(word, _WEEKDAYS, 2)) is not None:
            yield _Token("W", _WEEKDAYS[weekday])
        elif (month := _named(word, _MONTHS, 3)) is not None:
            yield _Token("M", _MONTHS[month])
        else:
            raise _Unreadable(f"{brief(word)} is no day, date or time")


def _phrases(tokens: list[_Token]) -> Iterator[_Phrase]:
    kinds, place = _kinds(tokens), 0
    while place < len(kinds):
        if found := _PHRASE.match(kinds, place):
            yield _Phrase(_kind_of(found, _PHRASES), tokens[place : found.end()])
            place = found.end()
        elif _DASH.match(kinds, place):
            place += 1
        else:
            raise _Unreadable(f"{brief(tokens[place].text)} is not part of a date or of a range of times")


def _rules(phrases: list[_Phrase]) -> Iterator[_Rule]:
    kinds, place = _kinds(phrases), 0
    while (place := len(kinds) - len(kinds[place:].lstrip(",;&"))) < len(kinds):
        if not (found := _RULE.match(kinds, place)):
            raise _Unreadable(f"it is unclear what {brief(phrases[place].text)} applies to")
        said, place = phrases[place : found.end()], found.end()
        spans = _spans([phrase for phrase in said if phrase.kind == "T"])
        if "C" in found[0] or found[0].startswith("X"):
            yield from _closures(said, spans)
            continue
        if not spans and re.search(r"(?<![CX])(?<![CX][DE])T", kinds):
            raise _Unreadable(f"{brief(said[0].text)} has no times")
        if not found[0].strip("T,&") and "T" in kinds[: found.start()]:
            raise _Unreadable(f"{brief(said[0].text)} has no days")
        exception = len(found[0].partition("X")[0])
        yield from _openings(said[:exception], spans or [_WHOLE_DAY])
        yield from _closures(said[exception:], [])


def _selected(said: Sequence[_Phrase]) -> tuple[str, frozenset[int], bool]:
    """The dates and the weekdays that are named, and whether public holidays are."""
    dates = ",".join(_dates(one) for phrase in said if phrase.kind == "E" for one in _separated(phrase))
    days = [phrase.tokens for phrase in said if phrase.kind == "D"]
    weekdays = frozenset(day for tokens in days if tokens[0].kind != "H" for day in _weekdays(tokens))
    return dates, weekdays, any(tokens[0].kind == "H" for tokens in days)


def _openings(said: Sequence[_Phrase], spans: list[_Span]) -> Iterator[_Rule]:
    dates, weekdays, has_holidays = _selected(said)
    if dates or weekdays or not has_holidays:
        yield _Rule(False, dates, weekdays or _EVERY_DAY, spans)
    if has_holidays:
        yield _Rule(False, "PH", _EVERY_DAY, spans)


def _closures(said: Sequence[_Phrase], spans: list[_Span]) -> Iterator[_Rule]:
    """One rule for "Mondays in January", and two for "Mondays and 25 December"."""
    dates, weekdays, has_holidays = _selected(said)
    if re.search("DE|ED", _kinds(said)):
        if has_holidays or (_kinds(said).count("E") > 1 and re.search(r"\d", dates)):
            raise _Unreadable("it is unclear which weekdays go with which dates")
        yield _Rule(True, dates, weekdays, spans)
        return
    if weekdays or (spans and not dates and not has_holidays):
        yield _Rule(True, "", weekdays or _EVERY_DAY, spans)
    for selector in filter(None, (dates, "PH" * has_holidays)):
        yield _Rule(True, selector, _EVERY_DAY, spans)


def _weekdays(tokens: Sequence[_Token]) -> Iterable[int]:
    if tokens[0].kind == "G":
        word = tokens[0].text.replace(" ", "")
        return range(5) if word.startswith("weekday") else (5, 6) if word.startswith("weekend") else range(7)
    first, last = (_WEEKDAYS.index(token.text) for token in (tokens[0], tokens[-1]))
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]


def _separated(phrase: _Phrase) -> list[_Phrase]:
    """A phrase for each of several days that share their month."""
    if not re.fullmatch(_SEVERAL, _kinds(phrase.tokens)):
        return [phrase]
    shared = [token for token in phrase.tokens if token.kind in "MY"]
    return [_Phrase("E", [token, *shared]) for token in phrase.tokens if token.kind in "NO"]


def _dates(phrase: _Phrase) -> str:
    """One end of a range takes the month and the year that it lacks from the other."""
    ends = [_fields(end) for is_dash, end in groupby(phrase.tokens, lambda t: t.kind == "-") if not is_dash]
    first, last = ends[-1] | ends[0], ends[0] | ends[-1]
    if "N" not in first:
        return "-".join(_month(end) for end in ends)
    is_over_new_year = first["M"] > last["M"]
    if "Y" in first and is_over_new_year:
        first["Y"] -= "Y" not in ends[0]
        last["Y"] += "Y" not in ends[-1]
    try:
        days = [date(end.get("Y", 2000), end["M"], end["N"]) for end in (first, last)]  # 2000 has a 29 Feb
    except ValueError:
        raise _Unreadable(f"there is no such date as {brief(phrase.text)}") from None
    if not all(1900 <= day.year <= 2200 for day in days):
        raise _Unreadable(f"the year of {brief(phrase.text)} is not from 1900 to 2200")
    if days[0] > days[1] and ("Y" in first or not is_over_new_year):
        raise _Unreadable(f"{brief(phrase.text)} ends before it starts")
    if (
        "Y" in first
        and phrase.tokens[0].kind == "W"
        and phrase.tokens[0].text != _WEEKDAYS[days[0].weekday()]
    ):
        raise _Unreadable(f"{days[0]} is no {phrase.tokens[0].text.title()}")
    written = (f"{end.get('Y', '')} {_month(end)} {end['N']:02}".strip() for end in (first, last))
    return "-".join(dict.fromkeys(written))


def _fields(tokens: Iterable[_Token]) -> dict[str, int]:
    """The year (Y), month (M) and day (N), as far as they are given."""
    fields = {}
    for kind, text in tokens:
        numbers = [int(digits) for digits in re.findall(r"\d+", text)]
        if kind == "M":
            fields["M"] = _MONTHS.index(text) + 1
        elif kind == "I" and "/" in text:
            month, day = sorted(numbers[:2])
            if month < day <= 12:
                raise _Unreadable(f"{text!r} could have the day or the month first")
            fields |= {"Y": numbers[2], "M": month, "N": day}
        elif numbers:
            fields |= zip({"I": "YMN", "O": "N"}.get(kind, kind), numbers, strict=True)
    return fields


def _month(fields: dict[str, int]) -> str:
    return _MONTHS[fields["M"] - 1][:3].title()


def _spans(phrases: list[_Phrase]) -> list[_Span]:
    spans: list[_Span] = []
    for phrase in phrases:
        spans.append(_span(phrase, spans[-1][1] if spans else None))
    if any(end > start for (_, end), (start, _) in pairwise(sorted(spans))):
        raise _Unreadable(f"the times around {brief(phrases[-1].text)} overlap")
    return sorted(spans)


def _span(phrase: _Phrase, previous_end: int | None) -> _Span:
    """A time without am or pm is read so as to give the shortest span."""
    if phrase.tokens[0].kind == "A":
        return _WHOLE_DAY
    opening, closing = phrase.tokens[0].text, phrase.tokens[-1].text
    starts, ends = _readings(opening), _readings(closing)
    if len(starts) > 1 and len(ends) == 1 and not re.search("[a-z]", closing):
        starts = starts[:1]  # "8-22" is on the 24-hour clock at both ends
    elif len(starts) > 1 and (len(ends) > 1 or ends == [0]):
        starts = [_usual_start(phrase, starts, ends, previous_end)]
    spans = [(start, start + ((end - start) % _DAY or _DAY)) for start in starts for end in ends]
    return min(spans, key=lambda span: span[1] - span[0])


def _usual_start(phrase: _Phrase, starts: list[int], ends: list[int], previous_end: int | None) -> int:
    """Businesses open from 8 to 12 in the daytime, and from 1 to 5 in the afternoon."""
    as_written, other = starts
    hour = as_written // 60
    if previous_end is not None and hour != 12:
        return as_written if as_written >= previous_end else other
    if hour in (6, 7) and len(ends) > 1 and ends[0] > as_written:
        raise _Unreadable(f"{brief(phrase.text)} could be am or pm")
    return other if hour <= 5 or (hour <= 7 and ends == [0]) else as_written


def _readings(text: str) -> list[int]:
    """The minutes from midnight that a time could mean, starting with those on the 24-hour clock."""
    if not (clock := re.fullmatch(r"(\d\d?)[:.]?(\d\d)? ?(?:([ap])[m.]+)?", text)):
        return [0 if "midnight" in text else _NOON]
    hour, minute, half = int(clock[1]), int(clock[2] or 0), clock[3]
    minutes = 60 * hour + minute
    if minute > 59 or minutes > _DAY or (half and hour > 12):
        raise _Unreadable(f"there is no such time as {brief(text)}")
    if half:
        return [minutes % _NOON + _NOON * (half == "p")]
    is_exact = hour > 12 or text.startswith("0") or (len(text) == 4 and text.isdigit())
    return [minutes % _DAY] if is_exact else [minutes, (minutes + _NOON) % _DAY]


def _written(rules: list[_Rule]) -> str:
    """Closures come last, and dates after the usual week, since in OSM a later rule replaces an earlier."""
    if not rules:
        raise _Unreadable("they name no day or time")
    weeks = _weeks([rule for rule in rules if not rule.is_closed])
    closures = []
    for rule in (rule for rule in rules if rule.is_closed):
        if rule.dates or rule.spans:
            closures.append(f"{_selector(rule.dates, rule.weekdays, rule.spans)} off")
        else:  # "Mo off" would also cut short a Sunday night that runs past midnight
            weeks = {
                dates: {day: spans for day, spans in week.items() if day not in rule.weekdays}
                for dates, week in weeks.items()
            }
    if not any(weeks.values()):
        raise _Unreadable("they leave no day open")
    openings = [_week(dates, weeks[dates]) for dates in sorted(weeks, key=bool) if weeks[dates]]
    return "; ".join(openings + closures)


def _weeks(openings: list[_Rule]) -> dict[str, _Week]:
    """The week for each set of dates. A rule for fewer days replaces times that it overlaps, or else adds."""
    for earlier, later in pairwise(openings):
        if earlier.dates and earlier.weekdays != _EVERY_DAY and not later.dates:
            raise _Unreadable(f"it is unclear which days {earlier.dates!r} applies to")
    weeks: dict[str, _Week] = {rule.dates: {} for rule in openings}
    for rule in sorted(openings, key=lambda rule: -len(rule.weekdays)):
        for day in rule.weekdays:
            held = weeks[rule.dates].get(day, [])
            overlaps = any(a < d and c < b for a, b in held for c, d in rule.spans)
            weeks[rule.dates][day] = rule.spans if overlaps else sorted(held + rule.spans)
    return weeks or {"": {day: [_WHOLE_DAY] for day in _EVERY_DAY}}


def _week(dates: str, week: _Week) -> str:
    days: dict[tuple[_Span, ...], set[int]] = {}
    for day in sorted(week):
        days.setdefault(tuple(week[day]), set()).add(day)
    if list(days) == [(_WHOLE_DAY,)]:
        return _selector(dates, frozenset(week), []) or "24/7"
    # After a semicolon, a day's rule would drop the small hours of the night before.
    joint = ", " if any(end > _DAY for spans in days for _, end in spans) else "; "
    return joint.join(_selector(dates, frozenset(weekdays), spans) for spans, weekdays in days.items())


def _selector(dates: str, weekdays: frozenset[int], spans: Sequence[_Span]) -> str:
    runs = [list(run) for is_in, run in groupby(range(7), weekdays.__contains__) if is_in]
    days = ",".join("-".join(_WEEKDAYS[day][:2].title() for day in sorted({r[0], r[-1]})) for r in runs)
    times = ",".join(f"{_clock(start)}-{_clock(end)}" for start, end in spans)
    return " ".join(filter(None, (dates, "" if weekdays == _EVERY_DAY or dates == "PH" else days, times)))


def _clock(minutes: int) -> str:
    hour, minute = divmod(minutes - _DAY * (minutes > _DAY), 60)
    return f"{hour:02}:{minute:02}"
