"""The last look at a row before it is booked, since the bot's copy of the table may be behind."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

from ...kb.errors import InputError
from ...kb.queries.rereading import row_now
from ...kb.spec.keys import keys_in
from ...store.conversations import Conflict
from ..monitoring import log
from ..runs.traffic import Served
from .draft import Draft

_PATIENCE_SECONDS, _RELOAD_SECONDS = 15, 3
_READERS = ThreadPoolExecutor(4, "recheck")  # of their own, so that a hung database holds up nothing else


class Changed(Exception):
    def __init__(self, key: str) -> None:
        self.key = key


class Unchecked(Exception):
    """The table cannot be read just now."""


async def current_stock(draft: Draft, key: str) -> dict[str, int]:
    """As `Bot.stock`, once the rows are known to be as offered. Raises Changed, Unchecked or Conflict.

    Conflict means that a newer table is in service, so that the turn is best made again.
    """
    domain, stock = draft.bot.domain, draft.bot.stock(key)
    served = next((served for served in draft.service.traffic if served.bot is draft.bot), None)
    if not served:
        raise Conflict
    is_behind, loop = served.watch.is_behind(), asyncio.get_running_loop()
    for part in keys_in(key, domain.task.name):
        row = domain.rows.find(part)
        if not (is_behind or domain.spec.tasks[domain.rows.task_of(row)].is_live):
            continue
        try:
            found = await asyncio.wait_for(
                loop.run_in_executor(_READERS, row_now, domain, row), _PATIENCE_SECONDS
            )
        except (InputError, TimeoutError) as error:
            log(
                "a row could not be checked, so it was not booked",
                logging.ERROR,
                cause=str(error) or "no answer",
            )
            raise Unchecked from None
        if found is None:
            raise Conflict if await _is_reloaded_soon(served, draft) else Changed(part)
        stock |= found
    return stock


async def _is_reloaded_soon(served: Served, draft: Draft) -> bool:
    served.watch.hurry()
    for _ in range(20 * _RELOAD_SECONDS):
        if served.bot is not draft.bot:
            return True
        await asyncio.sleep(0.05)
    return False
