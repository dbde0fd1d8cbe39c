"""What `train` adds to the shipped parser: the table's spellings, and the owner's synonyms and intents."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

import torch

from ...kb.domain import Domain
from ..models.encoder import Encoder
from ..models.model import Arrays, Model, as_array
from ..nlg.typist import Typist
from ..ontology.lexicon import Lexicon
from ..parser.owner_examples import Labelled
from .dssm_training import learn_dssm

_TABLE_TALK = 400  # sentences, to set against the owner's intents


def teach(
    domain: Domain,
    labelled: Labelled,
    pretrained: Arrays,
    effort: float,
    seed: int,
    report: Callable[[str, float], None],
) -> Model:
    lexicon, taught = Lexicon(domain), labelled.synonyms
    synonyms = {"phrases": as_array(list(taught)), "values": as_array(list(taught.values()))}
    report("Learning the table's spellings", 0)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        model = Model(pretrained, synonyms=synonyms, dssm=learn_dssm(lexicon.profiles.values(), effort, seed))
        if not (sentences := [sentence for sentence in labelled.sentences if sentence.intent]):
            return model
        from .intent_training import learn_intents

        typist, count = Typist(lexicon, "train", Random(seed)), max(40, round(_TABLE_TALK * min(effort, 1)))
        others = [say() for say in (typist.talk, typist.offtopic) for _ in range(count)]
        intents = learn_intents(
            sentences, others, Encoder(pretrained), seed, lambda share: report("Learning your intents", share)
        )
        return replace(model, intents=intents)
