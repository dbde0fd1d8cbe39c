import pytest
from rejoinder.kb.errors import InputError
from rejoinder.server.actions.responses import ActionMessage, Responses

DOMAIN = """\
responses:
  utter_hello:
  - {text: Hello from Slack, channel: slack}
  - {text: "Welcome back, {guest}", condition: [{type: slot, name: member, value: true}]}
  - {text: Never, condition: slots.member}
  - text: Hello
  - {text: Hello northerner, condition: [{type: slot, name: area, value: north}]}
  - {text: Hello program, channel: rest}
  utter_times:
  - image: https://shop.example/{area}.png
    custom: {tables: [2, "{area}"], open: true}
    buttons:
    - title: 19:30
      payload: /inform{"time":"19:30"}
    - {title: 010, payload: '/inform{{"area": "{area}"}}'}
    - {title: "Not {area}", payload: '/mine{"a": {"b": "{guest}"}}'}
"""


@pytest.fixture
def say(tmp_path):
    (path := tmp_path / "domain.yml").write_text(DOMAIN)
    return lambda message, channel="socket", **slots: Responses(path).utterance(message, slots, channel)


def test_the_variant_is_chosen_by_its_condition_and_channel(say):
    hello = {"response": "utter_hello", "text": None}
    assert say(hello, member=False).lines == ["Hello"]
    assert say(hello, member=True, guest="Ann").lines == ["Welcome back, Ann"]
    assert say(hello, area="North").lines == ["Hello northerner"]
    assert say(hello, "rest").lines == ["Hello program"]


def test_every_part_of_a_response_is_filled_in_and_keeps_its_spelling(say):
    said = say({"response": "utter_times", "buttons": [{"title": "More"}], "guest": 'A "B"'}, area="Quay")
    assert said.buttons == [
        ("19:30", '/inform{"time":"19:30"}'),
        ("010", '/inform{"area": "Quay"}'),
        ("Not Quay", r'/mine{"a": {"b": "A \"B\""}}'),
        ("More", "/"),
    ]
    assert said.attachments == [
        {"image": "https://shop.example/Quay.png", "custom": {"tables": [2, "Quay"], "open": True}}
    ]


def test_elements_become_text_buttons_and_images(say):
    buttons = [{"title": "Take it", "payload": "/affirm"}, {"title": "Map", "url": "https://shop.example/m"}]
    card = {"title": "Lotus", "subtitle": "Thai", "image_url": "https://shop.example/l", "buttons": buttons}
    assert say({"text": "We have", "elements": [card, {"title": "Roma"}]}) == ActionMessage(
        ["We have", "Lotus: Thai", "Map: https://shop.example/m", "Roma"],
        [("Take it", "/affirm")],
        [{"image": "https://shop.example/l"}],
    )


def test_a_message_of_any_shape_is_shown(say):
    assert say({"text": 0, "buttons": "Yes", "quick_replies": [7], "elements": 1.5}) == ActionMessage(
        ["0", "1.5"], [("Yes", "/"), ("7", "/")]
    )


@pytest.mark.parametrize("text", ["responses: " + "[" * 3000, "intents: []", "responses: {a: [5]}"])
def test_a_file_without_responses_is_refused(tmp_path, text):
    (path := tmp_path / "domain.yml").write_text(text)
    with pytest.raises(InputError, match=r"domain\.yml"):
        Responses(path)
