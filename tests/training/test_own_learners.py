import json
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers.vector import NormalizeObservation, NormalizeReward
from helpers import YES, act, examples, inform, page
from rejoinder.cli import main
from rejoinder.kb.errors import InputError
from rejoinder.policies.learner import Checkpoint, Learner
from rejoinder.policies.networks.mlp import MLPPolicy, arrays_of
from rejoinder.policies.rule import RulePolicy
from rejoinder.policies.sb3 import SB3Env
from rejoinder.server import Settings, create_app
from rejoinder.simulator.env import DialogueVectorEnv
from rejoinder.simulator.settings import settings_from
from rejoinder.training import adopt, load
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.folder import save
from rejoinder.training.recipe import Recipe
from rejoinder.training.trainer import Trainer
from safetensors.numpy import load_file
from stable_baselines3 import DQN
from starlette.testclient import TestClient

(SB3_EXAMPLE,) = (code for code in examples("docs/python.md", "python") if "SB3Env" in code)
PROJECT, LEARNER = page("examples/mimic/pyproject.toml"), page("examples/mimic/mimic.py")


def booked_through_the_server(run):
    app = create_app(run, Settings(database=f"sqlite:///{run}.db"))
    with TestClient(app) as client, client.websocket_connect("/ws") as socket:
        socket.receive_json()
        for number, acts in enumerate(
            [[inform("people", 2), act("browse")], [act("pick", index=1)], *[[YES]] * 4]
        ):
            socket.send_json({"id": number, "acts": acts})
            if socket.receive_json()["acts"][-1]["act"] == "book":
                return True
    return False


def test_the_sb3_example_gives_a_run_that_acts_as_its_model_and_serves(bistro, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = SB3_EXAMPLE.replace('"movies"', "domain").replace("500_000", "16_000")
    exec(code.replace('"my-run"', '"my-run", effort=0.01, acts_only=True'), names := {"domain": bistro})
    observations, info = DialogueVectorEnv(200, bistro).reset(seed=0)
    theirs, _ = names["model"].predict(observations, action_masks=info["action_mask"], deterministic=True)
    assert (load("my-run").policy.act(observations, info["action_mask"]) == theirs).all()
    assert {path.suffix for path in Path("my-run").iterdir()} == {
        ".json",
        ".yaml",
        ".csv",
        ".safetensors",
        ".html",
    }
    assert booked_through_the_server(tmp_path / "my-run")


def test_sb3s_env_starts_the_next_dialogue_in_the_step_that_ends_one(bistro):
    env = SB3Env(DialogueVectorEnv(16, bistro, settings={"turn_limit": 1}))
    env.reset()
    for _ in range(2):
        observations, rewards, ended, infos = env.step(env.action_masks().argmax(1))
        assert ended.all() and observations.any(1).all()
        assert [(info["episode"]["r"], info["episode"]["l"]) for info in infos] == [(r, 1) for r in rewards]


def test_sb3s_env_passes_on_a_truncation_and_keeps_every_copys_mask(bistro):
    options = {"domain": bistro, "vectorization_mode": "sync", "max_episode_steps": 4}
    env, flags = SB3Env(gymnasium.make_vec("rejoinder.simulator:rejoinder/Dialogue-v0", 8, **options)), set()
    env.seed(0)
    observations = env.reset()
    for _ in range(20):
        observations, _, ended, infos = env.step(RulePolicy().act(observations, env.action_masks()))
        assert env.action_masks().any(1).all()
        for info in np.array(infos)[ended]:
            assert info["episode"]["l"] <= 4
            flags.add((info["TimeLimit.truncated"], info["terminal_observation"].any()))
    assert flags == {(True, True), (False, False)}


def test_sb3_learns_on_normalised_observations_and_such_a_model_is_not_adopted(bistro, tmp_path):
    env = SB3Env(NormalizeReward(NormalizeObservation(DialogueVectorEnv(8, bistro))))
    model = DQN("MlpPolicy", env, buffer_size=400, seed=0).learn(400)
    assert env.dialogues > 8 and model.replay_buffer.observations.min() < 0
    with pytest.raises(InputError, match="normalise"):
        adopt(model, bistro, tmp_path / "run")


def test_other_models_are_kept_exactly_or_refused(bistro, tmp_path):
    env = DialogueVectorEnv(50, bistro)
    model, (observations, info) = DQN("MlpPolicy", SB3Env(env), buffer_size=1), env.reset(seed=0)
    ours = MLPPolicy.fitted(arrays_of(model), bistro).act(observations, np.ones_like(info["action_mask"]))
    assert (ours == model.predict(observations, deterministic=True)[0]).all()
    for layer, cause in [(torch.nn.GELU(), "this has GELU"), (torch.nn.Linear(3, 2), "this domain's env")]:
        with pytest.raises(InputError, match=cause):
            adopt(torch.nn.Sequential(layer), bistro, tmp_path / "run")


def test_an_installed_packages_learner_works_in_train_eval_compare_and_serve(
    bistro, tmp_path, monkeypatch, capsys
):
    (package := tmp_path / "mimic").mkdir()
    (package / "pyproject.toml").write_text(PROJECT)
    (package / "mimic.py").write_text(LEARNER)
    install = "-m pip install -q --no-deps --no-index --no-build-isolation --target".split()
    subprocess.run([sys.executable, *install, tmp_path / "site", package], check=True, capture_output=True)
    domain, run = bistro.path.parent, tmp_path / "run"

    def output_of(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    with monkeypatch.context() as installed:
        installed.syspath_prepend(tmp_path / "site")
        output_of(
            "train", domain, "--out", run, "--policy", "mimic:updates=60", "--effort", 0.01, "--acts-only"
        )
        found = json.loads(output_of("eval", run, "--json", "--dialogues", 500))
        assert found["policy"] == "mimic" and found["success"] > 0.85
        small = ["--effort", 0.01, "--seeds", 1, "--dialogues", 50]
        assert "mimic" in output_of(
            "compare", domain, "--out", tmp_path / "out", "--policies", "mimic", *small
        )
        assert booked_through_the_server(run)
    with pytest.raises(InputError, match="no policy 'mimic', built in or from an installed package"):
        load(run)


def test_a_checkpoint_is_saved_as_it_was_even_with_odd_arrays_or_none(bistro, tmp_path):
    def learn(job):
        yield Checkpoint(job.start, 0, 1)
        for array in job.start.values():
            array *= 0

    learner = Learner(learn=learn, policy=lambda *_: RulePolicy())
    trainer = Trainer(Evaluator(bistro, settings_from(None), "train"), effort=0.01)
    assert trainer.trained(Recipe("own", learner, start={})).manifest.policy == "own"
    save(
        trainer.trained(Recipe("own", learner, start={"odd": np.arange(4.0).reshape(2, 2).T})),
        tmp_path / "run",
    )
    assert load_file(tmp_path / "run" / "policy.safetensors")["odd"].tolist() == [[0, 2], [1, 3]]
