"""A simulated user in plain Python. From this folder: rejoinder eval RUN --user terse_user:Terse"""

import random
from typing import Any

from rejoinder.kb.constraints import Goal

Act = dict[str, Any]


class Terse:
    """Gives one wish a turn, and accepts the first offer once all are said."""

    def __init__(self, goal: Goal, draw: random.Random) -> None:
        self.goal = Goal(goal.constraints)  # the judge reads this; our user has no use for "the cheapest"
        self.wishes = [
            {"act": "inform", "slot": c.slot, "op": c.op, "value": c.value} for c in goal.constraints
        ]
        self.unsaid = draw.sample(self.wishes, len(self.wishes))

    def respond(self, acts: list[Act]) -> list[Act]:
        move = acts[-1] if acts else {"act": "reqmore"}
        about_slot = [wish for wish in self.wishes if wish["slot"] == move.get("slot")]
        if move["act"] == "request":
            self.unsaid = [wish for wish in self.unsaid if wish not in about_slot]
            return about_slot or [{"act": "dontcare", "slot": move["slot"]}]
        if move["act"] == "confirm":
            is_right = any(wish["value"] == move["value"] for wish in about_slot)
            return [{"act": "affirm"}] if is_right else [{"act": "deny"}, *about_slot]
        if move["act"] == "nomatch":
            return [{"act": "bye"}]
        if self.unsaid:
            return [self.unsaid.pop()]
        return [{"act": "affirm" if move["act"] == "offer" else "deny"}]
