"""Training the DSSM on a table's values and garbled copies of them. Importing this imports torch."""

from collections.abc import Iterable, Iterator
from random import Random

import torch
from torch.nn import functional

from ..models.dssm import FILTERS, OUTPUTS, TRIGRAMS, tower, trigram_ids
from ..models.model import Arrays
from ..nlg.typing_style import mistype
from ..ontology.slot_profiles import Profile
from .descent import descend, exported, matrix

_SHARPNESS, _BATCH = 10, 128


def learn_dssm(columns: Iterable[Profile], effort: float, seed: int) -> Arrays:
    """No weights if there is no text to search by."""
    texts = (
        column.values for column in columns if column.is_searchable and column.slot.type in ("text", "list")
    )
    if not (values := sorted({value for text in texts for value in text})):
        return {}
    draw, steps = Random(seed), 1 + round(effort * min(400, 100 + len(values) / 10))
    shapes = {"left": (FILTERS, FILTERS), "right": (FILTERS, FILTERS), "semantic": (FILTERS, OUTPUTS)}
    weights = torch.nn.ParameterDict(
        {name: matrix(*shape) * (0.1 if name != "semantic" else 1) for name, shape in shapes.items()}
    )
    weights["trigrams"] = torch.randn(TRIGRAMS, FILTERS) * 0.1 * (torch.arange(TRIGRAMS) > 0)[:, None]

    def losses() -> Iterator[torch.Tensor]:
        for _ in range(steps):
            chosen = draw.sample(values, min(_BATCH, len(values)))
            ids, exists = map(
                torch.from_numpy, trigram_ids([*(garbled(value, draw) for value in chosen), *chosen])
            )
            words = functional.embedding_bag(
                ids.flatten(0, 1), weights["trigrams"], mode="sum", padding_idx=0
            )
            mentions, targets = tower(words.view(*ids.shape[:2], -1), exists, weights, torch).chunk(2)
            yield functional.cross_entropy(_SHARPNESS * mentions @ targets.T, torch.arange(len(chosen)))

    for _ in descend(weights, losses(), steps, 1e-2):
        pass
    return exported(weights)


def garbled(value: str, draw: Random) -> str:
    """A value with typos, another ending or a word missing."""
    words = value.split() or [value]
    if len(words) > 2 and draw.random() < 0.4:
        del words[draw.randrange(len(words))]
    for _ in range(draw.choice((1, 1, 2, 3))):
        place = draw.randrange(len(words))
        is_typo = len(words[place]) > 3 and draw.random() < 0.8
        words[place] = mistype(words[place], draw) if is_typo else words[place] + draw.choice(("s", "ly", ""))
    return " ".join(words)
