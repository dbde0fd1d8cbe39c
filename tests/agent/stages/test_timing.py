"""Nothing is offered or booked for a moment that has passed."""

import os
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from helpers import YES, Chat, act, agent_for, inform, make_domain
from rejoinder.agent.acts import Request
from rejoinder.kb.copying import copy_domain
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.kb.spec.schema import Spec
from rejoinder.server.runs.buttons import Buttons

GIGS = """\
name,date,starts
Old,2031-02-20,20:00
Matinee,2031-03-10,11:00
Tonight,2031-03-10,19:30
Last,2031-04-01,
"""
DATE, TIME = {"type": "date"}, {"type": "time"}
SLOTS = {"name": {}, "date": DATE, "starts": TIME}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    def set_to(text):
        monkeypatch.setattr(Spec, "now", lambda _: datetime.fromisoformat(text).replace(tzinfo=UTC))

    set_to("2031-03-10 16:10")
    return set_to


def saved_on(folder, day):
    for path in folder.iterdir():
        os.utime(path, (stamp := datetime.fromisoformat(day).timestamp(), stamp))
    return load_domain(folder)


def written(folder, table=GIGS, slots=SLOTS, **task):
    make_domain(folder, table, slots, **task)
    return saved_on(folder, "2031-03-10 12:00")


def on_offer(domain):
    move = Chat(domain).say(act("browse"))
    return {row["name"] for row in move.get("rows", ())}


def notices(chat):
    return [notice["kind"] for notice in chat.reply.get("notices", ())]


def test_rows_go_as_their_moments_pass_and_stay_gone(tmp_path, clock):
    domain = written(tmp_path)
    for now, names in [
        ("2031-03-10 19:30", {"Tonight", "Last"}),
        ("2031-03-10 19:31", {"Last"}),
        ("2031-04-01 23:59", {"Last"}),
        ("2031-04-02 00:00", set()),
    ]:
        clock(now)
        assert on_offer(domain) == on_offer(load_domain(tmp_path)) == names
    assert len(domain.rows) == 4 and not domain.index.sold_out.any()  # as training sees it


def test_a_run_and_a_new_domain_remember_that_their_rows_expire(tmp_path, clock):
    domain, run, new = written(tmp_path / "domain"), tmp_path / "run", tmp_path / "new"
    run.mkdir(), copy_domain(domain, run), init_domain(new, tmp_path / "domain/table.csv")
    clock("2032-01-01 12:00")
    assert on_offer(saved_on(run, "2032-01-01")) == on_offer(saved_on(new, "2032-01-01")) == set()
    assert len(on_offer(saved_on(tmp_path / "domain", "2032-01-01"))) == 4  # a record of the past


@pytest.mark.parametrize(
    ("first", "second", "task", "names"),
    [
        ("release date", "listed on", {}, "ABC"),
        ("available from", "MOT expiry", {}, "ABC"),
        ("start_date", "end_date", {}, "C"),
        ("Departure", "Return", {}, "C"),
        ("start_date", "end_date", {"noun": "exhibition"}, "BC"),
        ("available from", "available until", {}, "BC"),
        ("opens", "closes", {}, "BC"),
        ("added", "eventDate", {}, "BC"),
        ("start_date", "end_date", {"expires": "end_date"}, "BC"),
        ("start_date", "end_date", {"expires": "never"}, "ABC"),
    ],
)
def test_which_day_counts(tmp_path, first, second, task, names):
    table = (
        f"name,{first},{second}\nA,2031-01-01,2031-02-01\nB,2031-03-01,2031-04-01\nC,2031-05-01,2031-06-01"
    )
    assert on_offer(written(tmp_path, table, {"name": {}, first: DATE, second: DATE}, **task)) == set(names)


@pytest.mark.parametrize(("expires", "cause"), [("dat", "did you mean 'date'"), ("name", "needs dates")])
def test_a_faulty_expires_is_named(tmp_path, expires, cause):
    with pytest.raises(InputError, match=cause):
        written(tmp_path, expires=expires)


def test_the_built_in_timetable_does_not_go_stale(clock):
    clock("2030-06-08 12:00")
    assert (travel := load_domain("travel")).current() is travel


