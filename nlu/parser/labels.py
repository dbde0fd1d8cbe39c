"""What the tagger reads and marks. nlu/lang/en/businesses/README.md explains each label with examples."""

from collections.abc import Sequence
from typing import NamedTuple

from ...agent import acts as a

# The shipped network numbers all of these in this order.
MOVES = ("-", "ask", "confirm", "more", "offer", "list", "nomatch", "booked")
KINDS = (
    *("name", "text", "list", "number", "date", "time", "yes/no", "show"),
    *(f"detail {kind}" for kind in ("party", "date", "time", "number", "name", "phone", "email", "text")),
)
ROLES = ("", "!=", "<", "<=", ">", ">=", "~", "==", "else", "?", "about")
NO_SLOT, PICK, REFERENCE = NOT_SLOTS = ("-", "pick", "reference")
SLOT_ACTS = (
    *("", "ask", "options", "any", "unknown", "yes", "no"),
    *("lowest", "highest", "lower", "higher", "which-lowest", "which-highest"),
)
SMALL_TALK = ("bot", "chat", "joke", "praise", "insult", "complaint", "offtopic")
ACTS = (
    *("hello", "thanks", "bye", "affirm", "deny", "unsure", "seek", "alternatives", "browse", "restart"),
    *("cancel", "change", "recall", "skip", "help", "human", "repeat", *SMALL_TALK),
)
_MOVES = {
    a.Request: "ask",
    a.Confirm: "confirm",
    a.ReqMore: "more",
    a.Offer: "offer",
    a.Results: "list",
    a.Choose: "list",
    a.NoMatch: "nomatch",
    a.Book: "booked",
}


class Prompt(NamedTuple):
    """The agent's last move, as far as the tagger sees it."""

    move: str = "-"
    slot: str | None = None
    task: str | None = None


def asked_slot(move: a.AgentAct | None) -> str | None:
    """With nothing near to show, the agent asks for another value for the one wish that it cannot meet."""
    if isinstance(move, a.NoMatch) and not move.alternatives and len(move.constraints) == 1:
        return move.constraints[0].slot
    return move.slot if isinstance(move, a.Request | a.Confirm) else None


def prompt_of(context: Sequence[a.AgentAct]) -> Prompt:
    if not context or (isinstance(move := context[-1], a.ReqMore) and move.opening):
        return Prompt()
    slot = asked_slot(move)
    return Prompt(
        "ask" if slot and isinstance(move, a.NoMatch) else _MOVES.get(type(move), "-"), slot, move.task
    )
