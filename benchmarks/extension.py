"""The owner adds a slot: what does it cost before retraining, and how soon does `train --from` catch up?

The first run is trained from scratch without the slot, so nothing in it has met the slot.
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
from rejoinder.training.evaluation import Examiner

DIALOGUES = 20_000
ADDITIONS = ["starttime", "numberofpeople"]  # a much-wanted column, and the only detail


def without_slots(full: Domain, names: Sequence[str]) -> Domain:
    """The domain before its owner added these columns or details."""
    task = full.task
    slots = {n: replace(slot, use="hidden") if n in names else slot for n, slot in task.slots.items()}
    details = {n: slot for n, slot in task.details.items() if n not in names}
    return Domain(replace(full.spec, tasks=(replace(task, slots=slots, details=details),)), full.path)


def measured(work: Path, fresh: Run, slot: str) -> list[float]:
    """`fresh` was trained from nothing, with the slot."""
    full, seed = fresh.domain, fresh.manifest.seed

    def trained(name: str, source: Domain, **start: Any) -> Run:
        folder = work / f"movie-{seed}-{name}-{slot}"
        return load(folder) if folder.exists() else train(source, folder, seed=seed, acts_only=True, **start)

    old = trained("without", without_slots(full, [slot]), from_scratch=True)
    carried = trained("gaining", full, from_run=work / f"movie-{seed}-without-{slot}")
    users = Examiner(full, Settings(), seed=1 + seed)
    on_full = [users.play(run.policy, DIALOGUES).measurement() for run in (old, carried, fresh)]
    dialogues, usual = (run.manifest.curve[-1].dialogues for run in (carried, fresh))
    successes = [m.success for m in (old.evaluate(DIALOGUES, seed=1 + seed), *on_full)]
    return [*successes, on_full[1].reward - on_full[2].reward, dialogues, dialogues / usual]


def main() -> None:
    options = parser(__doc__).parse_args()
    header = ("New slot", "Success without it", "Fall", "--from", "From nothing", "Difference")
    print_row(*header, "Difference in reward", "Dialogues", "Their share")
    _, folder = from_scratch(options, ["dqn"])
    runs = [load(folder / "runs" / f"dqn-{seed}") for seed in SEEDS]
    for slot in ADDITIONS:
        found = np.array([measured(options.work, run, slot) for run in runs]).T
        old, unchanged, carried, fresh, gain, dialogues, share = found
        figures = (old, old - unchanged, carried, fresh, carried - fresh)
        rest = over_seeds(gain), over_seeds(dialogues, 0), over_seeds(share)
        print_row(slot, *(over_seeds(values, 3) for values in figures), *rest)


if __name__ == "__main__":
    main()
