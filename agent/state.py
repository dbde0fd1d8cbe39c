"""A conversation between turns, and its lasting form: JSON of slot names, spelt values and row keys."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ..kb.compiled import Record
from ..kb.constraints import Constraint, Preference
from ..kb.domain import Domain
from ..kb.errors import InputError
from ..kb.index.exact_lookup import NO_ROW, NO_SLOT
from ..kb.queries.terms import Terms
from ..kb.schedule.diary import booking_number
from ..kb.schedule.free_times import MAX_REFUSED_STARTS
from .acts import AgentAct, Confirm, NoMatch, Offer, ReqMore, Request, Results
from .bookings import Aftersales
from .core import records as r
from .core.availability import has_opening
from .core.codec import held_wishes, offered_values

FORMAT = 1
_HINT_AFTER, _PERSON_AFTER = 2, 3  # turns in a row that lead nowhere
_MOVES = {
    Request: r.REQUEST,
    Confirm: r.CONFIRM,
    Offer: r.OFFER,
    NoMatch: r.NOMATCH,
    ReqMore: r.REQMORE,
    Results: r.RESULTS,
}
_ROW_LISTS = {"listed": r.MAX_LISTED, "passed": r.MAX_PASSED, "refused": r.MAX_REFUSED}
_Counts: TypeAlias = dict[str, Annotated[int, Meta(ge=0, lt=2**31)]]


@dataclass(frozen=True)
class State:
    """Never changed once made. Its tokens and row numbers mean something only to the agent that made it."""

    dialogues: np.ndarray  # one DIALOGUE
    terms: Terms
    last_acts: tuple[AgentAct, ...] = ()
    sentences: dict[str, int] = field(default_factory=dict)  # how often the wording has used each
    stalls: int = 0  # turns in a row that brought the conversation no further
    questions: tuple[str, ...] = ()  # side questions that wait for a row
    is_alone: bool = True  # the last reply held its question, and nothing else to acknowledge
    aftersales: Aftersales = field(default_factory=Aftersales)

    @property
    def constraints(self) -> list[Constraint]:
        """The wishes and details that the tracker holds."""
        return held_wishes(self.dialogues[0], self.terms)

    @property
    def move(self) -> AgentAct | None:
        """The agent's last on the task."""
        return self.last_acts[-1] if self.last_acts else None

    def copy(self) -> "State":
        """One whose record may be changed."""
        return replace(self, dialogues=self.dialogues.view(np.uint8).copy().view(r.DIALOGUE))

    def with_aftersales(self, **changes: Any) -> "State":
        return replace(self, aftersales=msgspec.structs.replace(self.aftersales, **changes))

    @property
    def is_booked(self) -> bool:
        return bool(self.dialogues["tasks"]["booked"][0, 0])

    @property
    def needs_a_hint(self) -> bool:
        return self.stalls >= _HINT_AFTER

    @property
    def needs_a_person(self) -> bool:
        return self.stalls >= _PERSON_AFTER

    def unstalled(self) -> "State":
        return replace(self, stalls=0)

    @property
    def has_search(self) -> bool:
        """Whether the user has given a wish or seen a row."""
        return bool(self.constraints) or isinstance(self.move, Offer | Results | NoMatch)

    @property
    def focus(self) -> int:
        """The task under discussion."""
        return int(self.dialogues["focus"][0])

    @property
    def task_name(self) -> str | None:
        """Of the task under discussion, if there are several."""
        domain = self.terms.domain
        return domain.tasks[self.focus].name if domain.is_composite else None

    @property
    def chosen(self) -> list[int]:
        """For each task, the row that the user has said yes to while others were open, or NO_ROW."""
        return self.dialogues["tasks"]["chosen"][0, : len(self.terms.domain.tasks)].tolist()

    def to_json(self) -> dict[str, Any]:
        """What `Agent.resume` reads."""
        return msgspec.json.decode(msgspec.json.encode(_saved(self)))


class _Belief(Struct):
    wish: Constraint
    weight: Annotated[float, Meta(ge=0, le=1)]
    flags: list[str]


class _Task(Struct):
    history: _Counts
    row: str | None
    cursor: str | None
    page_end: str | None
    preference: Preference | None
    listed: Annotated[list[str | None], Meta(max_length=r.MAX_LISTED)]
    passed: list[str | None]
    refused: list[str | None]
    chosen: str | None = None


_Moment: TypeAlias = Annotated[int, Meta(ge=0, lt=2**31)]


class _Calendar(Struct):
    opening: tuple[str | None, _Moment, _Moment, _Moment, _Moment] | None  # a member, then as in OPENING
    passed_until: _Moment
    refused: Annotated[list[_Moment], Meta(max_length=MAX_REFUSED_STARTS)]


