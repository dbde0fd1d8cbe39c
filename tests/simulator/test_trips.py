"""Simulated users with several tasks, and the hierarchical learner."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from rejoinder.agent import acts as a
from rejoinder.agent.core.featuriser import sizes, task_count
from rejoinder.kb.domain import load_domain
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.env import DialogueEnv
from rejoinder.simulator.records import Outcome
from rejoinder.simulator.settings import Settings, Traits
from rejoinder.training import load, train
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.evaluation.transcripts import transcript
from trips import holiday

CAREFUL = Traits(noise=(0, 0), overlooking=(0, 0), patience=(30, 30), fickleness=(0, 0))


@pytest.fixture(scope="module")
def travel():
    return load_domain("travel")


def test_the_env_keeps_to_gymnasium_and_its_sizes_tell_its_tasks(travel, bistro):
    check_env(DialogueEnv(travel, split="validation"), skip_render_check=True)
    assert [task_count(*sizes(domain.index)) for domain in (bistro, travel)] == [1, 2]


@pytest.mark.parametrize(("kind", "first"), [("B", "flight"), ("C", "hotel")])
def test_users_get_their_task_first_and_fall_back(travel, kind, first):
    users, fell_back = Evaluator(travel, Settings(traits=CAREFUL, user_type=kind), "validation"), 0
    for number in range(40):
        exchanges = transcript(users, RulePolicy(), number).exchanges
        assert exchanges[0].said[0] == a.Switch(task=first)
        offers = [move for turn in exchanges for move in turn.agent if isinstance(move, a.Offer)]
        assert all(offer.task == first for offer in offers[:1])
        fell_back += any(
            isinstance(turn.agent[-1], a.NoMatch) and isinstance(turn.said[0], a.Inform)
            for turn in exchanges[1:]
        )
    assert fell_back > 5


def test_careful_users_who_are_heard_always_succeed_and_are_paid_for_each_task(travel):
    played = Evaluator(travel, Settings(traits=CAREFUL), "validation").play(RulePolicy(), 1500)
    assert played.successes.mean() > 0.995 and {Outcome.RIGHT_BOOKING, Outcome.HONEST_NO_MATCH} <= {
        *played.outcomes
    }
    assert np.array_equal(
        (played.returns + played.turns)[played.successes], np.full(played.successes.sum(), 40)
    )


def test_the_judge_agrees_with_a_plain_reading_of_the_goal(travel):
    users, wrong = Evaluator(travel, Settings(traits=Traits(overlooking=(0.6, 0.6))), "validation"), 0
    for number in range(150):
        told = transcript(users, RulePolicy(), number)
        if isinstance(booking := told.exchanges[-1].agent[-1], a.Book):
            values = booking.values
            assert values["check_in"] >= values["date"]
            plain = [w for w in told.goal.constraints if w.op == "=" and w.slot != "amenities"]
            if any(values[wish.slot] not in wish.values for wish in plain):
                wrong += 1
                assert not told.success
    assert wrong > 5


def test_hrl_learns_from_nothing_and_its_run_stands_alone(tmp_path):
    run = train(
        holiday(tmp_path / "d"),
        tmp_path / "run",
        policy="hrl:copies=128",
        effort=0.06,
        from_scratch=True,
        acts_only=True,
    )
    assert run.manifest.policy == "hrl" and run.manifest.measurements["hrl"].success > 0.8
    (tmp_path / "d").rename(tmp_path / "gone")
    assert load(tmp_path / "run").evaluate(300) == run.evaluate(300)
