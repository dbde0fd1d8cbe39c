"""From a user's text to acts: tokenise, match the table's words, tag, normalise, link and assemble."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from ...agent import acts as a
from ...agent.acts import MAX_ACTS
from ...kb.constraints import Constraint
from ...kb.domain import Domain
from ...kb.schedule.slots import CHECK_IN, CHECK_OUT, NIGHTS
from ..models.dssm import embed
from ..models.encoder import Encoder
from ..models.model import Model, as_lines, widened
from ..ontology.lexicon import Lexicon, Scan
from ..text.tokens import is_noise
from .assembly import PLAIN_ACTS, assembled
from .choosing import after_choice
from .contact_details import USUAL_REFERENCE, with_contacts, with_reference, with_usual_reference
from .formulas import Formulas
from .intents import IntentReader
from .labels import asked_slot, prompt_of
from .linking import Linker, Nearest
from .message import Message
from .normalisation import Normaliser
from .owner_examples import read_labelled
from .prepared import Prepared, tag_together
from .span_decoding import SpanDecoder
from .tagger import Tagger, Tagging
from .values import ValueReader

_LEFT_OVER = a.Unsearchable | a.Ask | a.SmallTalk  # what an owner's intent explains better


class Parser:
    def __init__(self, domain: Domain, model: Model) -> None:
        synonyms = (
            dict(zip(*(as_lines(model.synonyms[part]) for part in ("phrases", "values")), strict=True))
            if model.synonyms
            else {}
        )
        self._domain, self.lexicon = domain, Lexicon(domain, synonyms)
        marked = (
            (text, own)
            for text, entities, _ in read_labelled(domain).sentences
            if (own := [entity for entity in entities if entity.entity in domain.tracked])
        )
        self._tagger, self._formulas = Tagger(self.lexicon, marked), Formulas(self.lexicon.profiles)
        self._nearest = Nearest(partial(embed, weights=widened(model.dssm))) if model.dssm else None
        linker = Linker(self.lexicon, self._nearest)
        normaliser = Normaliser(self.lexicon, linker)
        self._decoder = SpanDecoder(self.lexicon.profiles, normaliser)
        self._values = ValueReader(self.lexicon, linker, normaliser)
        self.encoder = Encoder(model.encoder) if model.encoder else None
        self._intents = (
            IntentReader(widened(model.intents), self.encoder, synonyms)
            if model.intents and self.encoder
            else None
        )

    def warm_up(self) -> None:
        self.parse("for 2 at 7pm on 3 March, somewhere nice", [])
        for profile in self.lexicon.profiles.values():
            if self._nearest and profile.slot.type in ("text", "list") and self._nearest.covers(profile):
                self._nearest("hello", profile)

    def prepare(self, text: str, context: Sequence[a.AgentAct]) -> Prepared:
        """All that comes before the network."""
        found, prompt = Prepared(text), prompt_of(context)
        found.formulas, rest = self._formulas.take_out(text)
        rest, found.references = with_usual_reference(rest, a.has(context[-1:], a.RequestReference))
        windows = [] if is_noise(rest) else self.lexicon.scan(rest).windows()
        found.scans, found.prompt, found.tagger = [one for one in windows if one.words], prompt, self._tagger
        found.inputs = [self._tagger.schema.inputs(scan, prompt) for scan in found.scans]
        return found

    def parse(
        self, text: str, context: Sequence[a.AgentAct], held: Sequence[Constraint] = ()
    ) -> list[a.UserAct]:
        """`held` are the wishes and details so far, which words such as "an hour later" count from."""
        if not (isinstance(text, Prepared) and text.prompt == prompt_of(context)):
            tag_together([text := self.prepare(text, context)])
        formulas, references, numbers = text.formulas, text.references, self._numbers(context, held)
        acts = [
            act
            for scan, tagging in zip(text.scans, text.taggings, strict=True)
            for act in self._heard(scan, tagging, context, numbers)
        ]
        acts = [_as_typed(act, references[0]) for act in acts] if references else acts
        acts = list(dict.fromkeys([*acts, *formulas]))[:MAX_ACTS]
        if not (intent := self._intents and self._intents.read(text)):
            return acts
        if (
            intent.name in self._domain.spec.language.replies
        ):  # the owner has dealt with it, so it changes no slot
            return acts if context and _only_answers(acts, context[-1], text) else [intent]
        acts = [act for act in acts if not isinstance(act, _LEFT_OVER)]
        # A text that is only like the owner's examples of a yes confirms nothing.
        named = (
            [PLAIN_ACTS[intent.name]] if intent.name in PLAIN_ACTS.keys() - {"affirm"} and not acts else []
        )
        return [intent, *named, *acts][:MAX_ACTS]

    def _heard(
        self, scan: Scan, tagging: Tagging, context: Sequence[a.AgentAct], held: dict[str, float]
    ) -> list[a.UserAct]:
        message = Message(scan, tagging, context, held)
        marked = with_contacts(scan, tagging.spans, self._domain.kinds, asked_slot(message.move))
        spans = [
            span
            for span in with_reference(scan, marked)
            if span.role == "about"
            or not any(start <= span.start < stop for start, stop in tagging.questions)
        ]
        acts = assembled(
            message, self._values.read(message, self._decoder.settled(message, spans)), self.lexicon
        )
        return (
            after_choice(scan, message.move, acts, self.lexicon.profiles)
            if isinstance(message.move, a.Choose)
            else acts
        )

    def _numbers(self, context: Sequence[a.AgentAct], held: Sequence[Constraint]) -> dict[str, float]:
        """What each ordered slot stands at: in the agent's last move, or else in the user's wishes."""
        move = context[-1] if context else None
        wishes = [*held, *getattr(move, "heard", ()), *getattr(move, "constraints", ())]
        values = {w.slot: w.values[0] for w in wishes if w.op == ">=" and w.slot in self._domain.timed[:1]}
        values |= {wish.slot: wish.values[0] for wish in wishes if wish.op == "="}
        values |= (
            getattr(move, "echo", {}) | getattr(move, "values", {}) | (getattr(move, "proposal", None) or {})
        )
        values |= {move.slot: move.value} if isinstance(move, a.Confirm) else {}
        known = {
            name: value
            for name, value in values.items()
            if name in self._domain.slots and isinstance(value, str | int | float)
        }
        meanings = {name: self._domain.meaning(name, value) for name, value in known.items()}
        numbers = {name: number for name, number in meanings.items() if isinstance(number, float)}
        if self._domain.diary and numbers.keys() >= {CHECK_IN, CHECK_OUT}:
            numbers[NIGHTS] = numbers[CHECK_OUT] - numbers[CHECK_IN]
        return numbers


def _as_typed(act: a.UserAct, reference: str) -> a.UserAct:
    is_quoting = isinstance(act, a.Reference | a.Ask | a.Unsearchable)
    return replace(act, text=act.text.replace(USUAL_REFERENCE, reference)) if is_quoting else act


def _only_answers(acts: Sequence[a.UserAct], move: a.AgentAct, text: str) -> bool:
    """Whether a text is just a value for the slot that was asked for."""
    return (
        isinstance(move, a.Request)
        and len(acts) == 1
        and isinstance(act := acts[0], a.Inform)
        and act.slot == move.slot
        and len(text.split()) <= 3
        and (act.confidence or 0) > 0.9
    )
