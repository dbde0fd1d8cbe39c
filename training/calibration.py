"""Building the language side of a run, and measuring how well it hears."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..agent import acts as a
from ..kb.domain import Domain
from ..nlu.consent.guard import Guard, Guarded
from ..nlu.models.model import Arrays, Model
from ..nlu.parser.owner_examples import Labelled
from ..nlu.parser.pipeline import Parser
from ..nlu.training.model_training import teach
from ..policies.networks.trainable import one_thread
from ..simulator.settings import NLUErrorModel, Settings
from ..simulator.text import TextLevel, Typed
from .evaluation.evaluator import Evaluator
from .learners import rule_for

_DIALOGUES = 400


def build_language(
    domain: Domain,
    labelled: Labelled,
    encoder: Arrays,
    effort: float,
    seed: int,
    report: Callable[[str, float], None],
) -> tuple[Model, NLUErrorModel]:
    """Add the owner's words to the parser, then count its errors on wording that it has not seen."""
    with one_thread():
        model = teach(domain, labelled, encoder, effort, seed, report)
    report("Measuring how well it hears (the first time, the simulator is compiled)", 0)
    turns: list[Typed] = []
    parser = Guarded(Parser(domain, replace(model, intents={})), Guard(domain))
    users = Evaluator(
        domain, Settings(), "train", seed=seed, text=TextLevel(parser, "validation", turns.append)
    )
    users.play(rule_for(domain), max(20, round(_DIALOGUES * min(effort, 2))))
    return model, _error_model(turns, *scored_values(turns))


def scored_values(turns: Sequence[Typed]) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each value that was heard, and whether it was right."""
    pairs = [
        (act.confidence, is_right)
        for turn in turns
        for act, is_right in zip(turn.heard, turn.right, strict=True)
        if isinstance(act, a.Inform) and act.confidence is not None
    ]
    scores, is_right = np.array(pairs, float).reshape(-1, 2).T
    return scores, is_right > 0


def _error_model(turns: Sequence[Typed], scores: np.ndarray, is_right: np.ndarray) -> NLUErrorModel:
    values, substituted, others = [], [], []
    for turn in turns:
        misheard = {
            act.slot
            for act, right in zip(turn.heard, turn.right, strict=True)
            if isinstance(act, a.Inform) and not right
        }
        for act, is_caught in zip(turn.said, turn.caught, strict=True):
            if isinstance(act, a.Inform | a.DontCare | a.DontKnow):
                values.append(not is_caught)
                substituted += [] if is_caught else [act.slot in misheard]
            elif isinstance(act, a.Affirm | a.Deny | a.Alternatives | a.Browse):
                others.append(not is_caught)

    def mean(found: Sequence[float] | np.ndarray, guess: float) -> float:
        return round((float(np.sum(found)) + guess) / (len(found) + 1), 4)

    return NLUErrorModel(
        noise=mean(values, 0.5),
        substitution=mean(substituted, 0.5),
        intent_noise=mean(others, 0.5),
        right_confidence=mean(scores[is_right], 0.9),
        wrong_confidence=mean(scores[~is_right], 0.7),
    )
