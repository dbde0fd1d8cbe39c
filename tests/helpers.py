"""A small table, a naive reading of constraints, and ways to script either side of a dialogue."""

import json
import operator
import random
import re
from pathlib import Path

import numpy as np
from rejoinder.agent import Agent, Conversation
from rejoinder.agent.core import records as r
from rejoinder.kb.domain import load_domain
from rejoinder.nlu.language import English

RELEASED = Path(__file__).with_name("released")
BISTRO = """\
name,cuisine,area,price,opens,features,phone
Lotus,Thai,North,$20,6pm,"wifi, terrace",0101
Basil,Thai,South,$35,18:00,wifi,0102
Siam Garden,Thai,North,$28,5pm,,
Roma,Italian,North,$30,noon,"terrace, parking",0104
Nonna,Italian,Old South Quay,$15,6:00pm,parking,0105
Tandoor,Indian,,$22,7pm,"wifi, parking, terrace",0106
Kerala House,Indian,South,,5pm,wifi,0107
"""
BISTRO_SLOTS = {
    "name": {},
    "cuisine": {"aliases": ["food"], "synonyms": {"Italian": ["pizza"]}},
    "area": {},
    "price": {"type": "number", "unit": "$"},
    "opens": {"type": "time"},
    "features": {"type": "list"},
    "phone": {"use": "show"},
}


def make_domain(folder, table, slots, top=None, **task):
    """`table` is CSV text or a list of rows. `top` is domain.yaml's top level. JSON is YAML too."""
    name = "table.csv" if isinstance(table, str) else "table.json"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(table if isinstance(table, str) else json.dumps(table), "utf-8")
    task = {"name": "test", "table": name, "name_column": next(iter(slots)), "slots": slots, **task}
    (folder / "domain.yaml").write_text(json.dumps({"format": 1, "tasks": [task], **(top or {})}), "utf-8")
    return load_domain(folder)


def inform(slot, value, op="=", **fields):
    return {"act": "inform", "slot": slot, "value": value, "op": op, **fields}


def act(name, slot=None, **fields):
    return {"act": name, **({"slot": slot} if slot else {}), **fields}


YES, NO = act("affirm"), act("deny")


