"""SNIPS and CLINC150, fed to `rejoinder train` as Rasa YAML and read through `rejoinder parse`."""

import gzip
import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from common import REJOINDER, output_of, parser, print_row
from rejoinder.kb.domain import BUILT_IN

OUT_OF_SCOPE = "oos"


class Sentence(NamedTuple):
    text: str
    intent: str
    entities: frozenset[tuple[int, int, str]] = frozenset()


def snips(data: Path, split: str) -> Iterator[Sentence]:
    files = (
        (data / "snips" / split / name).read_text("utf-8").splitlines()
        for name in ("seq.in", "seq.out", "label")
    )
    for line, tags, intent in zip(*files, strict=True):
        spans, start = [], 0
        for word, tag in zip(line.split(), tags.split(), strict=True):
            if tag != "O":
                spans.append((spans.pop()[0] if tag[0] == "I" else start, start + len(word), tag[2:]))
            start += len(word) + 1
        yield Sentence(" ".join(line.split()), intent, frozenset(spans))


def clinc(data: Path, split: str) -> Iterator[Sentence]:
    parts, split = (
        json.loads(gzip.decompress((data / "clinc150" / "data_full.json.gz").read_bytes())),
        split.replace("valid", "val"),
    )
    return (Sentence(*pair) for pair in parts[split] + parts[f"oos_{split}"])


def as_rasa(sentences: Iterator[Sentence]) -> str:
    lines = ['version: "3.1"', "nlu:"]
    for intent, group in groupby(sorted(sentences, key=lambda one: one.intent), lambda one: one.intent):
        lines += [f'- intent: "{intent}"', "  examples: |"]
        for text, _, entities in group:
            for start, end, name in sorted(entities, reverse=True):
                text = f"{text[:start]}[{text[start:end]}]({name}){text[end:]}"
            lines.append(f"    - {text}")
    return "\n".join(lines) + "\n"


def train(folder: Path, sentences: Iterator[Sentence]) -> tuple[Path, str]:
    """The built-in restaurants, with these sentences as the owner's data."""
    if not (folder / "run").exists():
        shutil.copytree(BUILT_IN / "restaurants", folder, dirs_exist_ok=True)
        (folder / "nlu.yml").write_text(as_rasa(sentences), "utf-8")
        with (folder / "domain.yaml").open("a") as file:
            file.write("language: {data: [nlu.yml]}\n")
        started = time.monotonic()
        output_of(*REJOINDER, "train", folder, "--out", folder / "run")
        (folder / "seconds").write_text(f"{time.monotonic() - started:.0f} s")
    return folder / "run", (folder / "seconds").read_text()


def read(run: Path, sentences: list[Sentence]) -> tuple[list[dict[str, Any]], str]:
    """Each sentence's intent act, and the median time from writing a line to reading its answer."""
    intents, times = [], []
    with subprocess.Popen(
        [*REJOINDER, "parse", str(run)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdin and process.stdout
        for sentence in sentences:
            started = time.perf_counter()
            print(json.dumps({"text": sentence.text}), file=process.stdin, flush=True)
            acts = json.loads(process.stdout.readline())["acts"]
            times.append(time.perf_counter() - started)
            intents.append(next((act for act in acts if act["act"] == "intent"), {"name": OUT_OF_SCOPE}))
    return intents, f"{1000 * statistics.median(times):.1f} ms"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=["valid", "test"], default="test")
    arguments.add_argument("--only", choices=["snips", "clinc"])
    options = arguments.parse_args()
    for corpus in (snips, clinc):
        if options.only not in (None, corpus.__name__):
            continue
        run, training = train(options.work / corpus.__name__, corpus(options.data, "train"))
        sentences = list(corpus(options.data, options.split))
        intents, latency = read(run, sentences)
        pairs = list(zip(sentences, intents, strict=True))
        figures = {
            "intent accuracy": statistics.mean(
                s.intent == act["name"] for s, act in pairs if s.intent != OUT_OF_SCOPE
            )
        }
        if corpus is clinc:
            figures["out-of-scope recall"] = statistics.mean(
                act["name"] == OUT_OF_SCOPE for s, act in pairs if s.intent == OUT_OF_SCOPE
            )
        else:
            found = [
                (s.entities, {(e["start"], e["end"], e["entity"]) for e in act.get("entities", ())})
                for s, act in pairs
            ]
            figures["slot F1"] = (
                2 * sum(len(a & b) for a, b in found) / sum(len(a) + len(b) for a, b in found)
            )
        print_row(
            corpus.__name__,
            *(f"{name} {100 * share:.1f}" for name, share in figures.items()),
            latency,
            training,
        )


if __name__ == "__main__":
    main()
