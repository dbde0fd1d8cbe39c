"""rejoinder eval"""

import json
from argparse import Namespace
from collections.abc import Iterator

import msgspec

from ..nlu.nlg.templates import TemplateNLG
from ..training import load
from ..training.evaluation.transcripts import Sample, transcripts, written
from .figures import side_by_side
from .output import show


def run(options: Namespace) -> None:
    loaded = load(options.run)
    evaluator = loaded.evaluator(options.noise, options.user, options.seed, options.text)
    dialogues = (2000 if options.text else 10_000) if options.dialogues is None else options.dialogues
    name, with_rule = loaded.manifest.policy, not options.json
    if options.text:
        from ..training.text_evaluation import play_typed

        played = play_typed(loaded, evaluator, dialogues, with_rule)
    else:
        played = {
            key: evaluator.play(policy, dialogues) for key, policy in loaded.policies(with_rule).items()
        }
    shown = list(transcripts(evaluator, loaded.policy, played[name], max(0, options.show)))
    measurements = {key: one.measurement() for key, one in played.items()}
    measurement = measurements[name]
    if options.json:
        line = {"policy": name, **msgspec.to_builtins(measurement)}
        if shown:
            line["transcripts"] = [
                msgspec.to_builtins(t) | {"outcome": t.outcome.name.lower()} for t in shown
            ]
        print(json.dumps(line))
        return
    for transcript in shown:
        show(*_lines(written(transcript, TemplateNLG(loaded.domain))), "")
    show(side_by_side(measurements))
    if measurement.failures:
        reasons = (f"{why.replace('_', ' ')} {share:.2%}" for why, share in measurement.failures.items())
        show("", f"Why {name} failed: {', '.join(reasons)}.")
    if options.text:
        show(
            "",
            "These users type the table's own words and never stray, so customers are harder to serve.",
        )


def _lines(sample: Sample) -> Iterator[str]:
    yield sample.verdict
    for speaker, words in sample.lines:
        yield f"  {speaker:7}" + words.replace("\n", "\n         ")
