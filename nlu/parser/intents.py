"""The owner's own intents and entities, read with the pretrained encoder."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...agent.acts import Entity, Intent
from ...kb.tables.values import normal
from ..models.encoder import Encoder, Floats, best_path, softmax, token_vectors
from ..models.lstm import Recurrent
from ..models.model import Arrays, as_lines
from ..text.tokens import Token, tokenise

NO_INTENT = ""
_THRESHOLD = -0.05  # of the margin plus the likeness to the intent's examples
JOINT_WEIGHT = 0.2  # of the entity network's own view of the intent


def word_class(word: str) -> str:
    """Numbers and the like are known by their shape."""
    if not word[:1].isdigit() and "@" not in word[1:]:
        return word
    shapes = {"@": "email", r"^\d$": "digit", r"^[1-9]\d$": "tens", r"^(19|20)\d\d$": "year", ":": "clock"}
    shapes |= {r"[/-]": "date", r"^\d+\.\d+$": "decimal", "^0": "code", r"^\d{3}$": "hundreds", "": "large"}
    return next(f"<{name}>" for shape, name in shapes.items() if re.search(shape, word))


def grams(words: Sequence[str]) -> list[Counter[int]]:
    """Hashed counts of words and pairs of words, and of runs of three and four letters."""
    pieces = (
        f" {word} "[start : start + size]
        for word in words
        for size in (3, 4)
        for start in range(len(word) + 3 - size)
    )
    whole = (f"\0{text}" for text in (*words, *map(" ".join, pairwise(["^", *words]))))
    return [Counter(zlib.crc32(text.encode()) for text in texts) for texts in (whole, pieces)]


def weighted_grams(words: Sequence[str], known: NDArray[np.uint32], rarity: Floats) -> tuple[NDArray, Floats]:
    """Places in `known`, which is sorted, and their TF-IDF weights. Unknown grams dilute the others."""
    places, weights = [], []
    for counts in grams(words):
        hashes = np.fromiter(counts, np.uint32, len(counts))
        found = np.minimum(known.searchsorted(hashes), len(known) - 1)
        is_known = known[found] == hashes
        weight = (1 + np.log(np.fromiter(counts.values(), np.float32))) * np.where(
            is_known, rarity[found], rarity[-1]
        )
        places.append(found[is_known])
        weights.append(0.7 * weight[is_known] / (np.linalg.norm(weight) + 1e-9))
    return np.concatenate(places), np.concatenate(weights)


class IntentReader:
    """`weights` are those of `intent_learning.learn_intents`."""

    def __init__(self, weights: Arrays, encoder: Encoder, synonyms: dict[str, str]) -> None:
        self._weights, self._encoder, self._synonyms = weights, encoder, synonyms
        self._names, self._entities = as_lines(weights["names"]), as_lines(weights["entities"])
        if self._entities:
            self._lstm = Recurrent(weights)
            self._ids = {word: place for place, word in enumerate(as_lines(weights["vocabulary"]))}

    def read(self, text: str) -> Intent | None:
        w, tokens = self._weights, tokenise(text)
        if not tokens:
            return None
        words, (encoded,) = [token.word for token in tokens], self._encoder.encode([text])
        places, counts = weighted_grams(words, w["grams"], w["rarity"])
        scores = counts @ w["by_gram"][places] + encoded.sentence @ w["by_meaning"] + w["bias"]
        if scores.max() < _THRESHOLD or (self._names[scores.argmax()] == NO_INTENT):
            return None
        entities: tuple[Entity, ...] = ()
        if self._entities:
            own = w["words"][[self._ids.get(word_class(word), 0) for word in words]]
            states = self._lstm(np.concatenate([token_vectors(tokens, encoded), own], 1))
            scores += JOINT_WEIGHT * np.log(softmax(states.max(0) @ w["intents"] + w["intents_bias"]) + 1e-4)
            tag_scores = states @ w["tags"] + w["tags_by_intent"][scores.argmax()]
            entities = self._found(text, tokens, best_path(tag_scores, w["transitions"]))
        name, confidence = (
            self._names[scores.argmax()],
            float(softmax(5 * np.append(scores, _THRESHOLD)).max()),
        )
        return None if name == NO_INTENT else Intent(name, round(confidence, 3), entities)

    def _found(self, text: str, tokens: Sequence[Token], tags: Sequence[int]) -> tuple[Entity, ...]:
        """Tag 0 is outside, 2n + 1 begins entity n, and 2n + 2 goes on with it."""
        spans: list[tuple[int, int, int]] = []
        for token, tag in zip(tokens, tags, strict=True):
            if tag:
                start = spans.pop()[1] if tag % 2 == 0 and spans else token.start
                spans.append(((tag - 1) // 2, start, token.end))
        return tuple(
            Entity(
                self._entities[kind], self._synonyms.get(normal(text[start:end]), text[start:end]), start, end
            )
            for kind, start, end in spans
        )
