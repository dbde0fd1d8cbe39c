"""Constraints as tokens: compiled code holds the token, and the spelling stays here."""

import copy
import math
from typing import TypeAlias

import numpy as np

from ..constraints import Constraint
from ..domain import Domain
from ..errors import InputError, brief
from ..index.arrays import (
    ABOVE,
    ALL,
    AT_LEAST,
    AT_MOST,
    BELOW,
    CONTAINS,
    IS,
    NO_SPAN,
    NOT,
    OPS,
    PART,
    TERM,
    Span,
)
from ..index.calendar import MEMBER, NEVER, NO_AXIS
from ..tables.values import Meaning, items, spell, words

Groups: TypeAlias = list[list[tuple[Meaning, Span]]]


def _range_of(op: int, number: Meaning) -> Span:
    """The days, minutes or counts that a wish on a calendar's axis names."""
    if isinstance(number, str):
        return NO_SPAN
    low = int(min(max(number, 0), NEVER - 1))
    sides = {BELOW: (0, low), AT_MOST: (0, low + 1), ABOVE: (low + 1, NEVER), AT_LEAST: (low, NEVER)}
    return sides.get(op, (low, low + 1))


class Terms:
    """A growing table of constraints. A token, once given, never changes."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.constraints: list[Constraint] = []
        self.index = domain.index._replace(terms=np.zeros(16, TERM), parts=np.zeros(32, PART))
        self._tokens: dict[tuple[str, str, str], int] = {}
        self._identities: dict[object, int] = {}
        self._part_count = 0

    def copy(self) -> "Terms":
        """One with the same tokens, which grows apart from this one."""
        twin, index = copy.copy(self), self.index
        twin.constraints, twin._tokens = self.constraints.copy(), self._tokens.copy()
        twin.index = index._replace(terms=index.terms.copy(), parts=index.parts.copy())
        twin._identities = self._identities.copy()
        return twin

    def token(self, constraint: Constraint) -> int:
        """The token of a constraint. Raises InputError if its slot cannot take it."""
        spelling = (constraint.slot, constraint.op, repr(constraint.value))  # repr tells 1 from True
        if spelling not in self._tokens:
            self._tokens[spelling] = self._add(constraint)
        return self._tokens[spelling]

    def _add(self, constraint: Constraint) -> int:
        domain = self.domain
        number = domain.number(constraint.slot)
        name = domain.names[number]
        if number >= len(domain.tracked):
            raise InputError(f"{name!r} can only be asked about; give it `use: search` in domain.yaml")
        if constraint.op not in OPS:
            raise InputError(f"there is no op {brief(constraint.op)}; use one of {' '.join(OPS)}")
        if not constraint.values:
            raise InputError(f"the list of values for {name!r} is empty; give at least one")
        constraint = Constraint(name, constraint.value, constraint.op)
        op, bound, spelt, rarity = OPS[constraint.op], 0.0, NO_SPAN, 0.0
        kind, column = domain.slots[name].type, number
        if op == CONTAINS and kind not in ("text", "list"):
            op = IS
        axis = domain.axes.get(name, NO_AXIS)
        groups: Groups
        if axis == MEMBER:
            op, groups = self._members(constraint, op)
            rarity = self._rarity(name, op, groups)
        elif axis:
            meanings = [domain.meaning(name, value) for value in constraint.values]
            op, groups = IS if op == ALL else op, [[(one, _range_of(op, one))] for one in meanings]
            bound = meanings[0] if isinstance(meanings[0], float) else 0.0
        elif name in domain.details:
            given, span = domain.meaning(name, constraint.values[0]), NO_SPAN
            if link := domain.bounds.get(name):
                column = domain.number(link.right.slot)
                span = domain.columns[link.right.slot].span(OPS[link.mirrored().op], given)
            groups = [[(given, span)]]
        else:
            if op in (BELOW, AT_MOST, ABOVE, AT_LEAST):
                bound, span = self._range(constraint, op)
                groups = [[(bound, span)]]
            else:
                groups = self._groups(constraint, op)
            if op == IS and kind != "list" and len(groups) == 1:
                value, span = groups[0][0]
                spelt = domain.columns[name].spelt(value, spell(constraint.values[0]))
                spelt = NO_SPAN if spelt == span else spelt
            rarity = self._rarity(name, op, groups)
        identity = self._identity((number, op, frozenset(frozenset(v for v, _ in group) for group in groups)))
        by_rank = op != CONTAINS and kind != "list"
        parts = self._append_parts(groups)
        self._append((number, column, bound, identity, *parts, *spelt, rarity, op, by_rank, axis))
        self.constraints.append(constraint)
        return len(self.constraints) - 1

    def _members(self, constraint: Constraint, op: int) -> tuple[int, Groups]:
        """A booking keeps one member busy, so a wish for several is for any of them."""
        name, diary = constraint.slot, self.domain.diary
        if op == CONTAINS and diary:
            said = [set(words(spell(value))) for value in constraint.values]
            named = tuple(one for one in diary.members if any(part <= set(words(one)) for part in said))
            constraint = Constraint(name, named or constraint.value)
        elif op not in (IS, NOT, ALL):
            self.domain.ordered_number(name)
        return NOT if op == NOT else IS, [[part] for group in self._groups(constraint, IS) for part in group]

    def _range(self, constraint: Constraint, op: int) -> tuple[float, Span]:
        name = constraint.slot
        self.domain.ordered_number(name)
        bound = self.domain.meaning(name, constraint.values[0])
        if isinstance(bound, str) or len(constraint.values) > 1:
            kind = self.domain.slots[name].type
            raise InputError(f"{name} {constraint.op} {brief(constraint.value)} is no range; give one {kind}")
        return bound, self.domain.columns[name].span(op, bound)

    def _groups(self, constraint: Constraint, op: int) -> Groups:
        domain, name = self.domain, constraint.slot
        column, slot = domain.columns[name], domain.slots[name]
        groups: Groups = []
        for value in constraint.values:
            if op == CONTAINS:
                found = words(spell(domain.canonical(name, value))) or [""]
                groups.append([(word, column.words.get(word, NO_SPAN)) for word in found])
            else:
                parts = items(spell(value), slot) or [""] if slot.type == "list" else [value]
                meanings = [domain.meaning(name, part) for part in parts]
                groups.append([(one, column.holding(one)) for one in meanings])
        return [[part for group in groups for part in group]] if op == ALL else groups

    def _rarity(self, name: str, op: int, groups: Groups) -> float:
        """Estimated from the spans' lengths, on a log scale."""
        count = sum(min(stop - start for _, (start, stop) in group) for group in groups)
        if op == NOT:
            start, stop = self.domain.columns[name].filled
            count = max(0, stop - start - count)
        return max(0.0, 1 - math.log1p(count) / math.log1p(len(self.domain.rows)))

    def _identity(self, thing: object) -> int:
        return self._identities.setdefault(thing, len(self._identities))

    def _append_parts(self, groups: Groups) -> Span:
        parts = [
            (*span, self._identity(value), place == len(group))
            for group in groups
            for place, (value, span) in enumerate(group, 1)
        ]
        first, self._part_count = self._part_count, self._part_count + len(parts)
        if self._part_count > len(self.index.parts):
            self.index = self.index._replace(parts=np.resize(self.index.parts, 2 * self._part_count))
        self.index.parts[first : self._part_count] = parts
        return first, self._part_count

    def _append(self, term: tuple) -> None:
        token = len(self.constraints)
        if token == len(self.index.terms):
            self.index = self.index._replace(terms=np.resize(self.index.terms, 2 * token))
        self.index.terms[token] = term
