"""english/questions.txt: questions that people put to any business, and talk that only sounds like them."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from ...kb.domain import Domain
from ..ontology.slot_profiles import row_nouns
from ..qa.dual_encoder import Pair
from ..text.tokens import ENGLISH


class Subject(NamedTuple):
    entry: Pair
    wordings: list[str]


class Corpus(NamedTuple):
    subjects: list[Subject]
    task_talk: list[str]


def read_corpus(domain: Domain, seed: int) -> Corpus:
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

    subjects = [
        Subject((question, answer), [one for wording in wordings for one in dressed(wording)])
        for (entry,), wordings in zip(parts["subjects"][::2], parts["subjects"][1::2], strict=True)
        for question, answer in [entry.split(" > ")]
    ]
    return Corpus(subjects, [one for line in parts["task"] for wording in line for one in dressed(wording)])


def all_nouns(domain: Domain) -> list[str]:
    return [noun for task in domain.tasks for noun in row_nouns(domain, task)]
