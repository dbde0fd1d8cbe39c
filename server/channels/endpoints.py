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
from starlette.requests import Request
from starlette.responses import Response
from starlette.websockets import WebSocket, WebSocketDisconnect

from ...kb.errors import InputError
from ...store.live import Unavailable
from .. import protocol
from ..dialogue.session import Session, conversation_id
from ..limits import network, weight
from ..monitoring import REFUSALS, log
from ..protocol import MessageId, Rating, Refusal
from ..runs.buttons import from_payload, to_payload
from ..service import Service
from .origins import Origins, log_refusal

_TRY_LATER = 1013
_STATUSES = {"bad_message": 400, "too_fast": 429, "too_long": 409, "internal": 500}


class _RestMessage(Struct):
    sender: Annotated[str, Meta(min_length=1, max_length=200)] | int
    message: str
    id: MessageId = None


class Channels:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._origins = Origins(service.settings.origins)
        self._sessions = WeakValueDictionary[str, Session]()
        self._recent = deque[Session](maxlen=2000)  # no socket holds on to a sender's session

    async def socket(self, socket: WebSocket) -> None:
        if not self._origins.admits(socket):
            log_refusal(socket)
            return await socket.close()
        address = network(socket.client.host if socket.client else "")
        with suppress(WebSocketDisconnect):
            await socket.accept()
            try:
                with self._service.limits.socket(address):
                    with _refusing():
                        session, welcome = await self._open(socket.query_params.get("conversation", ""))
                    await _send(socket, welcome)
                    del welcome  # or an idle socket would hold on to the whole history
                    await self._converse(socket, session, address)
            except Refusal as refusal:
                await _send(socket, {"type": "error", **_counted(refusal)})
                await socket.close(_TRY_LATER, refusal.code)

    async def admission(self, request: Request) -> Response:
        """A browser hides why a socket was refused from its page, so the widget asks here."""
        headers = {"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store"}
        return Response(None, 204 if self._origins.admits(request) else 403, headers)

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
        return session, await self._welcome(session, token, history)

    async def _welcome(self, session: Session, token: str, history: list[dict[str, Any]]) -> dict[str, Any]:
        bot, bookings = session.bot, await session.bookings()
        welcome = {"type": "welcome", "conversation": token, "history": history, "bookings": bookings}
        insight = {"insight": bot.insight(bot.agent.start(), None)} if self._service.settings.explain else {}
        return welcome | {"greeting": bot.greeting | insight, "table": bot.layout}

    async def _converse(self, socket: WebSocket, session: Session, address: str) -> None:
        """It reads one frame ahead, since a text that comes before a reply has left is no answer to that."""
        following, is_early = asyncio.ensure_future(socket.receive()), False
        try:
            while (event := await following)["type"] == "websocket.receive":
                following = asyncio.ensure_future(socket.receive())
                frame = event.get("bytes") or event.get("text", "").encode()
                answer = await self._answer(session, address, frame, is_early)
                is_early = following.done() and (is_early or answer["type"] == "reply")
                if following.done() and following.result()["type"] == "websocket.disconnect":
                    return
                await _send(socket, answer)
        finally:
            following.cancel()

    async def _answer(self, session: Session, address: str, frame: bytes, is_early: bool) -> dict[str, Any]:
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
                if is_early and message.text and message.seen is None:
                    message = msgspec.structs.replace(message, seen=-1)
                message = msgspec.structs.replace(message, address=address)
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
