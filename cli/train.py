"""rejoinder train"""

import shlex
import signal
import time
from argparse import Namespace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from .output import show
from .progress import Display

if TYPE_CHECKING:
    from ..training import Progress


def run(options: Namespace) -> None:
    started, stop, display = time.monotonic(), Event(), Display()

    def stop_early(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, stop_early)
    from ..simulator.settings import read_settings
    from ..training import train
    from ..training.folder import REPORT
    from .figures import side_by_side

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
        show(f"The parser misses or mistakes {typists.noise:.1%} of the values that simulated users type.")
        show("They type the table's own words and never stray, so expect more mistakes with customers.")
    if manifest.interrupted:
        show(f"Stopped early. The run uses the best policy so far: {manifest.policy}.")
    if options.from_run and manifest.curve and not (first := manifest.curve[0]).dialogues:
        show(f"Before any retraining, its success on the validation goals was {first.success:.3f}.")
    show(f"Saved {options.out} after {time.monotonic() - started:.0f} s, with a {REPORT} inside. Try it:")
    show(f"  rejoinder chat {shlex.quote(options.out)}")
