import numpy as np
import pytest
from helpers import act, inform
from rejoinder.kb.errors import InputError
from rejoinder.policies.exploring import Exploring
from rejoinder.server import Settings, create_app
from rejoinder.training import load
from serving import as_rule, eventually


def test_traffic_is_split_and_a_roll_back_moves_everyone_for_good(serve, shop, tmp_path, capsys):
    server = serve("--split", f"{as_rule(shop, tmp_path / 'rule')}=50%", "--no-rate-limit")
    users = [server.user() for _ in range(40)]

    def by_policy(turn):
        query = "SELECT policy, count(*) FROM turns JOIN runs ON run = id WHERE number = :n GROUP BY policy"
        return dict(server.sql(query, n=turn))

    for said in (inform("cuisine", "Thai"), inform("area", "North")):
        for user in users:
            user.say(said)
    assert by_policy(1) == by_policy(2) and min(by_policy(1).values()) >= 5 and len(by_policy(1)) == 2

    assert server.command("traffic", "--roll-back") == 0
    assert f"rolled back   {by_policy(1)['rule']} " in capsys.readouterr().out
    eventually(lambda: "run rolled back" in server.log.read_text())
    listed = [user.say(act("browse"))["acts"][-1]["rows"] for user in users]
    assert by_policy(3) == {"dqn": 40} and {rows[0]["name"] for rows in listed} == {"Lotus"}

    server.kill(), server.start()
    for user in users:
        server.user(user.token).say(act("restart"))
    assert by_policy(4) == {"dqn": 40}
    server.command("traffic", "--restore")
    eventually(lambda: "run restored" in server.log.read_text())
    for user in users:
        server.user(user.token).say(act("restart"))
    assert by_policy(5) == by_policy(1)


def test_runs_that_cannot_share_the_traffic_are_refused(shop, run_folder, tmp_path):
    database = f"sqlite:///{tmp_path}/test.db"
    with pytest.raises(InputError, match="add up to 1"):
        Settings(split=[("a", 0.6), ("b", 0.6)])
    with pytest.raises(InputError, match="same run"):
        create_app(shop, Settings(database=database, split=[(shop, 0.1)]))
    with pytest.raises(InputError, match="stock column"):
        create_app(shop, Settings(database=database, split=[(run_folder, 0.1)]))


def test_explored_turns_are_logged_with_their_chances_and_learn_reads_them(serve, shop, tmp_path, capsys):
    server = serve("--explore", "--no-rate-limit")
    for number in range(12):
        user = server.user()
        user.say(inform("cuisine", "Thai"))
        assert user.book()["booking"]["status"] == "done"
        if number < 2:
            user.say(act("cancel")), user.say(act("affirm"))
    explorer, logged = Exploring(load(shop).policy), "observation, mask, action, probability"
    for observation, mask, action, chance in server.sql(f"SELECT {logged} FROM turns WHERE number = 1"):
        chances = explorer.chances(np.frombuffer(observation, "<f4")[None], np.frombuffer(mask, bool)[None])
        assert 0 < chance == chances[0, action] < 1

    assert server.command("learn", shop, "--out", tmp_path / "new") == 0
    assert "Too little data" in (printed := capsys.readouterr().out) and "keeps the old policy" in printed
    assert (tmp_path / "new/policy.safetensors").read_bytes() == (shop / "policy.safetensors").read_bytes()
    assert server.command("learn", shop, "--out", shop) == 2
