"""From the words of a span to a value of the table, through endings, typos, synonyms and parts of names."""

from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from ...kb.spec.schema import Op
from ...kb.tables.values import Value, normal, words
from ..models.features import Floats
from ..ontology.lexicon import Lexicon, Scan, Sense
from ..ontology.slot_profiles import Profile
from ..text.tokens import FUNCTION_WORDS, commonness, stem

_RAREST_WORD = 2.3  # on the Zipf scale; what is rarer may be a typo
_MOST_COMPARED = 20_000  # values; embedding more would hold up a turn
_PLACES = ("place", "city", "origin", "destination")


class Way(IntEnum):
    """How a value was found. Each way has its own reliability."""

    SPELT = 0
    SYNONYM = auto()
    MENDED = auto()
    PART = auto()
    TRIMMED = auto()
    GUESSED = auto()
    UNLISTED = auto()
    QUANTITY = auto()


class ValueLink(NamedTuple):
    value: Value | tuple[Value, ...]
    way: Way
    op: Op = "="


class Nearest:
    """Finds the value of a column whose vector is closest to a text's."""

    def __init__(self, embed: Callable[[Sequence[str]], Floats], threshold: float = 0.8) -> None:
        self._embed, self.threshold = embed, threshold
        self._columns: dict[str, Floats] = {}

    def covers(self, profile: Profile) -> bool:
        return profile.is_searchable and 0 < len(profile.values) <= _MOST_COMPARED

    def __call__(self, text: str, profile: Profile) -> tuple[str, float]:
        if profile.name not in self._columns:
            self._columns[profile.name] = self._embed(profile.values)
        likeness = self._columns[profile.name] @ self._embed([text])[0]
        return profile.values[likeness.argmax()], float(likeness.max())


class Linker:
    def __init__(self, lexicon: Lexicon, nearest: Nearest | None = None) -> None:
        self._lexicon, self._nearest = lexicon, nearest

    def link(self, scan: Scan, start: int, stop: int, profile: Profile) -> ValueLink:
        """Real words that the table lacks stay as typed. They are never replaced by the nearest spelling."""
        if found := self._whole(scan, start, stop, profile):
            return found
        stop += self._goes_on(scan, stop, profile)
        if found := self._part(scan, start, stop, profile):
            return found
        first, last = self._core(scan, start, stop, profile)
        if found := self._whole(scan, first, last, profile) or self._part(scan, first, last, profile):
            return found._replace(way=Way.TRIMMED)
        inner = [
            m[:2]
            for m in scan.mentions
            if start <= m.start and m.stop <= stop and profile.topic.name in _PLACES
        ]
        for ends in sorted(inner, key=lambda ends: ends[0] - ends[1]):  # "Leeds centre" is the centre
            if found := self._whole(scan, *ends, profile):
                return found._replace(way=Way.TRIMMED)
        text = scan.quote(first, last)
        is_misspelt = any(
            word.isalpha() and commonness(word) < _RAREST_WORD for word in scan.typed(first, last)
        )
        if self._nearest and is_misspelt and self._nearest.covers(profile):
            value, likeness = self._nearest(text, profile)
            if likeness >= self._nearest.threshold:
                return ValueLink(value, Way.GUESSED)
        return ValueLink(text, Way.UNLISTED)

    def _goes_on(self, scan: Scan, stop: int, profile: Profile) -> bool:
        """Whether one more word lies before the column's name. "South Pacific food" is not South Indian."""
        is_named = any(
            m.start == stop + 1 and e.slot == profile.name and e.sense == Sense.OWN_NAME
            for m in scan.mentions
            for e in m.entries
        )
        is_free = not any(mention.start <= stop < mention.stop for mention in scan.mentions)
        return is_named and is_free and scan.words[stop].isalpha() and scan.words[stop] not in FUNCTION_WORDS

    def _whole(self, scan: Scan, start: int, stop: int, profile: Profile) -> ValueLink | None:
        found = [
            entry
            for mention in scan.mentions
            if mention[:2] == (start, stop)
            for entry in mention.entries
            if entry.sense <= Sense.SYNONYM and entry.slot == profile.name
        ]
        if not found:
            return None
        typed = normal(scan.quote(start, stop))
        sense, _, value = min(found, key=lambda entry: (entry.sense, normal(entry.value) != typed))
        is_mended = scan.words[start:stop] != scan.typed(start, stop)
        return ValueLink(
            value, Way.MENDED if is_mended else Way.SYNONYM if sense == Sense.SYNONYM else Way.SPELT
        )

    def _part(self, scan: Scan, start: int, stop: int, profile: Profile) -> ValueLink | None:
        said = scan.words[start:stop]
        if not (holders := self._lexicon.values_with(said, profile.name)):
            return None
        way = Way.PART if said == scan.typed(start, stop) else Way.MENDED
        if len(holders) == 1:
            return ValueLink(profile.values[holders[0]], way)
        return ValueLink(self.as_spelt(scan, start, stop, profile), way, "contains")

    def as_spelt(self, scan: Scan, start: int, stop: int, profile: Profile) -> str:
        """Words for a `contains`, with the endings that they have in the table."""
        typed, said = scan.quote(start, stop), scan.words[start:stop]
        holders = [profile.values[place] for place in self._lexicon.values_with(said, profile.name)[:50]]
        if not holders or any(set(words(typed)) <= set(words(value)) for value in holders):
            return typed
        stems = {stem(word) for word in said if word not in FUNCTION_WORDS}
        return (
            " ".join(word for word in holders[0].split() if not stems.isdisjoint(map(stem, words(word))))
            or typed
        )

    def _core(self, scan: Scan, start: int, stop: int, profile: Profile) -> tuple[int, int]:
        """The span without the words at its ends that only say what it is, as in "the Roxy cinema"."""
        is_spare = [word in FUNCTION_WORDS or not stem(word) for word in scan.words]
        for first, last, entries in scan.mentions:
            if any(
                e.sense == Sense.THING or (e.sense > Sense.SYNONYM and e.slot == profile.name)
                for e in entries
            ):
                is_spare[first:last] = [True] * (last - first)
        kept = [place for place in range(start, stop) if not is_spare[place]]
        return (kept[0], kept[-1] + 1) if kept else (start, stop)
