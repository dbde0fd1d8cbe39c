"""Naming the parts of a search that the parser made nothing of, so that no wish is dropped in silence."""

from collections.abc import Sequence
from itertools import groupby

from ...agent import acts as a
from ..ontology.lexicon import Scan
from ..text.tokens import FUNCTION_WORDS, commonness, is_familiar
from .rules.parties import is_companion
from .span_acts import Heard
from .tagger import Tagged

_MOST_NAMED = 2
_TELLING, _QUALIFYING = 4.7, 5.8  # a word is rarer than these on the Zipf scale


def unused_parts(scan: Scan, spans: Sequence[Tagged], found: Sequence[Heard]) -> list[a.Unsearchable]:
    """Runs of telling words outside every span, with a word that completes them, as in "gluten free"."""
    read = {place for one in (*spans, *found) for place in range(one.start, one.stop)}
    units = {place + 1 for place in read if scan.words[place].isdigit()}  # as in "4 ppl"
    known = read | units | {place for one in scan.mentions for place in range(one.start, one.stop)}

    def is_rarer(place: int, than: float) -> bool:
        word = scan.words[place]
        return word.isalpha() and word not in FUNCTION_WORDS and commonness(word) < than

    def is_telling(place: int) -> bool:
        word = scan.words[place]
        is_english = commonness(word) > 0 and len(word) > 2 and is_rarer(place, _TELLING)
        return place not in known and is_english and not (is_familiar(word) or is_companion(word))

    parts = []
    for places in (list(run) for telling, run in groupby(range(len(scan.words)), is_telling) if telling):
        stop = places[-1] + 1
        stop += stop < len(scan.words) and stop not in read and is_rarer(stop, _QUALIFYING)
        parts.append(a.Unsearchable(scan.quote(places[0], stop)))
    return parts[:_MOST_NAMED]
