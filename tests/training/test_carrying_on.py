import pytest
from helpers import BISTRO, BISTRO_SLOTS, make_domain
from rejoinder.kb.errors import InputError
from rejoinder.training import load, train
from rejoinder.training.recipe import recipe_for


@pytest.fixture(scope="module")
def smaller(tmp_path_factory):
    """The bistro before it had areas or asked for the number of people."""
    return make_domain(tmp_path_factory.mktemp("smaller"), BISTRO, BISTRO_SLOTS | {"area": {"use": "hidden"}})


def test_a_run_carries_on_with_new_slots_and_is_never_made_worse(smaller, bistro, tmp_path):
    small = {"effort": 0.01, "acts_only": True}
    train(smaller, tmp_path / "run", policy="bbqn", settings={"turn_limit": 25}, **small)
    wrecking = "bbqn:learning_rate=1,target_rate=1,updates=5,copies=32"
    run = train(bistro, tmp_path / "run", from_run=tmp_path / "run", policy=wrecking, **small)
    first, *_, last = run.manifest.curve
    assert first.dialogues == 0 and first.reward > last.reward
    assert run.manifest.measurements["bbqn"].success > 0.9
    assert run.manifest.simulator.turn_limit == 25
    assert recipe_for(None, bistro, 1, earlier=run).name == "bbqn"


def test_a_flat_run_needs_training_for_a_new_slot_and_grows_to_take_it(smaller, bistro, tmp_path):
    small = {"effort": 0.01, "acts_only": True}
    train(smaller, tmp_path / "old", policy="dqn:network=flat,flat_width=8,copies=32", **small)
    train(bistro, tmp_path / "new", from_run=tmp_path / "old", **small)
    assert load(tmp_path / "new").manifest.learner["flat_width"] == 8
    (tmp_path / "old" / "domain.yaml").write_bytes((tmp_path / "new" / "domain.yaml").read_bytes())
    with pytest.raises(InputError, match=r"does not fit its domain.*--from"):
        load(tmp_path / "old")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"policy": "bbqn:targt=mc"}, "did you mean 'target'"),
        ({"policy": "bbqn:target=best"}, "Invalid enum value 'best'"),
        ({"policy": "dqn:copies=0"}, ">= 1"),
        ({"policy": "dqn:spiking_turns=1"}, "at least target_turns"),
        ({"policy": "dqn:random_share=[1"}, "NAME:SETTING=VALUE"),
        ({"policy": "rule:hurry=2"}, "has no settings"),
        ({"policy": "mlp"}, "only your own code"),
        ({"device": "abacus"}, "cannot use the device"),
        ({"from_run": True, "from_scratch": True}, "choose one"),
        ({"from_run": True, "policy": "reinforce"}, "cannot carry on from what 'dqn' learned"),
        ({"from_run": True, "policy": "dqn:network=flat"}, "fixes network"),
    ],
)
def test_a_bad_choice_is_refused_before_any_training(bistro, run_folder, tmp_path, options, cause):
    options = options | ({"from_run": run_folder} if "from_run" in options else {})
    with pytest.raises(InputError, match=cause):
        train(bistro, tmp_path / "run", report=pytest.fail, **options)
