"""Fine-tuning the network. Beside its labels, it keeps encoding phrases as the pretrained model does."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import safetensors.torch
import torch
from rejoinder.nlu.models.encoder import Encoder
from rejoinder.nlu.parser.features import PROMPT_FLAGS, WORD_FACTS
from rejoinder.nlu.parser.network import OUT_OF_SIGHT, padded
from rejoinder.nlu.text.tokens import frequencies
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from .examples import UNKNOWN, Example, Examples
from .network import WIDTH, Network

_POOL, _BATCH_PIECES, _MOST_MESSAGES = 4000, 700, 80
_PHRASES, _PHRASES_EVERY = 72, 3
_HEADS_FASTER, _WARM_UP = 7, 150


def _batch(examples: Sequence[Example]) -> dict[str, np.ndarray]:
    batch = {
        name: padded([getattr(one.inputs, name) for one in examples]) for name in examples[0].inputs._fields
    }
    for name in ("vectors", "tags", "questions", "acts", "slot_acts"):
        batch[name] = padded([getattr(one, name) for one in examples], UNKNOWN * (name != "vectors"))
    batch["facts"] = padded([one.inputs.piece_facts for one in examples])
    batch["padding"] = padded([np.zeros(len(one.tags), np.float32) for one in examples], OUT_OF_SIGHT)
    batch["owners"] = np.repeat(np.arange(len(examples)), [len(one.spans) for one in examples])
    batch["spans"], slots = np.concatenate([one.spans for one in examples]), batch["flags"].shape[1]
    cues = [np.pad(one.span_cues, ((0, 0), (0, slots - one.span_cues.shape[1]), (0, 0))) for one in examples]
    return batch | {"span_cues": np.concatenate(cues)}


class _Batches(IterableDataset):
    """Messages of much the same length go together, and so do phrases."""

    def __init__(self, examples: Examples, teacher: Encoder, phrases: Sequence[str]) -> None:
        self._examples, self._teacher, self._phrases = examples, teacher, phrases

    def __iter__(self) -> Iterator[dict[str, np.ndarray]]:
        stream, draw, phrases = iter(self._examples), Random(0), self._phrase_batches(Random(0))
        while True:
            batches: list[list[Example]] = [[]]
            for example in sorted(
                islice(stream, _POOL), key=lambda one: (len(one.inputs.ids), draw.random())
            ):
                is_full = len(batches[-1]) >= min(_BATCH_PIECES / len(example.inputs.ids), _MOST_MESSAGES)
                batches += [[]] * is_full
                batches[-1].append(example)
            for step, batch in enumerate(draw.sample(batches, len(batches))):
                yield _batch(batch) | (next(phrases) if step % _PHRASES_EVERY == 0 else {})

    def _phrase_batches(self, draw: Random) -> Iterator[dict[str, np.ndarray]]:
        before, after = self._teacher.ends
        while True:
            texts = draw.sample(self._phrases, 40 * _PHRASES)
            pairs = sorted(
                (([before, *self._teacher.pieces(t), after], t) for t in texts), key=lambda p: len(p[0])
            )
            groups = [list(group) for size, group in groupby(pairs, lambda pair: len(pair[0])) if size <= 8]
            batches = [group[n : n + _PHRASES] for group in groups for n in range(0, len(group), _PHRASES)]
            for ids, own in (zip(*batch, strict=True) for batch in draw.sample(batches, len(batches))):
                yield {"phrase_ids": np.array(ids), "phrase_vectors": self._examples.phrases(own)}


def _losses(
    network: Network, batch: dict[str, Tensor], embeddings: Tensor, bfloat16: bool
) -> dict[str, Tensor]:
    def encoded(ids: Tensor, facts: Tensor, prompt: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            pieces = functional.dropout(embeddings[ids], 0.05 * bool(prompt.any()))
            return network.transformer(pieces, facts, prompt, OUT_OF_SIGHT * (ids == 0)).float()

    def crossed(scores: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(scores.flatten(0, -2), targets.flatten(), reduction="sum") / 48

    def binary(scores: Tensor, targets: Tensor, if_unknown: float = 0.0) -> Tensor:
        weights = torch.where(targets == UNKNOWN, if_unknown, 1.0)
        return (
            functional.binary_cross_entropy_with_logits(
                scores, (targets == 1).float(), weights, reduction="sum"
            )
            / 48
        )

    states = encoded(batch["ids"], batch["facts"], batch["prompt"])
    words = states.gather(1, batch["firsts"][..., None].expand(-1, -1, WIDTH))
    flags, padding, owners, spans = (batch[name] for name in ("flags", "padding", "owners", "spans"))
    tags, acts, slot_acts, slots, cues = network.message(
        words, batch["cues"], batch["vectors"], flags, padding
    )
    losses = {
        "tags": 0.6 * crossed(tags[..., :3], batch["tags"]),
        "questions": 0.2 * binary(tags[..., 3], batch["questions"]),
        "acts": 0.7
        * binary(acts, batch["acts"], 0.05),  # an act that a corpus does not label is mostly absent
        "slot acts": 1.5 * crossed(slot_acts, batch["slot_acts"]),
    }
    if len(owners):
        given = (one[owners] for one in (words, cues, slots, flags, padding))
        roles, chosen = network.span(*given, spans[:, :2], batch["span_cues"])
        losses |= {"roles": crossed(roles, spans[:, 2]), "slots": crossed(chosen, spans[:, 3])}
    if (ids := batch.get("phrase_ids")) is not None:
        vectors = encoded(ids, torch.zeros(1, 1, WORD_FACTS), torch.zeros(1, PROMPT_FLAGS + WIDTH)).mean(1)
        losses["phrases"] = 20 * (1 - functional.cosine_similarity(vectors, batch["phrase_vectors"])).mean()
    return losses


def fine_tune(
    network: Network,
    examples: Examples,
    teacher: Encoder,
    phrases: Sequence[str],
    steps: int,
    rate: float,
    checkpoint: Path,
    bfloat16: bool,
) -> None:
    """The word embeddings stay as they are, so that words that training never saw keep their place."""
    embeddings = torch.from_numpy(teacher.embedded(np.arange(len(teacher.weights["words"]))))
    layers = [*network.transformer.layers.parameters(), *network.transformer.norm.parameters()]
    network.transformer.positions.requires_grad_(False)
    others = [
        weight
        for weight in network.parameters()
        if weight.requires_grad and all(weight is not w for w in layers)
    ]
    groups: Any = [{"params": layers, "lr": rate}, {"params": others, "lr": _HEADS_FASTER * rate}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((n + 1) / _WARM_UP, 1, 1.2 * (1 - n / steps))
    )
    vocabulary = [word for word in islice(frequencies(), 40_000) if word.isascii() and word.isalpha()]
    batches = DataLoader(
        _Batches(examples, teacher, [*phrases, *vocabulary]), None, num_workers=1, prefetch_factor=120
    )
    recent, seen, started = dict[str, list[float]](), 0, time.monotonic()
    for step, batch in enumerate(islice(batches, steps), 1):
        losses = _losses(network, batch, embeddings, bfloat16)
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        seen += len(batch["ids"])
        for name, loss in losses.items():
            recent.setdefault(name, []).append(loss.item())
        if step % 200 == 0 or step == steps:
            means = ", ".join(f"{name} {np.mean(recent.pop(name)):.3f}" for name in list(recent))
            print(f"step {step}, {seen:,} messages, {time.monotonic() - started:.0f} s: {means}", flush=True)
            safetensors.torch.save_file(network.state_dict(), checkpoint)
