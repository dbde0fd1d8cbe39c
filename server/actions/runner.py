"""Running the owner's rasa-sdk actions, and gathering what comes of them."""

import asyncio
import json
import logging
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ...kb.privacy.masking import Mask
from ..monitoring import ACTION_FAILURES, log
from ..settings import Settings, is_url
from .executors import Failed, Rejected, Unknown, in_process, on_server
from .responses import ActionMessage, Responses

_MOST_FOLLOWUPS = 5
_RASA_VERSION = "3.6.0"


class _Event(Struct):
    event: Any = None
    name: Any = None
    value: Any = None


class _Result(Struct):
    events: list[_Event] | None = None
    responses: list[dict[str, Any]] | None = None


@dataclass
class ActionOutcome:
    """`unknown` means that the action may or may not have done its work."""

    result: Literal["done", "rejected", "failed", "unknown"] = "unknown"
    slots: dict[str, Any] = field(default_factory=dict)
    resets_slots: bool = False
    is_refusal: bool = False  # these two are no slots to us, so that a reset does not undo them
    reference: str | None = None
    utterances: list[ActionMessage] = field(default_factory=list)

    @property
    def all_slots(self) -> dict[str, Any]:
        return self.slots | ({"booking_reference": self.reference} if self.reference else {})


class Actions:
    def __init__(self, settings: Settings) -> None:
        source = settings.actions or ""
        self._call = on_server(source) if is_url(source) else in_process(source, settings.action_names)
        self._timeout = settings.action_timeout
        self._responses = Responses(settings.responses)

    async def run(
        self, name: str, tracker: dict[str, Any], domain: dict[str, Any], mask: Mask
    ) -> ActionOutcome:
        """Run an action and those that it names to follow, within one time limit. The first one decides."""
        outcome, due = ActionOutcome(), name
        request = {"sender_id": tracker["sender_id"], "version": _RASA_VERSION, "domain": domain}
        try:
            async with asyncio.timeout(self._timeout):
                for _ in range(1 + _MOST_FOLLOWUPS):
                    now = tracker | {"slots": tracker["slots"] | outcome.all_slots}
                    answer = await self._call(request | {"next_action": due, "tracker": now})
                    due = self._take(_decoded(answer), outcome, now)
                    outcome.result = "done"
                    if not due:
                        break
        except Rejected:
            outcome.result = "done" if outcome.result == "done" else "rejected"
        except Failed as error:
            outcome.result = "done" if outcome.result == "done" else "failed"
            _note_failure(due, "failed", str(error), mask, error.__cause__)
        except Exception as error:  # nothing else proves that the work was not done
            cause = str(error) if isinstance(error, Unknown) else type(error).__name__
            _note_failure(due, "unknown", cause, mask)
        return outcome

    def _take(self, result: _Result, outcome: ActionOutcome, tracker: dict[str, Any]) -> str | None:
        """Add an action's result to the outcome. Returns the action that is to follow."""
        followup = None
        for event in result.events or ():
            if event.event == "slot" and event.name == "booking_refused":
                outcome.is_refusal = bool(event.value)
            elif event.event == "slot" and event.name == "booking_reference":
                outcome.reference = str(event.value) if event.value else None
            elif event.event == "slot" and event.name:
                outcome.slots[str(event.name)] = event.value
            elif event.event in ("reset_slots", "restart"):
                outcome.slots, outcome.resets_slots = {}, True
            elif event.event == "followup" and event.name not in (None, "action_listen"):
                followup = str(event.name)
        responses = result.responses or []
        if followup and followup.startswith("utter_"):
            responses, followup = [*responses, {"response": followup}], None
        slots, channel = tracker["slots"] | outcome.all_slots, tracker["latest_input_channel"]
        outcome.utterances += [self._responses.utterance(response, slots, channel) for response in responses]
        return followup


def _decoded(answer: bytes) -> _Result:
    """By way of `json`, because an action server writes NaN, which is no JSON and becomes null."""
    return msgspec.json.decode(msgspec.json.encode(json.loads(answer)), type=_Result)


def _note_failure(
    action: str | None, result: str, cause: str, mask: Mask, raised: BaseException | None = None
) -> None:
    ACTION_FAILURES.labels(result).inc()
    log("action failed", logging.ERROR, raised, mask, action=action, result=result, cause=cause)
