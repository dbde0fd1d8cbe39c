import pytest
from calendars import rooms, salon
from rejoinder.nlu.language import English

HOURS = "Tue-Sat 9am-6pm"


@pytest.fixture(scope="module")
def language(tmp_path_factory):
    return English(salon(tmp_path_factory.mktemp("salon"), hours=HOURS))


@pytest.mark.parametrize("question", ["when do u shut tonight", "r u open sunday?", "what are your hours"])
def test_a_question_on_the_hours_gets_them_as_the_owner_wrote_them(language, question):
    found = language.answer(question, [])
    assert (found.kind, found.value) == ("opening_hours", (HOURS,))


@pytest.mark.parametrize(
    "question", ["is there parking?", "is the car park open all night", "can I bring a dog"]
)
def test_other_questions_do_not(language, question):
    assert language.answer(question, []).kind == "no_answer"


def test_the_season_of_a_stay_is_no_opening_hours(tmp_path):
    language = English(rooms(tmp_path, hours="Apr-Oct", nights=True))
    assert language.answer("what are your hours", []).kind == "no_answer"
