"""Train the weights that DQN starts from, on made-up tables of many shapes. It takes about half an hour.

    python tools/make_starter.py

Run it again after any change to the observation, the moves or the network.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path
from typing import Any

import safetensors.numpy
import torch
from rejoinder.kb.domain import load_domain
from rejoinder.policies import dqn
from rejoinder.policies.networks.network import STARTER
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.env import DialogueVectorEnv

TABLES = 46
Row = dict[str, str]


def made_up_rows(draw: random.Random) -> tuple[list[Row], dict[str, dict[str, Any]]]:
    """Rows come in families that share some cells, as the showings of one theater share its town."""
    count, sparse = round(10 ** draw.uniform(1.6, 3.7)), draw.random() < 0.5
    families = [draw.randrange(1 + count // 5) for _ in range(count)]
    rows: list[Row] = [{} for _ in range(count)]
    slots = {}
    for column in range(draw.randint(3, 18 if sparse else 11)):
        kind = (
            "text" if column == 0 else draw.choices(["text", "number", "list", "yes/no"], [7, 2, 0.6, 0.6])[0]
        )
        distinct = 2 if kind == "yes/no" else round(10 ** draw.uniform(0.4, 1.3 if kind == "list" else 2.8))
        weights = [1 / rank ** draw.choice((0.5, 1, 1)) for rank in range(1, distinct + 1)]
        drawn = draw.choices(range(distinct), weights, k=count)
        inherited, filled = (
            draw.choice((0, 0, 0.6, 0.95)),
            draw.uniform(0.02, 0.7) if sparse and column > 3 else 0.97,
        )
        for number, (row, family) in enumerate(zip(rows, families, strict=True)):
            value = drawn[family if draw.random() < inherited else number]
            if number == 0 or draw.random() < filled:
                members = {value, *draw.choices(drawn, k=draw.randrange(3))}
                row[f"c{column}"] = {
                    "text": f"kind{value % 7} value{value}",
                    "number": str(value),
                    "list": ", ".join(f"item{member}" for member in sorted(members)),
                    "yes/no": ("no", "yes")[value % 2],
                }[kind]
        slots[f"c{column}"] = {"type": kind}
    return rows, slots


def made_up_goals(draw: random.Random, rows: list[Row], columns: list[str]) -> list[dict[str, Any]]:
    """Goals as logs give them: plain values, some slots far more wanted than others, often no match."""
    care = {
        name: draw.uniform(0.3, 1) if place < 5 else draw.random() ** 3 for place, name in enumerate(columns)
    }
    astray, goals = draw.uniform(0, 0.7), []
    for _ in range(800):
        row, other, fussiness = draw.choice(rows), draw.choice(rows), draw.uniform(0.3, 1.7)
        if draw.random() < astray:
            row = row | {name: value for name, value in other.items() if draw.random() < 0.5}
        wishes = {name: value for name, value in row.items() if draw.random() < care[name] * fussiness}
        asked = [name for name in columns[:5] if name not in wishes and draw.random() < 0.6]
        goals.append({"inform_slots": wishes, "request_slots": asked})
    return goals


def write_domain(folder: Path, draw: random.Random) -> Path:
    rows, slots = made_up_rows(draw)
    details = {
        f"d{n}": {"type": draw.choice(["number", "number", "text"])}
        for n in range(draw.choice((0, 1, 1, 1, 2, 3)))
    }
    task = {"name": "made up", "table": "table.json", "name_column": "c0", "slots": slots, "details": details}
    folder.mkdir()
    (folder / "table.json").write_text(json.dumps(rows))
    if draw.random() < 0.55:
        (folder / "goals.json").write_text(json.dumps(made_up_goals(draw, rows, list(slots))))
        task["goals"] = "goals.json"
    (folder / "domain.yaml").write_text(json.dumps({"format": 1, "tasks": [task]}))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=85_000)
    parser.add_argument("--out", type=Path, default=STARTER)
    options = parser.parse_args()
    torch.set_num_threads(1)
    settings = dqn.DQNSettings(
        updates=options.updates, learning_rate=1.5e-3, target_rate=0.01, spiking_turns=8, replay_turns=24
    )
    draw = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        sources = [
            "movies",
            "restaurants",
            *(write_domain(Path(scratch, str(n)), draw) for n in range(TABLES)),
        ]
        envs = [DialogueVectorEnv(settings.copies, load_domain(source)) for source in sources]
    for checkpoint in dqn.learn(envs, RulePolicy(), settings, seed=0):
        print(f"\r{checkpoint.progress:.0%}, {checkpoint.dialogues:,} dialogues", end="", flush=True)
        if checkpoint.progress == 1:
            safetensors.numpy.save_file(checkpoint.weights, options.out)
    print()


if __name__ == "__main__":
    main()
