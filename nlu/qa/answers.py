"""Answering a side question in the owner's own words, from the FAQ or else the documents, or declining."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...agent.replies import Notice
from ...kb.domain import Domain
from ...kb.faq import Entry, Scopes, writings_of
from ..models.encoder import Encoder, Floats
from ..models.model import Model
from ..text.tokens import commonness
from .documents import LEAST_ODDS, ODDS_PER_SCORE, SURE_ODDS, Documents
from .dual_encoder import DualEncoder, Pair
from .row_names import without_name

# docs/benchmarks.md tells how these were calibrated.
THRESHOLD = 0.45  # of an entry's confidence
_WORTH_GIVING, _SURE = 0.55, 0.9  # the score of a sentence that is given, and of an entry that nothing beats
_RIVAL = 0.3  # the share of the runner-up's score that is held against the best
_ALONE = 0.05  # is taken from the score of a question without its answer
_OWN_ROW = 0.03  # of two entries alike, the row's own is taken
_BETTER, _FAR_BETTER = 0.1, 0.45  # by so much, an entry that is out of scope shows what was really asked
_WORD = regex.compile(r"\b[a-z]{5,30}\b")
_NO_WORD = 2.0  # in commonness


def entry_pairs(entries: Sequence[Entry]) -> list[Pair]:
    return [(without_name(e.question, e.about), without_name(e.answer, e.about)) for e in entries]


def both_views(pairs: Sequence[Pair]) -> list[Pair]:
    """Each entry whole, and then its question alone, since an answer may wander off the subject."""
    return [*pairs, *(("", question) for question, _ in pairs)]


class Choice(NamedTuple):
    place: int
    score: float
    confidence: float


class Faq:
    def __init__(self, entries: Sequence[Entry], matcher: DualEncoder) -> None:
        self.entries, self.scopes = entries, Scopes(entries)
        self._vectors = matcher.answering(both_views(entry_pairs(entries)))
        numbers: dict[str, int] = {}
        self._answers = np.array([numbers.setdefault(entry.answer, len(numbers)) for entry in entries], int)

    def scores(self, asking: Floats) -> Floats:
        whole, alone = (self._vectors @ asking).reshape(2, len(self.entries))
        return np.maximum(whole, alone - _ALONE)

    def choose(self, scores: Floats, places: NDArray[np.intp], leeway: float = _FAR_BETTER) -> Choice | None:
        """The best of some entries, given every entry's score."""
        if not len(places):
            return None
        best = int(places[(scores[places] + _OWN_ROW * self.scopes.is_of_a_row[places]).argmax()])
        score, rival = float(scores[best]), scores[places[self._answers[places] != self._answers[best]]]
        is_outdone = scores.max() > score + leeway
        return Choice(best, score, -np.inf if is_outdone else score - _RIVAL * float(rival.max(initial=0)))


class Answers:
    """Safe to call from several threads."""

    def __init__(self, domain: Domain, model: Model, encoder: Encoder | None = None) -> None:
        writings, self._caution = writings_of(domain), domain.spec.questions.caution
        self.matcher, passages = (
            DualEncoder(model.matcher, encoder or Encoder(model.encoder)),
            writings.passages,
        )
        self.faq = Faq(writings.entries, self.matcher)
        self.documents = Documents(passages, self.matcher, model.extractor) if passages else None
        texts = (text for texts in (*writings.entries, *(p.sentences for p in passages)) for text in texts)
        self._words = dict.fromkeys(_WORD.findall(" ".join(dict.fromkeys(texts)).lower()))
        self._spellings = sorted(
            (word for word in self._words if commonness(word) > _NO_WORD), key=commonness, reverse=True
        )

    def warm_up(self) -> None:
        self._asking("is it open?")
        if self.documents:
            self.documents.extractor.read("when is it open?", "Now.")

    def closest(self, question: str) -> tuple[float, Entry | None]:
        """The best score of anything that the owner wrote, about any row, and the entry if it is one."""
        asking = self._asking(question)
        scores = self.faq.scores(asking)
        best = float((self.documents.vectors @ asking).max()) if self.documents else 0.0
        if scores.max(initial=best) > best:
            return float(scores.max()), self.faq.entries[int(scores.argmax())]
        return best, None

    def answer(self, question: str, rows: Sequence[str]) -> Notice:
        """`rows` are the names of those under discussion."""
        plain, faq, documents = reduce(without_name, rows, question), self.faq, self.documents
        asking, least_score = self._asking(plain), _WORTH_GIVING + self._caution
        scores = faq.scores(asking)
        choice = faq.choose(scores, faq.scopes.of(rows), _FAR_BETTER if rows else _BETTER)
        choice = choice if choice and choice.confidence > THRESHOLD + self._caution else None
        is_of_some_row = scores[faq.scopes.is_of_a_row].max(initial=0) > least_score
        if documents and not (choice and choice.score > _SURE):
            sentences, places = documents.vectors @ asking, documents.scopes.of(rows)
            least_odds = SURE_ODDS if choice else LEAST_ODDS + ODDS_PER_SCORE * self._caution
            found = documents.read(plain, sentences, places, least_odds) or documents.best_sentence(
                sentences, places, max(least_score, choice.score if choice else 0)
            )
            if found:
                return found
            of_rows = np.flatnonzero(documents.scopes.is_of_a_row)
            is_of_some_row = is_of_some_row or documents.best_sentence(sentences, of_rows, least_score)
        if choice:
            return Notice("answer", value=faq.entries[choice.place].answer, source="faq")
        return (
            Notice("depends_on_row") if is_of_some_row and not rows else Notice("no_answer", value=question)
        )

    def _asking(self, question: str) -> Floats:
        mended = _WORD.sub(lambda found: self._mended(found[0]), question)
        return self.matcher.asking(self.matcher.pooling.read(mended)[1])

    def _mended(self, word: str) -> str:
        """A typo of one of the owner's words, which the encoder would make nothing of."""
        if commonness(word) > _NO_WORD or word in self._words:
            return word
        found = process.extractOne(word, self._spellings, scorer=OSA.distance, score_cutoff=1)
        return found[0] if found else word
