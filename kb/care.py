"""How likely users are to have a wish for each searchable column."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from .constraints import Goal
from .spec.schema import ORDERED_TYPES, Task
from .tables.rows import Rows

_USUAL_WISHES = 3.5  # per user, however wide the table
_GUESS_WEIGHT = 2  # the guess counts as this many goals
_LEAST_CARE = 0.02
_MOST_ASKABLE = 12


def estimate_care(task: Task, rows: Rows, goals: Sequence[Goal]) -> dict[str, float]:
    """The owner's `care`, else the share of training goals with a wish, else a guess from the column."""
    guess = _guess_remembered if task.finds else _guess
    guesses = {name: guess(name, task, rows) for name, slot in task.slots.items() if slot.use == "search"}
    scale = _USUAL_WISHES / max(_USUAL_WISHES, sum(guesses.values()))
    known = [goal for goal in goals if goal.split == "train"]
    wishes = Counter(slot for goal in known for slot in {constraint.slot for constraint in goal.constraints})
    return {
        name: (wishes[name] + _GUESS_WEIGHT * scale * guessed) / (len(known) + _GUESS_WEIGHT)
        if (given := task.slots[name].care) is None
        else given
        for name, guessed in guesses.items()
    }


def askable_slots(care: dict[str, float]) -> set[str]:
    """The columns worth a question. Users can still bring up the others."""
    likeliest = sorted(care, key=lambda name: -care[name])[:_MOST_ASKABLE]
    return {name for name in likeliest if care[name] >= _LEAST_CARE}


def _guess(name: str, task: Task, rows: Rows) -> float:
    column, kind = rows.columns[name], task.slots[name].type
    filled, distinct = np.count_nonzero(column.codes), len(column.spellings) - 1
    if distinct < 2:
        appeal = 0.01
    elif kind in ORDERED_TYPES:
        appeal = 0.35
    elif kind == "yes/no":
        appeal = 0.25
    elif kind != "list" and distinct > max(20, filled / 2):
        appeal = 0.12 if name == task.name_column else 0.03  # few users come with one row in mind
    else:
        appeal = 0.65
    return float(appeal * filled / len(rows))


def _guess_remembered(name: str, task: Task, rows: Rows) -> float:
    """Gaps in the table leave none in a user's memory. Whoever knew the row's name would have said it."""
    column, kind = rows.columns[name], task.slots[name].type
    filled, distinct = np.count_nonzero(column.codes), len(column.spellings) - 1
    if distinct < 2 or name == task.name_column:
        return _LEAST_CARE / 2
    return 0.05 if kind == "number" and distinct > max(150, filled / 10) else 0.5  # few recall a long figure
