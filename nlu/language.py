"""A domain's language: its wording, and a parser that is loaded when the first text comes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..agent.acts import ActLike, AgentAct, Inform, to_json, user_acts
from ..agent.replies import Notice
from ..kb.domain import Domain
from ..kb.errors import InputError
from ..kb.plugins import find_class
from .consent.guard import Guard
from .models.model import Model
from .nlg.templates import TemplateNLG

if TYPE_CHECKING:
    from .parser.pipeline import NLUPipeline
    from .qa.answers import Answers

_PARSER = ("parser", "parse")


class English(TemplateNLG):
    """`model` is what `train` has learned. Without it, the shipped tagger reads the text as it is."""

    def __init__(self, domain: Domain, model: Model | None = None) -> None:
        super().__init__(domain)
        self._model = model

    def parse(self, text: str, context: Sequence[AgentAct], is_alone: bool = True) -> Sequence[ActLike]:
        acts = self._reader(text, context)
        return self.guard.checked(acts, text, context, is_alone) if self.guard else acts

    def values_to_cancel(self, text: str) -> list[Inform]:
        """The values by which a request to cancel names a booking, as a request to make it would."""
        acts = user_acts(self._reader(text.lower().replace("cancel", "book"), ()))
        return [act for act in acts if isinstance(act, Inform)]

    @cached_property
    def guard(self) -> Guard | None:
        """An owner's parser may be for another language, so it answers for its own yes."""
        return None if self.domain.spec.language.parser else Guard(self.domain)

    def answer(self, question: str, rows: Sequence[str]) -> Notice:
        return self._answers.answer(question, rows) if self._answers else Notice("no_answer", value=question)

    def warm_up(self) -> None:
        """Load now what some user's turn would otherwise wait for. It takes a second or two."""
        if self.guard:
            self.guard.warm_up()
            self._built_in.warm_up()
        if self._answers:
            self._answers.warm_up()

    def check(self) -> None:
        """Raise InputError now if the owner's parser cannot be found."""
        if name := self.domain.spec.language.parser:
            find_class(name, *_PARSER)

    @cached_property
    def _reader(self) -> Callable[[str, Sequence[AgentAct]], Any]:
        if name := self.domain.spec.language.parser:
            own = find_class(name, *_PARSER)(self.domain)
            return lambda text, context: own.parse(text, to_json(context))
        if self._answers and self._model:
            from .qa.side_questions import SideQuestions

            return SideQuestions(self._built_in, self._answers, self._model.detector).parse
        return self._built_in.parse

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

        return Answers(self.domain, model, self._built_in.features.encoder)

    @cached_property
    def _built_in(self) -> "NLUPipeline":
        from .parser.pipeline import NLUPipeline

        return NLUPipeline(self.domain, self._model or Model())
