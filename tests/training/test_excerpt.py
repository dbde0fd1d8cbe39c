import json

from helpers import make_domain
from rejoinder.kb.search import find
from rejoinder.training import load, train
from rejoinder.training.evaluation import excerpt


def test_a_bot_practises_on_part_of_a_long_table_and_serves_all_of_it(tmp_path, monkeypatch):
    monkeypatch.setattr(excerpt, "ROWS", 20)
    rows = [{"name": f"Thing {n}", "colour": ["red", "blue"][n % 2]} for n in range(300)]
    (tmp_path / "goals.json").write_text(
        json.dumps([{"inform_slots": {"name": r["name"]}} for r in rows[:9]])
    )
    domain = make_domain(tmp_path, rows, {"name": {}, "colour": {}}, goals="goals.json")
    part = excerpt.excerpt(domain)
    assert 20 < len(part.rows) < 30 and part.care == domain.care
    assert all(find(part, goal.constraints) for goal in domain.goals if goal.split != "test")
    for row in range(len(part.rows)):
        assert part.rows.find(key := part.rows.key(row)) == row
        assert domain.rows.values(domain.rows.find(key)) == part.rows.values(row)

    run = train(domain, tmp_path / "run", policy="rule", effort=0.01, acts_only=True)
    assert run.evaluator().env(1).domain is run.domain is domain
    assert len(load(tmp_path / "run").domain.rows) == 300
