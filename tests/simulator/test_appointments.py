from collections import Counter

import numpy as np
import pytest
from calendars import rooms, salon
from helpers import RandomPolicy
from rejoinder.agent import acts as a
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.records import Outcome
from rejoinder.simulator.settings import settings_from
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.evaluation.transcripts import transcript

CAREFUL = {"overlooking": (0, 0), "explaining": (1, 1), "patience": (99, 99), "noise": (0, 0)}
BUSINESSES = [
    salon,
    lambda folder: rooms(folder, hours="Tu-Su", starts=["18:00", "20:30"], length="2 h", fits="size"),
    lambda folder: rooms(folder, hours="Sa 10:00-16:00", every="2 h", length="90 min", places="size"),
    lambda folder: rooms(folder, nights=True, fits="size", units="count"),
]


@pytest.mark.parametrize("business", BUSINESSES)
def test_careful_users_get_what_they_came_for_and_some_bend_on_time(tmp_path, business):
    users = Evaluator(business(tmp_path), settings_from({"traits": CAREFUL, "turn_limit": 99}))
    for policy in (RulePolicy(), RandomPolicy()):
        outcomes = Counter(map(Outcome, users.play(policy, 300).outcomes))
        assert outcomes.keys() == {Outcome.RIGHT_BOOKING, Outcome.HONEST_NO_MATCH}, outcomes
    played = (transcript(users, RulePolicy(), number).exchanges for number in range(20))
    moves = [[type(one.agent[-1]) for one in exchanges[1:]] for exchanges in played]
    assert any(a.NoMatch in kinds and a.Book in kinds for kinds in moves)


def test_the_judge_sees_a_time_that_the_user_overlooked(tmp_path):
    careless = CAREFUL | {"overlooking": (1, 1), "volunteering": (0, 0)}
    users = Evaluator(salon(tmp_path), settings_from({"traits": careless}))
    outcomes = users.play(RulePolicy({"details_first": 1}), 300).outcomes
    assert np.mean(outcomes == Outcome.WRONG_ROW) > 0.3
