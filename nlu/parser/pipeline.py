"""All that reads a user's text, put together from a model."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from ...agent import acts as a
from ...agent.acts import MAX_ACTS
from ...kb.domain import Domain
from ..models.dssm import embed
from ..models.encoder import Encoder
from ..models.features import Features
from ..models.labels import PLAIN_ACTS
from ..models.model import Model, as_lines, widened
from ..ontology.lexicon import Lexicon
from ..text.quantities import read_date
from .intents import IntentReader
from .linking import Linker, Nearest
from .normalisation import Normaliser
from .rules.recollection import Recollection
from .tagger import load_starter
from .utterance_parser import Parser


def synonyms_of(model: Model) -> dict[str, str]:
    return (
        dict(zip(*(as_lines(model.synonyms[part]) for part in ("phrases", "values")), strict=True))
        if model.synonyms
        else {}
    )


class NLUPipeline:
    def __init__(self, domain: Domain, model: Model, features: Features | None = None) -> None:
        """`features` saves making them again, if the caller has them for this domain and model."""
        tagger, synonyms = widened(model.tagger or load_starter()), synonyms_of(model)
        features = features or Features(
            Lexicon(domain, as_lines(tagger["vocabulary"]), synonyms),
            Encoder(model.encoder) if model.encoder else None,
        )
        self._domain, encoder = domain, features.encoder
        self.features, self._nearest = (
            features,
            Nearest(partial(embed, weights=widened(model.dssm))) if model.dssm else None,
        )
        self.parser = Parser(
            features, tagger, Normaliser(features.lexicon, Linker(features.lexicon, self._nearest))
        )
        self._recollection = Recollection(features.lexicon) if domain.task.finds else None
        self._intents = (
            IntentReader(widened(model.intents), encoder, synonyms) if model.intents and encoder else None
        )

    def warm_up(self) -> None:
        self.parse("is it hot today?", [])
        read_date(("march", "3"), date.today(), None, date.max)
        if self.features.encoder:
            self.features.encoder.sentences(["hello"])
        for profile in self.features.profiles.values():
            if self._nearest and profile.slot.type in ("text", "list") and self._nearest.covers(profile):
                self._nearest("hello", profile)

    def intent(self, text: str) -> a.Intent | None:
        return self._intents.read(text) if self._intents else None

    def parse(self, text: str, context: Sequence[a.AgentAct]) -> list[a.UserAct]:
        acts = self.parser.parse(text, context)
        acts = self._recollection.amended(text, acts, context) if self._recollection else acts
        if not (intent := self.intent(text)):
            return acts
        if (
            intent.name in self._domain.spec.language.replies
        ):  # the owner has dealt with it, so it changes no slot
            is_answer = (
                context and isinstance(context[-1], a.Request) and _only_answers(acts, context[-1].slot, text)
            )
            return acts if is_answer else [intent]
        # A text that is only like the owner's examples of a yes confirms nothing.
        named = (
            [PLAIN_ACTS[intent.name]]
            if intent.name in PLAIN_ACTS and intent.name != "affirm" and not acts
            else []
        )
        return [intent, *named, *(act for act in acts if not isinstance(act, a.Unsearchable))][:MAX_ACTS]


def _only_answers(acts: Sequence[a.UserAct], slot: str, text: str) -> bool:
    """Whether a text is just a value for the slot that was asked for."""
    return (
        len(acts) == 1
        and isinstance(act := acts[0], a.Inform)
        and act.slot == slot
        and len(text.split()) <= 3
        and (act.confidence or 0) > 0.9
    )
