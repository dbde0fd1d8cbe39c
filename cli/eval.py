"""rejoinder eval"""

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence

import msgspec

from ..agent.acts import Inform, UserAct, to_json
from ..kb.constraints import Constraint
from ..nlu.wording import Wording
from ..training import load
from ..training.transcripts import REASONS, Transcript, transcripts
from .output import show, side_by_side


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
        show(*_lines(transcript, Wording(loaded.domain)), "")
    measurements = {loaded.manifest.policy: measurement}
    if loaded.policy is not loaded.rule:
        measurements["rule"] = examiner.play(loaded.rule, dialogues).measurement()
    show(side_by_side(measurements))
    if measurement.failures:
        reasons = ", ".join(
            f"{name.replace('_', ' ')} {share:.2%}" for name, share in measurement.failures.items()
        )
        show("", f"Why {loaded.manifest.policy} failed: {reasons}.")


def _lines(transcript: Transcript, wording: Wording) -> Iterator[str]:
    goal = transcript.goal
    wishes = [*map(_formula, goal.constraints), *(f"to learn the {name}" for name in goal.requests)]
    wishes += [f"the {goal.preference.value}est {goal.preference.slot}"] if goal.preference else []
    verdict = "succeeded" if transcript.success else "failed"
    yield f"Dialogue {transcript.number} {verdict}: {REASONS[transcript.outcome]}."
    yield f"  goal   {'; '.join(wishes)}"
    for exchange in transcript.exchanges:
        if exchange.agent:
            yield "  agent  " + wording.say(exchange.agent).replace("\n", "\n         ")
        said, heard = _in_brief(exchange.said), _in_brief(exchange.heard)
        if exchange.said:
            yield f"  user   {exchange.text or said}" + (f"   [heard: {heard}]" if heard != said else "")


def _formula(wish: Constraint) -> str:
    return f"{wish.slot} {wish.op} {', '.join(map(str, wish.values))}"


def _in_brief(acts: Sequence[UserAct]) -> str:
    parts = [
        _formula(Constraint(act.slot, act.value, act.op))
        if isinstance(act, Inform)
        else " ".join(map(str, to_json([act])[0].values()))
        for act in acts
    ]
    return "; ".join(parts) or "nothing"
