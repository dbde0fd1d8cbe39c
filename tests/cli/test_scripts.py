import re

import pytest
from rejoinder.cli import main

GOOD = """\
# a comment
== two at a Thai place
user: Thai for two, under $30
  heard: price < $30; cuisine = thai; people = two
...
  move: offer
  rows: cuisine = Thai; price < 30
  says: FOR 2 PEOPLE
  never says: Italian
user: yes
  move: book | bye
"""


@pytest.fixture
def play(run_folder, tmp_path, capsys):
    def run(script, *flags):
        (tmp_path / "talks.txt").write_bytes(script.encode() if isinstance(script, str) else script)
        status = main(["test", str(run_folder), str(tmp_path / "talks.txt"), *flags])
        return status, "".join(capsys.readouterr())

    return run


def test_scripts_pass_however_they_were_saved(play):
    saved = "\ufeff" + GOOD.replace("\n", " \r\n").replace("  ", "\t").replace("user:", "User:")
    assert play(GOOD) == play(saved) == (0, "1 of 1 conversation(s) went as scripted.\n")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("; people = two", "", 4),
        ("move: offer", "move: nomatch", 6),
        ("price < 30", "price > 30", 7),
        ("FOR 2", "for 3", 8),
        ("Italian", "Thai", 9),
        ("user: yes\n  move: book | bye", "user: qwe zxc", 10),
    ],
)
def test_each_check_can_fail_and_names_its_line(play, old, new, line):
    status, output = play(GOOD.replace(old, new) + GOOD)
    assert status == 1 and "1 of 2" in output and "user> Thai for two" in output
    assert re.search(rf"talks.txt:{line}: .*\n +expected .*\n +found ", output)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("", "line 1: the user says nothing"),
        ("user: hi\nherd: hello", "line 2: there is no check 'herd'; did you mean 'heard'"),
        ("user: hi\nThai please", "line 2: 'Thai please' is not a step"),
        ("move: offer", "line 1: `move` comes before"),
        ("user: hi\nrows: colour = red", "line 2: there is no slot 'colour'"),
        ("now: teatime\nuser: hi", "line 1: now is 'teatime'"),
        (b"user: caf\xe9", "not UTF-8"),
    ],
)
def test_a_faulty_script_is_an_error(play, script, message):
    status, output = play(script)
    assert status == 2 and message in output


def test_what_is_shown_is_a_script_that_passes(play):
    _, shown = play("user: any Thai?\nuser: 12 people\nuser: show me a few", "--show")
    assert "notices: unusable_detail" in shown and play(shown)[0] == 0
