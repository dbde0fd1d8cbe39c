"""What the benchmarks share: the three public tables, the command line, and intervals over seeds."""

import argparse
import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

TABLES = {"tcbot": "tcbot", "movie": "challenge-movie", "restaurant": "challenge-restaurant"}
REJOINDER = [sys.executable, "-m", "rejoinder.cli"]
SEEDS = range(5)
_STUDENT_T = 2.776  # 95%, for five seeds
# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    made.add_argument("data", type=Path, help="the folder of public data sets; see docs/benchmarks.md")
    made.add_argument("work", type=Path, help="a folder for domains and runs; those already there are reused")
    return made


def output_of(*command: object, **options: Any) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def timed(*arguments: object, fails: bool = False, **options: Any) -> tuple[str, str]:
    """A command's seconds, and its peak megabytes as Linux reports them."""
    command = [sys.executable, "-c", _METER, *REJOINDER, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    status, seconds, kilobytes = map(float, done.stdout.split())
    assert bool(status) == fails, done.stderr
    return f"{seconds:.{1 if seconds > 3 else 2}f}", f"{kilobytes / 1000:.0f}"


def domain(options: argparse.Namespace, table: str) -> Path:
    folder, source = options.work / table, options.data / TABLES[table]
    if not folder.exists():
        output_of(
            *REJOINDER, "init", folder, "--table", source / "table.json", "--goals", source / "goals.json"
        )
    return folder


def trained(options: argparse.Namespace, table: str, seed: int = 0, flags: str = "") -> Path:
    """The run of `rejoinder train` with these flags."""
    folder = options.work / f"{table}-{seed}{flags.replace(' ', '')}"
    if not folder.exists():
        command = ["train", domain(options, table), "--out", folder, "--seed", seed, *flags.split()]
        output_of(*REJOINDER, *command, stderr=subprocess.DEVNULL)
    return folder


def parse_with(run: Path) -> Callable[[list[dict[str, Any]]], list[list[dict[str, Any]]]]:
    """From objects with a `text` and a `context` to their acts, through `rejoinder parse`."""

    def parse(turns: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
        lines = "".join(
            json.dumps({"text": turn["text"], "context": turn["context"]}) + "\n" for turn in turns
        )
        return [
            json.loads(line)["acts"] for line in output_of(*REJOINDER, "parse", run, input=lines).splitlines()
        ]

    return parse


def over_seeds(values: Sequence[float], digits: int = 2) -> str:
    """The mean of one value for each seed, with half of its 95% interval."""
    if len(values) == 1:
        return f"{values[0]:.{digits}f}"
    half = _STUDENT_T * statistics.stdev(values) / len(SEEDS) ** 0.5
    return f"{statistics.mean(values):.{digits}f} ± {half:.{digits}f}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
