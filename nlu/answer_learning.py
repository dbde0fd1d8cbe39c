"""Fitting the dual encoder and the detector of side questions. Importing this imports torch."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ..kb.domain import Domain, load_domain
from ..kb.errors import InputError
from ..kb.faq import Entry, Writings
from .answers import entry_pairs, sentence_pairs
from .clauses import clauses, outline
from .detection import only_asks_for_a_column, subject_words
from .encoder import Encoder
from .features import Features
from .keywords import stems
from .labels import Role
from .learning import descend
from .lessons import Lessons
from .lexicon import Lexicon, synonyms
from .matching import Pair, Pooling, fingerprints, unit
from .model import Arrays, Model, as_array
from .pretrained import encoder_files, load_encoder
from .tokens import ENGLISH
from .topics import row_nouns

_LEAST_SCALE = 0.2  # of a word that is in every entry
_MOST_PAIRS, _MOST_OWN_QUESTIONS, _TABLE_TALK = 1500, 400, 600
_STEPS, _BATCH, _SHARPNESS = 80, 192, 15


class Subject(NamedTuple):
    entry: Pair
    wordings: list[str]


class Corpus(NamedTuple):
    """english/questions.txt, in a domain's words."""

    subjects: list[Subject]
    task_talk: list[str]


def learn_answers(
    domain: Domain, writings: Writings, model: Model | None, seed: int, report: Callable[[str, float], None]
) -> Model:
    """`model` with what it takes to answer side questions."""
    model = model or Model(
        encoder=load_encoder(encoder_files(domain.spec.language.encoder, domain.path.parent))
    )
    for note in writings.notes:
        report(note, 0)
    extractor = load_extractor(domain) if writings.passages else {}
    report("Learning to answer side questions", 0)
    encoder, corpus = Encoder(model.encoder), read_corpus(domain, seed)
    pairs = list(dict.fromkeys([*entry_pairs(writings.entries), *sentence_pairs(writings.passages)]))
    usual = usual_words(domain, pairs)
    pooling = Pooling(encoder, usual)
    detector = _learn_detector(domain, writings.entries, corpus, pooling, seed)
    report("Learning to answer side questions", 0.3)
    matcher = fine_tune(writings.entries, corpus.subjects, pooling, seed) | {
        "usual": as_array(list(usual)),
        "usual_scale": np.array(list(usual.values()), np.float32),
        "fingerprints": fingerprints(pairs),
        "pooled": pooling.pairs(pairs).astype(np.float16),
    }
    return replace(model, matcher=matcher, detector=detector, extractor=extractor)


def load_extractor(domain: Domain) -> Arrays:
    name = domain.spec.questions.reader
    weights = load_encoder(encoder_files(name, domain.path.parent, "questions.reader"))
    if "ends" not in weights:
        raise InputError(f"{name} has not learned to answer questions; choose a reader trained on SQuAD 2.0")
    return weights


def read_corpus(domain: Domain, seed: int) -> Corpus:
    """Each wording comes plain, and again with words around it that change nothing."""
    draw, nouns = Random(seed), [f"the {noun}" for noun in _nouns(domain)[:4] or ["place"]]
    text = re.sub(r"(?m)^#.*\n", "", (ENGLISH / "questions.txt").read_text("utf-8"))
    blocks = (block.strip().splitlines() for block in text.split("\n= ")[1:])
    parts = {name: [line.split(" | ") for line in lines if line] for name, *lines in blocks}

    def dressed(wording: str) -> Iterator[str]:
        before, after = (
            draw.choice(parts[part][0]) * (draw.random() < share)
            for part, share in (("before", 0.5), ("after", 0.7))
        )
        padded = f"{before} {wording} {after}".strip() + "?"
        for one in [wording] if wording.endswith("?") else [wording, padded]:
            yield one.replace("IT", draw.choice(nouns))

    subjects = [
        Subject((question, answer), [one for wording in wordings for one in dressed(wording)])
        for (entry,), wordings in zip(parts["subjects"][::2], parts["subjects"][1::2], strict=True)
        for question, answer in [entry.split(" > ")]
    ]
    return Corpus(subjects, [one for line in parts["task"] for wording in line for one in dressed(wording)])


def _nouns(domain: Domain) -> list[str]:
    return [noun for task in domain.tasks for noun in row_nouns(domain, task)]


def usual_words(domain: Domain, pairs: Sequence[Pair]) -> dict[str, float]:
    """Words that many entries have tell little about any of them."""
    counts = Counter(one for pair in pairs for one in set(stems(" ".join(pair))))
    scales = {one: (1 - count / (len(pairs) + 2)) ** 2 for one, count in counts.items() if count > 1}
    nouns = [
        one for noun in _nouns(domain) for other in synonyms(noun) or [noun] for one in stems(other)[-1:]
    ]
    usual = {one: max(scale, _LEAST_SCALE) for one, scale in sorted(scales.items()) if scale < 0.95}
    return usual | dict.fromkeys(nouns, _LEAST_SCALE)


