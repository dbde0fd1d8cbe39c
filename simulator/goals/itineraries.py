"""Drawing goals for several tasks: they describe rows that go together."""

import numpy as np

from ...kb.constraints import Constraint, Goal
from ...kb.domain import Domain
from ...kb.tables.values import Value
from .sampling import GoalMaker

_TRIES = 20  # to find a trip; after that the goal is one that cannot be met


class ItineraryMaker(GoalMaker):
    def __init__(self, domain: Domain, seed: int) -> None:
        super().__init__(domain, seed)
        self._cells: dict[str, str | None] = {}  # of the trip that was drawn last
        plan = domain.index.plan[0]
        self._links = plan["links"][: plan["link_count"]].tolist()

    def first_choices(self, goal: Goal) -> list[Constraint | None]:
        """For each task, what a user who cares most about it asks for before falling back on the goal."""
        domain, slots = self._domain, [wish.slot for wish in goal.constraints]
        plain = [
            wish
            for wish in goal.constraints[1:]  # the first may be a second thought
            if wish.op == "=" and slots.count(wish.slot) == 1 and wish.slot not in domain.details
        ]
        choices: list[Constraint | None] = []
        for task in range(len(domain.tasks)):
            others = [
                Constraint(wish.slot, value)
                for wish in plain
                if task in domain.owners[wish.slot] and (value := self._member(wish.slot)) != wish.value
            ]
            choices.append(self._random.choice(others) if others else None)
        return choices

    def _row(self) -> dict[str, str | None]:
        rows: list[int] = []
        for _ in range(_TRIES):
            rows, fits = [], True
            for task in range(len(self._domain.tasks)):
                partners = self._partners(task, rows)
                rows.append(int(self._random.choice(partners)) if len(partners) else self._any_row(task))
                fits &= len(partners) > 0
            if fits:
                break
        self._cells = {name: cell for row in rows for name, cell in self._domain.rows.values(row).items()}
        return self._cells

    def _any_row(self, task: int) -> int:
        return self._random.randrange(*self._domain.rows.edges[task : task + 2])

    def _partners(self, task: int, earlier: list[int]) -> np.ndarray:
        """The task's rows that go with those of the earlier tasks; if it has no link to them, any one."""
        index, (start, stop) = self._domain.index, self._domain.rows.edges[task : task + 2]
        found = None
        for link, (source, target) in enumerate(self._links):
            if target == task and source < task:
                rows = index.postings[slice(*index.link_spans[link, earlier[source], :2])]
                rows = rows[(start <= rows) & (rows < stop)]
                found = rows if found is None else np.intersect1d(found, rows)
        return np.array([self._any_row(task)]) if found is None else found

    def _detail(self, name: str) -> Value:
        """A detail that is compared with a column takes one of its values."""
        link = self._domain.bounds.get(name)
        return self._cell(link.right.slot) if link else super()._detail(name)

    def _goal_detail(self, name: str) -> Value:
        """It goes with the trip, and mostly as closely as it can: people check in on the day they arrive."""
        domain, link = self._domain, self._domain.bounds.get(name)
        if not (link and (cell := self._cells.get(link.right.slot))):
            return self._detail(name)
        if isinstance(own := domain.meaning(name, cell), str):
            return cell
        sign, cells = 1 if ">" in link.op else -1, [cell, *(self._cell(link.right.slot) for _ in range(8))]
        gaps = {
            sign * (value - own): text
            for text in cells
            if isinstance(value := domain.meaning(name, text), float)
        }
        fitting = sorted(gap for gap in gaps if gap > 0 or (gap == 0 and "=" in link.op))
        return gaps[self._random.choice(fitting[:1] * 3 + fitting[1:2])] if fitting else cell
