"""Goal cards: drawing them, laying them out, and judging a conversation by one."""

import random
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec.structs import replace

from ...kb.constraints import Constraint, Goal
from ...kb.domain import Domain
from ...kb.errors import InputError
from ...kb.search import matching_rows
from ...kb.tables.values import normal, spell
from ...simulator.goals.population import goal_pool
from ...simulator.goals.sampling import UNLISTED
from ...simulator.records import Outcome

_MOST_CARDS, _MOST_WISHES = 200, 4
LEAST_TRIES = 6  # messages, before a participant may give up
_JOINTS = {"all": " + ", "!=": ", not "}
_SIGNS = {"!=": "not ", "<": "< ", "<=": "≤ ", ">": "> ", ">=": "≥ "}


class Tile(NamedTuple):
    label: str
    text: str


def draw_cards(domain: Domain, seed: int) -> list[Goal]:
    """Held-out goals that a person can take in at a glance."""
    draw = random.Random(seed)
    goals = (_with_near_dates(goal, domain, draw) for goal in dict.fromkeys(goal_pool(domain, "test").goals))
    cards = [goal for goal in goals if _is_readable(goal, domain) and goal.split == "test"]
    if not cards:
        raise InputError(f"no held-out goal fits on a card; add goals of 1 to {_MOST_WISHES} wishes")
    return draw.sample(cards, min(len(cards), _MOST_CARDS))


def _with_near_dates(goal: Goal, domain: Domain, draw: random.Random) -> Goal:
    """Simulated users book decades ahead, and a person would leave the year out."""

    def near(wish: Constraint) -> Constraint:
        if wish.slot not in domain.details or domain.slots[wish.slot].type != "date":
            return wish
        return Constraint(wish.slot, (domain.spec.today() + timedelta(draw.randrange(90, 180))).isoformat())

    return replace(goal, constraints=tuple(map(near, goal.constraints)))


def _is_readable(goal: Goal, domain: Domain) -> bool:
    wishes = _wishes(goal, domain)
    is_odd = any(wish.op == "contains" or UNLISTED in str(wish.value) for wish in wishes)
    return 0 < len(wishes) <= _MOST_WISHES and not is_odd


def _wishes(goal: Goal, domain: Domain) -> list[Constraint]:
    return [wish for wish in goal.constraints if wish.slot not in domain.details]


def tiles(goal: Goal, domain: Domain, order: str) -> list[Tile]:
    """Labels and signs, with no sentence to copy, shuffled by `order` so that none is always said first."""
    texts: dict[str, list[str]] = {}
    for wish in goal.constraints:
        values = _JOINTS.get(wish.op, " / ").join(map(spell, wish.values))
        texts.setdefault(wish.slot, []).append(_SIGNS.get(wish.op, "") + values)
    if best := goal.preference:
        texts.setdefault(best.slot, []).append(f"{best.value}est possible")
    laid = [Tile(domain.label(name), ", ".join(parts)) for name, parts in texts.items()]
    return random.Random(order).sample(laid, len(laid))


def is_copied(goal: Goal, domain: Domain, text: str) -> bool:
    """Whether a message has several tiles just as the card has them."""
    typed, laid = " ".join(normal(text).replace(":", " ").split()), tiles(goal, domain, "")
    return sum(normal(f"{label} {value}") in typed for label, value in laid) >= max(2, len(laid) - 1)


def has_tried(goal: Goal, domain: Domain, turns: Sequence[sa.Row]) -> bool:
    """Whether the participant asked for something on the card, and came to an end or kept at it."""
    wishes = _wishes(goal, domain)
    values = {normal(spell(value)) for wish in wishes for value in wish.values}
    typed = any(value in normal(turn.said) for turn in turns for value in values)  # even if it was misheard
    heard = (act for turn in turns for act in turn.heard if act["act"] == "inform")
    wanted = {(wish.slot, domain.meaning(wish.slot, value)) for wish in wishes for value in wish.values}
    understood = any(
        (act["slot"], domain.meaning(act["slot"], value)) in wanted
        for act in heard
        if act["slot"] in domain.searchable
        for value in Constraint(act["slot"], act["value"]).values
    )
    has_ended = any(_move(turn)["act"] in ("book", "nomatch") for turn in turns)
    return (typed or understood) and (has_ended or len(turns) >= LEAST_TRIES)


def judge(goal: Goal, domain: Domain, turns: Sequence[sa.Row]) -> Outcome:
    """The simulator's verdicts, from the card, the table and the replies. Every standing booking counts."""
    rows = matching_rows(domain, _wishes(goal, domain)).tolist()
    standing = {}
    for turn in turns:
        if booking := turn.reply.get("booking"):
            standing[booking["reference"]] = _move(turn) if booking["status"] == "done" else None
    if verdicts := [_judge_booking(goal, domain, rows, book) for book in standing.values() if book]:
        return max(verdicts)
    shown = [move for turn in turns if (move := _move(turn)["act"]) in ("offer", "nomatch")]
    if not rows and "nomatch" in shown:  # people often look at the nearest rows before they leave
        return Outcome.HONEST_NO_MATCH
    return Outcome.FALSE_NO_MATCH if shown[-1:] == ["nomatch"] else Outcome.USER_LEFT


def _judge_booking(goal: Goal, domain: Domain, rows: list[int], book: dict[str, Any]) -> Outcome:
    if (row := domain.rows.find(book["key"])) not in rows:
        return Outcome.WRONG_ROW
    for wish in goal.constraints:
        if wish.slot in domain.details and domain.meaning(
            wish.slot, book["values"][wish.slot]
        ) != domain.meaning(wish.slot, wish.values[0]):
            return Outcome.WRONG_DETAIL
    if best := goal.preference:
        cells = {other: domain.rows.values(other)[best.slot] for other in rows}
        meanings = {other: domain.meaning(best.slot, cell) for other, cell in cells.items() if cell}
        numbers = [number for number in meanings.values() if isinstance(number, float)]
        if numbers and meanings.get(row) != (max if best.value == "high" else min)(numbers):
            return Outcome.NOT_THE_BEST
    return Outcome.RIGHT_BOOKING


def count_turns(turns: Sequence[sa.Row]) -> int:
    """As the simulator counts them: the agent's moves up to its last booking, less that and a goodbye."""
    moves = [_move(turn)["act"] for turn in turns]
    end = max((place for place, move in enumerate(moves) if move == "book"), default=len(moves))
    return sum(move not in ("book", "bye") for move in moves[:end])


def _move(turn: sa.Row) -> dict[str, Any]:
    return turn.reply["acts"][-1]
