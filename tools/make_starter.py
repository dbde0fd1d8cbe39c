"""Train the weights that DQN starts from, on made-up tables of many shapes. Each takes about half an hour.

    python tools/make_starter.py
    python tools/make_starter.py --schedules    # goes on from the first, with made-up calendars

Run both again after any change to the observation, the moves or the network.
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
from rejoinder.policies.networks.network import SCHEDULE_STARTER, STARTER, for_domain
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.env import DialogueVectorEnv

TABLES, SCHEDULES = 46, 32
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
    if draw.random() >= 0.55:
        return written(folder, rows, task)
    goals = made_up_goals(draw, rows, list(slots))
    (written(folder, rows, task | {"goals": "goals.json"}) / "goals.json").write_text(json.dumps(goals))
    return folder


def written(folder: Path, rows: list[Row], task: dict[str, Any]) -> Path:
    folder.mkdir()
    (folder / "table.json").write_text(json.dumps(rows))
    (folder / "domain.yaml").write_text(json.dumps({"format": 1, "tasks": [task]}))
    return folder


def made_up_schedule(kind: str, draw: random.Random) -> tuple[dict[str, Any], dict[str, Any], list[Row]]:
    """A schedule, the slots of the columns that it reads, and rows with those columns."""
    hours = (
        f"{draw.choice(['Mo-Fr', 'Tu-Sa', 'Mo-Su'])} {draw.randint(7, 12):02}:00-{draw.randint(16, 23)}:00"
    )
    rows = [{"c0": f"row{number}"} for number in range(round(10 ** draw.uniform(0.5, 1.5)))]
    is_chosen = kind in ("appointments", "classes")
    slots: dict[str, Any] = {"c0": {"required": is_chosen, "care": 1 if is_chosen else 0.05}}
    if kind == "appointments":
        staff = [f"member{number}" for number in range(draw.randint(1, 8))]
        for row in rows:
            row["long"] = str(15 * draw.randint(1, 8))
            row["staff"] = ", ".join(draw.sample(staff, draw.randint(1, len(staff))))
        slots |= {"long": {"type": "number", "use": "show"}, "staff": {"type": "list", "care": draw.random()}}
        every = draw.choice(["15 min", "30 min"])
        return {"hours": hours, "every": every, "length": "long", "resource": "staff"}, slots, rows
    for row in rows:
        row["size"] = str(draw.randint(4, 20) if kind == "classes" else draw.choice((2, 2, 4, 4, 6, 8)))
    slots["size"] = {"type": "number", "use": "show"}
    if kind == "classes":
        for row in rows:
            row["on"] = ",".join(draw.sample(["Mo", "Tu", "We", "Th", "Fr", "Sa"], draw.randint(1, 4)))
            row["at"] = f"{draw.randint(7, 20):02}:00"
        return {"hours": "on", "starts": "at", "length": "1 h", "places": "size"}, slots, rows
    shared = {"fits": "size", "units": str(draw.choice((1, 1, 2, 5)))}
    if kind == "stays":
        return shared | {"nights": True}, slots, rows
    starts = {"starts": ["12:00", "14:00"]} if draw.random() < 0.4 else {}
    return shared | starts | {"hours": hours, "length": draw.choice(["1 h", "2 h"])}, slots, rows


def write_scheduled_domain(folder: Path, kind: str, draw: random.Random) -> Path:
    schedule, slots, rows = made_up_schedule(kind, draw)
    for name in (f"c{column}" for column in range(1, draw.randint(1, 5))):
        sort, values = draw.choice([("text", "abc"), ("yes/no", ["yes", "no"]), ("number", "2358")])
        slots[name] = {"type": sort, "care": draw.choice((0.01, 0.1, 0.3, 0.6))}
        rows = [row | {name: draw.choice(values)} for row in rows]
    details = {f"d{n}": {"type": "text"} for n in range(draw.randint(1, 3))}
    task = {"name": "made up", "table": "table.json", "name_column": "c0", "slots": slots, "details": details}
    return written(folder, rows, task | {"schedule": schedule})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schedules", action="store_true")
    parser.add_argument("--updates", type=int, help="by default 85,000, and 50,000 for schedules")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)
    updates = options.updates or (50_000 if options.schedules else 85_000)
    settings = dqn.DQNSettings(
        updates=updates, learning_rate=1.5e-3, target_rate=0.01, spiking_turns=8, replay_turns=24
    )
    draw, kinds = random.Random(0), ("appointments", "tables", "classes", "stays")
    with tempfile.TemporaryDirectory() as scratch:
        sources = (
            [write_scheduled_domain(Path(scratch, str(n)), kinds[n % 4], draw) for n in range(SCHEDULES)]
            if options.schedules
            else [
                "movies",
                "restaurants",
                *(write_domain(Path(scratch, str(n)), draw) for n in range(TABLES)),
            ]
        )
        domains = list(map(load_domain, sources))
        envs = [DialogueVectorEnv(settings.copies, domain) for domain in domains]
    start = for_domain(safetensors.numpy.load_file(STARTER), domains[0]) if options.schedules else None
    out = options.out or (SCHEDULE_STARTER if options.schedules else STARTER)
    for checkpoint in dqn.learn(envs, RulePolicy(), settings, seed=0, start=start):
        print(f"\r{checkpoint.progress:.0%}, {checkpoint.dialogues:,} dialogues", end="", flush=True)
        if checkpoint.progress == 1:
            safetensors.numpy.save_file(checkpoint.weights, out)
    print()


if __name__ == "__main__":
    main()
