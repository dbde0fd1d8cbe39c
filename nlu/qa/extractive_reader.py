"""A pretrained reader, which marks the words of a passage that answer a question."""

from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from ..models.encoder import Encoder
from ..models.model import Arrays

_MOST_PIECES, _LONGEST_ANSWER = 512, 30


class Extract(NamedTuple):
    start: int  # in the passage's characters
    stop: int
    odds: float  # the log odds against there being no answer
    pieces: int  # that were read, which is what the time goes by


class Extractor:
    def __init__(self, weights: Arrays) -> None:
        self._weights, self._encoder = weights, Encoder(weights)
        self._tokenizer = Tokenizer.from_buffer(weights["tokenizer"].tobytes())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES)

    def read(self, question: str, passage: str) -> Extract:
        pieces = self._tokenizer.encode(question, passage)
        first = pieces.sequence_ids.index(1)
        states = self._encoder.states(np.array([pieces.ids]), first)[0]
        starts, stops = (states @ self._weights["ends"] + self._weights["ends.bias"]).T
        spans = starts[first:-1, None] + stops[first:-1]
        length = np.arange(len(spans)) - np.arange(len(spans))[:, None]
        spans[(length < 0) | (length >= _LONGEST_ANSWER)] = -np.inf
        start, last = divmod(int(spans.argmax()), len(spans))
        odds = float(spans[start, last] - starts[0] - stops[0])
        return Extract(pieces.offsets[first + start][0], pieces.offsets[first + last][1], odds, len(pieces))
