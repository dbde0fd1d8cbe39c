import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import BISTRO, YES, act, inform
from rejoinder.training import load

COMMAND = [sys.executable, "-m", "rejoinder.cli"]
ROOT = Path(__file__).parents[2]


def rejoinder(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def test_from_a_table_to_a_booking(tmp_path):
    (tmp_path / "places.csv").write_text(BISTRO)
    assert "number ($)" in rejoinder("init", "bistro", "--table", "places.csv", cwd=tmp_path).stdout
    trained = rejoinder("train", "bistro", "--out", "run", "--effort", 0.03, cwd=tmp_path)
    assert "Learning with dqn" in trained.stderr
    assert re.search(r"success( +0\.\d+ \(0\.\d+ to [01]\.\d+\)){2}", trained.stdout)
    measured = json.loads(
        rejoinder("eval", "run", "--noise", 0, "--dialogues", 300, "--json", cwd=tmp_path).stdout
    )
    assert measured["dialogues"] == 300
    assert measured["success"] > 0.9 > measured["wrong_bookings"]
    typed = "the cheapest Thai place\nshow me a few\n/explain\nthe first one\nphone?\nyes\n"
    chat = rejoinder("chat", "run", cwd=tmp_path, input=typed)
    assert "The phone for Lotus is 0101." in chat.stdout
    assert "I have booked Lotus" in chat.stdout
    assert re.search(
        r"heard  pick\(index=1\)\n +state  cuisine = Thai .* 3 rows\n +moves  offer -?\d", chat.stdout
    )
    shown = rejoinder("eval", "run", "--text", "--dialogues", 50, "--show", 1, "--json", cwd=tmp_path).stdout
    assert json.loads(shown)["success"] > 0.8
    assert json.loads(shown)["transcripts"][0]["exchanges"][0]["text"]


def test_parse_answers_each_line(run_folder):
    lines = [
        {"text": "3", "context": [{"act": "request", "slot": "people"}]},
        {"text": "yes", "context": [{"act": "offer"}]},
        {"text": ""},
        {"text": "x" * 2001},
        {"text": "hi", "context": [{"act": "dance"}]},
        {"context": []},
    ]
    written = rejoinder("parse", run_folder, input="".join(json.dumps(line) + "\n" for line in lines)).stdout
    three, yes, nothing, *bad = map(json.loads, written.splitlines())
    assert [(act["slot"], act["value"]) for act in three["acts"]] == [("people", 3)]
    assert (yes, nothing) == ({"acts": [YES]}, {"acts": []})
    assert [list(line) for line in bad] == [["error"]] * 3


def test_without_a_network_or_a_cached_encoder_training_says_how_to_go_on(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    result = rejoinder("train", "movies", "--out", tmp_path / "run", env=offline)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "--acts-only" in result.stderr


def test_eval_shows_failures_first_with_their_reasons(run_folder):
    shown = rejoinder("eval", run_folder, "--noise", 0.5, "--dialogues", 60, "--show", 60).stdout
    verdicts = re.findall(r"Dialogue \d+ (failed|succeeded): \w", shown)
    assert verdicts == sorted(verdicts)
    assert (len(verdicts), verdicts[0]) == (60, "failed")
    assert f"success {verdicts.count('succeeded') / 60:.3f}" in re.sub(" +", " ", shown)


def test_eval_finds_your_own_user_in_the_working_folder(run_folder):
    result = rejoinder(
        "eval",
        run_folder,
        "--user",
        "helpers:Blunt",
        "--noise",
        0,
        "--dialogues",
        50,
        "--json",
        "--show",
        1,
        cwd=ROOT / "tests",
    )
    assert json.loads(result.stdout)["success"] == 1


def test_json_chat_answers_each_line_at_once_and_survives_bad_ones(run_folder):

    with subprocess.Popen(
        [*COMMAND, "chat", run_folder, "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as chat:

        def send(line):
            chat.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
            chat.stdin.flush()
            return json.loads(chat.stdout.readline())

        send({"new": True, "acts": [inform("name", "Roma"), inform("people", 2), act("browse")]})
        assert send({"acts": [act("pick", index=1)]})["acts"][-1]["act"] == "offer"
        bad_lines = [
            b"",
            b"{",
            b"\xff",
            b"[" * 50_000,
            b"x" * 3_000_000,
            b'{"text": "\\ud800"}',
            [],
            {},
            {"acts": 1},
        ]
        for bad in [*bad_lines, {"new": True, "acts": [inform("colour", "red")]}, {"text": "x" * 5000}]:
            assert list(send(bad)) == ["error"]
        booked = send({"acts": [YES]})
        assert (booked["acts"][-1]["values"]["name"], booked["done"]) == ("Roma", True)
        assert send({"new": True, "text": "hello"})["acts"][0] == {"act": "hello"}
    assert chat.returncode == 0


def test_a_second_chat_compiles_nothing(run_folder):
    for _ in range(2):
        log = rejoinder(
            "chat", run_folder, input="thai\n", env=os.environ | {"NUMBA_DEBUG_CACHE": "1"}
        ).stdout
    assert "data loaded" in log
    assert "data saved" not in log


def test_ctrl_c_leaves_a_usable_run(bistro, tmp_path):
    command = [*COMMAND, "train", bistro.path, "--out", tmp_path / "run", "--acts-only"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as training:
        next(line for line in training.stderr if line.startswith("Learning"))
        training.send_signal(signal.SIGINT)
        assert "Stopped early" in training.communicate()[0]
    assert load(tmp_path / "run").evaluate(500).success > 0.85


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("init d --table gone.csv", "does not exist"),
        ("train nowhere --out run", "rejoinder init"),
        ("train movies --out run --policy dqm", "did you mean 'dqn'"),
        ("train movies --out run --user nobody:Here", "cannot import"),
        ("train movies", "--out"),
        ("chat .", "rejoinder train"),
        ("eval RUN --noise 20", "from 0 to 1"),
        ("eval RUN --dialogues 0", "from 1 to"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run_folder, tmp_path, arguments, cause):
    result = rejoinder(*(run_folder if word == "RUN" else word for word in arguments.split()), cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())
