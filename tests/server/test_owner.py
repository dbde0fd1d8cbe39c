import csv
import json

import pytest
from helpers import YES, act
from rejoinder.cli import main
from rejoinder.server.dialogue.session import conversation_id

FORMULA = '=HYPERLINK("x")\n\x1b[2J;@SUM(1) for the team'


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_owner_lists_exports_and_deletes(serve, request, capsys, tmp_path, kind):
    server = serve(database=request.getfixturevalue(kind).new_database() if kind == "postgres" else None)
    old, new = server.user(), server.user()
    old_id, new_id = (conversation_id("socket", user.token) for user in (old, new))
    reference = old.book("<img src=x onerror=alert(1)>")["booking"]["reference"]
    old.say(act("human")), old.say(YES), old.send(text=FORMULA), old.send(rating=5), new.send(text="thai")

    def output(*arguments, status=0):
        assert server.command(*arguments) == status
        return "".join(capsys.readouterr())

    def exported(command, name):
        output(command, "--export", tmp_path / name)
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file) if name.endswith(".csv") else map(json.loads, file))

    assert [line.split()[0] for line in output("conversations").splitlines()] == ["id", new_id, old_id]
    assert reference in output("bookings") and reference in output("conversations", "--show", old_id)
    assert len(output("messages").splitlines()) == 2 and "\x1b" not in output("messages")
    [booking] = exported("bookings", "bookings.csv")
    assert (booking["reference"], booking["values.people"], booking["values.note"]) == (
        reference,
        "2",
        "'=1+1",
    )
    assert exported("messages", "m.csv")[0]["text"] == "'" + FORMULA.replace(";", ";'")
    turns = exported("conversations", "turns.jsonl")
    assert [turn["number"] for turn in turns] == [1, 1, 2, 3, 4, 5, 6]
    assert (turns[-1]["said"], turns[-1]["rating"]) == (FORMULA, 5)
    assert "exists" in output("bookings", "--export", tmp_path / "m.csv", status=2)

    server.sql("UPDATE conversations SET updated_at = '2020-01-01 23:59:00.000000' WHERE id = :c", c=old_id)
    assert "not a date" in output("conversations", "--delete-before", "02/01/2020", status=2)
    assert "Deleted 0" in output("conversations", "--delete-before", "2020-01-01")
    assert "Deleted 1" in output("conversations", "--delete-before", "2020-01-02")
    assert server.sql("SELECT conversation FROM turns UNION ALL SELECT conversation FROM messages") == [
        (new_id,)
    ]
    assert old.send(text="thai")["code"] == old.send(rating=1)["code"] == "gone"
    assert server.user(old.token).history == []
    output("conversations", "--delete", new_id), output("conversations", "--delete", new_id, status=2)
    assert "is cancelled" in output("bookings", "--cancel", reference)
    assert "stays as it is" in output("bookings", "--confirm", reference, status=2)
    assert "no booking" in output("bookings", "--cancel", "", status=2)


def test_a_mistyped_database_is_not_created(tmp_path, capsys):
    assert main(["bookings", f"--database=sqlite:///{tmp_path}/typo.db"]) == 2
    assert "no database" in capsys.readouterr().err and not list(tmp_path.iterdir())
