"""The tagger at work: an LSTM over the words marks spans and labels, and a second network picks slots."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from ..agent.acts import AgentAct
from .features import Features, Floats, asked_slot, word_band, word_class
from .labels import LABELS, Role
from .lexicon import Scan, Sense
from .model import Arrays, as_lines
from .recurrent import Recurrent

STARTER = Path(__file__).with_name("starter.safetensors")  # made by tools/make_tagger.py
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
        inputs = np.array([self._word(word) for word in scan.words])
        inputs += features.context(move) @ w["context"]
        if with_names:
            inputs += features.flags(scan, asked_slot(move)) @ w["flags"]
        states = self._lstm(inputs)
        labels = 0.5 + 0.5 * np.tanh(0.5 * (states.max(0) @ w["labels"] + w["labels_bias"]))
        scores = states @ w["roles"] + w["roles_bias"]
        chances = softmax(scores[:, :-1])
        spans = _spans(scan, chances[:, Role.NONE].tolist(), (scores[:, -1] > 0).tolist())[:_MOST_SPANS]
        tagged = []
        for (start, stop), fits in zip(spans, features.fits(scan, spans, move) if spans else (), strict=True):
            roles = chances[start:stop].sum(0)
            role = int(roles[1:].argmax()) + 1
            seen = states[start] @ w["span_start"] + states[stop - 1] @ w["span_end"]
            slots = softmax(np.maximum(seen + self._slots + fits @ w["fits"], 0) @ w["choice"])
            tagged.append(Tagged(start, stop, Role(role), float(roles[role]) / (stop - start), slots, fits))
        return tagged, dict(zip(LABELS, labels.tolist(), strict=True))

    def _embedded(self, word: str) -> Floats:
        w, encoder = self._weights, self._features.encoder
        vector = w["words"][self._ids.get(word_class(word), 0)] + w["bands"][word_band(word)]
        return vector + encoder.word_vector(word) @ w["pretrained"] if encoder and word.isalpha() else vector


def _spans(scan: Scan, outside: list[float], begins: list[bool]) -> list[tuple[int, int]]:
    """A value or a name is taken whole, if part of it is marked and the rest might be."""
    marked = [chance < 0.5 for chance in outside]
    for start, stop, entries in scan.mentions:
        if stop == start + 1 and outside[start] < 0.85 and any(e.sense <= Sense.SYNONYM for e in entries):
            marked[start] = True
        if stop > start + 1 and any(marked[start:stop]) and any(e.sense <= Sense.TOPIC_NOUN for e in entries):
            pairs = zip(outside[start:stop], scan.words[start:stop], strict=True)
            if all(chance < 0.9 or not word[0].isalnum() for chance, word in pairs) and not any(
                begins[start + 1 : stop]
            ):
                marked[start:stop] = [True] * (stop - start)
    spans: list[tuple[int, int]] = []
    for place in (place for place, is_marked in enumerate(marked) if is_marked):
        start = spans.pop()[0] if spans and spans[-1][1] == place and not begins[place] else place
        spans.append((start, place + 1))
    return spans
