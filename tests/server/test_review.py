import json

import numpy as np
from helpers import YES, act, inform
from rejoinder.store import logs
from rejoinder.store.database import open_database
from rejoinder.training import load
from rejoinder.training.feedback.dialogues import Ending
from rejoinder.training.feedback.logs import read_logs


def test_logs_are_cut_into_searches_with_their_endings(serve, shop):
    server = serve("--no-rate-limit")
    twice, greek, gone, talking, silent = (server.user() for _ in range(5))
    twice.book(), twice.say(act("cancel")), twice.say(YES), twice.book("Nonna"), twice.say(act("thanks"))
    twice.send(rating=2)
    greek.say(inform("cuisine", "Greek", button=True)), greek.say(act("bye"))
    gone.say(inform("cuisine", "Thai")), silent.say(act("bye"))
    server.sql("UPDATE conversations SET updated_at = '2020-01-01 00:00:00.000000'")
    talking.say(inform("area", "North"))
    server.sql(
        "UPDATE conversations SET updated_at = '2999-01-01 00:00:00.000000' WHERE updated_at > '2021-01-01'"
    )
    with open_database(server.database).connect() as connection:
        conversations, layouts = list(logs.newest(connection)), logs.layouts(connection)
    found = read_logs(conversations, layouts, load(shop))
    d = found.dialogues
    assert sorted(zip(d.endings, d.lengths, d.cancelled, np.nan_to_num(d.ratings), strict=True)) == [
        (Ending.BOOKED, 2, False, 2),
        (Ending.BOOKED, 2, True, 0),
        (Ending.NO_MATCH, 1, False, 0),
        (Ending.LEFT, 1, False, 0),
    ]
    assert found.skipped == {"still under way": 1, "with no move of the policy": 1}
    assert sorted(goal.constraints[0].value for goal in found.wishes) == ["Greek", "Nonna"]
    assert len(read_logs(conversations, {}, load(shop)).dialogues) == 0


def test_the_owner_sees_what_was_missed_and_the_worst_conversations(serve, shop, capsys):
    server = serve("--no-rate-limit")
    for number in range(34):
        user, is_happy = server.user(), number % 2
        if is_happy:
            user.send(text="Thai food please"), user.send(text="lovely, thank you")
        else:
            user.send(text="Zorbian cuisine"), user.send(text="no, Italian"), user.send(text="zzkx qwpt vvb")
        if number < 32:
            user.send(rating=5 if is_happy else 1)
    assert server.command("review", shop, "--json") == 0
    review = json.loads(capsys.readouterr().out)
    assert review["misunderstood"]["synonyms"] == {"cuisine": {"Italian": ["zorbian"]}}
    groups = {group["examples"][0]: group["count"] for group in review["misunderstood"]["groups"]}
    assert groups == {"zorbian": 17, "zzkx qwpt vvb": 17}
    assert [guess["opening"] for guess in review["worst"]] == ["Zorbian cuisine", "Thai food please"]
    assert server.command("review", shop) == 0 and "- zorbian" in capsys.readouterr().out