class _Saved(Struct):
    format: Literal[1]
    history: _Counts
    score_sum: Annotated[float, Meta(ge=0, lt=2**31)]
    accepted: bool
    tasks: dict[str, _Task]
    slots: dict[str, _Counts]
    beliefs: Annotated[list[_Belief], Meta(max_length=r.MAX_BELIEFS)]
    last_acts: tuple[AgentAct, ...]
    sentences: _Counts = {}
    stalls: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    focus: str | None = None
    questions: tuple[str, ...] = ()
    is_alone: bool = False
    calendar: _Calendar | None = None
    aftersales: Aftersales = Aftersales()


def _counts(records: np.ndarray, fields: tuple[str, ...]) -> list[dict[str, int]]:
    """For each record, those of its fields that are not zero."""
    columns = (records[name].tolist() for name in fields)
    rows = zip(*columns, strict=True)
    return [{name: n for name, n in zip(fields, row, strict=True) if n} if any(row) else {} for row in rows]


def _saved_task(task: Record, history: dict[str, int], domain: Domain) -> _Task:
    def key(row: int) -> str | None:
        return None if row == NO_ROW else domain.rows.key(row)

    def keys(name: str) -> list[str | None]:
        """A ring of rows, oldest first."""
        count, size = int(task[f"{name}_count"]), _ROW_LISTS[name]
        return [key(task[name][place % size]) for place in range(max(0, count - size), count)]

    preference = None
    if task["prefer_slot"] != NO_SLOT:
        preference = Preference(domain.names[task["prefer_slot"]], "high" if task["prefer_high"] else "low")
    rows = (key(task["row"]), key(task["cursor"]), key(task["page_end"]))
    return _Task(
        history, *rows, preference, keys("listed"), keys("passed"), keys("refused"), key(task["chosen"])
    )


def _saved(state: State) -> _Saved:
    dialogue, domain = state.dialogues[0], state.terms.domain
    tasks = dialogue["tasks"][: len(domain.tasks)]
    slots = zip(domain.names, _counts(dialogue["slots"][: len(domain.names)], r.SLOT_HISTORY), strict=True)
    beliefs = dialogue["beliefs"][: dialogue["belief_count"]]
    held = zip(
        beliefs["token"].tolist(), beliefs["weight"].tolist(), _counts(beliefs, r.BELIEF_FLAGS), strict=True
    )
    return _Saved(
        format=FORMAT,
        history=_counts(state.dialogues, r.DIALOGUE_HISTORY)[0],
        score_sum=float(dialogue["score_sum"]),
        accepted=bool(dialogue["accepted"]),
        tasks={
            spec.name: _saved_task(task, history, domain)
            for spec, task, history in zip(domain.tasks, tasks, _counts(tasks, r.TASK_HISTORY), strict=True)
        },
        slots={name: counts for name, counts in slots if counts},
        beliefs=[
            _Belief(state.terms.constraints[token], weight, list(flags)) for token, weight, flags in held
        ],
        last_acts=state.last_acts,
        sentences=state.sentences,
        stalls=state.stalls,
        focus=state.task_name,
        questions=state.questions,
        is_alone=state.is_alone,
        calendar=_saved_calendar(dialogue, domain.diary.members) if domain.diary else None,
        aftersales=state.aftersales,
    )


def _saved_calendar(dialogue: Record, members: list[str]) -> _Calendar:
    (_, resource, *when), query = dialogue["opening"].tolist(), dialogue["query"]
    opening = (members[resource] if members else None, *when) if has_opening(dialogue) else None
    return _Calendar(
        opening, int(dialogue["passed_until"]), query["refused"][: query["refused_count"]].tolist()
    )


def _restore_calendar(dialogue: Record, saved: _Calendar, members: list[str]) -> None:
    query, row = dialogue["query"], dialogue["tasks"][0]["row"]
    dialogue["passed_until"], query["refused_count"] = saved.passed_until, len(saved.refused)
    query["refused"][: len(saved.refused)] = saved.refused
    if saved.opening and saved.opening[0] in (members or [None]):
        member, *when = saved.opening
        dialogue["opening"] = (row, members.index(member) if member else row, *when)


