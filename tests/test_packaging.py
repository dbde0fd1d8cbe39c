import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from helpers import YES, act, inform

ROOT = Path(__file__).parent.parent


def test_a_wheel_trains_chats_and_serves_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "*-run", "__pycache__")
    )
    install = [
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        source,
    ]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "rejoinder"}

    def python(*arguments, typed=""):
        options = {
            "cwd": tmp_path,
            "env": os.environ | {"PYTHONPATH": str(site)},
            "capture_output": True,
            "text": True,
        }
        return subprocess.run([sys.executable, *arguments], input=typed, check=True, **options).stdout

    assert python("-c", "import rejoinder.kb; print(rejoinder.kb.__file__)").startswith(str(site))
    python(site / "bin" / "rejoinder", "train", "movies", "--out", "run", "--effort", "0.02")
    turns = [[inform("tickets", 2), act("browse")], [act("pick", index=1)], [YES]]
    lines = "".join(json.dumps({"acts": acts}) + "\n" for acts in turns)
    replies = python(site / "bin" / "rejoinder", "chat", "run", "--json", typed=lines).splitlines()
    assert json.loads(replies[-1])["acts"][-1]["act"] == "book"
    python("-c", "from rejoinder.server import create_app; create_app('run')")  # which runs the migrations
    assert "none" in python(site / "bin" / "rejoinder", "bookings")
    static = Path("server", "static")
    assert {path.name for path in (site / "rejoinder" / static).iterdir()} == {
        path.name for path in (ROOT / static).iterdir()
    }
