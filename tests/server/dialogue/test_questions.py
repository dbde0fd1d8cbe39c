"""Side questions, from the owner's files to each interface. The tests share one run."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import BISTRO, BISTRO_SLOTS, act, inform, make_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.faq import Entry, writings_of
from rejoinder.nlu.models.encoder import Encoder
from rejoinder.nlu.qa.bm25 import Keywords
from rejoinder.nlu.qa.dual_encoder import Pooling, unit
from rejoinder.nlu.training.answer_training import fine_tune
from rejoinder.training import load, train
from serving import move, notices

CANCEL, LOTUS_DOGS, ROMA_DOGS = "Free until noon.", "Lotus loves dogs.", "Roma admits no animals."
FAQ = f"""\
question,answer,about
Can I cancel a booking?,{CANCEL},
What is the Supper Club?,A monthly tasting for {{subscribers}} <b>only</b>.,
What is the phone number?,Call the switchboard.,
Are dogs allowed?,{LOTUS_DOGS},Lotus
Are dogs allowed?,{ROMA_DOGS},roma
Is there wifi?,Ask the waiter for the code.,Roma
Is there wifi?,There is no signal at all.,Lotus
"""
FOUNDED = "The guide was founded in 1987 by Marta Oyelaran."
DOCUMENTS = {
    "history.txt": f"It began as a leaflet. {FOUNDED} Today it employs fourteen inspectors.",
    "rules/clothes.md": "# Clothing\nFootball shirts are **not** allowed.\n",
    "rules/Basil.md": "The head chef is Ravi Menon.",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run whose domain has since been deleted."""
    source = tmp_path_factory.mktemp("questions") / "bistro"
    top = {"questions": {"faq": "ours.csv", "documents": "pages"}}
    domain = make_domain(source, BISTRO, BISTRO_SLOTS, top, details={"people": {"type": "number"}})
    for name, text in {
        "ours.csv": FAQ,
        **{f"pages/{name}": text for name, text in DOCUMENTS.items()},
    }.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    train(domain, source.parent / "run", policy="rule", effort=0.02, acts_only=True)
    shutil.rmtree(source)
    return source.parent / "run"


@pytest.fixture(scope="module")
def run(folder):
    return load(folder)


def offered(run, name="Lotus"):
    chat = run.conversation()
    chat.send([inform("name", name, button=True), inform("people", 2, button=True), act("browse")])
    assert chat.send([act("pick", index=1)]).acts[-1].values["name"] == name
    return chat


def answers(reply):
    return [notice.value if notice.kind == "answer" else notice.kind for notice in reply.notices]


@pytest.mark.parametrize(
    ("row", "text", "expected"),
    [
        ("Lotus", "can I cancel?", [CANCEL]),
        ("Lotus", "If I have to cancel for 3 people, is that ok?", [CANCEL]),
        ("Lotus", "could my labrador come along?", [LOTUS_DOGS]),
        ("Roma", "We have a puppy. Is that allowed?", [ROMA_DOGS]),
        ("Lotus", "does Roma allow dogs?", [ROMA_DOGS]),
        ("Lotus", "does Siam Garden allow dogs?", ["no_answer"]),
        ("Nonna", "are dogs allowed?", ["no_answer"]),
        ("Lotus", "no, first, are pets allowed?", [LOTUS_DOGS]),
        ("Lotus", "yes, but can I bring my dog, and can I cancel?", [LOTUS_DOGS, CANCEL]),
        ("Lotus", "supper club", ["A monthly tasting for {subscribers} <b>only</b>."]),
        ("Roma", "do they have wifi?", ["Ask the waiter for the code."]),  # its list does not say
        ("Lotus", "is there a helipad?", ["no_answer"]),
        ("Lotus", "what is the capital of Peru?", ["smalltalk"]),
        ("Lotus", "who founded the guide?", [FOUNDED]),
        ("Lotus", "can I wear a football shirt?", ["Football shirts are not allowed."]),
        ("Basil", "who is the head chef?", ["The head chef is Ravi Menon."]),
        ("Lotus", "who is the head chef?", ["no_answer"]),
    ],
)
def test_it_says_what_the_owner_wrote_or_declines_and_the_offer_stands(run, row, text, expected):
    chat = offered(run, row)
    before, reply = chat.state, chat.send(text)
    assert answers(reply) == expected
    assert all(said in reply.text for said in expected if said not in ("no_answer", "smalltalk"))
    assert (reply.acts, chat.state.constraints) == (before.last_acts[-1:], before.constraints)
    assert chat.send("yes").to_json()["acts"][-1]["act"] == "book"


@pytest.mark.parametrize(
    ("text", "value"), [("what's the phone number?", "0101"), ("is there wifi?", "wifi, terrace")]
)
def test_a_column_answers_before_an_entry(run, text, value):
    reply = offered(run).send(text)
    assert (reply.acts[0].value, reply.notices) == (value, ())


