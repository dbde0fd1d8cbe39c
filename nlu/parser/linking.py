"""From the words of a span to values of the table: by spelling, and then by meaning."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from scipy.special import expit

from ...kb.spec.schema import Op
from ...kb.tables.values import Value, normal, words
from ..models.encoder import Floats
from ..ontology.lexicon import Lexicon, Scan, Sense
from ..ontology.slot_profiles import Profile
from ..text.tokens import FUNCTION_WORDS, commonness, stem
from .features import LONGEST_VALUE, MOST_VALUES
from .network import shipped

_RAREST_WORD = 2.3  # on the Zipf scale; what is rarer may be a typo
_MOST_COMPARED = 20_000  # values; embedding more would hold up a turn
_MOST_MEANT = 8  # values, for a word such as "Asian"
_MEANT, _ALSO_MEANT = 0.4, 0.6  # chances; with less than the first, the words stay as typed
_NEAR = 0.15  # enough to tell that a word is of the kind that several values share
_TELLING = 0.7  # the chance with which the word before a part of several values settles which
_MENDED, _PART, _GUESSED, _UNLISTED = 0.92, 0.92, 0.5, 0.75  # how far each way of linking is trusted


class Link(NamedTuple):
    value: Value | tuple[Value, ...]
    confidence: float = 1.0
    op: Op = "="
    is_listed: bool = True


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

    def link(self, scan: Scan, start: int, stop: int, profile: Profile) -> Link:
        """Real words that mean nothing in the table stay as typed, and never become the nearest spelling."""
        first, last = self._core(scan, start, stop, profile)
        for ends in dict.fromkeys([(start, stop), (first, last)]):
            if found := self.whole(scan, *ends, profile) or self._part(scan, *ends, profile):
                return found
        text = scan.quote(first, last)
        is_misspelt = any(
            word.isalpha() and commonness(word) < _RAREST_WORD for word in scan.typed(first, last)
        )
        if self._nearest and is_misspelt and self._nearest.covers(profile):
            value, likeness = self._nearest(text, profile)
            if likeness >= self._nearest.threshold:
                return Link(value, _GUESSED)
        unlisted = Link(text, _UNLISTED, is_listed=False)
        if not (meant := self._meant(" ".join(scan.words[start:stop]), profile, _NEAR)):
            return unlisted
        head = "".join(words(meant.value)[-1:]) if isinstance(meant.value, str) else ""
        said = " ".join([*scan.words[first : last - 1], stem(scan.words[last - 1])])
        rest = said.removesuffix(stem(head))  # of "haircut" as of "hair cut"
        is_shared = rest != said and self._lexicon.values_with([head], profile.name)[1:]
        if rest and is_shared and not self._is_telling(rest.split(), meant, profile):
            return Link(head, max(meant.confidence, _GUESSED), "contains")
        return meant if meant.confidence > _MEANT else unlisted

    def whole(self, scan: Scan, start: int, stop: int, profile: Profile) -> Link | None:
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
        value = min(found, key=lambda entry: (entry.sense, normal(entry.value) != typed)).value
        is_mended = scan.words[start:stop] != scan.typed(start, stop)
        return Link(profile.groups.get(value, value), _MENDED if is_mended else 1)

    def _part(self, scan: Scan, start: int, stop: int, profile: Profile) -> Link | None:
        if not (holders := self._lexicon.values_with(scan.words[start:stop], profile.name)):
            return None
        if len(holders) == 1:
            return Link(profile.values[holders[0]], _PART)
        if start and scan.words[start - 1].isalpha() and scan.words[start - 1] not in FUNCTION_WORDS:
            meant = self._meant(" ".join(scan.words[start - 1 : stop]), profile)
            is_one = meant and any(profile.values[n] == meant.value for n in holders)
            if meant and is_one and self._is_telling(scan.words[start - 1 : start], meant, profile):
                return meant
        return Link(
            self._as_spelt(scan, start, stop, [profile.values[n] for n in holders[:50]]), _PART, "contains"
        )

    def _is_telling(self, modifiers: Sequence[str], meant: Link, profile: Profile) -> bool:
        """A "ladies" cut is one of several cuts. A "quick" one is not, though it is nearer to some."""
        alone = self._meant(" ".join(modifiers), profile)
        return bool(alone and alone.value == meant.value and alone.confidence > _TELLING)

    def _meant(self, text: str, profile: Profile, least: float = _MEANT) -> Link | None:
        values, network = profile.values[:MOST_VALUES], shipped()
        if not values or (profile.topic.name == "name" and len(profile.values) > MOST_VALUES):
            return None  # a short list of names may be a menu, but in a long one a name means nothing
        meanings = network.phrases([value[:LONGEST_VALUE] for value in values])
        chances = expit(network.run("link", network.phrases([text]), meanings[None])[0][0])
        best, *others = (-chances).argsort()[:_MOST_MEANT]
        meant = [
            profile.values[n]
            for n in (best, *others)
            if n == best or chances[n] > max(_ALSO_MEANT, 0.8 * chances[best])
        ]
        # To the encoder all numbers are alike, but 5:25 is not 6:15.
        meant = [
            one for one in meant if not (_digits(one) and _digits(text)) or _digits(one) == _digits(text)
        ]
        meant = [one for one in meant if set(words(one)) <= set(words(text))] or meant
        meant = [one for one in meant if not any(set(words(other)) < set(words(one)) for other in meant)]
        return (
            Link(tuple(meant) if meant[1:] else meant[0], float(chances[best]))
            if meant and chances[best] > least
            else None
        )

    def _as_spelt(self, scan: Scan, start: int, stop: int, holders: Sequence[str]) -> str:
        """Words for a `contains`, with the endings that they have in the table."""
        typed = scan.quote(start, stop)
        if any(set(words(typed)) <= set(words(value)) for value in holders):
            return typed
        stems = {stem(word) for word in scan.words[start:stop] if word not in FUNCTION_WORDS}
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


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
