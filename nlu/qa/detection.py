"""How likely a clause is to be a side question, and not talk about the task."""

from collections import defaultdict
from functools import lru_cache

from ..models.model import Arrays, as_lines
from ..ontology.lexicon import Scan, Sense
from ..parser.rules.clauses import outline
from ..text.tokens import stem
from .dual_encoder import Pooling, rarity

_LIGHT = 0.9  # a word that weighs less is on no subject
# Words that go with a question on any subject.
_ASKING = frozenset(
    map(
        stem,
        """available offer provide include allowed permitted possible exactly site onsite onboard tell wonder
        question listed option range located thanks okay ok sorry actually happen chance able problem yes
        alright fine quick hi hello hey""".split(),
    )
)


def subject_words(scan: Scan) -> set[int]:
    """The places of the words that say what a clause is about."""
    weighty = (n for n, word in enumerate(scan.words) if rarity(word) > _LIGHT and stem(word) not in _ASKING)
    return {place for place in weighty if not scan.is_thing(place, place + 1)}


def own_subject_words(scan: Scan) -> set[int]:
    """Those of them that are not the table's."""
    return subject_words(scan).difference(*(range(start, stop) for start, stop, _ in scan.mentions))


def only_asks_for_a_column(scan: Scan) -> bool:
    """Whether one column is all that a clause is about. "Is the parking free?" is about more."""
    places = defaultdict(set)
    for start, stop, entries in scan.mentions:
        for entry in (entry for entry in entries if entry.sense < Sense.UNIT):
            places[entry.slot].update(range(start, stop))
    subject = subject_words(scan)
    return any(subject <= own for own in places.values())


class Detector:
    """`weights` are those of `answer_learning`. Both methods give log odds."""

    def __init__(self, weights: Arrays, pooling: Pooling) -> None:
        self._pooling, self._by_meaning, grams = (
            pooling,
            weights["fine.meaning"].reshape(2, -1),
            as_lines(weights["grams"]),
        )
        self.everyday = frozenset(as_lines(weights["everyday"]))  # the stems of ordinary questions
        self._by_gram = {
            stage: dict(zip(grams, weights[f"{stage}.grams"].tolist(), strict=True))
            for stage in ("rough", "fine")
        }
        self._bias = {stage: float(weights[f"{stage}.bias"][0]) for stage in self._by_gram}
        self._leaning = lru_cache(maxsize=1 << 14)(
            lambda word: float(pooling.encoder.word_vector(word) @ weights["rough.meaning"])
        )

    def rough(self, scan: Scan) -> float:
        """From the words alone, in microseconds."""
        return self._by_words(scan, "rough") + sum(map(self._leaning, scan.words)) / max(1, len(scan.words))

    def fine(self, scan: Scan) -> float:
        """It runs the encoder, which takes milliseconds."""
        sentence, pooled = self._pooling.read(scan.text)
        return self._by_words(scan, "fine") + float(
            sentence @ self._by_meaning[0] + pooled @ self._by_meaning[1]
        )

    def _by_words(self, scan: Scan, stage: str) -> float:
        by_gram = self._by_gram[stage]
        return self._bias[stage] + sum(by_gram.get(gram, 0.0) for gram in dict.fromkeys(outline(scan)))
