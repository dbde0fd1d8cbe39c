"""Ordinary rasa-sdk actions for the built-in restaurants. They keep a reservation book in SQLite.

From this folder:

    rejoinder serve RUN --actions table_actions --book-action action_reserve \\
        --cancel-action action_release --validate-action validate_reservation_form

Or start `python -m rasa_sdk --actions table_actions`, and give `--actions http://127.0.0.1:5055/webhook`.
"""

import sqlite3
from contextlib import closing
from typing import Any

from rasa_sdk import Action, FormValidationAction, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher

LARGEST_TABLE = 8


def execute(statement: str, *values: object) -> Any:
    with closing(sqlite3.connect("reservations.db", isolation_level=None)) as book:
        book.execute(
            "CREATE TABLE IF NOT EXISTS reservations "
            "(number INTEGER PRIMARY KEY AUTOINCREMENT, key UNIQUE, name, time, people, UNIQUE (name, time))"
        )
        return book.execute(statement, values).fetchone()


class Reserve(Action):
    """Each restaurant takes one party at each time."""

    def name(self) -> str:
        return "action_reserve"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict) -> list[dict]:
        key, *party = map(tracker.get_slot, ("idempotency_key", "name", "time", "people"))
        # A second try after a timeout comes with the same key, and so finds the first try's row.
        execute("INSERT OR IGNORE INTO reservations VALUES (NULL, ?, ?, ?, ?)", key, *party)
        if not (found := execute("SELECT number FROM reservations WHERE key = ?", key)):
            dispatcher.utter_message(text=f"{party[0]} is full at {party[1]}.")
            return [SlotSet("booking_refused", True)]
        dispatcher.utter_message(text="We hold your table for 15 minutes.")
        return [SlotSet("booking_reference", f"R{found[0]}")]


class Release(Action):
    def name(self) -> str:
        return "action_release"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict) -> list[dict]:
        execute("DELETE FROM reservations WHERE 'R' || number = ?", tracker.get_slot("booking_reference"))
        return []


class ValidateReservation(FormValidationAction):
    def name(self) -> str:
        return "validate_reservation_form"

    def validate_people(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict
    ) -> dict[str, Any]:
        if str(value).isdecimal() and int(value) > LARGEST_TABLE:
            dispatcher.utter_message(text=f"Our largest table seats {LARGEST_TABLE}.")
            return {"people": None}
        return {"people": value}
