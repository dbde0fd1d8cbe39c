"""A whole study with scripted participants, whose server is killed and started again half-way.

One run is planted as worse: a rule that never confirms. Another is a copy of the first, and must not differ.
"""

import argparse
import html
import json
import random
import re
import shutil
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
from common import REJOINDER, output_of
from deployed import HTTP, Server, restaurants
from rejoinder.kb.constraints import Goal
from rejoinder.kb.domain import load_domain
from rejoinder.server.study import Study, cards, load_study
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

sys.path.append(str(Path(__file__).parent.parent / "examples"))
from terse_user import Terse

MISHEARD = 0.15


def make_study(work: Path, participants: int) -> Path:
    run, folder = restaurants(work), work / "study"
    for name in ("study", "copy", "careless"):
        shutil.rmtree(work / name, ignore_errors=True)
    shutil.copytree(run, work / "copy")
    manifest = json.loads((shutil.copytree(run, work / "careless") / "run.json").read_text())
    manifest["rule"] |= {"confirm_above": 9.0, "ask_again_above": 9.0}
    (work / "careless" / "run.json").write_text(json.dumps(manifest | {"policy": "rule"}))
    runs = (run, work / "copy", work / "careless")
    output_of(*REJOINDER, "study", "create", folder, *runs, "--participants", participants)
    return folder


class Participant:
    """Knows only its link. After any failure it opens that again, as a person would reload the page."""

    def __init__(self, name: str, server: Server, read_card: Callable[[str], Goal], pool: list[Goal]) -> None:
        self.name, self._server, self._read_card, self._pool = name, server, read_card, pool
        self._draw, self._query = random.Random(name), f"?participant={name}"
        self._users: dict[str, Terse] = {}
        self.sent: dict[str, list[str]] = {}  # each acknowledged message, by conversation
        self._next: dict[str, list[Any]] = {}  # and the one that is due there
        self.ratings: dict[str, int] = {}
        self.code, self.reloads = "", 0

    def take_part(self) -> "Participant":
        while not self.code:
            try:
                self._step(HTTP.get(f"{self._server.url}/{self._query}").raise_for_status().text)
            except (httpx.HTTPError, WebSocketException, OSError):
                self.reloads += 1
                time.sleep(0.5)
        return self

    def _step(self, page: str) -> None:
        if code := re.search(r'class="code">(\w+)', page):
            self.code = code[1]
        elif token := re.search(r'data-conversation="(\w+)"', page):
            self._chat(token[1], self._read_card(page))
            rating = self.ratings.setdefault(token[1], self._draw.randint(1, 5))
            form = {"achieved": "yes", "understood": 3, "rating": rating, "trial": len(self.ratings)}
            HTTP.post(f"{self._server.url}/answers{self._query}", data=form)
        else:
            HTTP.post(f"{self._server.url}/consent{self._query}")

    def _chat(self, token: str, goal: Goal) -> None:
        if token not in self._users:
            self._users[token], self.sent[token] = Terse(goal, self._draw), []
            best = goal.preference and {
                "act": "prefer",
                "slot": goal.preference.slot,
                "value": goal.preference.value,
            }
            self._next[token] = self._users[token].respond([]) + [best] * bool(best)
        with connect(f"{self._server.socket}?conversation={token}", proxy=None) as socket:
            socket.recv()
            sent, user = self.sent[token], self._users[token]
            while acts := self._next[token]:
                label = f"message {len(sent)}"
                socket.send(json.dumps({"id": len(sent), "acts": acts, "label": label}))
                if (reply := json.loads(socket.recv()))["type"] != "reply":
                    raise ConnectionError(reply)
                sent.append(label)
                is_over = reply["done"] or len(sent) == 30
                self._next[token] = [] if is_over else list(map(self._heard, user.respond(reply["acts"])))

    def _heard(self, act: dict[str, Any]) -> dict[str, Any]:
        """A stand-in for the parser's errors. It spares the columns' values, which show that it tried."""
        if act["act"] != "inform" or act["slot"] not in ("people", "time"):
            return act
        if self._draw.random() > MISHEARD:
            return act | {"confidence": 0.9}
        other = next(wish for wish in self._draw.choice(self._pool).constraints if wish.slot == act["slot"])
        return act | {"value": other.value, "confidence": 0.3}


def card_reader(study: Study) -> Callable[[str], Goal]:
    domain = load_domain(next(iter(study.runs.values())))
    known = {frozenset(cards.tiles(goal, domain, "")): goal for goal in study.design.cards}

    def read(page: str) -> Goal:
        shown = re.findall(r'<dt>(.*?)</dt><dd dir="auto">(.*?)</dd>', page)
        return known[frozenset(tuple(map(html.unescape, tile)) for tile in shown)]

    return read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--participants", type=int, default=200)
    options = parser.parse_args()
    folder = make_study(options.work, options.participants)
    study, half_way = load_study(folder), threading.Event()
    read_card = card_reader(study)
    with Server("study", "serve", folder) as server, ThreadPoolExecutor(50) as crowd:
        names = (f"worker{number}" for number in range(options.participants))
        tasks = [
            crowd.submit(Participant(name, server, read_card, study.design.cards).take_part) for name in names
        ]
        tasks[len(tasks) // 2].add_done_callback(lambda _: half_way.set())
        half_way.wait()
        server.crash_and_restart()
        everyone = [task.result() for task in tasks]

    output_of(*REJOINDER, "study", "export", folder, folder / "pay.jsonl")
    paid = {row["worker"]: row for row in map(json.loads, (folder / "pay.jsonl").read_text().splitlines())}
    trials = json.loads(output_of(*REJOINDER, "study", "report", folder, "--json"))["trials"]
    kept = {
        (trial["participant"], trial["number"]): ([said for said, _ in trial["transcript"]], trial["rating"])
        for trial in trials
    }
    given = {
        (paid[one.name]["participant"], number): (one.sent[token], rating)
        for one in everyone
        for number, (token, rating) in enumerate(one.ratings.items(), 1)
    }
    print(output_of(*REJOINDER, "study", "report", folder))
    print(f"Cut off by the crash: {sum(one.reloads > 0 for one in everyone)} participants")
    print(f"Codes that match the export: {sum(one.code == paid[one.name]['code'] for one in everyone)}")
    print(f"Messages sent: {sum(len(sent) for sent, _ in given.values())} in {len(given)} dialogues")
    print(
        f"Dialogues lost, doubled or changed: {sum(kept.get(key) != given.get(key) for key in kept | given)}"
    )


if __name__ == "__main__":
    main()