def test_rows_that_have_passed_are_not_named_as_options_or_on_buttons(tmp_path, clock):
    (chat := Chat(written(tmp_path))).say(act("options", "name"))
    assert set(chat.reply["notices"][0]["value"]) == {"Tonight", "Last"}
    agent = agent_for(load_domain(tmp_path))
    buttons, asked = Buttons(agent.language), replace(agent.start(), last_acts=(Request("name", {}),))
    assert {button["title"] for button in buttons.after(asked)[:-1]} == {"Tonight", "Last"}
    clock("2031-03-11 09:00")
    assert [button["title"] for button in buttons.after(asked)[:-1]] == ["Last"]


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_row_that_passes_before_the_yes_is_not_booked(tmp_path, clock, is_resumed):
    chat = Chat(domain := written(tmp_path))
    assert chat.say(inform("name", "Tonight", button=True))["act"] == "offer"
    clock("2031-03-10 19:45")
    chat = Chat(domain, saved=chat.conversation.save()) if is_resumed else chat
    assert (chat.say(YES)["act"], notices(chat)) == ("nomatch", ["offer_passed"])


def test_a_row_that_passes_in_a_list_cannot_be_picked(tmp_path, clock):
    chat = Chat(written(tmp_path))
    place = [row["name"] for row in chat.say(act("browse"))["rows"]].index("Tonight") + 1
    clock("2031-03-10 19:45")
    assert chat.say(act("pick", index=place)).get("values", {}).get("name") != "Tonight"


def test_a_booking_that_was_made_in_time_is_told_as_made(tmp_path, clock):
    agent = agent_for(written(tmp_path))
    state, _ = agent.turn(agent.turn(agent.start(), [inform("name", "Tonight", button=True)])[0], [YES])
    clock("2031-03-10 19:31")
    assert agent.settle(state, "done")[1].acts[-1].values["name"] == "Tonight"


@pytest.fixture
def diner(tmp_path):
    table, details = "name,area\nLotus,North\n", {"day": DATE, "time": TIME}
    return Chat(written(tmp_path, table, {"name": {}, "area": {}}, details=details))


TODAY, EARLY, LATE = inform("day", "2031-03-10"), inform("time", "9am"), inform("time", "7pm")


@pytest.mark.parametrize("turns", [[[TODAY], [EARLY]], [[EARLY], [TODAY]], [[EARLY, TODAY]]])
def test_a_time_that_has_passed_today_is_refused_in_any_order(diner, turns):
    for acts in turns:
        move = diner.say(*acts)
    assert (move["act"], notices(diner), len(diner.held)) == ("request", ["time_passed"], 1)
    assert "past 9am today" in diner.reply["text"]
    assert diner.say(TODAY, LATE)["act"] == "offer" and diner.say(YES)["act"] == "book"


@pytest.mark.parametrize(("now", "asked"), [("2031-03-10 19:05", "time"), ("2031-03-11 08:00", "day")])
def test_details_are_checked_again_at_the_yes(diner, clock, now, asked):
    assert diner.say(TODAY, LATE)["act"] == "offer"
    clock(now)
    move = diner.say(YES)
    assert (move["act"], move["slot"], len(notices(diner))) == ("request", asked, 1)


def test_a_row_s_time_is_not_booked_for_today_once_it_has_passed(tmp_path):
    table, order = "name,time\nYoga,09:00\nYoga,18:00\n", {"slot": "time", "first": "low"}
    chat = Chat(written(tmp_path, table, {"name": {}, "time": TIME}, details={"day": DATE}, order=order))
    assert chat.say(TODAY)["values"]["time"] == "09:00"
    assert (chat.say(YES)["values"]["time"], notices(chat)) == ("18:00", ["time_passed"])
    assert chat.say(YES)["act"] == "book"


def test_a_day_with_no_year_is_the_one_nearest_to_the_others(tmp_path):
    table = f"{GIGS}Gone,2 Mar,\nSoon,Sat 15 March,\nLast winter,20 Dec,\nSome day,tbc,\n"
    assert on_offer(written(tmp_path, table)) == {"Tonight", "Last", "Soon", "Some day"}
