"""Simulated users who are not those of training, and their dialogues with a real server."""

import json
import random
from contextlib import ExitStack
from functools import cache
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from msgspec.structs import replace
from rejoinder.agent.acts import to_json
from rejoinder.agent.core.codec import read_reply, read_turn
from rejoinder.agent.insight import move_names
from rejoinder.kb.constraints import Split
from rejoinder.kb.domain import Domain
from rejoinder.simulator.goals.population import GoalPool, goal_pool
from rejoinder.simulator.records import is_success, is_wrong_booking
from rejoinder.simulator.settings import Settings, Traits
from rejoinder.training.feedback.users import Users, with_care
from websockets.sync.client import ClientConnection, connect

_CHEAP = {
    "name": 0.3,
    "cuisine": 0.3,
    "area": 0.15,
    "price": 0.8,
    "rating": 0.1,
    "features": 0.1,
    "parking": 0.6,
}
_DEMANDS = {
    "name": 0.05,
    "cuisine": 0.1,
    "area": 0.1,
    "price": 0.2,
    "rating": 0.9,
    "features": 0.8,
    "parking": 0.9,
}
CARE = {"hurried": _CHEAP, "noisy": _CHEAP, "misheard": _DEMANDS}
TRAITS = {
    "misheard": Traits(patience=(9, 20), noise=(0.3, 0.6), confidence=(0.9, 1), confidence_gap=(0, 0.05)),
    "hurried": Traits(patience=(2, 7), noise=(0, 0.1)),
    "noisy": Traits(patience=(3, 10), noise=(0.25, 0.55)),
    "unchanged": Traits(),
}
CANCELS_WRONG, CANCELS_RIGHT, RATES = 0.3, 0.02, 0.3
_AT_ONCE = 50


@cache
def population(name: str, agents: Domain, trained: Domain, split: Split = "test") -> Users:
    """Its goals are its own, whatever the `agents` domain believes. The server refuses no booking."""
    usual = Users(Settings(), goal_pool(trained, split))
    own = trained if name == "unchanged" else with_care(usual, CARE[name]).domain
    settings = replace(Settings(), traits=TRAITS[name], refusal=0)
    return Users(settings, GoalPool(agents, split, goal_pool(own, split).goals))


def visit(address: str, users: Users, count: int, seed: int) -> int:
    """The server chooses each move, and the env makes the same one, so that its user and judge can react.

    Returns in how many dialogues the two went out of step. Their users leave there and then.
    """
    env, draw, astray = users.env(_AT_ONCE, AutoresetMode.DISABLED), random.Random(seed), 0
    moves, terms = move_names(users.domain), users.pool.terms

    def heard(place: int) -> list[dict[str, Any]]:
        turn = env.simulations[place]["heard"]
        acts = zip(to_json(read_turn(turn, terms)), turn["acts"]["confidence"].tolist(), strict=False)
        return [act | {"confidence": exact} if "confidence" in act else act for act, exact in acts]

    for first in range(0, count, _AT_ONCE):
        env.reset(seed=seed, options={"first": first})
        with ExitStack() as stack:
            sockets = {place: stack.enter_context(connect(address, proxy=None)) for place in range(_AT_ONCE)}
            for socket in sockets.values():
                socket.recv()
            while sockets:
                for place, socket in sockets.items():
                    socket.send(json.dumps({"acts": heard(place)}))
                said = {place: json.loads(socket.recv())["acts"][-1] for place, socket in sockets.items()}
                actions = np.zeros(_AT_ONCE, np.int64)
                for place, move in said.items():
                    actions[place] = moves.index(f"{move['act']} {move.get('slot', '')}".strip())
                _, _, outcomes = env.play(actions)
                for place, move in said.items():
                    mirrored = to_json(read_reply(env.simulations[place]["dialogue"], terms))[-1]
                    if mirrored.get("key") != move.get("key"):
                        astray += 1
                        del sockets[place]
                    elif outcomes[place]:
                        _leave(
                            sockets.pop(place), heard(place), mirrored["act"] == "book", outcomes[place], draw
                        )
    return astray


def _leave(socket: ClientConnection, acts: list[Any], books: bool, outcome: int, draw: random.Random) -> None:
    """Half of those who book nothing go without a word."""
    frames: list[dict[str, Any]] = [{"acts": acts}] if books or draw.random() < 0.5 else []
    if books and draw.random() < (CANCELS_WRONG if is_wrong_booking(outcome) else CANCELS_RIGHT):
        frames += [{"acts": [{"act": "cancel"}]}, {"acts": [{"act": "affirm"}]}]
    if draw.random() < RATES:
        frames.append({"rating": draw.randint(3, 5) if is_success(outcome) else draw.randint(1, 3)})
    for frame in frames:
        socket.send(json.dumps(frame))
        assert json.loads(socket.recv())["type"] != "error"
