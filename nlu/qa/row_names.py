"""Rows' names in side questions. They tell which row is meant, and would only distract from what is asked."""

from functools import lru_cache
from itertools import groupby

from ..text.tokens import commonness, split, stem, tokenise

_JOINING = ("the", "and", "&", "'s", "-", "'")
_RARE = 3.6  # one word this rare can stand for a whole name


def without_name(text: str, name: str) -> str:
    """The text with "it" for the name, whole or cut short, as in "does the Mill have a garden?"."""
    if not (own := _stems(name)):
        return text
    kept, last = [], 0
    for is_name, group in groupby(tokenise(text), lambda t: stem(t.word) in own or t.word in _JOINING):
        run = list(group)
        said = [token for token in run if token.word not in _JOINING]
        first = next((place for place, token in enumerate(run) if stem(token.word) == own[0]), None)
        if not is_name or first is None or not said:
            continue
        is_marked = run[first].start > 0 and text[run[first].start].isupper()
        if len(said) >= min(2, len(own)) or is_marked or commonness(run[first].word) < _RARE:
            first -= first > 0 and run[first - 1].word == "the"
            kept, last = [*kept, text[last : run[first].start], "it"], said[-1].end
    return "".join([*kept, text[last:]])


@lru_cache(maxsize=1 << 12)
def _stems(name: str) -> list[str]:
    return [stem(word) for word in split(name) if word not in _JOINING and stem(word)]
