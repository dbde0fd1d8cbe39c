"""Reaching a rasa-sdk action, in this process or on an action server, and what its failures prove."""

import asyncio
import importlib
import inspect
import math
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeAlias, cast

import anyio
import anyio.to_thread
import httpx
import msgspec
from msgspec import Struct

from ...kb.errors import InputError, suggest
from .outbound import client_for

Call: TypeAlias = Callable[[dict[str, Any]], Awaitable[bytes]]
# rasa-sdk reports its own troubles as it does an action's exception: that it stopped waiting for the
# action, or could not send what the action returned.
_NOT_THE_ACTIONS = re.compile(
    "^Response Timeout$|^Service Unavailable$|ActionExecutorRunResult|JSON serializable|Unable to serialize"
    "|when encoding|too big to convert|recursion level|surrogates not allowed|object is not iterable"
)


class Rejected(Exception):
    """The action declined."""


class Failed(Exception):
    """The action raised, or was never reached."""


class Unknown(Exception):
    """The action may have done its work."""


class _Complaint(Struct):
    """rasa-sdk's answer when it has no result. A proxy's has no such fields."""

    error: str = ""
    action_name: str | None = None
    request_body: Any = None


def on_server(url: str) -> Call:
    client = client_for(url)

    async def call(request: dict[str, Any]) -> bytes:
        headers = {"Content-Type": "application/json"}
        if key := request["tracker"]["slots"].get("idempotency_key"):
            headers["Idempotency-Key"] = key
        try:
            response = await client.post(url, content=msgspec.json.encode(request), headers=headers)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):  # all before anything is sent
            raise Failed("the action server cannot be reached") from None
        if response.status_code != 200:
            raise _meaning(response)
        return response.content

    return call


def _meaning(response: httpx.Response) -> Exception:
    status, complaint = response.status_code, _Complaint()
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        complaint = msgspec.json.decode(response.content, type=_Complaint)
    if status == 400 and complaint.action_name:
        return Rejected()
    never_ran = status in (404, 449) and complaint.action_name
    has_raised = status == 500 and complaint.request_body and not _NOT_THE_ACTIONS.search(complaint.error)
    kind = Failed if never_ran or has_raised else Unknown
    return kind(f"the action server answered {status}")  # its body quotes the user


def in_process(module: str, names: list[str]) -> Call:
    executor, threads = _executor(module, names), anyio.CapacityLimiter(math.inf)

    def run(request: bytes) -> bytes:
        result = asyncio.run(executor.run(msgspec.json.decode(request)))
        return msgspec.json.encode({"events": result.events, "responses": result.responses}, enc_hook=str)

    async def call(request: dict[str, Any]) -> bytes:
        """On a thread and a loop of its own, because even an async action may block."""
        if (name := request["next_action"]) not in executor.actions:
            raise Failed(f"there is no action named {name!r}")
        body = msgspec.json.encode(request)
        return await anyio.to_thread.run_sync(run, body, abandon_on_cancel=True, limiter=threads)

    return call


def _executor(module: str, names: list[str]) -> Any:
    try:
        from rasa_sdk import Action, ActionExecutionRejection
        from rasa_sdk.executor import ActionExecutor
    except ImportError:
        raise InputError("actions in this process need rasa-sdk; install rejoinder's `rasa` extra") from None
    try:
        members = vars(importlib.import_module(module)).values()
    except (ModuleNotFoundError, TypeError) as error:
        raise InputError(
            f"cannot import {module!r} ({error}); give a module in this folder, or a URL"
        ) from None

    def watched(action: Any) -> Callable[..., Any]:
        """Only what `run` itself raises is the action's failure. Whatever goes wrong later is unknown."""

        async def run(dispatcher: Any, tracker: Any, domain: Any) -> Any:
            try:
                events = action.run(dispatcher, tracker, domain)
                return await events if inspect.isawaitable(events) else events
            except ActionExecutionRejection:
                raise Rejected from None
            except BaseException as error:  # even sys.exit() must end only the action
                raise Failed(f"it raised {type(error).__name__}") from error

        return run

    executor = ActionExecutor()
    for member in members:
        is_action = inspect.isclass(member) and issubclass(member, Action) and not inspect.isabstract(member)
        if is_action and not member.__module__.startswith("rasa_sdk."):
            with suppress(NotImplementedError):  # a base class of the owner's, which has no name
                action = cast(Any, member())
                executor.register_function(action.name(), watched(action))
    for name in names:
        if name not in executor.actions:
            raise InputError(f"{module} has no action named {name!r}; {suggest(name, executor.actions)}")
    return executor
