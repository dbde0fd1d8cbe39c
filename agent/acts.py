"""Dialogue acts: what a user and the agent can say to each other. Each is also a JSON object."""

import math
import re
from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Annotated, Any, Literal, TypeAlias, get_args

import msgspec
from msgspec import Meta, Struct

from ..kb.constraints import Constraint, Preference
from ..kb.errors import InputError, brief, suggest
from ..kb.spec.schema import Direction, Op
from ..kb.tables.values import Value

MAX_ACTS = 160  # in one turn
MAX_VALUES = 200  # in one act
MAX_VALUE_LENGTH = 2000
Row: TypeAlias = dict[str, Value | None]
TalkKind: TypeAlias = Literal["bot", "chat", "joke", "praise", "insult", "complaint", "offtopic"]


class Act(
    Struct,
    frozen=True,
    kw_only=True,
    tag_field="act",
    tag=str.lower,
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    task: str | None = None


class Inform(Act, frozen=True):
    """`button` marks a value that was picked and not spoken, so that it cannot have been misheard."""

    slot: str
    value: Value | tuple[Value, ...]
    op: Op = "="
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    button: bool = False


class DontCare(Act, frozen=True):
    slot: str


class DontKnow(Act, frozen=True):
    slot: str


class Question(Act, frozen=True, tag="request"):
    """`value` is set if the user asks whether the row has just that, as in "does it have a terrace?".

    `about` is the name of a row other than the one on offer. Such a question is an aside.
    """

    slot: str
    value: str | None = None
    about: Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)] | None = None


class Prefer(Act, frozen=True):
    slot: str
    value: Direction


class Pick(Act, frozen=True):
    index: Annotated[int, Meta(ge=1, le=1_000_000)]


class Affirm(Act, frozen=True): ...


class Deny(Act, frozen=True): ...


class Alternatives(Act, frozen=True): ...


class Browse(Act, frozen=True): ...


class Restart(Act, frozen=True): ...


class Hello(Act, frozen=True): ...


class Thanks(Act, frozen=True): ...


class Bye(Act, frozen=True): ...


class Switch(Act, frozen=True):
    """Turns to the task that `task` names."""


class Aside(Act, frozen=True):
    """Something that the agent answers in passing. The tracker never hears it."""


class Options(Aside, frozen=True):
    """Asks which values a column has."""

    slot: str


class Compare(Aside, frozen=True):
    """Asks which of the listed rows has the lowest or highest value."""

    slot: str
    value: Direction


class Unsearchable(Aside, frozen=True):
    """A wish that fits no column, or a question that none answers."""

    text: Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)]
    asked: bool = False


class Ask(Aside, frozen=True):
    """A question for the owner's FAQ and documents. `about` is the name of a row, if it has one."""

    text: Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)]
    about: Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)] | None = None


class Ambiguous(Aside, frozen=True):
    """Words that could be any one of several wishes, the likeliest first."""

    text: Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)]
    readings: Annotated[tuple[Inform | Prefer, ...], Meta(min_length=2, max_length=5)]


class Entity(Struct, frozen=True):
    """`start` and `end` count the text's characters."""

    entity: str
    value: str
    start: int
    end: int


class Intent(Aside, frozen=True):
    """One of the owner's own intents."""

    name: Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)]
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    entities: tuple[Entity, ...] = ()


class SmallTalk(Aside, frozen=True):
    kind: TalkKind


class Recall(Aside, frozen=True):
    """Asks what has been booked."""


class Reference(Aside, frozen=True):
    """Gives a booking's reference."""

    text: Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)]


class Change(Aside, frozen=True):
    """Wants to change a booking that has been made."""


class Skip(Aside, frozen=True):
    """Does not want the task that `task` names."""


class Cancel(Aside, frozen=True):
    """The turn's `Inform` acts say which booking is meant."""


class Message(Aside, frozen=True):
    """For the owner, in answer to the offer to take one."""

    text: Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)]


class Help(Aside, frozen=True): ...


class Human(Aside, frozen=True): ...


class Repeat(Aside, frozen=True): ...


class Unsure(Aside, frozen=True): ...


class Unclear(Aside, frozen=True):
    """Stands for a text in which the parser found no act."""


class Request(Act, frozen=True):
    """`heard` is all that is repeated in passing, and `echo` the part of it that is plain values.

    On a schedule, `free` has days or times to choose from, and `proposal` is what a contact detail is for.
    """

    slot: str
    echo: dict[str, Any]
    heard: tuple[Constraint, ...] = ()
    again: bool = False  # the agent has a value for the slot, and doubts it
    free: tuple[Row, ...] = ()
    proposal: Row | None = None


class Confirm(Act, frozen=True):
    slot: str
    value: Value | tuple[Value, ...]
    op: Op


class Answer(Act, frozen=True, tag="inform"):
    slot: str
    value: Value | None
    about: str | None = None  # the member of a list that the user asked about


class Offer(Act, frozen=True):
    """`best` is set if no match suits the user's preference better, `again` if the matches start over.

    With several tasks, a yes to a `partial` offer books nothing yet: the last offer shows all rows at once.
    `replaces` is set if the row that the user had chosen for the task no longer fits.
    An offer that `changes` a booking has its reference there, and its present values in `instead_of`.
    """

    values: Row
    matches: int
    key: str
    best: Preference | None = None
    again: bool = False
    partial: bool = False
    replaces: bool = False
    free: tuple[Row, ...] = ()  # other times that would do
    changes: str | None = None
    instead_of: Row | None = None


class Book(Act, frozen=True):
    values: Row
    matches: int
    key: str
    changes: str | None = None  # the reference of a booking. It keeps the details that `values` lacks.


