"""Questions about rows that are not on offer, which leave the search and the offer as they are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...kb.constraints import Constraint
from ...kb.domain import Domain
from ...kb.queries.tallies import extremes
from ...kb.search import matching_rows, offered_rows
from ...kb.tables.values import normal, spell
from .. import acts as a
from ..replies import Notice
from ..state import State

_MOST_VALUES, _MOST_ROWS, _FEW_ROWS = 6, 12, 3


def answer_about(question: a.Question, state: State) -> Notice:
    """Rows that the user has just been shown come before others of the same name."""
    domain, move, said = state.terms.domain, state.move, question.about or ""
    name = domain.names[domain.number(question.slot)]
    if name in domain.details:
        return Notice("unanswerable", value=domain.label(name))
    title = domain.tasks[domain.owners[name][0]].name_column
    shown = [*getattr(move, "rows", ()), *getattr(move, "alternatives", ())]
    if seen := [row for row in shown if name in row and normal(spell(row.get(title) or "")) == normal(said)]:
        return _told(seen, title, name, question)
    if not len(rows := _named(said, title, domain)):
        return Notice("unknown_row", value=question.about)
    return cells_of(rows, question, domain)


def answers_on_a_few(heard: Sequence[a.UserAct], reply: Sequence[a.AgentAct], state: State) -> list[Notice]:
    """Once few rows are left, a question need not wait for the offer."""
    domain, answered = state.terms.domain, {act.slot for act in reply if isinstance(act, a.Answer)}
    asked = [act for act in heard if isinstance(act, a.Question) and act.slot in domain.task.slots]
    is_asking = isinstance(reply[-1], a.Request | a.Confirm | a.ReqMore) and _books_a_row(domain)
    most = _MOST_ROWS if all(domain.slots[act.slot].type == "yes/no" for act in asked) else _FEW_ROWS
    if not (asked and is_asking and 0 < state.dialogues["tasks"]["matches"][0, 0] <= most):
        return []
    rows = offered_rows(domain, [wish for wish in state.constraints if wish.slot in domain.searchable])
    return [cells_of(rows, act, domain) for act in asked if act.slot not in answered and len(rows)]


def wants_to_see(acts: Sequence[a.UserAct], state: State) -> bool:
    """Whoever names several rows, or only asks for the cheapest, expects a list and not a question."""
    domain = state.terms.domain
    if not _books_a_row(domain) or a.has(acts, a.Browse | a.Pick):
        return False
    wishes = [act for act in acts if isinstance(act, a.Inform)]
    names = [act.value for act in wishes if (act.slot, act.op) == (domain.task.name_column, "=")]
    is_bare = a.has(acts, a.Prefer) and not (wishes or state.constraints or a.has(state.last_acts, a.Offer))
    return is_bare or any(isinstance(value, tuple) for value in names)


def _books_a_row(domain: Domain) -> bool:
    return not (domain.is_composite or domain.task.finds)


def cells_of(rows: NDArray[np.intp], question: a.Question, domain: Domain) -> Notice:
    """The answer for some rows: one cell, a cell for each name, or the range if there are many."""
    name = domain.names[domain.number(question.slot)]
    title = domain.tasks[domain.owners[name][0]].name_column
    titles, cells = domain.rows.columns[title], domain.rows.columns[name]
    _, firsts = np.unique([titles.codes[rows], cells.codes[rows]], axis=1, return_index=True)
    if len(firsts) > _MOST_ROWS and name in domain.ordered and (ends := extremes(domain, name, rows)):
        return Notice("span", name, ends, count=len(firsts))
    found: list[a.Row] = [
        {title: titles.cell(n) or None, name: cells.cell(n) or None} for n in np.sort(rows[firsts]).tolist()
    ]
    return _told(found, title, name, question)


def _told(rows: Sequence[a.Row], title: str, name: str, question: a.Question) -> Notice:
    filled = [row for row in rows if row[name] is not None]
    cells = tuple(dict.fromkeys(cell for row in rows if (cell := row[name]) is not None))
    if len({row[title] for row in rows}) > 1 and filled:
        return Notice("cells", name, rows=tuple(filled[:_MOST_ROWS]), count=len(filled))
    if len(cells) > 1:
        return Notice(
            "options", name, cells[:_MOST_VALUES], (Constraint(title, rows[0][title] or ""),), len(cells)
        )
    return Notice("cell", name, question.value, row={title: rows[0][title], name: next(iter(cells), None)})


def _named(said: str, title: str, domain: Domain) -> NDArray[np.intp]:
    """The rows of that name, or else of that kind, as "the hut" is."""
    titles = domain.rows.columns[title]
    if title in domain.searchable:
        rows = matching_rows(domain, [Constraint(title, said)])
    else:
        codes = [code for code, one in enumerate(titles.spellings) if code and normal(one) == normal(said)]
        rows = np.flatnonzero(np.isin(titles.codes, codes))
    kinds = (name for name in domain.searchable if domain.slots[name].type == "text")
    while not len(rows) and (kind := next(kinds, None)):
        rows = matching_rows(domain, [Constraint(kind, said)])
    return rows
