import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from helpers import RandomPolicy, make_domain
from rejoinder.agent.core.codec import read_turn
from rejoinder.kb.errors import InputError
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator import dialogue_loop
from rejoinder.simulator.env import DialogueEnv, DialogueVectorEnv
from rejoinder.simulator.records import Outcome

ID = "rejoinder.simulator:rejoinder/Dialogue-v0"


def test_gymnasium_accepts_the_env():
    check_env(gymnasium.make(ID, domain="movies").unwrapped)


def test_make_vec_gives_the_native_env_and_wrappers_work():
    env = RecordEpisodeStatistics(gymnasium.make_vec(ID, num_envs=16, domain="movies", render_mode=None))
    assert isinstance(env.unwrapped, DialogueVectorEnv)
    observations, info = env.reset(seed=0)
    for _ in range(40):
        assert observations in env.observation_space
        assert info["action_mask"].any(1).all()
        observations, _, _, _, info = env.step(RulePolicy().act(observations, info["action_mask"]))
    assert env.episode_count > 40
    assert np.mean(env.return_queue) > 5


def test_stock_ppo_runs_on_the_env(bistro):
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", gymnasium.make(ID, domain=bistro), n_steps=128, seed=0).learn(256)
    assert len(model.ep_success_buffer) > 5


def test_a_masked_action_only_wastes_a_turn(bistro):
    env = DialogueEnv(bistro, settings={"turn_limit": 3})
    _, info = env.reset(seed=1)
    forbidden = np.flatnonzero(~info["action_mask"])[-1]
    for turn in (1, 2):
        _, reward, ended, _, later = env.step(forbidden)
        assert (reward, ended) == (-1, False), turn
        assert (later["action_mask"] == info["action_mask"]).all()
    _, reward, ended, truncated, later = env.step(forbidden)
    assert (reward, ended, truncated, later["outcome"]) == (-11, True, False, Outcome.TURN_LIMIT)


def transcripts(domain, copies, count, seed):
    env, found = DialogueVectorEnv(copies, domain), {}
    observations, info = env.reset(seed=seed)
    rewards = np.zeros(copies)
    while env.simulations["number"].min() < count:
        for simulation, seen, reward in zip(env.simulations, observations, rewards, strict=True):
            heard = read_turn(simulation["heard"], env.pool.terms)
            found.setdefault(int(simulation["number"]), []).append((heard, seen.tobytes(), reward))
        observations, rewards, _, _, info = env.step(RandomPolicy().act(observations, info["action_mask"]))
    return [found[number] for number in range(count)]


def test_one_seed_gives_one_transcript_at_any_batch_size(restaurants):
    alone = transcripts(restaurants, 1, 60, seed=5)
    assert transcripts(restaurants, 7, 60, seed=5) == alone
    assert transcripts(restaurants, 64, 60, seed=5) == alone
    assert transcripts(restaurants, 1, 60, seed=6) != alone


def test_a_new_domain_compiles_nothing(bistro, tmp_path):
    DialogueEnv(bistro).reset()
    compiled = list(dialogue_loop.advance.signatures)
    DialogueVectorEnv(3, make_domain(tmp_path, "a,b\nx,y\n", {"a": {}, "b": {}})).reset()
    assert dialogue_loop.advance.signatures == compiled


@pytest.mark.parametrize(
    "options", [{"noise": 2}, {"split": "tests"}, {"settings": {"turn_limt": 3}}, {"user": "x"}]
)
def test_bad_options_are_refused(bistro, options):
    with pytest.raises(InputError):
        DialogueEnv(bistro, **options)


@pytest.mark.parametrize("actions", [[0], [0, -1], [0, 999]])
def test_bad_actions_are_refused(bistro, actions):
    env = DialogueVectorEnv(2, bistro)
    env.reset()
    with pytest.raises(InputError, match="action"):
        env.step(actions)
