"""The built-in user, the channel and the judge."""

import json
from collections import Counter

import numpy as np
import pytest
from helpers import BISTRO, BISTRO_SLOTS, Blunt, Eager, RandomPolicy, act, inform, make_domain
from rejoinder.agent import acts as a
from rejoinder.agent.core import records as r
from rejoinder.agent.core.codec import read_reply, read_turn
from rejoinder.kb.constraints import Constraint, Goal, Preference
from rejoinder.kb.index.exact_lookup import workspace
from rejoinder.kb.search import find
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.env import DialogueVectorEnv
from rejoinder.simulator.goals.population import goal_pool, write_goal
from rejoinder.simulator.judge import judge_booking
from rejoinder.simulator.records import Outcome
from rejoinder.simulator.settings import Settings, settings_from
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.evaluation.transcripts import transcript

PLAIN = {
    "noise": 0,
    "overlooking": 0,
    "volunteering": 0,
    "fickleness": 0,
    "relaxing": 0,
    "browsing": 0,
    "explaining": 1,
    "patience": 99,
}


def settings(refusal=0, **traits):
    return settings_from({"refusal": refusal, "traits": {k: (v, v) for k, v in (PLAIN | traits).items()}})


class Script:
    """The built-in user with a goal of our choosing, and an agent that we steer."""

    def __init__(self, domain, goal, user=None, **traits):
        self.env = DialogueVectorEnv(1, domain, settings=settings(**traits), user=user)
        self.simulation, self.terms = self.env.simulations[0], self.env.pool.terms
        goals = np.zeros_like(self.env.pool.records[:1])
        write_goal(
            goals[0],
            Goal((*goal.constraints, Constraint("people", 2)), goal.requests, goal.preference),
            self.terms,
        )
        self.env._world = self.env._world._replace(goals=goals)
        self.observations, _ = self.env.reset(seed=0)

    def step(self, action):
        assert self.env.action_masks()[0, action]
        self.observations, self.reward, self.outcome = self.env.play([action])
        self.reply = read_reply(self.simulation["dialogue"], self.terms)[-1]
        return read_turn(self.simulation["said"], self.terms)

    def request(self, slot):
        return self.step(r.SLOT_MOVES * self.env.domain.number(slot) + r.REQUEST)

    def finish(self):
        while not self.simulation["outcome"]:
            self.step(Eager().act(self.observations, self.env.action_masks())[0])
        return Outcome(self.outcome[0])


def wanting(*constraints, **rest):
    return Goal(tuple(Constraint(*c) for c in constraints), **rest)


def test_the_user_gives_the_goals_value_and_has_no_preference_outside_it(bistro):
    script = Script(bistro, wanting(("price", 20, ">="), ("price", 30, "<="), ("cuisine", "Thai")))
    assert script.request("price") == [a.Inform("price", 20, ">="), a.Inform("price", 30, "<=")]
    assert script.request("area") in ([a.DontCare("area")], [a.DontKnow("area")])


def test_an_attentive_user_gets_the_right_row(bistro):
    script = Script(
        bistro, wanting(("cuisine", "Thai"), ("area", "North"), preference=Preference("price", "high"))
    )
    assert script.finish() == Outcome.RIGHT_BOOKING
    assert (script.reply.values["name"], script.reward) == ("Siam Garden", 19)


def test_a_user_leaves_at_an_honest_no_unless_willing_to_relax(bistro):
    goal = wanting(("cuisine", "Italian"), ("area", "South"))
    assert Script(bistro, goal).finish() == Outcome.HONEST_NO_MATCH
    assert Script(bistro, goal, relaxing=1).finish() == Outcome.RIGHT_BOOKING
    relaxed = Script(bistro, goal, relaxing=1)
    relaxed.finish()
    hurried = (Script(bistro, goal, relaxing=1, patience=n) for n in range(1, relaxed.simulation["turns"]))
    assert {script.finish() for script in hurried} == {Outcome.USER_LEFT}  # the last has relaxed in vain


