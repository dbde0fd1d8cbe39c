import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from helpers import make_domain
from rejoinder.agent import Agent
from rejoinder.agent import acts as a
from rejoinder.agent.core.records import REQUEST, SLOT_MOVES
from rejoinder.kb.constraints import Constraint
from rejoinder.nlu.language import English
from rejoinder.policies.rule import RulePolicy
from tables import brief

OFFER = a.Offer({"name": "Lotus", "price": "$20", "year": "2015", "people": 2}, 3, "key")
LIST = a.Results(({}, {}, {}), 9)


def asked(slot):
    return a.Request(slot, {})


def heard(language, text, move=None):
    return "; ".join(map(brief, a.user_acts(language.parse(text, [move] if move else []))))


@pytest.mark.parametrize(
    ("text", "move", "expected"),
    [
        ("Thai food in the old town for two", None, "cuisine = Thai; area = Old Town; people = 2"),
        ("an italain place by the harbor", None, "cuisine = Italian; area = Harbour"),
        ("Greek please", asked("area"), "cuisine = Greek"),
        ("4", asked("people"), "people = 4"),
        ("4", asked("rating"), "rating >= 4"),
        ("30", asked("price"), "price <= 30"),
        ("exactly 30", asked("price"), "price = 30"),
        ("7", asked("time"), "time = 19:00"),
        ("ten to five", asked("time"), "time = 16:50"),
        ("after 5", asked("time"), "time > 17:00"),
        ("2 adults and 1 child", asked("people"), "people = 3"),
        ("me plus 3", asked("people"), "people = 4"),
        ("2 plus a baby", asked("people"), "people = 3"),
        ("2 plus 2 kids", asked("people"), "people = 4"),
        ("$20 plus tip", None, "price <= 20"),
        ("rated 4 plus", None, "rating >= 4"),
        ("my son is 12", asked("people"), ""),
        ("the football starts at 3", asked("time"), "smalltalk offtopic"),
        ("my wife prefers 8pm", asked("time"), "time = 20:00"),
        ("by 7:30", asked("time"), "time = 19:30"),
        ("oh go on then", OFFER, "affirm"),
        ("go on then?", OFFER, "unsure"),
        ("vegetarian food for two", None, "cuisine = vegetarian; people = 2"),
        ("gluten free Thai", None, "features all gluten free; cuisine = Thai"),
        ("sorry, 40", a.ReqMore((Constraint("people", 4),)), "people = 40"),
        ("is it any good?", OFFER, "request rating"),
        ("me and two friends", asked("people"), "people = 3"),
        ("15-20", asked("price"), "price >= 15; price <= 20"),
        ("4+ stars", None, "rating >= 4"),
        ("my budget is $25", None, "price <= 25"),
        ("I don't need parking", None, "dontcare parking"),
        ("half past eight", asked("time"), "time = 20:30"),
        ("under $30 with at least 4 stars", None, "price < 30; rating >= 4"),
        ("between 10 and 20 dollars", None, "price >= 10; price <= 20"),
        ("under €30", None, "unsearchable €30"),
        ("no, make it three", a.Confirm("people", 2, "="), "deny; people = 3"),
        ("a table for two in the evening", None, "people = 2; time = “in the evening”"),
        ("anything but Thai", None, "cuisine != Thai"),
        ("not thai or indian", None, "cuisine != Thai,Indian"),
        ("Thai or Indian", asked("cuisine"), "cuisine = Thai,Indian"),
        ("Greek instead of Thai", OFFER, "cuisine = Greek"),
        ("don't mind", asked("area"), "dontcare area"),
        ("the price doesn't matter", asked("area"), "dontcare price"),
        ("yes", asked("parking"), "parking = yes"),
        ("with wifi and outdoor seating", None, "features all wifi,outdoor seating"),
        ("somewhere cheap", None, "prefer price low"),
        ("something cheaper", OFFER, "price < $20"),
        ("that's too expensive", OFFER, "price < $20"),
        ("what else is there?", OFFER, "alternatives"),
        ("what cuisines do you have?", asked("area"), "options cuisine"),
        ("show me a few", OFFER, "browse"),
        ("the second one", LIST, "pick 2"),
        ("the last one please", LIST, "pick 3"),
        ("which is cheaper?", LIST, "compare price low"),
        ("what's the address and phone number?", OFFER, "request address; request phone"),
        ("does it have wifi?", OFFER, "request features wifi"),
        ("how much is it?", OFFER, "request price"),
        ("Ethiopian food", None, "cuisine = Ethiopian"),
        ("a place that serves Martian food", None, "cuisine = Martian"),
        ("something called The Forum", None, "name = Forum"),
        ("Indonesian", asked("cuisine"), "cuisine = Indonesian"),
        ("I'd like an Austrian restaurant", None, "cuisine = Austrian"),
        ("can I talk to a person?", asked("area"), "human"),
    ],
)
def test_what_people_type_about_restaurants(english, text, move, expected):
    assert heard(english("restaurants"), text, move) == expected


