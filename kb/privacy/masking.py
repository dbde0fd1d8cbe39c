"""Hiding personal details in text that people other than the user will read."""

import re
from collections.abc import Container, Iterable, Mapping
from datetime import date
from functools import lru_cache
from typing import Any

from babel.dates import format_date

from ..spec.schema import PERSONAL
from ..tables.values import spell, words
from .contacts import EMAIL, phones_in
from .passing_details import replaced, without_addresses, without_names, without_numbers


def personal_values(values: Mapping[str, Any], kinds: Mapping[str, str]) -> dict[str, str]:
    """Those of some slots' values that are personal, each with its kind."""
    given = ((values.get(name), kind) for name, kind in kinds.items() if kind in PERSONAL)
    listed = ((value if isinstance(value, list | tuple) else [value], kind) for value, kind in given)
    return {spell(value): kind for several, kind in listed for value in several if value is not None}


def public_values(acts: Iterable[Mapping[str, Any]], details: Container[str]) -> set[str]:
    """The table's values in a conversation's acts: cells, and wishes unless they matched no row."""
    pairs, unmatched = list[tuple[str, Any]](), set[str]()
    for act in acts:
        for row in (act.get("values") or {}, *act.get("rows", ()), *act.get("alternatives", ())):
            pairs += row.items()
        if act["act"] == "inform":
            pairs.append((act["slot"], act.get("value")))
        unmatched |= {str(wish["value"]) for wish in act.get("constraints", ())}
    return {str(value) for name, value in pairs if name not in details} - unmatched


def _as_read_back(value: str) -> list[str]:
    """A date of birth, say, as the bot words it."""
    try:
        return [format_date(date.fromisoformat(value), "d MMMM y", "en")]
    except ValueError:
        return []


class Mask:
    """Hides the `known` values, and whatever looks like a name, an address, a phone number or the like.

    `known` maps each value to its kind. The parts of a name are hidden where they stand alone, too.
    The words of `public` values are not guessed to be names.
    """

    def __init__(
        self,
        known: Mapping[str, str] | None = None,
        public: Iterable[str] = (),
        public_phones: Container[str] = (),
    ) -> None:
        self._public_phones = public_phones
        self._public = {word for value in public for word in words(value)}
        known = {value.strip(): kind for value, kind in (known or {}).items() if value.strip()}
        names = (value for value, kind in known.items() if kind == "name")
        known |= {part: "name" for name in names for part in re.findall(r"\w{3,}", name)}
        known |= {day: kind for value, kind in known.items() for day in _as_read_back(value)}
        values = sorted(known, key=len, reverse=True)
        self._kinds = [known[value] for value in values]
        groups = "|".join(f"({re.escape(value)})" for value in values)
        self._known = re.compile(rf"(?<![\w\[])(?:{groups})(?!\w)", re.IGNORECASE) if values else None
        self._text = lru_cache(256)(self._masked)  # a conversation's acts repeat the same few values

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

    def _masked(self, text: str) -> str:
        text = EMAIL.sub("[email]", text) if "@" in text else text
        text = without_numbers(text)  # first, as an account would pass for a phone number
        text = replaced(
            text, (run.span() for run in phones_in(text) if run[0] not in self._public_phones), "phone"
        )
        if self._known:
            text = self._known.sub(lambda found: f"[{self._kinds[(found.lastindex or 1) - 1]}]", text)
        return without_names(without_addresses(text), self._public)
