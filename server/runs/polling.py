"""Noticing that a live table has changed, without keeping its database or this process busy."""

import time
from collections.abc import Sequence
from pathlib import Path

from ...kb.errors import InputError
from ...kb.spec.schema import Task
from ...kb.tables.table import database_of

_LEAST_PAUSE_SECONDS, _RETRY_SECONDS = 2, 30
_PAUSE_PER_SECOND_OF_WORK = 10


class Polls:
    def __init__(self, tasks: Sequence[Task], folder: Path) -> None:
        self._tasks, self._folder = [task for task in tasks if task.is_live], folder
        self._started, self._retry_at = time.monotonic(), float("inf")
        self._seen = self._handled = self._fingerprints()
        self._pause()

    def has_changed(self) -> bool:
        """Asks the databases only if it is time to. A commit is whole, so one look is enough."""
        if not self._tasks or time.monotonic() < self._due:
            return False
        self._started = time.monotonic()
        self._seen = self._fingerprints()
        self._pause()
        return self._seen != self._handled or self._started > self._retry_at

    def mark_handled(self, is_loaded: bool) -> None:
        """A load may fail for a passing reason, so it is tried again even if the rows stay as they are."""
        self._handled, self._retry_at = (
            self._seen,
            float("inf") if is_loaded else time.monotonic() + _RETRY_SECONDS,
        )
        self._pause()

    def hurry(self) -> None:
        self._due = 0.0

    def _pause(self) -> None:
        now = time.monotonic()
        self._due = now + max(_LEAST_PAUSE_SECONDS, _PAUSE_PER_SECOND_OF_WORK * (now - self._started))

    def _fingerprints(self) -> object:
        try:
            return [database_of(task, self._folder).fingerprint() for task in self._tasks]
        except InputError:
            return "unreadable"  # a change too, so that the load which follows logs the cause
