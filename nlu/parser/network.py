"""The shipped network at work. tools/make_parser.py trains it, and tools/parser/network.py defines it."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ..models.encoder import Encoder, Floats, session_of
from .features import PROMPT_FLAGS, WORD_FACTS, Inputs

WEIGHTS = Path(__file__).with_name("weights")
OUT_OF_SIGHT = -1e4  # added to the attention that padding gets
_MOST_LISTS = 4096
_MOST_PADDED = 1.4  # times a message's own length


def padded(arrays: Sequence[NDArray[Any]], filler: float = 0) -> NDArray[Any]:
    found = np.full(
        (len(arrays), *map(max, zip(*(one.shape for one in arrays), strict=True))), filler, arrays[0].dtype
    )
    for own, array in zip(found, arrays, strict=True):
        own[tuple(map(slice, array.shape))] = array
    return found


class Network(Encoder):
    """Safe to call from several threads."""

    def __init__(self, folder: Path) -> None:
        super().__init__(safetensors.numpy.load_file(folder / "words.safetensors"))
        self._folder, self._sentences = folder, lru_cache(_MOST_LISTS)(self.sentences)

    def phrases(self, texts: Sequence[str]) -> Floats:
        """Remembered by the whole list, since 8-bit sums make each vector depend a little on the others."""
        return self._sentences(tuple(texts))

    def states(self, ids: NDArray[np.int64], second: int | None = None) -> Floats:
        facts, prompt = (
            np.zeros((*ids.shape, WORD_FACTS), "f"),
            np.zeros((len(ids), PROMPT_FLAGS + self.width), "f"),
        )
        return self.run("transformer", self.embedded(ids), facts, prompt, np.zeros(ids.shape, "f"))[0]

    def words(self, messages: Sequence[Inputs]) -> list[Floats]:
        """For each, [words, width]: the state of each word's first piece."""
        found: dict[int, Floats] = {}
        left = sorted(range(len(messages)), key=lambda place: len(messages[place].ids))
        while left:
            places = [n for n in left if len(messages[n].ids) <= _MOST_PADDED * len(messages[left[0]].ids)]
            batch, left = [messages[n] for n in places], left[len(places) :]
            states = self.run(
                "transformer",
                self.embedded(padded([one.ids for one in batch])),
                padded([one.piece_facts for one in batch]),
                np.array([one.prompt for one in batch]),
                padded([np.zeros(len(one.ids), "f") for one in batch], OUT_OF_SIGHT),
            )[0]
            found |= {n: own[messages[n].firsts] for n, own in zip(places, states, strict=True)}
        return [found[place] for place in range(len(messages))]

    def run(self, part: str, *inputs: NDArray[Any]) -> list[Floats]:
        return self._sessions[part].run(None, {f"input{place}": one for place, one in enumerate(inputs)})

    @cached_property
    def _sessions(self) -> dict[str, Any]:
        return {path.stem: session_of(path) for path in self._folder.glob("*.onnx")}


@cache
def shipped() -> Network:
    return Network(WEIGHTS)
