"""Drawing goals from a table, with every kind of constraint, and the values they can be misheard as."""

import math
import random
from datetime import date, timedelta
from functools import cached_property
from typing import get_args

import numpy as np

from ...kb.constraints import Constraint, Goal, Preference
from ...kb.domain import Domain
from ...kb.privacy.contacts import some_phone
from ...kb.spec.schema import Op
from ...kb.tables.values import Value, items, words
from ...nlu.ontology.slot_profiles import profiles, topics
from ..records import MAX_WANTS

UNLISTED = "unlisted"  # starts a value that the table lacks
_OFF_THE_ROW = 0.2  # goals with a wish taken from elsewhere, so that many cannot be met
_WITH_PREFERENCE = 0.12
_UNKNOWN_VALUE = 0.1
_KINDS = {
    "text": {"=": 75, "any": 8, "!=": 7, "contains": 10},
    "list": {"=": 60, "all": 20, "any": 10, "!=": 10},
    "ordered": {"=": 35, "<=": 22, ">=": 18, "<": 5, ">": 5, "between": 10, "any": 3, "!=": 2},
    "yes/no": {"=": 1},
}


class GoalMaker:
    """Most goals describe a real row, so values are as skewed as the table is."""

    def __init__(self, domain: Domain, seed: int) -> None:
        self._domain, self._random = domain, random.Random(seed)
        columns = {name: domain.rows.columns[name] for name in domain.searchable}
        self._filled = {name: column.codes[column.codes > 0] for name, column in columns.items()}
        sizes = np.diff(domain.rows.edges)
        self._chance = {
            n: domain.care[n] * int(sizes[domain.owners[n]].sum()) / max(1, len(c))
            for n, c in self._filled.items()
        }
        self._ordered = domain.ordered
        self._given: dict[str, list[Value]] = {name: [] for name in domain.details}
        for goal in domain.goals:
            for wish in goal.constraints:
                if wish.slot in self._given and goal.split == "train" and domain.is_usable_detail(wish):
                    self._given[wish.slot].append(wish.values[0])

    @cached_property
    def _texts(self) -> dict[str, list[str]]:
        """What users may give for each text detail."""
        domain, found = self._domain, {}
        for name, profile in profiles(domain).items():
            if profile.is_detail and profile.slot.type == "text":
                local = [some_phone(country)] if (country := profile.slot.country) else []
                samples = [*(profile.topic.samples or topics()["kind"].samples), *local]
                found[name] = [text for text in samples if domain.is_usable_detail(Constraint(name, text))]
        return found

    def goal(self) -> Goal:
        domain, draw = self._domain, self._random
        row = self._row()
        cells = {name: cell for name in domain.searchable if (cell := row[name])}
        chosen = [name for name in cells if draw.random() < self._chance[name]]
        if cells and not chosen:
            chosen = draw.choices(list(cells), [self._chance[name] + 1e-9 for name in cells])
        draw.shuffle(chosen)
        del chosen[(MAX_WANTS - len(domain.details)) // 2 :]
        if chosen and draw.random() < _OFF_THE_ROW:
            for name in draw.sample(chosen, min(2, len(chosen))):
                cells[name] = self._cell_or_unknown(name)
        wishes = [wish for name in chosen for wish in self._wishes(name, cells[name])]
        open_slots = [name for name in row if name not in chosen]
        requests = draw.sample(open_slots, min(len(open_slots), draw.choice((0, 0, 1, 1, 2, 3))))
        preference = None
        if self._ordered and draw.random() < _WITH_PREFERENCE:
            preference = Preference(draw.choice(self._ordered), draw.choice(("low", "high")))
        return self.completed(Goal(tuple(wishes), tuple(requests), preference))

    def completed(self, goal: Goal) -> Goal:
        """The goal with a usable value for every detail, and the details last."""
        domain = self._domain
        wishes = [wish for wish in goal.constraints if wish.slot not in domain.details]
        given = {
            w.slot: w for w in goal.constraints if w.slot in domain.details and domain.is_usable_detail(w)
        }
        details = [given.get(name) or Constraint(name, self._goal_detail(name)) for name in domain.details]
        return Goal((*wishes, *details), goal.requests, goal.preference)

    def first_thought(self, goal: Goal) -> Constraint | None:
        """What a fickle user wants before coming round to the goal's first wish, if that is a plain one."""
        if not goal.constraints:
            return None
        wish, *others = goal.constraints
        if wish.op != "=" or any(other.slot == wish.slot for other in others):
            return None
        earlier = self._detail(wish.slot) if wish.slot in self._given else self._member(wish.slot)
        return None if earlier == wish.value else Constraint(wish.slot, earlier)

    def first_choices(self, goal: Goal) -> list[Constraint | None]:
        """Only users with several tasks have these."""
        return []

    def confusions(self, name: str, count: int) -> list[list[Constraint]]:
        """For each op, `count` things that a wish for this slot can be misheard as."""
        if name in self._given:
            return [[Constraint(name, self._detail(name)) for _ in range(count)]] * len(get_args(Op))
        plain = [Constraint(name, self._misheard_value(name)) for _ in range(count)]
        readable = [wish for wish in plain if not isinstance(self._domain.meaning(name, wish.values[0]), str)]
        pools = []
        for op in get_args(Op):
            if op in ("=", "!=", "all"):
                applies = op != "all" or self._domain.slots[name].type == "list"
                pools.append([Constraint(name, wish.value, op) for wish in plain] if applies else plain)
            elif op == "contains":
                pools.append([Constraint(name, self._words_of(str(wish.value)), op) for wish in plain])
            elif name in self._ordered and readable:
                pools.append(
                    [Constraint(name, wish.value, op) for wish in self._random.choices(readable, k=count)]
                )
            else:
                pools.append(plain)
        return pools

    def _row(self) -> dict[str, str | None]:
        return self._domain.rows.values(self._random.randrange(len(self._domain.rows)))

    def _goal_detail(self, name: str) -> Value:
        return self._detail(name)

    def _wishes(self, name: str, cell: str) -> list[Constraint]:
        """Constraints that a row with this cell meets."""
        domain, draw, slot = self._domain, self._random, self._domain.slots[name]
        kinds = _KINDS["ordered" if name in self._ordered else slot.type]
        (kind,) = draw.choices(list(kinds), list(kinds.values()))
        members = (items(cell, slot) or [cell]) if slot.type == "list" else [cell]
        own, other = draw.choice(members), self._member(name)
        own_meaning, other_meaning = domain.meaning(name, own), domain.meaning(name, other)
        differs = all(other_meaning != domain.meaning(name, member) for member in members)
        if kind == "any" and differs:
            return [Constraint(name, tuple(draw.sample([own, other], 2)))]
        if kind == "!=" and differs:
            return [Constraint(name, other, "!=")]
        if kind == "all" and len(members) > 1:
            return [Constraint(name, tuple(draw.sample(members, 2)), "all")]
        if kind == "contains":
            return [Constraint(name, self._words_of(own), "contains")]
        if kind in ("<", "<=", ">", ">=", "between") and isinstance(own_meaning, float):
            upper = other if isinstance(other_meaning, float) and other_meaning > own_meaning else own
            lower = other if isinstance(other_meaning, float) and other_meaning < own_meaning else own
            at_most = Constraint(name, upper, "<" if kind == "<" and upper != own else "<=")
            at_least = Constraint(name, lower, ">" if kind == ">" and lower != own else ">=")
            return [at_least, at_most] if kind == "between" else [at_most if "<" in kind else at_least]
        return [Constraint(name, own)]

    def _words_of(self, text: str) -> str:
        found = words(text) or [text]
        start = self._random.randrange(len(found))
        return " ".join(found[start : start + self._random.choice((1, 1, 2))])

    def _cell(self, name: str) -> str:
        codes = self._filled[name]
        return (
            self._domain.rows.columns[name].spellings[self._random.choice(codes)] if len(codes) else UNLISTED
        )

    def _member(self, name: str, cell: str | None = None) -> str:
        cell, slot = cell or self._cell(name), self._domain.slots[name]
        return self._random.choice(items(cell, slot) or [cell]) if slot.type == "list" else cell

    def _cell_or_unknown(self, name: str) -> str:
        if self._domain.slots[name].type in ("text", "list") and self._random.random() < 2 * _UNKNOWN_VALUE:
            return f"{UNLISTED}{self._random.randrange(100)}"
        return self._cell(name)

    def _misheard_value(self, name: str) -> str:
        """Half follow the table's skew and half do not. Some are not in the table at all."""
        spellings = self._domain.rows.columns[name].spellings
        if len(spellings) > 1 and self._random.random() < 0.5:
            return self._member(name, spellings[self._random.randrange(1, len(spellings))])
        return self._member(name, self._cell_or_unknown(name))

    def _detail(self, name: str) -> Value:
        draw, slot = self._random, self._domain.slots[name]
        if len(set(self._given[name][:100])) > 1:
            return draw.choice(self._given[name])
        match slot.type:
            case "number":
                low = slot.min if slot.min is not None else 1 if slot.max is None else min(1, slot.max)
                high = slot.max if slot.max is not None else low + 9
                low, high = (math.ceil(low), math.floor(high)) if slot.whole else (low, high)
                value = min(low + int(draw.expovariate(0.4)), high)
                return int(value) if float(value).is_integer() else value
            case "date":
                return (date(2060, 1, 1) + timedelta(draw.randrange(60))).isoformat()
            case "time":
                return f"{draw.randrange(11, 23)}:{draw.choice(('00', '15', '30', '45'))}"
            case "yes/no":
                return draw.choice(("yes", "no"))
            case _:
                return draw.choice(self._texts[name])
