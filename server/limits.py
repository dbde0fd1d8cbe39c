"""How fast and how often a client may come."""

import ipaddress
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from .protocol import Refusal
from .settings import Settings

SOCKETS_PER_ADDRESS = 100


class Rate:
    """A bucket for each key, kept as the time at which it will be full again."""

    def __init__(self, per_second: float, burst: int, enforced: bool, counted: str = "messages") -> None:
        self._interval, self._burst, self._enforced = 1 / per_second, burst, enforced
        self._counted = counted
        self._full_at: dict[str, float] = {}

    def spend(self, key: str, amount: int = 1) -> None:
        if not self._enforced:
            return
        now = time.monotonic()
        full_at = max(self._full_at.get(key, now), now) + amount * self._interval
        if full_at - now > self._burst * self._interval:
            wait = "a second" if self._interval <= 1 else "a few minutes"
            raise Refusal(
                "too_fast", f"too many {self._counted}; wait {wait} and try again", max(1, self._interval)
            )
        self._full_at[key] = full_at

    def forget_idle(self) -> None:
        now = time.monotonic()
        self._full_at = {key: full_at for key, full_at in self._full_at.items() if full_at > now}


class Limits:
    def __init__(self, settings: Settings) -> None:
        self.conversation = Rate(2, 30, settings.rate_limit)
        self.address = Rate(30, 300, settings.rate_limit)  # an office may share one
        self._opening = Rate(2, SOCKETS_PER_ADDRESS + 20, settings.rate_limit, "new connections")
        self.references = Rate(1 / 120, 20, settings.rate_limit, "booking references")  # by address
        self.open_sockets = 0
        self._settings, self._by_address = settings, Counter[str]()

    def forget_idle(self) -> None:
        for rate in (self.conversation, self.address, self._opening, self.references):
            rate.forget_idle()

    @contextmanager
    def socket(self, address: str) -> Iterator[None]:
        if self.open_sockets >= self._settings.max_sockets:
            raise Refusal(
                "busy", "the server has all the connections that it takes; try later", retry_after=10
            )
        if self._settings.rate_limit and self._by_address[address] >= SOCKETS_PER_ADDRESS:
            raise Refusal(
                "busy", f"an address may hold {SOCKETS_PER_ADDRESS} connections; close some", retry_after=10
            )
        self._opening.spend(address)
        self.open_sockets += 1
        self._by_address[address] += 1
        try:
            yield
        finally:
            self.open_sockets -= 1
            self._by_address[address] -= 1
            if not self._by_address[address]:
                del self._by_address[address]


def weight(frame: bytes) -> int:
    """How many messages a frame counts as, since a long text takes that much longer to parse."""
    return min(1 + len(frame) // 200, 20)


def network(host: str) -> str:
    """What counts as one address. One household has a whole /64 of IPv6."""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
