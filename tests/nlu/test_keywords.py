import pytest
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
        ("what is the phone?", OFFER, [a.Question("phone")]),
        ("🙂 \x00", None, []),
    ],
)
def test_typed_text(bistro, text, move, expected):
    acts = Keywords(bistro).parse(text, [move] if move else [])
    assert [replace(act, confidence=None) if isinstance(act, a.Inform) else act for act in acts] == expected
