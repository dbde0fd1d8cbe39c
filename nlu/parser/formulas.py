"""Constraints typed as formulas, such as `price <= 30`. They are read literally."""

import re
from collections.abc import Mapping
from typing import cast

from ...agent import acts as a
from ...kb.spec.schema import Op
from ..ontology.slot_profiles import Profile
from ..text.tokens import key, split

_FORMULA = re.compile(r"([^=<>!]+?)(!=|<=|>=|=|<|>| contains )([^=<>]+)")
_CONFIDENCE = 0.99


class Formulas:
    def __init__(self, profiles: Mapping[str, Profile]) -> None:
        self._slots = {
            key(split(name)): p for p in profiles.values() for name in p.own_names if p.slot.use == "search"
        }

    def take_out(self, text: str) -> tuple[list[a.UserAct], str]:
        """The formulas among a text's clauses, and the other clauses."""
        acts, rest = [], []
        pieces = re.split(r",(?!\d)", text) if re.search("[=<>]| contains ", text) else [text]
        while pieces:
            # A value may have commas of its own.
            joins = (
                count
                for count in (3, 2)
                if count <= len(pieces) and self._read(",".join(pieces[:count]), True)
            )
            count = next(joins, 1)
            clause, pieces = ",".join(pieces[:count]), pieces[count:]
            if act := self._read(clause):
                acts.append(act)
            else:
                rest.append(clause)
        return acts, ",".join(rest)

    def _read(self, clause: str, only_listed: bool = False) -> a.Inform | None:
        parts = _FORMULA.fullmatch(clause)
        if not (parts and (profile := self._slots.get(key(split(parts[1])))) and profile.domain):
            return None
        text, op = parts[3].strip(), cast(Op, parts[2].strip())
        values = tuple(text.split(" or "))
        is_readable = not any(
            isinstance(profile.domain.meaning(profile.name, value), str) for value in values
        )
        if op[0] in "<>" and not (is_readable and len(values) == 1 and profile.is_ordered):
            return None
        if (profile.is_ordered or only_listed) and not (
            is_readable or text.casefold() in map(str.casefold, profile.values)
        ):
            return None
        return a.Inform(profile.name, values if len(values) > 1 else text, op, _CONFIDENCE)
