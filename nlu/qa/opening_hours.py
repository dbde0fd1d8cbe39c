"""Answering "when do you close?" from the schedule, for an owner whose FAQ does not."""

import numpy as np

from ...agent.replies import Notice
from ...kb.domain import Domain
from ...kb.spec.schema import listed
from ..parser.network import shipped
from .question_corpus import read_subjects

_SUBJECT = "What are your opening hours?"  # in questions.txt
_LEAST_LIKENESS = 0.6


class OpeningHours:
    """A question is about the hours if, of all the subjects that people ask about, it is most like theirs."""

    def __init__(self, domain: Domain, hours: tuple[str, ...]) -> None:
        pairs = [
            (text, question == _SUBJECT)
            for (question, _), wordings in read_subjects(domain, 0)
            for text in (question.rstrip("?"), *wordings)
            if not text.endswith("?")
        ]
        self._hours, self._are_of_hours = hours, np.array([is_of_hours for _, is_of_hours in pairs])
        self._vectors = shipped().sentences([text for text, _ in pairs])

    def answer(self, question: str) -> Notice | None:
        likeness = self._vectors @ shipped().sentences([question.rstrip("?")])[0]
        is_asked = self._are_of_hours[likeness.argmax()] and likeness.max() > _LEAST_LIKENESS
        return Notice("opening_hours", value=self._hours) if is_asked else None


def stated_hours(domain: Domain) -> tuple[str, ...]:
    """In the owner's words. None if they differ from row to row, or are the seasons of a stay."""
    schedule = domain.task.schedule
    hours = tuple(listed(schedule.hours)) if schedule and not schedule.nights else ()
    return hours if domain.rows.columns.keys().isdisjoint(hours) else ()
