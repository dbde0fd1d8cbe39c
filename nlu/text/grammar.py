"""A grammar of what users type, read from a file in lang/en/.

A line `= name` starts a rule, and each line after it is a template. `(a|b|)` is one of several, `<name>` is
another rule, `{name}` is filled in by the caller, and `[words]` marks a span.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from random import Random
from typing import TypeAlias

from ...kb.constraints import Split
from .tokens import ENGLISH

Rules: TypeAlias = dict[str, list[list[str]]]  # for each template, all the ways to take its choices
Filling: TypeAlias = str | Callable[[], str]
_CHOICE = re.compile(r"\(([^()]*)\)")
_HOLE = re.compile(r"<([a-z][\w.?]*)>|\{(\w+)\}|\[([^\]]+)\]")


class Grammar:
    def __init__(self, split: Split, random: Random) -> None:
        self.rules, self._random = rules(split), random

    def first(self, *names: str) -> str | None:
        """The first of these rules that the grammar has."""
        return next((name for name in names if name in self.rules), None)

    def say(self, rule: str, fillings: Mapping[str, Filling], mark: Callable[[str], str] = str) -> str:
        def fill(hole: re.Match[str]) -> str:
            if hole[1]:
                return self.say(hole[1], fillings, mark)
            filling = mark(hole[3]) if hole[3] else fillings[hole[2]]
            return filling if isinstance(filling, str) else filling()

        for _ in range(50):
            template = self._random.choice(self._random.choice(self.rules[rule]))
            if all(name in fillings for name in re.findall(r"\{(\w+)\}", template)):
                return _HOLE.sub(fill, template)
        raise KeyError(f"the rule {rule} needs more than {sorted(fillings)}")


def read_rules(file: str) -> Rules:
    found: Rules = {}
    for block in (ENGLISH / f"{file}.txt").read_text("utf-8").split("\n= ")[1:]:
        name, *lines = [line for line in block.splitlines() if line and not line.startswith("# ")]
        found[name.strip()] = [[" ".join(way.split()) for way in _ways(line)] for line in lines]
    return found


@cache
def rules(split: Split) -> Rules:
    """Held-out wording loses the templates that training has, except wordless ones and a rule's last."""
    found = read_rules(split)
    if split == "train":
        return found
    trained = {way for templates in rules("train").values() for ways in templates for way in ways}
    trained = {way for way in trained if re.search("[a-z]", _HOLE.sub("", way))}
    for name, templates in found.items():
        if name not in ("and", "or", "both", "join"):  # English has too few of these to hold any out
            unseen = [[way for way in ways if way not in trained] for ways in templates]
            found[name] = [ways for ways in unseen if ways] or templates
    return found


def _ways(template: str) -> Iterator[str]:
    if not (choice := _CHOICE.search(template)):
        yield template.replace("\\", "")
        return
    for option in choice[1].split("|"):
        yield from _ways(template[: choice.start()] + option + template[choice.end() :])
