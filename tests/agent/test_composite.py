"""Conversations about several tasks."""

import itertools
import json
import random
from collections import Counter

import numpy as np
import pytest
from helpers import NO, YES, Chat, Eager, RandomPolicy, act, agent_for, inform
from rejoinder.agent import acts as a
from rejoinder.agent.shorthand import briefly
from rejoinder.kb.errors import InputError
from rejoinder.nlu.language import English
from rejoinder.policies.networks.views import as_views, current_task
from trips import LINKS, NUMBER, composite, holiday

PARTY, ARRIVAL = inform("people", 2), inform("check_in", "2040-06-05")


class InOrder:
    """Eager, on the task under discussion."""

    def act(self, observations, masks):
        views, blocks = as_views(observations, masks)
        (task,) = current_task(views, blocks)
        return task * blocks.shape[2] + Eager().act(views[:, task], blocks[:, task])


@pytest.fixture(scope="module")
def domain(tmp_path_factory):
    return holiday(tmp_path_factory.mktemp("holiday"))


@pytest.fixture
def chat(domain):
    return Chat(domain, InOrder())


def test_nothing_is_booked_until_one_offer_has_shown_everything(chat):
    offer = chat.say(inform("destination", "Paris"), PARTY)
    assert (offer["task"], offer["partial"], offer["values"]["airline"]) == ("flight", True, "Kestrel")
    assert chat.say(YES) == {"act": "request", "task": "hotel", "slot": "check_in", "echo": {}}
    assert chat.reply["notices"] == [{"kind": "chosen", "value": "flight"}]
    whole = chat.say(ARRIVAL)
    assert "partial" not in whole and whole["values"].items() >= offer["values"].items()
    assert "Marais (in Paris" in chat.reply["text"] and "together with the flight" in chat.reply["text"]
    assert (chat.say(YES)["act"], chat.reply["acts"][-1]["values"]) == ("book", whole["values"])


def test_what_the_tasks_share_is_said_once_under_either_name(chat):
    chat.say(inform("city", "Rome", task="hotel"), inform("guests", 3))
    assert chat.held == {("destination", "=", "Rome"), ("people", "=", 3)}
    chat.say(inform("people", 6))
    assert chat.reply["notices"][0]["kind"] == "unusable_detail"  # the hotel takes at most four


def test_a_name_that_both_use_goes_by_the_act_or_the_talk(chat):
    chat.say(inform("price", 130, "<"), inform("price", 100, "<", task="hotel"))
    assert chat.held == {("flight price", "<", 130), ("hotel price", "<", 100)}
    with pytest.raises(InputError, match="no task 'car'"):
        chat.say(act("switch", task="car"))


def test_the_flight_is_reopened_when_no_hotel_fits_it(chat):
    assert chat.say(PARTY, ARRIVAL)["values"]["destination"] == "Rome"
    assert chat.say(YES)["values"]["name"] == "Aventino"
    assert chat.say(NO, inform("stars", 5))["values"]["name"] == "Marais"
    offer = chat.say(YES)
    assert (offer["task"], offer["replaces"], offer["values"]["destination"]) == ("flight", True, "Paris")
    assert "no longer fits" in chat.reply["text"] and chat.say(YES)["act"] == "book"


def test_a_choice_survives_a_wish_that_was_misheard(chat):
    chat.say(inform("destination", "Paris"), PARTY), chat.say(act("alternatives")), chat.say(YES)
    assert chat.say(inform("destination", "Perth"))["act"] == "confirm"
    assert chat.say(NO, inform("destination", "Paris"), ARRIVAL)["values"]["date"] == "2040-06-05"


def test_no_flight_is_offered_that_has_no_hotel(chat):
    nothing = chat.say(inform("origin", "Bern", button=True), PARTY)
    assert (nothing["act"], [wish["slot"] for wish in nothing["constraints"]]) == ("nomatch", ["origin"])


def test_check_in_is_not_before_the_flight(chat):
    nothing = chat.say(
        inform("date", "2040-06-05", button=True), inform("check_in", "2040-06-04", button=True)
    )
    assert {wish["slot"] for wish in nothing["constraints"]} == {"date", "check_in"}
    assert chat.say(ARRIVAL, PARTY)["act"] == "offer"


def test_the_same_day_is_that_of_the_chosen_flight(chat):
    chat.say(PARTY), chat.say(YES)
    assert chat.conversation.send("the same day").acts[-1].values["check_in"] == "2040-06-03"


@pytest.mark.parametrize(
    ("text", "task", "heard"),
    [
        ("let's do the hotel first", "flight", ["switch hotel"]),
        ("the flight is fine, but show me another hotel", "flight", ["switch hotel", "alternatives"]),
        ("the cheapest", "hotel", ["prefer hotel price low"]),
        ("the cheapest flight", "hotel", ["switch flight", "prefer flight price low"]),
        ("in Paris", "hotel", ["destination = Paris"]),
    ],
)
def test_the_task_that_is_spoken_of_settles_what_a_text_means(domain, model, text, task, heard):
    acts = English(domain, model).parse(text, [a.ReqMore(task=task)])
    assert [briefly(act) for act in acts if act != a.Affirm()] == heard


def test_the_user_is_followed_to_another_task_and_back(chat):
    assert chat.say(act("switch", task="hotel"))["task"] == "hotel"
    assert chat.say(inform("airline", "Tern"))["task"] == "flight"
    chat.say(PARTY), chat.say(YES), chat.say(ARRIVAL)
    other = chat.say(act("alternatives", task="flight"))
    assert (other["task"], other["values"]["destination"]) == ("flight", "Paris")


