"""Whole conversations, kept in conversations.txt."""

from pathlib import Path

import pytest
from rejoinder.agent import Agent
from rejoinder.agent.rehearsal import rehearse
from rejoinder.agent.scripts import read_scripts
from rejoinder.policies.rule import RulePolicy

SCRIPTS = read_scripts(Path(__file__).with_name("conversations.txt").read_text("utf-8"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.title)
def test_conversation(english, script):
    language = english(script.title.partition(":")[0])
    assert rehearse(script, Agent(language.domain, RulePolicy(), language)).differences == []
