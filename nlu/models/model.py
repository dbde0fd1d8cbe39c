"""What `train` learns about a domain's language, as arrays."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Arrays: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Model:
    """Any part may be empty."""

    encoder: Arrays = field(default_factory=dict)
    intents: Arrays = field(default_factory=dict)
    dssm: Arrays = field(default_factory=dict)
    synonyms: Arrays = field(default_factory=dict)
    matcher: Arrays = field(default_factory=dict)
    extractor: Arrays = field(default_factory=dict)

    def flat(self) -> Arrays:
        return {
            f"{part}/{name}": array for part, arrays in vars(self).items() for name, array in arrays.items()
        }

    @classmethod
    def from_flat(cls, flat: Arrays) -> "Model":
        """It passes over the parts that runs of 0.4 have for a tagger and a detector of their own."""
        model = cls()
        for path, array in flat.items():
            part, _, name = path.partition("/")
            vars(model).get(part, {})[name] = array
        return model


def widened(weights: Arrays) -> Arrays:
    """Weights are stored in 16 bits and used in 32."""
    return {name: w.astype(np.float32) if w.dtype == np.float16 else w for name, w in weights.items()}


def as_array(lines: Sequence[str]) -> NDArray[np.uint8]:
    """Text in the form in which it can stand beside weights."""
    return np.frombuffer(json.dumps(list(lines)).encode(), np.uint8)


def as_lines(array: NDArray[np.uint8]) -> list[str]:
    return json.loads(array.tobytes())
