"""How long each command takes from an empty cache, and how soon DQN passes 0.9 success on tcbot."""

import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import REJOINDER, SEEDS, TABLES, domain, output_of, over_seeds, parser, print_row


def seconds(*arguments: object, cache: str, typed: str = "") -> float:
    start, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
    output_of(*REJOINDER, *arguments, env=environment, input=typed, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def time_commands(source: Path) -> None:
    with tempfile.TemporaryDirectory() as cache:
        run = Path(cache, "run")
        cold = seconds("train", source, "--acts-only", "--out", run, cache=cache)
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        start = seconds("chat", run, "--json", cache=cache)
        lines = [
            {"new": True, "acts": [{"act": "hello"}]},
            {"text": "numberofpeople = 2"},
            {"acts": [{"act": "deny"}]},
        ]
        busy = seconds(
            "chat", run, "--json", cache=cache, typed="".join(json.dumps(n) + "\n" for n in lines) * 5000
        )
        evaluation = seconds("eval", run, "--json", cache=cache)
        helping = statistics.median(seconds("--help", cache=cache) for _ in range(5))
    figures = (f"{figure:.2f} s" for figure in (evaluation, start, helping))
    print_row(source.name, f"{cold:.0f} s", f"{megabytes:.0f} MB", *figures, f"{(busy - start) / 15:.2f} ms")


def learning_seconds(source: Path, seed: int) -> float:
    """CPU seconds from random weights to a checkpoint above 0.9, without compiling and testing."""
    from rejoinder.kb.domain import load_domain
    from rejoinder.policies import dqn
    from rejoinder.policies.network import NetworkPolicy
    from rejoinder.policies.rule import RulePolicy
    from rejoinder.policies.trainable import one_thread
    from rejoinder.simulator.env import DialogueVectorEnv
    from rejoinder.simulator.settings import Settings
    from rejoinder.training.evaluation import Examiner

    users, settings = Examiner(load_domain(source), Settings()), dqn.DQNSettings()
    env = DialogueVectorEnv(settings.copies, users.domain)
    users.play(RulePolicy(), 1)
    spent, start = 0.0, time.process_time()
    with one_thread():
        for checkpoint in dqn.learn([env], RulePolicy(), settings, seed):
            spent += time.process_time() - start
            if users.play(NetworkPolicy(checkpoint.weights), 2000).successes.mean() > 0.9:
                return spent
            start = time.process_time()
    return float("inf")


def main() -> None:
    options = parser(__doc__).parse_args()
    print_row("Table", "train", "Peak memory so far", "eval", "chat's start", "--help", "A chat turn")
    for table in TABLES:
        time_commands(domain(options, table))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    spent = [learning_seconds(domain(options, "tcbot"), seed) for seed in SEEDS]
    print(f"\nCPU seconds until DQN, from scratch, passes 0.9 on tcbot: {over_seeds(spent)}")


if __name__ == "__main__":
    main()
