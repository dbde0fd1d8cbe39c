from types import SimpleNamespace

import msgspec
import pytest
from helpers import act, inform
from rejoinder.kb.constraints import Constraint, Goal, Preference
from rejoinder.kb.search import matching_rows
from rejoinder.server.study import cards, judging
from rejoinder.simulator.records import Outcome

CARD = Goal((Constraint("cuisine", "Thai"), Constraint("parking", "no")))


def test_the_judge_reads_the_card_and_the_table(bistro):
    thai = [Constraint("cuisine", "Thai")]

    def verdict(*moves, wishes=thai, best=None, asked=None):
        turns = []
        for move in moves:
            row = next((r for r in range(len(bistro.rows)) if bistro.rows.values(r)["name"] == move), None)
            reply = {"acts": [act(move, constraints=msgspec.to_builtins(asked or wishes))]}
            if row is not None:
                book = act("book", key=bistro.rows.key(row), values={"people": "2"})
                reply = {"acts": [book], "booking": {"reference": move, "status": "done"}}
            elif move == "cancel":
                reply["booking"] = {"reference": moves[0], "status": "cancelled"}
            turns.append(SimpleNamespace(reply=reply))
        return judging.judge(Goal((*wishes, Constraint("people", 2)), (), best), bistro, turns)

    cheapest, greek = Preference("price", "low"), [Constraint("cuisine", "Greek")]
    assert verdict("Basil") == verdict("Lotus", best=cheapest) == Outcome.RIGHT_BOOKING
    assert verdict("Basil", best=cheapest) == Outcome.NOT_THE_BEST
    assert verdict("Roma", "Lotus") == verdict("nomatch", "Roma", wishes=greek) == Outcome.WRONG_ROW
    assert verdict("Roma", "cancel", "Lotus") == Outcome.RIGHT_BOOKING
    assert (verdict("nomatch"), verdict("nomatch", "offer")) == (Outcome.FALSE_NO_MATCH, Outcome.USER_LEFT)
    assert verdict("nomatch", "bye", wishes=greek) == Outcome.HONEST_NO_MATCH

    frugal = [*thai, Constraint("price", 5, "<=")]
    for asked, outcome in (
        ([Constraint("price", 6, "<")], Outcome.HONEST_NO_MATCH),
        ([Constraint("cuisine", "Greek")], Outcome.USER_LEFT),
        ([*frugal, Constraint("area", "North")], Outcome.USER_LEFT),
    ):
        assert verdict("nomatch", wishes=frugal, asked=asked) == outcome


def test_a_copied_card_is_told_from_ones_own_words(bistro):
    goal = Goal((Constraint("cuisine", "Thai"), Constraint("price", "$30", "<="), Constraint("people", 2)))
    assert cards.is_copied(goal, bistro, "price ≤ $30\ncuisine: Thai people 2")
    assert not cards.is_copied(goal, bistro, "Thai cuisine for 2 people, price under $30")


@pytest.mark.parametrize(
    ("messages", "is_enough"),
    [
        (["thai, no parking", *["asdf"] * 5], False),
        (["thai, no parking", "asdf", "sdfg", "dfgh", "jkjk", "qwe"], False),
        (["thai, no parking"] * 6, False),
        (["nope", "not now", "nothing", "no idea", "thailand", "north"], False),
        (["thai", "thai food", "I said thai", "thai please", "hello?", "thai!!! now"], False),
        (["thai", "thai food", "I said thai", "thai please", "hello?", "no parking"], True),
    ],
)
def test_giving_up_takes_the_whole_card_and_real_tries(restaurants, messages, is_enough):
    turns = [SimpleNamespace(said=text, heard=[], reply={"acts": [act("reqmore")]}) for text in messages]
    assert judging.effort(CARD, restaurants, turns).is_enough == is_enough


def test_a_wish_counts_in_any_words_that_were_understood(restaurants):
    turn = SimpleNamespace(said="we walk", heard=[inform("parking", "no")], reply={"acts": [act("reqmore")]})
    assert judging.effort(CARD, restaurants, [turn])[:2] == (["parking"], ["cuisine"])


def test_a_short_study_has_its_share_of_cards_that_no_row_meets(restaurants):
    def unmet(drawn):
        return sum(not len(matching_rows(restaurants, cards.wishes_of(one, restaurants))) for one in drawn)

    for seed in range(3):
        few, many = (cards.draw_cards(restaurants, count, seed) for count in (40, 200))
        assert len(few) == 40 and unmet(many) and abs(unmet(few) - 40 * unmet(many) / len(many)) <= 1
        assert "=" not in {w.op for one in many for w in one.constraints if w.slot == "price"}


def test_a_card_needs_no_key(restaurants):
    wishes = Constraint("cuisine", ("Thai", "Greek")), Constraint("rating", 4), Constraint("people", 2)
    laid = {tile.text for tile in cards.tiles(Goal(wishes), restaurants, "")}
    assert laid == {"Thai or Greek", "exactly 4", "2"}
