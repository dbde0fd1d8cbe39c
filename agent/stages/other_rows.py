"""Questions about a row that the user names, which leave the search and the offer as they are."""

import numpy as np

from ...kb.constraints import Constraint
from ...kb.search import matching_rows
from ...kb.tables.values import normal, spell
from .. import acts as a
from ..replies import Notice
from ..state import State

_MOST_VALUES = 6


def answer_about(question: a.Question, state: State) -> Notice:
    """The row's cell, or the values of all rows of that name if they differ."""
    domain = state.terms.domain
    name = domain.names[domain.number(question.slot)]
    if name in domain.details:
        return Notice("unanswerable", value=domain.label(name))
    title = domain.tasks[domain.owners[name][0]].name_column
    if not (rows := _named(question.about or "", title, name, state)):
        return Notice("unknown_row", value=question.about)
    cells = tuple(dict.fromkeys(cell for row in rows if (cell := row[name]) is not None))
    if len(cells) > 1:
        wish = Constraint(title, rows[0][title] or "")
        return Notice("options", name, cells[:_MOST_VALUES], (wish,), len(cells))
    return Notice("cell", name, question.value, row={title: rows[0][title], name: next(iter(cells), None)})


def _named(said: str, title: str, name: str, state: State) -> list[a.Row]:
    """Rows that the user has just been shown come before others of the same name."""
    domain, move = state.terms.domain, state.last_acts[-1] if state.last_acts else None
    shown = [*getattr(move, "rows", ()), *getattr(move, "alternatives", ())]
    if seen := [row for row in shown if name in row and normal(spell(row.get(title) or "")) == normal(said)]:
        return seen
    titles, cells = domain.rows.columns[title], domain.rows.columns[name]
    if title in domain.searchable:
        rows = matching_rows(domain, [Constraint(title, said)])
    else:
        codes = [code for code, one in enumerate(titles.spellings) if code and normal(one) == normal(said)]
        rows = np.flatnonzero(np.isin(titles.codes, codes))
    _, firsts = np.unique(cells.codes[rows], return_index=True)
    return [{title: titles.cell(row) or None, name: cells.cell(row) or None} for row in rows[firsts].tolist()]
