"""A literal reader of typed text. It knows the table's values and a few commands, and guesses nothing."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import cast

from ..agent import acts as a
from ..agent.wording import Wording
from ..kb.constraints import Op
from ..kb.values import items, normal, words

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
        (a.Bye(), "bye|goodbye|quit|exit|cancel"),
    )
    for word in spellings.split("|")
}
_ANY = {"any", "anything", "whatever", "don t care", "don t mind", "no preference"}
_NEGATIONS = {"not", "no", "but", "except", "without", "t"}
_COMPARISON = re.compile(r"(.+?)(!=|<=|>=|=|<|>| contains )(.+)")
_LONGEST_VALUE = 8  # words
_CONFIDENCE = 0.98  # typed text, read literally


class Keywords(Wording):
    """The template wording, with a reader to match."""

    def parse(self, text: str, context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        move = context[-1] if context else None
        whole = " ".join(words(text)) in self._values or self._asks_for_text(move)
        clauses = [text] if whole else re.split(r";|,(?!\d)", text)
        found = [self._clause(clause.strip(), move, alone=len(clauses) == 1) for clause in clauses]
        # A yes must not book when the rest of the message, which may be a condition, was not understood.
        return [act for acts in found for act in acts if all(found) or act != a.Affirm()]

    def _asks_for_text(self, move: a.AgentAct | None) -> bool:
        detail = self.domain.task.details.get(move.slot) if isinstance(move, a.Request) else None
        return detail is not None and detail.type == "text"

    def _clause(self, clause: str, move: a.AgentAct | None, alone: bool) -> list[a.UserAct]:
        domain, found = self.domain, words(clause)
        asked = move.slot if isinstance(move, a.Request | a.Confirm) and move.slot in domain.tracked else None
        if asked and isinstance(move, a.Request) and not isinstance(domain.meaning(asked, clause), str):
            return [_inform(asked, clause)]
        if commands := self._commands(clause, move, asked):
            return commands
        if asked and found and self._asks_for_text(move):
            return [_inform(asked, clause)]
        spotted = list(self._spotted(found, asked))
        if spotted or not (asked and isinstance(move, a.Request) and alone and 0 < len(found) <= 3):
            return spotted
        if asked in domain.details:
            return [_inform(asked, clause)]  # the agent says what is wrong with it
        if domain.slots[asked].type not in ("text", "list"):
            return []
        is_part = all(word in domain.columns[asked].words for word in found)
        return [_inform(asked, clause, "contains" if is_part else "=")]

    def _commands(self, clause: str, move: a.AgentAct | None, asked: str | None) -> list[a.UserAct]:
        phrase = " ".join(words(clause))
        first, _, rest = phrase.partition(" ")
        if phrase in _COMMANDS and not clause.endswith("?"):
            return [_COMMANDS[phrase]]
        if asked and phrase in _ANY:
            return [a.DontCare(asked)]
        if first == "any" and rest in self._slots:
            return [a.DontCare(self._slots[rest])]
        if first in ("lowest", "highest") and self._slots.get(rest) in self.domain.ordered:
            return [a.Prefer(self._slots[rest], "low" if first == "lowest" else "high")]
        if isinstance(move, a.Results | a.NoMatch) and re.fullmatch("[1-9]", phrase):
            return [a.Pick(int(phrase))]
        if (parts := _COMPARISON.fullmatch(clause)) and (name := self._slots.get(" ".join(words(parts[1])))):
            text = parts[3].strip()
            values = tuple(text.split(" or "))
            return [_inform(name, values if len(values) > 1 else text, cast(Op, parts[2].strip()))]
        if phrase in self._slots or clause.endswith("?"):
            named = (name for label, name in self._slots.items() if f" {label} " in f" {phrase} ")
            return [a.Question(name) for name in dict.fromkeys(named)]
        return []

    def _spotted(self, found: list[str], asked: str | None) -> Iterator[a.UserAct]:
        """The table's values in a run of words, longest first."""
        start = 0
        while start < len(found):
            for stop in range(min(len(found), start + _LONGEST_VALUE), start, -1):
                if columns := self._values.get(" ".join(found[start:stop])):
                    name = max(columns, key=lambda name: (name == asked, self.domain.care[name]))
                    adds_up = self.domain.slots[name].type == "list"
                    negated = _NEGATIONS & set(found[max(0, start - 2) : start])
                    yield _inform(name, columns[name], "!=" if negated else "all" if adds_up else "=")
                    start = stop - 1
                    break
            start += 1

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
        """For the words of each value or synonym, the columns that hold it and its spelling there."""
        values: dict[str, dict[str, str]] = {}
        for name in self.domain.searchable:
            slot, cells = self.domain.slots[name], self.domain.rows.columns[name].spellings[1:]
            if slot.type in ("text", "list", "time"):
                known = (
                    [item for cell in cells for item in items(cell, slot)] if slot.type == "list" else cells
                )
                synonyms = [(other, value) for value, others in slot.synonyms.items() for other in others]
                for text, value in [*synonyms, *zip(known, known, strict=True)]:
                    if (
                        (phrase := " ".join(words(text)))
                        and not phrase.isdigit()
                        and normal(text) not in _COMMANDS
                    ):
                        values.setdefault(phrase, {}).setdefault(name, value)
        return values


def _inform(slot: str, value: str | tuple[str, ...], op: Op = "=") -> a.Inform:
    return a.Inform(slot, value, op, _CONFIDENCE)
