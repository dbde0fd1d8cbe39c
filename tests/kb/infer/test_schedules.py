import re

import pytest
from rejoinder.cli import main
from rejoinder.kb.errors import InputError
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.kb.spec.schema import Schedule, Slot, read_spec

SPA = 'Treatment,Duration,Price,Therapists\nFacial,45 min,£40,"Jo, Al"\nMassage,1h 30m,£70,Jo'
PUB = "Table No,Min covers,Max covers,Location,Dog friendly\n1,1,2,bar,yes\n2,2,4,garden,no"
YOGA = "Day,Time,Class,Teacher,Spaces,Price\nMonday,18:00,Flow,Asha,14,£12\nTuesday,7:30am,Hatha,Ben,10,£10"
CAMP = "Pitch type,Number of pitches,People,Per night,Season\nGrass,20,6,$22,Apr-Oct\nYurt,2,4,$85,all year"


@pytest.fixture
def init(tmp_path):
    def run(table, kind, **options):
        (tmp_path / "t.csv").write_text(table, "utf-8")
        task, notes = init_domain(tmp_path / "new", tmp_path / "t.csv", kind=kind, **options)
        assert read_spec(tmp_path / "new/domain.yaml").tasks == (task,)
        return task, "\n".join(notes)

    return run


def test_appointments_ask_for_the_service_and_keep_one_of_its_staff_busy(init, tmp_path):
    task, notes = init(SPA, "appointments", hours="Tue-Sat 9-6", timezone="Europe/London")
    assert task.schedule == Schedule(
        hours="Tue-Sat 9-6", every="15 min", length="Duration", resource="Therapists", price="Price"
    )
    assert task.slots == {
        "Treatment": Slot(care=1, required=True),
        "Duration": Slot(type="number", use="show", unit="min"),
        "Price": Slot(type="number", unit="£", care=0.01),
        "Therapists": Slot(type="list", label="therapist", care=0.4),
    }
    assert (task.noun, list(task.details)) == ("appointment", ["name", "phone"])
    assert notes == "The hours are read as 'Tu-Sa 09:00-18:00'."
    spec = read_spec(tmp_path / "new/domain.yaml")
    assert (spec.timezone, spec.currency) == ("Europe/London", "GBP")


def test_tables_take_their_sittings_from_the_options(init):
    task, _ = init(PUB, "tables", hours="closed Mondays", starts="8:30pm and 18:00", length="1h 30m")
    assert task.schedule == Schedule(
        hours="closed Mondays", starts=("18:00", "20:30"), length="90 min", fits="Max covers"
    )
    cares = {name: slot.care for name, slot in task.slots.items() if slot.use == "search"}
    assert cares == {"Table No": 0.05, "Min covers": 0.01, "Location": 0.3, "Dog friendly": 0.1}


def test_a_timetables_day_and_time_are_no_slots(init):
    task, _ = init(YOGA, "classes", length="1 hour")
    assert task.schedule == Schedule(hours="Day", starts="Time", length="1 h", places="Spaces", price="Price")
    assert list(task.slots) == ["Class", "Teacher", "Spaces", "Price"]
    assert (task.stock, task.takes, task.expires, task.order) == (None,) * 4


def test_stays_count_units_and_dollars_are_the_countrys_own(init, tmp_path):
    task, notes = init(CAMP, "stays", timezone="America/Toronto")
    assert task.schedule == Schedule(
        nights=True, hours="Season", units="Number of pitches", fits="People", price="Per night"
    )
    assert (task.noun, list(task.details), notes) == ("pitch", ["name", "email"], "")
    assert task.slots["Number of pitches"].use == "hidden" and "People" not in task.slots
    assert read_spec(tmp_path / "new/domain.yaml").currency == "CAD"


