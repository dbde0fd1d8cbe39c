"""What the tagger marks: the role of each span, and what an utterance does as a whole."""

from enum import IntEnum, auto
from typing import NamedTuple

from ...agent import acts as a
from ...kb.spec.schema import Op


class Role(IntEnum):
    NONE = 0
    # A value, and what is wanted of it.
    IS = auto()
    EXACTLY = auto()
    ABOUT = auto()
    NOT = auto()
    BELOW = auto()
    AT_MOST = auto()
    ABOVE = auto()
    AT_LEAST = auto()
    CONTAINS = auto()
    # A slot's name, or one of its values.
    ASK = auto()
    ANY = auto()
    OPTIONS = auto()
    # An adjective, perhaps with a slot's name: "cheapest", "cheaper", "too dear", "which is cheaper".
    PREFER = auto()
    FURTHER = auto()
    TOO = auto()
    COMPARE = auto()
    PICK = auto()


OPS: dict[Role, Op] = {
    Role.IS: "=",
    Role.EXACTLY: "=",
    Role.ABOUT: "=",
    Role.NOT: "!=",
    Role.BELOW: "<",
    Role.AT_MOST: "<=",
    Role.ABOVE: ">",
    Role.AT_LEAST: ">=",
    Role.CONTAINS: "contains",
}
PLAIN_ACTS: dict[str, a.UserAct] = {
    str(act.__struct_config__.tag): act()
    for act in (
        *(a.Hello, a.Restart, a.Affirm, a.Deny, a.Unsure, a.Alternatives, a.Browse),
        *(a.Help, a.Human, a.Repeat, a.Cancel, a.Thanks, a.Bye),
    )
}
# `book` is a yes in so many words, and `interest` a wish for nothing in particular.
# The last three are about the slot that the agent asked for.
LABELS = (*PLAIN_ACTS, "book", "interest", "dontcare", "dontknow", "options")


class Span(NamedTuple):
    start: int
    stop: int
    role: Role
    slot: str | None = None  # None if it fits no slot


class Utterance(NamedTuple):
    """A text with its spans, in characters. An owner's example is `partial`: only what it marks is known."""

    text: str
    spans: tuple[Span, ...] = ()
    labels: frozenset[str] = frozenset()
    move: a.AgentAct | None = None
    partial: bool = False
