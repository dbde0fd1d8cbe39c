"""What the tagger reads beside the words. These are facts about slots, so no weight belongs to a domain."""

import math
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models.encoder import Encoder, Floats, unit
from ..ontology.lexicon import Lexicon, Scan, Sense
from ..ontology.slot_profiles import Profile
from ..text.tokens import FUNCTION_WORDS, commonness, split, stem
from .labels import KINDS, MOVES, Prompt

MOST_VALUES = 200  # of a column, the commonest are compared by meaning
LONGEST_VALUE = 80  # characters that are encoded
_MOST_PIECES = 6  # of one word
_GROUPS = (("name",), ("text", "list"), ("number", "date", "time"), ("yes/no",), ("show",), KINDS[8:])


class Cue(IntEnum):
    """What a word is to a slot. The first are as in `Sense`."""

    VALUE = 0
    SYNONYM = auto()
    OWN_NAME = auto()
    NAME_WORD = auto()
    TOPIC_NOUN = auto()
    LOW = auto()
    UNIT = auto()
    TASK = auto()
    HIGH = auto()
    STARTS_A_VALUE = auto()
    FOLLOWS_IN_A_VALUE = auto()
    PART_OF_A_VALUE = auto()
    LIKE_THE_LABEL = auto()
    LIKE_A_VALUE = auto()
    IN_RANGE = auto()


SPAN_CUES, SHAPES, _IS_FIRST = 5, 7, -5
WORD_FACTS = (len(_GROUPS) + 1) * len(Cue) + SHAPES
SLOT_FLAGS = len(KINDS) + 5
PROMPT_FLAGS = len(MOVES) + 2 + 2 * len(KINDS)


class Inputs(NamedTuple):
    """For one message. Word 0 stands for the whole."""

    ids: NDArray[np.int64]  # [pieces]
    firsts: NDArray[np.int64]  # [words]: where each word's pieces start
    facts: Floats  # [words, WORD_FACTS]
    prompt: Floats  # [PROMPT_FLAGS + width]
    cues: Floats  # [words, slots, cues]
    flags: Floats  # [slots, SLOT_FLAGS]

    @property
    def piece_facts(self) -> Floats:
        """Each piece has its word's facts, and a word's later pieces are told that they are such."""
        facts = self.facts.repeat(np.diff(self.firsts, append=len(self.ids)), 0)
        facts[:, _IS_FIRST], facts[-1] = 0, 0
        facts[self.firsts[1:], _IS_FIRST] = 1
        return facts


def kind_of(profile: Profile) -> str:
    slot = profile.slot
    if profile.is_detail and slot.type != "yes/no":
        return f"detail {slot.kind if f'detail {slot.kind}' in KINDS else slot.type}"
    if slot.use == "show":
        return "show"
    return "name" if profile.topic.name == "name" else profile.quantity or slot.type


