"""A convolutional DSSM (Shen et al. 2014) over letter trigrams, trained on a table's own values.

Unlike the paper's, one tower serves mentions and values, and the other values of a batch are the negatives.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np

from .drafts import mistype
from .features import Floats
from .model import Arrays
from .tokens import split
from .topics import Profile

_TRIGRAMS, _FILTERS, _OUTPUTS = 4096, 96, 96
_MOST_WORDS, _MOST_LETTERS = 8, 16
_SHARPNESS, _BATCH = 10, 128


def _trigrams(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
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
    ids[: len(starts)] = [zlib.crc32(marked[n : n + 3].encode()) % (_TRIGRAMS - 1) + 1 for n in starts]
    return ids


def _tower(words: Any, exists: Any, weights: Any, library: Any) -> Any:
    """From each word's sum of trigram rows to unit vectors. `library` is NumPy or torch."""
    filtered = library.tanh(
        words[:, 1:-1] + words[:, :-2] @ weights["left"] + words[:, 2:] @ weights["right"]
    )
    vectors = library.tanh(library.amax(filtered - 2.0 * ~exists[..., None], 1) @ weights["semantic"])
    return vectors / (vectors * vectors).sum(1)[:, None] ** 0.5


def embed(texts: Sequence[str], weights: Arrays) -> Floats:
    chunks = (_trigrams(texts[start : start + 256]) for start in range(0, len(texts), 256))
    return np.concatenate(
        [_tower(weights["trigrams"][ids].sum(2), exists, weights, np) for ids, exists in chunks]
    )


def learn_dssm(columns: Iterable[Profile], effort: float, seed: int) -> Arrays:
    """No weights if there is no text to search by."""
    import torch
    from torch.nn import functional

    from .learning import descend, exported, matrix

    texts = (
        column.values for column in columns if column.is_searchable and column.slot.type in ("text", "list")
    )
    if not (values := sorted({value for text in texts for value in text})):
        return {}
    draw, steps = Random(seed), 1 + round(effort * min(400, 100 + len(values) / 10))
    shapes = {"left": (_FILTERS, _FILTERS), "right": (_FILTERS, _FILTERS), "semantic": (_FILTERS, _OUTPUTS)}
    weights = torch.nn.ParameterDict(
        {name: matrix(*shape) * (0.1 if name != "semantic" else 1) for name, shape in shapes.items()}
    )
    weights["trigrams"] = torch.randn(_TRIGRAMS, _FILTERS) * 0.1 * (torch.arange(_TRIGRAMS) > 0)[:, None]

    def losses() -> Iterator[torch.Tensor]:
        for _ in range(steps):
            chosen = draw.sample(values, min(_BATCH, len(values)))
            ids, exists = map(
                torch.from_numpy, _trigrams([*(garbled(value, draw) for value in chosen), *chosen])
            )
            words = functional.embedding_bag(
                ids.flatten(0, 1), weights["trigrams"], mode="sum", padding_idx=0
            )
            mentions, targets = _tower(words.view(*ids.shape[:2], -1), exists, weights, torch).chunk(2)
            yield functional.cross_entropy(_SHARPNESS * mentions @ targets.T, torch.arange(len(chosen)))

    for _ in descend(weights, losses(), steps, 1e-2):
        pass
    return exported(weights)


def garbled(value: str, draw: Random) -> str:
    """A value with typos, another ending or a word missing."""
    words = value.split() or [value]
    if len(words) > 2 and draw.random() < 0.4:
        del words[draw.randrange(len(words))]
    for _ in range(draw.choice((1, 1, 2, 3))):
        place = draw.randrange(len(words))
        is_typo = len(words[place]) > 3 and draw.random() < 0.8
        words[place] = mistype(words[place], draw) if is_typo else words[place] + draw.choice(("s", "ly", ""))
    return " ".join(words)
