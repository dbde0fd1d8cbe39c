from datetime import datetime

import pytest
from calendars import rooms, salon
from helpers import NO, YES, act, agent_for, inform, make_domain
from rejoinder.agent import Agent, Conversation, MemoryStore
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.spec.schema import clock_at
from rejoinder.nlu.language import English
from rejoinder.policies.rule import RulePolicy

WHO = [inform("name", "Jo Vance"), inform("phone", "020 7946 0321")]
HASTY = dict.fromkeys(["ask_above", "reqmore_above", "confirm_above", "ask_first_above"], 99)
THURSDAY, FRIDAY = "2027-01-07", "2027-01-08"


@pytest.fixture(autouse=True)
def monday_afternoon():
    with clock_at(datetime(2027, 1, 4, 15)):
        yield


class Customer:
    def __init__(self, store):
        self.talk = Conversation(store.agent, store=store)

    def say(self, *acts):
        self.reply = self.talk.send(list(acts)).to_json()
        self.told = {notice["kind"]: notice for notice in self.reply.get("notices", [])}
        return self.reply["acts"][-1]

    def book(self, *wishes):
        assert self.say(*wishes, *WHO)["act"] == "offer"
        self.values = self.say(YES)["values"]
        self.reference = act("reference", text=self.told["reference"]["reference"])
        return self


def store_of(domain):
    return MemoryStore(agent_for(domain))


def tint(time="10:00", day=THURSDAY):
    return inform("service", "Tint"), inform("day", day), inform("time", time)


def stay(first, last, people=2):
    return inform("check_in", first), inform("check_out", last), inform("people", people)


def test_a_taken_time_brings_the_nearest_and_nobody_is_asked_their_name_before(tmp_path):
    Customer(store := store_of(salon(tmp_path))).book(*tint("11:00"))
    nearest = (bob := Customer(store)).say(*tint("11:30"))["alternatives"]
    assert [(one["day"], one["time"]) for one in nearest[:2]] == [(THURSDAY, "09:30"), (THURSDAY, "12:30")]
    asked = bob.say(act("pick", index=2))
    assert (asked["slot"], asked["proposal"]["time"], asked["proposal"]["staff"]) == ("name", "12:30", "Ada")


def test_another_member_at_the_same_time_comes_first(tmp_path):
    Customer(store := store_of(salon(tmp_path))).book(*tint())
    wishes = inform("service", "Trim"), inform("staff", "Ada"), *tint()[1:]
    first = (bob := Customer(store)).say(*wishes, *WHO)["alternatives"][0]
    assert (first["staff"], first["time"]) == ("Bo", "10:00")
    assert bob.say(act("pick", index=1))["values"]["staff"] == "Bo"


def test_a_part_of_the_day_gets_its_free_times(tmp_path):
    afternoon = inform("time", "14:00", ">="), inform("time", "15:00", "<=")
    asked = Customer(store_of(salon(tmp_path))).say(*tint()[:2], *afternoon)
    assert [one["time"] for one in (asked["proposal"], *asked["free"])] == ["14:00", "14:30", "15:00"]


def test_whoever_asks_when_is_told(tmp_path):
    ann = Customer(store_of(salon(tmp_path)))
    assert ann.say(act("options", "day"))["free"][0] == {"day": "2027-01-05", "time": "09:00"}
    assert "Tuesday 5 January from 09:00" in ann.reply["text"]


@pytest.mark.parametrize(("day", "reason"), [("2027-01-11", "closed"), ("2028-06-01", "too_far_ahead")])
def test_a_day_that_is_not_for_sale_is_explained(tmp_path, day, reason):
    ann = Customer(store_of(salon(tmp_path)))
    assert ann.say(*tint(day=day))["alternatives"] and reason in ann.told


def test_two_services_are_not_taken_for_one(tmp_path):
    ann = Customer(store_of(salon(tmp_path)))
    ann.say(inform("service", ["Trim", "Tint"], "all"))
    assert "for Trim alone" in ann.reply["text"]
    assert Customer(store_of(salon(tmp_path))).say(inform("service", ["Trim", "Tint"]))["slot"] == "service"


