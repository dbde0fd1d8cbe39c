"""What a release stored must open in every later one."""

import json
import shutil

from helpers import RELEASED
from rejoinder.training import comparison, load


def test_a_run_without_a_language_side_reads_text_and_resumes_its_conversation():
    run = load(RELEASED / "run-1")
    saved = json.loads((RELEASED / "conversation-1.json").read_text("utf-8"))
    booking = run.conversation(saved).send("yes please").acts[-1]
    assert booking.values == saved["last_acts"][-1]["values"]
    assert run.evaluate(200, noise=0).success > 0.9


def test_a_default_run_reads_text_and_answers_from_its_faq(released_run):
    conversation = load(released_run).conversation()
    reply = conversation.send("a comedy for 2 people. Can I bring my own snacks?")
    assert {(wish.slot, wish.value) for wish in conversation.state.constraints} == {
        ("genre", "comedy"),
        ("tickets", 2),
    }
    assert "no hot food" in reply.text


def test_a_comparison_gives_its_figures_again_with_no_training(tmp_path, monkeypatch):
    folder = shutil.copytree(RELEASED / "comparison-1", tmp_path / "comparison")
    (folder / "results.csv").unlink()
    monkeypatch.setattr(comparison, "version", lambda _: "0.4.0")  # one comparison does not mix releases
    monkeypatch.delattr(comparison, "on_cores")
    options = {"policies": ["rule"], "seeds": 2, "noise": [0, 0.3], "dialogues": 200, "effort": 0.05}
    comparison.compare(RELEASED / "run-1", folder, **options)
    assert (folder / "results.csv").read_text() == (RELEASED / "comparison-1/results.csv").read_text()
    assert load(folder / "runs/rule-1").evaluate(200, noise=0).success > 0.9
