"""The owner adds slots: what does it cost before retraining, and how soon does `train --from` catch up?

The first run is trained from scratch without the slots, so nothing in it has met them.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from common import SEEDS, over_seeds, parser, print_row
from msgspec.structs import replace
from ppo import from_scratch
from rejoinder.kb.domain import Domain
from rejoinder.simulator.settings import Settings
from rejoinder.training import Run, load, train
from rejoinder.training.evaluation.evaluator import Evaluator

DIALOGUES = 10_000
COLUMN, DETAIL = "starttime", "numberofpeople"  # a much-wanted column, and the only detail


def without_slots(full: Domain, names: Sequence[str]) -> Domain:
    """The domain before its owner added these columns or details."""
    task = full.task
    slots = {n: replace(slot, use="hidden") if n in names else slot for n, slot in task.slots.items()}
    details = {n: slot for n, slot in task.details.items() if n not in names}
    return Domain(replace(full.spec, tasks=(replace(task, slots=slots, details=details),)), full.path)


def trained(folder: Path, source: Domain, **options: Any) -> Run:
    return load(folder) if folder.exists() else train(source, folder, acts_only=True, **options)


def main() -> None:
    options = parser(__doc__).parse_args()
    _, folder = from_scratch(options, ["dqn"])
    fresh = [load(folder / "runs" / f"dqn-{seed}") for seed in SEEDS]
    full = fresh[0].domain
    smaller, old, carried = without_slots(full, [COLUMN, DETAIL]), [], []
    for seed in SEEDS:
        first = options.work / f"movie-{seed}-smaller"
        old.append(trained(first, smaller, seed=seed, from_scratch=True, effort=0.5))
        carried.append(trained(options.work / f"movie-{seed}-carried", full, seed=seed, from_run=first))
    cases = {
        "The old run, before": (old, smaller),
        "The old run, with the column": (old, without_slots(full, [DETAIL])),
        "The old run, with the detail": (old, without_slots(full, [COLUMN])),
        "The old run, with both": (old, full),
        "From nothing, with both": (fresh, full),
        "--from, with both": (carried, full),
    }
    print_row("Policy and users", "Success", "Change", "Reward", "Change", "Training dialogues")
    for name, (runs, domain) in cases.items():
        users = [Evaluator(domain, Settings(), seed=1 + seed) for seed in SEEDS]
        played = [each.play(run.policy, DIALOGUES) for each, run in zip(users, runs, strict=True)]
        found = np.array([(each.successes.mean(), each.returns.mean()) for each in played]).T
        if domain is smaller or runs is fresh:
            reference = found  # for the rows that follow
        figures = (found[0], found[0] - reference[0], found[1], found[1] - reference[1])
        dialogues = [run.manifest.curve[-1].dialogues for run in runs]
        print_row(name, *(over_seeds(values.tolist(), 3) for values in figures), over_seeds(dialogues, 0))


if __name__ == "__main__":
    main()
