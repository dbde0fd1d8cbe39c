"""An endless stream of training examples, drawn from all sources, as the network's inputs and targets."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from rejoinder.kb.errors import InputError
from rejoinder.nlu.models.encoder import Encoder, Floats
from rejoinder.nlu.ontology.lexicon import Lexicon, Scan
from rejoinder.nlu.parser.features import Cue, Inputs, Schema
from rejoinder.nlu.parser.labels import ACTS, NOT_SLOTS, ROLES, SLOT_ACTS, Prompt
from rejoinder.nlu.text.tokens import ENGLISH

from . import corpora
from .augmentation import Augmenter, domain_of
from .businesses import Business, Message, read_business
from .composition import Composer
from .frames import filled

UNKNOWN = -100  # torch's losses pass over it
_SHARES = {"written": 53, "sgd": 26, "restaurants8k": 10, "star": 4, "nlupp": 1, "mixture": 6}
_OWN, _FRAMED, _COMPOSED, _LOOSE = 40, 11, 8, 8  # messages for each variant of a business
_MOST_PIECES = 72
_ANY, _FRAMES = (ENGLISH / "businesses" / f"{name}.txt" for name in ("any", "frames"))


class Example(NamedTuple):
    inputs: Inputs
    vectors: Floats
    tags: np.ndarray  # [words]: outside, beginning or inside a span
    questions: np.ndarray  # [words]
    acts: np.ndarray
    slot_acts: np.ndarray  # [slots]
    spans: np.ndarray  # [spans, 4]: the first and last word, the role and the slot
    span_cues: Floats


class Remembered:
    """`Encoder.sentences` for texts that recur. It starts afresh when it holds `most`."""

    def __init__(self, encoder: Encoder, most: int) -> None:
        self._encoder, self._most, self._known = encoder, most, dict[str, Floats]()

    def __call__(self, texts: Sequence[str]) -> Floats:
        known = self._known = self._known if len(self._known) < self._most else {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._encoder.sentences(new), strict=True))
        return np.array([known[text] for text in texts], np.float32).reshape(-1, self._encoder.width)


def written_businesses() -> list[Business]:
    return [
        read_business(path)
        for path in sorted((ENGLISH / "businesses").glob("*.txt"))
        if path not in (_ANY, _FRAMES)
    ]


class Examples:
    def __init__(self, data: Path, teacher: Encoder, seed: int) -> None:
        self._teacher, self.phrases, self._draw = teacher, Remembered(teacher, 400_000), Random(seed)
        self.sources = {
            "written": written_businesses(),
            "sgd": corpora.sgd(data, self.phrases),
            "restaurants8k": corpora.restaurants8k(data),
            "star": corpora.star(data),
            "nlupp": corpora.nlupp(data),
        }
        self._loose = corpora.loose_talk(data) | {"any": read_business(_ANY).messages}
        self._frames = read_business(_FRAMES)
        self._loose_shares = [{"any": 40, "question": 10, "offtopic": 6}.get(act, 0.7) for act in self._loose]
        everything = [business for source in self.sources.values() for business in source]
        self._augmenter = Augmenter(everything, self.sources["written"], self._draw)

    def __iter__(self) -> Iterator[Example]:
        draw, augmenter = self._draw, self._augmenter
        with tempfile.TemporaryDirectory() as folder:
            while True:
                name = draw.choices(list(_SHARES), list(_SHARES.values()))[0]
                source = self.sources.get(name, self.sources["written"])
                business = draw.choices(
                    source, [min(len(one.messages), 600) * (1 + one.finds) for one in source]
                )[0]
                business = augmenter.mixture(business) if name == "mixture" else business
                messages = draw.choices(business.messages, k=_OWN) if business.messages else []
                for frame in draw.choices(self._frames.messages, k=_FRAMED if messages else _OWN):
                    messages += filled(frame, self._frames, business, augmenter)
                composer = Composer(business, augmenter)
                for _ in range(_COMPOSED * {"written": 1, "mixture": 5}.get(name, 0)):
                    messages += composer.message()
                for act in draw.choices(list(self._loose), self._loose_shares, k=_LOOSE):
                    messages += augmenter.fitted(draw.choice(self._loose[act]), business)
                with suppress(InputError):  # a few variants have nothing left to search by
                    yield from self._examples(augmenter.variant(business, messages), Path(folder))

    def _examples(self, business: Business, folder: Path) -> Iterator[Example]:
        domain, names = domain_of(business, folder, self._draw)
        schema = Schema(Lexicon(domain), self._teacher, self.phrases)
        for message in business.messages:
            if (scan := schema.lexicon.scan(message.text)).tokens:
                is_asking = message.move in ("ask", "confirm")
                slot = names.get(message.topic) if is_asking else None
                asked = business.columns.get(message.topic) if is_asking else None
                task = domain.tasks[asked.task].name if asked else message.topic
                inputs = schema.inputs(scan, Prompt(message.move, slot, task))
                if self._draw.random() < 0.2:  # many columns have no topic
                    inputs.cues[:, :, [Cue.TOPIC_NOUN, Cue.LOW, Cue.HIGH]] = 0
                if len(inputs.ids) <= _MOST_PIECES:
                    yield _example(message, scan, inputs, schema, names)


def _example(message: Message, scan: Scan, inputs: Inputs, schema: Schema, names: dict[str, str]) -> Example:
    def words(start: int, stop: int) -> Sequence[int]:
        return [n for n, token in enumerate(scan.tokens, 1) if token.start < stop and start < token.end]

    def blank(part: str, size: int) -> np.ndarray:
        return np.full(size, 0 if part in message.known else UNKNOWN)

    tags, questions = (blank(part, len(scan.tokens) + 1) for part in ("marks", "questions"))
    slot_acts, spans = blank("slot acts", len(schema.places)), []
    for mark in message.marks:
        if places := words(mark.start, mark.stop):
            tags[places], tags[places[0]] = 2, 1
            slot = (
                NOT_SLOTS.index(mark.slot)
                if mark.slot in NOT_SLOTS
                else len(NOT_SLOTS) + schema.places[names[mark.slot]]
            )
            spans.append(
                (places[0], places[-1], ROLES.index(mark.role) if mark.role in ROLES else UNKNOWN, slot)
            )
    for start, stop in message.questions:
        questions[words(start, stop)] = 1
    for act, slot in message.slot_acts:
        slot_acts[schema.places[names[slot]]] = SLOT_ACTS.index(act)
    tags[0] = questions[0] = UNKNOWN
    acts = np.array([act in message.acts if act in message.known else UNKNOWN for act in ACTS], int)
    cues = schema.span_cues(scan, [(first - 1, last) for first, last, *_ in spans])
    return Example(
        inputs, schema.vectors, tags, questions, acts, slot_acts, np.array(spans, int).reshape(-1, 4), cues
    )
