"""A domain's goals, split for training, validation and test, in the form that compiled code reads."""

import copy
from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from ...agent.core.records import NO_TOKEN
from ...kb.compiled import Record
from ...kb.constraints import Constraint, Goal, Split
from ...kb.domain import Domain
from ...kb.errors import InputError, suggest
from ...kb.index.exact_lookup import NO_SLOT, workspace
from ...kb.queries.terms import Terms
from ..dialogue_loop import mark_satisfiable
from ..records import EVIDENCE, GOAL, MAX_QUESTIONS, MAX_WANTS, NO_MOMENTS
from .appointments import AppointmentMaker, with_busy_calendar
from .itineraries import ItineraryMaker
from .sampling import GoalMaker

_DRAWN_GOALS = {"train": 3000, "validation": 1000, "test": 2000}
_CONFUSIONS = 64


class GoalPool:
    """The goals of one split. A domain's pools are the same in every process."""

    def __init__(self, domain: Domain, split: Split, goals: Sequence[Goal] = ()) -> None:
        """`goals`, if given, take the place of the split's."""
        domain = with_busy_calendar(domain) if domain.diary else domain
        self.terms, kind = Terms(domain), ItineraryMaker if domain.is_composite else GoalMaker
        maker = (AppointmentMaker if domain.diary else kind)(domain, seed=get_args(Split).index(split))
        self.goals = [maker.completed(goal) for goal in goals] or _goals_of(domain, split, maker)
        self.records = np.zeros(len(self.goals), GOAL)
        for record, goal in zip(self.records, self.goals, strict=True):
            write_goal(record, goal, self.terms, maker.first_thought(goal))
            for task, wish in enumerate(maker.first_choices(goal)):
                record["first_choices"][task] = self.terms.token(wish) if wish else NO_TOKEN
        pools = [maker.confusions(name, _CONFUSIONS) for name in domain.tracked]
        self.confusions = np.array(
            [[[self.terms.token(wish) for wish in pool] for pool in ops] for ops in pools]
        )
        self.moments = NO_MOMENTS.copy()
        for axis, number, wish in maker.moments() if isinstance(maker, AppointmentMaker) else ():
            self.moments[axis, number % self.moments.shape[1]] = self.terms.token(wish)

    def with_own_terms(self) -> "GoalPool":
        twin = copy.copy(self)
        twin.terms = self.terms.copy()
        return twin

    def satisfiable(self) -> NDArray[np.bool_]:
        """Whether some row meets each goal as it is drawn, before any wish is given up."""
        found, index = np.zeros(len(self.goals), bool), self.terms.index
        mark_satisfiable(self.records, np.zeros(1, EVIDENCE), index, workspace(index, 1), found)
        return found


goal_pool = lru_cache(maxsize=6)(GoalPool)


def check_split(split: Split) -> None:
    if split not in get_args(Split):
        raise InputError(f"there is no split {split!r}; {suggest(str(split), get_args(Split))}")


def _goals_of(domain: Domain, split: Split, maker: GoalMaker) -> Sequence[Goal]:
    """A goals file's share, if there is one. Training adds drawn goals, to meet every kind of wish."""
    given = [maker.completed(goal) for goal in domain.goals if goal.split == split]
    if given and split != "train":
        return given
    wanted, drawn, goal = _DRAWN_GOALS[split], [], maker.goal()
    for _ in range(6 * wanted):
        goal = maker.goal()
        if goal.split == split:
            drawn.append(goal)
            if len(drawn) == wanted:
                break
    drawn = drawn or [goal]  # a tiny table may allow too few goals to split
    return [*drawn, *given * max(1, round(len(drawn) / max(1, len(given))))]


def write_goal(record: Record, goal: Goal, terms: Terms, first_thought: Constraint | None = None) -> None:
    domain, preference, requests = terms.domain, goal.preference, goal.requests[:MAX_QUESTIONS]
    if len(goal.constraints) > MAX_WANTS:
        raise InputError(f"a goal has {len(goal.constraints)} wishes and details; the limit is {MAX_WANTS}")
    record["want_count"], record["question_count"] = len(goal.constraints), len(requests)
    record["wants"][: len(goal.constraints)] = [terms.token(wish) for wish in goal.constraints]
    record["questions"][: len(requests)] = [domain.number(name) for name in requests]
    record["prefer_slot"] = domain.ordered_number(preference.slot) if preference else NO_SLOT
    record["prefer_high"] = bool(preference and preference.value == "high")
    record["first_thought"] = terms.token(first_thought) if first_thought else NO_TOKEN


def read_goal(record: Record, terms: Terms, drawn: Goal) -> Goal:
    """A goal as it stands now: `drawn`, after any change of mind."""
    wishes = tuple(terms.constraints[token] for token in record["wants"][: record["want_count"]])
    return Goal(wishes, drawn.requests, drawn.preference)
