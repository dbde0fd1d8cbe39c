"""Learning from real conversations: a better policy, and what the owner should read."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import sqlalchemy as sa

from ...kb.errors import InputError
from ...store import logs as store_logs
from ..folder import check_destination, load, save
from ..trainer import Progress, check_effort
from .improving import Findings, Improver, check_learnable
from .logs import read_logs
from .reviewing import Review, review

__all__ = ["Findings", "Review", "learn", "review_logs"]


def learn(
    run: str | PathLike[str],
    database: sa.Engine,
    out: str | PathLike[str],
    *,
    effort: float = 1.0,
    seed: int = 0,
    wrong_bookings: float = 0,
    report: Callable[[Progress], None] = lambda _: None,
) -> tuple[Findings, Review]:
    """Write a run to `out` that has learned from the logs, or a copy of the old one. Raises InputError."""
    check_effort(effort, seed)
    if not 0 <= wrong_bookings <= 1:
        raise InputError(
            f"wrong bookings are a share, and {wrong_bookings} is not; give a number from 0 to 1"
        )
    check_learnable(old := load(run))
    if Path(out).resolve() == Path(run).resolve():
        raise InputError(f"{out} is the run to compare with and to roll back to: choose another --out")
    check_destination(Path(out), old.domain)
    report(Progress("Reading the logs", 0))
    with database.connect() as connection:
        conversations, layouts = store_logs.newest(connection), store_logs.layouts(connection)
    reviewed, read = review(conversations, old), read_logs(conversations, layouts, old)
    del conversations
    new, findings = Improver(old, read, effort, seed, wrong_bookings, report).improved()
    save(new, Path(out))
    return findings, reviewed


def review_logs(run: str | PathLike[str], database: sa.Engine) -> Review:
    with database.connect() as connection:
        return review(store_logs.newest(connection), load(run))
