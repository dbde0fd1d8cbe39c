"""What the network makes of a message: spans with their roles and slots, side questions, and acts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...agent.acts import Entity
from ..models.encoder import Floats, best_path, softmax, unit
from ..ontology.lexicon import Lexicon, Scan, Sense
from ..text.tokens import commonness
from .features import Inputs, Schema
from .labels import ACTS, NOT_SLOTS, ROLES, SLOT_ACTS, Prompt
from .network import shipped

POSSIBLE = 0.005  # a slot with less of a chance is not worth trying
_OUTSIDE, _BEGINS, _INSIDE = range(3)
_TRANSITIONS = np.array([[0, 0, -3], [0, 0, 0], [0, 0, 0], [0, 0, -3]], np.float32)  # the last is the start
_BENEFIT = 2.0  # of the doubt, in log odds, for a column's value: a dropped wish costs more than a stray one
_RARE = 3.3  # on the Zipf scale
_SWITCH = 3.0  # the log odds against a side question starting or ending inside a clause
_MOST_SPANS, _MOST_LESSONS = 24, 500
_LIKE_A_LESSON, _LESSON_ODDS = 0.8, 12.0


class Span(NamedTuple):
    start: int  # in words
    stop: int
    role: str
    certainty: float  # of its words and its role
    slots: dict[str, float]  # the likeliest first; any of NOT_SLOTS may be among them

    @property
    def slot(self) -> str:
        return next(iter(self.slots))


class Tagging(NamedTuple):
    spans: list[Span]
    questions: list[tuple[int, int]]
    acts: dict[str, float]
    slot_acts: list[tuple[str, str, float]]  # each with its slot and its chance
    inside: Floats  # for each word, the chance that it is in a span


class Tagger:
    def __init__(self, lexicon: Lexicon, examples: Iterable[tuple[str, Sequence[Entity]]] = ()) -> None:
        """Of the owner's `examples`, it remembers the words that it would have got wrong."""
        self._network = shipped()
        self.schema = Schema(lexicon, self._network, self._network.phrases)
        self._names = [*NOT_SLOTS, *self.schema.places]
        self._lessons, self._taught = np.zeros((0, self._network.width), np.float32), np.zeros((0, 2), int)
        if lessons := [
            one
            for _, pair in zip(range(_MOST_LESSONS), examples, strict=False)
            for one in self._missed(*pair)
        ]:
            self._lessons, self._taught = (np.array(part) for part in zip(*lessons, strict=True))

    def tag(self, scan: Scan, inputs: Inputs, states: Floats) -> Tagging:
        """`states` are the network's for the words of the inputs."""
        run, words, flags = self._network.run, states[None], inputs.flags[None]
        padding = np.zeros(words.shape[:2], np.float32)
        scores, acts, slot_acts, slots, cues = run(
            "message", words, inputs.cues[None], self.schema.vectors[None], flags, padding
        )
        tags, taught = scores[0, 1:, :3], np.zeros((len(scan.words), len(self._names)), np.float32)
        tags[:, _OUTSIDE] -= _BENEFIT * self._listed(scan, acts[0, ACTS.index("cancel")] > 0)
        if len(self._lessons):
            likeness = unit(words[0, 1:]) @ self._lessons.T
            for place in np.flatnonzero(likeness.max(1) > _LIKE_A_LESSON):
                tag, slot = self._taught[likeness[place].argmax()]
                tags[place, tag], taught[place, slot] = tags[place].max() + 4, _LESSON_ODDS
        chances, spans = softmax(tags), []
        for start, stop in _spans(best_path(np.log(chances + 1e-9), _TRANSITIONS))[:_MOST_SPANS]:
            own = self.schema.span_cues(scan, [(start, stop)])
            roles, chosen = run(
                "span", words, cues, slots, flags, padding, np.array([[start + 1, stop]]), own
            )
            roles, chosen = softmax(roles[0]), softmax(chosen[0] + taught[start])
            likeliest = {self._names[place]: float(chosen[place]) for place in np.argsort(-chosen)[:4]}
            certainty = float(roles.max() * (1 - chances[start:stop, _OUTSIDE].min()))
            spans.append(Span(start, stop, ROLES[roles.argmax()], certainty, likeliest))
        about_slots = zip(self.schema.places, softmax(slot_acts[0]), strict=True)
        return Tagging(
            spans,
            _questions(scores[0, 1:, 3], scan),
            dict(zip(ACTS, expit(acts[0]).tolist(), strict=True)),
            [(SLOT_ACTS[own.argmax()], name, float(own.max())) for name, own in about_slots if own.argmax()],
            1 - chances[:, _OUTSIDE],
        )

    def _listed(self, scan: Scan, is_cancelling: bool) -> Floats:
        """For each word, whether it is in a value of the table. A row's name counts double if it is rare.

        In a cancellation all names count alike, or the rarer would outweigh the one that is to go.
        """
        found, profiles = np.zeros(len(scan.words), np.float32), self.schema.lexicon.profiles
        for start, stop, entries in scan.mentions:
            for profile in (profiles[entry.slot] for entry in entries if entry.sense <= Sense.SYNONYM):
                is_rare = min(map(commonness, scan.words[start:stop])) < _RARE
                is_a_name = profile.topic.name == "name" and not is_cancelling
                weight = 2 * is_rare if is_a_name else not profile.is_detail
                found[start:stop] = np.maximum(found[start:stop], weight)
        return found

    def _missed(self, text: str, entities: Sequence[Entity]) -> Iterator[tuple[Floats, tuple[int, int]]]:
        scan = self.schema.lexicon.scan(text).windows()[0]
        (states,) = self._network.words([inputs := self.schema.inputs(scan, Prompt())])
        found = {(span.start, span.stop, span.slot) for span in self.tag(scan, inputs, states).spans}
        words = unit(states[1:])
        for entity in entities:
            places = [n for n, t in enumerate(scan.tokens) if t.start < entity.end and entity.start < t.end]
            if places and (places[0], places[-1] + 1, entity.entity) not in found:
                slot = self._names.index(entity.entity, len(NOT_SLOTS))
                yield from ((words[n], (_INSIDE if n > places[0] else _BEGINS, slot)) for n in places)


def _spans(tags: Sequence[int]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for place, tag in enumerate(tags):
        if tag != _OUTSIDE:
            goes_on = tag == _INSIDE and spans and spans[-1][1] == place
            spans.append((spans.pop()[0] if goes_on else place, place + 1))
    return spans


def _questions(odds: Floats, scan: Scan) -> list[tuple[int, int]]:
    """The runs of words that are side questions."""
    if odds.max() < 0:
        return []
    found: list[tuple[int, int]] = []
    switching = _SWITCH * np.array([[0, -1], [-1, 0], [0, 0]], np.float32)
    ends = [place + 1 for place, word in enumerate(scan.words[:-1]) if word in ",.?!;"]
    for start, stop in pairwise([0, *ends, len(odds)]):
        path = best_path(odds[start:stop, None].clip(-_SWITCH, _SWITCH) * np.arange(2, dtype="f"), switching)
        for place in (place for place, is_inside in enumerate(path, start) if is_inside):
            found.append((found.pop()[0] if found and found[-1][1] == place else place, place + 1))
    return found