@pytest.mark.parametrize(
    "text",
    ["cancel my booking", "could you cancel it?", "yes please", "what about Italian?",
     "can you book it for 4?",
     "is there anything cheaper?", "can I talk to a person?", "I want one with a terrace", "", "?", "asdf"],
)  # fmt: skip
def test_talk_about_the_task_is_heard_as_it_is_without_an_faq(run, text):
    context, language = offered(run).state.last_acts, run.agent.language
    alone = language.guard.checked(language._built_in.parse(text, context), text, context, True)
    assert language.parse(text, context) == alone


def test_one_message_can_hold_wishes_and_a_question(run):
    chat = run.conversation()
    assert answers(chat.send("Italian in the north, and can I cancel if need be?"))[0] == CANCEL
    assert {wish.value for wish in chat.state.constraints} == {"Italian", "North"}


def test_a_question_that_depends_on_the_row_waits_for_one_even_across_a_restart(run):
    chat = run.conversation()
    assert answers(chat.send("can I bring my dog?")) == ["depends_on_row"]
    chat = run.conversation(json.loads(json.dumps(chat.save())))
    reply = chat.send([inform("name", "Roma", button=True)])
    assert answers(reply) == [ROMA_DOGS] and "can I bring my dog?" in reply.text
    assert answers(chat.send([inform("people", 2)])) == []


def test_a_listed_row_can_be_pointed_at(run):
    chat = run.conversation()
    rows = chat.send([inform("name", ["Lotus", "Roma"], button=True), act("browse")]).acts[-1].rows
    expected = {"Lotus": LOTUS_DOGS, "Roma": ROMA_DOGS}[rows[1]["name"]]
    assert answers(chat.send("does the second one allow dogs?")) == [expected]


def test_a_documents_answer_has_its_span_and_source(run):
    reply = run.conversation().send("in which year was the guide founded?")
    assert (reply.notices[0].span, reply.notices[0].source) == ("1987", "history.txt")
    assert f"“{FOUNDED}” (from history.txt)" in reply.text


def test_the_faq_can_be_edited_in_the_run_and_training_does_not_undo_that(folder, tmp_path):
    edited = shutil.copytree(folder, tmp_path / "run")
    (edited / "faq.csv").write_text(FAQ + "Do you sell aprons?,At the till.,\n")
    assert answers(load(edited).conversation().send("can I buy an apron?")) == ["At the till."]
    with pytest.raises(InputError, match=r"faq\.csv has edits"):
        train(folder, edited)


def test_an_faq_that_came_after_training_asks_for_training(run_folder, folder, tmp_path):
    edited = shutil.copytree(run_folder, tmp_path / "run")
    shutil.copy(folder / "faq.csv", edited)
    with (edited / "domain.yaml").open("a") as file:
        file.write("questions: {faq: faq.csv}\n")
    with pytest.raises(InputError, match="train it again"):
        load(edited).conversation().send("can I cancel?")


def test_answering_needs_neither_torch_nor_the_hub(folder):
    code = (
        f"from rejoinder.training import load; chat = load({str(folder)!r}).conversation()\n"
        "import sys; print(chat.send('who founded the guide?').notices[0].span, *sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.startswith("Marta Oyelaran") and not {"torch", "huggingface_hub"} & set(printed.split())


def test_the_server_answers_on_the_socket_and_rest_and_others_go_on_meanwhile(serve, folder):
    server = serve("--no-rate-limit", run=folder)
    reader, other = server.user(), server.user()
    assert CANCEL in server.post("ann", "can I cancel?").json()[0]["text"]
    assert notices(reader.send(text="is there a helipad?")) == ["no_answer"]
    other.offered()
    reader.post(acts=[act("ask", text="who founded the guide? " * 80)] * 3)
    for people in (3, 4):
        assert move(other.say(inform("people", people, button=True))) == "offer"
    with pytest.raises(TimeoutError):
        reader.socket.recv(0)
    assert len(notices(reader.receive())) == 3


def test_fine_tuning_teaches_pairs_that_mean_nothing_to_the_encoder(model):
    questions, replies = "red green blue black white pink".split(), "oak ash elm fir yew pine".split()
    pooling = Pooling(Encoder(model.encoder), {})
    matrix = fine_tune([Entry(*pair) for pair in zip(questions, replies, strict=True)], [], pooling, 0)[
        "matrix"
    ]
    before, after = (
        (unit(pooling.texts(questions) @ m) @ unit(pooling.texts(replies) @ m).T).argmax(1).tolist()
        for m in (np.eye(len(matrix)), matrix)
    )
    assert before != after == list(range(6))


def test_a_rare_word_counts_for_more_than_a_common_one():
    scores = Keywords(["the red door", "the red roof", "the blue gate", "a wall"]).scores("red gates")
    assert scores[2] > scores[0] == scores[1] > scores[3] == 0


def test_each_entrys_own_question_finds_it_even_with_a_typo(run):
    for question, answer, about in writings_of(run.domain).entries:
        for text in (question, question.replace("cancel", "cancle").replace("allowed", "alowed")):
            assert run.agent.language.answer(text, [about]).value == answer
