"""Whole conversations, kept in conversations.txt. The user's lines are model-written."""

from pathlib import Path

import pytest
from rejoinder.agent import Agent, Conversation
from rejoinder.policies.rule import RulePolicy
from tables import brief

_, *SCRIPTS = Path(__file__).with_name("conversations.txt").read_text("utf-8").split("\n== ")


def outcome(reply, title_column):
    move = reply.acts[-1]
    about = getattr(move, "slot", "") or getattr(move, "values", {}).get(title_column, "")
    notices = "".join(f" ({notice.kind})" for notice in reply.notices)
    return f"{'; '.join(map(brief, reply.heard))} => {type(move).__name__} {about}".strip() + notices


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.partition("\n")[0])
def test_conversation(english, script):
    title, *lines = script.strip().splitlines()
    language = english(title.partition(":")[0])
    conversation = Conversation(Agent(language.domain, RulePolicy(), language))
    for text, expected in zip(lines[::2], lines[1::2], strict=True):
        assert outcome(conversation.send(text), language.domain.task.name_column) == expected.strip(), text
