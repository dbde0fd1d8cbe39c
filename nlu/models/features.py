"""What the tagger reads. It sees facts about words and slots, so one network serves any table."""

import math
import re
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...agent import acts as a
from ...kb.tables.units import conversion
from ..ontology.lexicon import Lexicon, Scan, Sense
from ..ontology.slot_profiles import TELLING_TOPICS, Profile, topics
from ..text.quantities import MONEY, Interval, may_be_date, read_number, read_time
from ..text.tokens import FUNCTION_WORDS, commonness, split, stem
from .encoder import Encoder

Floats = NDArray[np.float32]
_MOVES = (a.Request, a.Confirm, a.Offer, a.Results, a.NoMatch, a.ReqMore, a.Book)
_TYPES = ("text", "list", "number", "time", "date", "yes/no")
_JOINS = {"or", "/", "-", "to", "and"}
_ANY_TIME = Interval(0, 1440)
SLOT_FACTS = len(_TYPES) + 5 + len(topics())
CONTEXT_FACTS = len(_MOVES) + SLOT_FACTS
WORD_BANDS = 8
_RANKED_VALUES = 1000


class Flag(IntEnum):
    """About a token."""

    VALUE_STARTS = 0
    VALUE_GOES_ON = auto()
    ROW_NAME_STARTS = auto()
    ROW_NAME_GOES_ON = auto()
    LIST_MEMBER = auto()
    SYNONYM = auto()
    IN_A_VALUE = auto()
    IN_A_ROW_NAME = auto()
    FOLLOWS_IN_A_VALUE = auto()
    ASKED_VALUE = auto()
    NAME_STARTS = auto()
    NAME_GOES_ON = auto()
    OWN_NAME = auto()
    NAMES_YES_NO = auto()
    NAMES_ORDERED = auto()
    NAMES_SHOWN = auto()
    NAMES_ASKED = auto()
    LOW = auto()  # an adjective such as "older"
    HIGH = auto()
    UNIT = auto()
    THING = auto()
    MENDED = auto()
    CAPITAL = auto()
    TOUCHES_LAST = auto()
    LIKE_A_VALUE = auto()  # how close its meaning is to some column's values, from 0 to 1
    LIKE_AN_ASKED_VALUE = auto()


_VALUE_STARTS = {Flag.VALUE_STARTS, Flag.ROW_NAME_STARTS}


class Fit(IntEnum):
    """About a span and a slot."""

    VALUE = 0
    SYNONYM = auto()
    HOLDS_A_VALUE = auto()
    PART = auto()
    PART_OF_ONE = auto()
    WORD_SHARE = auto()
    COMMON = auto()
    SIMILAR = auto()
    READABLE = auto()
    IN_RANGE = auto()
    NEAR_RANGE = auto()
    UNIT = auto()
    ASKED = auto()
    STATED = auto()
    OTHER_UNIT = auto()
    IS_WHOLE_NAME = auto()
    IS_OWN_NAME = auto()
    INSIDE = auto()  # four each: its own name, a word of that, a noun of its topic, an adjective
    HAS_ADJECTIVE = INSIDE + 3
    AFTER = INSIDE + 4
    BEFORE = AFTER + 4
    ELSEWHERE = BEFORE + 4


FIT_FACTS = Fit.ELSEWHERE + 4


@lru_cache(maxsize=1 << 14)
def word_class(word: str) -> str:
    """Numbers and the like are known by their shape."""
    if not word[:1].isdigit() and "@" not in word[1:]:
        return word
    shapes = {"@": "email", r"^\d$": "digit", r"^[1-9]\d$": "tens", r"^(19|20)\d\d$": "year", ":": "clock"}
    shapes |= {r"[/-]": "date", r"^\d+\.\d+$": "decimal", "^0": "code", r"^\d{3}$": "hundreds", "": "large"}
    return next(f"<{name}>" for shape, name in shapes.items() if re.search(shape, word))


def word_band(word: str) -> int:
    """How common a word is, from 0 to 7."""
    return min(WORD_BANDS - 1, int(commonness(word))) if word[:1].isalpha() else WORD_BANDS - 1


def asked_slot(move: a.AgentAct | None) -> str | None:
    return move.slot if isinstance(move, a.Request | a.Confirm) else None


