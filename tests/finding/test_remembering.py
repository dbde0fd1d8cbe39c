import random

import pytest
from helpers import NO, YES, Chat, RandomPolicy, act, inform, make_domain
from rejoinder.agent import acts as a
from rejoinder.kb.errors import InputError
from rejoinder.nlu.language import English
from rejoinder.policies.finding.rules import AskingRule
from rejoinder.server.runs.buttons import Buttons
from tables import brief

LIST = act("browse")


def titles(move):
    assert move["act"] == "results"
    return [row["title"] for row in move["rows"]]


@pytest.fixture
def chat(films):
    return Chat(films, AskingRule())


@pytest.mark.parametrize(
    ("memories", "first"),
    [
        ([inform("year", 1997), inform("genre", "Thriller")], ["The Long Quay", "Night Ferry"]),
        ([inform("year", 1993), inform("genre", "Thriller")], ["Night Ferry", "The Long Quay"]),
        ([inform("released", 1996), inform("cast", "Raj Mehta")], ["The Long Quay", "Night Ferry"]),
        ([inform("director", "Haddad"), inform("year", 1990, "<")], ["Ten Lanterns"]),
        ([inform("genre", "Comedy"), inform("cast", "Novak")], ["Ten Lanterns"]),
        ([inform("cast", ["Kate Bell", "Raj Mehta"], "all")], ["Night Ferry"]),
        ([inform("director", "Ana Silva"), inform("genre", "Thriller", "!=")], ["Paper Moon Rising"]),
        ([inform("title", "Paper Moon Falling")], ["Paper Moon Rising"]),
        ([inform("director", "Nobody Listed")], ["Copper Town"]),
        ([inform("director", "Omar Haddad"), inform("genre", "Western"), inform("year", 2003)], ["Salt"]),
        (
            [inform("genre", "Drama"), inform("cast", "Eva Novak"), inform("director", "Omar Haddad")],
            ["Ten Lanterns"],
        ),
        ([act("prefer", "year", value="low"), inform("director", "John Carter")], ["Winter Orchard"]),
    ],
)
def test_hazy_partial_and_wrong_memories_find_the_row(chat, memories, first):
    assert titles(chat.say(*memories, LIST))[: len(first)] == first
    assert len(chat.reply["acts"][-1]["rows"]) == 5 and chat.reply["done"]


def test_none_of_these_rules_the_rows_out_until_all_have_been_seen(chat):
    first = titles(chat.say(inform("genre", "Drama"), LIST))
    second = titles(chat.say(NO, LIST))
    assert len(second) == 3 and not set(first) & set(second)
    again = chat.say(act("alternatives"))
    assert titles(again) == first and again["again"]


def test_the_questions_go_on_after_a_no_and_after_a_restart_of_the_process(films, chat):
    shown = titles(chat.say(LIST))
    resumed = Chat(films, AskingRule(), chat.conversation.save())
    assert resumed.say(NO)["act"] == "request" and not resumed.reply["done"]
    assert not set(shown) & set(titles(resumed.say(LIST)))


def test_a_pick_shows_the_row_answers_about_it_and_gives_up_no_memory(chat):
    shown = titles(chat.say(inform("genre", "Western"), LIST))
    assert chat.say(act("pick", index=3))["values"]["title"] == shown[2]
    chat.say(act("request", "year"))
    assert [one["act"] for one in chat.reply["acts"]] == ["inform", "offer"]
    assert shown[2] not in titles(chat.say(NO, LIST)) and chat.held == {("genre", "=", "Western")}
    assert chat.say(inform("title", "copper town"))["values"]["note"] is None
    assert chat.say(YES)["act"] == "bye"
    chat.say(inform("year", 2011))
    assert chat.held == {("year", "=", 2011)}


def test_a_second_answer_adds_to_the_first_and_not_knowing_takes_nothing_back(films):
    class AsksForTheDirector:
        def act(self, observations, masks):
            return [2 * films.number("director")]

    chat = Chat(films, AsksForTheDirector())
    chat.say(inform("director", "Mei"))
    chat.say(inform("director", "Silva"))
    assert titles(chat.say(act("dontknow", "director"), LIST))[0] == "Heron"


@pytest.mark.parametrize("seed", range(4))
def test_any_policy_lists_rows_within_nine_turns_and_never_books(films, seed):
    draw, chat, waited = random.Random(seed), Chat(films, RandomPolicy(seed)), 0
    acts = [YES, NO, act("pick", index=2), act("pick", index=9), act("request", "note"), act("alternatives")]
    acts += [
        act("dontknow", "genre"),
        act("request", "title"),
        inform("year", "long ago"),
        inform("cast", ""),
    ]
    acts += [inform("year", 1e30), inform("genre", ["Drama", "x"]), act("dontcare", "note"), act("thanks")]
    for _ in range(80):
        move = chat.say(*draw.sample(acts, draw.choice([0, 0, 1, 2])))
        waited = waited + 1 if move["act"] in ("request", "reqmore") else 0
        assert move["act"] in ("request", "reqmore", "results", "offer", "bye") and waited < 9
        assert move["act"] != "results" or len(set(titles(move))) == len(move["rows"]) > 0


def test_the_buttons_are_for_remembering(films, chat):
    buttons = Buttons(English(films))
    chat.say(inform("genre", "Drama"))
    assert buttons.after(chat.conversation.state)[-1]["acts"][0]["act"] == "dontknow"
    shown = titles(chat.say(LIST))
    assert [one["title"] for one in buttons.after(chat.conversation.state)][:6] == [*shown, "None of these"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"lookup": "soft"}, "go together"),
        ({"lookup": "soft", "ending": "ranking", "stock": "b"}, "no details"),
    ],
)
def test_a_find_task_has_nothing_to_book(tmp_path, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        make_domain(tmp_path, "a,b\nx,1\n", {"a": {}}, **settings)


def test_a_booking_bot_lists_the_nearest_rows_by_the_soft_lookup(bistro):
    nomatch = Chat(bistro).say(inform("name", "Kerala Palace", button=True))
    assert nomatch["alternatives"][0]["name"] == "Kerala House"


def heard(domain, text, asked=None):
    return "; ".join(map(brief, English(domain).parse(text, [a.Request(asked, {})] if asked else [])))


@pytest.mark.parametrize(
    ("text", "asked", "expected"),
    [
        ("from the late nineties", "year", "year >= 1996; year <= 1999"),
        ("mid-80s", "year", "year >= 1983; year <= 1986"),
        ("the early 2000s", "year", "year >= 2000; year <= 2003"),
        ("before the '70s", "year", "year < 1970"),
        ("the noughties", "released", "released >= 2000-01-01; released <= 2009-12-31"),
        ("1995ish", "released", "released = 1995"),
        ('it had "moon" in the title', None, "title = Paper Moon Rising"),
    ],
)
def test_hazy_times_and_titles_are_heard(films, text, asked, expected):
    assert heard(films, text, asked) == expected


def test_a_year_goes_to_the_date_unless_another_column_is_meant(tmp_path):
    slots = {"title": {}, "released": {"type": "date"}, "votes": {"type": "number"}}
    table = "title,released,votes\nSalt,2003-02-02,1995\nHeron,1995-01-01,7\n"
    domain = make_domain(tmp_path, table, slots, lookup="soft", ending="ranking")
    assert heard(domain, "it came out around 1995") == "released = 1995"
    assert heard(domain, "1995 votes") == heard(domain, "1995", "votes") == "votes = 1995"
    assert heard(domain, "hmm, can't recall", "votes") == "dontknow votes"
    assert heard(domain, "just show me", "votes") == "browse"
