import msgspec
import pytest
import yaml
from helpers import BISTRO, BISTRO_SLOTS, make_domain
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.kb.infer.scaffold import init_domain
from rejoinder.kb.spec.schema import Slot, Spec, Task, read_spec
from rejoinder.nlu.parser.owner_examples import read_labelled
from rejoinder.server.study.design import load_study
from rejoinder.simulator.settings import Settings, read_settings


def chain(count, body):
    return "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {body(f'*a{n}')}\n" for n in range(count))


def as_study(path):
    (path.parent / "design.json").touch()
    load_study(path.parent)


def as_rasa_data(path):
    read_labelled(make_domain(path.parent, BISTRO, BISTRO_SLOTS, {"language": {"data": [path.name]}}))


@pytest.mark.parametrize("read", [read_spec, read_settings, as_study, as_rasa_data])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 100_000 + "]" * 100_000, "nest"),
        ("- " * 3000 + "x", "nest"),
        (chain(3000, lambda alias: f"[{alias}]"), "nest"),
        (chain(12, lambda alias: f"[{', '.join([alias] * 9)}]"), "aliases repeat"),
        (chain(12, lambda alias: f"{{<<: [{', '.join([alias] * 9)}]}}"), "aliases repeat"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "aliases repeat"),
        ("a: &a [*a]", "refers to nothing"),
        ("a: [b\nc: d", "mend the YAML"),
        ("é: ü\nb:\n\tc: d", r"'\\t'"),
    ],
    ids=["flow", "block", "chain", "bomb", "merges", "long", "loop", "broken", "tab"],
)
def test_yaml_past_the_limits_is_refused_in_one_line(tmp_path, read, text, cause):
    (path := tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"study.yaml, line \d+: .*{cause}") as refusal:
        read(path)
    assert "\n" not in str(refusal.value)


def test_what_init_wrote_survives_a_yaml_library(tmp_path):
    (tmp_path / "table.csv").write_text(BISTRO)
    init_domain(tmp_path, tmp_path / "table.csv")
    spec = read_spec(path := tmp_path / "domain.yaml")
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text())))
    assert "details: null" in path.read_text() and read_spec(path) == spec


@pytest.mark.parametrize("null", ["null", "~", "NULL", ""])
def test_any_optional_setting_may_be_null(tmp_path, null):
    def unset(section):
        return {field.name: None for field in msgspec.structs.fields(section) if not field.required}

    task = {"name": "t", "table": "t.csv", "name_column": "a", "slots": {"a": unset(Slot), "b": None}}
    document = unset(Spec) | {"format": 1, "tasks": [unset(Task) | task]}
    (path := tmp_path / "domain.yaml").write_text(yaml.safe_dump(document).replace("null", null))
    assert read_spec(path) == Spec(format=1, tasks=(Task(**task | {"slots": {"a": Slot(), "b": Slot()}}),))
    path.write_text(yaml.safe_dump(unset(Settings)).replace("null", null))
    assert read_settings(path) == Settings()


def test_columns_named_null_and_no_keep_their_names_and_aliases_work(tmp_path):
    (tmp_path / "t.csv").write_text("null,no\nAda,1\nBix,2\n")
    (tmp_path / "domain.yaml").write_text(
        "format: 1\ntasks:\n- {name: t, table: t.csv, name_column: null, key: 'null',\n"
        "   order: {slot: no, first: low}, slots: {null: &text {type: text}, no: *text}}"
    )
    rows = load_domain(tmp_path).rows
    assert (rows.key(0), rows.values(0)) == ("Ada", {"null": "Ada", "no": "1"})
