"""Sets of rows as bits. `sets` is a [sets, words] workspace, and a set is named by its place in it."""

import numpy as np
from numpy.typing import NDArray

from ..compiled import Array, routine

_ONE = np.uint64(1)
_PAIRS = np.uint64(0x5555555555555555)
_NIBBLES = np.uint64(0x3333333333333333)
_BYTES = np.uint64(0x0F0F0F0F0F0F0F0F)
_BYTE_SUM = np.uint64(0x0101010101010101)


def packed(marks: NDArray[np.bool_], words: int) -> NDArray[np.uint64]:
    """From [..., rows] to the sets of the rows that are marked, as [..., words]."""
    padding = [(0, 0)] * (marks.ndim - 1) + [(0, 64 * words - marks.shape[-1])]
    return np.packbits(np.pad(marks, padding), -1, "little").view("<u8")


@routine
def bit(row: int) -> np.uint64:
    """The row's bit within its word."""
    return _ONE << np.uint64(row & 63)


@routine
def ones(word: np.uint64) -> int:
    """The number of set bits. The compiler knows this pattern, and makes it one instruction."""
    word = word - ((word >> _ONE) & _PAIRS)
    word = (word & _NIBBLES) + ((word >> np.uint64(2)) & _NIBBLES)
    word = (word + (word >> np.uint64(4))) & _BYTES
    return np.int64((word * _BYTE_SUM) >> np.uint64(56))  # pyright: ignore[reportReturnType]


@routine
def fill(sets: Array, target: int, rows: int) -> None:
    """Make `target` the set of the first so many rows."""
    for word in range(sets.shape[1]):
        sets[target, word] = ~np.uint64(0) if word < rows >> 6 else np.uint64(0)
    if rows & 63:
        sets[target, rows >> 6] = bit(rows) - _ONE


@routine
def copy(sets: Array, target: int, source: int) -> None:
    """Make `target` equal to `source`."""
    for word in range(sets.shape[1]):
        sets[target, word] = sets[source, word]


@routine
def intersect(sets: Array, target: int, other: int) -> None:
    """Keep in `target` only the rows that `other` has too."""
    for word in range(sets.shape[1]):
        sets[target, word] &= sets[other, word]


@routine
def put_common(sets: Array, target: int, one: int, other: int) -> None:
    """Make `target` the rows that both sets have."""
    for word in range(sets.shape[1]):
        sets[target, word] = sets[one, word] & sets[other, word]


@routine
def overlap(sets: Array, one: int, other: int) -> bool:
    """Whether two sets share a row."""
    common = np.uint64(0)
    for word in range(sets.shape[1]):
        common |= sets[one, word] & sets[other, word]
    return bool(common)


@routine
def discard(sets: Array, target: int, row: int) -> None:
    """Take a row out of a set."""
    sets[target, row >> 6] &= ~bit(row)


@routine
def contains(sets: Array, target: int, row: int) -> bool:
    """Whether a set has the row."""
    return bool(sets[target, row >> 6] & bit(row))


@routine
def size(sets: Array, target: int) -> int:
    """How many rows a set has."""
    total = 0
    for word in range(sets.shape[1]):
        total += ones(sets[target, word])
    return total


@routine
def next_row(sets: Array, target: int, after: int) -> int:
    """The lowest row above `after` in the set, or -1."""
    start = after + 1
    skipped = bit(start) - _ONE
    for word in range(start >> 6, sets.shape[1]):
        left = sets[target, word] & ~skipped
        if left:
            return 64 * word + ones(~left & (left - _ONE))
        skipped = np.uint64(0)
    return -1


@routine
def write_first(sets: Array, target: int, rows: Array, count: int) -> None:
    """Write the lowest `count` rows of a set that has as many."""
    word, left = 0, sets[target, 0]
    for place in range(count):
        while not left:
            word += 1
            left = sets[target, word]
        rows[place] = 64 * word + ones(~left & (left - _ONE))
        left &= left - _ONE
