"""Learning the owner's intents and entities. Importing this imports torch and scikit-learn.

Intents: a linear support vector machine over the sentence's embedding and its n-grams, plus the likeness to
each intent's mean example. Entities: an LSTM with a CRF over the encoder's tokens.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.nn import functional

from ..models.encoder import Encoder, Floats, token_vectors
from ..models.model import Arrays, as_array
from ..parser.intents import NO_INTENT, grams, weighted_grams, word_class
from ..parser.owner_examples import Sentence
from ..text.tokens import tokenise
from .descent import batches, descend, exported, matrix

_TOO_ALIKE = 0.55  # other talk that is this close to an example may well have its intent
_ENOUGH = 50  # examples; an intent with fewer has each count for more
_HIDDEN, _OWN_WIDTH, _BATCH = 160, 64, 32
_PASSES, _LEAST_STEPS, _MOST_STEPS = 9, 300, 4000
_NEVER = -1e4


class _Example(NamedTuple):
    vectors: np.ndarray
    words: list[int]
    tags: list[int]
    intent: int


def learn_intents(
    sentences: Sequence[Sentence],
    others: Sequence[str],
    encoder: Encoder,
    seed: int,
    report: Callable[[float], None],
) -> Arrays:
    """`others` is talk about the table and about anything, which has none of the owner's intents."""
    sentences = [sentence for sentence in sentences if tokenise(sentence.text)]
    entities = sorted({entity.entity for sentence in sentences for entity in sentence.entities})
    meanings, vectors = [], []
    for start in range(0, len(sentences), 4000):
        texts = [sentence.text for sentence in sentences[start : start + 4000]]
        for text, encoded in zip(texts, encoder.encode(texts), strict=True):
            meanings.append(encoded.sentence)
            vectors += [token_vectors(tokenise(text), encoded).astype(np.float16)] if entities else []
        report(len(meanings) / len(sentences) * (0.25 if entities else 0.7))
    own, other = np.array(meanings), encoder.sentences(others)
    is_apart = (other @ own.T).max(1) < _TOO_ALIKE
    is_apart[(other @ own.T).max(1).argmin()] = True
    labelled = [
        *sentences,
        *(Sentence(text, (), NO_INTENT) for text, kept in zip(others, is_apart, strict=True) if kept),
    ]
    names = sorted({sentence.intent or NO_INTENT for sentence in labelled})
    targets = np.array([names.index(sentence.intent or NO_INTENT) for sentence in labelled])
    weights = _classifier([s.text for s in labelled], np.concatenate([own, other[is_apart]]), targets, seed)
    weights |= {"names": as_array(names), "entities": as_array(entities)}
    if entities:
        counts = Counter(
            word_class(token.word) for sentence in sentences for token in tokenise(sentence.text)
        )
        ids = {word: place for place, word in enumerate(["", *sorted(counts)])}
        lessons = [
            _example(*parts, ids, entities)
            for parts in zip(sentences, vectors, targets.tolist(), strict=False)
        ]
        network = _EntityNetwork(
            [1, *(counts[word] for word in sorted(counts))], encoder.width, len(entities), len(names)
        )
        for share in network.learn(lessons, seed):
            report(0.3 + 0.7 * share)
        weights |= exported(network) | {"vocabulary": as_array(list(ids))}
        weights["transitions"] = (network.transitions + network.forbidden).detach().numpy()
    return weights


def _classifier(texts: Sequence[str], meanings: Floats, targets: np.ndarray, seed: int) -> Arrays:
    split = [[token.word for token in tokenise(text)] for text in texts]
    counts = Counter(gram for words in split for found in grams(words) for gram in found)
    known = np.array(sorted(counts), np.uint32)
    uses = np.array([*(counts[gram] for gram in known.tolist()), 0])
    rarity = (np.log((1 + len(texts)) / (1 + uses)) + 1).astype(np.float32)
    places, values = zip(*(weighted_grams(words, known, rarity) for words in split), strict=True)
    edges = np.cumsum([0, *map(len, places)])
    by_gram = sparse.csr_matrix(
        (np.concatenate(values), np.concatenate(places), edges), (len(texts), len(known))
    )
    firmness = {intent: max(1, _ENOUGH / count) for intent, count in Counter(targets.tolist()).items()}
    machine = LinearSVC(C=1, tol=0.1, class_weight=firmness, random_state=seed)
    machine.fit(sparse.hstack([by_gram, meanings], "csr"), targets)
    slopes, bias = machine.coef_.T, np.asarray(machine.intercept_)
    if len(bias) == 1:  # of two classes, it scores only the second
        slopes, bias = np.concatenate([-slopes, slopes], 1), np.concatenate([-bias, bias])
    means = np.array([meanings[targets == intent].mean(0) for intent in range(len(bias))])
    return {
        "grams": known,
        "rarity": rarity,
        "by_gram": np.ascontiguousarray(slopes[: len(known)], np.float16),
        "by_meaning": np.ascontiguousarray(
            slopes[len(known) :] + means.T / np.linalg.norm(means, axis=1), np.float32
        ),
        "bias": bias.astype(np.float32),
    }


