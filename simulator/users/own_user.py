"""Bring your own simulated user: a plain Python class, heard through the same channel and judged alike."""

import random
from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeAlias

from ...agent.acts import ActLike
from ...kb.constraints import Goal
from ...kb.plugins import find_class


class User(Protocol):
    """One object plays one dialogue. The judge reads `goal` at the end, so replace it to change your mind."""

    goal: Goal

    def respond(self, acts: list[dict[str, Any]]) -> Iterable[ActLike]:
        """React to the agent's acts, which are empty on the first turn. Saying `bye` ends the dialogue."""
        ...


UserClass: TypeAlias = Callable[[Goal, random.Random], User]


def user_class(name: str | UserClass) -> UserClass:
    """Find a class given as `module:Class`."""
    return find_class(name, "user", "respond") if isinstance(name, str) else name
