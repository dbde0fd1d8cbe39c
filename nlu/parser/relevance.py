"""Telling talk about the table from talk about anything else, which may hold numbers and places too."""

from collections.abc import Sequence

import numpy as np

from ..models.encoder import Encoder
from ..models.features import Floats
from ..ontology.lexicon import Scan
from ..text.tokens import is_familiar
from .rules.parties import is_companion
from .tagger import Tagged

_RIDGE = 1.0
_THRESHOLD = 0.1  # talk about the table scores about 1, and other talk -1


def unfamiliar_words(scan: Scan, spans: Sequence[Tagged]) -> int:
    """How many words neither the lexicon nor the tagger has a use for."""
    used = {place for found in (*spans, *scan.mentions) for place in range(found.start, found.stop)}
    return sum(
        word.isalpha() and place not in used and not (is_familiar(word) or is_companion(word))
        for place, word in enumerate(scan.words)
    )


def fit_relevance(on_topic: Sequence[str], off_topic: Sequence[str], encoder: Encoder) -> Floats:
    """Ridge regression on sentence embeddings. The last weight is the bias."""
    vectors = np.pad(encoder.sentences([*on_topic, *off_topic]), ((0, 0), (0, 1)), constant_values=1)
    targets = np.repeat([1.0, -1.0], [len(on_topic), len(off_topic)])
    gram = vectors.T @ vectors + _RIDGE * np.eye(vectors.shape[1])
    return np.linalg.solve(gram, vectors.T @ targets).astype(np.float32)


def is_off_topic(text: str, weights: Floats, encoder: Encoder) -> bool:
    """It runs the encoder, which takes milliseconds, so ask only when in doubt."""
    return bool(encoder.sentences([text])[0] @ weights[:-1] + weights[-1] < _THRESHOLD)
