import numpy as np
import pytest
import torch
from rejoinder.agent.observation import DIALOGUE_FACTS, SLOT_FACTS
from rejoinder.policies import bbqn, dqn
from rejoinder.policies.learner import Job
from rejoinder.policies.networks.bayes import Spreads
from rejoinder.policies.networks.network import (
    NUMPY,
    SPREAD,
    ValuePolicy,
    flat_shapes,
    forward,
    grown,
    pack,
    weight_shapes,
)
from rejoinder.policies.networks.trainable import Network, one_thread, random_weights, to_torch
from rejoinder.policies.qlearning import vime
from rejoinder.policies.qlearning.bootstrap import BootstrapLearner
from rejoinder.policies.qlearning.replay_buffer import Step
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.env import DialogueVectorEnv
from rejoinder.simulator.settings import Settings
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.recipe import recipe_for

SHARED = random_weights(weight_shapes(8, 12), np.random.default_rng(0))
FLAT = random_weights(flat_shapes(12, 7), np.random.default_rng(0))


@pytest.fixture
def seen(bistro):
    env = DialogueVectorEnv(50, bistro)
    observations, info = env.reset(seed=0)
    observations, _, _, _, info = env.step(RulePolicy().act(observations, info["action_mask"]))
    return observations, info["action_mask"]


def test_the_divergence_from_the_prior_is_that_of_two_gaussians():
    means, spreads = torch.tensor([0.3, -1.0]), Spreads(torch.tensor([0.1, 2.0]), 0.5, None)
    normal = torch.distributions.Normal
    expected = torch.distributions.kl_divergence(normal(means, torch.tensor([0.1, 2.0])), normal(0, 0.5))
    assert spreads.divergence(means, spreads()).item() == pytest.approx(expected.sum().item())


def test_information_gain_is_each_transitions_own_squared_gradient_times_the_variance():
    random = np.random.default_rng(0)
    network = Network(
        random_weights({"in": (3, 5), "in_bias": (5,), "out": (5, 2), "out_bias": (2,)}, random)
    )
    variances, inputs, changes = (
        torch.tensor(random.random(shape, np.float32)) for shape in (len(network.flat), (4, 3), (4, 2))
    )
    misfits = (vime.predict(network.named(network.flat), inputs)[1] - changes).square().sum(1) / 2
    gradients = [torch.autograd.grad(misfit, network.flat, retain_graph=True)[0] for misfit in misfits]
    gains = vime.information_gain(network.named(network.flat), network.named(variances), inputs, changes)
    assert gains.tolist() == pytest.approx([(g.square() @ variances).item() for g in gradients], rel=1e-4)


def test_a_new_kind_of_transition_earns_the_largest_bonus():
    curiosity, before, actions = (
        vime.Curiosity(2, 2, np.random.default_rng(0)),
        np.zeros((9, 2), "f4"),
        [0] * 9,
    )
    for _ in range(60):
        curiosity.bonuses(before, actions, before + np.float32([1, 0]))
    bonuses = curiosity.bonuses(before, actions, np.float32([[1, 0]] * 8 + [[0, 1]]))
    assert bonuses[-1] > 5 * bonuses[0]


@pytest.mark.parametrize("weights", [SHARED, FLAT])
def test_bootstrap_heads_differ_and_their_mean_is_saved(seen, weights):
    learner = BootstrapLearner(weights, dqn.DQNSettings(copies=50, heads=3), np.random.default_rng(0))
    heads = learner.outputs(learner.online_weights, to_torch(pack(*seen)))[0].numpy()
    assert not np.allclose(heads[0], heads[1], atol=1e-3)
    np.testing.assert_allclose(forward(learner.exported(), pack(*seen), NUMPY)[0], heads.mean(0), atol=1e-5)


def test_a_bootstrap_head_lasts_for_a_dialogue(seen):
    learner = BootstrapLearner(SHARED, dqn.DQNSettings(copies=50), np.random.default_rng(0))
    batch, goes_on = to_torch(pack(*seen)), torch.arange(50) < 25
    before = learner.scores(batch)
    counts = learner.noted(Step(batch, None, None, goes_on.float(), torch.ones(50))).counts
    same = (learner.scores(batch) == before).all(1)
    assert same[goes_on].all() and same[~goes_on].sum() < 10
    assert counts.shape == (10, 50) and 0.4 < counts.mean() < 0.6


def test_growing_a_flat_network_leaves_the_old_actions_values_as_they_were(seen):
    observations, masks = seen
    at = DIALOGUE_FACTS + 2 * SLOT_FACTS
    wider = np.insert(observations, [at] * SLOT_FACTS, 1, 1), np.insert(masks, [4, 4], True, 1)
    scores, values = forward(grown(FLAT, [0, 1, -1, 2, 3, 4, 5, 6]), pack(*wider), NUMPY)
    old_scores, old_values = forward(FLAT, pack(*seen), NUMPY)
    np.testing.assert_allclose(scores, np.insert(old_scores, [4, 4], 0, 1), atol=1e-6)
    np.testing.assert_allclose(values, old_values, atol=1e-6)


def test_a_new_slots_weights_start_from_the_prior():
    settings, random = bbqn.BBQNSettings(first_spread=0.01, prior_spread=0.5), np.random.default_rng(0)
    wider = grown(bbqn.BayesianLearner(FLAT, settings, random).exported(), [*range(7), -1])
    spreads = bbqn.BayesianLearner(wider, settings, random).exported()["slot_out_bias" + SPREAD]
    assert spreads.tolist() == pytest.approx([0.01] * 14 + [0.5] * 2)


def test_thompson_draws_differ_and_keep_to_the_mask(seen):
    random = np.random.default_rng(0)
    learner = bbqn.BayesianLearner(SHARED, bbqn.BBQNSettings(first_spread=0.1), random)
    saved, batch = ValuePolicy(learner.exported()), to_torch(pack(*seen))
    assert saved.is_bayesian and (saved.act(*seen) == ValuePolicy(SHARED).act(*seen)).all()
    for draw in (lambda: learner.act(batch, 0), lambda: saved.drawn(random).act(*seen)):
        draws = np.array([draw() for _ in range(5)])
        assert (draws != draws[0]).any() and seen[1][np.arange(50), draws].all()


@pytest.mark.parametrize(
    "policy",
    [
        "bbqn:target=mc,vime=0.05,updates=100,spiking_turns=4",
        "dqn:exploration=bootstrap,heads=3,updates=100,spiking_turns=4",
        "dqn:exploration=epsilon,network=flat,updates=100,spiking_turns=4",
        "ppo:updates=14,rollout_turns=8,batch_turns=256,learning_rate=0.01",
    ],
)
def test_each_learner_improves_on_its_random_start(bistro, policy):
    recipe = recipe_for(f"{policy},copies=128,slot_width=16,context_width=16,flat_width=16", bistro, 1)
    job = Job(env=lambda n: DialogueVectorEnv(n, bistro), rule=RulePolicy(), settings=recipe.settings, seed=0)
    with one_thread():
        *_, last = recipe.learner.learn(job)
    start = random_weights({n: w.shape for n, w in last.weights.items()}, np.random.default_rng(0))
    before, after = (
        Evaluator(bistro, Settings()).play(recipe.learner.policy(weights, bistro), 1000).returns.mean()
        for weights in (start, last.weights)
    )
    assert before < 10 < after
