"""The ASGI application, and running it on uvicorn."""

import contextlib
import gc
import json
import signal
import socket
from collections.abc import Sequence
from html import escape
from os import PathLike
from pathlib import Path

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from ..kb.errors import InputError
from ..nlu.nlg.wordbook import language_file
from .channels.endpoints import Channels, json_response
from .channels.origins import is_from_this_machine
from .health import Health
from .monitoring import log_to_stderr
from .protocol import MAX_MESSAGE_BYTES
from .service import Service
from .settings import Settings

_STATIC = Path(__file__).parent / "static"
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'self'; img-src https: data:; frame-ancestors 'none'",
}


def create_app(run: str | PathLike[str], settings: Settings | None = None) -> Starlette:
    """Raises InputError for a run, a database or actions that cannot be used."""
    service = Service(Path(run), settings or Settings())
    channels = Channels(service)
    routes = [
        Route("/webhooks/rest/webhook", channels.rest, methods=["POST"]),
        _file("/", "demo.html" if service.settings.explain else "chat.html"),
    ]
    return assemble(service, channels, routes)


def assemble(service: Service, channels: Channels, own_routes: Sequence[Route]) -> Starlette:
    """The socket, the widget and the monitoring, beside an application's own routes."""

    database = Health(service.store)

    async def health(_: Request) -> Response:
        if not await database.is_good():
            return json_response({"status": "the database is away, locked or full"}, 503)
        bot = service.traffic.main.bot
        return json_response({"status": "ok", "run": bot.id, "rows": len(bot.domain.rows)})

    async def metrics(request: Request) -> Response:
        if is_from_this_machine(request) or channels.is_owner(request):
            return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
        return json_response(
            {"error": "from another machine, send the token as `Authorization: Bearer TOKEN`"}, 401
        )

    routes = [
        WebSocketRoute("/ws", channels.socket),
        Route("/ws", channels.admission),
        *own_routes,
        Route("/webhooks/rest/", health),
        Route("/health", health),
        Route("/metrics", metrics),
        *(_file(f"/{path.name}", path.name) for path in _STATIC.iterdir() if path.suffix in (".js", ".css")),
    ]
    return Starlette(routes=routes, lifespan=lambda _: service.running(), max_body_size=MAX_MESSAGE_BYTES)


def _file(address: str, name: str) -> Route:
    text, words = (_STATIC / name).read_text("utf-8"), language_file("server")["widget"]
    fillings = {"__WORDS__": json.dumps(words), "__LANG__": words["lang"], "__TITLE__": escape(words["page"])}
    for mark, filling in fillings.items():
        text = text.replace(mark, filling)

    async def send(_: Request) -> Response:
        return Response(text, headers=_HEADERS, media_type=_MEDIA_TYPES[Path(name).suffix])

    return Route(address, send)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"cannot listen on {host} port {port} ({error}); choose another --host or --port"
        ) from None


def serve(app: Starlette, listener: socket.socket, settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, then let the turns under way finish."""
    log_to_stderr()
    with contextlib.suppress(ImportError, ValueError):  # where there is such a limit, it is usually 1,024
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2 * settings.max_sockets)), hard))
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # its buffers would be most of an idle socket's memory
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="on",
        timeout_graceful_shutdown=round(settings.action_timeout) + 10,
    )
    for stop in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again once it has stopped
        signal.signal(stop, lambda *_: None)
    gc.freeze()  # or each full collection walks all that has been imported, while users wait
    gc.set_threshold(20_000)  # a turn leaves few cycles behind, and looking for them took 3% of the time
    uvicorn.Server(config).run([listener])
