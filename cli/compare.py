"""rejoinder compare"""

import sys
from argparse import Namespace
from pathlib import Path

from ..simulator.settings import read_settings
from ..training.comparison import compare
from ..training.folder import REPORT
from ..training.reports.summary import FIGURES
from .output import columns, show

_PASSED_ON = "policies seeds noise dialogues effort starter user device workers ray".split()


def run(options: Namespace) -> None:
    try:
        summary = compare(
            options.domain,
            options.out,
            settings=read_settings(Path(options.simulator)) if options.simulator else None,
            report=lambda progress: print(progress.stage, file=sys.stderr),
            **{name: getattr(options, name) for name in _PASSED_ON},
        )
    except KeyboardInterrupt:
        print("\nFinished runs are kept. The same command carries on from here.", end="", file=sys.stderr)
        raise
    rows = [["noise", "policy", *(name.replace("_", " ") for name in FIGURES)]]
    for noise in summary.levels:
        for policy in summary.policies:
            figures = (format(summary.figure(policy, noise, name), form) for name, form in FIGURES.items())
            rows.append([f"{noise:g}", policy, *figures])
    over = f"{summary.seeds} seeds" if summary.seeds > 1 else "dialogues"
    show("", f"On held-out goals, with 95% intervals over {over}:", "", columns(rows), "")
    show(f"Curves, differences and dialogues are in {Path(options.out, REPORT)}, with the data beside it.")
