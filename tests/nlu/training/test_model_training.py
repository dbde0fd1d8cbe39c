"""What an owner can add: examples, Rasa data, intents with replies, a parser, an encoder."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import BISTRO, BISTRO_SLOTS, make_domain
from rejoinder.agent import acts as a
from rejoinder.kb.errors import InputError
from rejoinder.kb.spec.schema import LanguageSpec
from rejoinder.nlu.models.pretrained import encoder_files, load_encoder
from rejoinder.nlu.parser.owner_examples import Sentence, read_labelled
from rejoinder.training import load, train
from tables import brief

RASA = """\
version: "3.1"
nlu:
- intent: order_voucher
  examples: |
    - send a [50](amount) dollar voucher to [Maria](friend)
    - I'd like a gift voucher of [20](amount) for [Tom](friend)
    - buy [Li]{"entity": "friend", "value": "Li Wei"} a [30](amount) dollar voucher
    - order a voucher worth [100](amount) for [Omar](friend)
    - can you mail [Ana](friend) a gift voucher
- intent: lost_property
  examples:
  - text: I left my umbrella there
  - text: did you find a wallet?
  - text: I lost my scarf last night
  - text: I think I forgot my jacket
- synonym: Indian
  examples: |
    - desi
- regex: code
  examples: |
    - \\d+
"""


def bistro_with(folder, rasa=None, **language):
    if rasa is not None:
        (folder / "nlu.yml").write_bytes(rasa if isinstance(rasa, bytes) else rasa.encode())
        language["data"] = ["nlu.yml"]
    return make_domain(folder, BISTRO, BISTRO_SLOTS, {"language": language})


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    examples = ['somewhere [uptown]{"entity": "area", "value": "North"}']
    examples += ['it should cost [a tenner]{"entity": "price", "value": "10"}']
    domain = bistro_with(folder, RASA, examples=examples, replies={"lost_property": "Ask at the bar."})
    train(domain, folder / "run", policy="rule", effort=0.1)
    (folder / "nlu.yml").unlink()
    return load(folder / "run")


def test_an_intent_comes_with_its_entities(taught):
    intent = taught.agent.parse("please send a 50 dollar voucher to Omar", [])[0]
    assert intent.name == "order_voucher"
    assert [(e.entity, e.value, e.start) for e in intent.entities] == [
        ("amount", "50", 14),
        ("friend", "Omar", 35),
    ]


def test_an_intent_with_a_reply_changes_no_slot_and_the_question_stands(taught):
    conversation = taught.conversation()
    before = conversation.send("thai food")
    reply = conversation.send("I left my hat at the Italian place")
    assert reply.text.startswith("Ask at the bar.")
    assert reply.acts[-1] == before.acts[-1]
    assert [wish.value for wish in conversation.state.constraints] == ["Thai"]


def test_an_owners_synonym_can_stand_for_a_number(taught):
    assert list(map(brief, taught.agent.parse("for a tenner", []))) == ["price = 10"]


def test_talk_about_the_table_has_no_intent_and_uses_the_owners_synonyms(taught):
    assert list(map(brief, taught.agent.parse("desi food uptown", []))) == [
        "cuisine = Indian",
        "area = North",
    ]
    assert taught.agent.parse("what is the capital of Peru?", []) == [a.SmallTalk("offtopic")]


def test_a_run_keeps_the_owners_data(taught):
    assert len(read_labelled(taught.domain).sentences) == 11


def test_rasa_files_as_windows_saves_them(tmp_path):
    clean = read_labelled(bistro_with(tmp_path, RASA))
    assert clean.sentences[2] == Sentence(
        "buy Li a 30 dollar voucher",
        (a.Entity("friend", "Li Wei", 4, 6), a.Entity("amount", "30", 9, 11)),
        "order_voucher",
    )
    assert clean.notes == ["Left out of nlu.yml: the regex 'code'."]
    assert read_labelled(bistro_with(tmp_path, RASA.replace("\n", "\r\n").encode("utf-8-sig"))) == clean


@pytest.mark.parametrize(
    ("rasa", "language", "cause"),
    [
        ("stories: []", {}, "no `nlu` list"),
        ("nlu: [{intent: a, examples: hello}]", {}, "does not start with '- '"),
        ("nlu: [{examples: '- hello'}]", {}, "is no intent"),
        ("nlu: [{intent: a, examples: '- [x]{entity}'}]", {}, "cannot read the entity"),
        ("nlu: [", {}, "mend the YAML"),
        ("nlu: []".encode("utf-16"), {}, "not UTF-8"),
        (None, {"examples": ["[Thai](cusine)"]}, "did you mean 'cuisine'"),
        (None, {"examples": ["Thai"]}, "marks no value"),
        (None, {"replies": {"hours": "9 to 5"}}, "is to no intent"),
        (None, {"data": ["gone.yml"]}, "does not exist"),
        (None, {"parser": "nowhere:Parser"}, "cannot import"),
        (None, {"encoder": "."}, "has no config.json"),
        (None, {"encoder": "no such/model/at all"}, "neither a folder nor a model"),
    ],
)
def test_bad_language_settings_stop_training_at_once(tmp_path, rasa, language, cause):
    with pytest.raises(InputError, match=cause):
        train(bistro_with(tmp_path, rasa, **language), tmp_path / "run")
    assert not (tmp_path / "run").exists()


class Json:
    def __init__(self, domain):
        self.first_slot = domain.names[0]

    def parse(self, text, context):
        return (
            json.loads(text)
            if text[0] == "["
            else [{"act": "request", "slot": context[-1].get("slot", self.first_slot)}]
        )


def test_the_owners_parser_is_used_and_its_acts_are_checked(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    domain = bistro_with(tmp_path, parser="test_model_training:Json")
    conversation = train(domain, tmp_path / "run", policy="rule", effort=0.02).conversation()
    assert not conversation.send('[{"act": "affirm"}]').done
    assert isinstance(conversation.send("anything").heard[0], a.Question)
    for bad in ('[{"act": "book"}]', '[{"act": "inform", "slot": "colour", "value": "red"}]'):
        with pytest.raises(InputError):
            conversation.send(bad)
    assert not (tmp_path / "run" / "language.safetensors").exists()


def test_an_encoder_loads_from_a_folder(tmp_path, model):
    for file in encoder_files(LanguageSpec().encoder, tmp_path):
        (tmp_path / "mine").mkdir(exist_ok=True)
        shutil.copyfile(file, tmp_path / "mine" / file.name)
    assert (load_encoder(encoder_files("mine", tmp_path))["words"] == model.encoder["words"]).all()
    (tmp_path / "mine" / "config.json").write_text('{"model_type": "t5"}')
    with pytest.raises(InputError, match="of type t5"):
        load_encoder(encoder_files("mine", tmp_path))
