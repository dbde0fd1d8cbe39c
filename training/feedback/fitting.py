"""Fitting the simulator to logs, by the method of simulated moments (McFadden 1989).

The served policy plays simulated users, whose traits and goals are moved until their dialogues have the same
statistics as the logged ones. Each simulated user draws traits of their own, so one simulation shows how
every statistic depends on every trait.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ...agent.core import records as r
from ...agent.observation import DIALOGUE_FACTS, DialogueFact, SlotFact
from ...agent.protocols import Policy
from ...kb.constraints import Goal
from ...kb.domain import Domain
from ...simulator.goals.population import GoalPool, goal_pool
from ...simulator.settings import Settings, Traits
from .dialogues import Dialogues, Ending
from .users import Users, resampled

# How far each trait's middle is expected to be off. `overlooking` is not here: a user who misses a mistake
# looks just like one who was heard rightly, and a fit that lowered it would teach the policy not to confirm.
_LEEWAY = {"patience": 2.0, "irritation": 0.4, "volunteering": 0.15, "explaining": 0.1, "fickleness": 0.04}
_LEEWAY |= {"relaxing": 0.15, "browsing": 0.05, "noise": 0.15, "substitution": 0.12, "stickiness": 0.04}
_LEEWAY |= {"intent_noise": 0.04, "confidence": 0.12, "confidence_gap": 0.1}
_UNSCORED_LEEWAY, _GOAL_LEEWAY = 0.3, 1.2  # the second in log-odds
_IN_TURNS = ("patience", "irritation")
_EDGE = 0.03  # a range keeps some width, or nothing would show which way to move it
_ROUNDS, _DIALOGUES, _GOALS = 8, 5000, 4000


def fit_users(
    logged: Dialogues, wishes: Sequence[Goal], policy: Policy, domain: Domain, trained: Settings, seed: int
) -> Users:
    """Users like those that `policy` met in `logged`, who were heard to have these `wishes`."""
    random, observed = np.random.default_rng(seed), _statistics(logged)
    usual = goal_pool(domain, "train").goals
    pool = GoalPool(domain, "train", [*usual, *wishes[:_GOALS]])
    marks = _marks(pool, len(usual))
    start = replace(
        trained, traits=replace(trained.traits, patience=_patience(logged, trained)), typists=None
    )
    leeway = np.array([*_LEEWAY.values(), _UNSCORED_LEEWAY, *[_GOAL_LEEWAY] * marks.shape[1]])
    middles = np.array([*(np.mean(getattr(start.traits, name)) for name in _LEEWAY), start.unscored])
    highest = np.array([np.inf if name in _IN_TURNS else 1 for name in (*_LEEWAY, "unscored")])
    count = len(middles)

    def users_at(shifts: NDArray) -> tuple[Users, NDArray]:
        odds = np.exp(marks @ shifts[count:])
        places = np.searchsorted(odds.cumsum() / odds.sum(), (np.arange(_GOALS) + random.random()) / _GOALS)
        return Users(_moved(start, middles + shifts[:count]), resampled(pool, places)), marks[places]

    path = [np.zeros(len(leeway))]
    for _ in range(_ROUNDS):
        shifts = path[-1].copy()
        shifts[:count] = np.clip(middles + shifts[:count], _EDGE, highest - _EDGE) - middles
        users, goal_marks = users_at(shifts)
        played = users.play(policy, _DIALOGUES, int(random.integers(2**31)))
        traits = played.traits[:, [Traits.__struct_fields__.index(name) for name in _LEEWAY]]
        causes = np.column_stack([traits, 1 - played.scored, goal_marks[played.goals]])
        causes -= causes.mean(0)
        causes[:, :count] /= causes[:, :count].var(0) + 1e-9  # a slope for a trait, a covariance for log-odds
        path.append(shifts + leeway * _step(observed, _statistics(played), causes * leeway, shifts / leeway))
    shifts = np.mean(path[-3:], 0)
    shifts[:count] = np.clip(middles + shifts[:count], 0, highest) - middles
    return users_at(shifts)[0]


def _step(observed: NDArray, simulated: NDArray, causes: NDArray, shifts: NDArray) -> NDArray:
    """One step of Gauss and Newton's method, in units of leeway, held back by a prior on no shift at all."""
    scale = np.sqrt((observed.var(0) + simulated.var(0)) / 2) + 0.02
    gap, spread = (observed.mean(0) - simulated.mean(0)) / scale, (simulated - simulated.mean(0)) / scale
    noise = spread.T @ spread / len(spread) + 0.1 * np.eye(len(gap))  # no simulator matches people in all
    slopes = spread.T @ causes / len(spread)
    weighted = np.linalg.solve(noise, slopes).T / (1 / len(observed) + 1 / len(simulated))
    return np.linalg.solve(weighted @ slopes + np.eye(len(shifts)), weighted @ gap - shifts).clip(-1, 1)


