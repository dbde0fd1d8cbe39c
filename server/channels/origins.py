"""Who may come in: pages of the listed sites to the socket, and this machine to the metrics."""

import logging
from collections.abc import Sequence

from starlette.requests import HTTPConnection

from ..monitoring import log

_LONGEST_ORIGIN = 300
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_OF_PROXIES = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")


class Origins:
    def __init__(self, listed: Sequence[str]) -> None:
        self._listed = {origin.lower().rstrip("/") for origin in listed}

    def admits(self, connection: HTTPConnection) -> bool:
        """Only browsers send an origin, and only they need keeping out: a program could send any."""
        origin = connection.headers.get("origin")
        if origin is None or self._listed & {"*", origin.lower()}:
            return True
        return origin.lower().partition("://")[2] == connection.headers.get("host", "").lower()


def log_refusal(connection: HTTPConnection) -> None:
    origin = connection.headers["origin"][:_LONGEST_ORIGIN]
    remedy = f"restart the server with --origin {origin}"
    if origin == "null":
        remedy = "serve the page over HTTP, since a file has no origin, and give its site as --origin"
    event = "origin refused: a page on another site tried to open the chat"
    log(event, logging.WARNING, origin=origin, remedy=f"if the page is yours, {remedy}")


def is_from_this_machine(request: HTTPConnection) -> bool:
    """A proxy's visitors come from loopback too, but under a public name, with its headers or as HTTP/1.0."""
    is_local = bool(request.client and request.client.host in _LOOPBACK and request.url.hostname in _LOOPBACK)
    is_proxied = any(name.startswith(_OF_PROXIES) for name in request.headers)
    return is_local and not is_proxied and request.scope["http_version"] != "1.0"
