"""Find tasks: the paper's experiment on 430 and 3,176 films, and the speed of the lookup and of training.

Runs meet the paper's users, whom they never trained with, in acts and in text.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from random import Random

import infobot
import numpy as np
from common import REJOINDER, SEEDS, output_of, over_seeds, parser, print_row
from infobot import Said, Score, Table, User
from rejoinder.agent import Agent, Conversation
from rejoinder.agent import acts as a
from rejoinder.kb.constraints import Split
from rejoinder.kb.domain import Domain, load_domain
from rejoinder.kb.soft import SoftTable
from rejoinder.nlu.language import English
from rejoinder.nlu.nlg.typist import Typist
from rejoinder.nlu.ontology.lexicon import Lexicon
from rejoinder.policies.finding.rules import AskingRule
from rejoinder.training import load, train

SIZES = {"medium": 430, "large": None}
POLICIES = ("rule-hard", "rule-soft", "rl-hard", "rl-soft", "e2e")
LEVELS = ("acts", "unseen", "trained")  # the last two are wordings
Words = Callable[[Said, str | None, str], str]


def acts_of(said: Said) -> list[a.UserAct]:
    return [a.DontKnow(slot) if value is None else a.Inform(slot, value) for slot, value in said.items()]


def wording(domain: Domain, split: Split) -> Words:
    speaker = Typist(Lexicon(domain), split, Random())

    def words(said: Said, asked: str | None, seed: str) -> str:
        speaker.draw.seed(seed)
        return speaker.say(acts_of(said), a.Request(asked, {}) if asked else None)

    return words


class Ours:
    def __init__(self, agent: Agent) -> None:
        self._conversation = Conversation(agent)

    def hear(self, said: Said, text: str | None) -> str | list[str] | None:
        move = self._conversation.send(acts_of(said) if text is None else text).acts[-1]
        if isinstance(move, a.Results):
            return [str(row["title"]) for row in move.rows]
        return move.slot if isinstance(move, a.Request) else None


def domain_of(table: Table, folder: Path) -> Path:
    """As `init` infers it, with no edit."""
    if not folder.exists():
        table.write(source := folder.with_suffix(".csv"))
        output_of(*REJOINDER, "init", folder, "--table", source, "--kind", "find")
    return folder


def agent_of(domain: Path, policy: str, seed: int) -> Agent:
    """One language side serves all of a table's runs."""
    first, folder = (domain.with_name(f"{domain.name}-{name}") for name in ("rl-soft-0", f"{policy}-{seed}"))
    if not first.exists():
        train(domain, first)
    if not folder.exists():
        train(domain, folder, policy=policy, seed=seed, acts_only=True)
    return replace(load(folder), language=load(first).language).agent


def scores(
    bots: Callable[[int], Callable[[], infobot.Bot]], table: Table, words: Words | None, dialogues: int
) -> list[Score]:
    """The mean for each seed, which fixes the users too."""
    found = []
    for seed in SEEDS:
        bot = bots(seed)
        played = [infobot.play(bot(), User(table, f"{seed} {n}"), words) for n in range(dialogues)]
        found.append(Score(*np.mean(played, 0)))
    return found


def show(names: Sequence[str], found: list[Score], floor: list[Score], ceiling: list[Score]) -> None:
    gap = statistics.mean(high.success - low.success for low, high in zip(floor, ceiling, strict=True))
    closed = [(one.success - low.success) / gap for one, low in zip(found, floor, strict=True)]
    success, turns, reward = zip(*found, strict=True)
    print_row(*names, over_seeds(success, 3), over_seeds(turns), over_seeds(reward), over_seeds(closed))