@pytest.mark.parametrize(
    ("table", "text", "move", "expected"),
    [
        (
            "cars",
            "automatic Honda under 6 lakh",
            None,
            "transmission = Automatic; name contains Honda; asking_price < 600000",
        ),
        ("cars", "less than 50k km", None, "km_driven < 50000"),
        ("cars", "2018 or newer", None, "year >= 2018"),
        ("cars", "something newer", OFFER, "year > 2015"),
        ("cars", "which is newer?", LIST, "compare year high"),
        ("cars", "no more than 5 years old", None, f"year >= {datetime.now(UTC).year - 5}"),
        ("cars", "good mileage", None, "prefer mileage high"),
        ("cars", "a diesel Octavia", None, "fuel = Diesel; name contains Octavia"),
        ("flights", "to Oslo or Dublin", None, "destination = Oslo,Dublin"),
        ("flights", "the last flight to Oslo", None, "destination = Oslo; prefer departure_time high"),
        ("flights", "to Oslo after 9", None, "destination = Oslo; departure_time > 09:00"),
        ("cars", "any SUV?", None, "unsearchable SUV"),
        ("cars", "Orange", None, "ambiguous colour,town"),
        ("cars", "Orange", asked("town"), "town = Orange"),
        ("cars", "low mileage", None, "ambiguous km_driven,mileage"),
        ("cars", "my name is Ada Osei", asked("customer_name"), "customer_name = Ada Osei"),
        ("cars", "Mary Jane O'Brien", asked("customer_name"), "customer_name = Mary Jane O'Brien"),
        ("cars", "jane doe", asked("customer_name"), "customer_name = jane doe"),
        ("cars", "lovely weather", asked("customer_name"), ""),
        ("cars", "asdfgh", asked("customer_name"), ""),
        ("cars", "Zbigniew Wojciechowski", asked("customer_name"), "customer_name = Zbigniew Wojciechowski"),
        ("flights", "from Oslo to Nice", None, "origin = Oslo; destination = Nice"),
        ("flights", "to Oslo from Nice", None, "destination = Oslo; origin = Nice"),
        ("flights", "Dublin", None, "ambiguous destination,origin"),
        ("flights", "Dublin", asked("origin"), "origin = Dublin"),
        ("flights", "a direct flight on 3 March 2040", None, "stops = 0; date = 2040-03-03"),
        ("flights", "leaving between 7 and 9pm", None, "departure_time >= 19:00; departure_time <= 21:00"),
        ("movies", "a funny film on Fri", None, "genre = comedy; day = Friday"),
    ],
)
def test_what_people_type_about_other_tables(english, table, text, move, expected):
    assert heard(english(table), text, move) == expected


@pytest.mark.parametrize(
    ("text", "move", "expected"),
    [
        ("tandoor", None, "name = Tandoor"),
        ("Nonna", OFFER, "name = Nonna"),
        ("pizza", None, "cuisine = Italian"),
        ("price <= 25, lowest price", None, "prefer price low; price <= 25"),
        ("food = Thai or Indian", None, "cuisine = Thai,Indian"),
        ("quay", asked("area"), "area = Old South Quay"),
        ("any area", None, "dontcare area"),
        ("any", asked("area"), "dontcare area"),
        ("phone?", OFFER, "request phone"),
        ("2", LIST, "pick 2"),
        ("another", OFFER, "alternatives"),
        ("no, people = 3", OFFER, "deny; people = 3"),
        ("yes, people = 2", OFFER, "affirm; people = 2"),
        ("thai, people = 2, list", None, "cuisine = Thai; browse; people = 2"),
        ("restart", OFFER, "restart"),
    ],
)
def test_terse_commands_work_even_without_an_encoder(bistro, text, move, expected):
    assert heard(English(bistro), text, move) == expected


