"""Actions for the tests. What the booking does is set by the size of the party."""

import asyncio
import json
import time
from pathlib import Path

from rasa_sdk import Action, ActionExecutionRejection, FormValidationAction
from rasa_sdk.events import AllSlotsReset, FollowupAction, SlotSet

FAILS_ONCE, HANGS, REJECTS, SUGGESTS, CHAINS, LOOPS, KEEPS, COUNTS = range(3, 11)


def note(name, tracker):
    heard = {"intent": tracker.get_intent_of_latest_message(), "channel": tracker.get_latest_input_channel()}
    with Path("calls.jsonl").open("a") as file:
        file.write(json.dumps({"action": name, **heard, **tracker.slots}) + "\n")


class Book(Action):
    def name(self):
        return "action_book"

    async def run(self, dispatcher, tracker, domain):
        people, key = tracker.get_slot("people"), tracker.get_slot("idempotency_key")
        note(self.name(), tracker)
        if people == FAILS_ONCE and Path("calls.jsonl").read_text().count(key) == 1:
            raise RuntimeError(f"secret detail\n{tracker.latest_message['text']}")
        while people == HANGS and not Path(f"release-{key}").exists():
            time.sleep(0.02)  # blocks its event loop, as careless actions do
        if people == REJECTS:
            raise ActionExecutionRejection(self.name())
        if people == SUGGESTS:
            return [SlotSet("booking_refused", True), AllSlotsReset(), SlotSet("people", 2)]
        if people == COUNTS:
            return dispatcher.utter_message(text=42)
        if people in (CHAINS, LOOPS):
            return [SlotSet("table", 12), FollowupAction("action_thank")]
        dispatcher.utter_message(text="See you!", image="https://127.0.0.1/map.png")
        dispatcher.utter_message(
            buttons=[{"title": "Italian next", "payload": '/inform{"cuisine": "Italian"}'}]
        )
        return [SlotSet("booking_reference", f"OWN-{people}")]


class Odd(Action):
    def name(self):
        return "action_odd"

    async def run(self, dispatcher, tracker, domain):
        if (does := tracker.get_slot("does")) == "linger":
            await asyncio.sleep(60)
        return {
            "return no list": True,
            "return an object": [SlotSet("receipt", object())],
            "return NaN": [SlotSet("price", float("nan"))],
        }[does]


class Thank(Action):
    def name(self):
        return "action_thank"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(response="utter_seated", side="window")
        return [FollowupAction(self.name())] if tracker.get_slot("people") == LOOPS else []


class Cancel(Action):
    def name(self):
        return "action_cancel"

    def run(self, dispatcher, tracker, domain):
        note(self.name(), tracker)
        if tracker.get_slot("people") == KEEPS:
            raise ActionExecutionRejection(self.name())
        return []


class Validate(FormValidationAction):
    def name(self):
        return "validate_table_form"

    def validate_area(self, value, dispatcher, tracker, domain):
        if value == "Moon":
            dispatcher.utter_message(text="We do not go that far.")
            return {"area": None}
        if value == "crash":
            raise RuntimeError
        return (
            {"area": "South", "cuisine": "Italian", "voucher": "QUAY"} if value == "quay" else {"area": value}
        )
