"""A conversation that keeps its own state, for callers who do not need the pure functions."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from .acts import ActLike, Book
from .dialogue_manager import Agent
from .memory_store import MemoryStore
from .replies import BookingResult, Reply
from .state import State


class Conversation:
    """Bookings go to `book`, which says how each went, or to a `store`, where they can also be changed.

    With neither, every booking counts as done.
    """

    def __init__(
        self,
        agent: Agent,
        saved: Any = None,
        *,
        book: Callable[[Book], BookingResult] | None = None,
        store: MemoryStore | None = None,
    ) -> None:
        self._agent, self._book, self._store = store.agent if store else agent, book, store
        self._own: list[str] = []  # the references of its bookings, newest first
        self.state = self._agent.start() if saved is None else self._agent.resume(saved)

    def send(self, said: str | Iterable[ActLike]) -> Reply:
        """Send text or a list of acts. If this raises, the conversation is as it was."""
        self.state, reply = self._with_a_store(self._store, said) if self._store else self._without_one(said)
        return reply

    def save(self) -> dict[str, Any]:
        """The state as JSON, to pass as `saved` later."""
        return self.state.to_json()

    def _without_one(self, said: str | Iterable[ActLike]) -> tuple[State, Reply]:
        state, reply = self._agent.turn(self.state, said)
        if not reply.booking:
            return state, reply
        state, settled = self._agent.settle(state, self._book(reply.booking) if self._book else "done")
        return state, replace(settled, heard=reply.heard)

    def _with_a_store(self, store: MemoryStore, said: str | Iterable[ActLike]) -> tuple[State, Reply]:
        agent = self._agent
        heard = agent.understand(self.state, said)
        view = store.view(self._own, agent.references(self.state, heard) or ())
        state, reply = agent.turn(self.state, heard, view, isinstance(said, str))
        store.messages += [] if reply.message is None else [reply.message]
        if reply.cancellation:
            store.cancel(reply.cancellation.reference)
            state, settled = agent.settle(state, "done", store=view)
        elif reply.booking:
            booked = store.book(reply.booking)
            self._own[:0] = [booked.reference] if booked and not reply.booking.changes else []
            state, settled = agent.settle(state, "done" if booked else "refused", booked=booked, store=view)
        else:
            return state, reply
        return state, replace(settled, heard=reply.heard)
