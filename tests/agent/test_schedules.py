"""The guarantees on a schedule, with random policies and users, against a naive calendar."""

import operator
import random
from collections import Counter
from datetime import datetime, timedelta

import pytest
from calendars import LONDON, Naive
from helpers import NO, YES, Eager, RandomPolicy, act, agent_for, inform
from rejoinder.agent import Conversation, MemoryStore
from rejoinder.agent import acts as a
from rejoinder.kb.spec.schema import clock_at

# The clocks go forward on 28 March 2027, and back on 31 October.
MOMENTS = [datetime(2027, 3, 25, 22, 10, tzinfo=LONDON), datetime(2027, 10, 29, 1, 0, tzinfo=LONDON)]
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def meets(values, wish):
    if wish.slot not in values:
        return True
    if wish.op in COMPARE:
        return COMPARE[wish.op](values[wish.slot], wish.value)
    return (values[wish.slot] in wish.values) != (wish.op == "!=")


def wish_for(draw, naive, slot):
    day = naive.now.date() + timedelta(draw.randrange(-1, 7))
    if slot == "check_in":
        return [inform(slot, str(day)), inform("check_out", str(day + timedelta(draw.randint(1, 3))))]
    choices = {
        "day": [str(day), str(day + timedelta(1))],
        "time": draw.sample(["00:30", "01:00", "01:30", "03:00", "12:00", "22:00", "23:00", "23:30"], 2),
        "service": draw.sample(["Trim", "Tint", "Wash"], 2),
        "room": draw.sample(["Nook", "Loft", "Den"], 2),
        "staff": draw.sample(["Ada", "Bo"], 2),
        "people": [draw.choice([1, 1, 2, 2, 3, 5])],
        "name": ["Jo"],
        "phone": ["020 7946 0321"],
    }.get(slot)
    if not choices:
        return wish_for(draw, naive, "check_in") if slot == "check_out" else [act("dontcare", slot)]
    ops = ["=", "=", "=", *(["!=", "any"] * (len(choices) > 1)), *(["<", ">="] * (slot in ("day", "time")))]
    op = draw.choice(ops)
    return [inform(slot, choices if op == "any" else choices[0], op.replace("any", "="))]


def random_turn(draw, naive, domain, move, references):
    slots = [name for name in domain.tracked if name not in ("price", "nights")]
    if draw.random() < 0.7:
        match move:
            case a.Request():
                return wish_for(draw, naive, move.slot)
            case a.Offer() | a.Confirm() | a.ConfirmCancel():
                return [YES]
            case a.NoMatch() | a.Results():
                return [act("pick", index=draw.randint(1, 2))]
    wishes = wish_for(draw, naive, draw.choice(slots))
    quoted = [act("reference", text=draw.choice(references))] if references else []
    when = domain.timed[0]
    others = [[NO], [act("alternatives")], [act("browse")], [act("options", when)], [act("cancel"), *quoted]]
    others += [[act("prefer", when, value="low")], [act("dontcare", draw.choice(slots))]]
    return draw.choice([*others, *[wishes] * 6, *[[act("change"), *quoted, *wishes]] * 2])


def check(naive, state, reply, seen):
    move, wishes, sales = reply.acts[-1], state.constraints, state.aftersales
    moving = sales.subject.reference if sales.stage == "changing" else None
    people = next((wish.value for wish in wishes if wish.slot == "people"), 1)
    if values := move.values if isinstance(move, a.Offer) else getattr(move, "proposal", None):
        assert naive.allows(values, moving) and all(meets(values, wish) for wish in wishes), (values, wishes)
        for other in move.free:
            assert any(other.items() <= one.items() for one in naive.openings(people, but=moving))
    if isinstance(move, a.NoMatch):
        people = people if any(wish.slot == "people" for wish in move.constraints) else 1
        free = [
            one
            for nights in range(1, 9 if naive.kind == "stays" else 2)
            for one in naive.openings(people, nights, moving)
        ]
        assert not [one for one in free if all(meets(one, wish) for wish in move.constraints)], move
        timed = [row for row in move.alternatives if row.keys() & {"day", "check_in"}]
        assert all(naive.allows({"people": 1} | row, moving) for row in timed), move
        seen["nothing free"] += 1
        seen["nearest"] += bool(timed)


@pytest.mark.parametrize("now", MOMENTS)
@pytest.mark.parametrize("kind", ["appointments", "tables", "classes", "stays"])
def test_what_is_offered_is_free_and_nothing_free_is_refused(tmp_path, kind, now):
    naive, draw, seen = Naive(kind, now, gap=15 * (now.month == 3)), random.Random(f"{kind}{now}"), Counter()
    with clock_at(now):
        domain = naive.domain(tmp_path)
        store = MemoryStore(agent_for(domain))
        for number in range(30):
            store.agent.policy = Eager() if number % 2 else RandomPolicy(number)
            talk, move = Conversation(store.agent, store=store), None
            for _ in range(25):
                if draw.random() < 0.2:
                    talk.state = store.agent.resume(talk.save())
                reply = talk.send(random_turn(draw, naive, domain, move, list(naive.bookings)))
                move, told = reply.acts[-1], {notice.kind: notice.reference for notice in reply.notices}
                if isinstance(move, a.Book):
                    assert naive.allows(move.values, move.changes) and move.changes in (
                        None,
                        told["reference"],
                    )
                    naive.bookings[told["reference"]] = move.values
                    seen["changed" if move.changes else "booked"] += 1
                elif naive.bookings.pop(told.get("booking_cancelled"), None):
                    seen["cancelled"] += 1
                check(naive, talk.state, reply, seen)
    assert len(+seen) == 5 and seen["booked"] > 5, seen


@pytest.mark.parametrize("now", MOMENTS)
@pytest.mark.parametrize("kind", ["appointments", "tables", "classes", "stays"])
def test_a_calendar_can_be_filled_and_its_earliest_time_is_always_offered(tmp_path, kind, now):
    naive = Naive(kind, now, gap=15 * (now.month == 10))
    with clock_at(now):
        domain = naive.domain(tmp_path)
        store, day = MemoryStore(agent_for(domain)), domain.timed[0]
        wishes = [inform("name", "Jo"), inform("phone", "020 7946 0321"), act("prefer", day, value="low")]
        wishes += [inform("service", "Wash")] if kind == "appointments" else [inform("people", 2)]
        wishes += [inform("nights", 1)] * (kind == "stays")
        while free := [one for one in naive.openings(2) if one.get("service", "Wash") == "Wash"]:
            talk = Conversation(store.agent, store=store)
            values = talk.send(wishes).acts[-1].values
            assert (values[day], values.get("time")) == min((one[day], one.get("time")) for one in free)
            naive.bookings[talk.send([YES]).notices[-1].reference] = values
        assert isinstance(Conversation(store.agent, store=store).send(wishes).acts[-1], a.NoMatch)
    assert len(naive.bookings) > 10
