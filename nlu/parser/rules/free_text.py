"""Details that can be any words at all: a person's name, or a note."""

import re

from ...models.encoder import Encoder
from ...ontology.lexicon import Scan
from ...ontology.slot_profiles import topics
from ...text.tokens import FUNCTION_WORDS, commonness, is_familiar, split

_AROUND_NAMES = (FUNCTION_WORDS - {"'s"}) | set(
    "'m am name name's under call put book booking use make please pls "
    "thanks thank you sure ok okay yes yeah no hi "
    "hello well um oh sorry actually just but not so then we 're its should would".split()
)
_INTRODUCTION = re.compile(r"(\bname( is| 's| of| :)?|\bunder|'m|\bam|call me|this is|it 's|\bfor)$")


def whole_name(scan: Scan, start: int, stop: int) -> tuple[int, int]:
    """The run of words around a span that can be one name, since the tagger may mark only part of it."""

    def belongs(place: int) -> bool:
        word, at, end = scan.tokens[place]
        if word in ("'", "-", "."):  # O'Brien, Jean-Luc, Dr. Hill
            is_inside = 0 < place < len(scan.tokens) - 1 and scan.tokens[place - 1].end == at
            return is_inside and (scan.tokens[place + 1].start == end or len(scan.words[place - 1]) < 3)
        if scan.text[at].isupper() and (place or word in ("will", "may") or not is_familiar(word)):
            return word not in _AROUND_NAMES
        is_known = any(mention.start <= place < mention.stop for mention in scan.mentions)
        return word.isalpha() and not (is_familiar(scan.words[place]) or is_known)

    while start and belongs(start - 1):
        start -= 1
    while stop < len(scan.tokens) and belongs(stop):
        stop += 1
    return start, stop


def is_introduced(scan: Scan, start: int) -> bool:
    return bool(_INTRODUCTION.search(" ".join(scan.words[:start])))


def could_be_a_name(text: str, encoder: Encoder | None) -> bool:
    """Capitals make a name. Without them it takes an uncommon word, or one that is used as a name."""
    words = [word for word in split(text) if word[0].isalnum()]
    if not 0 < len(words) <= 6 or any(word[0].isdigit() for word in words):
        return False
    if text.istitle() or not text.isascii():
        return True
    if any(
        re.search("[^aeiouy]{5}", word) and not commonness(word) for word in words
    ) or not _AROUND_NAMES.isdisjoint(words[1:]):
        return False
    if not encoder or any(commonness(word) < 3.5 for word in words):
        return True
    usual = encoder.phrase_vector(
        [word for word in split(" ".join(topics()["guest"].samples)) if word.isalpha()]
    )
    return max(float(encoder.word_vector(word) @ usual) for word in words) > 0.25
