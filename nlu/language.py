"""A domain's language: its wording, and a parser that is loaded when the first text comes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ..agent.acts import ActLike, AgentAct, to_json
from ..kb.domain import Domain
from ..kb.plugins import find_class
from .model import Model
from .wording import Wording

_PARSER = ("parser", "parse", "language")


class English(Wording):
    """`model` is what `train` has learned. Without it, the shipped tagger reads the text as it is."""

    def __init__(self, domain: Domain, model: Model | None = None) -> None:
        super().__init__(domain)
        self._model = model

    def parse(self, text: str, context: Sequence[AgentAct]) -> Sequence[ActLike]:
        return self._reader(text, context)

    def check(self) -> None:
        """Raise InputError now if the owner's parser cannot be found."""
        if name := self.domain.spec.language.parser:
            find_class(name, *_PARSER)

    @cached_property
    def _reader(self) -> Callable[[str, Sequence[AgentAct]], Any]:
        if name := self.domain.spec.language.parser:
            own = find_class(name, *_PARSER)(self.domain)
            return lambda text, context: own.parse(text, to_json(context))
        from .reader import Reader

        return Reader(self.domain, self._model or Model()).parse
