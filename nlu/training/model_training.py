"""Building a domain's language side from its table, and from whatever sentences its owner has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import torch

from ...kb.domain import Domain
from ..datagen.utterances import UtteranceGenerator
from ..models.encoder import Encoder
from ..models.features import Features
from ..models.labels import OPS, PLAIN_ACTS, Role, Span, Utterance
from ..models.model import Arrays, Model, as_array, as_lines, widened
from ..ontology.lexicon import Lexicon
from ..parser.pipeline import NLUPipeline, synonyms_of
from ..parser.relevance import fit_relevance
from ..parser.tagger import Tagger, load_starter
from .dssm_training import learn_dssm
from ..parser.owner_examples import Labelled, Sentence
from .tagger_training import TaggerNetwork, TaggerSettings, examples

_OWN_SHARE = 0.2  # of the lessons, at most, are the owner's sentences
_MOST_REPEATS = 20
_TABLE_TALK = 400  # sentences, to set against other talk and against the owner's intents


def teach(
    domain: Domain,
    labelled: Labelled,
    pretrained: Arrays,
    effort: float,
    seed: int,
    report: Callable[[str, float], None],
) -> tuple[Model, NLUPipeline]:
    """The model, and a reader of it without the owner's intents."""
    starter, encoder = widened(load_starter()), Encoder(pretrained)
    synonyms = {
        "phrases": as_array(list(labelled.synonyms)),
        "values": as_array(list(labelled.synonyms.values())),
    }
    model = Model(encoder=pretrained, synonyms=synonyms)
    features = Features(Lexicon(domain, as_lines(starter["vocabulary"]), synonyms_of(model)), encoder)
    settings, lessons = (
        TaggerSettings(utterances=max(1, round(TaggerSettings.utterances * effort))),
        UtteranceGenerator(features, seed),
    )
    own = list(_own_lessons(labelled.sentences, Tagger(starter, features), features))
    own = (own * _MOST_REPEATS)[: max(len(own), round(_OWN_SHARE * settings.utterances))]
    report("Learning the language", 0)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        network = TaggerNetwork.starting_from(starter, encoder, domain.names)
        made = chain((lessons.utterance() for _ in range(settings.utterances)), own)
        for share in network.learn(list(examples(made, features)), settings, seed):
            report("Learning the language", share)
        talk = [
            lessons.utterance(about_the_table=True).text
            for _ in range(max(40, round(_TABLE_TALK * min(effort, 1))))
        ]
        elsewhere = [lessons.offtopic() for _ in talk]
        relevance = fit_relevance(talk, elsewhere, encoder)
        model = replace(model, tagger=network.weights() | {"relevance": relevance})
        model = replace(model, dssm=learn_dssm(features.profiles.values(), effort, seed))
        reader = NLUPipeline(domain, model, features)
        if with_intents := [sentence for sentence in labelled.sentences if sentence.intent]:
            from .intent_training import learn_intents

            learned = learn_intents(
                with_intents,
                talk + elsewhere,
                encoder,
                seed,
                lambda share: report("Learning your intents", share),
            )
            model = replace(model, intents=learned)
    return model, reader


def _own_lessons(sentences: Sequence[Sentence], starter: Tagger, features: Features) -> Iterator[Utterance]:
    """Owners mark slots but not comparisons, so "under [30](price)" keeps the role that the starter sees."""
    tracked = features.lexicon.domain.tracked
    for text, entities, intent in sentences:
        marked = [entity for entity in entities if entity.entity in tracked]
        labels = frozenset({intent} & PLAIN_ACTS.keys()) if intent else frozenset[str]()
        if not (marked or labels) or not (scan := features.lexicon.scan(text)).tokens:
            continue
        seen = [
            (scan.tokens[s.start].start, scan.tokens[s.stop - 1].end, s.role)
            for s in starter.tag(scan, None)[0]
        ]
        spans = (
            Span(
                e.start,
                e.end,
                next((r for start, end, r in seen if r in OPS and start < e.end and e.start < end), Role.IS),
                e.entity,
            )
            for e in marked
        )
        yield Utterance(text, tuple(spans), labels, None, partial=True)  # pyright: ignore[reportArgumentType]
