"""Goal cards: drawing them, and laying them out."""

import random
from datetime import timedelta
from typing import NamedTuple

from msgspec.structs import replace

from ...kb.constraints import Constraint, Goal
from ...kb.domain import Domain
from ...kb.errors import InputError
from ...kb.search import matching_rows
from ...kb.tables.values import is_currency, normal, spell
from ...simulator.goals.population import goal_pool
from ...simulator.goals.sampling import UNLISTED

_MOST_CARDS, _MOST_WISHES = 200, 4
_JOINTS = {"all": " and ", "!=": ", not "}
_SIGNS = {"!=": "not ", "<": "< ", "<=": "≤ ", ">": "> ", ">=": "≥ "}


class Tile(NamedTuple):
    label: str
    text: str


def draw_cards(domain: Domain, count: int, seed: int) -> list[Goal]:
    """Held-out goals that a person can take in at a glance, in the order of dealing.

    Those that no row meets are spread evenly, so that a short study has its share of them.
    """
    draw = random.Random(seed)
    goals = (_for_a_person(goal, domain, draw) for goal in dict.fromkeys(goal_pool(domain, "test").goals))
    cards = [goal for goal in dict.fromkeys(goals) if _is_readable(goal, domain) and goal.split == "test"]
    if not cards:
        raise InputError(f"no held-out goal fits on a card; add goals of 1 to {_MOST_WISHES} wishes")
    kinds: tuple[list[Goal], list[Goal]] = [], []
    for card in draw.sample(cards, min(len(cards), _MOST_CARDS)):
        kinds[len(matching_rows(domain, wishes_of(card, domain))) == 0].append(card)
    places = {card: (n + 0.5) / len(kind) for kind in kinds for n, card in enumerate(kind)}
    return sorted(places, key=places.__getitem__)[:count]


def _for_a_person(goal: Goal, domain: Domain, draw: random.Random) -> Goal:
    """A person reads a price as a budget, leaves the year out, and sees every cell on the offer's card."""

    def natural(wish: Constraint) -> Constraint:
        slot = domain.slots[wish.slot]
        if wish.slot not in domain.details:
            is_price = wish.op == "=" and is_currency(slot.unit or "")
            return Constraint(wish.slot, wish.values[0], "<=") if is_price else wish
        if slot.type != "date":
            return wish
        return Constraint(wish.slot, (domain.spec.today() + timedelta(draw.randrange(90, 180))).isoformat())

    return replace(goal, constraints=tuple(map(natural, goal.constraints)), requests=())


def _is_readable(goal: Goal, domain: Domain) -> bool:
    wishes = wishes_of(goal, domain)
    is_odd = any(wish.op == "contains" or UNLISTED in str(wish.value) for wish in wishes)
    return 0 < len(wishes) <= _MOST_WISHES and not is_odd


def wishes_of(goal: Goal, domain: Domain) -> list[Constraint]:
    return [wish for wish in goal.constraints if wish.slot not in domain.details]


def tiles(goal: Goal, domain: Domain, order: str) -> list[Tile]:
    """Labels and signs, with no sentence to copy, shuffled by `order` so that none is always said first."""
    texts: dict[str, list[str]] = {}
    for wish in goal.constraints:
        values = _JOINTS.get(wish.op, " or ").join(map(spell, wish.values))
        is_amount = wish.slot not in domain.details and domain.slots[wish.slot].type == "number"
        sign = "exactly " if is_amount and wish.op == "=" else _SIGNS.get(wish.op, "")
        texts.setdefault(wish.slot, []).append(sign + values)
    if best := goal.preference:
        texts.setdefault(best.slot, []).append(f"{best.value}est possible")
    laid = [Tile(domain.label(name), ", ".join(parts)) for name, parts in texts.items()]
    return random.Random(order).sample(laid, len(laid))


def is_copied(goal: Goal, domain: Domain, text: str) -> bool:
    """Whether a message has several tiles just as the card has them."""
    typed, laid = " ".join(normal(text).replace(":", " ").split()), tiles(goal, domain, "")
    return sum(normal(f"{label} {value}") in typed for label, value in laid) >= max(2, len(laid) - 1)
