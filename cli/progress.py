"""Showing how a training goes."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..training import Progress

_BAR = 20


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
