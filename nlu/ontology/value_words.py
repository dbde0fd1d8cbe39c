"""The words of a table's values, as arrays, so that a million names are indexed in seconds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, count

import numpy as np
from numpy.typing import NDArray

from ...kb.tables.pieces import Pieces, in_groups, uncollected
from ..text.tokens import split, stem


class ValueWords(Mapping[str, dict[str, Sequence[int]]]):
    """For each stem, the places of the values that have it, by slot."""

    @uncollected()
    def __init__(self, values: Mapping[str, Sequence[str]]) -> None:
        self._slots, self._starts = list(values), [0, *accumulate(map(len, values.values()))]
        tokens = Pieces.of(list(chain.from_iterable(values.values())), str.split).cut(_tokens)
        stems = tokens.cut(lambda word: [one] if (one := stem(word)) else [])
        self.spellings = list(filter(str.isalpha, tokens.names))
        self._holders = _Holders(stems.once_each(), np.arange(len(stems.sizes)))
        is_followed = np.diff(stems.owners) == 0
        pairs = stems.numbers[:-1].astype(np.int64) << 32 | stems.numbers[1:]
        self._pairs = np.sort(pairs[is_followed]).data
        self.openings: set[str] = set()  # the keys of values' first stems, first two, and so on
        keys, (two, as_one) = self._keys(stems), _written_as_one(tokens)
        owners = np.append(np.arange(len(keys)), two)
        order = np.argsort(owners, kind="stable")
        self._named = _Holders(
            Pieces.of(np.append(keys, as_one)[order].tolist(), _unless_empty), owners[order]
        )
        self.keys_of_values = self._named.numbers.keys()

    def __getitem__(self, one: str) -> dict[str, Sequence[int]]:
        places, found = self._holders[one], {}
        while len(places):
            number = bisect_right(self._starts, places[0]) - 1
            stop, start = bisect_left(places, self._starts[number + 1]), self._starts[number]
            found[self._slots[number]] = np.subtract(places[:stop], start).data if start else places[:stop]
            places = places[stop:]
        return found

    def __contains__(self, one: object) -> bool:
        return one in self._holders.numbers

    def __iter__(self) -> Iterator[str]:
        return iter(self._holders.numbers)

    def __len__(self) -> int:
        return len(self._holders.numbers)

    def with_key(self, key: str) -> Iterator[tuple[str, int]]:
        """The slot and place of each value that is this phrase."""
        for place in self._named[key] if key in self.keys_of_values else ():
            number = bisect_right(self._starts, place) - 1
            yield self._slots[number], place - self._starts[number]

    def are_neighbours(self, first: str, second: str) -> bool:
        """Whether two stems follow each other in some value."""
        numbers = self._holders.numbers
        if first not in numbers or second not in numbers:
            return False
        place = bisect_left(self._pairs, pair := numbers[first] << 32 | numbers[second])
        return place < len(self._pairs) and self._pairs[place] == pair

    def _keys(self, stems: Pieces) -> NDArray[np.object_]:
        """Each value's stems joined. It adds to `openings` on the way."""
        names, starts = np.array(stems.names, object), stems.sizes.cumsum() - stems.sizes
        keys, longer = np.full(len(starts), "", object), np.arange(len(starts))
        for depth in range(stems.sizes.max(initial=0)):
            longer = longer[stems.sizes[longer] > depth]
            self.openings.update(keys[longer].tolist())
            keys[longer] += names[stems.numbers[starts[longer] + depth]]
        return keys


class _Holders:
    """For each piece, the values that have it, in order."""

    def __init__(self, pieces: Pieces, values: NDArray[np.intp]) -> None:
        self.numbers = dict(zip(pieces.names, count()))
        order, edges = in_groups(pieces.numbers, len(pieces.names))
        self._places, self._edges = (
            values[pieces.owners[order]].astype(np.int32).data,
            edges.data,
        )

    def __getitem__(self, piece: str) -> memoryview:
        number = self.numbers[piece]
        return self._places[self._edges[number] : self._edges[number + 1]]


def in_all(lists: Sequence[Sequence[int]]) -> Sequence[int]:
    """The places that these ascending lists share."""
    shared, *others = map(np.asarray, sorted(lists, key=len))
    for other in others:
        shared = shared[other.take(other.searchsorted(shared), mode="clip") == shared]
    return shared.data


def _tokens(chunk: str) -> list[str]:
    """No token holds a space, so each distinct stretch between spaces is split just once."""
    return [chunk.lower()] if chunk.isascii() and (chunk.isalpha() or chunk.isdigit()) else split(chunk)


def _unless_empty(key: str) -> tuple[str, ...]:
    return (key,) if key else ()


def _written_as_one(tokens: Pieces) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
    """The values of two words, and their keys when typed with no space between."""
    two = np.flatnonzero(tokens.sizes == 2)
    pairs = np.array(tokens.names, object)[tokens.take(two).numbers].reshape(-1, 2)
    is_word = np.fromiter(map(str.isalpha, pairs[:, 0]), bool, len(two))
    return two[is_word], np.array(list(map(stem, pairs[is_word, 0] + pairs[is_word, 1])), object)