class Schema:
    """A domain's slots as the tagger sees them. `phrases` gives a vector of length 1 for each text."""

    def __init__(
        self, lexicon: Lexicon, encoder: Encoder, phrases: Callable[[Sequence[str]], Floats]
    ) -> None:
        self.lexicon, self._encoder, self._phrases = lexicon, encoder, phrases
        self.profiles, domain = list(lexicon.profiles.values()), lexicon.domain
        self.places = {profile.name: place for place, profile in enumerate(self.profiles)}
        self.kinds = list(map(kind_of, self.profiles))
        self._tasks = {
            task.name: np.array([number in domain.owners[name] for name in self.places])
            for number, task in enumerate(domain.tasks)
        }
        self._groups = np.array([[kind in group for kind in self.kinds] for group in _GROUPS], np.float32)
        self._flags = np.array(
            [
                [*(kind == one for one in KINDS), math.log1p(len(p.values)) / 8, p.is_constant, 0, 0, 0]
                for p, kind in zip(self.profiles, self.kinds, strict=True)
            ],
            np.float32,
        )
        compared = [self._compared(*pair) for pair in zip(self.profiles, self.kinds, strict=True)]
        self._meanings = list(map(phrases, compared))
        self._names = [phrases([p.label, *p.slot.aliases[:5]]) for p in self.profiles]
        # [slots, 2, width]: what each slot's label means, and what its values do.
        self.vectors = unit(
            np.array([[n.sum(0), m.sum(0)] for n, m in zip(self._names, self._meanings, strict=True)])
        )
        words = [
            list(dict.fromkeys(word for word in split(" ".join(texts)) if _is_telling(word))) or ["-"]
            for p, values in zip(self.profiles, compared, strict=True)
            for texts in ((p.label, *p.slot.aliases), values)
        ]
        self._words = encoder.word_vectors(list(chain.from_iterable(words)))
        self._word_starts = np.cumsum([0, *map(len, words[:-1])])
        self._ranges = np.array([self._range(profile) for profile in self.profiles]).T
        self._word = lru_cache(maxsize=1 << 12)(self._about_a_word)

    def inputs(self, scan: Scan, prompt: Prompt) -> Inputs:
        known = [self._word(token.word, word) for token, word in zip(scan.tokens, scan.words, strict=True)]
        cues = np.zeros((len(known) + 1, len(self.profiles), len(Cue)), np.float32)
        shapes = np.zeros((len(cues), SHAPES), np.float32)
        _, cues[1:, :, Cue.PART_OF_A_VALUE :], shapes[1:, 2:] = zip(*known, strict=True)
        shapes[1:, :2] = [(scan.text[t.start].isupper(), scan.text[t.end - 1].isupper()) for t in scan.tokens]
        self._mark_mentions(scan, cues[1:])
        flags, asked = self._flags.copy(), np.zeros(len(self.profiles), np.float32)
        if prompt.slot in self.places:
            asked[place := self.places[prompt.slot]], flags[place, -3 + (prompt.move == "confirm")] = 1, 1
        if len(self._tasks) > 1:
            flags[:, -1] = self._tasks.get(prompt.task or "", 0)
        by_group = (cues[:, None] * np.vstack([self._groups, asked])[:, :, None]).max(2)
        kinds, domain = self._flags[:, : len(KINDS)], self.lexicon.domain
        general = [*(prompt.move == move for move in MOVES), domain.task.finds, domain.is_composite]
        (before, after), pieces = self._encoder.ends, [one[0] for one in known]
        return Inputs(
            np.array([before, *chain.from_iterable(pieces), after]),
            np.cumsum([0, 1, *map(len, pieces[:-1])]),
            np.concatenate([by_group.reshape(len(cues), -1), shapes], 1),
            np.concatenate([general, kinds.max(0), asked @ kinds, asked @ self.vectors[:, 0]], dtype="f"),
            cues,
            flags,
        )

    def span_cues(self, scan: Scan, spans: Sequence[tuple[int, int]]) -> Floats:
        """[spans, slots, SPAN_CUES]: whether each is a value or a part of one, and how like one it is."""
        cues = np.zeros((len(spans), len(self.profiles), SPAN_CUES), np.float32)
        for (start, stop), own in zip(spans, cues, strict=True):
            for mention in (mention for mention in scan.mentions if mention[:2] == (start, stop)):
                own[[self.places[e.slot] for e in mention.entries if e.sense <= Sense.SYNONYM], 0] = 1
            words = scan.words[start:stop]
            for name in {name for word in words for name in self.lexicon.holders.get(stem(word), ())}:
                own[self.places[name], 1] = bool(self.lexicon.values_with(words, name))
            if not own[:, 0].any() and not any(word[0].isdigit() for word in words):
                vector = self._phrases([" ".join(words)])[0]
                own[:, 2] = [(meanings @ vector).max(initial=0) for meanings in self._meanings]
                own[:, 3:] = self.vectors @ vector
        return cues

    def _compared(self, profile: Profile, kind: str) -> list[str]:
        is_wordy = profile.slot.type in ("text", "list") and kind in ("name", "text", "list")
        return [
            value[:LONGEST_VALUE] for value in profile.values[: MOST_VALUES // (1 + 9 * (kind == "name"))]
        ] * is_wordy

    def _range(self, profile: Profile) -> tuple[float, float]:
        slot = profile.slot
        if slot.type != "number" or slot.use == "show":
            return math.inf, math.inf
        return profile.usual_range or (slot.min or 1, slot.max or 12)

    def _about_a_word(self, typed: str, word: str) -> tuple[list[int], Floats, list[float]]:
        cues, zipf = np.zeros((len(self.profiles), 4), np.float32), commonness(typed)
        if word not in FUNCTION_WORDS:
            cues[[self.places[name] for name in self.lexicon.holders.get(stem(word), ())], 0] = 1
        if _is_telling(word):
            likeness = self._words @ self._encoder.word_vector(word)
            cues[:, 1:3] = np.maximum.reduceat(likeness, self._word_starts).reshape(-1, 2).clip(0)
        if (digits := word.replace(",", "")).replace(".", "", 1).isdecimal():
            (low, high), number = self._ranges, float(digits)
            cues[:, 3] = np.mean([(low / by <= number) & (number <= high * by) for by in (1, 3)], 0)
        shape = [1, typed[0].isdigit(), typed != word, zipf / 8, typed.isalpha() and zipf < 1.5]
        return self._encoder.pieces(typed)[:_MOST_PIECES], cues, shape

    def _mark_mentions(self, scan: Scan, cues: Floats) -> None:
        for start, stop, entries in scan.mentions:
            for sense, slot, value in entries:
                if sense == Sense.THING:
                    cues[start:stop, self._tasks[value], Cue.TASK] = 1
                    continue
                cue = Cue.HIGH if sense == Sense.ADJECTIVE and value == "high" else sense
                cues[start:stop, self.places[slot], cue] = 1
                cues[start, self.places[slot], Cue.STARTS_A_VALUE] += sense <= Sense.SYNONYM
        cues[:, :, Cue.STARTS_A_VALUE] = cues[:, :, Cue.STARTS_A_VALUE] > 0
        stems, parts = list(map(stem, scan.words)), cues[:, :, Cue.PART_OF_A_VALUE]
        for place in range(1, len(stems)):
            if self.lexicon.holders.are_neighbours(*stems[place - 1 : place + 1]):
                cues[place, :, Cue.FOLLOWS_IN_A_VALUE] = np.maximum(parts[place - 1], parts[place])


def _is_telling(word: str) -> bool:
    return word.isalpha() and word not in FUNCTION_WORDS
