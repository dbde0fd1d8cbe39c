"""Teaching the tagger. Importing this imports torch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.adamw import adamw  # the class would import torch's compiler, which takes a second

from ..models.encoder import Encoder
from ..models.features import (
    CONTEXT_FACTS,
    FIT_FACTS,
    SLOT_FACTS,
    WORD_BANDS,
    Features,
    Fit,
    Flag,
    asked_slot,
    word_band,
    word_class,
)
from ..models.labels import LABELS, Role, Utterance
from ..models.model import Arrays, as_array, as_lines

Item = TypeVar("Item")
_WIDTH, _HIDDEN, _CHOICE = 96, 96, 64
_ADAMW: dict[str, Any] = {"beta1": 0.9, "beta2": 0.98, "weight_decay": 0.02, "eps": 1e-8}
_ADAMW |= {"fused": True, "amsgrad": False, "maximize": False}
_UNKNOWN = -100  # torch leaves such targets out of a loss
# Large tables have a row named after almost any word, so plain words are sometimes flagged as if they were
# values.
_DECOYS = {
    Flag.IN_A_ROW_NAME: 0.5,
    Flag.IN_A_VALUE: 0.15,
    Flag.ROW_NAME_STARTS: 0.08,
    Flag.VALUE_STARTS: 0.02,
}


@dataclass(frozen=True, kw_only=True)
class TaggerSettings:
    utterances: int = 5000
    passes: int = 1
    batch: int = 48
    learning_rate: float = 4e-4


class Example(NamedTuple):
    words: list[str]
    flags: np.ndarray  # [tokens, flags]
    context: np.ndarray
    roles: np.ndarray  # [tokens, 2]: the role, and whether a span begins
    labels: np.ndarray  # NaN where unknown
    spans: list[tuple[int, int, int]]  # first token, last token, slot
    fits: np.ndarray  # [spans, slots, facts]
    slots: np.ndarray  # [slots, facts]


def examples(utterances: Iterable[Utterance], features: Features) -> Iterator[Example]:
    for text, marks, labels, move, partial in utterances:
        scan = features.lexicon.scan(text)
        if not scan.tokens:
            continue
        roles, spans = np.zeros((len(scan.tokens), 2), np.int8), []
        roles[:] = (_UNKNOWN if partial else Role.NONE), _UNKNOWN
        for start, stop, role, slot in marks:
            if inside := [
                place for place, token in enumerate(scan.tokens) if start < token.end and token.start < stop
            ]:
                roles[inside], roles[inside[0], 1] = (role, 0), 1
                spans += [(inside[0], inside[-1], features.places[slot])] * (role != Role.PICK)
        fits = features.fits(scan, [(first, last + 1) for first, last, _ in spans], move)
        known = [np.nan if partial and not labels else label in labels for label in LABELS]
        flags, context = features.flags(scan, asked_slot(move)), features.context(move)
        context, known, fits = (np.array(array, np.float16) for array in (context, known, fits))
        yield Example(
            scan.words, flags.astype(np.float16), context, roles, known, spans, fits, features.slots
        )


def batches(
    items: Sequence[Item], lengths: Iterable[int], size: int, random: np.random.Generator
) -> list[list[Item]]:
    """In random order, and each of one length, so that nothing is padded."""
    by_length, lengths = defaultdict(list), list(lengths)
    for place in random.permutation(len(items)).tolist():
        by_length[lengths[place]].append(items[place])
    made = [
        group[start : start + size] for group in by_length.values() for start in range(0, len(group), size)
    ]
    return [made[place] for place in random.permutation(len(made))]


def matrix(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, columns) / max(rows, columns) ** 0.5)


def descend(
    network: nn.Module, losses: Iterable[Tensor], steps: int, learning_rate: float
) -> Iterator[float]:
    """Take a step for each loss, and yield the share done. The rate rises quickly, then falls to nothing."""
    weights = list(network.parameters())
    moments = {weight: (*torch.zeros(2, *weight.shape), torch.zeros(())) for weight in weights}
    for step, loss in enumerate(losses, 1):
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 2.0, foreach=True)
        used = ((weight, weight.grad, *moments[weight]) for weight in weights if weight.grad is not None)
        moved, slopes, means, squares, counts = map(list, zip(*used, strict=True))
        rate = learning_rate * min(step / (0.05 * steps), 1.5 * (1 - step / (steps + 1)), 1)
        with torch.no_grad():
            adamw(moved, slopes, means, squares, [], counts, lr=rate, **_ADAMW)
        yield step / steps


def exported(network: nn.Module) -> Arrays:
    return {name: weight.numpy().astype(np.float16) for name, weight in network.state_dict().items()}


class TaggerNetwork(nn.Module):
    """`tagger.Tagger` runs these weights. Only `own_slots` belongs to one domain."""

    def __init__(self, vocabulary: Sequence[str], encoder: Encoder, slot_names: Sequence[str] = ()) -> None:
        super().__init__()
        self.vocabulary, self._encoder, self._slot_names = list(vocabulary), encoder, slot_names
        self._ids = {word: place for place, word in enumerate(vocabulary)}
        self._known: dict[str, tuple[int, int, np.ndarray]] = {}
        self.words = nn.Parameter(torch.randn(len(vocabulary), _WIDTH) * 0.2)
        self.bands, self.pretrained = (
            matrix(WORD_BANDS, _WIDTH),
            nn.Parameter(torch.randn(encoder.width, _WIDTH) * 0.4),
        )
        self.flags, self.context = (
            nn.Parameter(torch.randn(len(Flag), _WIDTH) * 0.3),
            matrix(CONTEXT_FACTS, _WIDTH),
        )
        self.lstm = nn.LSTM(_WIDTH, _HIDDEN, 2, batch_first=True, bidirectional=True)
        self.roles, self.roles_bias = (
            matrix(2 * _HIDDEN, len(Role) + 1),
            nn.Parameter(torch.zeros(len(Role) + 1)),
        )
        self.labels, self.labels_bias = (
            matrix(2 * _HIDDEN, len(LABELS)),
            nn.Parameter(torch.full([len(LABELS)], -3.0)),
        )
        self.span_start, self.span_end = matrix(2 * _HIDDEN, _CHOICE), matrix(2 * _HIDDEN, _CHOICE)
        self.slot_facts, self.fits = (
            matrix(SLOT_FACTS, _CHOICE),
            nn.Parameter(torch.randn(FIT_FACTS, _CHOICE) * 0.5),
        )
        self.choice = nn.Parameter(torch.randn(_CHOICE) * 0.3)
        self.own_slots = nn.Parameter(torch.zeros(len(slot_names), _CHOICE))

    @classmethod
    def starting_from(cls, starter: Arrays, encoder: Encoder, slot_names: Sequence[str]) -> "TaggerNetwork":
        network = cls(as_lines(starter["vocabulary"]), encoder, slot_names)
        start = {name: torch.tensor(starter[name]) for name in network.state_dict()}
        start["own_slots"] = network.own_slots
        if as_lines(starter["encoder"]) != [encoder.fingerprint]:  # it has learned to do without, too
            start["pretrained"] = torch.zeros_like(network.pretrained)
        network.load_state_dict(start)
        return network

    def weights(self) -> Arrays:
        texts = {
            "vocabulary": self.vocabulary,
            "slot_names": self._slot_names,
            "encoder": [self._encoder.fingerprint],
        }
        return exported(self) | {name: as_array(lines) for name, lines in texts.items()}

    def learn(self, lessons: Sequence[Example], settings: TaggerSettings, seed: int) -> Iterator[float]:
        random, lengths = np.random.default_rng(seed), [len(lesson.words) for lesson in lessons]
        order = [
            batch
            for _ in range(settings.passes)
            for batch in batches(lessons, lengths, settings.batch, random)
        ]
        return descend(
            self, (self.loss(batch) / settings.batch for batch in order), len(order), settings.learning_rate
        )

    def loss(self, batch: Sequence[Example]) -> Tensor:
        flags, context, roles, labels = (
            torch.from_numpy(np.stack([getattr(example, part) for example in batch])).float()
            for part in ("flags", "context", "roles", "labels")
        )
        roles, begins = roles[..., 0].long(), roles[..., 1]
        crowding = torch.rand(len(batch), 1) ** 3 * (roles == Role.NONE)
        for flag, share in _DECOYS.items():
            flags[..., flag] = flags[..., flag].maximum(torch.rand(roles.shape) < share * crowding)
        has_encoder = torch.rand(len(batch), 1) > 0.12
        flags[..., Flag.LIKE_A_VALUE :] *= has_encoder[..., None]
        inputs = self._embedded(batch, has_encoder) + flags @ self.flags + (context @ self.context)[:, None]
        states = functional.dropout(self.lstm(functional.dropout(inputs, 0.1))[0], 0.1)
        scores, said = states @ self.roles + self.roles_bias, states.amax(1) @ self.labels + self.labels_bias
        is_known, is_marked = ~labels.isnan(), begins >= 0
        return (
            functional.cross_entropy(
                scores[..., :-1].flatten(0, 1), roles.flatten(), reduction="sum", label_smoothing=0.002
            )
            + functional.binary_cross_entropy_with_logits(
                scores[..., -1][is_marked], begins[is_marked], reduction="sum"
            )
            + 2
            * functional.binary_cross_entropy_with_logits(said[is_known], labels[is_known], reduction="sum")
            + self._slot_loss(batch, states, has_encoder)
        )

    def _embedded(self, batch: Sequence[Example], has_encoder: Tensor) -> Tensor:
        """A word's own embedding is often withheld, so that the pretrained one learns to stand in for it."""
        ids, bands, vectors = zip(
            *(self._word(word) for example in batch for word in example.words), strict=True
        )
        ids, bands = (torch.tensor(part).view(len(batch), -1) for part in (ids, bands))
        pretrained = torch.from_numpy(np.array(vectors)).view(*ids.shape, -1)
        is_kept = (torch.rand(ids.shape) > 0.04 + 0.16 * has_encoder) | (pretrained[..., 0] == 0)
        own = functional.embedding(ids * is_kept, self.words) + functional.embedding(bands, self.bands)
        return own + (pretrained @ self.pretrained) * has_encoder[..., None]

    def _word(self, word: str) -> tuple[int, int, np.ndarray]:
        if word not in self._known:
            vector = (
                self._encoder.word_vector(word)
                if word.isalpha()
                else np.zeros(self._encoder.width, np.float32)
            )
            self._known[word] = self._ids.get(word_class(word), 0), word_band(word), vector
        return self._known[word]

    def _slot_loss(self, batch: Sequence[Example], states: Tensor, has_encoder: Tensor) -> Any:
        found = [(row, *span) for row, example in enumerate(batch) for span in example.spans]
        if not found:
            return 0
        rows, firsts, lasts, targets = torch.tensor(found).T
        facts = np.zeros(
            (len(found), max(len(example.slots) for example in batch), FIT_FACTS + SLOT_FACTS + 1), np.float32
        )
        for place, (fits, slots) in enumerate(
            (fits, example.slots) for example in batch for fits in example.fits
        ):
            there = facts[place, : len(slots)]
            there[:, :FIT_FACTS], there[:, FIT_FACTS:-1], there[:, -1] = fits, slots, 1
        fits, slots, exists = torch.from_numpy(facts).split([FIT_FACTS, SLOT_FACTS, 1], 2)
        fits[..., Fit.SIMILAR] *= has_encoder[rows]
        seen = states[rows, firsts] @ self.span_start + states[rows, lasts] @ self.span_end
        hidden = seen[:, None] + slots @ self.slot_facts + fits @ self.fits
        if len(self.own_slots):
            hidden = hidden + functional.pad(self.own_slots, (0, 0, 0, 1))
        scores = (hidden.relu() @ self.choice).masked_fill(exists[..., 0] == 0, -torch.inf)
        return functional.cross_entropy(scores, targets, reduction="sum")
