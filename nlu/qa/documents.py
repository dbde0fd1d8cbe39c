"""Finding the sentence of the owner's documents that answers a question."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ...agent.replies import Notice
from ...kb.faq import Passage, Scopes
from ..models.encoder import Floats
from ..models.model import Arrays
from .bm25 import Keywords
from .dual_encoder import DualEncoder, Pair
from .extractive_reader import Extract, Extractor
from .row_names import without_name

LEAST_ODDS, SURE_ODDS = 1.0, 10.0  # the reader's log odds from which it answers, or looks no further
ODDS_PER_SCORE = 15
_WORTH_READING, _MOSTLY = 0.25, 0.45  # a passage's score, and its share of a question's words
_MOST_PIECES = 240  # once this many have been read, no further passage is
_WH_WORD = re.compile(r"(?i)\b(wh(at|ich|o|om|ose|en|ere|y)|how)\b")  # a reader cannot mark a yes or a no


def sentence_pairs(passages: Sequence[Passage]) -> list[Pair]:
    return [("", without_name(f"{p.heading}: {s}", p.about)) for p in passages for s in p.sentences]


class Documents:
    """`scores` are the dual encoder's, one for each sentence. `places` are the passages to choose from."""

    def __init__(self, passages: Sequence[Passage], matcher: DualEncoder, extractor: Arrays) -> None:
        self._passages, self.scopes, self._weights = passages, Scopes(passages), extractor
        self.vectors = matcher.answering(sentence_pairs(passages))
        self._edges = np.array([0, *accumulate(len(passage.sentences) for passage in passages)])
        self._keywords = Keywords([" ".join([passage.heading, *passage.sentences]) for passage in passages])

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self._weights)

    def covers(self, question: str) -> bool:
        """Whether a question is one for the reader, and has most of its words in one passage."""
        return bool(_WH_WORD.search(question) and self._keywords.scores(question).max() > _MOSTLY)

    def read(
        self, question: str, scores: Floats, places: NDArray[np.intp], least_odds: float
    ) -> Notice | None:
        """The reader's best answer, in as many of the best passages as there is time for."""
        if not _WH_WORD.search(question):
            return None
        fits, found, pieces = (self._nearest(scores) + self._keywords.scores(question)) / 2, [], 0
        for place in places[np.argsort(-fits[places])].tolist():
            if pieces >= _MOST_PIECES or fits[place] < _WORTH_READING:
                break
            extract = self.extractor.read(question, " ".join(self._passages[place].sentences))
            found += [(extract.odds + ODDS_PER_SCORE * fits[place], place, extract)] * (
                extract.odds > least_odds
            )
            pieces += _MOST_PIECES if extract.odds > SURE_ODDS else extract.pieces
        return _quotation(self._passages[max(found)[1]], max(found)[2]) if found else None

    def best_sentence(self, scores: Floats, places: NDArray[np.intp], least_score: float) -> Notice | None:
        nearest = self._nearest(scores)[places]
        if nearest.max(initial=least_score) <= least_score:
            return None
        best = places[nearest.argmax()]
        passage, place = self._passages[best], scores[self._edges[best] : self._edges[best + 1]].argmax()
        return Notice("answer", value=passage.sentences[place], source=passage.source)

    def _nearest(self, scores: Floats) -> Floats:
        return np.maximum.reduceat(scores, self._edges[:-1])


def _quotation(passage: Passage, extract: Extract) -> Notice:
    ends = accumulate(len(sentence) + 1 for sentence in passage.sentences)
    touched = [
        sentence
        for sentence, end in zip(passage.sentences, ends, strict=True)
        if extract.start < end - 1 and end - len(sentence) - 1 < extract.stop
    ]
    span = " ".join(passage.sentences)[extract.start : extract.stop]
    return Notice("answer", value=" ".join(touched), source=passage.source, span=span)
