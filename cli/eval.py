"""rejoinder eval"""

import json
from argparse import Namespace
from collections.abc import Iterator

import msgspec

from ..nlu.wording import Wording
from ..training import load
from ..training.transcripts import Sample, transcripts, written
from .figures import side_by_side
from .output import show


def run(options: Namespace) -> None:
    loaded = load(options.run)
    examiner = loaded.examiner(options.noise, options.user, options.seed, options.text)
    dialogues = (2000 if options.text else 10_000) if options.dialogues is None else options.dialogues
    played = examiner.play(loaded.policy, dialogues)
    shown = list(transcripts(examiner, loaded.policy, played, max(0, options.show)))
    measurement = played.measurement()
    if options.json:
        line = {"policy": loaded.manifest.policy, **msgspec.to_builtins(measurement)}
        if shown:
            line["transcripts"] = [
                msgspec.to_builtins(t) | {"outcome": t.outcome.name.lower()} for t in shown
            ]
        print(json.dumps(line))
        return
    for transcript in shown:
        show(*_lines(written(transcript, Wording(loaded.domain))), "")
    measurements = {loaded.manifest.policy: measurement}
    if loaded.policy is not loaded.rule:
        measurements["rule"] = examiner.play(loaded.rule, dialogues).measurement()
    show(side_by_side(measurements))
    if measurement.failures:
        reasons = ", ".join(
            f"{name.replace('_', ' ')} {share:.2%}" for name, share in measurement.failures.items()
        )
        show("", f"Why {loaded.manifest.policy} failed: {reasons}.")


def _lines(sample: Sample) -> Iterator[str]:
    yield sample.verdict
    for speaker, words in sample.lines:
        yield f"  {speaker:7}" + words.replace("\n", "\n         ")
