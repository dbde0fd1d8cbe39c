"""Loading a language's rules into one tree of patterns for each goal. The file explains its notation."""

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple, TypeVar

from .values import Frame

_Action = Callable[[Frame, tuple[Any, ...]], Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
OPERATIONS: dict[str, Callable[..., Any]] = {}


def operation(function: _Function) -> _Function:
    """Rules may name it. It takes the frame first, and gives a value, a list of rivals, or None to refuse."""
    OPERATIONS[function.__name__] = function
    return function


class Rule(NamedTuple):
    category: str
    pattern: tuple[str, ...]
    action: _Action | None  # none for a category without values
    cost: int
    goal: str | None


class Node(NamedTuple):
    children: dict[str, "Node"]
    rules: list[Rule]


class Grammar:
    def __init__(self, text: str) -> None:
        self._rules: dict[str, list[Rule]] = {}
        self._trees: dict[str, Node] = {}
        self.words: dict[str, list[str]] = {}  # each with the choices, such as "a|an", that it is one of
        category = ""
        for line in text.splitlines():
            if line.startswith("= "):
                category = line[2:].strip()
            elif line.strip() and not line.startswith("# ") and line != "#":
                self._rules.setdefault(category, []).extend(_rule(category, r) for r in line.split(" ; "))
        items = (i.removesuffix("?") for rules in self._rules.values() for r in rules for i in r.pattern)
        for choice in dict.fromkeys(item for item in items if not _is_category(item)):
            for word in choice.split("|"):
                self.words.setdefault(word, []).append(choice)

    def tree(self, goal: str) -> Node:
        """Only the rules that can lead to the goal, so that no time goes on dates in a price."""
        if goal not in self._trees:
            root, wanted = Node({}, []), [goal, "_LEAD", "_TAIL"]
            for rule in (r for name in wanted for r in self._rules.get(name, ()) if r.goal in (None, goal)):
                for symbols in _spelt_out(rule.pattern):
                    node = root
                    for symbol in symbols:
                        node = node.children.get(symbol) or node.children.setdefault(symbol, Node({}, []))
                        if symbol in self._rules and symbol not in wanted:
                            wanted.append(symbol)
                    node.rules.append(rule)
            self._trees[goal] = root
        return self._trees[goal]


def _is_category(item: str) -> bool:
    return item[0].isupper() or item[0] == "_"


def _spelt_out(pattern: tuple[str, ...]) -> Iterator[list[str]]:
    for items in product(*((item[:-1], "") if item.endswith("?") else (item,) for item in pattern)):
        yield [item for item in items if item]


def _rule(category: str, text: str) -> Rule:
    left, _, right = text.partition(" => ")
    items, action = left.split(), re.findall(r"[()]|[^\s()]+", right)
    goal = items.pop(0) if re.fullmatch(r"@\w+", items[0]) else None
    extra = int(items.pop()) if re.fullmatch(r"[+-]\d+", items[-1]) else 0
    parts = [f"${n + 1}" for n in range(sum(item[0].isupper() for item in items))]
    if action and action[0] in OPERATIONS:
        function = _call(iter(action if len(action) > 1 else action + parts))
    else:
        function = _argument((action or parts)[0]) if category[0] != "_" else None
    return Rule(category, tuple(items), function, (len(items) > 1) + extra, goal)


def _call(words: Iterator[str]) -> _Action:
    function, arguments = OPERATIONS[next(words)], []
    while (word := next(words, ")")) != ")":
        arguments.append(_required(_call(words)) if word == "(" else _argument(word))
    return lambda frame, values: function(frame, *[argument(frame, values) for argument in arguments])


def _required(inner: _Action) -> _Action:
    def action(frame: Frame, values: tuple[Any, ...]) -> Any:
        if (value := inner(frame, values)) is None:
            raise ValueError("an inner operation refused")
        return value

    return action


def _argument(word: str) -> _Action:
    if word[0] == "$":
        place = int(word[1:]) - 1
        return lambda _, values: values[place]
    is_number = re.fullmatch(r"-?[\d.]+", word)
    constant = (float(word) if "." in word else int(word)) if is_number else None if word == "_" else word
    return lambda _, values: constant
