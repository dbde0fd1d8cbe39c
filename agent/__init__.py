"""One conversation, with no I/O: acts, the tracker, the moves and their masks."""

from .conversation import Conversation
from .protocols import Language, Policy
from .replies import BookingResult, Notice, Reply
from .state import State
from .turns import Agent

__all__ = ["Agent", "BookingResult", "Conversation", "Language", "Notice", "Policy", "Reply", "State"]
