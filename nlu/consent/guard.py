"""The guard on what cannot be taken back. A doubt costs the user one turn, and a mistake far more.

It decides by what is allowed: lang/en/consent.txt must explain every word of a message. It reads only the
text and the question, so it holds whatever the tagger makes of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

from ...agent import acts as a
from ...agent.protocols import Listener
from ...kb.domain import Domain
from .recogniser import Holes, Recogniser, plain_words
from .restatement import restatements

Question: TypeAlias = Literal["book", "cancel", "message", "dismiss"]
Verdict: TypeAlias = Literal["yes", "ok", "no"]
_LONGEST_ANSWER = 200  # characters
_HARMLESS = a.Hello | a.Thanks | a.Bye | a.Intent


@cache
def _grammar() -> Recogniser:
    return Recogniser("consent")


def verdict(text: str, question: Question, holes: Holes) -> Verdict | None:
    """None unless the text is an answer and nothing else. An "ok" could also acknowledge something."""
    if len(text) > _LONGEST_ANSWER:
        return None
    yes, ok, no, also, after = (f"{question}.{part}" for part in ("yes", "ok", "no", "also", "after"))
    found = _grammar().explanations(plain_words(text), (yes, ok, no, also, after), holes)
    if any(no in rules and rules <= {no, ok, also} for rules in found):
        return "no"
    if any(yes in rules and no not in rules for rules in found):
        return "yes"
    return "ok" if any(ok in rules and rules <= {ok, also} for rules in found) else None


class Guard:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain

    def warm_up(self) -> None:
        verdict("yse", "book", restatements(self._domain, {}))

    def checked(
        self, acts: Sequence[a.UserAct], text: str, context: Sequence[a.AgentAct], is_alone: bool
    ) -> Sequence[a.UserAct]:
        """The parser's acts, with a yes to an offer if and only if the text is agreement and nothing else."""
        move, is_alone = context[-1] if context else None, is_alone and len(context) < 2
        if (not is_alone or isinstance(move, a.Confirm)) and verdict(text, "dismiss", {}):
            # "Never mind" is about what was just queried or explained, and not about the whole search.
            return [a.Deny() if is_alone else a.Repeat()]
        if not isinstance(move, a.Offer) or self._domain.task.finds:
            return acts
        answer = verdict(text, "book", restatements(self._domain, move.values))
        if answer == "yes" or (answer == "ok" and (is_alone or move.partial)):
            return [a.Affirm(), *(act for act in acts if self._changes_nothing(act, move))]
        if answer or (a.Affirm() in acts and all(isinstance(act, _HARMLESS | a.Affirm) for act in acts)):
            return [a.Unsure()]
        return [act for act in acts if act != a.Affirm()]

    def answer(
        self, text: str, question: Question, is_alone: bool = True, about: a.Row | None = None
    ) -> a.Affirm | a.Deny | a.Unsure | None:
        """The answer to a question of the caller's own, or None if the text is more than an answer."""
        holes = {hole: [plain_words(str(value))] for hole, value in (about or {}).items() if value}
        weak = a.Affirm() if is_alone else a.Unsure()
        return {"yes": a.Affirm(), "ok": weak, "no": a.Deny(), None: None}[verdict(text, question, holes)]

    def _changes_nothing(self, act: a.UserAct, offer: a.Offer) -> bool:
        if isinstance(act, a.Inform) and act.op == "=" and not isinstance(act.value, tuple):
            offered, meaning = offer.values.get(act.slot), self._domain.meaning
            return offered is not None and meaning(act.slot, offered) == meaning(act.slot, act.value)
        return isinstance(act, _HARMLESS)


@dataclass(frozen=True)
class Guarded:
    """A parser with the guard after it."""

    parser: Listener
    guard: Guard

    def parse(self, text: str, context: Sequence[a.AgentAct]) -> Sequence[a.UserAct]:
        return self.guard.checked(a.user_acts(self.parser.parse(text, context)), text, context, True)
