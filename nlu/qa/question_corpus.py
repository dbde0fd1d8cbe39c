"""lang/en/questions.txt: questions that people put to any business."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from ...kb.domain import Domain
from ..ontology.slot_profiles import row_nouns
from ..text.tokens import ENGLISH
from .dual_encoder import Pair


class Subject(NamedTuple):
    entry: Pair
    wordings: list[str]


def read_subjects(domain: Domain, seed: int) -> list[Subject]:
    """Each wording comes plain, and again with words around it that change nothing."""
    draw, nouns = Random(seed), [f"the {noun}" for noun in all_nouns(domain)[:4] or ["place"]]
    text = re.sub(r"(?m)^#.*\n", "", (ENGLISH / "questions.txt").read_text("utf-8"))
    blocks = (block.strip().splitlines() for block in text.split("\n= ")[1:])
    parts = {name: [line.split(" | ") for line in lines if line] for name, *lines in blocks}

    def dressed(wording: str) -> Iterator[str]:
        before, after = (
            draw.choice(parts[part][0]) * (draw.random() < share)
            for part, share in (("before", 0.5), ("after", 0.7))
        )
        padded = f"{before} {wording} {after}".strip() + "?"
        for one in [wording] if wording.endswith("?") else [wording, padded]:
            yield one.replace("IT", draw.choice(nouns))

    return [
        Subject((question, answer), [one for wording in wordings for one in dressed(wording)])
        for (entry,), wordings in zip(parts["subjects"][::2], parts["subjects"][1::2], strict=True)
        for question, answer in [entry.split(" > ")]
    ]


def all_nouns(domain: Domain) -> list[str]:
    return [noun for task in domain.tasks for noun in row_nouns(domain, task)]
