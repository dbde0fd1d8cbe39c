"""Fitting the dual encoder that answers side questions. Importing this imports torch."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from ...kb.domain import Domain
from ...kb.errors import InputError
from ...kb.faq import Entry, Writings
from ..models.encoder import Encoder, unit
from ..models.model import Arrays, Model, as_array
from ..models.pretrained import encoder_files, load_encoder
from ..ontology.lexicon import synonyms
from ..qa.answers import both_views, entry_pairs
from ..qa.bm25 import stems
from ..qa.documents import sentence_pairs
from ..qa.dual_encoder import Pair, Pooling, fingerprints
from ..qa.question_corpus import Subject, all_nouns, read_subjects
from .descent import descend

_LEAST_SCALE = 0.2  # of a word that is in every entry
_MOST_PAIRS = 1500  # of the owner's, to fine-tune on
_STEPS, _BATCH, _SHARPNESS = 80, 192, 15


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
    encoder, subjects = Encoder(model.encoder), read_subjects(domain, seed)
    entries, sentences = entry_pairs(writings.entries), sentence_pairs(writings.passages)
    usual = usual_words(domain, {*entries, *sentences})
    pooling = Pooling(encoder, usual)
    pairs = list(dict.fromkeys([*both_views(entries), *sentences]))
    matcher = fine_tune(writings.entries, subjects, pooling, seed) | {
        "usual": as_array(list(usual)),
        "usual_scale": np.array(list(usual.values()), np.float32),
        "fingerprints": fingerprints(pairs),
        "pooled": pooling.pairs(pairs).astype(np.float16),
    }
    return replace(model, matcher=matcher, extractor=extractor)


def load_extractor(domain: Domain) -> Arrays:
    name = domain.spec.questions.reader
    weights = load_encoder(encoder_files(name, domain.path.parent, "questions.reader"))
    if "ends" not in weights:
        raise InputError(f"{name} has not learned to answer questions; choose a reader trained on SQuAD 2.0")
    return weights


def usual_words(domain: Domain, pairs: Collection[Pair]) -> dict[str, float]:
    """Words that many entries have tell little about any of them."""
    counts = Counter(one for pair in pairs for one in set(stems(" ".join(pair))))
    scales = {one: (1 - count / (len(pairs) + 2)) ** 2 for one, count in counts.items() if count > 1}
    nouns = [
        one for noun in all_nouns(domain) for other in synonyms(noun) or [noun] for one in stems(other)[-1:]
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
    pairs = entry_pairs(own)
    questions, answers = (torch.from_numpy(pooling.texts([pair[side] for pair in pairs])) for side in (0, 1))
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
            loss = change[0].sum() * 0  # either kind of example may be lacking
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
