"""rejoinder train"""

import shlex
import signal
import sys
import time
from argparse import Namespace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from .output import show, side_by_side

if TYPE_CHECKING:
    from ..training import Progress

_BAR = 20


def run(options: Namespace) -> None:
    started, stop, display = time.monotonic(), Event(), Display()

    def stop_early(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, stop_early)
    from ..simulator.settings import read_settings
    from ..training import train
    from ..training.folder import REPORT

    def report(progress: "Progress") -> None:
        display.update(progress, stop.is_set())

    try:
        trained = train(
            options.domain,
            options.out,
            policy=options.policy,
            seed=options.seed,
            effort=options.effort,
            from_scratch=options.from_scratch,
            from_run=options.from_run,
            device=options.device,
            acts_only=options.acts_only,
            user=options.user,
            settings=read_settings(Path(options.simulator)) if options.simulator else None,
            report=report,
            stop=stop,
        )
    finally:
        display.close()
    manifest = trained.manifest
    show("", side_by_side(manifest.measurements), "")
    if typists := manifest.simulator.typists:
        show(f"In wording that it has not seen, the parser misses or mistakes {typists.noise:.1%} of values.")
    if manifest.interrupted:
        show(f"Stopped early. The run uses the best policy so far: {manifest.policy}.")
    if options.from_run and manifest.curve and not (first := manifest.curve[0]).dialogues:
        show(f"Before any retraining, its success on the validation goals was {first.success:.3f}.")
    show(f"Saved {options.out} after {time.monotonic() - started:.0f} s, with a {REPORT} inside. Try it:")
    show(f"  rejoinder chat {shlex.quote(options.out)}")


class Display:
    """One line for each stage: redrawn on a terminal, and in a log written again for each new measurement."""

    def __init__(self) -> None:
        self._live, self._stage, self._latest = sys.stderr.isatty(), "", None

    def update(self, progress: "Progress", stopping: bool = False) -> None:
        line, filled = progress.stage, round(progress.share * _BAR)
        if progress.share and self._live:
            line += f" [{'#' * filled}{'.' * (_BAR - filled)}]"
        if latest := progress.latest:
            line += f" {latest.dialogues:,} dialogues, success {latest.success:.3f}"
        line += " (stopping)" * stopping
        if self._live:
            start = "\r" if self._stage in ("", progress.stage) else "\n"
            print(f"{start}{line}\x1b[K", end="", file=sys.stderr, flush=True)
        elif (progress.stage, progress.latest) != (self._stage, self._latest):
            print(line, file=sys.stderr)
        self._stage, self._latest = progress.stage, progress.latest

    def close(self) -> None:
        if self._live and self._stage:
            print(file=sys.stderr)
