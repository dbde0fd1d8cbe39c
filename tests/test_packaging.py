import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_wheel_trains_and_chats_outside_the_checkout(tmp_path):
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
    assert "Booked" in python(site / "bin" / "rejoinder", "chat", "run", typed="tickets = 2, list\n1\nyes\n")
