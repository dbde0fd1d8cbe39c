"""Lengths of time, and times of day, as an owner writes them."""

import re

from ..errors import InputError, brief
from ..spec.schema import Slot
from ..tables.values import meaning, normal

_MINUTES = {"m": 1, "h": 60, "d": 1440, "w": 7 * 1440, "mo": 31 * 1440, "y": 365 * 1440}
_UNIT = r"(?:(mo)nths?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?|(w)(?:eeks?)?|(y)(?:ears?)?)"
_PART = re.compile(rf"(\d{{1,7}}(?:[.,]\d+)?) ?(?:{_UNIT}(?![a-z])\.?|$),? ?(?:and )?")
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::00)?")  # as a spreadsheet shows a duration
_LONGEST = 3 * _MINUTES["y"]


def minutes_in(text: str, what: str, unit: str | None = "min") -> int:
    """`unit` is that of a bare number, which is an error if there is none. Raises InputError."""
    said = normal(text).replace(",", ".") if re.fullmatch(r"\d+,\d\d?", text.strip()) else normal(text)
    said = f"{clock[1]}h {clock[2]}m" if (clock := _CLOCK.fullmatch(said)) else said
    said = f"{said} {unit}" if unit and said.replace(".", "", 1).isdecimal() else said
    parts = list(_PART.finditer(said))
    is_bare = said.replace(".", "", 1).isdecimal() and float(said)
    if not parts or "".join(part[0] for part in parts) != said or is_bare:
        raise InputError(f"{what} is {brief(text)}; write it like 45 min, 1.5 h or 30 days")
    units = ("".join(filter(None, part.groups()[1:])) or "m" for part in parts)
    total = sum(float(p[1].replace(",", ".")) * _MINUTES[one] for p, one in zip(parts, units, strict=True))
    if total > _LONGEST:
        raise InputError(f"{what} is {brief(text)}; give at most 3 years")
    return round(total)


def times_in(text: str) -> list[int]:
    """Minutes from midnight, for one time or a list of them. Empty unless all are read."""
    parts = filter(str.strip, re.split(r"[,;&]|\band\b", text))
    found = [meaning(part.strip(), Slot(type="time")) for part in parts]
    times = [int(one) for one in found if isinstance(one, float) and one < _MINUTES["d"]]
    return times if len(times) == len(found) else []
