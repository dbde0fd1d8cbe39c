"""The agenda: a stack of the acts that a user still has to say."""

from ...agent.core import records as r
from ...kb.compiled import Record, routine
from ...kb.index.exact_lookup import NO_SLOT
from ..chance import happens


@routine
def append_act(turn: Record, kind: int, slot: int, value: int) -> None:
    """Add an act to a turn or an agenda, unless it is full."""
    if turn["count"] < r.MAX_ACTS:
        act = turn["acts"][turn["count"]]
        act["kind"], act["slot"], act["value"], act["confidence"] = kind, slot, value, r.NO_CONFIDENCE
        turn["count"] += 1


@routine
def say(simulation: Record, kind: int) -> None:
    """Add an act that has no slot to the user's turn."""
    append_act(simulation["said"], kind, NO_SLOT, r.NO_TOKEN)


@routine
def strike(agenda: Record, kind: int, slot: int) -> None:
    """Remove the acts of this kind and slot from the agenda."""
    kept = 0
    for place in range(agenda["count"]):
        if agenda["acts"][place]["kind"] != kind or agenda["acts"][place]["slot"] != slot:
            agenda["acts"][kept] = agenda["acts"][place]
            kept += 1
    agenda["count"] = kept


@routine
def pop(simulation: Record) -> int:
    """Say the top item of the agenda, and return its kind."""
    agenda = simulation["user"]["agenda"]
    agenda["count"] -= 1
    act = agenda["acts"][agenda["count"]]
    append_act(simulation["said"], act["kind"], act["slot"], act["value"])
    return act["kind"]


@routine
def has_more(user: Record) -> bool:
    """Whether there is more to say about the task under discussion."""
    agenda = user["agenda"]
    return agenda["count"] > 0 and not user["off_topic"][agenda["acts"][agenda["count"] - 1]["slot"]]


@routine
def volunteer(simulation: Record) -> None:
    """Say more of the agenda unasked, for as long as the user feels like it."""
    user = simulation["user"]
    while has_more(user) and happens(simulation, user["traits"]["volunteering"]):
        pop(simulation)