def _example(
    sentence: Sentence, vectors: np.ndarray, intent: int, ids: dict[str, int], entities: list[str]
) -> _Example:
    tokens = tokenise(sentence.text)
    tags = [0] * len(tokens)
    for entity in sentence.entities:
        inside = [
            place
            for place, token in enumerate(tokens)
            if entity.start < token.end and token.start < entity.end
        ]
        for place in inside:
            tags[place] = 2 * entities.index(entity.entity) + 1 + (place > inside[0])
    return _Example(vectors, [ids[word_class(token.word)] for token in tokens], tags, intent)


class _EntityNetwork(nn.Module):
    """`intents.IntentReader` runs these weights."""

    def __init__(self, word_counts: Sequence[int], width: int, entities: int, intents: int) -> None:
        super().__init__()
        tags = 2 * entities + 1
        self._forgetting = 0.05 + 0.6 / torch.tensor(word_counts)  # rare words teach it about unknown ones
        self.words = nn.Parameter(torch.randn(len(word_counts), _OWN_WIDTH) * 0.1)
        self.lstm = nn.LSTM(width + _OWN_WIDTH, _HIDDEN, batch_first=True, bidirectional=True)
        self.tags, self.tags_by_intent = matrix(2 * _HIDDEN, tags), nn.Parameter(torch.zeros(intents, tags))
        self.intents, self.intents_bias = matrix(2 * _HIDDEN, intents), nn.Parameter(torch.zeros(intents))
        self.transitions = nn.Parameter(torch.zeros(tags + 1, tags))
        before, after = torch.arange(tags + 1)[:, None], torch.arange(tags)
        goes_on = (after > 0) & (after % 2 == 0)
        self.forbidden = _NEVER * (goes_on & (before != after) & (before != after - 1))

    def learn(self, lessons: Sequence[_Example], seed: int) -> Iterator[float]:
        random, order = np.random.default_rng(seed), []
        while len(order) < _LEAST_STEPS or sum(map(len, order)) < _PASSES * len(lessons):
            order += batches(lessons, (len(lesson.words) for lesson in lessons), _BATCH, random)
        order = order[:_MOST_STEPS]
        return descend(self, (self._loss(batch) / _BATCH for batch in order), len(order), 6e-3)

    def _loss(self, batch: Sequence[_Example]) -> Tensor:
        vectors, words, tags, intents = (
            torch.from_numpy(np.array(part)) for part in zip(*batch, strict=True)
        )
        own = functional.embedding(words * (torch.rand(words.shape) > self._forgetting[words]), self.words)
        inputs = torch.cat([vectors.float(), own], 2)
        states = _dropped(self.lstm(_dropped(inputs, 0.25))[0], 0.3)
        scores = states @ self.tags + self.tags_by_intent[intents, None]
        transitions = self.transitions + self.forbidden
        before = functional.pad(tags[:, :-1], (1, 0), value=-1)
        right = scores.gather(2, tags[..., None]).sum() + transitions[before, tags].sum()
        totals, steps = transitions[-1] + scores[:, 0], transitions[:-1].exp()
        for row in scores.unbind(1)[1:]:
            top = totals.amax(1, keepdim=True).detach()
            totals = ((totals - top).exp() @ steps + 1e-20).log() + top + row
        said = states.amax(1) @ self.intents + self.intents_bias
        return totals.logsumexp(1).sum() - right + functional.cross_entropy(said, intents, reduction="sum")


def _dropped(values: Tensor, share: float) -> Tensor:
    """Dropout with one mask for all of a sentence, which is quicker to draw."""
    return values * functional.dropout(torch.ones_like(values[:, :1]), share)