def fine_tune(entries: Sequence[Entry], subjects: Sequence[Subject], pooling: Pooling, seed: int) -> Arrays:
    """Learn the matrix, from the identity on, with the DSSM's loss (Huang et al. 2013).

    An owner's question must pick its answer among those of its row, and a wording its subject's entry.
    """
    random = np.random.default_rng(seed)
    ordered = sorted(entries, key=lambda entry: entry.about)
    start = random.integers(max(1, len(ordered) - _MOST_PAIRS))
    own = ordered[start : start + _MOST_PAIRS]
    questions, answers = (
        torch.from_numpy(pooling.texts([pair[side] for pair in entry_pairs(own)])) for side in (0, 1)
    )
    rows, texts = (np.unique([entry[field] for entry in own], return_inverse=True)[1] for field in (2, 1))
    wordings = torch.from_numpy(pooling.texts([one for subject in subjects for one in subject.wordings]))
    targets = torch.tensor(
        [place for place, subject in enumerate(subjects) for _ in subject.wordings], dtype=torch.long
    )
    examples = torch.from_numpy(pooling.pairs([subject.entry for subject in subjects]))
    change = torch.nn.ParameterList([torch.zeros(pooling.encoder.width, pooling.encoder.width)])

    def scores(asking: torch.Tensor, answering: torch.Tensor) -> torch.Tensor:
        left, right = (functional.normalize(side + side @ change[0]) for side in (asking, answering))
        return _SHARPNESS * left @ right.T

    def losses() -> Iterator[torch.Tensor]:
        for _ in range(_STEPS):
            loss = change[0].sum() * 0
            if subjects:
                batch = random.choice(len(wordings), _BATCH)
                loss += functional.cross_entropy(scores(wordings[batch], examples), targets[batch])
            if own:
                batch = (random.integers(len(own)) + np.arange(min(_BATCH, len(own)))) % len(own)
                is_rival = (rows[batch, None] == rows[batch]) & (texts[batch, None] != texts[batch])
                unfit = torch.from_numpy(~is_rival & ~np.eye(len(batch), dtype=bool))
                found = scores(questions[batch], answers[batch]).masked_fill(unfit, -torch.inf)
                loss += min(1, len(own) / 20) * functional.cross_entropy(found, torch.arange(len(batch)))
            yield loss

    for _ in descend(change, losses(), _STEPS, 1e-3):
        pass
    matrix = np.eye(pooling.encoder.width, dtype=np.float32) + change[0].detach().numpy()
    centres = (2 * examples).index_add(0, targets, wordings).numpy()
    return {"matrix": matrix, "subjects": unit(centres @ matrix)}


def _table_talk(lexicon: Lexicon, asked: Sequence[str], seed: int) -> Iterator[str]:
    """Generated talk about this table, and about others: a wish for something else is no side question."""
    on_the_side = {one for text in asked for one in stems(text)}
    others = [(Lexicon(load_domain(name)), _TABLE_TALK // 3) for name in ("restaurants", "travel")]
    for words, count in [(lexicon, _TABLE_TALK), *others]:
        lessons = Lessons(Features(words, None), seed)
        for text, spans, *_ in (lessons.utterance(about_the_table=True) for _ in range(count)):
            elsewhere = (s for s in spans if s.role == Role.ASK and (not s.slot or words is not lexicon))
            if not any(on_the_side.issuperset(stems(text[s.start : s.stop])) for s in elsewhere):
                yield text


def _learn_detector(
    domain: Domain, entries: Sequence[Entry], corpus: Corpus, pooling: Pooling, seed: int
) -> Arrays:
    """Two logistic regressions on clauses. The first needs only words, and tells when to ask the second."""
    from scipy import sparse
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    lexicon, encoder = Lexicon(domain), pooling.encoder
    own = list(dict.fromkeys(question for question, _ in entry_pairs(entries)))
    asked = Random(seed).sample(own, min(len(own), _MOST_OWN_QUESTIONS))
    asked += [one for subject in corpus.subjects for one in (subject.entry[0], *subject.wordings)]
    talk = [*_table_talk(lexicon, asked, seed), *corpus.task_talk * 2]
    sides = [[lexicon.scan(one) for text in texts for one in clauses(text)] for texts in (talk, asked)]
    sides[1] = [scan for scan in sides[1] if subject_words(scan) and not only_asks_for_a_column(scan)]
    scans, is_side = sides[0] + sides[1], np.repeat([False, True], list(map(len, sides)))
    counter = CountVectorizer(analyzer=outline, binary=True, min_df=2)
    grams = sparse.csr_array(counter.fit_transform(scans))
    rough = np.array([np.mean([encoder.word_vector(word) for word in scan.words], 0) for scan in scans])
    meanings = np.array([np.concatenate(pooling.read(scan.text)) for scan in scans])
    weights: Arrays = {
        "grams": as_array(counter.get_feature_names_out().tolist()),
        "everyday": as_array(sorted({one for text in (*asked, *corpus.task_talk) for one in stems(text)})),
    }
    for name, dense in (("rough", 6 * rough), ("fine", 3 * meanings)):
        fitted = LogisticRegression(C=1, max_iter=300, class_weight="balanced")
        fitted.fit(sparse.hstack([0.4 * grams, dense], "csr"), is_side)
        by_gram, by_meaning = np.split(fitted.coef_[0].astype(np.float32), [grams.shape[1]])
        weights |= {
            f"{name}.grams": 0.4 * by_gram,
            f"{name}.meaning": (6 if name == "rough" else 3) * by_meaning,
            f"{name}.bias": np.float32(fitted.intercept_),
        }
    return weights
