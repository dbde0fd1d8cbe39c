"""A literal reader of typed text. It knows the table's values and a few commands, and guesses nothing."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import cast

from ..agent import acts as a
from ..kb.constraints import Constraint, Op
from ..kb.values import Value, items, normal, words
from .wording import Wording

HELP = (
    "Type values as the table spells them, or `slot = value` (also != < <= > >= contains), `slot?`, "
    "`lowest slot`, `highest slot`, yes, no, any, another, list, a row's number, restart or bye. "
    "Put commas between several."
)
_COMMANDS: dict[str, a.UserAct] = {
    word: act
    for act, spellings in (
        (a.Affirm(), "yes|y|yes please|ok|okay|sure|book it"),
        (a.Deny(), "no|n|no thanks|nope|nothing"),
        (a.Alternatives(), "another|other|next|something else"),
        (a.Browse(), "list|show|browse|more"),
        (a.Restart(), "restart|start over"),
        (a.Hello(), "hello|hi|hey"),
        (a.Thanks(), "thanks|thank you"),
        (a.Bye(), "bye|goodbye|quit|exit"),
    )
    for word in spellings.split("|")
}
_ANY = {"any", "anything", "whatever", "don t care", "don t mind", "no preference"}
_NEGATIONS = {"not", "no", "anything but", "except", "without", "t want"}
_COMPARISON = re.compile(r"([^=<>]+?)(!=|<=|>=|=|<|>| contains )([^=<>]+)")
_LONGEST_VALUE = 8  # words
_CONFIDENCE = 0.98  # typed text, read literally


class Keywords(Wording):
    """The template wording, with a reader to match."""

    def parse(self, text: str, context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        """The acts of every clause, or none if any clause is not understood."""
        move = context[-1] if context else None
        clauses = self._clauses(text, move)
        found = [self._clause(clause, move, alone=len(clauses) == 1) for clause in clauses]
        acts = [act for acts in found for act in acts] if all(found) else []
        # Words that were passed over may be a condition, so with any of those a yes does not book.
        is_literal = all(self._commands(clause, move) or normal(clause) in self._values for clause in clauses)
        return [act for act in acts if is_literal or act != a.Affirm()]

    def _clauses(self, text: str, move: a.AgentAct | None) -> list[str]:
        """Split at commas, but not inside a value such as "March 3, 2027"."""
        if normal(text) in self._values:
            return [text.strip()]
        clauses: list[str] = []
        for piece in re.split(r",(?!\d)", text):
            is_value = not self._asks_for_text(move) and any(self._spotted(words(piece), None))
            if clauses and not is_value and not self._commands(piece.strip(), move):
                clauses[-1] += f",{piece}"
            else:
                clauses.append(piece)
        return [clause.strip() for clause in clauses]

    def _asks_for_text(self, move: a.AgentAct | None) -> bool:
        detail = self.domain.task.details.get(move.slot) if isinstance(move, a.Request) else None
        return detail is not None and detail.type == "text"

    def _asked(self, move: a.AgentAct | None) -> str | None:
        return (
            move.slot
            if isinstance(move, a.Request | a.Confirm) and move.slot in self.domain.tracked
            else None
        )

    def _clause(self, clause: str, move: a.AgentAct | None, alone: bool) -> list[a.UserAct]:
        domain, found, asked = self.domain, words(clause), self._asked(move)
        if asked and isinstance(move, a.Request) and not isinstance(domain.meaning(asked, clause), str):
            return [_inform(asked, clause)]
        if commands := self._commands(clause, move):
            return commands
        if asked and found and self._asks_for_text(move):
            return [_inform(asked, clause)]
        spotted = self._spotted([normal(clause)] if normal(clause) in self._values else found, asked)
        if spotted or not (asked and isinstance(move, a.Request) and alone and 0 < len(found) <= 3):
            return spotted
        if asked in domain.details:
            return [_inform(asked, clause)]  # the agent says what is wrong with it
        if domain.slots[asked].type not in ("text", "list"):
            return []
        is_part = all(word in domain.columns[asked].words for word in found)
        return [_inform(asked, clause, "contains" if is_part else "=")]

    def _commands(self, clause: str, move: a.AgentAct | None) -> list[a.UserAct]:
        phrase, asked = " ".join(words(clause)), self._asked(move)
        first, _, rest = phrase.partition(" ")
        if isinstance(move, a.ReqMore) and phrase in _ANY:
            return [a.Deny()]
        if phrase in _COMMANDS and not clause.endswith("?"):
            return [_COMMANDS[phrase]]
        if asked and phrase in _ANY:
            return [a.DontCare(asked)]
        if first == "any" and rest in self._slots:
            return [a.DontCare(self._slots[rest])]
        if first in ("lowest", "highest") and self._slots.get(rest) in self.domain.ordered:
            return [a.Prefer(self._slots[rest], "low" if first == "lowest" else "high")]
        if isinstance(move, a.Results | a.NoMatch | a.Offer) and re.fullmatch("[1-9]", phrase):
            return [a.Pick(int(phrase))]
        if (parts := _COMPARISON.fullmatch(clause)) and (name := self._slots.get(" ".join(words(parts[1])))):
            text = parts[3].strip()
            values = tuple(text.split(" or "))
            return [_inform(name, values if len(values) > 1 else text, cast(Op, parts[2].strip()))]
        if phrase in self._slots or clause.endswith("?"):
            named = (name for label, name in self._slots.items() if f" {label} " in f" {phrase} ")
            return [a.Question(name) for name in dict.fromkeys(named)]
        return []

    def _spotted(self, found: list[str], asked: str | None) -> list[a.UserAct]:
        """The table's values in a run of words, longest first. None if a number is left over."""
        informs: list[a.Inform] = []
        start, skipped = 0, []
        while start < len(found):
            stops = range(min(len(found), start + _LONGEST_VALUE), start, -1)
            stop = next((stop for stop in stops if " ".join(found[start:stop]) in self._values), None)
            if stop is None:
                if any(map(str.isdigit, found[start])):
                    return []
                start, skipped = start + 1, [*skipped, found[start]]
                continue
            columns = self._values[" ".join(found[start:stop])]
            name = max(columns, key=lambda name: (name == asked, self.domain.care[name]))
            if skipped[-1:] == ["or"] and informs and informs[-1].slot == name:
                earlier = informs.pop()
                values = (*Constraint(name, earlier.value).values, columns[name])
                informs.append(_inform(name, values, "!=" if earlier.op == "!=" else "="))
            elif _NEGATIONS & {*skipped[-2:], " ".join(skipped[-2:])}:
                informs.append(_inform(name, columns[name], "!="))
            else:
                informs.append(
                    _inform(name, columns[name], "all" if self.domain.slots[name].type == "list" else "=")
                )
            start, skipped = stop, []
        return [*informs]

    @cached_property
    def _slots(self) -> dict[str, str]:
        domain = self.domain
        return {
            " ".join(words(label)): name
            for name, slot in domain.slots.items()
            for label in (*slot.aliases, domain.label(name), name)
        }

    @cached_property
    def _values(self) -> dict[str, dict[str, str]]:
        """For each value or synonym, as spelt and as bare words: its columns, and its spelling in each."""
        known: list[tuple[str, str, str]] = []
        for name in self.domain.searchable:
            slot, cells = self.domain.slots[name], self.domain.rows.columns[name].spellings[1:]
            known += [(other, name, value) for value, others in slot.synonyms.items() for other in others]
            if slot.type in ("text", "list", "time"):
                members = (
                    [item for cell in cells for item in items(cell, slot)] if slot.type == "list" else cells
                )
                known += [(member, name, member) for member in members]
        values: dict[str, dict[str, str]] = {}
        for form in (normal, lambda text: " ".join(words(text))):  # so that "A" is not taken for "A+"
            for text, name, value in known:
                if (phrase := form(text)) and not phrase.isdigit() and phrase not in _COMMANDS:
                    values.setdefault(phrase, {}).setdefault(name, value)
        return values


def _inform(slot: str, value: Value | tuple[Value, ...], op: Op = "=") -> a.Inform:
    return a.Inform(slot, value, op, _CONFIDENCE)
