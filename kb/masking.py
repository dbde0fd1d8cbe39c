"""Hiding personal details in text that people other than the user will read."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from babel.dates import format_date

from .contacts import EMAIL, phones_in
from .details import PERSONAL
from .values import spell

_INTRODUCED = re.compile(
    r"(?i:\b((?:my (?:\w+ )?(?:sur)?name|the name)(?: is|['\u2019]s|:)|under the name(?: of)?) +)"
    r"[^\W\d][\w'\u2019-]*(?: (?!(?i:and|for|at|i|on|please)\b)[^\W\d][\w'\u2019-]*){0,2}"
)


def personal_values(values: Mapping[str, Any], kinds: Mapping[str, str]) -> dict[str, str]:
    """Those of some slots' values that are personal, each with its kind."""
    given = ((values.get(name), kind) for name, kind in kinds.items() if kind in PERSONAL)
    listed = ((value if isinstance(value, list | tuple) else [value], kind) for value, kind in given)
    return {spell(value): kind for several, kind in listed for value in several if value is not None}


def _as_read_back(value: str) -> list[str]:
    """A date of birth, say, as the bot words it."""
    try:
        return [format_date(date.fromisoformat(value), "d MMMM y", "en")]
    except ValueError:
        return []


class Mask:
    """Hides whatever looks like an e-mail address, a phone number or an introduction, and the `known` values.

    `known` maps each value to its kind. The parts of a name are hidden where they stand alone, too.
    """

    def __init__(self, known: Mapping[str, str] | None = None) -> None:
        known = {value.strip(): kind for value, kind in (known or {}).items() if value.strip()}
        names = (value for value, kind in known.items() if kind == "name")
        known |= {part: "name" for name in names for part in re.findall(r"\w{3,}", name)}
        known |= {day: kind for value, kind in known.items() for day in _as_read_back(value)}
        values = sorted(known, key=len, reverse=True)
        self._kinds = [known[value] for value in values]
        groups = "|".join(f"({re.escape(value)})" for value in values)
        self._known = re.compile(rf"(?<![\w\[])(?:{groups})(?!\w)", re.IGNORECASE) if values else None

    def __call__(self, thing: Any) -> Any:
        """A text, or JSON with every text in it masked."""
        if isinstance(thing, str):
            return self._text(thing)
        if isinstance(thing, dict):
            return {
                key: value if key in ("act", "slot", "key") else self(value) for key, value in thing.items()
            }
        if isinstance(thing, list | tuple):
            return [self(value) for value in thing]
        if isinstance(thing, int) and self._known and self._known.fullmatch(str(thing)):
            return self._text(str(thing))  # a phone number that was sent as a JSON number
        return thing

    def _text(self, text: str) -> str:
        text = EMAIL.sub("[email]", text) if "@" in text else text
        for run in reversed(list(phones_in(text))):
            text = f"{text[: run.start()]}[phone]{text[run.end() :]}"
        if self._known:
            text = self._known.sub(lambda found: f"[{self._kinds[(found.lastindex or 1) - 1]}]", text)
        return _INTRODUCED.sub(r"\1 [name]", text) if "name" in text.lower() else text
