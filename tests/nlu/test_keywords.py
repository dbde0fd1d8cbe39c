import pytest
from helpers import make_domain
from msgspec.structs import replace
from rejoinder.agent import acts as a
from rejoinder.nlu.keywords import Keywords

OFFER = a.Offer({}, 1, "key")


@pytest.mark.parametrize(
    ("text", "move", "expected"),
    [
        ("Thai food in the north, please", None, [a.Inform("cuisine", "Thai"), a.Inform("area", "North")]),
        ("pizza", None, [a.Inform("cuisine", "Italian")]),
        ("anything but thai", None, [a.Inform("cuisine", "Thai", "!=")]),
        ("price <= 25, lowest price", None, [a.Inform("price", "25", "<="), a.Prefer("price", "low")]),
        ("food = Thai or Indian", None, [a.Inform("cuisine", ("Thai", "Indian"))]),
        ("two", a.Request("people", {}), [a.Inform("people", "two")]),
        ("Ethiopian", a.Request("cuisine", {}), [a.Inform("cuisine", "Ethiopian")]),
        ("quay", a.Request("area", {}), [a.Inform("area", "quay", "contains")]),
        ("don't mind", a.Request("area", {}), [a.DontCare("area")]),
        ("2", a.Results((), 2), [a.Pick(2)]),
        ("Yes!", OFFER, [a.Affirm()]),
        ("yes?", OFFER, []),
        ("yes, but only if it is quiet", OFFER, []),
        ("no, people = 3", OFFER, [a.Deny(), a.Inform("people", "3")]),
        ("yes, thai under 10", OFFER, []),
        ("yes, north if it is quiet", OFFER, [a.Inform("area", "North")]),
        ("yes, people = 2", OFFER, [a.Affirm(), a.Inform("people", "2")]),
        ("not thai or indian", None, [a.Inform("cuisine", ("Thai", "Indian"), "!=")]),
        ("not north but south", None, [a.Inform("area", "North", "!="), a.Inform("area", "South")]),
        ("name = Fish, Chips & Co, list", None, [a.Inform("name", "Fish, Chips & Co"), a.Browse()]),
        ("price => 12", None, []),
        ("what is the phone?", OFFER, [a.Question("phone")]),
        ("🙂 \x00", None, []),
    ],
)
def test_typed_text(bistro, text, move, expected):
    acts = Keywords(bistro).parse(text, [move] if move else [])
    assert [replace(act, confidence=None) if isinstance(act, a.Inform) else act for act in acts] == expected


def test_punctuation_tells_values_apart_and_free_text_leaves_room_for_corrections(tmp_path):
    table = "name,grade\nx,A+\ny,A\nz,$$\n"
    language = Keywords(make_domain(tmp_path, table, {"name": {}, "grade": {}}, details={"guest": {}}))
    assert [language.parse(text, [])[0].value for text in ("a+", "a", "$$")] == ["A+", "A", "$$"]
    acts = language.parse("Smith, Jo, grade = A", [a.Request("guest", {})])
    assert [(act.slot, act.value) for act in acts] == [("guest", "Smith, Jo"), ("grade", "A")]
