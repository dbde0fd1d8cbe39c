"""A grammar of what users type, read from a file in lang/en/.

A line `= name` starts a rule, and each line after it is a template. `(a|b|)` is one of several, `<name>` is
another rule, and `{name}` is filled in by the caller.
"""

import re
from collections.abc import Iterator
from functools import cache
from random import Random
from typing import TypeAlias, get_args

from ...kb.constraints import Split
from .tokens import ENGLISH

Rules: TypeAlias = dict[str, list[list[str]]]  # for each template, all the ways to take its choices
_CHOICE = re.compile(r"\(([^()]*)\)")
_REFERENCE = re.compile(r"<([a-z][\w.]*)>|\{(\w+)\}")
_ENOUGH_TO_SHARE = 6  # templates, so that each split has a choice


class Wording:
    """One split's share of a file: every third template of a rule that has enough, or else all of them."""

    def __init__(self, file: str, split: Split, draw: Random) -> None:
        self.rules, self.draw = _share(file, split), draw

    def first(self, *names: str) -> str | None:
        """The first of these rules that the file has."""
        return next((name for name in names if name in self.rules), None)

    def listed(self, name: str) -> list[str]:
        return [way for ways in self.rules[name] for way in ways]

    def say(self, *names: str, **fillings: str) -> str:
        """Words from the first of these rules that the file has."""
        template = self.draw.choice(self.draw.choice(self.rules[self.first(*names) or names[-1]]))
        return _REFERENCE.sub(lambda at: self.say(at[1], **fillings) if at[1] else fillings[at[2]], template)


@cache
def _share(file: str, split: Split) -> Rules:
    splits = get_args(Split)
    return {
        name: templates[splits.index(split) :: len(splits)]
        if len(templates) >= _ENOUGH_TO_SHARE
        else templates
        for name, templates in read_rules(file).items()
    }


def read_rules(file: str) -> Rules:
    found: Rules = {}
    for block in (ENGLISH / f"{file}.txt").read_text("utf-8").split("\n= ")[1:]:
        name, *lines = [line for line in block.splitlines() if line and not line.startswith("# ")]
        found[name.strip()] = [[" ".join(way.split()) for way in _ways(line)] for line in lines]
    return found


def _ways(template: str) -> Iterator[str]:
    if not (choice := _CHOICE.search(template)):
        yield template.replace("\\", "")
        return
    for option in choice[1].split("|"):
        yield from _ways(template[: choice.start()] + option + template[choice.end() :])
