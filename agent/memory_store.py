"""Bookings for a process that has no database: its own, kept in memory across conversations."""

import copy
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ..kb.schedule.diary import Claim
from .acts import Book
from .bookings import Booked, StoreView, new_reference, title_of, with_kept_details, without_contacts
from .dialogue_manager import Agent


class MemoryStore:
    """Its `agent` knows what has been booked."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self._domain = copy.copy(agent), agent.domain
        self._bookings: dict[str, Booked] = {}
        self.messages: list[str] = []  # for the owner
        self._left = None if (stock := agent.domain.rows.stock) is None else stock.copy()

    def view(self, own: Sequence[str], references: Sequence[str]) -> StoreView:
        """`own` are the references of the conversation's bookings, newest first."""
        others = (
            self._bookings[one]
            for one in dict.fromkeys(references)
            if one in self._bookings and one not in own
        )
        public = (replace(one, values=without_contacts(self._domain, one.values)) for one in others)
        return StoreView((*(self._bookings[one] for one in own if one in self._bookings), *public))

    def book(self, request: Book) -> Booked | None:
        """Make or change a booking. None if it cannot be had, and then nothing has changed."""
        domain, old = self._domain, self._bookings.get(request.changes or "")
        values = with_kept_details(domain, old.values, request.values) if old else request.values
        new = Booked(
            old.reference if old else new_reference(), "done", request.key, title_of(domain, values), values
        )
        claim = None
        if domain.diary:
            index = self.agent.domain.current().index
            if not (claim := domain.diary.claim(index, domain.rows.find(new.key), values, request.changes)):
                return None
        return new if self._put(new, claim) else None

    def cancel(self, reference: str) -> None:
        self._put(replace(self._bookings[reference], status="cancelled"), None)

    def _put(self, booking: Booked, claim: Claim | None) -> bool:
        domain, reference = self._domain, booking.reference
        if self._left is not None:
            left = self._left + self._taken(self._bookings.get(reference)) - self._taken(booking)
            if (left < 0).any():
                return False
            self._left, self.agent.domain = left, domain.without(left == 0)
        if domain.diary:
            new, claims = [(reference, claim)] if claim else [], self.agent.domain.index.calendar.claims
            self.agent.domain = domain.with_claims(domain.diary.claims(claims, [reference], new))
        self._bookings[reference] = booking
        return True

    def _taken(self, booking: Booked | None) -> np.ndarray:
        taken = np.zeros(len(self._domain.rows), np.int64)
        if booking and booking.status != "cancelled":
            for task, row in self._domain.rows_in(booking.key).items():
                taken[row] = self._domain.quantities(booking.values)[task]
        return taken
