"""Counting a party that is given in parts, as in "me and two friends" and "4 plus my mother"."""

import re

from ...text.quantities import in_digits
from ...text.tokens import stem

_COMPANIONS = """
    adult baby toddler infant kid child children son daughter wife husband partner mother father mum mom dad
    parent brother sister friend mate buddy colleague coworker client student teen teenager senior boy girl
    lady guy man men woman women folk relative other grandparent girlfriend boyfriend boss head body cover
"""
_STEMS = frozenset(map(stem, _COMPANIONS.split()))
_PARTY_FRAME = re.compile(r"\b(for|make (it|that))$")
_AFTER_A_PARTY = frozenset(
    ", . ! ? at between on in from by please instead then tonight today tomorrow".split()
)
LARGEST_PARTY = 12  # that no unit need follow


def is_companion(word: str) -> bool:
    return stem(word) in _STEMS


def may_be_a_party(words: list[str], place: int) -> bool:
    """Whether the word here is a small number in the frame of "for two", "make it 3" or "2 plus a baby"."""
    digits = in_digits((words[place],))
    if not (digits.isdecimal() and 0 < float(digits) <= LARGEST_PARTY):
        return False
    before, after = " ".join(words[max(0, place - 2) : place]), "".join(words[place + 1 : place + 2])
    is_framed = _PARTY_FRAME.search(before) and (not after or after in _AFTER_A_PARTY)
    return bool(is_framed or others_beside(words, place, place + 1))


def others_beside(words: list[str], start: int, stop: int) -> int:
    """How many people the words around a count add to it."""
    before, after = " ".join(words[max(0, start - 2) : start]), in_digits(tuple(words[stop : stop + 5]))
    count = bool(
        re.fullmatch(r"(me|myself) (plus|\+)" if not after else r"(me|myself) (and|plus|\+)", before)
    )
    if added := re.match(r"(?:[a-z]+ )?(?:plus|\+) (\d\d?|an?|my|our|me|myself)\b ?(\w*)", after):
        is_one = added[1] in ("me", "myself") or (is_companion(added[2]) and not added[2].endswith("s"))
        is_people = not added[2] or is_companion(added[2]) or added[2] == "more"
        return count + (int(added[1]) * is_people if added[1].isdigit() else is_one)
    return count
