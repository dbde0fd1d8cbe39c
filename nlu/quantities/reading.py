"""Reading a span of a message, whole or not at all, as dates, times, amounts or a place in a list."""

from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from . import clock
from .chart import parse
from .days import AT_ODDS
from .grammar import Grammar
from .values import Frame, Interval, Reading

__all__ = ["Frame", "Interval", "Reading", "read", "read_place"]
_RULES = Path(__file__).parents[1] / "lang" / "en" / "quantities.txt"


def read(kind: Literal["date", "time", "number", "party"], text: str, frame: Frame) -> Reading | None:
    """`kind` is what the slot expects: a date has days, a time has times, and either may have both."""
    if kind in ("number", "party"):
        # The operations get the unit itself in place of its name.
        found = parse(
            _grammar(), f"@{kind}", text, frame._replace(unit=_unit(frame.unit)) if frame.unit else frame
        )
        return found[0] if found else None
    whens: list[clock.When] = parse(_grammar(), f"@{kind}", text, frame)
    whens = [when for when in whens if not any(days.doubt & AT_ODDS for days in when.days)] or whens
    if not whens or not (first := clock.reading(frame, whens[0])):
        return None
    if any(days.doubt for days in whens[0].days):
        rivals = (clock.reading(frame, when) for when in whens if any(days.doubt for days in when.days))
        days = sorted({days for rival in rivals if rival for days in rival.days})
        if len(days) > len(first.days):
            return first._replace(days=tuple(days), is_doubtful=True)
    return first


def read_place(text: str, count: int) -> int | None:
    """A place in a list of `count`, from 1. It is above `count` if the text asks for more than there are."""
    for place in parse(_grammar(), "@place", text, Frame(datetime.min, held=count)):
        if (found := int(place if place >= 0 else count + 1 + place)) > 0:
            return found
    return None


@cache
def _grammar() -> Grammar:
    return Grammar(_RULES.read_text("utf-8"))


@lru_cache(maxsize=256)
def _unit(name: str) -> Any:
    return next(iter(parse(_grammar(), "@unit", name, Frame(datetime.min))), None)
