import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest
from calendars import salon
from helpers import Eager
from rejoinder.kb.errors import InputError
from rejoinder.policies.exploring import Exploring
from rejoinder.policies.networks.network import SPREAD, ValuePolicy
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.goals.population import GoalPool, goal_pool
from rejoinder.simulator.records import is_wrong_booking
from rejoinder.simulator.settings import Settings, Traits
from rejoinder.training import load
from rejoinder.training.feedback import fitting, improving
from rejoinder.training.feedback.dialogues import Dialogues, Steps
from rejoinder.training.feedback.fitting import fit_users
from rejoinder.training.feedback.improving import Improver, check_learnable
from rejoinder.training.feedback.logs import Logs
from rejoinder.training.feedback.off_policy import Estimate, Figure, doubly_robust
from rejoinder.training.feedback.rewards import Rewards
from rejoinder.training.feedback.users import Users, care_of, with_care
from rejoinder.training.folder import save


def users_of(domain, **traits):
    return Users(Settings(traits=Traits(**traits)), goal_pool(domain, "train"))


def test_every_allowed_action_is_explored_as_often_as_its_logged_chance(run_folder):
    run = load(run_folder)
    steps = users_of(run.domain).play(run.policy, 40, 0).steps
    spreads = {name + SPREAD: np.full_like(mean, 0.05) for name, mean in run.weights.items()}
    leanings = []
    for policy in (run.policy, run.rule, ValuePolicy(run.weights | spreads)):
        explorer = Exploring(policy, seed=0)
        chances = explorer.chances(steps.observations, steps.masks)
        assert ((chances > 0) == steps.masks).all() and np.allclose(chances.sum(1), 1)
        closest = np.full(4000, chances.max(1).argmin())
        actions, logged = explorer.draw(steps.observations[closest], steps.masks[closest])
        assert np.allclose(
            np.bincount(actions, minlength=chances.shape[1]) / 4000, chances[closest[0]], atol=0.03
        )
        assert np.allclose(logged, chances[closest, actions], atol=1e-3)
        leanings.append(chances)
    assert not np.allclose(leanings[0], leanings[2], atol=0.1)  # Thompson's draws, not Boltzmann's rule


def test_the_doubly_robust_estimate_by_hand():
    logged = Dialogues(Steps(*np.zeros((4, 3))), np.array([2, 1]), *np.zeros((3, 2)))
    rewards, once = np.array([-1.0, 19, -11]), np.ones((1, 2))

    def value(values, ratios):
        (found,), size = doubly_robust(logged, rewards, np.array(values, float), np.array(ratios), once)
        return found, size

    assert value([5, -2, 7], [1, 1, 1]) == pytest.approx((3.5, 2))  # on policy, the mean, whatever the model
    assert value([0, 0, 0], [1, 2, 1]) == pytest.approx((-6 + 2 * 19 / 3, 1.8))
    assert value([4, 6, 2], [1, 0, 0]) == pytest.approx((3 + (-1 + 6 - 4), 0))


def test_promotion_takes_a_certain_gain_and_enough_dialogues():
    def verdict(size, low, high):
        return Estimate(1000, size, *[Figure(0, low, high)] * 3).verdict

    found = [verdict(50, 0.1, 3), verdict(50, -0.1, 3), verdict(50, -3, -0.1), verdict(10, 5, 6)]
    assert found == ["promote", "undecided", "worse", "unsupported"]


def test_a_booking_is_paid_by_its_risk_so_dropping_confirmations_does_not_pay(bistro):
    users = users_of(bistro, noise=(0.3, 0.5), overlooking=(0.4, 0.6))
    careful, hasty = (users.play(policy, 3000, 0) for policy in (RulePolicy(), Eager()))
    rewards = Rewards(users.settings, [users.play(p, 2000, 1) for p in (RulePolicy(), Eager())])
    assert hasty.lengths.mean() < careful.lengths.mean() and hasty.returns.mean() < careful.returns.mean() - 1
    paid = [played.totals(rewards(played)).mean() for played in (careful, hasty)]
    assert paid[0] > paid[1] + 1
    assert paid == pytest.approx([careful.returns.mean(), hasty.returns.mean()], abs=1.5)  # 3 standard errors
    first, second, third = np.flatnonzero(careful.booked)[:3]
    told = dataclasses.replace(careful, cancelled=np.arange(3000) == first, ratings=careful.ratings.copy())
    told.ratings[[second, third]] = 1, 5
    assert rewards(told)[told.lasts[first]] == -31
    assert (rewards(told) - rewards(careful))[told.lasts[[second, third]]] == pytest.approx([-4, 4], abs=0.1)


def test_the_fit_finds_goals_patience_and_noise_and_leaves_overlooking(restaurants):
    users = users_of(restaurants, patience=(3, 9), noise=(0, 0.1), overlooking=(0, 0))
    goals = goal_pool(with_care(users, restaurants.care | {"parking": 0.8}).domain, "validation").goals
    logged = Users(users.settings, GoalPool(restaurants, "train", goals)).play(RulePolicy(), 1000, 0)
    fitted = fit_users(logged, [], RulePolicy(), restaurants, Settings(), 0)
    traits = fitted.settings.traits
    assert traits.patience == pytest.approx((3, 9), abs=1) and np.mean(traits.noise) < 0.09
    assert care_of(fitted)["parking"] == pytest.approx(0.8, abs=0.08)
    assert traits.overlooking == Traits().overlooking


def test_learning_gains_by_more_wrong_bookings_only_if_allowed(run_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_ROUNDS", 4), monkeypatch.setattr(improving, "_STAGES", 2)
    run = load(run_folder)
    users = users_of(run.domain, patience=(1, 5), noise=(0, 0))
    logs = Logs(users.play(run.policy, 1000, 0), np.full(1000, "served"), [], {})
    same, findings = Improver(run, logs, effort=0.15).improved()
    assert same is run and findings.verdict == "no_gain"  # hurrying pays, but with more wrong bookings
    assert findings.bolder.wrong_bookings > findings.simulated["old"].wrong_bookings
    new, findings = Improver(run, logs, effort=0.15, wrong_bookings=0.1).improved()
    assert (findings.verdict, findings.estimate, findings.fitted_to) == ("unsupported", None, 1000)
    save(new, tmp_path / "new")
    new = load(tmp_path / "new")
    meeting = Users(users.settings, GoalPool(new.domain, "train", users.pool.goals))
    before, after = users.play(run.policy, 5000, 1), meeting.play(new.policy, 5000, 1)
    assert after.returns.mean() > before.returns.mean() + 0.25
    assert is_wrong_booking(after.outcomes).mean() < 0.1

    strangers = Logs(users.play(run.rule, 1000, 0), np.full(1000, "another"), [], {})
    same, findings = Improver(run, strangers).improved()
    assert same is run and findings.verdict == "too_little_data"


def test_a_schedule_is_refused_in_a_line(tmp_path):
    with pytest.raises(InputError, match="no schedule"):
        check_learnable(SimpleNamespace(domain=salon(tmp_path)))
