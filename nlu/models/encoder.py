"""A pretrained encoder of the BERT family, in 8-bit weights, run by ONNX Runtime."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from .model import Arrays
from .onnx_graph import graph_of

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
        w = self.weights
        inputs = w["words"][ids] * w["words.scale"][ids, None] + w["positions"][: ids.shape[1]]
        if second is not None:
            inputs[:, second:] += w["second"]
        return self._session.run(None, {"inputs": inputs})[0]

    def sentences(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """[texts, width], each of length 1."""
        return np.array([one.sentence for one in self.encode(texts)], np.float32).reshape(-1, self.width)

    def phrase_vector(self, words: Sequence[str]) -> NDArray[np.float32]:
        """A rough meaning from the embeddings alone, a thousand times sooner than `sentences`."""
        return self.word_vector(words[0]) if len(words) == 1 else unit(sum(map(self.word_vector, words)))

    def word_vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """[words, width]: the mean embedding of each word's pieces, less that of all pieces."""
        w, split = self.weights, self._tokenizer.encode
        pieces = [split(word, add_special_tokens=False).ids or [0] for word in words]
        sizes, ids = np.array(list(map(len, pieces))), list(chain.from_iterable(pieces))
        sums = np.add.reduceat(w["words"][ids] * w["words.scale"][ids, None], sizes.cumsum() - sizes)
        return unit(sums / sizes[:, None].astype(np.float32) - w["words.mean"])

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
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for Windows, which does not heed the variable
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        return onnxruntime.InferenceSession(graph_of(self.weights), options, ["CPUExecutionProvider"])
