"""A bottom-up chart parser that works out values as it goes, so that nothing is built on nonsense."""

from typing import Any

from .grammar import Grammar, Node
from .values import Frame
from .words import tokens

_MOST_STEPS = 1200  # bounds the time that any text can take
_Edges = dict[str, dict[tuple[int, Any], int]]  # for each symbol, the cost of each end and value


def parse(grammar: Grammar, goal: str, text: str, frame: Frame) -> list[Any]:
    """The values of the cheapest readings of the whole text."""
    words, root = tokens(grammar, text, frame.decimal), grammar.tree(goal)
    chart: list[_Edges] = [{} for _ in range(len(words) + 1)]
    ends, steps = {len(words): 0}, 0
    for start in reversed(range(len(words))):  # from the right, so whatever may follow is already known
        edges = chart[start]
        agenda: list[tuple[Node, int, tuple[Any, ...], int]] = []
        for symbol, length, value in words[start].symbols:
            edges[symbol] = {(start + length, value): 0}
            if symbol in root.children:
                agenda.append((root.children[symbol], start + length, () if value is None else (value,), 0))
        for (children, rules), end, values, cost in agenda:
            if (steps := steps + 1) > _MOST_STEPS:
                return []
            for category, _, action, extra, _ in rules:
                try:
                    made = action and action(frame, values)
                except (ValueError, OverflowError):  # such as a day that no calendar holds
                    continue
                if action and made is None:
                    continue
                known, total = edges.setdefault(category, {}), cost + extra
                for value in made if type(made) is list else (made,):
                    if total < known.get((end, value), total + 1):
                        known[end, value] = total
                        if node := root.children.get(category):
                            agenda.append((node, end, () if value is None else (value,), total))
            if children:
                following = chart[end]
                for symbol in following if len(following) < len(children) else children:
                    if symbol in following and (node := children.get(symbol)):
                        for (stop, value), more in following[symbol].items():
                            agenda.append(
                                (node, stop, values if value is None else (*values, value), cost + more)
                            )
        if words[start].is_optional:
            for symbol, later in chart[start + 1].items():
                edges[symbol] = later | edges.get(symbol, {})
        tails = [ends[end] + 1 for end, _ in edges.get("_TAIL", ()) if end in ends]
        if tails:
            ends[start] = min(tails)
    return _cheapest(chart, goal, ends)


def _cheapest(chart: list[_Edges], goal: str, ends: dict[int, int]) -> list[Any]:
    """Each little word passed over has a cost, so that a rule which gives it a meaning wins."""
    starts, found = {0: 0}, []
    for start, edges in enumerate(chart):
        if start in starts:
            for end, _ in edges.get("_LEAD", ()):
                starts.setdefault(end, starts[start] + 2)
            whole = edges.get(goal, {}).items()
            found += [
                (starts[start] + cost + 2 * ends[end], value) for (end, value), cost in whole if end in ends
            ]
    least = min((cost for cost, _ in found), default=0)
    return list(dict.fromkeys(value for cost, value in found if cost == least))
