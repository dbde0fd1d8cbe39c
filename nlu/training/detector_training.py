"""Teaching the detector of side questions with no labels: the FAQ's questions against generated talk."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from ...kb.domain import Domain, load_domain
from ..datagen.utterances import UtteranceGenerator
from ..models.features import Features
from ..models.labels import Role
from ..models.model import Arrays, as_array
from ..ontology.lexicon import Lexicon
from ..parser.rules.clauses import clauses, outline
from ..qa.bm25 import stems
from ..qa.detection import only_asks_for_a_column, subject_words
from ..qa.dual_encoder import Pooling
from .question_corpus import Corpus

_MOST_OWN_QUESTIONS, _TABLE_TALK = 400, 600
_SCALES = {"grams": 0.4, "rough": 6, "fine": 3}  # the larger, the less a kind of input is regularised


def learn_detector(domain: Domain, own: Sequence[str], corpus: Corpus, pooling: Pooling, seed: int) -> Arrays:
    """Two logistic regressions on clauses. The first needs only words, and tells when to ask the second."""
    lexicon, encoder, own = Lexicon(domain), pooling.encoder, list(dict.fromkeys(own))
    asked = Random(seed).sample(own, min(len(own), _MOST_OWN_QUESTIONS))
    asked += [one for subject in corpus.subjects for one in (subject.entry[0], *subject.wordings)]
    talk = [*_table_talk(lexicon, asked, seed), *corpus.task_talk * 2]
    on_task, aside = (
        [scan for text in texts for scan in map(lexicon.scan, clauses(text)) if scan.tokens]
        for texts in (talk, asked)
    )
    aside = [scan for scan in aside if subject_words(scan) and not only_asks_for_a_column(scan)]
    scans, is_side = on_task + aside, np.repeat([False, True], [len(on_task), len(aside)])
    counter = CountVectorizer(analyzer=outline, binary=True, min_df=2)  # pyright: ignore[reportArgumentType]
    texts = list(dict.fromkeys(scan.text for scan in scans))
    grams, encoded = counter.fit_transform(scans), dict(zip(texts, encoder.encode(texts), strict=True))
    meanings = {
        "rough": [np.mean([encoder.word_vector(word) for word in scan.words], 0) for scan in scans],
        "fine": [np.append(encoded[s.text].sentence, pooling.pooled(s.text, encoded[s.text])) for s in scans],
    }
    weights: Arrays = {
        "grams": as_array(counter.get_feature_names_out().tolist()),
        "everyday": as_array(sorted({one for text in (*asked, *corpus.task_talk) for one in stems(text)})),
    }
    for stage, vectors in meanings.items():
        inputs = sparse.hstack([grams * _SCALES["grams"], np.array(vectors) * _SCALES[stage]], "csr")
        fitted = LogisticRegression(max_iter=300, class_weight="balanced").fit(inputs, is_side)
        by_gram, by_meaning = np.split(fitted.coef_[0].astype(np.float32), [-len(vectors[0])])
        weights |= {
            f"{stage}.grams": by_gram * _SCALES["grams"],
            f"{stage}.meaning": by_meaning * _SCALES[stage],
            f"{stage}.bias": np.array(fitted.intercept_, np.float32),
        }
    return weights


def _table_talk(lexicon: Lexicon, asked: Sequence[str], seed: int) -> Iterator[str]:
    """Talk about this table and about others, since a wish for something else is no side question either."""
    on_the_side = {one for text in asked for one in stems(text)}
    others = [(Lexicon(load_domain(name)), _TABLE_TALK // 3) for name in ("restaurants", "travel")]
    for words, count in [(lexicon, _TABLE_TALK), *others]:
        lessons = UtteranceGenerator(Features(words, None), seed)
        for text, spans, *_ in (lessons.utterance(about_the_table=True) for _ in range(count)):
            elsewhere = (s for s in spans if s.role == Role.ASK and (not s.slot or words is not lexicon))
            if not any(on_the_side.issuperset(stems(text[s.start : s.stop])) for s in elsewhere):
                yield text
