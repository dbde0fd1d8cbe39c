"""TF-IDF with BM25's damping, over stems. It finds passages, and is the dual encoder's baseline."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ..models.encoder import Floats
from ..text.tokens import split, stem

_SATURATION, _LENGTH_EFFECT = 1.2, 0.6


def stems(text: str) -> list[str]:
    return [one for one in map(stem, split(text)) if one]


class Keywords:
    def __init__(self, texts: Sequence[str]) -> None:
        counted, postings = [Counter(stems(text)) for text in texts], defaultdict(list)
        for place, counts in enumerate(counted):
            for one, count in counts.items():
                postings[one].append((place, count))
        lengths = np.array([counts.total() for counts in counted], np.float32) + 1
        self._damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / lengths.mean())
        self._postings = {one: np.array(found, np.int32).T for one, found in postings.items()}

    def scores(self, question: str) -> Floats:
        """For each text, about the share of the question that it has, with rare words counting most."""
        scores, total = np.zeros_like(self._damping), 1e-9
        for one in dict.fromkeys(stems(question)):
            places, counts = self._postings.get(one, np.zeros((2, 0), np.int32))
            total += (rarity := math.log((len(scores) + 1) / (len(places) + 0.5)))
            scores[places] += rarity * counts * (1 + _SATURATION) / (counts + self._damping[places])
        return scores / total
