"""All that a report says about one trained policy."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct

from ...agent import Policy
from ...nlu.nlg.templates import TemplateNLG
from ..evaluation.evaluator import Evaluator
from ..evaluation.measurement import Measurement
from ..evaluation.transcripts import Sample, transcript, written
from ..run import CurvePoint

NOISE_LEVELS = (0.0, 0.15, 0.3, 0.45)
_FAILED_SAMPLES = 2


class Assessment(Struct, frozen=True):
    policy: str
    seed: int
    curve: list[CurvePoint]
    by_noise: list[tuple[float, Measurement]]  # on the test goals
    samples: list[Sample]


def assess(
    name: str,
    policy: Policy,
    users: Evaluator,
    levels: Sequence[float],
    dialogues: int,
    curve: list[CurvePoint],
) -> Assessment:
    """Policies with the same seed meet the same users. The samples are from the middle level of noise."""
    by_noise, samples = [], []
    for place, noise in enumerate(levels):
        test = replace(users, split="test", settings=users.settings.with_noise(noise))
        played = test.play(policy, dialogues)
        by_noise.append((noise, played.measurement()))
        if place == len(levels) // 2:
            (failed,), (succeeded,) = (~played.successes).nonzero(), played.successes.nonzero()
            numbers, wording = [*succeeded[:1], *failed[:_FAILED_SAMPLES]], TemplateNLG(users.domain)
            samples = [written(transcript(test, policy, int(number)), wording) for number in numbers]
    return Assessment(name, users.seed, curve, by_noise, samples)
