"""Answering a side question in the owner's own words, from the FAQ or else the documents, or declining."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..agent.replies import Notice
from ..kb.domain import Domain
from ..kb.faq import Entry, Passage, name_key, writings_of
from .encoder import Encoder
from .extraction import Extract, Extractor
from .features import Floats
from .keywords import Keywords
from .matching import Matcher, Pair
from .model import Model
from .row_names import without_name

# docs/benchmarks.md tells how these were calibrated.
THRESHOLD = 0.45  # of an entry's confidence
_SENTENCE_THRESHOLD = 0.55  # of a sentence's score
_LEAST_ODDS, _SURE_ODDS = 1.0, 10.0  # the reader's log odds from which it answers, or looks no further
_ODDS_PER_SCORE = 15
_WORTH_READING, _MOSTLY = 0.25, 0.45  # a passage's score, and its share of a question's words
_RIVAL = 0.3  # the share of the runner-up's score that is held against the best
_OWN_ROW = 0.03  # of two entries alike, the row's own is taken
_FAR_BETTER = 0.2  # a general entry is not given if one about some row scores this much more
_MOST_PIECES = 240  # once this many have been read, no further passage is
_WH_WORD = re.compile(r"(?i)\b(wh(at|ich|o|om|ose|en|ere|y)|how)\b")


def entry_pairs(entries: Sequence[Entry]) -> list[Pair]:
    return [(without_name(e.question, e.about), without_name(e.answer, e.about)) for e in entries]


def sentence_pairs(passages: Sequence[Passage]) -> list[Pair]:
    return [("", without_name(f"{p.heading}: {s}", p.about)) for p in passages for s in p.sentences]


class Choice(NamedTuple):
    place: int
    score: float
    confidence: float


class _Scopes:
    """Which entries or passages are general, and which are about each row."""

    def __init__(self, items: Sequence[Entry] | Sequence[Passage]) -> None:
        self._places = defaultdict(list)
        for place, item in enumerate(items):
            self._places[item.about and name_key(item.about)].append(place)
        self._general = np.array(self._places.pop("", []), int)
        self.is_of_a_row = np.array([bool(item.about) for item in items], bool)

    def of(self, rows: Sequence[str]) -> NDArray[np.intp]:
        own = [place for key in dict.fromkeys(map(name_key, rows)) for place in self._places.get(key, ())]
        return np.concatenate([np.array(own, int), self._general])


class Faq:
    def __init__(self, entries: Sequence[Entry], matcher: Matcher) -> None:
        self.entries, self.scopes = entries, _Scopes(entries)
        self.vectors = matcher.answering(entry_pairs(entries))
        numbers: dict[str, int] = {}
        self._answers = np.array([numbers.setdefault(entry.answer, len(numbers)) for entry in entries], int)

    def choose(self, scores: Floats, places: NDArray[np.intp]) -> Choice | None:
        """The best of some entries, given every entry's score."""
        if not len(places):
            return None
        best = int(places[(scores[places] + _OWN_ROW * self.scopes.is_of_a_row[places]).argmax()])
        rival = scores[places[self._answers[places] != self._answers[best]]].max(initial=0)
        return Choice(best, float(scores[best]), float(scores[best] - _RIVAL * rival))


