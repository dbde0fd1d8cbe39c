"""What some acts mean from a user who is trying to remember a row."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...kb.domain import Domain
from ...kb.soft import soft_table
from ...kb.tables.values import normal, spell
from .. import acts as a
from .non_task_acts import listed_rows

_ONE_OF_SEVERAL = 0.6  # the confidence in each reading of an ambiguous word
_AN_END, _END_CONFIDENCE = 0.3, 0.8  # "an old one" is among this share of the rows


def recalled(
    acts: Sequence[a.UserAct], context: Sequence[a.AgentAct], domain: Domain, is_stalled: bool = False
) -> list[a.UserAct]:
    """The acts as a find task takes them. Doing this again changes nothing."""
    if not domain.task.finds:
        return list(acts)
    move = context[-1] if context else None
    found = [one for act in acts for one in _memories(act, context, domain)]
    if isinstance(move, a.Request) and found:
        is_lost = is_stalled and all(isinstance(act, a.Unclear | a.Unsearchable) for act in found)
        if is_lost or all(isinstance(act, a.Deny | a.Unsure) for act in found):
            return [a.DontKnow(move.slot)]
    begins_anew = isinstance(move, a.Bye) and any(isinstance(act, a.Inform | a.Hello) for act in found)
    return [a.Restart(), *found] if begins_anew and a.Restart() not in found else found


def _memories(act: a.UserAct, context: Sequence[a.AgentAct], domain: Domain) -> Iterator[a.UserAct]:
    title = domain.task.name_column
    match act:
        case a.Ambiguous():  # the lookup can weigh every reading, so there is no need to ask
            for reading in act.readings:
                yield from _memories(a.scored(reading, _ONE_OF_SEVERAL), context, domain)
        case a.Prefer():
            yield from _an_end(act, domain)
        case a.Question() if domain.names[domain.number(act.slot)] == title:
            pass  # that is what the whole conversation is for
        case a.Inform(op="=") if act.slot == title and (place := _place_of(act, context, title)):
            yield a.Pick(place)
        case _:
            yield act


def _an_end(act: a.Prefer, domain: Domain) -> Iterator[a.Inform]:
    number, table = domain.ordered_number(act.slot), soft_table(domain)
    cells, name = table.cells, domain.names[number]
    values = np.arange(cells.starts[number], cells.starts[number + 1])
    if len(values := values[np.isfinite(cells.positions[values])][:: 1 if act.value == "low" else -1]):
        shares = cells.priors[values].cumsum()
        bound = table.spelling(name, cells.examples[values[shares.searchsorted(_AN_END * shares[-1])]])
        yield a.Inform(name, bound, "<=" if act.value == "low" else ">=", _END_CONFIDENCE)


def _place_of(act: a.Inform, context: Sequence[a.AgentAct], title: str) -> int | None:
    """Of the one listed row that has this name, from 1."""
    said = None if isinstance(act.value, tuple) else normal(spell(act.value))
    places = [
        n for n, row in enumerate(listed_rows(context), 1) if normal(spell(row.get(title) or "")) == said
    ]
    return places[0] if len(places) == 1 else None
