"""Which task a user's acts are about, in a domain of several."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...kb.constraints import Constraint
from ...kb.domain import Domain
from ...kb.index.exact_lookup import NO_ROW
from .. import acts as a
from ..state import State

SAME = "same"  # as the value of a detail that is compared with a column: what that column has


def addressed(acts: Sequence[a.UserAct], domain: Domain, focus: int) -> list[a.UserAct]:
    """The acts with their slots' full names. One that asks for another task's rows switches to it first.

    A name that several tasks use means that of the act's `task`, or else of the task under discussion.
    Raises InputError for a task that the domain lacks.
    """
    found: list[a.UserAct] = []
    for act in acts:
        task = focus if act.task is None else domain.task_number(act.task)
        if not domain.is_composite or isinstance(act, a.Skip):
            found.append(act)
        elif isinstance(act, a.Switch):
            found, focus = [*found, act], task
        elif slot := getattr(act, "slot", None):
            found.append(replace(act, slot=domain.full_name(slot, task), task=None))
        elif act.task and isinstance(act, a.Alternatives | a.Browse | a.Pick):
            found += [a.Switch(task=act.task), replace(act, task=None)]
        else:
            found.append(replace(act, task=None))
    return found


def held_values(state: State) -> list[Constraint]:
    """The wishes and details, after the chosen rows' cells that a detail is compared with."""
    domain = state.terms.domain
    ends = ((link.right.slot, state.chosen[link.right.task]) for link in domain.bounds.values())
    cells = ((column, domain.rows.values(row)[column]) for column, row in ends if row != NO_ROW)
    return [*(Constraint(column, cell) for column, cell in cells if cell is not None), *state.constraints]


def with_linked_value(act: a.UserAct, state: State) -> a.UserAct:
    """For SAME, the value that the user has asked for, or else the cell of the chosen row."""
    domain = state.terms.domain
    if not (isinstance(act, a.Inform) and act.value == SAME and (link := domain.bounds.get(act.slot))):
        return act
    column, row = link.right.slot, state.chosen[link.right.task]
    wished = [wish.value for wish in state.constraints if (wish.slot, wish.op) == (column, "=")]
    value = next(iter(wished), None) or (row != NO_ROW and domain.rows.values(row)[column])
    return replace(act, value=value) if value else act


def with_followers(acts: Sequence[a.UserAct], state: State) -> list[a.UserAct]:
    """A detail that was the same as the column it is compared with moves when the wish for that does."""
    domain, found = state.terms.domain, list(acts)
    if not domain.bounds or state.is_booked:
        return found
    held = {wish.slot: wish.values[0] for wish in held_values(state) if wish.op == "="}
    given = {act.slot: act for act in acts if isinstance(act, a.Inform)}
    for name, link in domain.bounds.items():
        moved, column = given.get(link.right.slot), link.right.slot
        if moved and moved.op == "=" and name not in given and held.keys() >= {name, column}:
            is_tied = domain.meaning(name, held[name]) == domain.meaning(column, held[column])
            found += [replace(moved, slot=name)] * (is_tied and not isinstance(moved.value, tuple))
    return found
