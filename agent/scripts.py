"""Reading scripted conversations: what a user types, and what should come of each line."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from ..kb.errors import InputError, brief, suggest
from ..kb.spec.schema import read_moment

CHECKS = ("heard", "wishes", "move", "rows", "notices", "says", "never says")
GO_ON = "..."  # the user has no further wish, and answers until the bot shows rows
MAX_CHARACTERS = 5_000_000


class Check(NamedTuple):
    line: int
    name: str
    expected: str


@dataclass(frozen=True)
class Step:
    line: int
    text: str | None  # None for GO_ON
    checks: list[Check] = field(default_factory=list)
    now: datetime | None = None


@dataclass(frozen=True)
class Script:
    line: int
    title: str
    steps: list[Step] = field(default_factory=list)


def read_scripts(text: str) -> list[Script]:
    """Raises InputError, whose message starts with the line. No line is passed over but a comment."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"line 1: a file holds at most {MAX_CHARACTERS:,} characters; split it")
    scripts: list[Script] = []
    now = None  # it holds for the rest of the file
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        if line.startswith("=="):
            scripts.append(Script(number, line.strip("= \t") or "untitled"))
            continue
        name, _, value = line.partition(":")
        try:
            if name.strip().casefold() == "now":
                now = read_moment(value.strip())
            else:
                scripts = scripts or [Script(number, "untitled")]
                _add(scripts[-1].steps, number, line, now)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if empty := next((script for script in scripts or [Script(1, "")] if not script.steps), None):
        raise InputError(f"line {empty.line}: the user says nothing; add a line such as `user: hello`")
    return scripts


def _add(steps: list[Step], number: int, line: str, now: datetime | None) -> None:
    if line in (GO_ON, "\u2026"):
        steps.append(Step(number, None, now=now))
        return
    if not (found := re.fullmatch(r"([^:]{1,20}):\s*(.+)", line, re.DOTALL)):
        raise InputError(
            f"{brief(line)} is not a step; write `user: TEXT`, a check such as `move: offer`, or ..."
        )
    name, value = " ".join(found[1].casefold().split()), found[2]
    if name == "user":
        steps.append(Step(number, value, now=now))
    elif name not in CHECKS:
        raise InputError(f"there is no check {name!r}; {suggest(name, ('user', 'now', *CHECKS))}")
    elif not steps:
        raise InputError(f"`{name}` comes before the user has spoken; put it under a `user:` line")
    else:
        steps[-1].checks.append(Check(number, name, value))
