"""`now` sets the clock for `parse`, `chat --json` and `test`."""

import json
import subprocess
import sys

import pytest
from helpers import make_domain
from rejoinder.cli import main
from rejoinder.training import train


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, slots = tmp_path_factory.mktemp("clock"), {"name": {}, "kind": {}}
    settings, details = {"timezone": "Asia/Tokyo"}, {"day": {"type": "date"}}
    domain = make_domain(folder, "name,kind\na,x\nb,y\n", slots, settings, details=details)
    train(domain, folder / "run", policy="rule", effort=0.02, acts_only=True)
    return folder / "run"


def answers(lines, *arguments):
    command, typed = [sys.executable, "-m", "rejoinder.cli", *map(str, arguments)], map(json.dumps, lines)
    written = subprocess.run(command, input="\n".join(typed), capture_output=True, text=True).stdout
    return list(map(json.loads, written.splitlines()))


def test_a_line_of_parse_has_its_own_clock_in_the_domains_zone(run):
    line = {"text": "tomorrow", "context": [{"act": "request", "slot": "day"}]}
    moments = ["2020-02-28T23:00", "2020-02-28T23:00Z", "soon", "0001-01-01T00:00"]
    local, abroad, *bad = answers([line | {"now": now} for now in moments], "parse", run)
    assert [one["acts"][0]["value"] for one in (local, abroad)] == ["2020-02-29", "2020-03-01"]
    assert [list(one) for one in bad] == [["error"]] * 2


def test_a_chat_keeps_its_clock_and_books_a_day_that_is_past_by_the_real_one(run):
    lines = [{"new": True, "now": "2020-02-28T12:00", "text": "hello"}, {"text": "for tomorrow please"}]
    lines += [{"acts": [{"act": "inform", "slot": "name", "value": "a", "button": True}, {"act": "browse"}]}]
    lines += [{"acts": [{"act": "pick", "index": 1}]}, {"text": "yes"}]
    booked = answers(lines, "chat", run, "--json")[-1]["acts"][-1]
    assert (booked["act"], booked["values"]["day"]) == ("book", "2020-02-29")


def test_a_script_sets_the_clock(run, tmp_path):
    script = "now: 2020-02-28T12:00\n== leap\nuser: for tomorrow please\nheard: day = 2020-02-29\n"
    (tmp_path / "leap.txt").write_text(script)
    assert main(["test", str(run), str(tmp_path / "leap.txt")]) == 0
