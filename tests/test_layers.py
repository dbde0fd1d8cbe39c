import ast
import subprocess
import sys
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


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_from_those_above_it(folder):
    imported = {
        node.module.split(".")[0]
        for path in (ROOT / folder).glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level == 2
    }
    assert imported <= MAY_IMPORT[folder]


def modules_after(code):
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_help_imports_nothing_heavy():
    assert not {"numpy", "numba", "torch"} & set(modules_after("from rejoinder.cli import main; main([])"))


def test_chatting_needs_no_torch(run_folder):
    code = f"from rejoinder.training import load; load({str(run_folder)!r}).conversation().send('thai')"
    assert "torch" not in modules_after(code)
