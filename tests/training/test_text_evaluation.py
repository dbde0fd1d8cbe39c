import numpy as np
from rejoinder.training import load, text_evaluation


def test_typed_dialogues_go_alike_on_one_core_and_on_two(run_folder, monkeypatch):
    monkeypatch.setattr(text_evaluation, "_BLOCK", 10)
    run, found = load(run_folder), []
    for cores in (1, 2):
        monkeypatch.setattr(text_evaluation.joblib, "cpu_count", lambda cores=cores: cores)
        found.append(text_evaluation.play_typed(run, run.evaluator(text=True, seed=3), 45, with_rule=True))
    whole = run.evaluator(text=True, seed=3).play(run.rule, 45)
    for played in found:
        assert list(played) == ["dqn", "rule"]
        assert np.array_equal(played["dqn"].returns, found[0]["dqn"].returns)
        assert np.array_equal(played["rule"].returns, whole.returns)
