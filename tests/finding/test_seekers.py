import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from rejoinder.agent import Agent, Conversation
from rejoinder.agent import acts as a
from rejoinder.agent.core.records import OFFER, RESULTS, TASK_MOVES
from rejoinder.kb.errors import InputError
from rejoinder.nlu.language import English
from rejoinder.policies.finding.rules import AskingRule, hard_view
from rejoinder.simulator.env import DialogueVectorEnv
from rejoinder.simulator.records import Outcome
from rejoinder.simulator.settings import Seekers, Settings
from rejoinder.training import load, train
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.evaluation.transcripts import transcript

SURE = {"wrong": 0, "hazy": 0, "vague": 0, "slips": 0, "blur": 0}


def test_the_built_in_films_are_a_gymnasium_env():
    env = gymnasium.make("rejoinder.simulator:rejoinder/Dialogue-v0", domain="films")
    check_env(env.unwrapped, skip_render_check=True)


def test_a_list_pays_by_the_place_of_the_row_and_a_question_costs_a_tenth(films):
    env = DialogueVectorEnv(300, films, noise=0.5)
    _, info = env.reset(seed=0)
    _, rewards, ended, *_ = env.step(info["action_mask"].argmax(1))
    assert rewards[~ended] == pytest.approx(-0.1) and not ended.any()
    _, rewards, ended, _, info = env.step(
        np.full(300, env.single_action_space.n - TASK_MOVES + RESULTS - OFFER)
    )
    lists = env.simulations["dialogue"]["reply"]["rows"].tolist()
    targets = env.pool.targets[env.simulations["goal_number"]].tolist()
    expected = [2 - 0.4 * rows.index(t) if t in rows else -1 for rows, t in zip(lists, targets, strict=True)]
    assert rewards == pytest.approx(expected) and ended.all() and len(set(expected)) == 6
    assert (info["outcome"] == np.where(rewards > 0, Outcome.FOUND, Outcome.NOT_LISTED)).all()


def test_wasted_turns_end_at_the_limit(films):
    env = DialogueVectorEnv(1, films, settings={"finding": {"turn_limit": 3}})
    env.reset(seed=0)
    steps = [env.step([1]) for _ in range(3)]  # a find task confirms nothing
    assert [step[1].item() for step in steps] == [-0.1, -0.1, -1]
    assert steps[-1][4]["outcome"] == Outcome.TURN_LIMIT
    with pytest.raises(InputError, match="under `finding`"):
        DialogueVectorEnv(1, films, settings={"turn_limit": 3})


def test_users_tell_what_they_know_and_a_live_conversation_goes_as_the_simulated_one(films):
    users, rule = Evaluator(films, Settings(unscored=1, finding=Seekers(**SURE)).with_noise(0)), AskingRule()
    did_not_know = 0
    for number in range(25):
        played, live = transcript(users, rule, number), Conversation(Agent(films, rule, English(films)))
        known = {wish.slot: wish.value for wish in played.goal.constraints}
        for now, following in zip(played.exchanges, played.exchanges[1:], strict=False):
            assert all(known.get(act.slot) == getattr(act, "value", None) for act in now.said)
            did_not_know += isinstance(now.said[0], a.DontKnow)
            assert list(live.send(now.heard).acts) == following.agent
    assert did_not_know


def test_one_seed_gives_the_same_dialogues_at_any_batch_size(films):
    users = Evaluator(films, Settings(), seed=3)
    few, many = (users.play(AskingRule(), count) for count in (7, 600))
    assert few.returns.tolist() == many.returns[:7].tolist()


def test_the_hard_view_hides_what_other_columns_imply(films):
    def seen(genre):
        reply = Conversation(Agent(films, AskingRule(), English(films))).send([a.Inform("genre", genre)])
        return reply.decision.observation[None]

    assert not np.allclose(seen("Drama"), seen("Thriller"))
    assert np.allclose(hard_view(seen("Drama")), hard_view(seen("Thriller")))


@pytest.mark.parametrize("policy", [None, "rl-hard", "rule-soft", "rule-hard", "e2e:copies=8"])
def test_each_policy_trains_and_reloads(films, tmp_path, monkeypatch, policy):
    monkeypatch.setattr("sys.executable", "true")  # or another process would compile beside every test
    trained = train(films, tmp_path / "run", policy=policy, effort=0.03, acts_only=True)
    loaded = load(tmp_path / "run")
    assert loaded.manifest.policy == (policy or "rl-soft").partition(":")[0]
    assert loaded.evaluate(200) == trained.evaluate(200) and loaded.evaluate(200).success > 0.9
