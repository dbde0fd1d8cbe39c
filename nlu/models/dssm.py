"""A convolutional DSSM (Shen et al. 2014) over letter trigrams, trained on a table's own values.

Unlike the paper's, one tower serves mentions and values, and the other values of a batch are the negatives.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..text.tokens import split
from .encoder import Floats
from .model import Arrays

TRIGRAMS, FILTERS, OUTPUTS = 4096, 96, 96
_MOST_WORDS, _MOST_LETTERS = 8, 16


def trigram_ids(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Trigram numbers of [texts, words + 2, letters], padded with 0, and which of [texts, words] exist."""
    sizes, found = [], []
    for text in texts:
        sizes.append(len(words := split(text)[:_MOST_WORDS] or ["_"]))
        found += map(_trigrams_of, words)
    ids = np.zeros((len(texts), max(sizes) + 2, _MOST_LETTERS), np.int64)
    ids[:, 1:-1][np.arange(max(sizes)) < np.c_[sizes]] = found
    return ids, ids[:, 1:-1, 0] > 0


@lru_cache(maxsize=1 << 14)
def _trigrams_of(word: str) -> np.ndarray:
    marked, ids = f"#{word[:_MOST_LETTERS]}#", np.zeros(_MOST_LETTERS, np.int64)
    starts = range(len(marked) - 2)
    ids[: len(starts)] = [zlib.crc32(marked[n : n + 3].encode()) % (TRIGRAMS - 1) + 1 for n in starts]
    return ids


def tower(words: Any, exists: Any, weights: Any, library: Any) -> Any:
    """From each word's sum of trigram rows to unit vectors. `library` is NumPy or torch."""
    filtered = library.tanh(
        words[:, 1:-1] + words[:, :-2] @ weights["left"] + words[:, 2:] @ weights["right"]
    )
    vectors = library.tanh(library.amax(filtered - 2.0 * ~exists[..., None], 1) @ weights["semantic"])
    return vectors / (vectors * vectors).sum(1)[:, None] ** 0.5


def embed(texts: Sequence[str], weights: Arrays) -> Floats:
    chunks = (trigram_ids(texts[start : start + 256]) for start in range(0, len(texts), 256))
    return np.concatenate(
        [tower(weights["trigrams"][ids].sum(2), exists, weights, np) for ids, exists in chunks]
    )
