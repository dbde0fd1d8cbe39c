"""Drive default runs with TC-Bot's and the Microsoft Dialogue Challenge's own simulators."""

import json
from pathlib import Path

from common import REJOINDER, TABLES, output_of, parser, print_row, trained


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--driver", type=Path, required=True, help="outside_users.py")
    arguments.add_argument("--python2", default="python2.7")
    arguments.add_argument("--tcbot", type=Path, required=True, help="a checkout of MiuLab/TC-Bot")
    arguments.add_argument(
        "--challenge", type=Path, required=True, help="one of xiul-msr/e2e_dialog_challenge"
    )
    arguments.add_argument("--seed", type=int, default=0, help="of the runs")
    options = arguments.parse_args()
    fields = ["correct", "wrong_booking", "wrong_no_match", "satisfiable", "turns"]
    print_row("Table", "Noise", *fields)
    for table in TABLES:
        driver = [
            options.python2,
            options.driver,
            table,
            options.tcbot if table == "tcbot" else options.challenge,
        ]
        bot = [*REJOINDER, "chat", trained(options, table, options.seed), "--json"]
        for noise in (0, 0.2):
            found = json.loads(output_of(*driver, "--noise", noise, "--", *bot))
            print_row(table, noise, *(found[field] for field in fields))


if __name__ == "__main__":
    main()
