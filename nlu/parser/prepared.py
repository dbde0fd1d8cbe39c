"""A text that is ready for the network, so that a server can put many users' through it at once."""

from collections.abc import Sequence

from ...agent.acts import UserAct
from ..ontology.lexicon import Scan
from .features import Inputs
from .labels import Prompt
from .network import shipped
from .tagger import Tagger, Tagging


class Prepared(str):
    """It is still the text, so it passes through all that lies between the server and the parser."""

    prompt: Prompt
    formulas: Sequence[UserAct]
    references: Sequence[str]
    scans: Sequence[Scan]  # one for each part of a long text
    inputs: Sequence[Inputs]
    tagger: Tagger
    taggings: Sequence[Tagging]  # once it is tagged


def tag_together(texts: Sequence[Prepared]) -> None:
    states = iter(shipped().words([inputs for text in texts for inputs in text.inputs]))
    for text in texts:
        text.taggings = [
            text.tagger.tag(*part, next(states)) for part in zip(text.scans, text.inputs, strict=True)
        ]
