import pytest
from helpers import BISTRO, BISTRO_SLOTS, make_domain
from rejoinder.agent import acts as a
from rejoinder.kb.errors import InputError
from rejoinder.nlu.language import English
from rejoinder.policies.rule import RulePolicy
from rejoinder.simulator.settings import NLUErrorModel, Settings
from rejoinder.simulator.text import TextLevel
from rejoinder.training import load
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.evaluation.transcripts import transcript


class Deaf:
    def parse(self, text, context):
        return []


def test_typing_users_succeed_through_the_parser_and_through_nothing_else(restaurants, model):
    def success(language):
        users = Evaluator(restaurants, Settings(), text=TextLevel(language, "validation"))
        return users.play(RulePolicy(), 150).measurement().success

    assert success(English(restaurants, model)) > 0.9
    assert success(Deaf()) == 0


def test_users_can_type_their_name_email_and_date(tmp_path, model):
    details = {"your_name": {}, "email": {}, "date": {"type": "date"}}
    domain = make_domain(tmp_path, BISTRO, BISTRO_SLOTS, details=details)
    users = Evaluator(domain, Settings(), text=TextLevel(English(domain, model), "validation"))
    assert users.play(RulePolicy(), 100).measurement().success > 0.8


def test_a_typed_dialogue_is_the_same_alone_and_in_a_batch(restaurants, model):
    turns = []
    users = Evaluator(
        restaurants, Settings(), text=TextLevel(English(restaurants, model), "validation", turns.append)
    )
    played = users.play(RulePolicy(), 20)
    texts = {turn.text for turn in turns}
    for number in (3, 17):
        alone = transcript(users, RulePolicy(), number)
        assert alone.outcome == played.outcomes[number]
        assert {exchange.text for exchange in alone.exchanges if exchange.said} <= texts


def test_typists_are_heard_as_measured(restaurants):
    typists = NLUErrorModel(
        share=1, noise=0, substitution=1, intent_noise=0, right_confidence=1, wrong_confidence=0.5
    )
    users = Evaluator(restaurants, Settings(typists=typists))
    exchanges = [
        exchange for number in range(20) for exchange in transcript(users, RulePolicy(), number).exchanges
    ]
    heard = [act for exchange in exchanges for act in exchange.heard if isinstance(act, a.Inform)]
    said = [act for exchange in exchanges for act in exchange.said if isinstance(act, a.Inform)]
    assert [a.scored(act, None) for act in heard] == said
    assert sum(act.confidence for act in heard) / len(heard) > 0.9


def test_training_measures_the_parser_and_a_fixed_noise_sets_that_aside(run_folder):
    run = load(run_folder)
    assert 0 < run.manifest.simulator.typists.noise < 0.25
    assert run.evaluator(noise=0.3).settings.typists is None
    with pytest.raises(InputError, match="leave out"):
        run.evaluate(10, noise=0.3, text=True)
