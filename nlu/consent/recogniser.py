"""Finding which rules of a grammar explain a message whole, with its slips of the thumb mended."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import takewhile
from typing import TypeAlias

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..text.grammar import read_rules
from ..text.tokens import commonness, frequencies, split

Words: TypeAlias = tuple[str, ...]
Holes: TypeAlias = Mapping[str, Collection[Words]]  # the phrases that may fill each `{hole}`

_REFERENCE = re.compile(r"(<[\w.]+>|\{\w+\})")
_SILENT = re.compile("['`\u2019\u2018\ufe0f\U0001f3fb-\U0001f3ff]")  # apostrophes, and variants of an emoji
_SMILEY = re.compile(r"[:=]-?\)+|:-?D\b|<3")
_DRAWN_OUT = re.compile(r"(?<=([a-z]))\1+$")
_NO_WORD, _EVERYDAY, _CLEAR_LEAD = 3.0, 3.7, 1.0  # Zipf frequencies


def plain_words(text: str) -> Words:
    """Three full stops trail off, where one only ends a sentence."""
    return tuple(split(re.sub(r"\.{3,}", " \u22ef ", _SMILEY.sub(" 🙂 ", _SILENT.sub("", text)))))


@dataclass
class _Node:
    """A trie of a rule's templates."""

    words: dict[str, "_Node"] = field(default_factory=dict)
    references: dict[str, "_Node"] = field(default_factory=dict)
    is_end: bool = False


class Recogniser:
    def __init__(self, file: str) -> None:
        self._roots, self._vocabulary = defaultdict[str, _Node](_Node), set[str]()
        self._mended = lru_cache(maxsize=4096)(self._mend)
        for rule, templates in read_rules(file).items():
            for way in (way for ways in templates for way in ways):
                self._add(rule, way)

    def explanations(self, words: Words, rules: Sequence[str], holes: Holes) -> set[frozenset[str]]:
        """Each set of `rules` whose phrases, one after another, make up all the words."""
        own = {word for phrases in holes.values() for phrase in phrases for word in phrase}
        mended = (word if word in own else self._mended(word) for word in words)
        known = tuple(takewhile(lambda word: word in own or word in self._vocabulary, mended))
        if len(known) < len(words):
            return set()
        ends, used = _Chart(self._roots, known, holes).ends, defaultdict(set, {0: {frozenset[str]()}})
        for start in range(len(known)):
            for rule in rules if used[start] else ():
                for stop in ends(f"<{rule}>", start) - {start}:
                    used[stop] |= {earlier | {rule} for earlier in used[start]}
        return used[len(known)]

    def _add(self, rule: str, way: str) -> None:
        node = self._roots[rule]
        for place, part in enumerate(_REFERENCE.split(way)):
            if place % 2:
                node = node.references.setdefault(part, _Node())
            for word in () if place % 2 else plain_words(part):
                node = node.words.setdefault(word, _Node())
                self._vocabulary.add(word)
        node.is_end = True

    def _mend(self, word: str) -> str:
        """Only if no other word is nearly as likely: "donr" may be "done", but also "dont"."""
        if word in self._vocabulary or not word.isalpha():
            return word
        is_no_word = commonness(word) < _NO_WORD
        if (is_no_word or word[-3:] == word[-1] * 3) and _DRAWN_OUT.sub("", word) in self._vocabulary:
            return _DRAWN_OUT.sub("", word)
        if not is_no_word or len(word) < 3:
            return word
        near = process.extract(word, _everyday_words(), scorer=OSA.distance, score_cutoff=1, limit=None)
        swapped = [found for found in near if sorted(found[0]) == sorted(word)]  # the commonest slip
        best, *others = sorted((found[0] for found in swapped or near), key=commonness, reverse=True) or [
            word
        ]
        return word if others and commonness(best) - commonness(others[0]) < _CLEAR_LEAD else best


class _Chart:
    """For one message, where a rule or a hole that starts at some word can end."""

    def __init__(self, roots: Mapping[str, _Node], words: Words, holes: Holes) -> None:
        self._roots, self._words, self._holes = roots, words, holes
        self._found: dict[tuple[str, int], set[int]] = {}

    def ends(self, reference: str, start: int) -> set[int]:
        if (reference, start) not in self._found:
            self._found[reference, start] = set(self._ends(reference, start))
        return self._found[reference, start]

    def _ends(self, reference: str, start: int) -> Iterator[int]:
        name, rest = reference[1:-1], self._words[start:]
        if reference.startswith("<"):
            yield from self._walk(self._roots[name], start)
        elif name == "more":
            yield from [start] * any(map(str.isalpha, rest))
        elif name == "first":
            yield from [start] * (start == 0)
        elif name == "pause":
            yield from [start] * (not rest or not rest[0].isalpha())
        else:
            yield from (start + len(one) for one in self._holes.get(name, ()) if rest[: len(one)] == one)

    def _walk(self, node: _Node, place: int) -> Iterator[int]:
        if node.is_end:
            yield place
        if place < len(self._words) and (following := node.words.get(self._words[place])):
            yield from self._walk(following, place + 1)
        for reference, following in node.references.items():
            for stop in self.ends(reference, place):
                yield from self._walk(following, stop)


@cache
def _everyday_words() -> list[str]:
    return list(takewhile(lambda word: commonness(word) >= _EVERYDAY, frequencies()))
