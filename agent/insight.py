"""What the bot believes and why it moved as it did, for an owner to look at."""

from typing import Any

import numpy as np

from ..kb.domain import Domain
from .protocols import Policy
from .replies import Decision
from .state import State

_TASK_MOVES = ("offer", "nomatch", "reqmore", "results", "bye")


def move_names(domain: Domain) -> list[str]:
    """A name for each action, such as "confirm cuisine"."""
    names, width = [], max(map(len, domain.views))
    for task, view in zip(domain.tasks, domain.views, strict=True):
        slots = [*view, *["nothing"] * (width - len(view))]
        moves = [f"{kind} {name}" for name in slots for kind in ("request", "confirm")] + [*_TASK_MOVES]
        names += [f"{task.name}: {move}" for move in moves] if domain.is_composite else moves
    return names


def explain(state: State, decision: Decision | None, policy: Policy) -> dict[str, Any]:
    """JSON of the beliefs, the rows left, and each allowed move with its value if the policy has values."""
    dialogue, domain = state.dialogues[0], state.terms.domain
    beliefs = [
        {
            "slot": (wish := state.terms.constraints[belief["token"]]).slot,
            "op": wish.op,
            "value": wish.value,
            "confidence": 1.0 if belief["affirmed"] else round(float(belief["weight"]), 3),
            "confirmed": bool(belief["affirmed"]),
        }
        for belief in dialogue["beliefs"][: dialogue["belief_count"]]
        if belief["held"]
    ]
    left_open = [
        name for number, name in enumerate(domain.searchable) if dialogue["slots"][number]["dontcare"]
    ]
    matches = int(dialogue["tasks"][dialogue["focus"]]["matches"]) if dialogue["turn"] else len(domain.rows)
    moves = []
    if decision:
        names, valued = move_names(domain), getattr(policy, "values", None)
        values = valued(decision.observation[None], decision.mask[None])[0] if valued else None
        moves = [
            {
                "move": names[action],
                "value": None if values is None else round(float(values[action]), 3),
                "chosen": action == decision.action,
            }
            for action in np.flatnonzero(decision.mask).tolist()
        ]
        moves.sort(key=lambda move: (not move["chosen"], -(move["value"] or 0)))
    return {"beliefs": beliefs, "any": left_open, "matches": matches, "moves": moves}
