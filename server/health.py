"""Whether the database would take a turn now."""

import asyncio
import time

from ..store import conversations
from ..store.live import LiveStore, Unavailable

_PAUSE_SECONDS = 0.2


class Health:
    """Anyone may ask, and a probe is a commit. So probes are spaced out, and those who wait share one."""

    def __init__(self, store: LiveStore) -> None:
        self._store, self._due = store, 0.0
        self._probing: asyncio.Task[bool] | None = None

    async def is_good(self) -> bool:
        if not self._probing or self._probing.done():
            self._probing = asyncio.create_task(self._probe())
        return await asyncio.shield(self._probing)

    async def _probe(self) -> bool:
        await asyncio.sleep(self._due - time.monotonic())
        try:
            await self._store.read(conversations.ping)
            await self._store.write(conversations.probe)
        except Unavailable:
            return False
        finally:
            self._due = time.monotonic() + _PAUSE_SECONDS
        return True
