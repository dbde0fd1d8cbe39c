import numpy as np
import pytest
from helpers import YES, Chat, act, agent_for, inform, make_domain
from rejoinder.agent import Conversation, MemoryStore
from rejoinder.kb.errors import InputError

TABLE = 'name,kind,seats\nAda,film,3\nBix,film,0\nCo,play,"1,200"\n'
SLOTS = {"name": {}, "kind": {}, "seats": {"type": "number"}}


def stock(domain):
    return {
        domain.rows.values(row)["name"]: (domain.rows.key(row), count)
        for row, count in enumerate(domain.rows.stock)
    }


def test_stock_is_counted_hidden_and_no_part_of_the_key(tmp_path):
    domain = make_domain(tmp_path, TABLE, SLOTS, stock="seats")
    restocked = stock(make_domain(tmp_path, TABLE.replace("3", "9"), SLOTS, stock="seats"))
    assert domain.names == ["name", "kind"] and stock(domain)["Co"][1] == 1200
    assert (stock(domain)["Ada"][1], restocked["Ada"]) == (3, (stock(domain)["Ada"][0], 9))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        *((f"Dee,film,{cell}", "whole number") for cell in ("", "-1", "2.5", "many", "1e30")),
        ("Ada,film,4", "merge"),
    ],
)
def test_an_unclear_count_is_refused_with_its_row(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"for '{row[:3]}'.*{cause}"):
        make_domain(tmp_path, TABLE + row, SLOTS, stock="seats", key="name")


def test_equal_rows_add_up_unless_a_key_says_that_they_are_one(tmp_path):
    assert stock(make_domain(tmp_path, TABLE + "Ada,film,3\nAda,film,1", SLOTS, stock="seats"))["Ada"][1] == 7
    assert stock(make_domain(tmp_path, TABLE + "Ada,film,3", SLOTS, stock="seats", key="name"))["Ada"][1] == 3


def test_sold_out_rows_are_neither_matches_nor_near_misses(tmp_path):
    domain = make_domain(
        tmp_path, "name,kind\n" + "".join(f"n{n},k{n % 2}\n" for n in range(150)), {"name": {}, "kind": {}}
    )
    left = domain.without(
        np.array([domain.rows.values(row)["name"] not in ("n1", "n70") for row in range(150)])
    )
    assert {row["name"] for row in Chat(left).say(act("browse"))["rows"]} == {"n1", "n70"}
    nearest = Chat(left).say(inform("name", "n2", button=True))["alternatives"]
    assert {row["name"] for row in nearest} == {"n1", "n70"}
    assert Chat(domain).say(act("browse"))["matches"] == 150


def test_a_row_with_no_stock_is_not_offered_without_a_server(tmp_path):
    listed = Chat(make_domain(tmp_path, TABLE, SLOTS, stock="seats")).say(act("browse"))["rows"]
    assert {row["name"] for row in listed} == {"Ada", "Co"}


def test_one_chat_process_does_not_oversell(tmp_path):
    details = {"people": {"type": "number"}}
    till = MemoryStore(agent_for(make_domain(tmp_path, TABLE, SLOTS, stock="seats", details=details)))

    def moves(people):
        conversation, wishes = (
            Conversation(till.agent, store=till),
            [inform("name", "Ada", button=True), inform("people", people)],
        )
        return [conversation.send(acts).to_json()["acts"][-1]["act"] for acts in (wishes, [YES])]

    assert [moves(2), moves(2), moves(1)] == [["offer", "book"], ["offer", "nomatch"], ["offer", "book"]]
    assert moves(1)[0] == "nomatch"
