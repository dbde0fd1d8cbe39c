"""Prometheus metrics, and logs as one JSON object a line."""

import json
import logging
from datetime import UTC, datetime
from typing import Any, get_args

from prometheus_client import Counter, Gauge, Histogram

from ..kb.privacy.masking import Mask
from ..store.bookings import Booking, Status
from .protocol import Code


def _counter(name: str, meaning: str, label: str, values: tuple[str, ...]) -> Counter:
    counter = Counter(f"rejoinder_{name}", meaning, [label])
    for value in values:  # a series that appears only with its first event hides that event from `rate`
        counter.labels(value)
    return counter


TURN_SECONDS = Histogram(
    "rejoinder_turn_seconds",
    "From a message's arrival to the commit of its reply",
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)
NOT_UNDERSTOOD = Counter("rejoinder_turns_not_understood", "Turns in which no act was found")
CONVERSATIONS = Counter("rejoinder_conversations", "Conversations that had a first turn")
ABANDONED = Counter("rejoinder_conversations_abandoned", "Conversations left open and silent for 30 minutes")
MESSAGES = Counter("rejoinder_messages", "Messages left for the owner")
SOCKETS = Gauge("rejoinder_sockets", "Open sockets")
BOOKINGS = _counter(
    "bookings", "Bookings, by what came of them", "status", (*get_args(Status)[1:], "sold_out")
)
ACTION_FAILURES = _counter("action_failures", "Actions that did not finish", "result", ("failed", "unknown"))
REFUSALS = _counter("refusals", "Messages and connections that were not taken", "code", get_args(Code))
DELIVERIES = _counter("webhook_deliveries", "Attempts to reach the webhook", "result", ("taken", "failed"))
RELOADS = _counter("reloads", "Changes to the run's folder", "result", ("loaded", "refused"))

_MASK = Mask()
_logger = logging.getLogger("rejoinder")


def log(
    event: str,
    level: int = logging.INFO,
    error: BaseException | None = None,
    mask: Mask = _MASK,
    **fields: Any,
) -> None:
    _logger.log(level, event, exc_info=error, extra={"fields": fields, "mask": mask})


def note_booking(booking: Booking, status: str) -> None:
    BOOKINGS.labels(status).inc()
    level = logging.ERROR if status == "unknown" else logging.INFO
    log("booking", level, status=status, reference=booking.reference, conversation=booking.conversation)


class _JsonLines(logging.Formatter):
    """ASCII only, so that no text can start a line of its own or command a terminal."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "fields", {"logger": record.name}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        mask = getattr(record, "mask", _MASK)
        line |= {name: mask(line[name]) for name in ("event", "cause", "traceback") if name in line}
        return json.dumps(line, default=str)


def log_to_stderr() -> None:
    """Libraries log only warnings: below that, uvicorn and httpx write URLs, which hold secrets."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)