def test_the_smallest_that_fits_is_offered_and_a_stay_has_a_total(tmp_path):
    store = store_of(rooms(tmp_path, nights=True, fits="size", units="count"))
    booked = [Customer(store).book(*stay("2027-02-12", "2027-02-15")).values for _ in range(4)]
    assert [(one["room"], one["total"]) for one in booked] == [
        ("Den", 120),
        ("Nook", 150),
        *[("Loft", 240)] * 2,
    ]
    assert Customer(store).say(*stay("2027-02-14", "2027-02-16"))["act"] == "nomatch"
    assert Customer(store).book(*stay("2027-02-15", "2027-02-16")).values["room"] == "Den"
    (many := Customer(store)).say(*stay("2027-07-01", "2027-07-02", 9))
    assert many.told["party_too_large"]["value"] == 4


def test_a_stay_cannot_end_before_it_starts_and_moves_as_a_whole(tmp_path):
    ann = Customer(store_of(rooms(tmp_path, nights=True, fits="size")))
    assert ann.say(*stay("2027-02-12", "2027-02-08"))["slot"] == "check_out" and "stay_too_short" in ann.told
    assert ann.say(inform("nights", 3), *WHO)["values"]["check_out"] == "2027-02-15"
    assert ann.say(inform("check_in", "2027-03-01"))["values"]["check_out"] == "2027-03-04"


def test_each_row_keeps_its_own_shortest_stay(tmp_path):
    store = store_of(rooms(tmp_path, nights=True, fits="size", min_nights="count"))
    ann = Customer(store)
    assert ann.say(inform("room", "Loft"), *stay("2027-02-12", "2027-02-13"))["slot"] == "check_out"
    assert ann.told["stay_too_short"]["value"][0] == 2
    assert Customer(store).say(*stay("2027-02-12", "2027-02-13", 4), *WHO)["act"] == "nomatch"
    assert Customer(store).book(*stay("2027-02-12", "2027-02-14", 4)).values["room"] == "Loft"
    assert Customer(store).book(*stay("2027-02-12", "2027-02-13")).values["nights"] == 1


def test_a_stay_that_moves_to_a_stretch_of_days_keeps_its_room_and_its_length(tmp_path):
    ann = Customer(store_of(rooms(tmp_path, nights=True, fits="size")))
    ann.book(inform("room", "Loft"), *stay("2027-02-12", "2027-02-15"))
    later = inform("check_in", "2027-02-20", ">="), inform("check_in", "2027-02-21", "<=")
    moved = ann.say(act("change"), *later)["values"]
    assert (moved["room"], moved["check_in"], moved["check_out"]) == ("Loft", "2027-02-20", "2027-02-23")


def test_an_extra_night_counts_from_the_booking_and_a_no_with_a_new_day_keeps_the_room(tmp_path):
    ann = Customer(store := store_of(rooms(tmp_path, nights=True, fits="size")))
    ann.book(inform("room", "Loft"), *stay("2027-02-12", "2027-02-14"))
    text = f"could we stay an extra night? {ann.reference['text']}"
    longer = (later := Customer(store)).talk.send(text).acts[-1].values
    assert (longer["room"], longer["check_out"], longer["total"]) == ("Loft", "2027-02-15", 240)
    assert later.say(NO, inform("check_out", "2027-02-16"))["values"]["room"] == "Loft"


def test_a_weekday_is_the_one_that_was_just_offered(tmp_path):
    ann = Customer(store_of(salon(tmp_path)))
    assert ann.say(*tint(day="2027-01-11"))["alternatives"][0]["day"] == "2027-01-12"
    assert ann.talk.send("ok tuesday then").heard[-1].value == "2027-01-12"
    assert ann.talk.send("make it tomorrow").heard[-1].value == "2027-01-05"


def test_a_part_of_the_day_is_said_back_by_its_name(tmp_path):
    ann = Customer(MemoryStore(Agent(domain := salon(tmp_path), RulePolicy(HASTY), English(domain))))
    assert "in the morning" in ann.talk.send("anything thursday morning?").text


