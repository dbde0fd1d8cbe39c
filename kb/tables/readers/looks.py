"""Numbers as a spreadsheet's formats show them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from openpyxl.styles.numbers import is_date_format

from ...errors import InputError
from ..columns import text_of

_LONGEST_FORMAT = 255  # as in Excel
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|General|([0#?][0#?,.]*)|(.)')


class Look(NamedTuple):
    """What a number format adds to a value: a sign or unit around it, or the zeros and dashes of a code."""

    before: str = ""
    after: str = ""
    codes: tuple[str, ...] = ()  # layouts such as "00000" or "(###) ###-####"
    decimals: int = 0


_PLAIN = Look()


def column_look(patterns: Iterable[str], where: str) -> Look:
    """The most telling of the formats in a column, which then holds for all its numbers."""
    patterns = (pattern[:_LONGEST_FORMAT] for pattern in patterns)
    looks = {_look(pattern) for pattern in patterns if not is_date_format(pattern)}
    if len(signs := sorted({(look.before + look.after).strip() for look in looks} - {""})) > 1:
        raise InputError(
            f"{where} shows some numbers with {signs[0]!r} and some with {signs[1]!r}; give it one unit"
        )
    return max(looks, key=lambda look: (any(look[:3]), look), default=_PLAIN)


def _look(pattern: str) -> Look:
    """From the part of a format that is for positive numbers."""
    section, _, rest = pattern.partition(";")
    tokens = [found[found.lastindex] if found.lastindex else "" for found in _TOKEN.finditer(section)]
    places = [place for place, text in enumerate(tokens) if re.fullmatch("[0#?][0#?,.]*", text)]
    digits = "".join(tokens[place] for place in places)
    if not digits or digits.endswith(",") or re.search(r"E[-+]|\?/", section):  # scaled, or a fraction
        return Look()
    if not re.search("[.,]", digits) and (len(places) > 1 or re.match("0.", digits)):
        longer = _look(rest).codes if "[<" in section else ()
        return Look(codes=("".join(tokens).replace("?", "#"), *longer))
    before, after = "".join(tokens[: places[0]]), "".join(tokens[places[-1] + 1 :])
    return Look(before.lstrip(), after.rstrip(), (), digits.partition(".")[2].count("0"))


def _as_code(digits: list[str], layouts: tuple[str, ...]) -> str:
    """In the first layout that has room for the digits."""
    marks = list(next((each for each in layouts if sum(map(each.count, "0#")) >= len(digits)), layouts[-1]))
    places = [place for place, mark in enumerate(marks) if mark in "0#"]
    for place in reversed(places):
        marks[place] = digits.pop() if digits else marks[place].replace("#", "")
    marks.insert(places[0], "".join(digits))
    return "".join(marks)


def shown(look: Look, cells: list[Any]) -> list[str]:
    """A number is never rounded to its format, but only to the 15 digits that a spreadsheet keeps."""
    is_plain = look == _PLAIN
    return [
        cell
        if type(cell) is str
        else f"{cell:.15g}"
        if is_plain and type(cell) is float and 1e-4 <= abs(cell) < 1e14
        else _shown(look, cell)
        for cell in cells
    ]


def _shown(look: Look, cell: Any) -> str:
    if type(cell) is not float:
        return text_of(cell)
    if not math.isfinite(cell):
        return ""
    number = Decimal(f"{cell:.15g}")
    if look.codes and number >= 0 and cell % 1 == 0:
        return _as_code(list(f"{number:f}"), look.codes)
    number = (100 * number).normalize() if "%" in look.after else number
    whole, _, fraction = f"{abs(number):f}".partition(".")
    fraction = fraction.ljust(look.decimals, "0")
    return f"{'-' * (number < 0)}{look.before}{whole}{'.' * bool(fraction)}{fraction}{look.after}"
