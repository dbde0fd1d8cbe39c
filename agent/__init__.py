"""One conversation, with no I/O: acts, the tracker, the moves and their masks."""

from .conversation import Conversation
from .dialogue_manager import Agent
from .memory_store import MemoryStore
from .protocols import Language, Policy
from .replies import BookingResult, Notice, Reply
from .state import State

__all__ = [
    "Agent",
    "BookingResult",
    "Conversation",
    "Language",
    "MemoryStore",
    "Notice",
    "Policy",
    "Reply",
    "State",
]
