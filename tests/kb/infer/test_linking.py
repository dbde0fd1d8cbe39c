import pytest
from rejoinder.cli import main
from rejoinder.kb.domain import load_domain
from rejoinder.kb.infer.scaffold import init_linked

JOURNEYS = """name,From,To,date,stars,wifi
Lark,Leeds,York,2099-06-01,3,yes
Swift,York,Bath,2099-06-02,4,no
Tern,Bath,Leeds,2099-06-03,5,yes"""
TABLES = {
    "coaches": JOURNEYS,
    "returns": JOURNEYS,
    "hotels": "hotel,town,stars,wifi\nCrown,York,3,yes\nSwan,Bath,4,no\nBell,Leeds,5,no",
    "shows": "title,city,date\nHamlet,York,2099-06-01\nCats,Bath,2099-06-02",
    "cars": "model,colour\nPolo,red\nClio,blue",
}


def files(folder, names):
    for name in names:
        (folder / f"{name}.csv").write_text(TABLES[name])
    return [folder / f"{name}.csv" for name in names]


@pytest.mark.parametrize(
    ("names", "links"),
    [
        (["coaches", "hotels"], {"hotels.town = coaches.To"}),
        (["hotels", "coaches"], {"coaches.To = hotels.town"}),
        (["coaches", "shows"], {"shows.city = coaches.To", "shows.date = coaches.date"}),
        (["hotels", "cars"], set()),
    ],
)
def test_columns_with_the_same_places_or_days_are_linked(tmp_path, names, links):
    tasks, notes = init_linked(tmp_path / "trip", files(tmp_path, names))
    spec = load_domain(tmp_path / "trip").spec
    assert [task.name for task in spec.tasks] == names and set(spec.links) == links
    assert all(any(link in note for note in notes) for link in links or ["nothing is linked"])
    required = [name for task in tasks for name, slot in task.slots.items() if slot.required]
    assert required == ["From"] * ("coaches" in names)


def test_a_second_journey_starts_where_the_first_ends_and_no_earlier(tmp_path):
    init_linked(tmp_path / "trip", files(tmp_path, ["coaches", "returns"]))
    assert load_domain(tmp_path / "trip").spec.links == (
        "returns.From = coaches.To",
        "returns.date >= coaches.date",
    )


def test_four_tables_load_with_one_place_between_them(tmp_path):
    tables = [f"--table={path}" for path in files(tmp_path, ["coaches", "hotels", "shows", "cars"])]
    assert main(["init", str(tmp_path / "trip"), *tables]) == 0
    assert load_domain(tmp_path / "trip").owners["To"] == [0, 1, 2]
    assert (tmp_path / "trip/domain.yaml").read_text().count("# optional: true") == 4


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        (["coaches", "hotels"], ["--kind=stays"], "takes one table"),
        (["coaches", "hotels"], ["--kind=find"], "takes one table"),
        (["coaches", "hotels"], ["--sheet=a"], "goes with one table"),
        (["hotels", "hotels"], [], "two tables are called"),
        (list(TABLES), [], "from 2 to 4"),
    ],
)
def test_what_cannot_be_linked_is_refused(tmp_path, capsys, names, options, cause):
    tables = [f"--table={path}" for path in files(tmp_path, names)]
    assert main(["init", str(tmp_path / "trip"), *tables, *options]) != 0
    assert cause in capsys.readouterr().err and not (tmp_path / "trip").exists()