def experiment(options: argparse.Namespace, size: str) -> None:
    table = Table(infobot.films(options.data, SIZES[size]))
    domain = domain_of(table, options.work / f"films-{size}")
    measure, agent = (
        partial(scores, table=table, dialogues=options.dialogues),
        cache(partial(agent_of, domain)),
    )
    rule, best = (
        partial(infobot.RuleSoft, infobot.Keywords(table)),
        partial(infobot.Ceiling, infobot.ErrorModel(table)),
    )
    ceiling, loaded = measure(lambda _: best, words=None), load_domain(domain)
    levels = {
        "acts": (None, POLICIES[:4]),
        "unseen": (wording(loaded, "test"), POLICIES),
        "trained": (wording(loaded, "train"), POLICIES[3:]),
    }
    print(f"\n{len(table.whole)} rows\n")
    print_row("Users speak in", "Agent", "Success", "Turns", "Reward", "Gap closed")
    for level in options.levels:
        words, policies = levels[level]
        if not (policies := [policy for policy in policies if policy in options.policies]):
            continue
        floor = measure(lambda _: rule, words=words)
        show([level, "the paper's Rule-Soft"], floor, floor, ceiling)
        for policy in policies:
            found = measure(lambda seed, name=policy: partial(Ours, agent(name, seed)), words=words)
            show([level, policy], found, floor, ceiling)
    show(["acts", "ceiling"], ceiling, floor, ceiling)


def _made_up(folder: Path, rows: int, like: Table) -> Domain:
    """Each column's cells are drawn from the films'."""
    draw, folder = Random(0), folder / f"drawn-{rows}"
    if not folder.exists():
        columns = {slot: [row[slot] for row in draw.choices(like.shown, k=rows)] for slot in infobot.SLOTS}
        like.shown = [{"title": f"Film {n}"} | {s: columns[s][n] for s in columns} for n in range(rows)]
    return load_domain(domain_of(like, folder))


def _median_ms(call: Callable[[], object], times: int) -> str:
    call()
    took = []
    for _ in range(times):
        started = time.perf_counter()
        call()
        took.append(time.perf_counter() - started)
    return f"{1000 * statistics.median(took):.3g} ms"


def lookup_speed(options: argparse.Namespace) -> None:
    """With a belief about each of the six columns, and all six summarised."""
    table = Table(infobot.films(options.data, None))
    row = next(row for row in table.whole if all(row.values()))
    beliefs = {slot: ({row[slot]: 1.0}, 0.9) for slot in infobot.SLOTS}
    said = acts_of({slot: row[slot] for slot in infobot.SLOTS[:3]})
    print_row("Rows", "Lookup and summary", "A whole turn, in acts")
    films = load_domain(domain_of(table, options.work / "films-large"))
    for domain, times in ((films, 2000), (_made_up(options.work, 1_000_000, table), 20)):
        soft, agent = SoftTable(domain), Agent(domain, AskingRule(), English(domain))
        look_up, turn = (
            partial(soft.posterior, beliefs, infobot.SLOTS),
            partial(agent.turn, agent.start(), said),
        )
        print_row(f"{len(soft):,}", _median_ms(look_up, times), _median_ms(turn, times))


def training_speed(options: argparse.Namespace) -> None:
    """The whole command, from an empty cache of machine code."""
    domain = domain_of(Table(infobot.films(options.data, None)), options.work / "films-large")
    print_row("Policy", "Training")
    for policy in (policy for policy in POLICIES[3:] if policy in options.policies):
        with tempfile.TemporaryDirectory() as folder:
            started, environment = time.monotonic(), os.environ | {"NUMBA_CACHE_DIR": folder}
            output_of(
                *REJOINDER, "train", domain, "--out", f"{folder}/run", "--policy", policy, env=environment
            )
            print_row(policy, f"{time.monotonic() - started:.0f} s")


def main() -> None:
    parts = {size: partial(experiment, size=size) for size in SIZES}
    parts |= {"lookup": lookup_speed, "training": training_speed}
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments.add_argument("--policies", nargs="+", choices=POLICIES, default=POLICIES)
    arguments.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    arguments.add_argument("--dialogues", type=int, default=1000, help="for each seed")
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
