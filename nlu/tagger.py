"""The tagger at work: an LSTM over the words marks spans and labels, and a second network picks slots."""

from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from ..agent.acts import AgentAct
from .features import Features, Flag, Floats, asked_slot, word_band, word_class
from .labels import LABELS, OPS, Role
from .lexicon import Scan, Sense
from .model import Arrays, as_lines
from .quantities import read_number
from .recurrent import Recurrent
from .tokens import FUNCTION_WORDS, commonness

STARTER = Path(__file__).with_name("starter.safetensors")  # made by tools/make_tagger.py
LIKE_A_VALUE = 0.7  # a word this like a column's values is surely meant as one
_MOST_SPANS = 40


class Tagged(NamedTuple):
    start: int  # in tokens
    stop: int
    role: Role
    certainty: float  # of the role
    slots: Floats  # the chance of each slot, and last of none
    fits: Floats


def load_starter() -> Arrays:
    return safetensors.numpy.load_file(STARTER)


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


class Tagger:
    """`weights` are those of `learning.TaggerNetwork`."""

    def __init__(self, weights: Arrays, features: Features) -> None:
        self._weights, self._features, self._lstm = weights, features, Recurrent(weights)
        self._ids = {word: place for place, word in enumerate(as_lines(weights["vocabulary"]))}
        self._word = lru_cache(maxsize=1 << 14)(self._embedded)
        self._slots = features.slots @ weights["slot_facts"]
        for name, own in zip(as_lines(weights["slot_names"]), weights["own_slots"], strict=False):
            if name in features.places:
                self._slots[features.places[name]] += own

    def tag(
        self, scan: Scan, move: AgentAct | None, with_names: bool = True
    ) -> tuple[list[Tagged], dict[str, float]]:
        """The spans, and the chance of each label.

        Without names, it reads as if the table had no such words.
        """
        w, features = self._weights, self._features
        inputs = np.array([self._word(word) for word in scan.words]) + features.context(move) @ w["context"]
        flags = features.flags(scan, asked_slot(move))
        states = self._lstm(inputs + flags @ w["flags"] if with_names else inputs)
        labels = 0.5 + 0.5 * np.tanh(0.5 * (states.max(0) @ w["labels"] + w["labels_bias"]))
        scores = states @ w["roles"] + w["roles_bias"]
        chances = softmax(scores[:, :-1])
        outside, begins = chances[:, Role.NONE].tolist(), (scores[:, -1] > 0).tolist()
        for start, stop, entries in scan.mentions:  # a price level ends its span, as in "cheap Cuban food"
            is_level = any(
                e.sense == Sense.VALUE and features.profiles[e.slot].topic.name == "price" for e in entries
            )
            if (
                is_level
                and stop < len(begins)
                and not any(m.start <= start and stop < m.stop for m in scan.mentions)
            ):
                begins[stop] = True
        spans = _spans(scan, outside, begins, flags[:, Flag.LIKE_A_VALUE], bool(labels.max() < 0.5))[
            :_MOST_SPANS
        ]
        asked = features.profiles.get(asked_slot(move) or "")
        spans, signed = (
            (spans, {}) if asked and asked.is_detail and not asked.is_ordered else _with_signs(scan, spans)
        )
        tagged = []
        for (start, stop), fits in zip(spans, features.fits(scan, spans, move) if spans else (), strict=True):
            roles = chances[start:stop].sum(0)
            role = int(roles[1:].argmax()) + 1
            seen = states[start] @ w["span_start"] + states[stop - 1] @ w["span_end"]
            slots = softmax(np.maximum(seen + self._slots + fits @ w["fits"], 0) @ w["choice"])
            certainty = float(roles[role] / roles[1:].sum() * max(roles[1:].sum() / (stop - start), 0.7))
            is_signed = start in signed and Role(role) in OPS
            tagged.append(
                Tagged(
                    start,
                    stop,
                    signed[start] if is_signed else Role(role),
                    0.95 if is_signed else certainty,
                    slots,
                    fits,
                )
            )
        for place, (low, high) in enumerate(
            pairwise(tagged)
        ):  # "between 10 and 20 dollars" is about one slot
            if (low.role, high.role, high.start - low.stop) == (
                Role.AT_LEAST,
                Role.AT_MOST,
                1,
            ) and scan.words[low.stop] != ",":
                shared = softmax(np.log(low.slots * high.slots + 1e-12))
                tagged[place : place + 2] = low._replace(slots=shared), high._replace(slots=shared)
        return tagged, dict(zip(LABELS, labels.tolist(), strict=True))

    def _embedded(self, word: str) -> Floats:
        w, encoder = self._weights, self._features.encoder
        vector = w["words"][self._ids.get(word_class(word), 0)] + w["bands"][word_band(word)]
        return vector + encoder.word_vector(word) @ w["pretrained"] if encoder and word.isalpha() else vector


