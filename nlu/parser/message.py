"""The record that the stages after the tagger share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...agent import acts as a
from ...agent.stages.non_task_acts import listed_rows
from ..ontology.lexicon import Scan
from ..quantities.reading import Interval
from .labels import asked_slot
from .tagger import Span, Tagging


class Message:
    def __init__(
        self, scan: Scan, tagging: Tagging, context: Sequence[a.AgentAct], held: Mapping[str, float]
    ) -> None:
        self.scan, self.tagging = scan, tagging
        self.move, self.listed = context[-1] if context else None, listed_rows(context)
        self.shown: a.Row = getattr(self.move, "values", None) or getattr(self.move, "proposal", None) or {}
        self.listed = self.listed or getattr(self.move, "free", ())
        self.asked = asked_slot(self.move)
        self.held = dict(held)  # by slot, the numbers that words such as "an hour later" count from
        self.hours: Interval | None = None  # a part of the day that it names, as "tonight" does
        self.subjects: list[str] = []  # the names of the rows that its questions are about

    @property
    def about(self) -> str | None:
        return self.subjects[-1] if self.subjects else None


class Heard(NamedTuple):
    act: a.UserAct
    span: Span