def test_a_user_runs_out_of_patience_sooner_when_asked_the_same_again(bistro):
    script = Script(bistro, wanting(("cuisine", "Thai")), patience=6, irritation=2)
    assert [script.request("cuisine") for _ in range(3)][1:] == [[a.Inform("cuisine", "Thai")], [a.Bye()]]
    assert (script.outcome, script.reward) == (Outcome.USER_LEFT, -11)


@pytest.mark.parametrize(
    ("goal", "says", "outcome", "reward"),
    [
        (wanting(("name", "Roma")), [("name", "Roma"), ("people", "two")], Outcome.RIGHT_BOOKING, 19),
        (wanting(("name", "Roma")), [("name", "Lotus"), ("people", 2)], Outcome.WRONG_ROW, -31),
        (wanting(("name", "Roma")), [("name", "Roma"), ("people", 3)], Outcome.WRONG_DETAIL, -31),
        (
            wanting(preference=Preference("price", "low")),
            [("name", "Roma"), ("people", 2)],
            Outcome.NOT_THE_BEST,
            -31,
        ),
        (wanting(("name", "Roma")), [("name", "Rome")], Outcome.FALSE_NO_MATCH, -11),
        (wanting(("name", "Rome")), [("name", "Rome")], Outcome.HONEST_NO_MATCH, 19),
    ],
)
def test_the_judge_goes_by_the_goal_and_not_by_what_the_tracker_holds(bistro, goal, says, outcome, reward):
    class Misspeaks(Blunt):
        def respond(self, acts):
            self.goal = Goal((*goal.constraints, Constraint("people", 2)), (), goal.preference)
            return super().respond(acts) if acts else [inform(*wish) for wish in says]

    script = Script(bistro, goal, Misspeaks)
    assert (script.finish(), script.reward) == (outcome, reward)


@pytest.mark.parametrize("policy", [RulePolicy(), RandomPolicy()])
def test_the_judge_agrees_with_a_reading_of_the_transcript(restaurants, policy):
    evaluator, outcomes = Evaluator(restaurants, settings_from({"refusal": 0}).with_noise(0.4)), Counter()
    for number in range(250):
        played = transcript(evaluator, policy, number)
        wishes, details = played.goal.constraints[:-2], played.goal.constraints[-2:]
        rows, last = find(restaurants, wishes), played.exchanges[-1].agent[-1]
        if isinstance(last, a.Book):
            if preference := played.goal.preference:
                worth = [float(row[preference.slot].strip("$")) for row in rows if row[preference.slot]]
                best = (min if preference.value == "low" else max)(worth, default=None)
                rows = [
                    row
                    for row in rows
                    if best is None or float((row[preference.slot] or "nan").strip("$")) == best
                ]
            right_row = any(row.items() <= last.values.items() for row in rows)
            assert played.success == (right_row and all(last.values[d.slot] == d.value for d in details))
        else:
            assert played.success == (
                isinstance(last, a.NoMatch) and not rows and played.exchanges[-1].said == [a.Bye()]
            )
        outcomes[played.success] += 1
    assert min(outcomes.values()) > 5


def test_noise_is_the_chance_that_a_value_is_misheard(restaurants):
    env = DialogueVectorEnv(6000, restaurants, settings=settings(noise=0.3, substitution=1 / 3))
    env.reset(seed=0)
    kinds, scores = Counter(), {"right": [], "wrong value": []}
    for simulation in env.simulations:
        (said,), heard = (read_turn(simulation[turn], env.pool.terms) for turn in ("said", "heard"))
        if isinstance(said, a.Inform):
            kind = "lost" if not heard else "wrong slot" if heard[0].slot != said.slot else "wrong value"
            kind = "right" if kind == "wrong value" and heard[0].value == said.value else kind
            kinds[kind] += 1
            if kind in scores and heard[0].confidence is not None:
                scores[kind].append(heard[0].confidence)
    shares = {kind: count / kinds.total() for kind, count in kinds.items()}
    assert shares == pytest.approx(
        {"right": 0.7, "lost": 0.1, "wrong slot": 0.1, "wrong value": 0.1}, abs=0.025
    )
    ordered_rightly = (np.array(scores["right"])[:, None] > scores["wrong value"]).mean()
    assert 0.7 < ordered_rightly < 0.9  # the scores tell something, and overlap


