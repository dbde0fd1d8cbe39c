"""Stock for a process that has no database: its own bookings, kept in memory across conversations."""

import copy

import numpy as np

from ..kb.spec.keys import keys_in
from .acts import Book
from .conversation import Conversation
from .dialogue_manager import Agent
from .replies import BookingResult


class MemoryStock:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._domain = copy.copy(agent), agent.domain
        self._left = None if (stock := agent.domain.rows.stock) is None else stock.copy()

    def conversation(self) -> Conversation:
        return Conversation(self._agent, book=self._book)

    def _book(self, booking: Book) -> BookingResult:
        domain, left = self._domain, self._left
        if left is None:
            return "done"
        rows = [domain.rows.find(key) for key in keys_in(booking.key, domain.task.name)]
        if (left[rows] < (wanted := np.array(domain.quantities(booking.values)))).any():
            return "refused"
        left[rows] -= wanted
        if not left[rows].all():
            self._agent.domain = domain.without(left == 0)
        return "done"
