"""The four guarantees, under a random policy and random user acts."""

import json
import random
from collections import Counter

import pytest
from helpers import Chat, RandomPolicy, meets, random_domain, random_rows, random_turn


def wish_of(act):
    """A constraint in a form that ignores case and the order of values and words."""
    values = act["value"] if isinstance(act["value"], list | tuple) else [act["value"]]
    return act["slot"], act["op"], frozenset(frozenset(str(value).lower().split()) for value in values)


@pytest.mark.parametrize("seed", range(4))
def test_the_guarantees_hold(tmp_path, seed):
    draw, seen = random.Random(seed), Counter()
    rows = random_rows(draw, draw.choice((8, 40)))
    domain = random_domain(tmp_path, rows)
    for _ in range(120):
        chat, last, said, stood_by, unanswered = (
            Chat(domain, RandomPolicy(seed)),
            {"act": None},
            set(),
            set(),
            set(),
        )
        for _ in range(30):
            turn = random_turn(draw)
            kinds = [act["act"] for act in turn]
            move = chat.say(*turn)
            seen[move["act"]] += 1
            if "restart" in kinds:
                turn, unanswered = turn[len(kinds) - kinds[::-1].index("restart") :], set()
                kinds = [act["act"] for act in turn]
            informed = {wish_of(act) for act in turn if act["act"] == "inform"}
            stood_by |= informed & said
            said |= informed
            if last["act"] == "confirm" and "affirm" in kinds:
                stood_by.add(wish_of(last))
            wishes = [(slot, value, op) for slot, op, value in chat.held if slot != "people"]
            matches = [row for row in rows if all(meets(row, *wish) for wish in wishes)]
            answers = {act["slot"]: act["value"] for act in chat.reply["acts"] if act["act"] == "inform"}
            unanswered |= {act["slot"] for act in turn if act["act"] == "request" and act["slot"] != "people"}

            if move["act"] in ("offer", "book"):
                values = dict(move["values"])
                assert ("people", "=", values.pop("people")) in chat.held
                assert values in matches
                assert move["act"] == "book" or move["matches"] == len(matches)
                assert all(answers[slot] == values[slot] for slot in unanswered)
            if move["act"] == "book":
                assert "affirm" in kinds and "deny" not in kinds
                assert (last["act"], last["values"]) == ("offer", move["values"])
                break
            if move["act"] == "nomatch":
                stated = move["constraints"]
                assert {wish_of(c) for c in stated} <= stood_by
                assert not any(
                    all(meets(row, c["slot"], c["value"], c["op"]) for c in stated) for row in rows
                )
                assert move["alternatives"] and all(row in rows for row in move["alternatives"])
                misses = [
                    sum(not meets(row, *wish) for wish in wishes) for row in move["alternatives"][:1] + rows
                ]
                assert misses[0] == min(misses)
            if last["act"] == "offer" and set(kinds) == {"request"}:
                assert all(answers[act["slot"]] == last["values"][act["slot"]] for act in turn)
            if move["act"] == "results":
                assert move["rows"] and all(row in matches for row in move["rows"])
            if kinds == ["browse"] and matches:
                assert move["act"] == "results"
            if len(turn) == 1 and kinds[0] == "inform" and turn[0]["slot"] != "people":
                assert wish_of(turn[0]) in {wish_of({"slot": s, "value": v, "op": o}) for s, v, o in wishes}
            if kinds == ["dontcare"]:
                assert all(slot != turn[0]["slot"] for slot, _, _ in wishes)
            assert chat.reply["done"] == ("bye" in kinds) == (move["act"] == "bye")
            assert all(act["act"] == "inform" for act in chat.reply["acts"][:-1])
            unanswered -= set(answers)
            last = move
    assert min(seen[kind] for kind in ("book", "nomatch", "results", "confirm", "request")) > 10


@pytest.mark.parametrize("seed", range(3))
def test_saving_shuffling_and_resuming_at_every_turn_changes_nothing(tmp_path, seed):
    draw = random.Random(seed)
    rows, order = random_rows(draw, 60), {"order": {"slot": "size", "first": "high"}} if seed else {}
    domains = [
        random_domain(tmp_path / str(n), draw.sample(rows, len(rows)) + rows[:n], **order) for n in range(3)
    ]

    def book(booking):
        return "refused" if booking.key < "8" else "done"

    for _ in range(25):
        steady, saved = Chat(domains[0], RandomPolicy(), book=book), None
        for _ in range(40):
            turn, resumed = random_turn(draw), Chat(draw.choice(domains), RandomPolicy(), saved, book)
            steady.say(*turn)
            resumed.say(*turn)
            assert resumed.reply == steady.reply
            saved = json.loads(json.dumps(resumed.conversation.save()))
