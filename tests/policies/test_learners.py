import numpy as np
import pytest
import safetensors.numpy
import torch
from calendars import salon
from rejoinder.agent.observation import DIALOGUE_FACTS, SLOT_FACTS
from rejoinder.policies import dqn, reinforce
from rejoinder.policies.networks.network import (
    NUMPY,
    STARTER,
    NetworkPolicy,
    forward,
    pack,
    starter_for,
    weight_shapes,
)
from rejoinder.policies.networks.trainable import Network, random_weights, to_torch
from rejoinder.policies.qlearning import q_network
from rejoinder.policies.qlearning.replay_buffer import Replay, Step, Transitions
from rejoinder.policies.rule import RulePolicy
from rejoinder.policies.rule_tuning import SearchSettings, tune_rule
from rejoinder.simulator.env import DialogueVectorEnv
from rejoinder.simulator.settings import Settings
from rejoinder.training.evaluation.evaluator import Evaluator

WEIGHTS = random_weights(weight_shapes(16, 24), np.random.default_rng(0))


@pytest.fixture
def seen(restaurants):
    env = DialogueVectorEnv(50, restaurants)
    observations, info = env.reset(seed=0)
    for _ in range(5):
        observations, _, _, _, info = env.step(RulePolicy().act(observations, info["action_mask"]))
    return observations, info["action_mask"]


def reward_of(policy, domain):
    return Evaluator(domain, Settings()).play(policy, 3000).returns.mean()


def test_numpy_and_torch_compute_the_same_network(seen):
    for ours, theirs in zip(
        forward(WEIGHTS, pack(*seen), NUMPY), Network(WEIGHTS)(to_torch(pack(*seen))), strict=True
    ):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-5)


def test_reordering_the_slots_reorders_their_scores(seen):
    observations, masks = seen
    order = np.random.default_rng(0).permutation(9)
    actions = np.r_[(2 * order[:, None] + [0, 1]).ravel(), 18:23]
    slots = observations[:, DIALOGUE_FACTS:].reshape(50, 9, SLOT_FACTS)[:, order].reshape(50, -1)
    moved, _ = forward(
        WEIGHTS, pack(np.hstack([observations[:, :DIALOGUE_FACTS], slots]), masks[:, actions]), NUMPY
    )
    np.testing.assert_allclose(moved, forward(WEIGHTS, pack(*seen), NUMPY)[0][:, actions], atol=1e-5)


def test_td_loss_by_hand():
    returns, discounts, counts = torch.tensor([[1.0, 2.0, 9.0], [0.5, 0.0, 1.0], [1.0, 1.0, 0.0]])
    batch = Transitions(None, None, returns, discounts, None, counts)
    loss = q_network.td_loss(torch.tensor([1.0, 1.0, 1.0]), torch.tensor([4.0, 7.0, 7.0]), batch)
    assert loss.item() == pytest.approx(((1 - 3) ** 2 + (1 - 2) ** 2) / 3)


def test_policy_loss_by_hand():
    chances = torch.tensor([[0.25, 0.75]])
    loss = reinforce.policy_loss(
        chances.log(), torch.tensor([1.0]), torch.tensor([0]), torch.tensor([3.0]), 0
    )
    assert loss.item() == pytest.approx(2 * np.log(4) + 1)


def test_a_return_of_several_turns_stops_at_the_end_of_its_dialogue():
    replay = Replay(10)
    for turn, goes_on in enumerate([[1.0, 1.0], [1.0, 0.0], [1.0, 1.0], [1.0, 1.0]]):
        replay.add(Step(turn, None, torch.tensor([1.0, 1.0]), torch.tensor(goes_on), None))
    batch = replay.sample(3, 0.5, np.random.default_rng(0))
    assert (batch.before, batch.after) == (0, 3)
    assert (batch.returns.tolist(), batch.discounts.tolist()) == ([1.75, 1.5], [0.125, 0])


def test_exploration_keeps_to_the_mask(seen):
    masks, random = seen[1], np.random.default_rng(0)
    for share in (0, 1):
        actions = q_network.explore(np.float32(~masks), np.float32(masks), 0.1, share, random)
        assert masks[np.arange(50), actions].all()


def test_dqn_learns_from_nothing(restaurants):
    settings = dqn.DQNSettings(updates=300, copies=256)
    first, *_, last = dqn.learn([DialogueVectorEnv(256, restaurants)], RulePolicy(), settings, 0)
    assert (
        reward_of(NetworkPolicy(first.weights), restaurants)
        < 8
        < reward_of(NetworkPolicy(last.weights), restaurants)
    )


def test_reinforce_improves_on_a_poor_teacher(restaurants):
    teacher = RulePolicy({"confirm_above": 0, "ask_above": 0.01})
    settings = reinforce.ReinforceSettings(updates=60, copies=256, imitation_turns=40)
    *_, last = reinforce.learn(DialogueVectorEnv(256, restaurants), teacher, settings, 0)
    assert reward_of(NetworkPolicy(last.weights), restaurants) > reward_of(teacher, restaurants) + 1


def test_search_fits_the_rule_to_its_users(restaurants):
    evaluator = Evaluator(restaurants, Settings(wrong_booking_reward=-300), "train")
    *_, tuned = tune_rule(evaluator.env(256), SearchSettings(rounds=12), 0)
    assert evaluator.play(tuned, 6000).returns.mean() > evaluator.play(RulePolicy(), 6000).returns.mean() + 1


def test_the_starter_still_fits_the_observation_and_the_moves(bistro):
    starter = NetworkPolicy(safetensors.numpy.load_file(STARTER))
    assert reward_of(starter, bistro) > reward_of(RulePolicy(), bistro) - 0.3  # a table that it has not seen


def test_the_starter_for_schedules_beats_the_rule_on_one_that_it_has_not_seen(tmp_path):
    domain = salon(tmp_path)
    assert reward_of(NetworkPolicy.fitted(starter_for(domain), domain), domain) > reward_of(
        RulePolicy(), domain
    )
