import json
import shutil
from threading import Event

import numpy as np
import pytest
from helpers import inform
from rejoinder.kb.errors import InputError
from rejoinder.training import load, train
from rejoinder.training.evaluation.measurement import interval


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def copy(run_folder, tmp_path):
    return shutil.copytree(run_folder, tmp_path / "run")


def test_the_same_seed_gives_the_same_run(bistro, run_folder, tmp_path):
    train(bistro, tmp_path / "same", effort=0.03)
    train(bistro, tmp_path / "other", effort=0.03, seed=1, acts_only=True)
    usual, other = contents(run_folder), contents(tmp_path / "other")
    assert contents(tmp_path / "same") == usual
    assert other["policy.safetensors"] != usual["policy.safetensors"]
    assert set(other) == {"run.json", "domain.yaml", "table.csv", "policy.safetensors", "report.html"}
    assert set(usual) == {*other, "language.safetensors"}


@pytest.mark.parametrize("policy", ["dqn", "reinforce", "rule"])
def test_a_loaded_run_acts_as_the_trained_one_did(bistro, tmp_path, policy):
    trained = train(
        bistro, tmp_path / "run", policy=policy, effort=0.02, settings={"turn_limit": 9}, acts_only=True
    )
    loaded = load(tmp_path / "run")
    assert loaded.domain.task == bistro.task
    assert loaded.evaluate(1000) == trained.manifest.measurements[policy]


def test_training_with_your_own_user(bistro, tmp_path):
    run = train(
        bistro, tmp_path / "run", effort=0.005, user="helpers:Blunt", settings={"traits": {"noise": (0, 0)}}
    )
    assert run.manifest.user == "helpers:Blunt"
    assert run.manifest.measurements["dqn"].success > 0.95


@pytest.mark.parametrize("stage", ["Learning the table", "Preparing", "Learning with"])
def test_stopping_early_leaves_a_usable_run(bistro, tmp_path, stage):
    stop = Event()
    train(
        bistro,
        tmp_path / "run",
        effort=0.2,
        stop=stop,
        acts_only="table" not in stage,
        report=lambda p: p.stage.startswith(stage) and stop.set(),
    )
    run = load(tmp_path / "run")
    assert run.manifest.interrupted
    assert run.evaluate(500).success > 0.85


def test_a_run_follows_changes_to_its_table_and_training_does_not_lose_them(bistro, copy):
    with (copy / "table.csv").open("a") as table:
        table.write("Addis,Ethiopian,North,$18,6pm,wifi,0108\n")
    reply = load(copy).conversation().send([inform("cuisine", "ethiopian"), {"act": "browse"}])
    assert [row["name"] for row in reply.acts[-1].rows] == ["Addis"]
    with pytest.raises(InputError, match="edits that would be lost"):
        train(bistro, copy)
    train(copy, copy, policy="rule", effort=0.02, acts_only=True)
    assert len(load(copy).domain.rows) == 8


def test_a_run_is_never_written_over_something_else(bistro, tmp_path):
    (tmp_path / "run.json").write_text('{"mine": 1}')
    for out in (tmp_path, tmp_path / "run.json", bistro.path.parent):
        with pytest.raises(InputError, match="is not a run"):
            train(bistro, out)
    assert contents(tmp_path) == {"run.json": b'{"mine": 1}'}


def test_replacing_a_run_keeps_what_the_owner_put_in_it(copy):
    (copy / "notes.txt").write_text("mine")
    train(copy, copy, policy="rule", effort=0.02, acts_only=True)
    assert set(contents(copy)) == {"run.json", "domain.yaml", "table.csv", "report.html", "notes.txt"}
    assert [path.name for path in copy.parent.iterdir()] == ["run"]
    assert load(copy).manifest.policy == "rule"


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("policy.safetensors", lambda old: old[:-4] + b"\0\0\0\1", "has changed"),
        ("policy.safetensors", None, "is missing"),
        ("table.csv", None, "is missing"),
        ("run.json", None, "is not a run"),
        ("run.json", lambda old: old[:100], "is damaged"),
        ("run.json", lambda old: old.replace(b'"hurry"', b'"x"'), "is damaged"),
        ("run.json", lambda old: json.dumps({"rejoinder_run": 2}).encode(), "upgrade rejoinder"),
    ],
)
def test_a_damaged_run_is_named(copy, name, damage, cause):
    if damage:
        (copy / name).write_bytes(damage((copy / name).read_bytes()))
    else:
        (copy / name).unlink()
    with pytest.raises(InputError, match=cause):
        load(copy)


def test_intervals_by_hand():
    assert interval(np.arange(100) < 90) == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert interval(np.array([1.0, 2.0, 3.0])) == pytest.approx(
        (2 - 1.96 / 3**0.5, 2 + 1.96 / 3**0.5), abs=1e-4
    )