def slot_facts(profile: Profile) -> Floats:
    care = profile.domain.care.get(profile.name, 0) if profile.domain else 0
    kinds = [profile.slot.type == kind for kind in _TYPES]
    facts = [1, profile.is_detail, profile.slot.use == "show", profile.is_continuous, care]
    return np.array([*kinds, *facts, *(name == profile.topic.name for name in topics())], np.float32)


class Features:
    def __init__(self, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self.lexicon, self.encoder, self.profiles = lexicon, encoder, lexicon.profiles
        self.names: list[str | None] = [*self.profiles, None]  # the last stands for "no slot"
        self.places = {name: place for place, name in enumerate(self.names)}
        self.slots = np.array([*map(slot_facts, self.profiles.values()), [0] * SLOT_FACTS], np.float32)
        self.name_place = self.places[lexicon.domain.task.name_column]
        self._row_name = next((name for name, p in self.profiles.items() if p.topic.name == "name"), None)
        self._quantities = [
            (self.places[name], p, kind) for name, p in self.profiles.items() if (kind := p.quantity)
        ]
        self._units = (
            {unit for topic in topics().values() for unit in map(stem, topic.units)} | MONEY.keys() | {"of"}
        )
        self.likeness = lru_cache(maxsize=1 << 13)(self._likeness)
        self._word_flags = lru_cache(maxsize=1 << 14)(self._flags_of_word)
        self._entry_flags = lru_cache(maxsize=1 << 12)(self._flags_of_entry)
        self._ranks = {
            name: {value: rank for rank, value in enumerate(profile.values[:_RANKED_VALUES])}
            for name, profile in self.profiles.items()
            if profile.is_searchable and not profile.is_ordered
        }

    def context(self, move: a.AgentAct | None) -> Floats:
        facts = np.zeros(CONTEXT_FACTS, np.float32)
        move = a.Results((), 0) if isinstance(move, a.Choose) else move  # either is answered by picking
        if isinstance(move, _MOVES) and not (isinstance(move, a.ReqMore) and move.opening):
            facts[_MOVES.index(type(move))] = 1
        facts[len(_MOVES) :] = self.slots[self.places.get(asked_slot(move), -1)]
        return facts

    def flags(self, scan: Scan, asked: str | None) -> Floats:
        """[tokens, flags]"""
        flags, covered = np.array([self._word_flags(word, asked) for word in scan.words]), 0
        for start, stop, entries in sorted(scan.mentions, key=lambda mention: (mention.start, -mention.stop)):
            found = set[Flag]()
            for entry in entries:
                if entry.sense > Sense.SYNONYM or stop > covered:  # of values, only the longest count
                    found.update(self._entry_flags(entry.sense, entry.slot, entry.value == "high", asked))
            covered = stop if found & _VALUE_STARTS else covered
            for flag in found:
                flags[start, flag] = 1
                if stop > start + 1:
                    flags[start + 1 : stop, flag + (flag in _VALUE_STARTS or flag == Flag.NAME_STARTS)] = 1
        last_stem, last_end = "", -1
        for place, ((typed, start, end), word) in enumerate(zip(scan.tokens, scan.words, strict=True)):
            one = stem(word)
            if self.lexicon.holders.are_neighbours(last_stem, one):
                flags[place, Flag.FOLLOWS_IN_A_VALUE] = 1
            if word != typed:
                flags[place, Flag.MENDED] = 1
            if last_end > 0 and scan.text[start].isupper():
                flags[place, Flag.CAPITAL] = 1
            if start == last_end and (one or word == "-"):
                flags[place, Flag.TOUCHES_LAST] = 1
            last_stem, last_end = one or last_stem, end
        return flags

    def _flags_of_word(self, word: str, asked: str | None) -> Floats:
        flags, likeness = np.zeros(len(Flag), np.float32), self.likeness(word)
        for slot in self.lexicon.holders.get(stem(word), ()) if word not in FUNCTION_WORDS else ():
            flags[Flag.IN_A_ROW_NAME if slot == self._row_name else Flag.IN_A_VALUE] = 1
        flags[Flag.LIKE_A_VALUE] = likeness.max()
        flags[Flag.LIKE_AN_ASKED_VALUE] = likeness[self.places[asked]] if asked in self.profiles else 0
        return flags

    def _flags_of_entry(self, sense: Sense, slot: str, is_high: bool, asked: str | None) -> list[Flag]:
        if sense >= Sense.ADJECTIVE:
            return [Flag[sense.name] if sense > Sense.ADJECTIVE else Flag.HIGH if is_high else Flag.LOW]
        profile = self.profiles[slot]
        of_a_value = {
            Flag.ROW_NAME_STARTS if slot == self._row_name else Flag.VALUE_STARTS: True,
            Flag.ASKED_VALUE: slot == asked,
            Flag.SYNONYM: sense == Sense.SYNONYM,
            Flag.LIST_MEMBER: profile.slot.type == "list",
        }
        of_a_name = {
            Flag.NAME_STARTS: True,
            Flag.OWN_NAME: sense == Sense.OWN_NAME,
            Flag.NAMES_YES_NO: profile.slot.type == "yes/no",
            Flag.NAMES_ORDERED: profile.is_ordered,
            Flag.NAMES_SHOWN: profile.slot.use == "show",
            Flag.NAMES_ASKED: slot == asked,
        }
        return [
            flag for flag, holds in (of_a_value if sense <= Sense.SYNONYM else of_a_name).items() if holds
        ]

    def fits(self, scan: Scan, spans: Sequence[tuple[int, int]], move: a.AgentAct | None) -> Floats:
        """[spans, slots and "no slot", facts]"""
        facts = np.zeros((len(spans), len(self.names), FIT_FACTS), np.float32)
        stated = [wish.slot for wish in getattr(move, "heard", ()) or getattr(move, "constraints", ())]
        for fact, names in (
            (Fit.ASKED, [asked_slot(move)]),
            (Fit.STATED, [*stated, *getattr(move, "echo", ())]),
        ):
            for name in names:
                if name in self.profiles:
                    facts[:, self.places[name], fact] = 1
        for fit, span, reach in zip(facts, spans, _reaches(scan.words, spans), strict=True):
            self._fit_mentions(fit, scan, span, reach)
            self._fit_words(fit, scan.words[slice(*span)])
            if self._quantities:
                self._fit_quantity(fit, scan.words, span, reach[2])
        return facts

    def _fit_mentions(self, fit: Floats, scan: Scan, span: tuple[int, int], reach: tuple[int, ...]) -> None:
        left, first, last, right = reach
        for start, stop, entries in scan.mentions:
            is_whole, is_inside = (start, stop) == span, span[0] <= start and stop <= span[1]
            is_after, is_before = last <= start < right, left < stop <= first
            where = (
                Fit.INSIDE
                if is_inside
                else Fit.AFTER
                if is_after
                else Fit.BEFORE
                if is_before
                else Fit.ELSEWHERE
            )
            for sense, slot, value in entries:
                row = fit[self.places.get(slot, -1)]
                if sense <= Sense.SYNONYM and is_whole:
                    row[Fit.VALUE if sense == Sense.VALUE else Fit.SYNONYM] = 1
                    rank = self._ranks.get(slot, {}).get(value, _RANKED_VALUES)
                    row[Fit.COMMON] = max(row[Fit.COMMON], 1 - math.log1p(rank) / 7)
                elif sense <= Sense.SYNONYM and is_inside:
                    row[Fit.HOLDS_A_VALUE] = 1
                elif sense == Sense.UNIT and (is_inside or start == last):
                    row[Fit.UNIT] = 1
                elif Sense.OWN_NAME <= sense <= Sense.ADJECTIVE:
                    row[where + sense - Sense.OWN_NAME] = 1
                    if is_whole:
                        row[Fit.IS_WHOLE_NAME] = 1
                        row[Fit.IS_OWN_NAME] = max(row[Fit.IS_OWN_NAME], sense == Sense.OWN_NAME)

    def _fit_words(self, fit: Floats, words: list[str]) -> None:
        lexicon = self.lexicon
        stems = [one for word in words if word not in FUNCTION_WORDS and (one := stem(word))]
        slots = [slot for one in stems for slot in lexicon.holders.get(one, ())]
        for slot in dict.fromkeys(slots):
            row = fit[self.places[slot]]
            row[Fit.WORD_SHARE] = share = slots.count(slot) / len(stems)
            if share == 1 and (holders := lexicon.values_with(words, slot)):
                row[Fit.PART], row[Fit.PART_OF_ONE] = 1, len(holders) == 1
        if self.encoder and (said := [word for word in words if word.isalpha()]):
            fit[:-1, Fit.SIMILAR] = sum(map(self.likeness, said)) / len(said)

    def _fit_quantity(self, fit: Floats, words: list[str], span: tuple[int, int], last: int) -> None:
        said, beside = words[slice(*span)], [*words[max(0, span[0] - 1) : span[1]], *words[last : last + 1]]
        found = _readings(tuple(said))
        if not any(found.values()):
            return
        has_unit = (
            last < len(words) and stem(words[last]) in self._units and words[last : last + 2] != ["of", "the"]
        )
        for place, profile, kind in self._quantities:
            if not found[kind]:
                continue
            row = fit[place]
            row[Fit.READABLE] = 1
            if profile.slot.type == "number" and isinstance(amount := found["number"], Interval):
                limits = profile.slot.min or 0, 30 if profile.slot.max is None else profile.slot.max
                low, high = profile.usual_range or limits
                unit = next((word for word in (*said[-1:], *words[last : last + 1]) if word.isalpha()), "")
                size = amount.low * (conversion(unit, profile.slot.unit or "") or 1)
                row[Fit.IN_RANGE], row[Fit.NEAR_RANGE] = low <= size <= high, low / 2 <= size <= 2 * high
                is_money = profile.topic.name == "price" and not MONEY.keys().isdisjoint(beside)
                if is_money or any(conversion(word, unit) for word in beside for unit in profile.units[:1]):
                    row[Fit.UNIT] = 1
            row[Fit.OTHER_UNIT] = has_unit and not row[Fit.UNIT]

    def _likeness(self, word: str) -> Floats:
        """[slots]: about 1 if the word could be one of the slot's values, as "Cuban" could be a cuisine."""
        if not (self.encoder and word.isalpha()) or word in FUNCTION_WORDS:
            return np.zeros(len(self.profiles), np.float32)
        return (2 * self._typical @ self.encoder.word_vector(word)).clip(0, 1.2)

    def strangers(self, words: Sequence[str], vectors: Floats) -> dict[str, list[str]]:
        """For each column, those of the words that are like its values but in no phrase of the domain."""
        found = {}
        for name, likeness in zip(self.profiles, self._typical @ vectors.T, strict=True):
            nearest = (words[place] for place in np.argsort(-likeness)[:150] if likeness[place] > 0.33)
            if self.profiles[name].topic.name in TELLING_TOPICS:
                found[name] = [
                    w
                    for w in nearest
                    if stem(w) not in self.lexicon.entries and stem(w) not in self.lexicon.holders
                ]
        return found

    @cached_property
    def _typical(self) -> Floats:
        """[slots, width]: the direction of a text column's values and its topic's. Zero for the others."""
        assert self.encoder
        typical = np.zeros((len(self.profiles), self.encoder.width), np.float32)
        for row, profile in zip(typical, self.profiles.values(), strict=True):
            if (
                profile.name in self._ranks
                and profile.topic.name not in ("name", "postcode")
                and profile.slot.type != "yes/no"
            ):
                samples = profile.topic.samples if profile.topic.name in TELLING_TOPICS else ()
                said = [word for word in split(" ".join([*profile.values[:40], *samples])) if word.isalpha()]
                row[:] = self.encoder.phrase_vector(said) * (1 if samples else 0.6) if said else 0
        return typical


@lru_cache(maxsize=4096)
def _readings(said: tuple[str, ...]) -> dict[str, object]:
    return {"number": read_number(said), "time": read_time(said, _ANY_TIME), "date": may_be_date(said)}


def _reaches(words: list[str], spans: Sequence[tuple[int, int]]) -> list[tuple[int, int, int, int]]:
    """For each span: where its neighbourhood starts, its ends or those of "7 to 9", and where that stops."""
    groups = [[span] for span in spans[:1]]
    for (_, stop), span in pairwise(spans):
        between = words[stop : span[0]]
        is_joined = len(between) == 1 and between[0] in _JOINS
        if is_joined and (between[0] == "or" or words[stop - 1][0].isdigit()):
            groups[-1].append(span)
        else:
            groups.append([span])
    edges = [0, *(edge for group in groups for edge in (group[0][0], group[-1][1])), len(words)]
    return [
        (max(before, first - 6), first, last, min(after, last + 2))
        for group, before, first, last, after in zip(groups, *(edges[n::2] for n in range(4)), strict=False)
        for _ in group
    ]
