"""Side questions: which row they are about, and keeping those that depend on a row until there is one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from ..kb.lookup import NO_ROW
from ..kb.search import matching_rows
from . import acts as a
from .protocols import Language
from .replies import Notice
from .state import State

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
    """For each task, the name of its row on offer or booked, or else the one that the user has asked for."""
    domain, names = state.terms.domain, []
    for task, row in zip(domain.tasks, state.dialogues["tasks"]["row"][0].tolist(), strict=False):
        column, wishes = domain.rows.columns[task.name_column], state.constraints
        wishes = [wish for wish in wishes if wish.slot == task.name_column]
        rows = [row] if row != NO_ROW else matching_rows(domain, wishes) if wishes else []
        if len(codes := np.unique(column.codes[rows])) == 1:
            names.append(column.spellings[codes[0]])
    return names
