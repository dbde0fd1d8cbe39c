"""Answers to what a user says on the side. None of it reaches the tracker."""

from collections.abc import Iterator, Sequence

from ...kb.domain import Domain
from ...kb.queries.tallies import extremes
from ...kb.search import common_values, offered_rows
from .. import acts as a
from ..core.codec import offered_values
from ..replies import Notice
from ..state import State
from .other_rows import answer_about

_MOST_OPTIONS = 12


def for_tracker(
    acts: Sequence[a.UserAct], is_booked: bool, context: Sequence[a.AgentAct] = ()
) -> list[a.UserAct]:
    """The acts about the task. A yes that comes with a doubt or a condition does not count."""
    if any(isinstance(act, a.Cancel) for act in acts):
        return [] if is_booked else [a.Restart()]
    if a.has(acts, a.Change):
        if is_booked or not _is_searching(context):
            return []  # its values would start a new booking
        acts = [act for act in acts if not isinstance(act, a.Change | a.Affirm)]
    harmless = a.Intent | a.Ask if context and isinstance(context[-1], a.Confirm) else a.Intent
    is_hedged = any(a.is_aside(act) and not isinstance(act, harmless) for act in acts)
    on_task: list[a.UserAct] = [
        act for act in acts if not a.is_aside(act) and not (is_hedged and act == a.Affirm())
    ]
    _, *unasked = [act for act in acts if isinstance(act, a.Ambiguous)] or [None]  # one question at a time
    return on_task + [a.scored(act.readings[0], 0.5) for act in unasked if act]


def answer_asides(acts: Sequence[a.UserAct], before: State, state: State) -> Iterator[Notice]:
    """`state` has heard the rest of the turn."""
    for act in acts:
        match act:
            case a.Options() if act.slot not in state.terms.domain.timed:
                yield _options(act, state)
            case a.Compare():
                yield _comparison(act, state)
            case a.Unsearchable():
                yield Notice("unanswerable" if act.asked else "unsearchable", value=act.text)
            case a.Intent():
                yield Notice("intent", value=act.name)
            case a.Cancel():
                dropped = "cancelled" if before.has_search else "no_booking"
                yield Notice("already_booked" if state.is_booked else dropped)
            case a.Change() if not a.has(acts, a.Cancel):
                if before.is_booked or not _is_searching(before.last_acts):
                    yield Notice("cannot_change" if before.is_booked else "nothing_to_change")
            case a.Recall() | a.Reference() if act is recall_in(acts):
                yield Notice("recall", row=_booked(before)) if before.is_booked else Notice("nothing_booked")
            case a.Question(about=str()):
                yield answer_about(act, before)
            case a.SmallTalk():
                yield Notice("smalltalk", value=act.kind)
                yield from [Notice("human")] * (act.kind == "complaint" and not a.has(acts, a.Human))
            case a.Help():
                yield Notice("help", wishes=tuple(state.constraints))
            case a.Human():
                yield Notice("human")
            case a.Unsure():
                yield Notice("unsure")
            case a.Unclear():
                yield Notice("not_understood")


def acknowledge(
    acts: Sequence[a.UserAct], reply: Sequence[a.AgentAct], told: Sequence[Notice], domain: Domain
) -> Iterator[Notice]:
    """Own up to a preference or a question that the reply would otherwise pass over in silence."""
    if isinstance(reply[-1], a.Request | a.Confirm | a.ReqMore | a.Choose | a.NoMatch):
        answered = {act.slot for act in reply if isinstance(act, a.Answer)}
        answered |= {notice.slot for notice in told if notice.kind in ("cell", "cells", "options", "span")}
        named = [
            (act, domain.names[domain.number(act.slot)])
            for act in acts
            if isinstance(act, a.Prefer | a.Question) and not a.is_aside(act)
        ]
        yield from [
            Notice("preference", name, act.value) for act, name in named if isinstance(act, a.Prefer)
        ][-1:]
        kept = [name for act, name in named if isinstance(act, a.Question) and name not in answered]
        yield from [Notice("question_kept", name) for name in kept if name not in domain.details][:1]


def listed_rows(acts: Sequence[a.AgentAct]) -> tuple[a.Row, ...]:
    """The rows that the agent's last move listed by number."""
    move = acts[-1] if acts else None
    return (
        move.rows if isinstance(move, a.Results) else move.alternatives if isinstance(move, a.NoMatch) else ()
    )


def recall_in(acts: Sequence[a.UserAct]) -> a.UserAct | None:
    """The act that asks what was booked. Beside a cancel or a change, a reference only says which booking."""
    asks = (act for act in acts if isinstance(act, a.Recall | a.Reference))
    return None if a.has(acts, a.Cancel | a.Change) else next(asks, None)


def _is_searching(context: Sequence[a.AgentAct]) -> bool:
    move = context[-1] if context else a.Bye()
    return not (isinstance(move, a.Bye) or (isinstance(move, a.ReqMore) and move.opening))


def _booked(state: State) -> a.Row:
    """It lacks a row that has left the table or sold out, unless that has only just been booked."""
    if isinstance(move := state.last_acts[-1], a.Book):
        return move.values
    domain = state.terms.domain
    rows = state.dialogues["tasks"]["row"][0, : len(domain.tasks)].tolist()
    known = {task: row for task, row in enumerate(rows) if row >= 0}
    return offered_values(domain, known, state.constraints, state.dialogues["opening"][0])


def _options(act: a.Options, state: State) -> Notice:
    """A column's values among the rows that meet the user's other wishes, or else among all rows."""
    domain = state.terms.domain
    name = domain.names[domain.number(act.slot)]
    if name in domain.details:
        return Notice("unusable_detail", name)
    wishes = tuple(w for w in state.constraints if w.slot != name and w.slot not in domain.details)
    if not (values := common_values(domain, name, wishes)):
        wishes, values = (), common_values(domain, name)
    if name in domain.ordered and len(values) > _MOST_OPTIONS:
        return Notice("span", name, extremes(domain, name, offered_rows(domain, wishes)), wishes, len(values))
    return Notice("options", name, tuple(values[:_MOST_OPTIONS]), wishes, len(values))


def _comparison(act: a.Compare, state: State) -> Notice:
    """The places, from 1, of the listed rows that have the lowest or highest value."""
    domain = state.terms.domain
    name = domain.names[domain.ordered_number(act.slot)]
    cells = (row.get(name) for row in listed_rows(state.last_acts))
    meanings = [None if cell is None else domain.meaning(name, cell) for cell in cells]
    numbers = [number for number in meanings if isinstance(number, float)]
    best = (max if act.value == "high" else min)(numbers, default=None)
    places = tuple(place for place, number in enumerate(meanings, 1) if numbers and number == best)
    return Notice("highest" if act.value == "high" else "lowest", name, places)
