import re
from datetime import timedelta
from itertools import combinations
from random import Random
from typing import get_args

import pytest
from helpers import BISTRO, BISTRO_SLOTS, make_domain
from rejoinder.agent import acts as a
from rejoinder.kb.constraints import Split
from rejoinder.kb.domain import load_domain
from rejoinder.nlu.nlg.typist import Typist, mistype
from rejoinder.nlu.ontology.lexicon import Lexicon
from rejoinder.nlu.text.grammar import Wording, read_rules
from rejoinder.simulator.goals.itineraries import ItineraryMaker
from rejoinder.simulator.goals.sampling import GoalMaker

SPLITS = get_args(Split)
PLAIN = (a.Affirm, a.Deny, a.Alternatives, a.Browse, a.Hello, a.Thanks, a.Restart, a.Bye)


def turns(domain):
    """Every kind of act that simulated users have, with the wishes of their goals and mistakes."""
    maker = (ItineraryMaker if domain.is_composite else GoalMaker)(domain, 0)
    for _ in range(150):
        yield [a.Inform(wish.slot, wish.value, wish.op) for wish in maker.goal().constraints]
    for slot in [*domain.searchable, *domain.details]:
        yield from ([a.Inform(w.slot, w.value, w.op)] for pool in maker.confusions(slot, 2) for w in pool)
        yield from ([a.DontCare(slot)], [a.DontKnow(slot)])
    yield from ([a.Question(slot)] for slot in domain.slots)
    yield [a.Question(slot) for slot in domain.searchable[:3]]
    yield from ([a.Prefer(slot, end)] for slot in domain.ordered for end in ("low", "high"))
    yield from ([a.Switch(task=task.name)] for task in domain.tasks)
    yield from ([act] for act in (a.Pick(1), a.Pick(40), *(kind() for kind in PLAIN)))


@pytest.mark.parametrize("name", ["restaurants", "movies", "travel", "films"])
def test_every_act_of_simulated_users_can_be_said(name):
    lexicon = Lexicon(load_domain(name))
    for split in SPLITS:
        typist = Typist(lexicon, split, Random(0))
        texts = [text for _ in range(100) for text in (typist.talk(), typist.offtopic())]
        for acts in turns(lexicon.domain):
            asked = a.Request(getattr(acts[0], "slot", ""), {})
            texts += [typist.say(acts, move) for move in (None, asked, a.ReqMore(), a.Offer({}, 1, ""))]
        assert [text for text in texts if not text or re.search(r"[{}<>|]|  ", text)] == []
        for profile in typist.profiles.values():
            if profile.is_searchable and profile.slot.type != "yes/no":
                assert typist.stranger(profile, Random(1)) not in profile.values


def test_the_splits_share_no_wording_of_a_rule_that_has_enough():
    shares = [Wording("typists", split, Random()) for split in SPLITS]
    large = [name for name, templates in read_rules("typists").items() if len(templates) >= 6]
    assert {"open", "answer", "affirm.offer", "say.any", "ask"} <= set(large)
    for name in large:
        for one, other in combinations(shares, 2):
            assert set(one.listed(name)) & set(other.listed(name)) <= {"{v}"}, (
                name
            )  # a bare value is no wording


def test_a_seed_fixes_the_message(restaurants):
    first, second = (Typist(Lexicon(restaurants), "test", Random(3)) for _ in range(2))
    assert [first.talk() for _ in range(50)] == [second.talk() for _ in range(50)]


def test_a_far_day_has_its_year_and_a_name_has_no_typo(tmp_path):
    domain = make_domain(tmp_path, BISTRO, BISTRO_SLOTS, details={"your_name": {}, "date": {"type": "date"}})
    typist = Typist(Lexicon(domain), "test", Random(0))
    near, far = (domain.spec.today() + timedelta(days) for days in (10, 350))
    for _ in range(100):
        assert str(near.year) not in typist.say([a.Inform("date", near.isoformat())], None)
        assert str(far.year) in typist.say([a.Inform("date", far.isoformat())], None)
        assert "maria garcia" in typist.say([a.Inform("your_name", "Maria Garcia")], None).lower()


def test_a_typo_keeps_the_first_letter_and_spares_short_words():
    draw = Random(0)
    typos = {mistype("harbour", draw) for _ in range(100)}
    assert len(typos) > 10 and all(typo[0] == "h" and typo != "harbour" for typo in typos)
    assert mistype("ok", draw) == "ok"


def test_columns_of_no_known_topic_are_named(tmp_path):
    rows = "".join(f"Unit {n},{n * 7},z{n % 3},{'yes' if n % 2 else 'no'}\n" for n in range(1, 13))
    slots = {"name": {}, "torque": {"type": "number"}, "flange": {}, "insured": {"type": "yes/no"}}
    domain = make_domain(tmp_path, f"name,torque,flange,insured\n{rows}", slots)
    for split in SPLITS:
        typist = Typist(Lexicon(domain), split, Random(0))
        for acts in turns(domain):
            text = typist.say(acts, None).lower()
            slots = {act.slot for act in acts if isinstance(act, a.Inform)} - {"name"}
            assert sum(slot not in text for slot in slots) <= 1, text  # one may have a typo
