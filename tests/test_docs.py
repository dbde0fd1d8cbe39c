import re
import shutil
from pathlib import Path

import pytest
from rejoinder.agent.observation import DIALOGUE_FACTS, SLOT_FACTS
from rejoinder.kb.schema import LanguageSpec, Slot, Task, read_spec
from rejoinder.simulator.settings import Settings, Traits, Typists, read_settings
from rejoinder.training import load

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize("page", ["README.md", "docs/conversation.md", "docs/simulator.md"])
def test_the_python_examples_run(page, run_folder, tmp_path, monkeypatch):
    shutil.copytree(run_folder, tmp_path / "bistro-run")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert "reply" in names or "observation" in names


def test_the_yaml_examples_load(tmp_path):
    path = tmp_path / "example.yaml"
    path.write_text(*blocks("docs/domain.md", "yaml"))
    assert read_spec(path).tasks[0].details["people"].max == 10
    path.write_text(blocks("docs/domain.md", "yaml")[0] + blocks("docs/language.md", "yaml")[0])
    assert read_spec(path).language.replies == {"gift_cards": "Yes, at the counter."}
    path.write_text(*blocks("docs/simulator.md", "yaml"))
    assert read_settings(path).traits.patience == (8, 15)


@pytest.mark.parametrize(
    ("page", "sections"),
    [("domain", (Task, Slot)), ("language", (LanguageSpec,)), ("simulator", (Settings, Traits, Typists))],
)
def test_every_setting_is_documented(page, sections):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    fields = {field for section in sections for field in section.__struct_fields__} - {"traits"}
    assert {field for field in fields if f"`{field}`" not in text} == set()


def test_the_observations_size_is_documented():
    sentence = f"{DIALOGUE_FACTS} facts about the dialogue, then {SLOT_FACTS} about"
    assert sentence in (ROOT / "docs" / "simulator.md").read_text("utf-8")


def test_the_example_user_gets_what_it_wants(run_folder, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    assert load(run_folder).evaluate(300, noise=0, user="terse_user:Terse").success > 0.98
