"""What all conversations share, and the chores that keep it up to date."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from ..agent.stages.timing import start_slots
from ..kb.errors import InputError
from ..store import bookings, conversations, runs
from ..store.database import cause, open_database
from ..store.live import LiveStore, Unavailable
from ..store.tables import now
from .actions.outbound import client_for
from .actions.runner import Actions
from .actions.webhook import deliver
from .batching import Batcher
from .limits import Limits
from .monitoring import ABANDONED, RELOADS, SOCKETS, log, note_booking
from .runs.bot import Bot
from .runs.traffic import Served, Traffic
from .settings import Settings

_ABANDONED_AFTER = timedelta(minutes=30)
_EMPTY_KEPT_FOR = timedelta(days=1)


class Service:
    def __init__(self, folder: Path, settings: Settings, beside: Sequence[Path] = ()) -> None:
        """Raises InputError for a run, a database or actions that cannot be used."""
        self.settings, self.limits, self.batcher = settings, Limits(settings), Batcher()
        self.traffic = Traffic(folder, settings, beside)
        self.actions = Actions(settings) if settings.actions else None
        self._engine = open_database(settings.database)
        self.store = LiveStore(self._engine)
        SOCKETS.set_function(lambda: self.limits.open_sockets)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores = [(1, self.count_stock), (5, self._sweep)]
        chores += [(0.5, partial(self._reload, served)) for served in self.traffic]
        if self.traffic.split:
            await self._follow_roll_backs()
            chores.append((0.5, self._follow_roll_backs))
        for served in self.traffic:
            await self._install(served, served.bot)
        if webhook := self.settings.webhook:
            chores.append((0.5, partial(deliver, self.store, client_for(webhook), self.settings)))
        tasks = [asyncio.create_task(_every(*chore)) for chore in chores]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await self.store.close()

    async def count_stock(self, only: str | None = None) -> None:
        """Learn what has been taken. This only spares users a futile offer: a booking checks for itself."""
        with suppress(Unavailable):
            for served in self.traffic:
                await self._count(served.bot, only)

    async def _count(self, bot: Bot, only: str | None = None) -> None:
        if bot.ledger and bot.domain.diary:
            bot.follow(await self.store.read(bot.ledger.claims, bot.revision))
        elif bot.ledger:
            bot.count(await self.store.read(bot.ledger.taken, only), only is None)

    async def _follow_roll_backs(self) -> None:
        withdrawn = await self.store.read(runs.withdrawn)
        for served in self.traffic.split:
            if served.bot.id in withdrawn ^ self.traffic.withdrawn:
                log("run rolled back" if served.bot.id in withdrawn else "run restored", run=served.bot.id)
        self.traffic.withdrawn = withdrawn

    async def _install(self, served: Served, bot: Bot) -> None:
        domain = bot.domain
        features = bot.features | {  # for listing, masking and erasing without the run
            "kinds": domain.kinds,
            "when": {
                name: {"type": domain.slots[name].type, "dates": domain.slots[name].dates}
                for name in start_slots(domain)
            },
            "resource": domain.diary and domain.diary.schedule.resource,
        }
        facts = {"policy": bot.run.manifest.policy, "features": features, "share": served.share}
        await self.store.write(runs.add, bot.id, facts | {"name": served.watch.folder.resolve().name})
        if bot.ledger:
            try:  # not through the store, whose patience a long table would outlast
                await asyncio.to_thread(bot.ledger.open, self._engine)
            except DBAPIError as error:
                raise Unavailable(cause(error)) from None
        await self._count(bot)
        served.bot = bot
        log("run loaded", run=bot.id, rows=len(bot.domain.rows))

    async def _reload(self, served: Served) -> None:
        if not await asyncio.to_thread(served.watch.has_changed):
            return
        before = served.bot
        try:
            bot = await asyncio.to_thread(served.successor)
        except Exception as error:
            RELOADS.labels("refused").inc()
            unforeseen = None if isinstance(error, InputError) else error
            log("change refused; the old run keeps serving", logging.ERROR, unforeseen, cause=str(error))
        else:
            await self._install(served, bot)
            RELOADS.labels("loaded").inc()
        served.watch.mark_handled(served.bot is not before)

    async def _sweep(self) -> None:
        self.limits.forget_idle()
        for booking in await self.store.write(bookings.expire):
            note_booking(booking, "unknown")
        ABANDONED.inc(await self.store.write(conversations.abandon, now() - _ABANDONED_AFTER))
        await self.store.write(conversations.delete_empty, now() - _EMPTY_KEPT_FOR)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Unavailable as error:
            log("database unavailable", logging.ERROR, cause=str(error))
        except Exception as error:
            log("a chore failed", logging.ERROR, error)
        await asyncio.sleep(seconds)