def test_prices_are_told_before_anything_is_chosen(tmp_path):
    ann = Customer(store_of(salon(tmp_path)))
    ann.say(act("request", slot="price"))
    prices = {row["service"]: row["price"] for row in ann.told["cells"]["rows"]}
    assert prices == {"Trim": "20", "Tint": "60", "Wash": "15"}
    assert "Tint: £60" in ann.reply["text"] and "question_kept" not in ann.told
    ann.say(act("request", slot="minutes"), inform("staff", "Bo"))
    assert {row["service"] for row in ann.told["cells"]["rows"]} == {"Trim", "Wash"}


def test_a_booking_that_is_recalled_answers_questions(tmp_path):
    ann = Customer(store := store_of(salon(tmp_path))).book(*tint())
    (later := Customer(store)).say(ann.reference, act("request", slot="price"))
    assert later.told["cell"]["row"]["price"] == "60"
    later.say(act("request", slot="minutes"))
    assert "90" in later.reply["text"] and "Vance" not in str(later.reply)


def test_a_name_beside_a_change_is_who_is_asking_and_a_shift_counts_from_the_booking(tmp_path):
    domain = salon(tmp_path)
    ann = Customer(store := MemoryStore(Agent(domain, RulePolicy(HASTY), English(domain)))).book(*tint())
    wishes = act("change"), inform("name", "jo"), inform("day", "“a week later”")
    (later := Customer(store)).say(ann.reference, *wishes), later.say(YES)
    ann.say(act("recall"))
    assert (ann.told["recall"]["row"]["name"], ann.told["recall"]["row"]["day"]) == ("Jo Vance", "2027-01-14")


def test_a_time_that_goes_while_a_name_is_typed_is_said_to_have_gone(tmp_path):
    (ann := Customer(store := store_of(salon(tmp_path)))).say(*tint())
    Customer(store).book(*tint())
    assert ann.say(*WHO)["act"] == "nomatch" and "time_taken" in ann.told


def test_a_yes_to_a_time_that_has_just_gone_books_nothing(tmp_path):
    (ann := Customer(store := store_of(salon(tmp_path)))).say(*tint(), *WHO)
    Customer(store).book(*tint())
    assert ann.say(YES)["act"] == "nomatch" and "time_taken" in ann.told


def test_a_change_keeps_the_rest_and_may_overlap_the_old_time(tmp_path):
    ann = Customer(store := store_of(salon(tmp_path))).book(*tint())
    offer = ann.say(act("change"), inform("time", "10:30"))
    assert (offer["instead_of"]["time"], offer["values"]["time"], offer["values"]["day"]) == (
        "10:00",
        "10:30",
        THURSDAY,
    )
    assert Customer(store).say(*tint("09:00"))["act"] == "nomatch"
    assert ann.say(YES)["changes"] == ann.reference["text"]
    assert Customer(store).say(*tint("09:00"), *WHO)["act"] == "offer"
    ann.say(act("recall"))
    assert ann.told["recall"]["row"]["name"] == "Jo Vance"


def test_a_change_that_is_declined_or_cannot_be_had_leaves_the_booking(tmp_path):
    ann = Customer(store := store_of(salon(tmp_path))).book(*tint())
    assert ann.say(act("change"))["act"] == "reqmore" and "what_to_change" in ann.told
    ann.say(inform("day", FRIDAY))
    Customer(store).book(*tint(day=FRIDAY))
    assert ann.say(YES)["act"] == "nomatch"
    ann.say(NO)
    assert "booking_kept" in ann.told and Customer(store).say(*tint())["act"] == "nomatch"


def test_a_later_conversation_needs_the_reference_and_sees_no_contact_details(tmp_path):
    ann, said = Customer(store := store_of(salon(tmp_path))).book(*tint()), ""
    later = Customer(store)
    turns = [
        [act("change"), inform("day", FRIDAY)],
        [ann.reference],
        [YES],
        [act("recall")],
        [act("cancel")],
        [YES],
    ]
    moves = []
    for turn in turns:
        moves.append(later.say(*turn)["act"])
        said += str(later.reply) + str(later.talk.save())
    assert moves == ["request_reference", "offer", "book", "reqmore", "confirm_cancel", "reqmore"]
    assert "Vance" not in said and "7946" not in said
    assert later.say(NO)["act"] == "bye" and Customer(store).book(*tint(day=FRIDAY))


