"""Acts and wishes in a few words, as scripts and transcripts write them."""

from ..kb.constraints import Constraint
from ..kb.tables.values import spell
from . import acts as a


def briefly(act: a.UserAct) -> str:
    """An act in a few words: "price < 30", "pick 2"."""
    if isinstance(act, a.Inform):
        return formula(Constraint(act.slot, act.value, act.op))
    if isinstance(act, a.Ambiguous):
        return "ambiguous " + " | ".join(sorted(reading.slot for reading in act.readings))
    fields = a.to_json([act])[0]
    return " ".join(
        str(value) for name, value in fields.items() if name not in ("asked", "confidence", "entities")
    )


def formula(wish: Constraint) -> str:
    return f"{wish.slot} {wish.op} {' | '.join(map(spell, wish.values))}"
