"""The end-to-end tracker's ears: whatever in a text could be a value, and a network that weighs each.

Its forward pass is written once, and runs on torch to learn and on NumPy to chat.
"""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..agent import acts as a
from ..kb.constraints import Constraint
from ..kb.domain import Domain
from .language import English
from .models.model import Arrays, Model
from .ontology.lexicon import Lexicon, Scan, Sense
from .ontology.slot_profiles import Profile
from .parser.labels import asked_slot
from .quantities.reading import Frame, read
from .text.tokens import FUNCTION_WORDS, commonness, stem

BUCKETS, WIDTH = 1 << 13, 32
LEAST_CONFIDENCE = 0.1  # of a value that is passed on to the tracker
_CUES = 40  # of one candidate, at most
_MOST_CANDIDATES = 60


class Candidate(NamedTuple):
    act: a.Inform | a.DontKnow
    cues: list[int]  # hashed words around it and facts about it; padded with 0
    guess: float  # the hand-made tracker's confidence, which the network first imitates


def tracker_shapes() -> dict[str, tuple[int, ...]]:
    return {"cues": (BUCKETS, WIDTH), "cues_bias": (WIDTH,), "cues_out": (WIDTH,), "cues_out_bias": (1,)}


def log_odds(weights: Mapping[str, Any], cues: Any, gather: Callable[[Any, Any], Any]) -> Any:
    """From cues of [candidates, cues] to [candidates]. `gather` sums a matrix's rows for each candidate."""
    hidden = gather(weights["cues"], cues) + weights["cues_bias"]
    return hidden.clip(min=0) @ weights["cues_out"] + weights["cues_out_bias"]


def chosen_acts(candidates: Sequence[Candidate], weights: Arrays) -> list[a.UserAct]:
    """The candidates that the network believes in, with its confidence."""
    if not candidates:
        return []
    cues: NDArray = np.array([candidate.cues for candidate in candidates])
    odds = log_odds(weights, cues, lambda matrix, rows: matrix[rows].sum(1))
    chances = (0.5 + 0.5 * np.tanh(odds / 2)).tolist()
    return [
        a.Inform(act.slot, act.value, act.op, round(chance, 3)) if isinstance(act, a.Inform) else act
        for (act, _, _), chance in zip(candidates, chances, strict=True)
        if chance > (LEAST_CONFIDENCE if isinstance(act, a.Inform) else 0.5)
    ]


class NeuralTracker:
    """It covers text, list, number and date columns, apart from the one that names a row."""

    def __init__(self, domain: Domain) -> None:
        self._lexicon = Lexicon(domain)
        self.covered = {
            name: profile
            for name, profile in self._lexicon.profiles.items()
            if profile.is_searchable
            and name != domain.task.name_column
            and profile.slot.type not in ("time", "yes/no")
        }

    def candidates(self, text: str, context: Sequence[a.AgentAct]) -> list[Candidate]:
        scan, asked = self._lexicon.scan(text), asked_slot(context[-1] if context else None)
        spans = [*self._wholes(scan), *self._parts(scan), *self._numbers(scan)][:_MOST_CANDIDATES]
        named = {e.slot for mention in scan.mentions for e in mention.entries if e.sense > Sense.SYNONYM}
        words, found = ["^", "^", *scan.words, "$", "$"], []
        for start, stop, kind, act in spans:
            rivals = [span for span in spans if span[0] <= start and stop <= span[1] and span[3] is not act]
            is_inside = any(span[1] - span[0] > stop - start for span in rivals)
            is_asked, rarest = act.slot == asked, min(map(commonness, scan.words[start:stop]))
            before, after = words[start : start + 2], words[stop + 2 : stop + 4]
            facts = [
                f"kind {kind} {min(stop - start, 3)}",
                f"asked {is_asked} {asked is None}",
                f"named {act.slot in named}",
                f"inside {is_inside}",
                f"common {kind} {round(rarest)}",
                *(f"rival {span[2]} {span[3].slot == asked}" for span in rivals[:2]),
                f"said {' '.join(scan.words[start:stop])}" if rarest > 4 else "rare",
            ]
            grams = [f"<{before[1]}", f">{after[0]}", f"<{' '.join(before)}", f">{' '.join(after)}"]
            grams += [f"<<{before[0]}", f">>{after[1]}"]
            cues = [*facts, *grams, *(f"{act.slot}: {cue}" for cue in (*facts, *grams))]
            evidence = (kind != "part") + 0.5 * (act.slot in named) + is_asked - is_inside
            found.append(Candidate(act, _hashed(cues), min(max(0.25 + 0.35 * evidence, 0.03), 0.95)))
        if asked:
            is_answered = any(act.slot == asked for *_, act in spans)
            pairs = map(" ".join, pairwise(words[1:-1]))
            facts = [
                "unknown",
                f"unknown {is_answered}",
                *(f"unknown {s[2]}" for s in spans if s[3].slot == asked),
            ]
            cues = [*facts, *(f"?{gram}" for gram in (*scan.words, *pairs))]
            found.append(Candidate(a.DontKnow(asked), _hashed(cues), 0.03 if is_answered else 0.97))
        return found

    def _wholes(self, scan: Scan) -> Iterator[tuple[int, int, str, a.Inform]]:
        for start, stop, entries in scan.mentions:
            values = {e.slot: e.value for e in reversed(entries) if e.sense <= Sense.SYNONYM}
            for slot in (slot for slot in values if slot in self.covered):
                yield start, stop, "whole", a.Inform(slot, values[slot])

    def _parts(self, scan: Scan) -> Iterator[tuple[int, int, str, a.Inform]]:
        """The longest runs of words that some value has, unless they are a whole value of that column."""
        wholes = [(start, stop, act.slot) for start, stop, _, act in self._wholes(scan)]
        reached = dict.fromkeys(self.covered, 0)
        for start, word in enumerate(scan.words):
            for slot in () if word in FUNCTION_WORDS else self._lexicon.holders.get(stem(word), ()):
                if start < reached.get(slot, len(scan.words)):
                    continue
                stop = start + 1
                while stop < len(scan.words) and self._goes_on(scan.words[start : stop + 1], slot):
                    stop += 1
                reached[slot] = stop
                if not any(first <= start and stop <= last and own == slot for first, last, own in wholes):
                    yield start, stop, "part", a.Inform(slot, " ".join(scan.words[start:stop]), "contains")

    def _goes_on(self, words: Sequence[str], slot: str) -> bool:
        is_a_word = words[-1] not in FUNCTION_WORDS and stem(words[-1])
        return bool(is_a_word and self._lexicon.values_with(words, slot))

    def _numbers(self, scan: Scan) -> Iterator[tuple[int, int, str, a.Inform]]:
        for start, word in enumerate(scan.words):
            for profile in self.covered.values() if word[0].isdigit() else ():
                if profile.slot.type == "date" and re.fullmatch(r"(19|20)\d\d", word):
                    yield start, start + 1, "year", a.Inform(profile.name, int(word))
                elif profile.slot.type == "number" and (number := _number(scan, start, profile)) is not None:
                    yield start, start + 1, "number", a.Inform(profile.name, number)