def restore(document: Any, start: Callable[[Aftersales], State]) -> State:
    """Fill a new conversation's record from saved JSON, leaving out what the domain no longer has."""
    try:
        saved = msgspec.convert(document, _Saved)
    except msgspec.ValidationError as error:
        raise InputError(
            f"this is not a saved conversation of format {FORMAT} ({error}); start a new one"
        ) from None
    blank = start(saved.aftersales)
    dialogue, domain = blank.dialogues[0], blank.terms.domain
    _set_counts(dialogue, r.DIALOGUE_HISTORY, saved.history)
    dialogue["score_sum"] = saved.score_sum
    for number, name in enumerate(domain.names):
        _set_counts(dialogue["slots"][number], r.SLOT_HISTORY, saved.slots.get(name, {}))
    for belief in saved.beliefs:
        _restore_belief(dialogue, belief, blank.terms)
    names = [task.name for task in domain.tasks]
    tasks = saved.tasks if domain.is_composite else dict(zip(names, saved.tasks.values(), strict=False))
    for number, name in enumerate(names):
        if name in tasks:
            # Conversations saved by 0.2 have some of the task's counts among their own.
            _set_counts(dialogue["tasks"][number], r.TASK_HISTORY, saved.history)
            _restore_task(dialogue["tasks"][number], tasks[name], blank.terms)
    if domain.diary and saved.calendar:
        _restore_calendar(dialogue, saved.calendar, domain.diary.members)
    if saved.aftersales.stage == "changing" and saved.aftersales.subject:
        dialogue["query"]["moving"] = booking_number(saved.aftersales.subject.reference)
    move = saved.last_acts[-1] if saved.last_acts else None
    dialogue["accepted"] = saved.accepted and isinstance(move, Offer)
    dialogue["focus"] = names.index(saved.focus) if saved.focus in names else 0
    _restore_reply(blank, move)
    kept = ("last_acts", "sentences", "stalls", "questions", "is_alone")
    return replace(blank, **{name: getattr(saved, name) for name in kept})


def _restore_reply(state: State, move: AgentAct | None) -> None:
    """As much of the agent's last move as the tracker needs to hear the answer."""
    dialogue, domain = state.dialogues[0], state.terms.domain
    reply, tasks, focus = dialogue["reply"], dialogue["tasks"], int(dialogue["focus"])
    reply["kind"], reply["task"] = _MOVES.get(type(move), r.NO_MOVE), focus
    if isinstance(move, Request | Confirm):
        if move.slot in domain.tracked:
            reply["slot"] = domain.number(move.slot)
        else:
            reply["kind"] = r.NO_MOVE
    elif isinstance(move, Offer):
        reply["prefer_slot"] = tasks[focus]["prefer_slot"] if move.best else NO_SLOT
        reply["prefer_high"], reply["standing"] = tasks[focus]["prefer_high"], tasks["row"]
        wanted = (task for task in range(len(domain.tasks)) if not tasks[task]["skipped"])
        rows = {task: int(tasks[task]["row"]) for task in ([focus] if move.partial else wanted)}
        reply["covers"] = sum(1 << task for task in rows)
        is_gone = NO_ROW in rows.values() or (domain.diary and not has_opening(dialogue))
        if is_gone or move.values != offered_values(domain, rows, state.constraints, dialogue["opening"]):
            reply["kind"] = r.NO_MOVE  # a yes would be to something that is no longer on offer
            tasks[focus]["wants_offer"] = 1


def _set_counts(record: Record, fields: tuple[str, ...], counts: dict[str, int]) -> None:
    for name in fields:
        if name in counts:
            record[name] = min(counts[name], np.iinfo(record.dtype[name]).max)


def _restore_belief(dialogue: Record, saved: _Belief, terms: Terms) -> None:
    try:
        token = terms.token(saved.wish)
    except InputError:
        return
    wish = terms.constraints[token]
    if wish.slot in terms.domain.details and not terms.domain.is_usable_detail(wish):
        return
    belief = dialogue["beliefs"][dialogue["belief_count"]]
    belief["token"], belief["slot"], belief["weight"] = token, terms.domain.number(wish.slot), saved.weight
    _set_counts(belief, r.BELIEF_FLAGS, dict.fromkeys(saved.flags, 1))
    dialogue["belief_count"] += 1


def _restore_task(task: Record, saved: _Task, terms: Terms) -> None:
    domain = terms.domain
    _set_counts(task, r.TASK_HISTORY, saved.history)
    for name in ("row", "chosen", "cursor", "page_end"):
        task[name] = domain.rows.find(getattr(saved, name))
    for name, size in _ROW_LISTS.items():
        keys = getattr(saved, name)[-size:]
        task[name][: len(keys)], task[f"{name}_count"] = [domain.rows.find(key) for key in keys], len(keys)
    if saved.preference and saved.preference.slot in (*domain.ordered, *domain.timed):
        task["prefer_slot"] = domain.number(saved.preference.slot)
        task["prefer_high"] = saved.preference.value == "high"