NO_BOOKING = """\
yes?|yes, I think|maybe|I guess so|probably yes|not yes|I didn't say yes|yes but not yet
yes if it's quiet|yes, is it far?|yes, what's the phone number?|did I say yes?|should I book it?
can I book it later?|don't book it|yeah no|ok wait|yes unless it rains|yes and no
sure, after I ask my wife|is that a yes|would yes book it|I'd say yes but it's too far|yes lol jk
book it? no|yesterday|ok so what else is there|yes, cancel|yes... actually hold on|I can't say yes
hardly a yes|yes in your dreams, forget it|if I say yes, can I cancel"""


@pytest.mark.parametrize("text", NO_BOOKING.replace("\n", "|").split("|"))
def test_a_hedged_negated_or_asking_yes_never_books(english, bistro, text):
    for language in (english("bistro"), English(bistro)):
        assert "affirm" not in heard(language, text, OFFER)


@pytest.mark.parametrize(
    "text",
    "yes|Yes please!|ok|sure, why not|sounds good|book it|go ahead|could you book it?|y".split("|"),
)
def test_a_plain_yes_books(english, text):
    assert heard(english("bistro"), text, OFFER).startswith("affirm")


@pytest.mark.parametrize("table", ["odd_names", "restaurants"])
def test_small_talk_changes_no_slot_even_if_a_row_has_its_name(english, table):
    talk = "hello|thanks|help|good morning|okay|tell me a joke|asdfgh qwrty|"
    talk += "who won the match?|🙂|ㅎㅎㅎ"
    language = english(table)
    for move in (None, *map(asked, language.domain.searchable[1:3]), OFFER):
        for text in talk.split("|"):
            assert not any(
                isinstance(act, a.Inform) for act in language.parse(text, [move] if move else [])
            ), (text, move)
    assert heard(english("odd_names"), "the film called Up") == "title = Up"


@pytest.mark.parametrize("table", ["cars", "restaurants"])
def test_cancel_is_heard_at_any_question(english, table):
    language = english(table)
    for move in (None, OFFER, LIST, a.ReqMore(), *map(asked, language.domain.tracked)):
        assert heard(language, "cancel", move) == "cancel", move


@pytest.mark.parametrize(
    "text", ["don't cancel it", "call me", "I don't want to start over", "no need to cancel"]
)
def test_a_search_is_dropped_only_when_the_user_says_so(english, text):
    assert not {"cancel", "restart"} & set(heard(english("restaurants"), text, OFFER).split("; "))


def test_tomorrow_is_counted_in_the_domains_time_zone(tmp_path, model):
    days = []
    for zone in ("Pacific/Kiritimati", "Etc/GMT+10"):  # 14 hours ahead of UTC, and 10 behind
        domain = make_domain(
            tmp_path,
            "name,kind\na,x\nb,y\n",
            {"name": {}, "kind": {}},
            {"timezone": zone},
            details={"date": {"type": "date"}},
        )
        days.append(
            datetime.fromisoformat(English(domain, model).parse("tomorrow", [asked("date")])[0].value)
        )
    assert days[0] - days[1] == timedelta(1)
    assert 0 <= (days[1].date() - datetime.now(UTC).date()).days <= 1


def test_a_price_level_is_no_part_of_an_unlisted_cuisine_and_a_day_is_no_area(tmp_path, model):
    table = (
        "name,food,area,price range\na,Thai,north,cheap\nb,Indian,south,expensive\nc,Thai,south,moderate\n"
    )
    language = English(
        make_domain(tmp_path, table, {name: {} for name in table.partition("\n")[0].split(",")}), model
    )
    assert heard(language, "any expensive Cuban food?") == "price range = expensive; food = Cuban"
    assert heard(language, "moderately priced, on Monday") == "price range = moderate; unsearchable Monday"


def test_a_column_in_an_unknown_unit_is_not_taken_for_what_its_name_usually_measures(tmp_path, model):
    slots = {"name": {}, "mileage": {"type": "number", "unit": "km/kWh"}}
    language = English(make_domain(tmp_path, "name,mileage\nx,6\ny,8\n", slots), model)
    assert heard(language, "a mileage over 7") == "mileage > 7"
    assert language.profiles["mileage"].topic.name != "odometer"


