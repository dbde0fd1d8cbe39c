"""Side questions from an FAQ: detection, selection and declining on DSTC9, and Recall@k on the Ubuntu corpus.

DSTC9's turns alternate between a half for development and a half for reporting. Nothing trains on its labels.
"""

import csv
import json
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from common import REJOINDER, output_of, parser, print_row
from rejoinder.agent import State
from rejoinder.agent import acts as a
from rejoinder.kb.faq import Entry, name_key, writings_of
from rejoinder.nlu.models.encoder import Encoded, Encoder
from rejoinder.nlu.qa.answers import THRESHOLD, Faq, entry_pairs
from rejoinder.nlu.qa.bm25 import Keywords, stems
from rejoinder.nlu.qa.dual_encoder import DualEncoder, Pooling, unit
from rejoinder.nlu.qa.question_corpus import read_subjects
from rejoinder.nlu.qa.row_names import without_name
from rejoinder.nlu.training.answer_training import fine_tune, usual_words
from rejoinder.training import Run, load
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

Scorer = Callable[[str], np.ndarray]  # from a question to each candidate's score
_FOLDS = 3
_TAXIS = "car,colour\n" + "".join(
    f"{car},{colour}\n" for car in ("Ford", "Skoda") for colour in ("red", "white")
)


class Turn(NamedTuple):
    text: str
    domain: str
    entry: Entry | None  # that answers it, if it is a side question


class Remembering(Encoder):
    """The variants of the dual encoder read the same texts."""

    def __init__(self, weights: dict) -> None:
        super().__init__(weights)
        self._known: dict[str, Encoded] = {}

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known.update(zip(new, super().encode(new), strict=True))
        return [self._known[text] for text in texts]


def dstc9(options: Namespace) -> tuple[dict[str, Run], list[Turn]]:
    """A bot for each of the four domains. The labels give a task turn no domain, so it goes to any."""
    folder, draw = options.data / "dstc9", Random(0)
    entries = {
        (domain, entity, number): Entry(doc["title"].strip(), doc["body"].strip(), row["name"] or "")
        for domain, rows in json.loads((folder / "knowledge.json").read_bytes()).items()
        for entity, row in rows.items()
        for number, doc in row["docs"].items()
    }
    runs = {
        domain: bot(options, domain, [entry for key, entry in entries.items() if key[0] == domain])
        for domain in dict.fromkeys(key[0] for key in entries)
    }
    lines, turns = (folder / "val" / "last_user_turn.tsv").read_text("utf-8").splitlines(), []
    for line, label in zip(lines, json.loads((folder / "val" / "labels.json").read_bytes()), strict=True):
        key = (
            tuple(map(str, label["knowledge"][0].values())) if label["target"] else (draw.choice(list(runs)),)
        )
        turns.append(Turn(line.partition("\t")[2], key[0], entries.get(key)))
    return runs, turns[options.half == "report" :: 2]


def bot(options: Namespace, name: str, entries: Sequence[Entry]) -> Run:
    folder = options.work / f"questions-{name}"
    if not (folder / "run").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_faq(folder / "faq.csv", entries)
        if not (table := options.data / "multiwoz" / f"{name}_db.json").exists():
            (table := folder / "taxis.csv").write_text(_TAXIS)
        if not (folder / name).exists():
            output_of(*REJOINDER, "init", folder / name, "--table", table, "--faq", folder / "faq.csv")
        quickly = ("--acts-only", "--policy", "rule", "--effort", 0.05)
        output_of(*REJOINDER, "train", folder / name, "--out", folder / "run", *quickly)
    return load(folder / "run")


