"""A pretrained encoder of the BERT family, in 8-bit weights, run by ONNX Runtime."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ..text.tokens import Token
from .model import Arrays
from .onnx_graph import graph_of

Floats = NDArray[np.float32]
_MOST_PIECES = 128
_BATCH_PIECES = 384  # larger batches fall out of the processor's cache


class Encoded(NamedTuple):
    pieces: NDArray[np.float32]  # [pieces, width]
    offsets: list[tuple[int, int]]  # each piece's characters; (0, 0) for the marks at either end

    @property
    def sentence(self) -> NDArray[np.float32]:
        return unit(self.pieces.mean(0))


def unit(vectors: Any) -> NDArray[np.float32]:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def token_vectors(tokens: Sequence[Token], encoded: Encoded) -> Floats:
    """Each token's mean piece. Past the encoder's length, zeros."""
    starts, ends = np.array(encoded.offsets).T
    edges = np.array([token[1:] for token in tokens])
    shares = ((starts < edges[:, 1:]) & (edges[:, :1] < ends)).astype(np.float32)
    return shares @ encoded.pieces / np.maximum(shares.sum(1, keepdims=True), 1)


def best_path(scores: Floats, transitions: Floats) -> list[int]:
    """Viterbi's: the tags with the highest sum. The last row of `transitions` leads into the first token."""
    totals, steps = transitions[-1] + scores[0], []
    for row in scores[1:]:
        options = totals[:, None] + transitions[:-1]
        steps.append(options.argmax(0))
        totals = options.max(0) + row
    path = [int(totals.argmax())]
    for step in reversed(steps):
        path.append(int(step[path[-1]]))
    return path[::-1]


def session_of(graph: bytes | Path, threads: int = 1) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows, which does not heed the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class Encoder:
    """`weights` are as `pretrained.load_encoder` makes them, and hold the tokenizer too."""

    def __init__(self, weights: Arrays, threads: int = 1) -> None:
        self.weights, self.width, self._threads = weights, weights["words"].shape[1], threads
        self.word_vector = lru_cache(maxsize=1 << 13)(lambda word: self.word_vectors([word])[0])

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        split = [self._tokenizer.encode(text) for text in texts]
        by_length, found = defaultdict(list), {}
        for place, pieces in enumerate(split):
            by_length[len(pieces)].append(place)
        for length, places in by_length.items():  # equal lengths need no padding
            size = _BATCH_PIECES // length
            for batch in (places[start : start + size] for start in range(0, len(places), size)):
                ids = np.array([split[place].ids for place in batch])
                found.update(zip(batch, self.states(ids), strict=True))
        return [Encoded(found[place], pieces.offsets) for place, pieces in enumerate(split)]

    def states(self, ids: NDArray[np.int64], second: int | None = None) -> NDArray[np.float32]:
        """[texts, pieces, width] for [texts, pieces]. In a pair of texts, the other starts at `second`."""
        inputs = self.embedded(ids) + self.weights["positions"][: ids.shape[1]]
        if second is not None:
            inputs[:, second:] += self.weights["second"]
        return self._session.run(None, {"inputs": inputs})[0]

    def embedded(self, ids: Any) -> Floats:
        return self.weights["words"][ids] * self.weights["words.scale"][ids, None]

    def pieces(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False).ids or [0]

    @cached_property
    def ends(self) -> list[int]:
        """The pieces that go before and after a text."""
        return self._tokenizer.encode("").ids

    def sentences(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """[texts, width], each of length 1."""
        return np.array([one.sentence for one in self.encode(texts)], np.float32).reshape(-1, self.width)

    def phrase_vector(self, words: Sequence[str]) -> NDArray[np.float32]:
        """A rough meaning from the embeddings alone, a thousand times sooner than `sentences`."""
        return self.word_vector(words[0]) if len(words) == 1 else unit(sum(map(self.word_vector, words)))

    def word_vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """[words, width]: the mean embedding of each word's pieces, less that of all pieces."""
        pieces = list(map(self.pieces, words))
        sizes, ids = np.array(list(map(len, pieces))), list(chain.from_iterable(pieces))
        sums = np.add.reduceat(self.embedded(ids), sizes.cumsum() - sizes)
        return unit(sums / sizes[:, None].astype(np.float32) - self.weights["words.mean"])

    @cached_property
    def fingerprint(self) -> str:
        """Tells one encoder's embeddings from another's."""
        return hashlib.sha256(self.weights["words"][::16].tobytes()).hexdigest()

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_buffer(self.weights["tokenizer"].tobytes())
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_PIECES)
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        return session_of(graph_of(self.weights), self._threads)
