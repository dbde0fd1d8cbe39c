"""Running the owner's rasa-sdk actions, in this process or on an action server."""

import asyncio
import importlib
import inspect
import logging
import math
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

import anyio
import anyio.to_thread
import httpx
import msgspec
import yaml
from msgspec import Struct

from ..kb.errors import InputError, reading, suggest
from ..kb.masking import Mask
from .monitoring import ACTION_FAILURES, log
from .settings import Settings, is_url

_MOST_FOLLOWUPS = 5
_RASA_VERSION = "3.6.0"
Call: TypeAlias = Callable[[dict[str, Any]], Awaitable[bytes]]


class _Rejected(Exception):
    """The action declined."""


class _Failed(Exception):
    """The action raised, or was never reached."""


class RasaButton(Struct):
    title: Any = ""  # often a number
    payload: Any = ""


class Utterance(Struct):
    text: str | None = None
    buttons: list[RasaButton] | None = None
    image: str | None = None
    attachment: Any = None
    custom: Any = None


class _Event(Struct):
    event: str
    name: str | None = None
    value: Any = None


class _Result(Struct):
    events: list[_Event] = []
    responses: list[dict[str, Any]] = []


class _Responses(Struct):
    responses: dict[str, list[Utterance]]


@dataclass
class Outcome:
    """`unknown` means that the action may or may not have done its work."""

    result: Literal["done", "rejected", "failed", "unknown"] = "unknown"
    slots: dict[str, Any] = field(default_factory=dict)
    resets_slots: bool = False
    is_refusal: bool = False  # these two are no slots to us, so that a reset does not undo them
    reference: str | None = None
    utterances: list[Utterance] = field(default_factory=list)

    @property
    def all_slots(self) -> dict[str, Any]:
        return self.slots | ({"booking_reference": self.reference} if self.reference else {})


class Actions:
    def __init__(self, settings: Settings, client: httpx.AsyncClient) -> None:
        source = settings.actions or ""
        self._call = (
            _on_server(source, client) if is_url(source) else _in_process(source, settings.action_names)
        )
        self._timeout = settings.action_timeout
        self._responses = _read_responses(settings.responses) if settings.responses else {}

    async def run(self, name: str, tracker: dict[str, Any], domain: dict[str, Any], mask: Mask) -> Outcome:
        """Run an action and those that it names to follow, within one time limit. The first one decides."""
        outcome, due = Outcome(), name
        request = {"sender_id": tracker["sender_id"], "version": _RASA_VERSION, "domain": domain}
        try:
            async with asyncio.timeout(self._timeout):
                for _ in range(1 + _MOST_FOLLOWUPS):
                    now = tracker | {"slots": tracker["slots"] | outcome.all_slots}
                    answer = await self._call(request | {"next_action": due, "tracker": now})
                    due = self._take(msgspec.json.decode(answer, type=_Result), outcome, now["slots"])
                    outcome.result = "done"
                    if not due:
                        break
        except _Rejected:
            outcome.result = "done" if outcome.result == "done" else "rejected"
        except _Failed as error:
            outcome.result = "done" if outcome.result == "done" else "failed"
            _note_failure(due, "failed", str(error), mask, error.__cause__)
        except (TimeoutError, httpx.HTTPError, msgspec.MsgspecError) as error:
            _note_failure(due, "unknown", type(error).__name__, mask)
        return outcome

    def _take(self, result: _Result, outcome: Outcome, slots: dict[str, Any]) -> str | None:
        """Add an action's result to the outcome. Returns the action that is to follow."""
        followup = None
        for event in result.events:
            if event.event == "slot" and event.name == "booking_refused":
                outcome.is_refusal = bool(event.value)
            elif event.event == "slot" and event.name == "booking_reference":
                outcome.reference = str(event.value) if event.value else None
            elif event.event == "slot" and event.name:
                outcome.slots[event.name] = event.value
            elif event.event in ("reset_slots", "restart"):
                outcome.slots, outcome.resets_slots = {}, True
            elif event.event == "followup" and event.name != "action_listen":
                followup = event.name
        responses = result.responses
        if followup and followup.startswith("utter_"):
            responses, followup = [*responses, {"response": followup}], None
        outcome.utterances += [self._utterance(response, slots | outcome.all_slots) for response in responses]
        return followup

    def _utterance(self, response: dict[str, Any], slots: dict[str, Any]) -> Utterance:
        given = {name: value for name, value in response.items() if value}
        if name := given.get("response"):
            if not self._responses.get(name):
                log("no such response; give its file as --responses", logging.WARNING, response=name)
            template, values = (self._responses.get(name) or [Utterance()])[0], slots | response
            text = re.sub(
                r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), template.text or ""
            )
            given = msgspec.to_builtins(template) | {"text": text} | given
        return msgspec.convert(given, Utterance)


def _note_failure(
    action: str | None, result: str, cause: str, mask: Mask, raised: BaseException | None = None
) -> None:
    ACTION_FAILURES.labels(result).inc()
    log("action failed", logging.ERROR, raised, mask, action=action, result=result, cause=cause)


class _RasaLoader(yaml.SafeLoader):
    """Rasa reads YAML 1.2, in which a button's `title: Yes` is text."""


_RasaLoader.add_constructor(
    "tag:yaml.org,2002:bool",
    lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value),
)


def _read_responses(path: Path) -> dict[str, list[Utterance]]:
    with reading(path):
        text = path.read_text("utf-8-sig")
    try:
        return msgspec.convert(yaml.load(text, _RasaLoader), _Responses).responses
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}; give a Rasa domain file that has `responses`") from None


def _on_server(url: str, client: httpx.AsyncClient) -> Call:
    async def call(request: dict[str, Any]) -> bytes:
        headers = {"Content-Type": "application/json"}
        if key := request["tracker"]["slots"].get("idempotency_key"):
            headers["Idempotency-Key"] = key
        try:
            response = await client.post(url, content=msgspec.json.encode(request), headers=headers)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise _Failed("the action server cannot be reached") from None
        if response.status_code == 400 and b'"action_name"' in response.content:
            raise _Rejected
        if response.status_code in (502, 504):  # a proxy lost the action server, perhaps halfway
            response.raise_for_status()
        if response.status_code != 200:
            raise _Failed(f"the action server answered {response.status_code}")  # its body quotes the user
        return response.content

    return call


def _in_process(module: str, names: list[str]) -> Call:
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
    executor, threads = ActionExecutor(), anyio.CapacityLimiter(math.inf)
    for member in members:
        is_action = inspect.isclass(member) and issubclass(member, Action) and not inspect.isabstract(member)
        if is_action and not member.__module__.startswith("rasa_sdk."):
            with suppress(NotImplementedError):  # a base class of the owner's, which has no name
                executor.register_action(member)  # pyright: ignore[reportArgumentType]
    for name in names:
        if name not in executor.actions:
            raise InputError(f"{module} has no action named {name!r}; {suggest(name, executor.actions)}")

    def run(request: bytes) -> bytes:
        try:
            result: Any = asyncio.run(executor.run(msgspec.json.decode(request)))
        except ActionExecutionRejection:
            raise _Rejected from None
        except BaseException as error:  # even sys.exit() must end only the action
            raise _Failed(f"it raised {type(error).__name__}") from error
        return msgspec.json.encode({"events": result.events, "responses": result.responses}, enc_hook=str)

    async def call(request: dict[str, Any]) -> bytes:
        """On a thread and a loop of its own, because even an async action may block."""
        body = msgspec.json.encode(request)
        return await anyio.to_thread.run_sync(run, body, abandon_on_cancel=True, limiter=threads)

    return call
