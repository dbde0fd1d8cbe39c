"""A run in service, with the rows that are sold out taken off its table."""

import copy
import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, cast

import msgspec
import numpy as np

from ...agent import State
from ...agent.acts import Hello, Offer, ReqMore
from ...agent.insight import explain, move_names
from ...agent.observation import DIALOGUE_FACTS, SLOT_FACTS
from ...agent.replies import Decision, History
from ...agent.stages import calendar, nearest
from ...kb.schedule.slots import TOTAL
from ...kb.search import matching_rows
from ...kb.spec.keys import keys_in
from ...nlu.language import English
from ...nlu.nlg.wordbook import WORDS, language_file
from ...training import Run
from .buttons import Buttons
from .ledger import Ledger, Revision


class Bot:
    def __init__(self, run: Run) -> None:
        self.run, self.domain, self.agent = run, run.domain, run.agent
        self.features: dict[str, Any] = {
            "run_format": run.manifest.rejoinder_run,
            "dialogue_facts": DIALOGUE_FACTS,
            "slot_facts": SLOT_FACTS,
            "slots": run.domain.tracked,
            "moves": move_names(run.domain),
        }
        self.id = hashlib.sha256(msgspec.json.encode([run.manifest, self.features])).hexdigest()[:16]
        wording = cast(English, run.agent.language)
        self.labels = {name: wording.label(name) for name in run.domain.names}
        self.labels.setdefault(TOTAL, WORDS["total"])
        self.buttons = Buttons(wording)
        self._opening = replace(self.agent.start(), last_acts=(Hello(), ReqMore(opening=True)))
        self._hello, self.layout = wording.say(self._opening.last_acts, (), History()), self._layout()
        self.buttons.after(self._opening)  # found now, and not for the first user
        self._sold_out, self._is_emptied = np.zeros(len(run.domain.rows), bool), False
        self.ledger = Ledger(run.domain) if run.domain.task.stock or run.domain.diary else None
        self.revision: int | None = None  # of the bookings, as far as the agent's calendar has them
        # Load the parser and the compiled code now, and not in some user's turn.
        wording.warm_up()
        self.agent.turn(self.agent.resume(self.agent.start().to_json()), [Hello()])
        matching_rows(self.domain, ())
        nearest.warm_up(self.agent.start().terms)
        calendar.warm_up(self.agent.start())

    def insight(self, state: State, decision: Decision | None) -> dict[str, Any]:
        return explain(state, decision, self.agent.policy) | {"rows": len(self.domain.rows)}

    @property
    def greeting(self) -> dict[str, Any]:
        """Shaped like a reply, but no turn: the policy has learned with users who speak first."""
        acts, buttons = self._opening.last_acts, self.buttons.after(self._opening)  # rows may have passed
        return {"turn": 0, "acts": acts, "text": self._hello, "done": False, "buttons": buttons}

    def _layout(self) -> dict[str, Any]:
        """What a client needs to lay out a row."""
        tasks = [
            {"name_column": task.name_column, "columns": [name for name in task.slots if name in self.labels]}
            for task in self.domain.tasks
        ]
        kinds = {name: slot.type for name, slot in self.domain.slots.items()}
        return {
            "name_column": self.domain.task.name_column,
            "tasks": tasks,
            "labels": self.labels,
            "types": kinds,
            "details": [*self.domain.details, *[TOTAL] * (TOTAL not in self.domain.slots)],
            "timed": self.domain.timed,
            "total": cast(English, self.agent.language).phrases.total_pattern(),
            "stamp": language_file("server")["stamps"][self.domain.spec.language.booking],
        }

    def obstacle(self, offer: Offer) -> Literal["row_changed", "sold_out"] | None:
        """Why the rows of an offer can no longer be booked."""
        rows = list(map(self.domain.rows.find, keys_in(offer.key, self.domain.task.name)))
        if min(rows) < 0:
            return "row_changed"
        return "sold_out" if self._sold_out[rows].any() and not offer.changes else None  # it may be their own

    def stock(self, key: str) -> dict[str, int]:
        """How many may be booked in all, for each row of a booking."""
        rows = self.domain.rows
        return (
            {}
            if rows.stock is None
            else {part: int(rows.stock[rows.find(part)]) for part in keys_in(key, self.domain.task.name)}
        )

    def count(self, taken: Mapping[int, int], is_whole: bool) -> None:
        """Take in how much the bookings hold of these rows. If that `is_whole`, they hold no others."""
        stock = self.domain.rows.stock
        assert stock is not None
        sold_out, rows = stock == 0 if is_whole else self._sold_out.copy(), np.fromiter(taken, np.intp)
        sold_out[rows] = np.fromiter(taken.values(), np.int64) >= stock[rows]
        if not self._is_emptied:
            self._withdraw(sold_out)

    def follow(self, revision: Revision) -> None:
        """Take in what has been booked, changed and cancelled on a schedule."""
        diary = self.domain.diary
        assert diary
        if self.revision is None or revision.number > self.revision:
            known, self.agent = self.agent.domain, copy.copy(self.agent)
            dropped = revision.dropped if self.revision is not None else ()
            earlier = known.index.calendar.claims[: 0 if self.revision is None else None]
            self.agent.domain = known.with_claims(diary.claims(earlier, dropped, revision.claims))
            self.revision = revision.number

    def emptied(self) -> "Bot":
        """The same bot with nothing to offer, for while its table has no row that may be booked."""
        twin = copy.copy(self)
        twin._is_emptied = True
        twin._withdraw(np.ones_like(self._sold_out))
        return twin

    def _withdraw(self, sold_out: np.ndarray) -> None:
        if not np.array_equal(sold_out, self._sold_out):
            # An agent looks a conversation's rows up again when it finds that the domain is another.
            self._sold_out, self.agent = sold_out, copy.copy(self.agent)
            self.agent.domain = self.agent.domain.without(sold_out)
