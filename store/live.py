"""The database as a server uses it: off the event loop, with many turns to a commit."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeAlias, TypeVar

import sqlalchemy as sa
from sqlalchemy import exc

from .conversations import Conflict, Turn, add_turns
from .database import PATIENCE_SECONDS, cause, limit_statements, writing

Result = TypeVar("Result")
Step: TypeAlias = Callable[[sa.Connection], Any]


class Unavailable(Exception):
    """The database did not answer. A write may or may not have been made."""


class _Job(NamedTuple):
    turn: Turn | None
    steps: Sequence[Step]
    outcome: asyncio.Future[list[Any]]


class LiveStore:
    """Whatever arrives during one commit shares the next, so a busy server waits for the disk seldom."""

    def __init__(self, engine: sa.Engine) -> None:
        limit_statements(engine)
        self._engine = engine
        self._writer, self._readers = ThreadPoolExecutor(1, "writer"), ThreadPoolExecutor(2, "reader")
        self._waiting: list[_Job] = []
        self._draining: asyncio.Task[None] | None = None

    async def read(self, query: Callable[..., Result], *arguments: Any) -> Result:
        def run() -> Result:
            with self._engine.connect() as connection:
                return query(connection, *arguments)

        return await _answer(asyncio.wrap_future(self._readers.submit(run)))

    async def write(self, change: Callable[..., Result], *arguments: Any) -> Result:
        return (await self.commit(None, [lambda connection: change(connection, *arguments)]))[0]

    async def commit(self, turn: Turn | None, steps: Sequence[Step]) -> list[Any]:
        """Add the turn and take the steps, all or nothing. Raises Conflict, Unavailable or a step's error."""
        job = _Job(turn, steps, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if not self._draining or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await _answer(job.outcome)

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._writer.shutdown()
        self._readers.shutdown()
        self._engine.dispose()

    async def _drain(self) -> None:
        while jobs := [job for job in self._waiting if not job.outcome.cancelled()]:
            self._waiting = []
            outcomes = await asyncio.wrap_future(self._writer.submit(self._outcomes, jobs))
            for job, outcome in zip(jobs, outcomes, strict=True):
                with contextlib.suppress(asyncio.InvalidStateError):  # its sender has stopped waiting
                    if isinstance(outcome, Exception):
                        job.outcome.set_exception(outcome)
                    else:
                        job.outcome.set_result(outcome)

    def _outcomes(self, jobs: list[_Job]) -> list[Any]:
        try:
            with writing(self._engine) as connection:
                add_turns(connection, [job.turn for job in jobs if job.turn])
                return [[step(connection) for step in job.steps] for job in jobs]
        except Exception as error:
            if len(jobs) == 1 or isinstance(error, exc.OperationalError):
                return [error] * len(jobs)
        half = len(jobs) // 2  # one job's fault must not fail the others
        return self._outcomes(jobs[:half]) + self._outcomes(jobs[half:])


async def _answer(outcome: asyncio.Future[Result]) -> Result:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await outcome
    except exc.IntegrityError:
        raise Conflict from None
    except (exc.DBAPIError, TimeoutError) as error:
        raise Unavailable(cause(error)) from None
