"""Four public tables as bots with no edit: success with typing users, and the kept conversations."""

import json
import subprocess
from pathlib import Path

from common import REJOINDER, output_of, parser, print_row

TABLES = {
    "catalog-restaurants": "table.csv.gz",
    "catalog-used-cars": "table.csv.gz",
    "movies-vega": "movies.json.gz",
    "multiwoz": "train_db.json",
}


def main() -> int:
    arguments = parser(__doc__)
    arguments.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    options, status = arguments.parse_args(), 0
    print_row("Table", "Success", "Turns", "Wrong bookings", "Kept conversations")
    for name in options.tables:
        domain, run = options.work / name, options.work / f"{name}-run"
        if not domain.exists():
            output_of(*REJOINDER, "init", domain, "--table", options.data / name / TABLES[name])
        if not run.exists():
            output_of(*REJOINDER, "train", domain, "--out", run, stderr=subprocess.DEVNULL)
        found = json.loads(output_of(*REJOINDER, "eval", run, "--text", "--json"))
        scripts = Path(__file__).with_name("conversations") / f"{name}.txt"
        played = subprocess.run([*REJOINDER, "test", run, scripts], stdout=subprocess.PIPE, text=True)
        *failures, summary = played.stdout.splitlines() or [""]
        low, high = found["intervals"]["success"]
        print_row(
            name,
            f"{found['success']:.3f} ({low:.3f} to {high:.3f})",
            f"{found['turns']:.1f}",
            f"{found['wrong_bookings']:.3f}",
            summary.partition(" conversation")[0],
        )
        print(*failures, sep="\n", end="\n" * bool(failures))
        status |= played.returncode
    return status


if __name__ == "__main__":
    raise SystemExit(main())
