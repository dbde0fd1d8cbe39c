import numpy as np
import pytest
import torch
from rejoinder.agent import Agent, Conversation
from rejoinder.agent import acts as a
from rejoinder.agent.core.find_featuriser import RowSummary
from rejoinder.kb.soft import soft_table
from rejoinder.nlu.language import English
from rejoinder.nlu.neural_tracker import Candidate, NeuralTracker
from rejoinder.policies.finding.end_to_end import _Dialogue, _listing_loss, _Lookup, _Turn
from rejoinder.policies.finding.rules import AskingRule


def dialogue_of(acts, judge=None):
    return _Dialogue(judge, [_Turn([Candidate(act, [], 0) for act in acts], None, None, 0, 0)])


def test_every_value_name_and_number_in_a_text_is_a_candidate(films):
    found = NeuralTracker(films).candidates("a thriler by Silva, from 1995", [a.Request("cast", {})])
    assert [candidate.act for candidate in found] == [
        a.Inform("genre", "Thriller"),
        a.Inform("director", "silva", "contains"),
        a.Inform("year", 1995),
        a.Inform("released", 1995),
        a.DontKnow("cast"),
    ]


def test_the_lookup_that_learns_agrees_with_the_tracker(films):
    acts = [a.Inform("director", "Silva", "contains", 0.8), a.Inform("genre", "Drama", confidence=0.4)]
    seen = Conversation(Agent(films, AskingRule(), English(films))).send(acts).decision.observation
    log_posterior = _Lookup(soft_table(films)).log_posterior([dialogue_of(acts)], torch.tensor([0.8, 0.4]))
    assert log_posterior.exp().max().item() == pytest.approx(seen[RowSummary.FIRST], rel=1e-3)


def test_the_reward_of_a_list_teaches_which_value_to_believe(films):
    target = next(row for row in range(len(films.rows)) if films.rows.values(row)["title"] == "Night Ferry")
    acts = [a.Inform("genre", "Thriller"), a.Inform("director", "Omar Haddad")]
    dialogues = [dialogue_of(acts, lambda rows: 2 - 0.4 * rows.index(target) if target in rows else -1)]
    confidences = torch.tensor([0.5, 0.5], requires_grad=True)
    log_posterior = _Lookup(soft_table(films)).log_posterior(dialogues, confidences)
    _listing_loss(log_posterior, dialogues, 1000, torch.Generator().manual_seed(0)).backward()
    assert np.sign(confidences.grad.tolist()).tolist() == [-1, 1]