def _moved(settings: Settings, middles: NDArray) -> Settings:
    """Each range keeps its width, as far as there is room for it."""
    ranges = {}
    for name, middle in zip(_LEEWAY, middles.tolist(), strict=False):
        low, high = getattr(settings.traits, name)
        half = min(
            max(abs(high - low) / 2, _LEEWAY[name] / 2), middle, np.inf if name in _IN_TURNS else 1 - middle
        )
        ranges[name] = (round(middle - half, 3), round(middle + half, 3))
    return replace(settings, traits=replace(settings.traits, **ranges), unscored=round(float(middles[-1]), 3))


def _patience(logged: Dialogues, trained: Settings) -> tuple[float, float]:
    """The likeliest range, from the turns at which users left a question unanswered."""
    asked, left = ~np.isin(logged.steps.moves, (r.OFFER, r.NOMATCH)), np.zeros(len(logged.turns))
    left[logged.lasts] = 1
    turns = np.arange(1, trained.turn_limit)
    chances, leavers = (np.bincount(logged.turns, w, len(turns))[: len(turns)] for w in (asked, asked * left))
    low, width = (
        grid.reshape(-1, 1) for grid in np.meshgrid(np.arange(0, 40, 0.5), np.geomspace(2, 400, 50))
    )
    before, after = (np.clip((low + width - turn) / width, 1e-9, 1) for turn in (turns - 1, turns))
    hazard = np.where(after > 1e-9, 1 - after / before, 1).clip(0.003, 0.95)
    fit = np.log(hazard) @ leavers + np.log(1 - hazard) @ (chances - leavers)
    best = np.argmax(
        fit - 2 * (np.log1p(np.hstack([low, low + width])) - np.log1p(trained.traits.patience)) ** 2 @ [1, 1]
    )
    return low[best].item(), (low + width)[best].item()


def _marks(pool: GoalPool, usual: int) -> NDArray[np.float64]:
    """[goals, marks]: the properties by which a goal can be made more or less common."""
    named = [{wish.slot for wish in goal.constraints} for goal in pool.goals]
    columns = [[name in slots for name in pool.terms.domain.searchable] for slots in named]
    preferring = [goal.preference is not None for goal in pool.goals]
    return np.column_stack([columns, preferring, pool.satisfiable(), np.arange(len(named)) >= usual]).astype(
        float
    )


def _statistics(dialogues: Dialogues) -> NDArray[np.float64]:
    """[dialogues, statistics], from nothing but what a log holds."""
    f, steps = DialogueFact, dialogues.steps
    facts, slots = steps.observations[:, :DIALOGUE_FACTS], steps.slots
    after, heard = facts[:, : f.HEARD_VALUE], facts[:, f.HEARD_VALUE : f.TURN]
    fresh = slots[..., SlotFact.FRESH]
    scores = fresh * slots[..., SlotFact.SCORED] * slots[..., SlotFact.CONFIDENCE]
    news = [
        fresh,
        fresh * slots[..., SlotFact.SCORED],
        scores,
        scores**2,
        fresh * slots[..., SlotFact.PROMPTED],
    ]
    exchanges = (after[:, :, None] * heard[:, None, :]).reshape(len(facts), -1)
    first, last = dialogues.firsts, dialogues.lasts
    has_left = dialogues.endings == Ending.LEFT
    return np.column_stack(
        [
            dialogues.totals(np.column_stack([exchanges, after, *(one.sum(1) for one in news)])),
            *(fresh[first].sum(1), scores[first].sum(1), *fresh[first].T),
            facts[last, f.TURN :],
            slots[last].sum(1),
            *(slots[last, :, fact] for fact in (SlotFact.FILLED, SlotFact.DONTCARE)),
            dialogues.endings == Ending.NO_MATCH,
            *(has_left & (dialogues.lengths <= most) for most in (2, 4, 6, 9, 13, 1000)),
        ]
    ).astype(float)