@pytest.mark.parametrize(
    ("kind", "table", "setting", "value", "note"),
    [
        ("appointments", "Name,Time\nFade,45 mins\nTrim,1 hour", "resource", "all", "No column names"),
        ("appointments", "Court,Surface\n1,clay\n2,grass", "resource", None, ""),
        ("appointments", "Tutor,Day\nAl,Mon\nAl,Tue\nJo,Wed", "resource", "Tutor", ""),
        ("appointments", "Service,Groomer\nBath,Kim\nClip,Any", "resource", "Groomer", "Mend 'Any'"),
        ("appointments", "Service,Hours\nBath,1.5\nClip,2", "length", "Hours", "taken as hours"),
        (
            "appointments",
            "Service,Day off\nCut,Mon\nDye,Tue",
            "hours",
            "Mon-Fri 9am-5pm",
            "not use 'Day off'",
        ),
        ("appointments", "Room,Hourly rate\nOak,£40\nElm,£15", "price", None, "No total"),
        ("appointments", "Service,Trade price,Price\nCut,£5,£20\nDye,£9,£50", "price", "Price", ""),
        ("classes", "Class,Start,End\nWheel,10:00,12:30\nGlaze,14:00,16:30", "length", "150 min", ""),
        ("classes", "Class,Day,Time\nSpin,Mon,6-7pm\nHIIT,Wed,7-8pm", "hours", ("Day", "Time"), ""),
        ("classes", "Class,Date\nWheel,08/03/2027\nGlaze,09/03/2027", "places", "10", "Mend '08/03/2027'"),
        ("appointments", "Service,Who does it\nCut,Al / Jo\nDye,Jo", "resource", "Who does it", ""),
        ("classes", "Ride,Max riders\nHack,4\nTrek,6", "places", "Max riders", ""),
        ("stays", "Cottage,Minimum stay\nMill,2\nBarn,3", "min_nights", "Minimum stay", ""),
        ("tables", "Table,Seats\nA,2-4\nB,4-6", "fits", None, "Set `fits`"),
        ("stays", "Cottage,Bedrooms,Price per week\nMill,2,£600\nBarn,3,£800", "units", None, "No total"),
        ("stays", "Room,Weekday rate,Weekend rate\nA,90,95\nB,70,80", "price", "Weekday rate", "could be"),
    ],
)
def test_columns_are_found_and_doubts_are_told(init, kind, table, setting, value, note):
    task, notes = init(table, kind)
    assert getattr(task.schedule, setting) == value and note in notes


def test_staff_are_shown_whatever_parts_their_names(init):
    task, notes = init("Service,Staff\nCheck,Anna Reid / Ben Cole\nScan,Anna Reid", "appointments")
    assert task.slots["Staff"] == Slot(type="list", separator="/", label="team member", care=0.4)
    assert "private" not in notes


def test_what_tells_rows_of_one_service_apart_is_required(init):
    task, _ = init("Package,Dog size\nGroom,small\nGroom,large\nBath,small", "appointments")
    assert task.slots["Dog size"].required


def test_details_do_not_clash_with_columns_and_rows_that_are_off_stay_off(init):
    task, _ = init("Name,Sleeps,Available\nRose,2,yes\nIvy,3,no", "stays")
    assert (list(task.details), task.bookable) == (["guest name", "email"], ("Available = yes | empty",))


def test_guesses_are_marked_and_told(init, tmp_path):
    _, notes = init(PUB, "tables")
    assert re.findall(r"Set `(\w+)`", notes) == ["hours", "length", "timezone"]
    assert re.findall(r"(\w+): .*A GUESS", (tmp_path / "new/domain.yaml").read_text()) == ["hours", "length"]


@pytest.mark.parametrize(("timezone", "country"), [("Europe/Dublin", "IE"), ("UTC", None), (None, None)])
def test_holidays_are_those_of_the_timezones_country(init, timezone, country):
    task, notes = init(SPA, "appointments", hours="9-5, closed public holidays", timezone=timezone)
    assert (task.schedule.country, "Set `country`" in notes) == (country, country is None)


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("tables", {"hours": "evenings"}, "cannot read the hours"),
        ("tables", {"starts": "6, 8"}, "cannot read the starts"),
        ("tables", {"length": "2"}, "cannot read the length"),
        ("tables", {"timezone": "Europe/Londn"}, "did you mean 'Europe/London'"),
        ("stays", {"length": "2 h"}, "by the night"),
        ("book", {"hours": "9-5"}, "need a schedule"),
    ],
)
def test_a_bad_option_writes_nothing(init, tmp_path, kind, options, cause):
    with pytest.raises(InputError, match=cause):
        init(PUB, kind, **options)
    assert not (tmp_path / "new").exists()


def test_the_command_prints_the_schedule(tmp_path, capsys):
    (table := tmp_path / "t.csv").write_text(PUB)
    assert main(["init", str(tmp_path / "new"), f"--table={table}", "--kind=tables", "--starts=6pm,8pm"]) == 0
    assert re.search(r"starts +18:00, 20:00\n.*fits +Max covers", capsys.readouterr().out, re.DOTALL)
