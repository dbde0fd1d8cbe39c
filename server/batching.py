"""Putting the messages that arrive together through the parser's network together, off the event loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from ..nlu.parser.prepared import Prepared, tag_together

_TAGGING = ThreadPoolExecutor(1, "tagger")
_MOST_TEXTS = 32


class Batcher:
    """Nobody waits for a batch to fill: it is whatever came while the last one ran."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Prepared, asyncio.Future[None]]] = []
        self._draining: asyncio.Task[None] | None = None

    async def tag(self, text: Prepared) -> None:
        self._waiting.append((text, done := asyncio.get_running_loop().create_future()))
        if not self._draining or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        await done

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MOST_TEXTS], self._waiting[_MOST_TEXTS:]
            work = asyncio.get_running_loop().run_in_executor(
                _TAGGING, tag_together, [text for text, _ in batch]
            )
            await asyncio.wait([work])
            for done in (done for _, done in batch if not done.cancelled()):
                if error := work.exception():
                    done.set_exception(error)
                else:
                    done.set_result(None)
