"""Many texts cut into words or members, as arrays. No step visits the texts one by one in Python."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_BATCH = 512


class Pieces(NamedTuple):
    names: list[str]  # distinct, in the order in which they first come
    numbers: NDArray[np.int32]  # of every text's pieces, one text after another
    sizes: NDArray[np.int32]  # [texts] how many pieces each has

    @classmethod
    def of(cls, texts: Sequence[str], cut: Callable[[str], Sequence[str]]) -> "Pieces":
        seen, numbers, sizes = defaultdict(count().__next__), [np.zeros(0, np.int32)], list[int]()
        for start in range(0, len(texts), _BATCH):
            found = list(map(cut, texts[start : start + _BATCH]))
            sizes += map(len, found)
            numbers.append(np.fromiter(map(seen.__getitem__, chain.from_iterable(found)), np.int32))
        return cls(list(seen), np.concatenate(numbers), np.array(sizes, np.int32))

    @property
    def owners(self) -> NDArray[np.int32]:
        """The text that each of `numbers` is from."""
        return np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)

    def cut(self, further: Callable[[str], Sequence[str]]) -> "Pieces":
        """Each piece replaced by its own pieces, which are worked out once however often it comes."""
        names, numbers, sizes = Pieces.of(self.names, further).take(self.numbers)
        return Pieces(names, numbers, np.bincount(self.owners, sizes, len(self.sizes)).astype(np.int32))

    def take(self, texts: NDArray[np.integer]) -> "Pieces":
        """The pieces of these texts, in this order."""
        sizes = self.sizes[texts]
        shifts = np.repeat(self.sizes.cumsum()[texts] - sizes.cumsum(), sizes)
        return Pieces(self.names, self.numbers[shifts + np.arange(len(shifts))], sizes)

    def once_each(self) -> "Pieces":
        """Without a piece's repeats within a text, and in the order of `names` there."""
        width = max(1, len(self.names))
        pairs = np.sort(self.owners.astype(np.int64) * width + self.numbers)
        owners, numbers = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)
        sizes = np.bincount(owners, minlength=len(self.sizes))
        return Pieces(self.names, numbers.astype(np.int32), sizes.astype(np.int32))


def in_groups(groups: NDArray[np.integer], total: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The order that brings each group's items together and keeps them in order, and the groups' edges."""
    keys = groups.astype(np.uint16) if total <= 1 << 16 else groups  # NumPy sorts these in linear time
    return np.argsort(keys, kind="stable"), np.append(0, np.bincount(groups, minlength=total).cumsum())


@contextmanager
def uncollected() -> Iterator[None]:
    """While millions of objects are made to last, the garbage collector would go through them many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
