"""A conversation that keeps its own state, for callers who do not need the pure functions."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from .acts import ActLike, Book
from .dialogue_manager import Agent
from .replies import BookingResult, Reply


class Conversation:
    """`book` carries out a booking and says how it went. Without it, every booking counts as done."""

    def __init__(
        self, agent: Agent, saved: Any = None, *, book: Callable[[Book], BookingResult] | None = None
    ) -> None:
        self._agent, self._book = agent, book
        self.state = agent.start() if saved is None else agent.resume(saved)

    def send(self, said: str | Iterable[ActLike]) -> Reply:
        """Send text or a list of acts. If this raises, the conversation is as it was."""
        state, reply = self._agent.turn(self.state, said)
        if reply.booking:
            state, settled = self._agent.settle(state, self._book(reply.booking) if self._book else "done")
            reply = replace(settled, heard=reply.heard)
        self.state = state
        return reply

    def save(self) -> dict[str, Any]:
        """The state as JSON, to pass as `saved` later."""
        return self.state.to_json()