def test_a_users_own_number_must_be_within_a_columns_limit(tmp_path, model):
    slots = {"name": {}, "max length": {"type": "number"}, "min age": {"type": "number"}}
    language = English(make_domain(tmp_path, "name,max length,min age\nx,40,8\ny,57,12\n", slots), model)
    assert heard(language, "57", asked("max length")) == "max length >= 57"
    assert heard(language, "10", asked("min age")) == "min age <= 10"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a ladies cut", "service = Women's cut"),
        ("a quick cut", "service contains cut"),
        ("a haircut", "service contains cut"),
    ],
)
def test_one_of_several_like_values_is_taken_only_if_a_word_tells_it_apart(tmp_path, model, text, expected):
    table = "service,staff\nWomen's cut,Al\nMen's cut,Bo\nKids cut,Al\nBlow dry,Bo\n"
    assert heard(English(make_domain(tmp_path, table, {"service": {}, "staff": {}}), model), text) == expected


def test_a_decade_is_found_in_a_column_of_text(tmp_path, model):
    table = "name,era\nx,1940s\ny,Victorian\nz,1980s\n"
    language = English(make_domain(tmp_path, table, {"name": {}, "era": {}}), model)
    assert heard(language, "the forties", asked("era")) == "era = 1940s"


def test_a_sure_value_is_not_asked_for_again(english):
    language = english("restaurants")
    agent = Agent(language.domain, RulePolicy(), language)
    _, reply = agent.turn(agent.start(), "Thai food")
    typed, sent = (one.decision.mask for one in (reply, agent.turn(agent.start(), reply.heard)[1]))
    asking = SLOT_MOVES * language.domain.number("cuisine") + REQUEST
    assert not typed[asking] and sent[asking]  # a program's acts may have been misheard


def test_punctuation_tells_values_apart(tmp_path, model):
    language = English(
        make_domain(tmp_path, "name,grade\nx,A+\ny,A\nz,$$\n", {"name": {}, "grade": {}}), model
    )
    assert [heard(language, text, asked("grade")) for text in ("a+", "A", "$$")] == [
        "grade = A+",
        "grade = A",
        "grade = $$",
    ]


@pytest.mark.parametrize("table", ["restaurants", "cars", "flights"])
def test_any_text_gets_a_reply(english, table):
    language, draw = english(table), random.Random(0)
    agent = Agent(language.domain, RulePolicy(), language)
    pieces = [
        *(
            "yes no not under over between and or to from at for the 0 7 13 99 "
            "2040 1e9 3/4 31/2 25:61 1,2 .5 -3 $ € k lakh"
        ).split(),
        *"pm am March 30th Friday next last week 90s cheaper newest which what ? = < >= , ' n't".split(),
        *("contains", "{x}", "second", "list"),
        *("", "\x00", "\x1b[2J", "🙂", "مرحبا", "٣", "²", "İ", "ß", "\u202e", "9" * 400, "a@b.co", "\ud7ff"),
        *language.domain.names,
        *(value for profile in language.profiles.values() for value in profile.values[:2]),
    ]
    state = agent.start()
    for _ in range(500):
        text = draw.choice(("", " ", " ", " ")).join(draw.choices(pieces, k=draw.choice((1, 2, 3, 5, 9))))[
            :2000
        ]
        state, reply = agent.turn(state, text)
        if reply.booking:
            state, reply = agent.settle(state, "done")
        assert reply.text and "None" not in reply.text and not re.search(r"\{\w\w+\}", reply.text), text


def test_a_number_is_not_linked_to_another_by_meaning(tmp_path, model):
    table = "name,model\nx,Series 300\ny,Series 500\nz,Tourer\n"
    language = English(make_domain(tmp_path, table, {"name": {}, "model": {}}), model)
    assert heard(language, "the 700 series", asked("model")) == "model = 700 series"


def test_a_make_at_the_start_of_names_is_found(english):
    assert heard(english("cars"), "a BMW") == "name contains BMW"


def test_a_question_finds_a_member_of_a_list_by_one_of_its_words(tmp_path, model):
    table = 'name,extras\nLotus,"Free Parking, Home Delivery"\nNonna,Live Music\n'
    language = English(make_domain(tmp_path, table, {"name": {}, "extras": {"type": "list"}}), model)
    (question,) = language.parse("does it have parking?", [a.Offer({"name": "Lotus"}, 1, "key")])
    assert question.slot == "extras" and "parking" in question.value.lower()
