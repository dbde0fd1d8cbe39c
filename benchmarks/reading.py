"""Answers from documents, on a seeded sample of SQuAD 1.1 dev: with the passage given, and as a turn."""

import gzip
import json
import re
import statistics
import string
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from common import REJOINDER, output_of, parser, print_row
from rejoinder.kb.domain import BUILT_IN
from rejoinder.nlu.qa.extractive_reader import Extractor
from rejoinder.training import load


class Question(NamedTuple):
    text: str
    passage: str
    answers: list[str]


def squad(options: Namespace) -> list[Question]:
    """Every question. It also makes a run, in WORK/reading/run, whose documents are the 48 articles."""
    articles = json.loads(gzip.decompress((options.data / "squad" / "dev-v1.1.json.gz").read_bytes()))["data"]
    if not (folder := options.work / "reading").exists():
        (folder / "articles").mkdir(parents=True)
        for article in articles:
            text = "\n\n".join(" ".join(paragraph["context"].split()) for paragraph in article["paragraphs"])
            (folder / "articles" / f"{article['title']}.txt").write_text(text, "utf-8")
        table = BUILT_IN / "restaurants" / "table.csv"
        output_of(*REJOINDER, "init", folder / "bistro", "--table", table, "--documents", folder / "articles")
    if not (folder / "run").exists():
        quickly = ("--acts-only", "--policy", "rule", "--effort", 0.05)
        output_of(*REJOINDER, "train", folder / "bistro", "--out", folder / "run", *quickly)
    return [
        Question(one["question"], paragraph["context"], [answer["text"] for answer in one["answers"]])
        for article in articles
        for paragraph in article["paragraphs"]
        for one in paragraph["qas"]
    ]


def compared(text: str) -> list[str]:
    """The words of an answer as SQuAD compares them."""
    return re.sub(
        r"\b(a|an|the)\b", " ", text.lower().translate(str.maketrans("", "", string.punctuation))
    ).split()


def scores(found: str, answers: Sequence[str]) -> tuple[float, float]:
    """Exact match and F1, each against the answer that suits best."""
    said, truths = compared(found), list(map(compared, answers))
    overlaps = (2 * (Counter(said) & Counter(one)).total() / max(1, len(said) + len(one)) for one in truths)
    return float(said in truths), max(overlaps)


def report(name: str, rows: Sequence[Sequence[float]]) -> None:
    cells = (
        f"{100 * statistics.mean(column):.1f} ± {196 * statistics.stdev(column) / len(column) ** 0.5:.1f}"
        for column in zip(*rows, strict=True)
    )
    print_row(name, len(rows), *cells)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--given", type=int, default=1000, help="how many questions, with their passage")
    arguments.add_argument("--retrieved", type=int, default=300, help="how many as turns")
    options = arguments.parse_args()
    questions = squad(options)
    Random(0).shuffle(questions)  # the settings were chosen on the last 300
    run = load(options.work / "reading" / "run")
    extractor, rows = Extractor(run.language.extractor), []
    print_row("", "Questions", "Exact match", "F1", "Answered", "The sentence shown has the answer")
    for text, passage, answers in questions[: options.given]:
        extract = extractor.read(text, passage)
        rows.append(scores(passage[extract.start : extract.stop], answers))
    report("The passage is given", rows)
    rows = []
    for text, _, answers in questions[: options.retrieved]:
        notice = next((n for n in run.conversation().send(text).notices if n.kind == "answer"), None)
        is_shown = bool(notice) and any(answer in notice.value for answer in answers)
        rows.append((*scores((notice and notice.span) or "", answers), float(bool(notice)), float(is_shown)))
    report("A user's turn, among all passages", rows)


if __name__ == "__main__":
    main()
