"""Bring your own simulated user: a plain Python class, heard through the same channel and judged alike."""

import importlib
import random
from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeAlias

from ..agent.acts import ActLike
from ..kb.constraints import Goal
from ..kb.errors import InputError, suggest


class User(Protocol):
    """One object plays one dialogue. The judge reads `goal` at the end, so replace it to change your mind."""

    goal: Goal

    def respond(self, acts: list[dict[str, Any]]) -> Iterable[ActLike]:
        """React to the agent's acts, which are empty on the first turn. Saying `bye` ends the dialogue."""
        ...


UserClass: TypeAlias = Callable[[Goal, random.Random], User]


def user_class(name: str | UserClass) -> UserClass:
    """Find a class given as `module:Class`."""
    if not isinstance(name, str):
        return name
    module_name, _, class_name = name.partition(":")
    if not module_name or not class_name or module_name.startswith("."):
        raise InputError(f"{name!r} does not name a user; write it as module:Class")
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"cannot import {module_name!r} ({error}); put it in this folder or install it"
        ) from None
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    if class_name not in classes:
        raise InputError(f"{module_name} has no class {class_name!r}; {suggest(class_name, classes)}")
    if not hasattr(classes[class_name], "respond"):
        raise InputError(f"{name} has no method respond(acts); see docs/simulator.md")
    return classes[class_name]
