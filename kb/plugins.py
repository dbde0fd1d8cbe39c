"""Finding a class that the owner names as `module:Class`."""

import importlib

from .errors import InputError, suggest


def find_class(name: str, role: str, method: str) -> type:
    """The class that plays `role`, which must have `method`. Raises InputError."""
    module_name, _, class_name = name.partition(":")
    if not module_name or not class_name or module_name.startswith("."):
        raise InputError(f"{name!r} does not name a {role}; write it as module:Class")
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"cannot import {module_name!r} ({error}); put it in this folder or install it"
        ) from None
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    if class_name not in classes:
        raise InputError(f"{module_name} has no class {class_name!r}; {suggest(class_name, classes)}")
    if not hasattr(classes[class_name], method):
        raise InputError(f"{name} has no method {method}; see docs/python.md")
    return classes[class_name]