def _with_signs(scan: Scan, spans: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], dict[int, Role]]:
    """Signs leave no doubt: "3+" is a lower bound and "15-20" a range. Returns roles by their first token."""
    words, roles = scan.words, {}
    for place in (n for n in range(1, len(words)) if words[n] in ("+", "-") and words[n - 1][0].isdigit()):
        near = [span for span in spans if span[0] <= place + 1 and place - 1 < span[1]]
        is_value = any(m.start < place < m.stop for m in scan.mentions)
        if not near or is_value:
            continue
        first, last = min(near[0][0], place - 1), max(near[-1][1], place + 2)
        ends = [read_number(words[first:place]), read_number(words[place + 1 : last])]
        if words[place] == "+":
            roles[first] = Role.AT_LEAST
        elif (
            ends[0]
            and ends[1]
            and ends[0].low < ends[1].low <= 20 * max(1, ends[0].low)
            and len(words[place - 1]) < 8
        ):
            spans = sorted({*spans} - {*near} | {(first, place), (place + 1, last)})
            roles |= {first: Role.AT_LEAST, place + 1: Role.AT_MOST}
    return spans, roles


def _spans(
    scan: Scan, outside: list[float], begins: list[bool], likeness: Floats, is_idle: bool
) -> list[tuple[int, int]]:
    """The table's own words get the benefit of the doubt. `is_idle` means that the text has no label."""
    marked, count = [chance < 0.5 for chance in outside], sum(word[0].isalnum() for word in scan.words)
    for start, stop, entries in scan.mentions:
        senses, inside = {entry.sense for entry in entries}, range(start, stop)
        is_sure = (is_idle and len(inside) == count) or any(
            commonness(word) < 3 and word.isalpha() for word in scan.words[start:stop]
        )
        if min(senses) <= Sense.SYNONYM and (is_sure or max(outside[start:stop]) < 0.85):
            marked[start:stop] = [True] * len(inside)
        elif len(inside) > 1 and min(senses) <= Sense.TOPIC_NOUN and any(marked[start:stop]):
            is_whole = all(outside[place] < 0.9 or not scan.words[place][0].isalnum() for place in inside)
            marked[start:stop] = [True] * len(inside) if is_whole else marked[start:stop]
        if start and senses & {Sense.THING, Sense.OWN_NAME} and likeness[start - 1] > LIKE_A_VALUE:
            marked[start - 1] |= not any(
                other.start < start <= other.stop for other in scan.mentions
            )  # "a Cuban place"
    for place in (n + 1 for n, word in enumerate(scan.words) if word in ("called", "named", "titled")):
        place += scan.words[place : place + 1] == ["the"]  # whatever follows is a name, listed or not
        if place < len(marked) and scan.words[place].isalpha() and scan.words[place] not in FUNCTION_WORDS:
            marked[place] = True
    spans: list[tuple[int, int]] = []
    for place in (place for place, is_marked in enumerate(marked) if is_marked):
        start = spans.pop()[0] if spans and spans[-1][1] == place and not begins[place] else place
        spans.append((start, place + 1))
    return spans