def test_wrong_references_are_limited_for_an_hour(tmp_path):
    ann = Customer(store := store_of(salon(tmp_path))).book(*tint())
    guesser = Customer(store)
    for letter in "ABCDE":
        guesser.say(act("restart"))
        guesser.say(act("reference", text=letter * 8))
    guesser.say(ann.reference)
    assert "too_many_guesses" in guesser.told and "recall" not in guesser.told
    with clock_at(datetime(2027, 1, 4, 16, 1)):
        guesser.say(ann.reference)
    assert "recall" in guesser.told


@pytest.mark.parametrize("wish", ["cancel", "change"])
def test_the_deadline_holds(tmp_path, wish):
    ann = Customer(store_of(salon(tmp_path, deadline="24 h"))).book(*tint())
    with clock_at(datetime(2027, 1, 6, 10, 0)):
        assert ann.say(act(wish), inform("time", "12:00"))["act"] in ("offer", "confirm_cancel")
    with clock_at(datetime(2027, 1, 6, 10, 1)):
        ann.say(YES)
    assert {"too_late", "contact"} <= ann.told.keys()


def test_a_customer_can_change_the_booking_that_sold_its_row_out(tmp_path):
    slots, details = (
        {"show": {}, "seats": {"type": "number"}},
        {"people": {"type": "number"}, "name": {}, "phone": {}},
    )
    store = store_of(
        make_domain(tmp_path, "show,seats\nGala,4\nLate,9\n", slots, stock="seats", details=details)
    )
    ann = Customer(store).book(inform("show", "Gala"), inform("people", 4))
    assert ann.say(act("change"), inform("people", 3))["values"] == {"show": "Gala", "people": 3}
    assert ann.say(YES)["act"] == "book" and Customer(store).book(inform("show", "Gala"), inform("people", 1))


def hotel_wishes():
    return (
        inform("destination", "Marrowgate"),
        inform("passengers", 2),
        inform("check_in", "2030-06-06"),
        inform("nights", 3),
    )


def test_an_optional_task_can_be_skipped_and_the_last_cannot():
    ann = Customer(MemoryStore(agent_for(load_domain("travel"), RulePolicy(HASTY))))
    offer = ann.say(act("skip", task="flight"), *hotel_wishes())
    values = offer["values"]
    assert (
        "airline" not in values and values["total"] == 3 * int(values["rate"][1:]) and "partial" not in offer
    )
    ann.say(act("skip", task="hotel"))
    assert "booked_together" in ann.told
    assert ann.say(YES)["act"] == "book" and ann.reply["acts"][-1]["key"].startswith("hotel:")


def test_a_check_in_follows_its_flight_and_one_part_of_a_trip_can_be_cancelled():
    ann = Customer(MemoryStore(agent_for(load_domain("travel"), RulePolicy(HASTY))))
    ann.say(*hotel_wishes(), inform("date", "2030-06-06"))
    ann.say(inform("date", "2030-06-07"))
    ann.say(YES)
    booked = ann.say(YES)
    assert (booked["act"], booked["values"]["check_in"]) == ("book", "2030-06-07")
    offer = ann.say(act("cancel"), act("switch", task="hotel"))
    assert (
        offer["values"]["flight_number"] == booked["values"]["flight_number"]
        and "hotel" not in offer["values"]
    )
    assert ann.say(YES)["changes"]


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [
        ({"length": "soon"}, "length is 'soon'"),
        ({"resource": "stuff"}, "resource is no column"),
        ({"own_hours": {"Cy": "Mo"}}, "own_hours has 'Cy'"),
        ({"hours": "Mo-Fr 09:00-17:00; PH off"}, "give the schedule a `country`"),
        ({"hours": "when we like"}, "in the schedule's hours"),
        ({"notice": "2"}, "notice is '2'"),
        ({"units": "2"}, "does not go with"),
        ({"starts": ["late"]}, "write times like"),
    ],
)
def test_a_schedule_that_cannot_be_used_names_the_cause(tmp_path, schedule, cause):
    with pytest.raises(InputError, match=cause):
        salon(tmp_path, **schedule)