def write_faq(path: Path, entries: Sequence[Entry]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([Entry._fields, *entries])


def on_offer(run: Run, name: str) -> State:
    """A conversation in which the row with this name, or else any row, has just been offered."""
    column = run.domain.task.name_column
    names = [
        one for one in run.domain.rows.columns[column].spellings if name and name_key(one) == name_key(name)
    ]
    state, _ = run.agent.turn(
        run.agent.start(), [*(a.Inform(column, one, button=True) for one in names), a.Browse()]
    )
    return run.agent.turn(state, [a.Pick(1)])[0]


def whole_turns(runs: dict[str, Run], turns: Sequence[Turn]) -> None:
    """Each text goes to the agent as a user's would, with the row that it is about on offer."""
    offered, outcomes = cache(lambda domain, name: on_offer(runs[domain], name)), []
    for text, domain, entry in turns:
        state, reply = runs[domain].agent.turn(before := offered(domain, entry.about if entry else ""), text)
        said = [notice.value for notice in reply.notices if notice.kind == "answer"]
        outcomes.append(
            (
                bool(entry),
                any(isinstance(act, a.Ask) for act in reply.heard),
                bool(said),
                bool(entry and entry.answer in said),
                any(isinstance(act, a.Answer) for act in reply.acts),
                state.constraints != before.constraints,
            )
        )
    is_side, is_asked, is_answered, is_right, is_from_table, is_changed = np.array(outcomes).T
    hits = (is_side & is_asked).sum()
    print_row("Turns", len(turns), "side questions", is_side.sum())
    print_row(
        "Detection: precision, recall, F1",
        *shares(hits / is_asked.sum(), hits / is_side.sum(), 2 * hits / (is_asked.sum() + is_side.sum())),
    )
    outcome = (is_right, is_answered & ~is_right, is_from_table & ~is_answered, is_changed)
    print_row(
        "Side questions: right entry, another, a column, a wish changed",
        *shares(*(one[is_side].mean() for one in outcome)),
    )
    print_row("Task turns that got an entry", *shares(is_answered[~is_side].mean()))


def shares(*values: float) -> list[str]:
    return [f"{value:.3f}" for value in values]


def baselines(texts: Sequence[str], encoder: Encoder) -> Iterator[tuple[str, Scorer]]:
    def telling(text: str) -> str:
        return " ".join(word for word in text.lower().split() if word.strip("?,.") not in ENGLISH_STOP_WORDS)

    for name, settings in (
        ("stems", {"analyzer": stems}),
        ("letters", {"analyzer": "char_wb", "ngram_range": (3, 5)}),
    ):
        counter = TfidfVectorizer(sublinear_tf=True, **settings)
        vectors = counter.fit_transform(map(telling, texts))
        yield (
            f"TF-IDF, {name}",
            lambda q, c=counter, v=vectors: (v @ c.transform([telling(q)]).T).toarray()[:, 0],
        )
    keywords, sentences = Keywords(list(map(telling, texts))), encoder.sentences(texts)
    yield "TF-IDF, BM25", lambda question: keywords.scores(telling(question))
    yield "The pretrained encoder", lambda question: sentences @ encoder.sentences([question])[0]


def selection(run: Run, turns: Sequence[Turn], encoder: Encoder) -> Iterator[tuple[str, tuple[bool, ...]]]:
    """For each method and question: is the right entry first, is it given, and is none given once it is gone?

    For the last, the dual encoder is fine-tuned without a third of the entries, the right one among them.
    """
    entries = writings_of(run.domain).entries
    pairs, places = entry_pairs(entries), {entry: place for place, entry in enumerate(entries)}
    asked = [(without_name(t.text, t.entry.about), t.entry.about, places[t.entry]) for t in turns if t.entry]
    subjects, pooling = (
        read_subjects(run.domain, 0),
        Pooling(encoder, usual_words(run.domain, set(pairs))),
    )

    def fitted(own: Sequence[Entry], shipped: bool) -> tuple[DualEncoder, Faq]:
        matcher = DualEncoder(run.language.matcher | fine_tune(own, subjects * shipped, pooling, 0), encoder)
        return matcher, Faq(entries, matcher)

    def choice(fit: tuple[DualEncoder, Faq], text: str, about: str, removed: int = -1) -> tuple[int, bool]:
        (matcher, faq), scope = fit, fit[1].scopes.of([about])
        scores = faq.scores(matcher.asking(pooling.read(text)[1]))
        found = faq.choose(np.where(np.arange(len(scores)) == removed, -1, scores), scope[scope != removed])
        return found.place, found.confidence > THRESHOLD

    for name, is_tuned, shipped in (
        ("Dual encoder, without the shipped questions", True, False),
        ("Dual encoder, without the owner's pairs", False, True),
        ("Dual encoder", True, True),
    ):
        whole = fitted(entries * is_tuned, shipped)
        folds = [
            fitted([e for n, e in enumerate(entries) if n % _FOLDS != fold], shipped) if is_tuned else whole
            for fold in range(_FOLDS)
        ]
        for text, about, right in asked:
            place, is_sure = choice(whole, text, about)
            yield (
                name,
                (
                    place == right,
                    place == right and is_sure,
                    not choice(folds[right % _FOLDS], text, about, right)[1],
                ),
            )
    for name, scorer in baselines([" ".join(pair) for pair in pairs], encoder):
        for text, about, right in asked:
            scope = whole[1].scopes.of([about])
            yield name, (scope[scorer(text)[scope].argmax()] == right,)


def ubuntu(folder: Path, encoder: Encoder) -> None:
    def rows(name: str) -> list[list[str]]:
        with (folder / name).open(newline="", encoding="utf-8") as file:
            _, *found = csv.reader(file)
        # The encoder reads only so much, and the end of a context matters most.
        return [
            [" ".join([w for w in cell.split() if not w.startswith("__eo")][-60:]) for cell in row]
            for row in found
        ]

    taught, tests, pooling = rows("train.csv"), rows("test.csv"), Pooling(encoder, {})
    pairs = [Entry(context, reply) for context, reply, label in taught if float(label)]
    matrix = fine_tune(pairs, [], pooling, 0)["matrix"]
    counter = TfidfVectorizer(analyzer=stems).fit(cell for row in taught for cell in row[:2])
    for name, embed in (
        ("TF-IDF", lambda row: counter.transform(row).toarray()),
        ("Dual encoder", lambda row: unit(pooling.texts(row) @ matrix)),
    ):
        scores = np.array([vectors[1:] @ vectors[0] for vectors in map(embed, tests)], float)
        scores += 1e-9 * np.random.default_rng(0).random(scores.shape)  # to break ties
        ranks = (scores > scores[:, :1]).sum(1)
        print_row(
            f"Ubuntu, {len(tests)} contexts: Recall@1, 2, 5",
            name,
            *shares(*((ranks < k).mean() for k in (1, 2, 5))),
        )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--half", choices=["development", "report"], default="report")
    arguments.add_argument(
        "--ubuntu", default="ubuntu-v2-sample", help="in DATA, with train.csv and test.csv"
    )
    options = arguments.parse_args()
    runs, turns = dstc9(options)
    whole_turns(runs, turns)
    encoder, found = Remembering(runs["hotel"].language.encoder), {}
    for domain, run in runs.items():
        for name, outcome in selection(run, [turn for turn in turns if turn.domain == domain], encoder):
            found.setdefault(name, {}).setdefault(domain, []).append(outcome)
    print_row("Method", "Right first", "Given", "Declines without it")
    for name, by_domain in found.items():
        print_row(name, *shares(*np.concatenate(list(by_domain.values())).mean(0)))
    for domain, outcomes in found["Dual encoder"].items():
        print_row(f"Dual encoder: {domain}, {len(outcomes)} questions", *shares(*np.mean(outcomes, 0)))
    ubuntu(options.data / options.ubuntu, encoder)


if __name__ == "__main__":
    main()
