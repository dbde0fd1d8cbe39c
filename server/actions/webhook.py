"""Sending the outbox to the owner's webhook: signed, and at least once."""

import asyncio
import hmac
import logging
import time

import httpx
import msgspec
import sqlalchemy as sa

from ...store import outbox
from ...store.live import LiveStore
from ..monitoring import DELIVERIES, log
from ..settings import Settings

_AT_ONCE = 20
_TIMEOUT_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 3600


async def deliver(store: LiveStore, client: httpx.AsyncClient, settings: Settings) -> None:
    """Try each event that is due."""

    async def attempt(event: sa.Row) -> None:
        if problem := await _post(client, settings, event):
            pause = min(2 ** (event.attempts - 1), _LONGEST_PAUSE_SECONDS)
            log("webhook failed", logging.WARNING, id=event.id, cause=problem, retry_after=pause)
            await store.write(outbox.postpone, event.id, pause)
        else:
            await store.write(outbox.remove, event.id)
        DELIVERIES.labels("failed" if problem else "taken").inc()

    while events := await store.write(outbox.claim, _AT_ONCE, 3 * _TIMEOUT_SECONDS):
        await asyncio.gather(*map(attempt, events))


async def _post(client: httpx.AsyncClient, settings: Settings, event: sa.Row) -> str | None:
    """What went wrong, if anything did."""
    assert settings.webhook and settings.webhook_secret
    body, sent_at = msgspec.json.encode(event.event), str(int(time.time()))
    signature = hmac.new(settings.webhook_secret.encode(), f"{sent_at}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "Rejoinder-Timestamp": sent_at,
        "Rejoinder-Signature": signature.hexdigest(),
    }
    try:
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            client.stream("POST", settings.webhook, content=body, headers=headers) as response,
        ):
            return None if response.is_success else f"it answered {response.status_code}"
    except (httpx.HTTPError, TimeoutError) as error:
        return type(error).__name__
