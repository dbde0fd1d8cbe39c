"""Turns a second of the env and of TC-Bot, taken in turns on one core, on the tcbot table."""

import json
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
from common import domain, output_of, parser, print_row
from rejoinder.policies.rule import RulePolicy

ID = "rejoinder.simulator:rejoinder/Dialogue-v0"
ROUNDS, SECONDS = 5, 2.0
RANDOM = np.random.default_rng(0)


def random_actions(_: np.ndarray, masks: np.ndarray) -> np.ndarray:
    return (RANDOM.random(masks.shape, np.float32) + masks).argmax(-1)


def turns_a_second(env: gymnasium.vector.VectorEnv, act: Callable[..., np.ndarray]) -> float:
    """Only `step` is timed. A step that resets a copy is paid for, and not counted as a turn."""
    observations, info = env.reset(seed=0)
    turns, spent, ended = 0, 0.0, np.zeros(env.num_envs, bool)
    while spent < SECONDS:
        actions = act(observations, info["action_mask"])
        turns += int(np.count_nonzero(~ended))
        start = time.perf_counter()
        observations, _, ended, _, info = env.step(actions)
        spent += time.perf_counter() - start
    return turns / spent


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--python2", default="python2.7")
    arguments.add_argument("--tcbot", type=Path, required=True, help="a checkout of MiuLab/TC-Bot")
    options = arguments.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    peer = [options.python2, Path(__file__).with_name("tcbot_peer.py"), options.tcbot, options.data / "tcbot"]
    cases = {
        "512 copies, random actions": (512, random_actions),
        "512 copies, the rule's actions": (512, RulePolicy().act),
        "1,024 copies, random actions": (1024, random_actions),
        "1,024 copies, the rule's actions": (1024, RulePolicy().act),
        "1 copy, random actions": (1, random_actions),
    }
    rates: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        found = dict(
            zip(("TC-Bot", "TC-Bot, no observation"), json.loads(output_of(*peer, SECONDS)), strict=True)
        )
        for name, (copies, act) in cases.items():
            found[name] = turns_a_second(gymnasium.make_vec(ID, copies, domain=domain(options, "tcbot")), act)
        for name, rate in found.items():
            rates.setdefault(name, []).append(rate)
    medians = {name: statistics.median(values) for name, values in rates.items()}
    print_row("", "Turns a second", "Times TC-Bot", "Times TC-Bot with no observation")
    for name, rate in medians.items():
        print_row(name, f"{rate:,.0f}", *(f"{rate / peer:.1f}" for peer in list(medians.values())[:2]))


if __name__ == "__main__":
    main()
