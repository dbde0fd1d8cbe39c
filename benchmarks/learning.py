"""Does learning pay? Each policy meets the same 40,000 users, with test goals and 30% noise."""

from collections.abc import Sequence

from common import SEEDS, TABLES, over_seeds, parser, print_row, trained
from rejoinder.training import load
from rejoinder.training.evaluation.measurement import Measurement

DIALOGUES, NOISE, USERS_SEED = 40_000, 0.3, 1
VARIANTS = {
    "rule, 8 times the search": "--policy rule --effort 8",
    "DQN, 6 times as long": "--effort 6",
    "DQN from scratch": "--from-scratch",
    "REINFORCE": "--policy reinforce",
}


def print_policy(table: str, name: str, found: Sequence[Measurement], rule: Sequence[Measurement]) -> None:
    print_row(
        table,
        name,
        over_seeds([100 * (1 - m.success) for m in found]),
        over_seeds([(1 - m.success) / (1 - other.success) for m, other in zip(found, rule, strict=False)]),
        over_seeds([m.turns for m in found]),
        over_seeds([m.reward for m in found]),
        over_seeds([100 * (1 - (m.satisfiable.success or 0)) for m in found]),
        over_seeds([100 * (1 - (m.unsatisfiable.success or 0)) for m in found]),
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--variants", action="store_true", help="add other policies, with one seed each")
    options = arguments.parse_args()
    print_row("Table", "Policy", "Fails, %", "Against the rule", "Turns", "Reward", "Can be met", "Cannot")
    for table in TABLES:
        runs = [load(trained(options, table, seed, "--acts-only")) for seed in SEEDS]
        users = runs[0].evaluator(NOISE, seed=USERS_SEED)
        rule = [users.play(run.rule, DIALOGUES).measurement() for run in runs]
        print_policy(table, "rule", rule, rule)
        print_policy(table, "DQN", [users.play(run.policy, DIALOGUES).measurement() for run in runs], rule)
        for name, flags in VARIANTS.items() if options.variants else ():
            policy = load(trained(options, table, 0, f"--acts-only {flags}")).policy
            print_policy(table, name, [users.play(policy, DIALOGUES).measurement()], rule)


if __name__ == "__main__":
    main()
