"""The tagger at work: an LSTM over the words marks spans and labels, and a second network picks slots."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from ...agent.acts import AgentAct
from ..models.features import Features, Fit, Flag, Floats, asked_slot, word_band, word_class
from ..models.labels import LABELS, OPS, Role
from ..models.lstm import Recurrent
from ..models.model import Arrays, as_lines
from ..ontology.lexicon import Scan, Sense
from .span_decoding import is_a_sum, is_past_the_negation, marked_spans, overlooked, parted, with_signs

STARTER = Path(__file__).with_name("starter.safetensors")  # made by tools/make_tagger.py
_MOST_SPANS = 40
_OR = {",", "or", "maybe", "perhaps", "else"}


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
        spans = marked_spans(scan, outside, begins, flags[:, Flag.LIKE_A_VALUE], bool(labels.max() < 0.5))[
            :_MOST_SPANS
        ]
        asked = features.profiles.get(asked_slot(move) or "")
        spans, signed = (
            (spans, {}) if asked and asked.is_detail and not asked.is_ordered else with_signs(scan, spans)
        )
        spans = parted(scan, spans, features.lexicon)
        is_free_text = asked and asked.is_detail and asked.slot.type == "text"
        added = {} if is_free_text or not with_names else overlooked(scan, spans, features.lexicon)
        spans, tagged = sorted([*spans, *added])[:_MOST_SPANS], []
        for (start, stop), fits in zip(spans, features.fits(scan, spans, move) if spans else (), strict=True):
            roles = chances[start:stop].sum(0)
            role = int(roles[1:].argmax()) + 1
            seen = states[start] @ w["span_start"] + states[stop - 1] @ w["span_end"]
            slots = softmax(np.maximum(seen + self._slots + fits @ w["fits"], 0) @ w["choice"])
            certainty = float(roles[role] / roles[1:].sum() * max(roles[1:].sum() / (stop - start), 0.7))
            span = Tagged(start, stop, Role(role), certainty, slots, fits)
            if start in signed and span.role in OPS:
                span = span._replace(role=signed[start], certainty=0.95)
            elif (start, stop) in added and span.role not in (Role.ASK, Role.ANY):
                span = span._replace(role=added[start, stop], certainty=0.7)
            is_plain = (span.role == Role.AT_LEAST and is_a_sum(scan, start, stop)) or (
                span.role == Role.NOT and bool(tagged) and is_past_the_negation(scan, tagged[-1].stop, start)
            )
            tagged.append(span._replace(role=Role.IS) if is_plain else span)
        return _in_pairs(scan, tagged), dict(zip(LABELS, labels.tolist(), strict=True))

    def _embedded(self, word: str) -> Floats:
        w, encoder = self._weights, self._features.encoder
        vector = w["words"][self._ids.get(word_class(word), 0)] + w["bands"][word_band(word)]
        return vector + encoder.word_vector(word) @ w["pretrained"] if encoder and word.isalpha() else vector


def _in_pairs(scan: Scan, spans: list[Tagged]) -> list[Tagged]:
    """ "Between 10 and 20 dollars" is about one slot, and so is "to Oslo or Rome"."""
    for place in range(1, len(spans)):
        first, second = spans[place - 1 : place + 1]
        between = scan.words[first.stop : second.start]
        if (first.role, second.role, len(between)) == (Role.AT_LEAST, Role.AT_MOST, 1) and between != [","]:
            shared = softmax(np.log(first.slots * second.slots + 1e-12))
            spans[place - 1 : place + 1] = first._replace(slots=shared), second._replace(slots=shared)
        elif (
            "or" in between
            and set(between) <= _OR
            and first.fits[:, Fit.VALUE] @ second.fits[:, Fit.VALUE] > 1
        ):
            surer = max(first.slots, second.slots, key=np.max)
            spans[place - 1 : place + 1] = first._replace(slots=surer), second._replace(slots=surer)
    return spans
