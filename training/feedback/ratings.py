"""Predicting how a user would rate a conversation, so that the owner can read the worst first.

As in ADEM (Lowe et al. 2017), a regularised linear model on fixed embeddings of both speakers learns from
people's ratings. The embeddings are of letter sequences and acts: a pretrained encoder predicted no better,
at many times the cost. Its scores drift to the mean and can be gamed, so they are never a reward.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer
from sklearn.linear_model import RidgeCV

_LAST_WORDS = 2  # messages; how a user signs off says much
_SIGNAL_WEIGHT = 0.1
_COUNTING: dict[str, Any] = {"alternate_sign": False, "norm": None}


class Talk(NamedTuple):
    said: Sequence[str]
    replies: Sequence[str]
    acts: Sequence[str]  # of both speakers, in order, as one word each
    signals: Sequence[float] = ()  # what else is known, such as whether it ended in a booking


class Predicted(NamedTuple):
    ratings: NDArray[np.float64]
    held_out: NDArray[np.float64]  # for each rated talk, from all the others


def predict_ratings(rated: Sequence[Talk], ratings: Sequence[float], unrated: Sequence[Talk]) -> Predicted:
    talks, count = [*rated, *unrated], len(rated)
    sides = [[talk.said for talk in talks], [talk.replies for talk in talks]]
    sides.append([said[-_LAST_WORDS:] for said in sides[0]])
    signals = np.array(
        [[np.log1p(len(talk.said)), *map(_wordiness, talk[:2]), *talk.signals] for talk in talks]
    )
    signals = (signals - signals[:count].mean(0)) / (signals[:count].std(0) + 0.05) * _SIGNAL_WEIGHT
    pairs = HashingVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), **_COUNTING)
    acts = _damped(pairs.transform(" ".join(talk.acts) for talk in talks))
    features: Any = sparse.hstack([*map(_letters, sides), acts, sparse.csr_array(signals)], format="csr")
    model = RidgeCV(np.geomspace(0.3, 100, 12), scoring="neg_mean_squared_error", store_cv_results=True)
    model.fit(features[:count], ratings)
    held_out = model.cv_results_[:, np.argmin(((model.cv_results_.T - ratings) ** 2).sum(1))]
    return Predicted(model.predict(features[count:]).clip(1, 5) if unrated else np.zeros(0), held_out)


def _wordiness(texts: Sequence[str]) -> float:
    return np.log1p(sum(map(len, texts)) / max(1, len(texts)))


def _letters(documents: list[Sequence[str]]) -> Any:
    """Each word is cut into letter sequences once, however often it comes."""
    words = CountVectorizer(token_pattern=r"\S{1,40}")
    counts: Any = words.fit_transform(" ".join([".", *texts]) for texts in documents)
    cutter = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), **_COUNTING)
    pieces: Any = cutter.transform(words.get_feature_names_out())
    return _damped(counts @ pieces)


def _damped(counts: Any) -> Any:
    return TfidfTransformer(use_idf=False, sublinear_tf=True).fit_transform(counts)
