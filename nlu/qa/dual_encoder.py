"""A dual encoder (Lowe et al. 2015) for questions and what answers them, on top of the pretrained encoder.

Unlike the paper's, the encoder is frozen, and what is learned is one matrix that both sides pass through.
"""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..models.encoder import Encoded, Encoder, Floats, softmax, token_vectors, unit
from ..models.model import Arrays, as_lines
from ..text.tokens import commonness, stem, tokenise

Pair = tuple[str, str]  # a question or a heading, and the text under it
_TOP_WEIGHT = 2.5
_QUESTION_WEIGHT = 1.5  # against the words of its answer
_SHARPNESS, _NO_SUBJECT = 20, 0.45  # a text less like every subject than this is on none of them
_SAME_SUBJECT, _OTHER_SUBJECT = 0.33, 0.22  # what is added to the cosine, or taken from it
_CHUNK = 2000  # texts whose pieces are in memory at once


def rarity(word: str) -> float:
    return min(max(6.6 - commonness(word), 0.05), _TOP_WEIGHT) if word[0].isalnum() else 0.001


def fingerprints(pairs: Iterable[Pair]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b("\0".join(pair).encode(), digest_size=8).digest() for pair in pairs)
    return np.frombuffer(b"".join(digests), "<u8")


class Pooling:
    """A text as the mean of its words in context. Those that could stand in any question count for little.

    `usual` scales the stems that are common in this domain, such as what a row is called.
    """

    def __init__(self, encoder: Encoder, usual: dict[str, float]) -> None:
        self.encoder, self._usual = encoder, usual
        self._weight = lru_cache(maxsize=1 << 14)(self._weighed)
        self.read = lru_cache(maxsize=256)(self._read)  # a question is read to be detected, then answered

    def texts(self, texts: Sequence[str]) -> Floats:
        return self.pairs([("", text) for text in texts])

    def pairs(self, pairs: Sequence[Pair]) -> Floats:
        distinct, found = list(dict.fromkeys(pairs)), {}
        for chunk in (distinct[start : start + _CHUNK] for start in range(0, len(distinct), _CHUNK)):
            texts = [" ".join(pair) for pair in chunk]
            for pair, text, encoded in zip(chunk, texts, self.encoder.encode(texts), strict=True):
                found[pair] = self.pooled(text, encoded, len(pair[0]))
        return np.array([found[pair] for pair in pairs], np.float32).reshape(-1, self.encoder.width)

    def pooled(self, text: str, encoded: Encoded, question_end: int = 0) -> Floats:
        if not (tokens := tokenise(text)):
            return encoded.sentence
        weights = [self._weight(t.word) * (_QUESTION_WEIGHT if t.start < question_end else 1) for t in tokens]
        return unit(np.array(weights, np.float32) @ token_vectors(tokens, encoded))

    def _read(self, text: str) -> tuple[Floats, Floats]:
        """The encoder's own embedding, which keeps the form of the sentence, and the pooled one."""
        (encoded,) = self.encoder.encode([text])
        return encoded.sentence, self.pooled(text, encoded)

    def _weighed(self, word: str) -> float:
        return rarity(word) * self._usual.get(stem(word), 1.0)


class DualEncoder:
    """`weights` are those of `answer_learning.learn_matcher`. A score is `asking(q) @ answering(pairs).T`.

    It is a cosine, raised if both texts are on one of the subjects in lang/en/questions.txt, and lowered if
    they are on two.
    """

    def __init__(self, weights: Arrays, encoder: Encoder) -> None:
        self._weights = weights
        self.pooling = Pooling(
            encoder, dict(zip(as_lines(weights["usual"]), weights["usual_scale"].tolist(), strict=True))
        )

    def asking(self, pooled: Floats) -> Floats:
        return self._sides(pooled, _SAME_SUBJECT + _OTHER_SUBJECT, -_OTHER_SUBJECT)

    def answering(self, pairs: Sequence[Pair]) -> Floats:
        """Only the pairs that are new since training go through the encoder."""
        known = {key: place for place, key in enumerate(self._weights["fingerprints"].tolist())}
        places = np.array([known.get(key, -1) for key in fingerprints(pairs).tolist()], int)
        pooled = self._weights["pooled"][places].astype(np.float32)
        pooled[places < 0] = self.pooling.pairs(
            [pairs[place] for place in np.flatnonzero(places < 0).tolist()]
        )
        return self._sides(pooled, 1, 1)

    def _sides(self, pooled: Floats, each: float, any_: float) -> Floats:
        vectors = unit(pooled @ self._weights["matrix"])
        likeness = np.insert(vectors @ self._weights["subjects"].T, 0, _NO_SUBJECT, -1)
        shares = softmax(_SHARPNESS * likeness)[..., 1:]
        return np.concatenate([vectors, each * shares, any_ * shares.sum(-1, keepdims=True)], -1)