def _number(scan: Scan, start: int, profile: Profile) -> float | None:
    """The number that starts here, if the column has any like it."""
    following = [word for word in scan.words[start + 1 : start + 2] if word.isalpha()]
    said, unit = scan.words[start : start + 1], next(iter(profile.units), None)
    frame = Frame(datetime.min, unit=unit)
    found = read("number", " ".join(said + following), frame) or read("number", said[0], frame)
    if not (found and found.numbers and profile.numbers):
        return None
    number, low, high = sum(found.numbers[0]) / 2, profile.numbers[0], profile.numbers[-1]
    return number if low - (high - low) / 8 <= number <= high + (high - low) / 8 else None


def _hashed(cues: Sequence[str]) -> list[int]:
    found = [1 + zlib.crc32(cue.encode(errors="replace")) % (BUCKETS - 1) for cue in cues[:_CUES]]
    return found + [0] * (_CUES - len(found))


class NetworkEnglish(English):
    """Plain values and "I don't know" come from the network, and every other act from the parser."""

    def __init__(self, domain: Domain, model: Model | None, weights: Arrays) -> None:
        super().__init__(domain, model)
        self._weights = weights

    @cached_property
    def _tracker(self) -> NeuralTracker:
        return NeuralTracker(self.domain)

    def warm_up(self) -> None:
        super().warm_up()
        self.parse("hello", [])

    def parse(
        self, text: str, context: Sequence[a.AgentAct], is_alone: bool = True, held: Sequence[Constraint] = ()
    ) -> list[a.UserAct]:
        heard = a.user_acts(super().parse(text, context, is_alone, held))
        kept = [act for act in heard if not self._is_for_the_network(act)]
        settled = {getattr(act, "slot", None) for act in kept}
        has_business = any(not isinstance(act, a.Inform | a.Unsearchable | a.Unsure) for act in kept)
        own = [
            act
            for act in chosen_acts(self._tracker.candidates(text, context), self._weights)
            if getattr(act, "slot", None) not in settled
            and not (has_business and isinstance(act, a.DontKnow))
        ]
        return [*(act for act in kept if not (own and isinstance(act, a.Unsearchable | a.Unsure))), *own]

    def _is_for_the_network(self, act: a.UserAct) -> bool:
        is_plain = isinstance(act, a.Inform) and act.op in ("=", "contains", "all")
        is_covered = getattr(act, "slot", None) in self._tracker.covered
        return isinstance(act, a.Ambiguous) or (
            is_covered and (is_plain or isinstance(act, a.DontKnow | a.DontCare))
        )
