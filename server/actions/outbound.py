"""Calling the owner's action server and webhook, through the environment's proxy unless they are local."""

import ipaddress
import logging
import socket
from urllib.parse import urlsplit

import httpx

from ..monitoring import log

_BAD_PROXY = "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY cannot be used; correct it and restart"


def client_for(url: str) -> httpx.AsyncClient:
    """It keeps no idle connection, so it needs no closing. Callers set their own time limits."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    certificates = httpx.create_ssl_context()  # or SSL_CERT_FILE would be ignored along with the proxies
    try:
        return httpx.AsyncClient(
            timeout=None, limits=limits, verify=certificates, trust_env=not is_loopback(url)
        )
    except (ValueError, httpx.InvalidURL):  # its message may hold the proxy's password
        log(_BAD_PROXY, logging.ERROR, unreachable=urlsplit(url).hostname)
        return httpx.AsyncClient(transport=_NoWayOut())


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        found = [ipaddress.ip_address(entry[4][0]) for entry in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):  # a name that only the proxy can look up
        return False
    addresses = (getattr(address, "ipv4_mapped", None) or address for address in found)
    return any(address.is_loopback or address.is_unspecified for address in addresses)


class _NoWayOut(httpx.AsyncBaseTransport):
    """Going round a proxy that the owner asked for is not ours to decide."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        raise httpx.ProxyError(_BAD_PROXY)