def test_every_trait_shows(restaurants):
    def measured(**traits):
        return Evaluator(restaurants, settings(**traits)).play(RulePolicy(), 1500).measurement()

    plain = measured()
    assert plain.success > 0.995
    assert measured(overlooking=0.3, noise=0.3).wrong_bookings > measured(noise=0.3).wrong_bookings + 0.01
    assert measured(volunteering=0.8).turns < plain.turns - 1
    for trait in ({"fickleness": 1}, {"browsing": 1}, {"relaxing": 1}, {"refusal": 0.5}, {"explaining": 0.3}):
        assert measured(**trait).turns > plain.turns + 0.1, trait


def test_no_policy_gains_by_ending_a_hard_dialogue_early(restaurants):
    """The agent cannot hang up. All it can do is to drive the user off, or to offer blindly."""

    class GivesUp:
        def __init__(self, after, way):
            self.after, self.way = after, way

        def act(self, observations, masks):
            actions = RulePolicy().act(observations, masks)
            for row in np.flatnonzero(observations[:, 12] * 30 >= self.after):
                nagging = np.flatnonzero(masks[row])[:1]
                actions[row] = (
                    nagging if self.way == "nag" else Eager().act(observations[row:], masks[row:])
                )[0]
            return actions

    evaluator = Evaluator(restaurants, Settings().with_noise(0.5))
    steady = evaluator.play(RulePolicy(), 3000).returns.mean()
    for after, way in [(0, "nag"), (6, "nag"), (12, "nag"), (0, "rush")]:
        assert evaluator.play(GivesUp(after, way), 3000).returns.mean() < steady


def test_drawn_goals_have_every_kind_of_wish_and_some_cannot_be_met(restaurants):
    pool = goal_pool(restaurants, "train")
    wishes = [wish for goal in pool.goals for wish in goal.constraints]
    assert {wish.op for wish in wishes} == {"=", "!=", "<", "<=", ">", ">=", "contains", "all"}
    assert any(wish.op == "=" and len(wish.values) > 1 for wish in wishes)
    assert 0.7 < pool.satisfiable().mean() < 0.97


def test_goals_that_are_held_out_are_never_trained_on(tmp_path):
    goals = [{"inform_slots": {"price": n, "cuisine": "Thai"}, "request_slots": {}} for n in range(60)]
    (tmp_path / "goals.json").write_text(json.dumps(goals))
    domain = make_domain(tmp_path, BISTRO, BISTRO_SLOTS, goals="goals.json")
    train, validation, test = (
        {frozenset(g.constraints) for g in goal_pool(domain, s).goals}
        for s in ("train", "validation", "test")
    )
    assert validation and test
    assert not (train & validation or train & test or validation & test)
    assert {frozenset(goal.constraints) for goal in domain.goals} <= train | validation | test


def test_your_own_user_is_judged_alike(restaurants):
    def measured(noise):
        return (
            Evaluator(restaurants, settings(noise=noise), user="helpers:Blunt")
            .play(RulePolicy(), 200)
            .measurement()
        )

    assert measured(0).success == 1
    assert measured(0.3).wrong_bookings > 0.2  # it checks nothing


def test_your_own_user_can_leave_at_once(bistro):
    class Leaves(Blunt):
        def respond(self, acts):
            return [act("bye")]

    assert Evaluator(bistro, Settings(), user=Leaves).play(RulePolicy(), 5).measurement().failures == {
        "user_left": 1
    }


def test_a_booking_of_a_row_that_was_never_shown_leaves_questions_unanswered(bistro):
    script = Script(bistro, wanting(("name", "Roma"), requests=("phone",)))
    assert script.finish() == Outcome.RIGHT_BOOKING
    simulation, index = script.simulation, script.terms.index
    simulation["evidence"]["shown_row"] = -1
    records = simulation["user"]["goal"], simulation["evidence"], simulation["dialogue"]["reply"]
    assert judge_booking(*records, index, workspace(index, 1)) == Outcome.UNANSWERED
