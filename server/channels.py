"""The two ways in: the socket for browsers, and Rasa's REST channel for back ends."""

import asyncio
import hmac
import logging
import secrets
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any
from weakref import WeakValueDictionary

import msgspec
from msgspec import Meta, Struct
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.websockets import WebSocket, WebSocketDisconnect

from ..kb.errors import InputError
from ..store.live import Unavailable
from . import protocol
from .bot import Bot
from .buttons import from_payload, to_payload
from .limits import network, weight
from .monitoring import REFUSALS, log
from .protocol import MessageId, Rating, Refusal
from .service import Service
from .session import Session, conversation_id

_FORBIDDEN, _TRY_LATER = 1008, 1013
_LONGEST_ORIGIN = 300
_STATUSES = {"bad_message": 400, "too_fast": 429, "too_long": 409, "internal": 500}


class _RestMessage(Struct):
    sender: Annotated[str, Meta(min_length=1, max_length=200)] | int
    message: str
    id: MessageId = None


class Channels:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._origins = {origin.lower().rstrip("/") for origin in service.settings.origins}
        self._sessions = WeakValueDictionary[str, Session]()
        self._recent = deque[Session](maxlen=2000)  # no socket holds on to a sender's session

    async def socket(self, socket: WebSocket) -> None:
        address = network(socket.client.host if socket.client else "")
        with suppress(WebSocketDisconnect):
            await socket.accept()  # a browser hides the reason for a refused handshake from its page
            try:
                with self._service.limits.socket(address):
                    self._check_origin(socket)
                    with _refusing():
                        session, welcome = await self._open(socket.query_params.get("conversation", ""))
                    await _send(socket, welcome)
                    del welcome  # or an idle socket would hold on to the whole history
                    while (event := await socket.receive())["type"] == "websocket.receive":
                        frame = event.get("bytes") or event.get("text", "").encode()
                        await _send(socket, await self._answer(session, address, frame))
            except Refusal as refusal:
                await _send(socket, {"type": "error", **_counted(refusal)})
                await socket.close(_FORBIDDEN if refusal.code == "origin" else _TRY_LATER, refusal.code)

    async def rest(self, request: Request) -> Response:
        if not self._service.settings.token:
            return json_response({"error": "the REST channel is off; set REJOINDER_TOKEN to turn it on"}, 404)
        if not self.is_owner(request):
            return json_response({"error": "send the token as `Authorization: Bearer TOKEN`"}, 401)
        body = await request.body()
        try:
            with _refusing():
                given: _RestMessage = protocol.decode(body, _RestMessage)
                sender, said = str(given.sender), from_payload(given.message) or given.message
                self._recent.append(session := self._session(conversation_id("rest", sender), sender))
                reply = await session.send(protocol.message(given.id, said, given.message))
        except Refusal as refusal:
            headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else None
            return json_response(_counted(refusal), _STATUSES.get(refusal.code, 503), headers)
        buttons = [{"title": button["title"], "payload": to_payload(button)} for button in reply["buttons"]]
        last = {"text": reply["text"]} | ({"buttons": buttons} if buttons else {})
        messages = [{"recipient_id": sender, **message} for message in (*reply.get("attachments", ()), last)]
        if request.query_params.get("stream") == "true":
            return Response(msgspec.json.Encoder().encode_lines(messages), media_type="text/event-stream")
        return json_response(messages)

    def is_owner(self, request: Request) -> bool:
        token = self._service.settings.token
        given = (
            request.query_params.get("token") or request.headers.get("authorization", "").partition(" ")[2]
        )
        return bool(token) and hmac.compare_digest(given.encode(), token.encode())

    def _check_origin(self, connection: HTTPConnection) -> None:
        """Only browsers send an origin, and only they need keeping out: a program could send any."""
        origin = connection.headers.get("origin")
        if origin is None or self._origins & {"*", origin.lower()}:
            return
        if origin.lower().partition("://")[2] == connection.headers.get("host", "").lower():
            return
        origin = origin[:_LONGEST_ORIGIN]
        remedy = f"restart the server with --origin {origin}"
        if origin == "null":
            remedy = "serve the page over HTTP, since a file has no origin, and give its site as --origin"
        event = "origin refused: a page on another site tried to open the chat"
        log(event, logging.WARNING, origin=origin, remedy=f"if the page is yours, {remedy}")
        raise Refusal("origin", f"this site may not open the chat; to allow it, {remedy}")

    def _session(self, conversation: str, sender: str | None = None) -> Session:
        return self._sessions.setdefault(conversation, Session(self._service, conversation, sender))

    async def _open(self, token: str) -> tuple[Session, dict[str, Any]]:
        """Resume the token's conversation. An unknown token gets a new one, and a new token."""
        session, history = self._session(conversation_id("socket", token)), None
        if token:
            with suppress(Refusal):
                history = await session.resume()
        if history is None:
            token, history = secrets.token_urlsafe(24), []
            session = self._session(conversation_id("socket", token))
            await session.start()
        return session, self._welcome(session.bot, token, history)

    def _welcome(self, bot: Bot, token: str, history: list[dict[str, Any]]) -> dict[str, Any]:
        welcome = {"type": "welcome", "conversation": token, "history": history}
        insight = {"insight": bot.insight(bot.agent.start(), None)} if self._service.settings.explain else {}
        return welcome | {"greeting": bot.greeting | insight, "table": bot.layout}

    async def _answer(self, session: Session, address: str, frame: bytes) -> dict[str, Any]:
        given_id = None
        try:
            with _refusing():
                try:
                    given_id = protocol.read_id(frame)
                finally:
                    self._service.limits.address.spend(address, weight(frame))
                message = protocol.read_frame(frame)
                if isinstance(message, Rating):
                    await session.rate(message.stars)
                    return {"type": "rated", "id": given_id, "rating": message.stars}
                return {"type": "reply", "id": given_id, **await session.send(message)}
        except Refusal as refusal:
            await asyncio.sleep(0)  # a flood of refusals waits for nothing, and would hold up everyone
            return {"type": "error", "id": given_id, **_counted(refusal)}


@contextmanager
def _refusing() -> Iterator[None]:
    """Turn whatever keeps a message from being taken into a Refusal."""
    try:
        yield
    except Refusal:
        raise
    except InputError as error:
        raise Refusal("bad_message", str(error)) from None
    except Unavailable as error:
        log("database unavailable", logging.ERROR, cause=str(error))
        raise Refusal("unavailable", "the database is away; send it again with the same id", 1) from None
    except Exception as error:  # a dropped link would make the client send the same message for ever
        log("a turn failed", logging.ERROR, error)
        raise Refusal("internal", "something went wrong on our side") from None


def _counted(refusal: Refusal) -> dict[str, Any]:
    REFUSALS.labels(refusal.code).inc()
    return refusal.to_json()


async def _send(socket: WebSocket, frame: dict[str, Any]) -> None:
    await socket.send_text(msgspec.json.encode(frame).decode())


def json_response(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")
