"""The text level: a user's acts are typed out, and the agent hears what its parser reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from ..agent import acts as a
from ..agent.core.codec import read_reply, read_turn, write_turn
from ..agent.protocols import Listener
from ..agent.stages.find_task_acts import recalled
from ..agent.stages.non_task_acts import for_tracker
from ..kb.compiled import Record
from ..kb.constraints import Constraint, Split
from ..kb.queries.terms import Terms
from ..kb.search import matching_rows
from ..nlu.nlg.typist import Typist
from ..nlu.ontology.lexicon import Lexicon
from .goals.sampling import UNLISTED


class Typed(NamedTuple):
    """One turn. `right` tells for each heard act whether the user said it, and `caught` the reverse."""

    text: str
    said: list[a.UserAct]
    heard: list[a.UserAct]
    right: list[bool]
    caught: list[bool]


@dataclass(frozen=True)
class TextLevel:
    """`wording` names the share of the templates that users type. Models learn only from "train"."""

    language: Listener
    wording: Split = "test"
    log: Callable[[Typed], None] | None = None

    def channel(self, terms: Terms) -> "TextChannel":
        return TextChannel(self, terms)


class TextChannel:
    def __init__(self, level: TextLevel, terms: Terms) -> None:
        self._level, self._terms, self._domain = level, terms, terms.domain
        self._speaker = Typist(Lexicon(terms.domain), level.wording, Random())
        self._meanings: dict[tuple[str, int], int] = {}
        self._settled: set[int] = set()

    def transmit(self, simulation: Record, is_first: bool) -> None:
        """Fill `heard` from `said`. A question about an ambiguous word is answered here, and costs a turn."""
        context = [] if is_first else read_reply(simulation["dialogue"], self._terms)
        said = read_turn(simulation["said"], self._terms)
        self._speaker.draw.seed(int(simulation["random"]) + int(simulation["turns"]))
        meant = [self._meaning(act) for act in said]
        text, heard = self._typed([self._pronounceable(act) for act in said], context)
        if doubt := next((act for act in heard if isinstance(act, a.Ambiguous)), None):
            simulation["turns"] += 1
            places = [
                place for place, reading in enumerate(doubt.readings, 1) if self._meaning(reading) in meant
            ]
            answer, chosen = self._typed(
                [a.Pick(places[0]) if places else a.Deny()], [a.Choose(doubt.text, doubt.readings)]
            )
            text, heard = (
                f"{text} / {answer}",
                [*heard, *(act for act in chosen if isinstance(act, a.Inform | a.Prefer))],
            )
        heard = for_tracker(heard, is_booked=False)
        understood = [self._meaning(act) for act in heard]
        write_turn(simulation["heard"], heard, self._terms)
        if self._level.log:
            self._level.log(
                Typed(
                    text,
                    said,
                    heard,
                    [one in meant for one in understood],
                    [one in understood for one in meant],
                )
            )

    def _typed(self, acts: Sequence[a.UserAct], context: Sequence[a.AgentAct]) -> tuple[str, list[a.UserAct]]:
        text = self._speaker.say(acts, context[-1] if context else None)[: a.MAX_VALUE_LENGTH]
        return text, recalled(a.user_acts(self._level.language.parse(text, context)), context, self._domain)

    def _pronounceable(self, act: a.UserAct) -> a.UserAct:
        """Goals stand a code for a value that the table lacks. People would say a word."""
        if not (isinstance(act, a.Inform) and act.slot in self._domain.searchable):
            return act
        profile = self._speaker.profiles[act.slot]
        values = [
            self._speaker.stranger(profile, Random(value)) if str(value).startswith(UNLISTED) else value
            for value in Constraint(act.slot, act.value).values
        ]
        return replace(act, value=tuple(values))

    def _meaning(self, act: a.UserAct) -> object:
        """Wishes that the same rows meet are one to a user, so "Old Town" will do for "contains Town"."""
        if not isinstance(act, a.Inform):
            return (
                a.DontCare(act.slot)
                if isinstance(act, a.DontKnow)
                else a.Question(act.slot)
                if isinstance(act, a.Question)
                else act
            )
        token = self._terms.token(Constraint(act.slot, act.value, act.op))
        wish, meanings = self._terms.constraints[token], self._terms.index.terms["meaning"]
        if token not in self._settled and wish.slot not in self._domain.details:
            meeting = matching_rows(self._domain, [wish])
            if self._domain.task.finds and wish.op == "=" and not len(meeting):  # it may be half of a name
                meeting = matching_rows(self._domain, [replace(wish, op="contains")])
            rows = hash(meeting.tobytes())
            meanings[token] = self._meanings.setdefault((wish.slot, rows), int(meanings[token]))
            self._settled.add(token)
        return int(meanings[token])
