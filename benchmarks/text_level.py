"""Whole dialogues in wording that the parser never trained on, and the speed of turns and of training."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import REJOINDER, output_of, parser, print_row
from rejoinder.simulator.text import TextLevel, Typed
from rejoinder.training import load
from rejoinder.training.calibration import scored_values
from rejoinder.training.evaluation.evaluator import Evaluator

_TIMED_DIALOGUES = 400


def train_cold(domain: str | Path, run: Path) -> str:
    """From an empty cache of machine code, as on first use."""
    if not run.exists():
        with tempfile.TemporaryDirectory() as cache:
            started, environment = time.monotonic(), os.environ | {"NUMBA_CACHE_DIR": cache}
            output_of(*REJOINDER, "train", domain, "--out", run, env=environment, stderr=subprocess.DEVNULL)
            (run / "seconds").write_text(f"{time.monotonic() - started:.0f} s")
    return (run / "seconds").read_text()


def typed_dialogues(run: Path) -> list[list[Typed]]:
    loaded, turns = load(run), []
    users = Evaluator(
        loaded.domain, loaded.manifest.simulator, text=TextLevel(loaded.agent.language, "test", turns.append)
    )
    env, dialogues = users.env(1), []
    for number in range(_TIMED_DIALOGUES):
        observations, _ = env.reset(seed=0, options={"first": number})
        while not env.simulations["outcome"][0]:
            observations, _, _ = env.play(loaded.policy.act(observations, env.action_masks()))
        dialogues.append(turns.copy())
        turns.clear()
    return dialogues


def turn_times(run: Path, dialogues: list[list[Typed]]) -> list[float]:
    """Milliseconds from writing a line to `chat --json` to reading the reply, which is all CPU."""
    times = []
    with subprocess.Popen(
        [*REJOINDER, "chat", str(run), "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as chat:
        assert chat.stdin and chat.stdout
        for dialogue in dialogues:
            for place, turn in enumerate(dialogue):
                started = time.perf_counter()
                print(json.dumps({"text": turn.text, "new": place == 0}), file=chat.stdin, flush=True)
                chat.stdout.readline()
                times.append(1000 * (time.perf_counter() - started))
    return times


def calibration_error(dialogues: list[list[Typed]]) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence."""
    scores, is_right = scored_values([turn for dialogue in dialogues for turn in dialogue])
    bins = np.minimum(scores * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, scores - is_right)).sum() / len(scores))


def main() -> None:
    options = parser(__doc__).parse_args()
    if not (catalogue := options.work / "catalog-restaurants").exists():
        output_of(*REJOINDER, "init", catalogue, "--table", options.data / catalogue.name / "table.csv.gz")
    print_row(
        "Table",
        "Acts, no noise",
        "Text",
        "Turns",
        "Wrong bookings",
        "Calibration error",
        "Turn: median",
        "p99",
        "Training",
    )
    for domain in ("restaurants", "movies", catalogue):
        training = train_cold(domain, run := options.work / f"{Path(domain).name}-text")
        acts, text = (
            json.loads(output_of(*REJOINDER, "eval", run, "--json", "--dialogues", 2000, *flags))
            for flags in (("--noise", 0), ("--text",))
        )
        times = turn_times(run, dialogues := typed_dialogues(run))
        print_row(
            Path(domain).name,
            *(f"{found['success']:.3f}" for found in (acts, text)),
            f"{acts['turns']:.1f} / {text['turns']:.1f}",
            *(f"{share:.3f}" for share in (text["wrong_bookings"], calibration_error(dialogues))),
            *(f"{took:.2f} ms" for took in (statistics.median(times), np.quantile(times, 0.99))),
            training,
        )


if __name__ == "__main__":
    main()