class Documents:
    def __init__(self, passages: Sequence[Passage], matcher: Matcher, model: Model, caution: float) -> None:
        self._caution = caution
        self.passages, self.scopes, self._model = passages, _Scopes(passages), model
        self.vectors = matcher.answering(sentence_pairs(passages))
        self._edges = np.array([0, *accumulate(len(passage.sentences) for passage in passages)])
        self.keywords = Keywords([" ".join([p.heading, *p.sentences]) for p in passages])

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self._model.extractor)

    def nearest(self, sentence_scores: Floats) -> Floats:
        """For each passage, the score of its best sentence."""
        return np.maximum.reduceat(sentence_scores, self._edges[:-1])

    def read(self, question: str, scores: Floats, places: NDArray[np.intp]) -> tuple[Passage, Extract] | None:
        """The reader's best answer in as many of the best passages as there is time for."""
        found, pieces = [], 0
        for place in places[np.argsort(-scores[places])].tolist():
            if pieces >= _MOST_PIECES or scores[place] < _WORTH_READING:
                break
            extract = self.extractor.read(question, " ".join(self.passages[place].sentences))
            found.append((extract.odds + _ODDS_PER_SCORE * scores[place], place, extract))
            pieces += _MOST_PIECES if extract.odds > _SURE_ODDS else extract.pieces
        return (self.passages[max(found)[1]], max(found)[2]) if found else None

    def answer(
        self, question: str, scores: Floats, places: NDArray[np.intp], to_beat: float
    ) -> Notice | None:
        """`scores` are the sentences'. A reader cannot mark a yes or a no, so the best sentence stands in."""
        nearest = self.nearest(scores)
        if nearest[places].max(initial=-1) <= to_beat:
            return None
        if _WH_WORD.search(question):
            found = self.read(question, (nearest + self.keywords.scores(question)) / 2, places)
            if found and found[1].odds > _LEAST_ODDS + _ODDS_PER_SCORE * self._caution:
                return _quotation(*found)
        best = int(places[nearest[places].argmax()])
        if nearest[best] < _SENTENCE_THRESHOLD + self._caution:
            return None
        passage, place = self.passages[best], scores[self._edges[best] : self._edges[best + 1]].argmax()
        return Notice("answer", value=passage.sentences[place], source=passage.source)


def _quotation(passage: Passage, extract: Extract) -> Notice:
    ends = accumulate(len(sentence) + 1 for sentence in passage.sentences)
    touched = [
        sentence
        for sentence, end in zip(passage.sentences, ends, strict=True)
        if extract.start < end - 1 and end - len(sentence) - 1 < extract.stop
    ]
    span = " ".join(passage.sentences)[extract.start : extract.stop]
    return Notice("answer", value=" ".join(touched), source=passage.source, span=span)


class Answers:
    """Safe to call from several threads."""

    def __init__(self, domain: Domain, model: Model, encoder: Encoder | None = None) -> None:
        self.matcher, writings = (
            Matcher(model.matcher, encoder or Encoder(model.encoder)),
            writings_of(domain),
        )
        self.faq, self._caution = Faq(writings.entries, self.matcher), domain.spec.questions.caution
        self.documents = (
            Documents(writings.passages, self.matcher, model, self._caution) if writings.passages else None
        )

    def warm_up(self) -> None:
        self.asking("is it open?")
        if self.documents:
            self.documents.extractor.read("when is it open?", "Now.")

    def asking(self, question: str) -> Floats:
        return self.matcher.asking(self.matcher.pooling.read(question)[1])

    def is_in_documents(self, question: str) -> bool:
        """Whether a question for the reader has most of its words in one passage."""
        documents = self.documents
        return bool(
            documents and _WH_WORD.search(question) and documents.keywords.scores(question).max() > _MOSTLY
        )

    def closest(self, question: str) -> tuple[float, Entry | None]:
        """The best score of anything that the owner wrote, about any row, and the entry if it is one."""
        asking = self.asking(question)
        scores = self.faq.vectors @ asking
        best = float((self.documents.vectors @ asking).max()) if self.documents else 0.0
        if scores.max(initial=best) > best:
            return float(scores.max()), self.faq.entries[scores.argmax()]
        return best, None

    def answer(self, question: str, rows: Sequence[str]) -> Notice:
        """`rows` are the names of those under discussion."""
        plain = reduce(without_name, rows, question)
        asking, faq, documents = self.asking(plain), self.faq, self.documents
        scores, threshold = faq.vectors @ asking, THRESHOLD + self._caution
        choice = faq.choose(scores, faq.scopes.of(rows))
        of_a_row = 0.0 if rows else scores[faq.scopes.is_of_a_row].max(initial=0)
        if choice and (choice.confidence < threshold or choice.score < of_a_row - _FAR_BETTER):
            choice = None
        if documents:
            sentences = documents.vectors @ asking
            to_beat = choice.score + _OWN_ROW if choice else -1
            if found := documents.answer(plain, sentences, documents.scopes.of(rows), to_beat):
                return found
            if not (rows or choice):
                of_a_row = max(
                    of_a_row, documents.nearest(sentences)[documents.scopes.is_of_a_row].max(initial=0)
                )
        if choice:
            return Notice("answer", value=faq.entries[choice.place].answer, source="faq")
        is_worth_keeping = of_a_row > _SENTENCE_THRESHOLD + self._caution
        return Notice("depends_on_row") if is_worth_keeping else Notice("no_answer", value=question)
