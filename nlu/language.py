"""A domain's language: its wording, and a parser that is loaded when the first text comes."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..agent import acts as a
from ..agent.acts import ActLike, AgentAct, to_json
from ..agent.replies import Notice
from ..kb.constraints import Constraint
from ..kb.domain import Domain
from ..kb.errors import InputError
from ..kb.plugins import find_class
from .consent.guard import Guard
from .interruptions import answer_to
from .models.model import Model
from .nlg.templates import TemplateNLG

if TYPE_CHECKING:
    from .parser.pipeline import Parser
    from .parser.prepared import Prepared
    from .qa.answers import Answers
    from .qa.opening_hours import OpeningHours
    from .qa.side_questions import SideQuestions

_PARSER = ("parser", "parse")


class English(TemplateNLG):
    """`model` is what `train` has learned. The shipped parser reads text without it too."""

    def __init__(self, domain: Domain, model: Model | None = None) -> None:
        super().__init__(domain)
        self._model = model

    def parse(
        self, text: str, context: Sequence[AgentAct], is_alone: bool = True, held: Sequence[Constraint] = ()
    ) -> Sequence[ActLike]:
        question = context[-1] if context else None
        if not isinstance(question, a.ConfirmCancel | a.OfferMessage | a.RequestMessage):
            return self._parse(text, context, is_alone, held)
        # After an offer, a parser takes a yes for an answer and never for a value.
        before = [a.Offer({}, 1, "")] if isinstance(question, a.ConfirmCancel) else context[:-1]
        return answer_to(
            question,
            str(text),
            lambda: a.user_acts(self._parse(text, before, is_alone, held)),
            self.guard,
            is_alone,
        )

    def prepare(self, text: str, context: Sequence[AgentAct]) -> "Prepared | None":
        """None if the owner's parser reads it. Once it is tagged, `parse` takes it for the text."""
        return self._built_in.prepare(text, context) if self.guard else None

    def _parse(
        self, text: str, context: Sequence[AgentAct], is_alone: bool, held: Sequence[Constraint]
    ) -> Sequence[ActLike]:
        if not self.guard:
            return self._own_parser.parse(text, to_json(context))
        acts, text = self._built_in.parse(text, context, held), str(text)
        acts = self._side_questions.checked(acts, text, context) if self._side_questions else acts
        return self.guard.checked(acts, text, context, is_alone)

    @cached_property
    def guard(self) -> Guard | None:
        """An owner's parser may be for another language, so it answers for its own yes."""
        return None if self.domain.spec.language.parser else Guard(self.domain)

    def answer(self, question: str, rows: Sequence[str]) -> Notice:
        found = self._answers.answer(question, rows) if self._answers else Notice("no_answer", value=question)
        return (found.kind == "no_answer" and self._hours and self._hours.answer(question)) or found

    def warm_up(self) -> None:
        """Load now what some user's turn would otherwise wait for. It takes a second or two."""
        if self.guard:
            self.guard.warm_up()
            self._built_in.warm_up()
        if self._answers:
            self._answers.warm_up()
        if self._hours:
            self._hours.answer("hello")

    def check(self) -> None:
        """Raise InputError now if the owner's parser cannot be found."""
        if name := self.domain.spec.language.parser:
            find_class(name, *_PARSER)

    @cached_property
    def _own_parser(self) -> Any:
        return find_class(self.domain.spec.language.parser or "", *_PARSER)(self.domain)

    @cached_property
    def _side_questions(self) -> "SideQuestions | None":
        if not self._answers:
            return None
        from .qa.side_questions import SideQuestions

        return SideQuestions(self._built_in.lexicon, self._answers)

    @cached_property
    def _answers(self) -> "Answers | None":
        spec, model = self.domain.spec.questions, self._model
        if not (model and (spec.faq or spec.documents)):
            return None
        if not model.matcher or (spec.documents and not model.extractor):
            raise InputError(
                f"{self.domain.path} has gained an FAQ or documents since training: train it again"
            )
        from .qa.answers import Answers

        return Answers(self.domain, model, self._built_in.encoder if self.guard else None)

    @cached_property
    def _hours(self) -> "OpeningHours | None":
        if not (self.guard and self.domain.diary):
            return None
        from .qa.opening_hours import OpeningHours, stated_hours

        return OpeningHours(self.domain, hours) if (hours := stated_hours(self.domain)) else None

    @cached_property
    def _built_in(self) -> "Parser":
        from .parser.pipeline import Parser

        return Parser(self.domain, self._model or Model())