def test_a_question_about_the_chosen_flight_leaves_it_chosen(chat):
    chat.say(PARTY), chat.say(YES)
    assert chat.say(act("request", "price", task="flight"))["task"] == "hotel"
    assert chat.reply["acts"][0] == {"act": "inform", "slot": "flight price", "value": "$100"}


@pytest.mark.parametrize(("task", "kept"), [("flight", "name"), ("hotel", "airline")])
def test_a_refusal_of_one_row_keeps_the_other_and_books_neither(domain, task, kept):
    agent = agent_for(domain, InOrder())
    state = agent.start()
    for said in ([inform("destination", "Paris"), PARTY, ARRIVAL], [YES], [YES]):
        state, asked = agent.turn(state, said)
    state, reply = agent.settle(state, "refused", task)
    offer = reply.acts[-1]
    assert not state.is_booked and offer.task == task and offer.key != asked.booking.key
    assert offer.values[kept] == asked.booking.values[kept]


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("hotel.town = flight.destination", "names no slot 'hotel.town'"),
        ("same city", "is no link"),
        ("hotel.stars = flight.destination", "same type"),
        ("hotel.name < flight.origin", "have an order"),
        ("flight.origin = flight.destination", "two tasks"),
        ("hotel.city = flight.origin", "its own table"),
        ("hotel.check_in <= flight.date", "one column only"),
    ],
)
def test_a_link_that_cannot_hold_is_explained(tmp_path, link, cause):
    with pytest.raises(InputError, match=cause):
        holiday(tmp_path, [*LINKS, link])


COMPARISONS = {"=": int.__eq__, "!=": int.__ne__, "<": int.__lt__, ">=": int.__ge__}
RING = [("a0", "=", "b0"), ("a1", "<", "c0"), ("b1", ">=", "c1")]


def ring(folder, draw):
    """Three tasks, each linked to both others, and all of their trips."""
    tables = {
        task: [
            {f"{task}name": f"{task}{row}"}
            | {f"{task}{n}": draw.randrange(4) if not row or draw.random() < 0.9 else None for n in range(3)}
            for row in range(draw.choice((9, 14)))
        ]
        for task in "abc"
    }
    tasks = [
        {
            "name": task,
            "table": "\n".join(
                ",".join("" if c is None else str(c) for c in line)
                for line in [rows[0], *map(dict.values, rows)]
            ),
            "slots": {f"{task}name": {"use": "show"}} | {f"{task}{n}": NUMBER for n in range(3)},
        }
        for task, rows in tables.items()
    ]
    trips = [a | b | c for a, b, c in itertools.product(*tables.values())]
    linked = [t for t in trips if all(holds(t, left, op, t[right]) for left, op, right in RING)]
    return composite(folder, tasks, [f"{x[0]}.{x} {op} {y[0]}.{y}" for x, op, y in RING]), linked


def holds(trip, slot, op, value):
    return None not in (trip[slot], value) and COMPARISONS[op](trip[slot], value)


def any_turn(draw):
    slot, task = draw.choice("abc") + str(draw.randrange(3)), draw.choice("abc")
    choices = [
        YES,
        NO,
        inform(slot, draw.randrange(4), draw.choice(list(COMPARISONS))),
        act("dontcare", slot),
    ]
    choices += [act("switch", task=task), act("alternatives", task=task), act("browse"), act("pick", index=1)]
    choices += [act("request", slot), act("prefer", slot, value="low")]
    return draw.choices(choices, [24, 2, 5, 2, 1, 1, 1, 1, 1, 0.5], k=draw.choice((1, 1, 1, 2)))


@pytest.mark.parametrize("seed", range(4))
def test_the_guarantees_hold_for_any_policy_and_across_saves(tmp_path, seed):
    draw, seen = random.Random(seed), Counter()
    domain, trips = ring(tmp_path, draw)
    for _ in range(15):
        chat, last, saved = Chat(domain, RandomPolicy(seed)), {}, None
        for _ in range(50):
            turn, resumed = any_turn(draw), Chat(domain, RandomPolicy(seed), saved)
            move, _ = chat.say(*turn), resumed.say(*turn)
            assert resumed.reply == chat.reply
            saved = json.loads(json.dumps(resumed.conversation.save()))
            seen[move["act"]] += 1
            wanted = [trip for trip in trips if all(holds(trip, *wish) for wish in chat.held)]
            for row in [move["values"]] if "values" in move else move.get("rows", ()):
                names = {slot: name for slot, name in row.items() if slot.endswith("name")}
                assert any(trip.items() >= names.items() for trip in wanted)
            if move["act"] == "nomatch":
                stated = [(wish["slot"], wish["op"], wish["value"]) for wish in move["constraints"]]
                assert not any(all(holds(trip, *wish) for wish in stated) for trip in trips)
                assert all(
                    any(all(holds(t, *w) for w in stated if w != spare) for t in trips) for spare in stated
                )
            if move["act"] == "book":
                assert YES in turn and last["values"] == move["values"] and len(names) == 3
                break
            last = move
    assert min(seen[kind] for kind in ("book", "nomatch", "results", "offer")) > 0


def test_every_view_is_laid_out_as_a_single_task_is(domain):
    agent = agent_for(domain, InOrder())
    decision = agent.turn(agent.start(), [inform("destination", "Rome", confidence=0.5)])[1].decision
    views, blocks = as_views(decision.observation[None], decision.mask[None])
    assert blocks.shape == (1, 2, 2 * 6 + 5)
    for view, names in zip(views[0], domain.views, strict=True):
        filled = np.flatnonzero(view[28:-4].reshape(6, 23)[:, 0])
        assert [names[place] for place in filled] == ["destination"]
