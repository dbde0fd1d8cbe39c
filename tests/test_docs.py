import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import examples, page
from rejoinder.agent.observation import DIALOGUE_FACTS, SLOT_FACTS
from rejoinder.cli import main
from rejoinder.kb.spec.schema import LanguageSpec, QuestionsSpec, Schedule, Slot, Task, read_spec
from rejoinder.simulator.settings import NLUErrorModel, Seekers, Settings, Traits, read_settings
from rejoinder.training import load

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "CHANGELOG.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))]


def test_the_tutorial_leads_to_a_bot_that_passes_its_script(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for name, kind in (("services.csv", "csv"), ("talks.txt", "text")):
        Path(name).write_text(*examples("docs/tutorial.md", kind))
    init, train, *others = (
        shlex.split(n)[1:] for n in "".join(examples("docs/tutorial.md", "sh")).splitlines()
    )
    assert main(init) == 0
    assert re.search(r"Product cost +number \(£\) +hidden", capsys.readouterr().out)
    domain, (hours,) = Path("salon/domain.yaml"), examples("docs/tutorial.md", "yaml")
    domain.write_text(domain.read_text().replace("schedule:\n", f"schedule:\n{hours}"))
    assert [main(command) for command in ([*train, "--effort=0.03"], *others)] == [0, 0, 0]


def test_the_readmes_example_runs(run_folder, tmp_path, monkeypatch):
    shutil.copytree(run_folder, tmp_path / "bistro-run")
    monkeypatch.chdir(tmp_path)
    exec(*examples("README.md", "python"), names := {})
    assert names["reply"].text


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(
        "\n".join(code for code in examples("docs/python.md", "python") if "SB3Env" not in code), names := {}
    )
    assert names["reply"].done and names["observation"].any()
    assert names["films"].rows.values(names["found"].rows.argmax())["year"] == "1995"


def test_the_yaml_examples_load(tmp_path):
    path, (task, *_, language, questions, trip) = (
        tmp_path / "example.yaml",
        examples("docs/domain.md", "yaml"),
    )
    path.write_text(task + language + questions)
    assert (spec := read_spec(path)).tasks[0].details["people"].max == 10
    assert (spec.language.replies, spec.questions.caution) == ({"gift_cards": "Yes, at the counter."}, 0.1)
    path.write_text(trip)
    assert len(read_spec(path).links) == 3
    usual, seekers = examples("docs/python.md", "yaml")
    path.write_text(usual)
    assert read_settings(path).traits.patience == (8, 15)
    path.write_text(seekers)
    assert read_settings(path).finding.known == 0.5


@pytest.mark.parametrize(
    ("name", "sections"),
    [
        ("domain", (Task, Slot, LanguageSpec, QuestionsSpec)),
        ("schedules", (Schedule,)),
        ("python", (Settings, Traits, NLUErrorModel, Seekers)),
    ],
)
def test_every_setting_is_documented(name, sections):
    fields = {field for section in sections for field in section.__struct_fields__} - {"traits"}
    assert {field for field in fields if f"`{field}`" not in page(f"docs/{name}.md")} == set()


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    prose = re.sub(r"(?s)```.*?```", "", page(name))
    for target, anchor in re.findall(r"\]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", prose):
        path = (ROOT / name).parent / target if target else ROOT / name
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], target


def test_messages_name_only_pages_that_exist():
    sources = (path for folder in ROOT.glob("*/py.typed") for path in folder.parent.rglob("*.py"))
    named = {name for path in sources for name in re.findall(r"docs/\w+\.md", path.read_text("utf-8"))}
    assert named and named <= set(PAGES)


def test_the_observations_size_is_documented():
    assert f"{DIALOGUE_FACTS} facts about the dialogue, then {SLOT_FACTS} about" in page("docs/python.md")


def test_the_example_user_gets_what_it_wants(run_folder, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    assert load(run_folder).evaluate(300, noise=0, user="terse_user:Terse").success > 0.98
