from types import SimpleNamespace

import pytest
from rejoinder.kb.privacy.masking import Mask
from rejoinder.store.privacy import mask_for


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("I'm at 14 Larch Road, LS6 2AB, is it far?", "I'm at [address], [postcode], is it far?"),
        ("send it to flat 3, 221b upper mill st please", "send it to [address] please"),
        ("pick us up from 7 orchard close at 8", "pick us up from [address] at 8"),
        ("near 1600 N. 5th Avenue Apt 4, Springfield, IL 62704", "near [address]"),
        ("12 rue de la Paix or Lindenstraße 4, 10969 Berlin", "[address] or [address]"),
        ("we live at Rose Cottage, Hawes and want Thai", "we live at [address] and want Thai"),
        ("PO Box 44, or m1 1ae, or K1A 0B1", "[address], or [postcode], or [postcode]"),
        ("my zip code is 02134", "my zip code is [postcode]"),
        ("I'm here: 53.80076, -1.54908", "I'm here: [private]"),
        ("born 3 May 1984, passport no. X1234567", "born [private], passport no. [private]"),
        ("refund GB33 BUKB 2020 1555 5555 55", "refund [private]"),
        ("Hi, I'm Ngozi Adeyemi and I want a table", "Hi, I'm [name] and I want a table"),
        ("it's for Sarah Quill and mr okafor", "it's for [name] and [name]"),
        ("my wife Thandi is coming, tell john smith", "my wife [name] is coming, tell [name]"),
        ("a table for 2 near Station Road at 7pm", None),
        ("a 2 bed terrace, a 10 minute walk, or a 4 wheel drive", None),
        ("4 people at 7 close to the park, under 25000", None),
        ("I'm hungry, this is great, and I will miss dinner in May", None),
        ("an A4 2nd hand, or an i7 8gb", None),
    ],
)
def test_details_given_in_passing_are_masked(text, masked):
    assert Mask()(text) == (masked or text)


def test_the_tables_own_names_stay_unless_no_row_has_them():
    def wish(name, reply):
        heard = [{"act": "inform", "slot": "director", "value": name}]
        return SimpleNamespace(said=name, heard=heard, reply={"acts": [reply]})

    offer = {"act": "offer", "values": {"title": "Anna Rising", "director": "Jane Okoro"}}
    none = {"act": "nomatch", "constraints": [{"slot": "director", "value": "Tom Vale"}]}
    mask = mask_for([wish("Jane Okoro", offer), wish("Tom Vale", none)], {})
    assert mask("Anna Rising by Jane Okoro, for Tom Vale") == "Anna Rising by Jane Okoro, for [name]"
