"""Rows' names in side questions. They tell which row is meant, and would only distract from what is asked."""

from collections.abc import Container
from functools import lru_cache
from itertools import groupby, pairwise

from ...agent.acts import AgentAct
from ...agent.stages.non_task_acts import listed_rows
from ...kb.tables.values import spell
from ..ontology.lexicon import Lexicon, Scan, Sense
from ..text.quantities import read_place
from ..text.tokens import FUNCTION_WORDS, commonness, split, stem, tokenise

_JOINING = ("the", "and", "&", "'s", "-", "'")
_LONGEST = 8  # tokens of a name that is cut short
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


def named_row(scan: Scan, lexicon: Lexicon, everyday: Container[str]) -> tuple[str, int, int] | None:
    """The row that a text names, with the tokens that do so.

    A large table has a row called after almost anything, so the stems in `everyday` need a capital.
    """
    found = []
    for slot in (name for name, profile in lexicon.profiles.items() if profile.topic.name == "name"):
        found += [
            (True, entry.value, start, stop)
            for start, stop, entries in scan.mentions
            for entry in entries
            if entry.slot == slot and entry.sense == Sense.VALUE
        ]
        is_part = [slot in lexicon.holders.get(stem(word), ()) for word in scan.words]
        for start in (n for n, word in enumerate(scan.words) if is_part[n] and word not in FUNCTION_WORDS):
            for stop in range(start + 1, min(len(is_part), start + _LONGEST) + 1):
                if not (is_part[stop - 1] and (places := lexicon.values_with(scan.words[start:stop], slot))):
                    break
                value = lexicon.profiles[slot].values[places[0]]
                if len(places) == 1 and _stems(value)[:1] == [stem(scan.words[start])]:
                    found.append((False, value, start, stop))

    def is_meant(is_whole: bool, start: int, stop: int) -> bool:
        words = [word for word in scan.words[start:stop] if word not in FUNCTION_WORDS]
        has_capital = any(t.start > 0 and scan.text[t.start].isupper() for t in scan.tokens[start:stop])
        odd = [word for word in words if stem(word) not in everyday]
        if is_whole or len(words) > 1:
            return bool(odd) or (has_capital and bool(words))
        return bool(odd) and (has_capital or commonness(odd[0]) < _RARE)

    meant = [
        (stop - start, *one) for one in found for start, stop in [one[2:]] if is_meant(one[0], start, stop)
    ]
    return max(meant)[2:] if meant else None


def listed_row(scan: Scan, lexicon: Lexicon, move: AgentAct | None) -> tuple[str, int, int] | None:
    """The same for "the second one" or "number 2", after a list."""
    rows = listed_rows([move]) if move else ()
    for start, pair in enumerate(pairwise(scan.words) if rows else ()):
        is_pointing = pair[0] == "number" or pair[1] == "one" or scan.is_thing(start + 1, start + 2)
        place = is_pointing and read_place([pair[pair[0] == "number"]], len(rows))
        if place and place <= len(rows):
            name = rows[place - 1].get(lexicon.domain.tasks_in(rows[place - 1])[0].name_column)
            return None if name is None else (spell(name), start, start + 2)
    return None
