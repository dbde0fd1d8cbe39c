"""How long answers to side questions take, and what they cost other turns.

Times are from sending a text to having the reply, through `chat --json` and through the server's socket.
"""

import json
import shutil
import statistics
import subprocess
import threading
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
import yaml
from common import REJOINDER, output_of, parser, print_row
from deployed import Server
from human_words import woz_turns
from questions import dstc9, write_faq
from reading import squad
from rejoinder.kb.domain import BUILT_IN, load_domain
from rejoinder.kb.faq import Entry, writings_of
from text_level import typed_dialogues
from websockets.sync.client import connect

Send = Callable[[dict], dict]
_ENTRIES, _QUESTIONS, _DOCUMENT_QUESTIONS = 10_000, 300, 60


def large_faq(options: Namespace, entries: Sequence[Entry]) -> tuple[Path, Path]:
    """The built-in restaurants with 10,000 of these entries, a tenth general, and that run without them."""
    folder, draw = options.work / "questions-large", Random(0)
    if not (folder / "run").exists():
        shutil.copytree(BUILT_IN / "restaurants", folder / "bistro", dirs_exist_ok=True)
        names, made = load_domain("restaurants").rows.columns["name"].spellings[1:], set()
        while len(made) < _ENTRIES:
            made.add(draw.choice(entries)._replace(about=draw.choice(names) if len(made) % 10 else ""))
        write_faq(folder / "bistro" / "faq.csv", sorted(made))
        with (folder / "bistro" / "domain.yaml").open("a") as file:
            file.write("questions: {faq: faq.csv}\n")
        quickly = ("--policy", "rule", "--effort", 0.1)
        output_of(*REJOINDER, "train", folder / "bistro", "--out", folder / "run", *quickly)
    shutil.copytree(folder / "run", folder / "without", dirs_exist_ok=True)
    spec = yaml.safe_load((folder / "run" / "domain.yaml").read_text())
    (folder / "without" / "domain.yaml").write_text(yaml.safe_dump(spec | {"questions": {}}, sort_keys=False))
    return folder / "run", folder / "without"


@contextmanager
def chatting(run: Path) -> Iterator[Send]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*REJOINDER, "chat", str(run), "--json"], **pipes) as chat:

        def send(message: dict) -> dict:
            print(json.dumps(message), file=chat.stdin, flush=True)
            return json.loads(chat.stdout.readline())

        for text in ("may I bring a cat?", "who built it?", "thai for two on 3 May"):  # so that all is loaded
            send({"text": text})
        yield send


def serving(run: Path) -> Server:
    return Server("serve", run, f"--database=sqlite:///{run.parent / 'speed.db'}")


@contextmanager
def connected(address: str) -> Iterator[Send]:
    with connect(address, proxy=None) as socket:
        socket.recv()

        def send(message: dict) -> dict:
            socket.send(json.dumps(message | {"id": time.perf_counter_ns()}))
            return json.loads(socket.recv())

        yield send


def timed(send: Send, text: str, new: bool = False) -> float:
    started = time.perf_counter()
    reply = send({"text": text, "new": new})
    assert "acts" in reply, reply
    return 1000 * (time.perf_counter() - started)


def report(name: str, times: Sequence[float]) -> None:
    figures = (statistics.median(times), statistics.mean(times), np.quantile(times, 0.95))
    print_row(name, len(times), *(f"{figure:.2f} ms" for figure in figures))


def beside_a_reader(address: str, questions: Sequence[str], talk: Sequence[tuple[str, bool]]) -> list[float]:
    """The times of task turns, while another user asks the documents one question after another."""
    is_done = threading.Event()

    def ask() -> None:
        with connected(address) as send:
            for question in cycle(questions):
                if timed(send, question) and is_done.is_set():
                    break

    (asker := threading.Thread(target=ask)).start()
    with connected(address) as send:
        times = [timed(send, *turn) for turn in talk]
    is_done.set()
    asker.join()
    return times


def main() -> None:
    options = parser(__doc__).parse_args(namespace=Namespace(half="report"))
    runs, turns = dstc9(options)
    entries = [entry for run in runs.values() for entry in writings_of(run.domain).entries]
    large, without = large_faq(options, entries)
    asked = list(dict.fromkeys(t.text for t in turns if t.entry and t.domain == "restaurant"))[:_QUESTIONS]
    read = [question.text for question in Random(0).sample(squad(options), _DOCUMENT_QUESTIONS)]
    talks = {
        "Simulated task turns": [
            (t.text, not n) for one in typed_dialogues(without) for n, t in enumerate(one)
        ][:1500],
        "People's task turns": [
            (turn["text"], not turn["context"]) for turn in woz_turns(options, "restaurant")
        ],
    }
    offer = {"acts": [{"act": "browse"}]}, {"acts": [{"act": "pick", "index": 1}]}
    print_row("", "Turns", "Median", "Mean", "95%")
    with chatting(large) as send, chatting(without) as plain:
        for name, talk in talks.items():
            pairs = np.array([(timed(plain, *turn), timed(send, *turn)) for turn in talk])
            report(f"{name}, no FAQ", pairs[:, 0].tolist())
            report(f"{name}, 10,000 entries", pairs[:, 1].tolist())
        send(offer[0] | {"new": True}), send(offer[1])
        report("FAQ answers, chat", [timed(send, text) for text in asked])
    with serving(large) as server, connected(server.socket) as send:
        send(offer[0]), send(offer[1])
        report("FAQ answers, socket", [timed(send, text) for text in asked])
    with chatting(articles := options.work / "reading" / "run") as send:
        report("Document answers, chat", [timed(send, text, True) for text in read])
    with serving(articles) as server:
        with connected(server.socket) as send:
            report("Document answers, socket", [timed(send, text, True) for text in read])
            report("Task turns, socket", [timed(send, *turn) for turn in talks["Simulated task turns"][:300]])
        report(
            "The same while another user's documents are read",
            beside_a_reader(server.socket, read, talks["Simulated task turns"][300:600]),
        )


if __name__ == "__main__":
    main()
