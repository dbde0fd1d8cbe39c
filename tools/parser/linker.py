"""Learning which values a phrase means. Nearness alone would take "inexpensive" for "expensive"."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from rejoinder.nlu.models.encoder import Floats
from rejoinder.nlu.text.tokens import ENGLISH, frequencies
from torch import Tensor, nn
from torch.nn import functional

from .businesses import Business
from .network import WIDTH

_STEPS, _BATCH, _MOST_VALUES, _HIDDEN = 2000, 96, 9, 384


class Paraphrase(NamedTuple):
    phrase: str
    meant: frozenset[str]
    values: tuple[str, ...]  # of its column


class LinkHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.sides = nn.ModuleList(
            nn.Sequential(nn.Dropout(0.4), nn.Linear(WIDTH, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, WIDTH))
            for _ in range(2)
        )
        self.score = nn.Sequential(nn.Linear(6, 32), nn.GELU(), nn.Linear(32, 1))

    def forward(self, phrase: Tensor, values: Tensor, present: Tensor | None = None) -> Tensor:
        """Log odds [phrases, values], from how near each value is, and how much nearer than the others."""
        present = torch.ones_like(values[..., 0]) if present is None else present
        moved = (
            functional.normalize(v + 0.1 * side(10 * v), dim=-1)
            for v, side in zip((phrase, values), self.sides, strict=True)
        )
        near = torch.stack(
            [(right @ left[..., None])[..., 0] for left, right in ((phrase, values), moved)], 2
        )
        best = (near + 2 * (present[..., None] - 1)).amax(1, keepdim=True)
        mean = (near * present[..., None]).sum(1, keepdim=True) / present.sum(1)[:, None, None]
        return (
            10 * (near[..., 1] - 0.6)
            + self.score(5 * torch.cat([near - 0.4, near - best, near - mean], 2))[..., 0]
        )


def paraphrases(businesses: Sequence[Business]) -> Iterator[Paraphrase]:
    for path in sorted((ENGLISH / "paraphrases").glob("*.txt")):
        for block in path.read_text("utf-8").split("\n= ")[1:]:
            lines = [line.partition(": ") for line in block.splitlines()[1:] if line.strip()]
            values = tuple(dict.fromkeys(value.strip() for meant, *_ in lines for value in meant.split(";")))
            yield Paraphrase(block.partition("\n")[0], frozenset(), values)  # a column's name is no value
            for meant, _, phrases in lines:
                for phrase in filter(None, phrases.split(", ")):
                    yield Paraphrase(phrase.lower(), frozenset(map(str.strip, meant.split(";"))), values)
    for business in businesses:
        for message in business.messages:
            for mark in (mark for mark in message.marks if mark.values):
                phrase = message.text[mark.start : mark.stop].lower()
                yield Paraphrase(phrase, frozenset(mark.values), business.columns[mark.slot].values)


def train_linker(pairs: Sequence[Paraphrase], phrases: Callable[[Sequence[str]], Floats]) -> LinkHead:
    """Half the time no value is right: the phrase is a sibling or any word, or its own value is left out."""
    draw, head = Random(0), LinkHead()
    pairs = [pair for pair in dict.fromkeys(pairs) if len(pair.values) > 2]
    columns = list(dict.fromkeys(pair.values for pair in pairs))
    siblings = [
        Paraphrase(value.lower(), frozenset([value]), column) for column in columns for value in column
    ]
    strangers = [word for word in islice(frequencies(), 2000, 30_000) if word.isalpha()]
    siblings += [Paraphrase(word, frozenset(), draw.choice(columns)) for word in draw.sample(strangers, 2500)]
    texts = list(dict.fromkeys(text for pair in (*pairs, *siblings) for text in (pair.phrase, *pair.values)))
    places, vectors = {text: n for n, text in enumerate(texts)}, phrases(texts)

    def example(
        phrase: str, meant: frozenset[str], values: Sequence[str], is_listed: bool
    ) -> list[list[int]]:
        """The values that are most like the phrase are the likeliest to stand beside the right ones."""
        others = [places[value] for value in values if value not in meant]
        nearest = sorted(
            others, key=dict(zip(others, vectors[others] @ vectors[places[phrase]], strict=True)).__getitem__
        )[-4:]
        others = [
            *dict.fromkeys(
                [*(one for one in nearest if draw.random() < 0.6), *draw.sample(others, len(others))]
            )
        ]
        rows = [[places[value], 1, 1] for value in values if value in meant and is_listed] + [
            [one, 0, 1] for one in others
        ]
        rows = rows[: draw.randint(3, 2 * _MOST_VALUES)] or [[0, 0, 1]]
        return [[places[phrase], 0, 0], *rows, *[[0, 0, 0]] * _MOST_VALUES][: _MOST_VALUES + 1]

    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=_STEPS, pct_start=0.1)
    for _ in range(_STEPS):
        batch = [example(*pair, draw.random() < 0.8) for pair in draw.sample(pairs, _BATCH)]
        batch += [example(*pair, False) for pair in draw.sample(siblings, _BATCH // 2)]
        ids, is_meant, present = torch.from_numpy(np.array(batch)).unbind(2)
        given, present = torch.from_numpy(vectors)[ids], present[:, 1:].float()
        with torch.autocast("cpu", torch.bfloat16):
            odds = head(given[:, 0], given[:, 1:], present).float()
        functional.binary_cross_entropy_with_logits(odds, 0.995 * is_meant[:, 1:] + 0.001, present).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return head.eval()