class Eager:
    """Offers or says "nothing matches" as soon as it may; else confirms, else asks for the last open slot."""

    def act(self, observations, masks):
        on_slots = masks.shape[1] - r.TASK_MOVES
        rank = np.zeros(masks.shape[1])
        rank[r.REQUEST : on_slots : 2] = 1 + np.arange(on_slots // 2) / 1000
        rank[r.CONFIRM : on_slots : 2] = 2 if observations[0, 14] else 0.5  # NO_MATCH
        rank[on_slots : on_slots + 2] = 3
        return np.where(masks, rank, -1).argmax(1)


class RandomPolicy:
    """Random, but a function of what it sees, so that equal states get equal moves."""

    def __init__(self, seed=0):
        self.seed = seed

    def act(self, observations, masks):
        draws = (random.Random(row.tobytes() + bytes([self.seed])) for row in observations)
        return np.array([draw.choice(np.flatnonzero(mask)) for draw, mask in zip(draws, masks, strict=True)])


def agent_for(domain, policy=None):
    return Agent(domain, policy or Eager(), English(domain))


class Chat:
    """A conversation in the JSON protocol's terms."""

    def __init__(self, domain, policy=None, saved=None, book=None):
        self.conversation = Conversation(agent_for(domain, policy), saved, book=book)

    def say(self, *acts):
        """Returns the reply's last act, and keeps the whole reply."""
        self.reply = self.conversation.send(list(acts)).to_json()
        return self.reply["acts"][-1]

    @property
    def held(self):
        return {(c.slot, c.op, c.value) for c in self.conversation.state.constraints}


RANDOM_SLOTS = {
    "name": {},
    "kind": {},
    "size": {"type": "number"},
    "tags": {"type": "list"},
    "open": {"type": "yes/no"},
    "note": {"use": "show"},
}
WORDS = ["red", "Green", "blue", "old", "big"]


def random_rows(draw, count):
    def row(number):
        cells = {
            "kind": " ".join(draw.sample(WORDS, draw.choice((1, 1, 2)))),
            "size": draw.choice(("{}", "{}.0")).format(draw.randrange(12)),
            "tags": ", ".join(draw.sample(WORDS, draw.randint(1, 3))),
            "open": draw.choice(("yes", "no")),
            "note": f"note {number}",
        }
        return {
            "name": f"row {number}",
            **{k: v if number == 0 or draw.random() < 0.85 else None for k, v in cells.items()},
        }

    return [row(number) for number in range(count)]


def random_constraint(draw):
    slot = draw.choice(["kind", "size", "tags", "open"])
    if slot == "size":
        op = draw.choice(["=", "!=", "<", "<=", ">", ">="])
        values = [draw.randrange(-1, 14) for _ in range(draw.randint(1, 2) if op in ("=", "!=") else 1)]
    elif slot == "open":
        op, values = draw.choice(["=", "!="]), [draw.choice(["yes", "no"])]
    else:
        op, words = draw.choice(["=", "=", "!=", "contains", "all"]), [*WORDS, "RED", "purple"]
        length = draw.choice((1, 1, 2)) if slot == "kind" or op == "contains" else 1
        values = [" ".join(draw.sample(words, length)) for _ in range(draw.choice((1, 1, 2)))]
    return slot, values[0] if len(values) == 1 else tuple(values), op


def meets(row, slot, value, op):
    """What a constraint on a random table means, written with no help from the product."""
    cell, values = row[slot], value if isinstance(value, tuple | list) else [value]
    if cell is None:
        return False
    if op == "contains":
        return any(set(v.lower().split()) <= set(cell.lower().replace(",", " ").split()) for v in values)
    if op in ("<", "<=", ">", ">="):
        return {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}[op](
            float(cell), value
        )
    held = [float(cell)] if slot == "size" else cell.lower().split(", ")
    found = [(v if slot == "size" else v.lower()) in held for v in values]
    return {"=": any(found), "!=": not any(found), "all": all(found)}[op]


def random_turn(draw):
    def one():
        kind = draw.choices(
            "inform people affirm deny dontcare request prefer pick alternatives browse "
            "restart thanks bye".split(),
            [8, 4, 9, 3, 2, 2, 1, 1, 1, 1, 0.2, 0.3, 0.1],
        )[0]
        match kind:
            case "inform":
                return inform(*random_constraint(draw), confidence=draw.choice([None, draw.random()]))
            case "people":
                return inform("people", draw.choice([1, 2, "two", 3, 99]))
            case "dontcare" | "request":
                return act(kind, draw.choice([*RANDOM_SLOTS, "people"]))
            case "prefer":
                return act(kind, "size", value=draw.choice(["low", "high"]))
            case "pick":
                return act(kind, index=draw.randint(1, 6))
        return act(kind)

    return [one() for _ in range(draw.choice((0, 1, 1, 1, 1, 2, 3)))]


def random_domain(folder, rows, **task):
    return make_domain(folder, rows, RANDOM_SLOTS, details={"people": {"type": "number", "max": 8}}, **task)


class Blunt:
    """A user of the plain-Python protocol: says it all at once, and checks nothing but confirmations."""

    def __init__(self, goal, random):
        self.goal = goal

    def respond(self, acts):
        wishes = [inform(c.slot, c.value, c.op) for c in self.goal.constraints]
        if self.goal.preference:
            wishes.append(act("prefer", self.goal.preference.slot, value=self.goal.preference.value))
        move = acts[-1] if acts else {"act": "start"}
        match move["act"]:
            case "start":
                return wishes
            case "request":
                return [w for w in wishes if w["slot"] == move["slot"]] or [act("dontcare", move["slot"])]
            case "confirm" | "offer":
                return [YES]
            case "nomatch":
                return [act("bye")]
        return [NO]


def page(name):
    return (Path(__file__).parents[1] / name).read_text("utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.S)
