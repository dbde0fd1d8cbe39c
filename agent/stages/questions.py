"""Side questions: which row they are about, and keeping those that depend on a row until there is one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from ...kb.index.exact_lookup import NO_ROW
from ...kb.search import matching_rows
from .. import acts as a
from ..protocols import Language
from ..replies import Notice
from ..state import State

MAX_QUESTIONS = 3  # answered in one turn, or kept


def answer_questions(
    acts: Sequence[a.UserAct], state: State, language: Language
) -> tuple[State, list[Notice]]:
    """`state` has heard the rest of the turn, and made its move."""
    asked = [act for act in acts if isinstance(act, a.Ask)][:MAX_QUESTIONS]
    if not (asked or state.questions):
        return state, []
    rows, notices = rows_under_discussion(state), []
    kept = [] if any(isinstance(act, a.Restart | a.Cancel) for act in acts) else list(state.questions)
    if rows:
        due, kept = [text for text in kept if a.Ask(text) not in asked], []
        notices += [structs.replace(language.answer(text, rows), question=text) for text in due]
    for act in asked:
        notices.append(language.answer(act.text, [act.about] if act.about else rows))
        kept += [act.text] * (notices[-1].kind == "depends_on_row" and act.text not in kept)
    return replace(state, questions=tuple(kept[-MAX_QUESTIONS:])), notices


def rows_under_discussion(state: State) -> list[str]:
    """For each task, the name of its row on offer, booked or ranked first, or else the one asked for."""
    domain, names = state.terms.domain, []
    for task, place in zip(domain.tasks, state.dialogues["tasks"][0], strict=False):
        column = domain.rows.columns[task.name_column]
        wishes = [wish for wish in state.constraints if wish.slot == task.name_column]
        row = place["listed"][0] if task.finds and place["listed_count"] else place["row"]
        codes = np.unique(
            column.codes[[row] if row != NO_ROW else matching_rows(domain, wishes) if wishes else []]
        )
        if np.count_nonzero(codes) == 1:  # the rows of other tasks have no such name
            names.append(column.spellings[codes[-1]])
    return names
