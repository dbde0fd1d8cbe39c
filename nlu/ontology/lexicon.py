"""The phrases that mean something in a domain, and finding them in a text despite typos and endings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...kb.domain import Domain
from ..text.tokens import ENGLISH, FUNCTION_WORDS, WORDS, Token, commonness, key, split, stem, tokenise
from .slot_profiles import Profile, profiles, row_nouns
from .value_words import ValueWords, in_all

_LONGEST_PHRASE = 14  # tokens
_WINDOW = 56  # tokens
_FEWEST_NAMES = 10  # that share a spelling, for it to count as a usual one


class Sense(IntEnum):
    """What a phrase is to a slot."""

    VALUE = 0
    SYNONYM = auto()  # of a value
    OWN_NAME = auto()
    NAME_WORD = auto()
    TOPIC_NOUN = auto()
    ADJECTIVE = auto()
    UNIT = auto()
    THING = auto()  # what a row is; it has no slot


class Entry(NamedTuple):
    sense: Sense
    slot: str
    value: str = ""  # for an adjective, its direction; for a thing, its task


class Mention(NamedTuple):
    start: int  # in tokens
    stop: int
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Scan:
    text: str
    tokens: list[Token]
    words: list[str]  # with typos mended
    mentions: list[Mention]

    def quote(self, start: int, stop: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[stop - 1].end]

    def is_thing(self, start: int, stop: int) -> bool:
        """Whether these tokens say what a row is."""
        return any(e.sense == Sense.THING for m in self.mentions if m[:2] == (start, stop) for e in m.entries)

    def typed(self, start: int, stop: int) -> list[str]:
        return [token.word for token in self.tokens[start:stop]]

    def windows(self) -> list["Scan"]:
        """Parts no longer than the tagger's training messages, each cut after a sentence if it can be."""
        found, start = [], 0
        while True:
            stop = min(start + _WINDOW, len(self.words))
            if stop < len(self.words):
                ends = [
                    (self.words[n - 1] in ".?!", self.words[n - 1] in ",;", n)
                    for n in range(start + _WINDOW // 3, stop + 1)
                ]
                stop = max(ends)[2]
            inside = (m for m in self.mentions if start <= m.start and m.stop <= stop)
            mentions = [Mention(m.start - start, m.stop - start, m.entries) for m in inside]
            found.append(Scan(self.text, self.tokens[start:stop], self.words[start:stop], mentions))
            if (start := stop) == len(self.words):
                return found


@cache
def synonym_groups() -> list[list[str]]:
    lines = (ENGLISH / "synonyms.txt").read_text("utf-8").splitlines()
    return [line.split(", ") for line in lines if not line.startswith("#")]


@cache
def _synonyms() -> dict[str, list[str]]:
    return {key(split(phrase)): group for group in synonym_groups() for phrase in group}


def synonyms(phrase: str) -> list[str]:
    return _synonyms().get(key(split(phrase)), [])


class _Entries:
    """What each phrase means, by its key. A table's values become entries only when they are looked up."""

    def __init__(self, values: ValueWords, profiles: Mapping[str, Profile]) -> None:
        self._values, self._profiles, self._others = values, profiles, dict[str, list[Entry]]()
        self._ranks = {name: rank for rank, name in enumerate([*profiles, ""])}

    def __contains__(self, key: str) -> bool:
        return key in self._others or key in self._values.keys_of_values

    def get(self, key: str, default: Sequence[Entry] = ()) -> Sequence[Entry]:
        if key not in self._values.keys_of_values:
            return self._others.get(key, default)
        found = self._values.with_key(key)
        entries = [Entry(Sense.VALUE, slot, self._profiles[slot].values[place]) for slot, place in found]
        return sorted(dict.fromkeys(entries + self._others.get(key, [])), key=lambda e: self._ranks[e.slot])

    def add(self, key: str, entry: Entry) -> None:
        if entry not in (entries := self._others.setdefault(key, []))[-4:]:
            entries.append(entry)


class Lexicon:
    """`taught` maps phrases to values."""

    def __init__(self, domain: Domain, taught: Mapping[str, str] | None = None) -> None:
        self.domain, self.profiles = domain, profiles(domain)
        values = {
            name: profile.values
            for name, profile in self.profiles.items()
            if profile.is_searchable and profile.slot.type in ("text", "list") and not profile.is_constant
        }
        if ValueWords not in (made := domain.rows.derived):
            made[ValueWords] = ValueWords(values)
        # For each stem, the places in `Profile.values` of the values that have it, by slot.
        self.holders: ValueWords = made[ValueWords]
        self.entries = _Entries(self.holders, self.profiles)
        self._openings: set[str] = set()  # the keys of other phrases' first tokens, first two, and so on
        self._spellings = dict.fromkeys(self.holders.spellings)
        self._with_stems = lru_cache(maxsize=256)(self._values_with_stems)
        for profile in self.profiles.values():
            self._add_synonyms(profile)
            self._add_names(profile)
        for phrase, value in (taught or {}).items():
            for entry in [
                entry for entry in self.entries.get(key(split(value)), ()) if entry.sense <= Sense.SYNONYM
            ]:
                self._add(phrase, entry)
            for name in (name for name, profile in self.profiles.items() if profile.is_ordered):
                if not isinstance(domain.meaning(name, value), str):
                    self._add(phrase, Entry(Sense.SYNONYM, name, value))
        for task in domain.tasks:
            for noun in row_nouns(domain, task):
                for phrase in synonyms(noun) or [noun]:
                    self._add(phrase, Entry(Sense.THING, "", task.name))
        self._targets = [word for word in self._spellings if len(word) > 2 and word.isalpha()]
        self._variants = lru_cache(maxsize=1 << 14)(self._values_spelt_otherwise)
        self.mended = lru_cache(maxsize=1 << 14)(self._mended)

    def scan(self, text: str) -> Scan:
        tokens = tokenise(text)
        words = [self.mended(token.word) for token in tokens]
        mentions = list(self._mentions([stem(word) for word in words]))
        variants = [
            Mention(n, n + 1, found) for n, word in enumerate(words) if (found := self._variants(word))
        ]
        return Scan(text, tokens, words, mentions + variants)

    def values_with(self, words: Sequence[str], slot: str) -> Sequence[int]:
        """The places in `Profile.values` of the values that have all these words."""
        return self._with_stems(
            tuple(one for w in words if w not in FUNCTION_WORDS and (one := stem(w))), slot
        )

    def _values_with_stems(self, stems: tuple[str, ...], slot: str) -> Sequence[int]:
        lists = [self.holders.get(one, {}).get(slot, ()) for one in stems]
        return in_all(lists) if lists and all(lists) else ()

    def _mentions(self, stems: list[str]) -> Iterator[Mention]:
        for start, phrase in enumerate(stems):
            stop = start + 1
            while phrase:
                if stems[stop - 1] and (entries := self.entries.get(phrase)):
                    yield Mention(start, stop, entries)
                # The first token alone may be half of a value that the table writes as one word.
                is_opening = phrase in self._openings or phrase in self.holders.openings
                goes_on = is_opening or not any(stems[start + 1 : stop])
                if not goes_on or stop == min(len(stems), start + _LONGEST_PHRASE):
                    break
                phrase, stop = phrase + stems[stop], stop + 1

    def _mended(self, word: str) -> str:
        """The word that was meant. A real word is never a typo of another, so Austrian is not Australian."""
        if len(word) < 4 or len(word) > 30 or not word.isalpha() or word in self._spellings:
            return word
        zipf = commonness(word)
        if zipf >= 2.9 or stem(word) in self.holders or stem(word) in self.entries:
            return word
        most = 2 if len(word) >= 7 and zipf < 2 else 1
        found = process.extractOne(word, self._targets, scorer=OSA.distance, score_cutoff=most)
        return found[0] if found and (zipf < 2 or commonness(found[0]) >= zipf + 1.5) else word

    def _values_spelt_otherwise(self, word: str) -> list[Entry]:
        """Many names may spell another column's value their own way, and a known word is never mended."""
        if len(word) < 6 or commonness(word) >= 2.9 or stem(word) in self.entries:
            return []
        titles = [name for name, profile in self.profiles.items() if profile.topic.name == "name"]
        if sum(len(self.values_with([word], title)) for title in titles) < _FEWEST_NAMES:
            return []
        return [
            Entry(Sense.SYNONYM, slot, value)
            for other, *_ in process.extract(word, self._targets, scorer=OSA.distance, score_cutoff=1)
            for sense, slot, value in self.entries.get(stem(other))
            if sense == Sense.VALUE and slot not in titles
        ]

    def _add(self, phrase: str, entry: Entry) -> None:
        words, joined = split(phrase), ""
        stems = [one for one in map(stem, words) if one]
        for one in stems:
            self._openings.add(joined)
            joined += one
        written_as_one = stem("".join(words)) if len(words) == 2 and words[0].isalpha() else joined
        for form in {joined, written_as_one} - {""}:
            self.entries.add(form, entry)
        self._spellings |= dict.fromkeys(words)

    def _add_synonyms(self, profile: Profile) -> None:
        name, forms = profile.name, _synonyms() if profile.topic.name != "name" else ()
        places = {place for form in forms for slot, place in self.holders.with_key(form) if slot == name}
        for value in (profile.values[place] for place in sorted(places)):
            for other in synonyms(value):
                self._add(other, Entry(Sense.SYNONYM, name, value))
        for word in profile.groups:
            self._add(word, Entry(Sense.SYNONYM, name, word))
        owners: Mapping[str, Sequence[str]] = profile.slot.synonyms if profile.slot.use == "search" else {}
        for sense, given in ((Sense.VALUE, owners), (Sense.SYNONYM, profile.topic.words)):
            for value, others in given.items():
                for other in others:
                    self._add(other, Entry(sense, name, value))

    def _add_names(self, profile: Profile) -> None:
        name, is_flag = profile.name, profile.slot.type == "yes/no"
        related = [other for own in (profile.label, *profile.name_words) for other in synonyms(own)]
        for sense, phrases in (
            (Sense.OWN_NAME, [*profile.own_names, *(related if is_flag else ())]),
            (Sense.NAME_WORD, [*profile.name_words, *related]),
            (Sense.TOPIC_NOUN, profile.topic.nouns),
            (Sense.UNIT, profile.units),
        ):
            for phrase in phrases:
                self._add(phrase, Entry(sense, name))
        for opposite in WORDS["opposites"] if is_flag else ():
            self._add(opposite.format(" ".join(profile.name_words)), Entry(Sense.SYNONYM, name, "no"))
        for *forms, direction in profile.topic.adjectives:
            for form in forms:
                self._add(form, Entry(Sense.ADJECTIVE, name, direction))
