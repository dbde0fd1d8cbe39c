import ast
import subprocess
import sys
import tomllib
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "kb": set(),
    "agent": {"kb"},
    "nlu": {"kb", "agent"},
    "policies": {"kb", "agent", "nlu"},
    "simulator": {"kb", "agent", "nlu"},
    "store": {"kb", "agent"},
    "training": {"kb", "agent", "nlu", "policies", "simulator", "store"},
    "server": {"kb", "agent", "nlu", "policies", "simulator", "store", "training"},
    "cli": {"kb", "agent", "nlu", "policies", "simulator", "store", "training", "server"},
}
# Each may import only those before it.
SUB_PACKAGES = {
    "kb": "spec tables privacy index booking schedule queries linkage infer",
    "agent": "core stages",
    "nlu": "text quantities ontology consent nlg models parser qa training",
    "policies": "networks qlearning finding",
    "simulator": "users goals",
    "training": "evaluation reports experiments feedback",
    "server": "runs actions dialogue channels study",
}


@cache
def imports():
    """Each module with each one that it imports, inside functions and for type checking too."""
    found = []
    for path in (path for folder in MAY_IMPORT for path in (ROOT / folder).rglob("*.py")):
        module = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                source = (*module[: -node.level], *filter(None, (node.module or "").split(".")))
                is_package = ROOT.joinpath(*source).is_dir()
                found += [(module, (*source, name.name) if is_package else source) for name in node.names]
    return found


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_from_those_above_it(folder):
    imported = {source[0] for module, source in imports() if module[0] == folder}
    assert folder in imported and imported <= {folder, *MAY_IMPORT[folder]}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_sub_package_imports_only_from_those_before_it(folder):
    order = SUB_PACKAGES.get(folder, "").split()
    assert set(order) == {path.parent.name for path in (ROOT / folder).glob("*/__init__.py")}
    for module, source in imports():
        if module[0] == source[0] == folder and {module[1], source[1]} <= set(order):
            assert order.index(source[1]) <= order.index(module[1]), (module, source)


def test_no_modules_or_packages_import_each_other_in_a_circle():
    graph = TopologicalSorter()
    for module, source in imports():
        shared = sum(module[:n] == source[:n] for n in range(1, len(module) + 1))
        if "__init__" not in module and shared < min(len(module), len(source)):
            graph.add(module[: shared + 1], source[: shared + 1])
    assert len(list(graph.static_order())) > 100


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = (path for folder in MAY_IMPORT for path in (ROOT / folder).rglob("__init__.py"))
    assert set(listed) == {".".join(("rejoinder", *path.parent.relative_to(ROOT).parts)) for path in found}


def modules_after(code):
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_help_imports_nothing_heavy():
    assert not {"numpy", "numba", "torch"} & set(modules_after("from rejoinder.cli import main; main([])"))


def test_chatting_needs_no_torch(run_folder):
    code = f"from rejoinder.training import load; load({str(run_folder)!r}).conversation().send('thai')"
    assert "torch" not in modules_after(code)
