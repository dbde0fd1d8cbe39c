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
_MOST_LISTS = 4096


class Network(Encoder):
    """Safe to call from several threads."""

    def __init__(self, folder: Path) -> None:
        super().__init__(safetensors.numpy.load_file(folder / "words.safetensors"))
        self._folder, self._sentences = folder, lru_cache(_MOST_LISTS)(self.sentences)

    def phrases(self, texts: Sequence[str]) -> Floats:
        """Remembered by the whole list, since 8-bit sums make each vector depend a little on the others."""
        return self._sentences(tuple(texts))

    def states(self, ids: NDArray[np.int64], second: int | None = None) -> Floats:
        facts, prompt = np.zeros((1, 1, WORD_FACTS), "f"), np.zeros((1, PROMPT_FLAGS + self.width), "f")
        return self.run("transformer", self.embedded(ids), facts, prompt)[0]

    def words(self, inputs: Inputs) -> Floats:
        """[words, width]: the state of each word's first piece."""
        given = self.embedded(inputs.ids), inputs.piece_facts, inputs.prompt
        return self.run("transformer", *(one[None] for one in given))[0][0, inputs.firsts]

    def run(self, part: str, *inputs: NDArray[Any]) -> list[Floats]:
        return self._sessions[part].run(None, {f"input{place}": one for place, one in enumerate(inputs)})

    @cached_property
    def _sessions(self) -> dict[str, Any]:
        return {path.stem: session_of(path) for path in self._folder.glob("*.onnx")}


@cache
def shipped() -> Network:
    return Network(WEIGHTS)
