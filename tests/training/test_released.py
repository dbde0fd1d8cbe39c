"""What release 0.1.0 stored must open in every later one."""

import json
from pathlib import Path

from rejoinder.training import load

RELEASED = Path(__file__).parents[1] / "released"


def test_a_run_without_a_language_side_reads_text_and_resumes_its_conversation():
    run = load(RELEASED / "run-1")
    saved = json.loads((RELEASED / "conversation-1.json").read_text("utf-8"))
    booking = run.conversation(saved).send("yes please").acts[-1]
    assert booking.values == saved["last_acts"][-1]["values"]
    assert run.evaluate(200, noise=0).success > 0.9