class Results(Act, frozen=True):
    rows: tuple[Row, ...]
    matches: int
    again: bool = False


class NoMatch(Act, frozen=True):
    """No row meets `constraints`, and all of them are needed for that."""

    alternatives: tuple[Row, ...]
    constraints: tuple[Constraint, ...]
    after_refusal: bool = False  # rows that the owner would not book are not counted


class ReqMore(Act, frozen=True):
    heard: tuple[Constraint, ...] = ()
    opening: bool = False  # the user has given no value yet


class Choose(Act, frozen=True):
    """Asks which wish the user meant by `text`."""

    text: str
    readings: tuple[Inform | Prefer, ...]


class ConfirmCancel(Act, frozen=True, tag="confirm_cancel"):
    reference: str
    title: str
    values: Row = {}


class RequestReference(Act, frozen=True, tag="request_reference"): ...


class OfferMessage(Act, frozen=True, tag="offer_message"): ...


class RequestMessage(Act, frozen=True, tag="request_message"): ...


# Questions that interrupt the task. Only an agent that is given a store asks them.
Interruption: TypeAlias = ConfirmCancel | RequestReference | OfferMessage | RequestMessage
UserAct: TypeAlias = (
    Inform | DontCare | DontKnow | Question | Prefer | Pick
    | Affirm | Deny | Alternatives | Browse | Restart | Hello | Thanks | Bye | Switch
    | Options | Compare | Unsearchable | Ask | Ambiguous | Intent
    | SmallTalk | Recall | Reference | Change | Skip | Message
    | Cancel | Help | Human | Repeat | Unsure | Unclear
)  # fmt: skip
AgentAct: TypeAlias = (
    Request | Confirm | Answer | Offer | Book | Results | NoMatch | ReqMore | Choose | Hello | Bye
    | Interruption
)  # fmt: skip
ActLike: TypeAlias = UserAct | Mapping[str, Any]

_USER_ACTS = {str(kind.__struct_config__.tag): kind for kind in get_args(UserAct)}
_AGENT_ACTS = {str(kind.__struct_config__.tag): kind for kind in get_args(AgentAct)}
_UNSAID = {
    "echo": {},
    "op": "=",
    "values": {},
    "matches": 1,
    "key": "",
    "alternatives": [],
    "constraints": [],
}


def scored(reading: Inform | Prefer, confidence: float | None) -> Inform | Prefer:
    return msgspec.structs.replace(reading, confidence=confidence) if isinstance(reading, Inform) else reading


def has(acts: Iterable[Act], kind: type | UnionType) -> bool:
    return any(isinstance(act, kind) for act in acts)


def is_aside(act: Act) -> bool:
    return isinstance(act, Aside) or (isinstance(act, Question) and act.about is not None)


def to_json(acts: Iterable[Struct]) -> list[dict[str, Any]]:
    """Acts as the plain objects of the JSON protocol."""
    return msgspec.json.decode(msgspec.json.encode(list(acts)))


def user_acts(acts: Iterable[ActLike]) -> list[UserAct]:
    """Check acts given as objects or as JSON mappings. Raises InputError."""
    if isinstance(acts, str | Mapping) or not isinstance(acts, Iterable):
        raise InputError('acts must be a list, such as [{"act": "affirm"}]')
    acts = list(acts)
    if len(acts) > MAX_ACTS:
        raise InputError(f"a turn holds at most {MAX_ACTS} acts; send fewer")
    return [_user_act(msgspec.to_builtins(act) if isinstance(act, Act) else act) for act in acts]


def agent_acts(acts: Any) -> list[AgentAct]:
    """Check the agent's acts, given as JSON. Fields that only its own acts would have may be left out."""
    try:
        given = msgspec.convert(acts, list[dict[str, Any]])
        return [msgspec.convert(_completed(act), AgentAct) for act in given]  # pyright: ignore
    except msgspec.ValidationError as error:
        cause = str(error).replace("$.", "")[:200]
        raise InputError(f"in the agent's acts, {cause}; see docs/python.md") from None


def _completed(act: dict[str, Any]) -> dict[str, Any]:
    kind = _AGENT_ACTS.get(str(act.get("act")))
    fields = {"act", *kind.__struct_fields__} if kind else set(act)
    return {field: value for field, value in (_UNSAID | act).items() if field in fields}


def _user_act(given: Any) -> UserAct:
    if not isinstance(given, Mapping) or not isinstance(name := given.get("act"), str):
        raise InputError(f'{brief(given)} is not an act; write one like {{"act": "affirm"}}')
    if name not in _USER_ACTS:
        raise InputError(f"users have no act {brief(name)}; {suggest(name, _USER_ACTS)}")
    if name not in ("inform", "intent"):  # a recogniser may score every act, but only values are weighed
        given = {field: value for field, value in given.items() if field != "confidence"}
    try:
        act = msgspec.convert(given, _USER_ACTS[name])
    except msgspec.ValidationError as error:
        cause = re.sub(r"\s+", " ", str(error).replace("$.", ""))[:200]
        raise InputError(f"in the {name} act, {cause}; see docs/python.md") from None
    if isinstance(act, Switch) and act.task is None:
        raise InputError('the switch act names no task; write it like {"act": "switch", "task": "hotel"}')
    if isinstance(act, Inform):
        values = Constraint(act.slot, act.value).values
        if len(values) > MAX_VALUES or any(len(str(value)) > MAX_VALUE_LENGTH for value in values):
            raise InputError(
                f"an act holds at most {MAX_VALUES} values of {MAX_VALUE_LENGTH} characters; send less"
            )
        if any(isinstance(value, float) and not math.isfinite(value) for value in values):
            raise InputError(f"the value for {brief(act.slot)} is not a number; send a finite one")
    return act
