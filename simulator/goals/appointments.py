"""Goals for a task with a schedule, and the busy calendar that they meet."""

import random
from datetime import datetime
from functools import lru_cache, partial
from typing import get_args
from zoneinfo import ZoneInfo

import numpy as np

from ...kb.constraints import Constraint, Goal, Preference
from ...kb.domain import Domain
from ...kb.index import calendar as c
from ...kb.schedule import slots as s
from ...kb.schedule.diary import Claim
from ...kb.spec.schema import MAX_NIGHTS, Op
from ...kb.tables.values import Value, normal
from .sampling import GoalMaker

_NOW = datetime(2060, 1, 5, 10)  # so that training does not depend on the date
_DAYS = 70  # that users come for
_BUSY_RESOURCES, _BUSY_UNITS = 200, 20  # any further ones stay free
_LOADS = (0, 0.05, 0.2, 0.4, 0.7, 1)  # a day's chance that a free start is taken
_DAY_WISHES = {"=": 70, "between": 10, "any": 5, "!=": 3, "earliest": 12}
_TIME_WISHES = {"=": 45, "between": 22, ">=": 7, "<=": 4, "none": 22}
_OUT_OF_HOURS, _TOO_MANY = 0.1, 0.04
_day, _time = partial(s.spelt_moment, s.DAY), partial(s.spelt_moment, s.TIME)


@lru_cache(maxsize=2)
def with_busy_calendar(domain: Domain) -> Domain:
    """The domain as simulated users meet it: some days are empty and some full. It is always the same."""
    diary = domain.diary
    assert diary
    world = domain.at(_NOW.replace(tzinfo=ZoneInfo(domain.spec.timezone)))
    if not len(world.index.calendar.periods):  # the hours name years
        world = domain.at(domain.spec.now())
    calendar, plan, draw = world.index.calendar, world.index.plan[0], random.Random(0)
    plan["last_day"] = min(plan["last_day"], calendar.periods["day"].min(initial=c.NEVER - _DAYS) + 2 * _DAYS)
    rows = np.repeat(
        np.arange(len(calendar.rows)), calendar.rows["stop_offering"] - calendar.rows["first_offering"]
    )
    loads, claims = {day: draw.choice(_LOADS) for day in np.unique(calendar.periods["day"]).tolist()}, []
    for resource in np.unique(calendar.offerings["resource"])[:_BUSY_RESOURCES].tolist():
        own = np.flatnonzero(calendar.offerings["resource"] == resource).tolist()
        member = normal(diary.members[resource]) if diary.members else None
        periods = sorted(
            (period, int(rows[place]))
            for place in draw.sample(own, min(len(own), 8))
            for period in calendar.periods[slice(*calendar.offerings[place].tolist()[2:])].tolist()
            if period[4] <= plan["last_day"]
        )
        for _ in range(min(calendar.rows["units"][rows[own[0]]], _BUSY_UNITS)):
            free = 0
            for (first, stop, step, closes, day, _), row in periods:
                length, places = calendar.rows[["length", "places"]][row].tolist()
                for start in range(first, stop, step):
                    end = start + (length or draw.randint(1, 4) * c.DAY_MINUTES)
                    if free <= start and end <= closes and draw.random() < loads[day]:
                        people = min(draw.randint(1, 2 * places), places) if places else 1
                        claims.append((str(len(claims)), Claim(row, member, start, end, people)))
                        free = end + diary.gap
    return world.with_claims(diary.claims(calendar.claims, (), claims))


class AppointmentMaker(GoalMaker):
    """Users know roughly when the business is open, and not what is free."""

    def __init__(self, domain: Domain, seed: int) -> None:
        super().__init__(domain, seed)
        calendar, plan = domain.index.calendar, domain.index.plan[0]
        periods = calendar.periods[calendar.periods["stop"] > plan["earliest"]]
        self._today = int(periods["day"].min(initial=plan["last_day"]))
        self._periods = periods[periods["day"] <= min(self._today + _DAYS, plan["last_day"])].tolist()

    def completed(self, goal: Goal) -> Goal:
        """A goal that has a day keeps its days and times."""
        domain, draw = self._domain, self._random
        whole, preference = super().completed(goal), goal.preference
        when = [wish for wish in goal.constraints if wish.slot in domain.timed]
        day, minute = self._moment()
        if not when and s.CHECK_IN in domain.timed:
            nights = min(int(domain.index.plan["least_nights"][0]) + int(draw.expovariate(0.5)), MAX_NIGHTS)
            when = [Constraint(s.CHECK_IN, _day(day)), Constraint(s.CHECK_OUT, _day(day + nights))]
        elif not when and not (preference and preference.slot in domain.timed):
            when = self._day_wishes(day)
            preference = preference if when else Preference(s.DAY, "low")
            when += self._time_wishes(minute) if when or draw.random() < 0.2 else []
        wishes = [wish for wish in whole.constraints if wish.slot not in domain.details]
        details = [wish for wish in whole.constraints[len(wishes) :] if wish.slot not in domain.timed]
        return Goal((*wishes, *when, *details), goal.requests, preference)

    def first_thought(self, goal: Goal) -> Constraint | None:
        is_a_stay = goal.constraints and goal.constraints[0].slot == s.CHECK_IN  # its end would stay behind
        return None if is_a_stay else super().first_thought(goal)

    def confusions(self, name: str, count: int) -> list[list[Constraint]]:
        pools = super().confusions(name, count)
        if name not in self._domain.timed:
            return pools
        ops: list[Op] = [op if op not in ("contains", "all") else "=" for op in get_args(Op)]
        return [[Constraint(name, wish.value, op) for wish in pools[0]] for op in ops]

    def moments(self) -> list[tuple[int, int, Constraint]]:
        """Every day and time that the agent can propose, after its axis and its number."""
        domain, found = self._domain, []
        periods = domain.index.calendar.periods[["start", "stop", "step", "minute"]].tolist()
        shapes = {(minute, minute + stop - start, step) for start, stop, step, minute in periods}
        minutes = sorted({minute for shape in shapes for minute in range(*shape)})
        days = range(self._today, int(domain.index.plan["last_day"][0]) + MAX_NIGHTS + 1)
        for name in (name for name in domain.timed if name != s.NIGHTS):
            numbers, spelt = (minutes, _time) if name == s.TIME else (days, _day)
            found += [(domain.axes[name], number, Constraint(name, spelt(number))) for number in numbers]
        return found

    def _moment(self) -> tuple[int, int]:
        draw = self._random
        if not self._periods or draw.random() < _OUT_OF_HOURS:
            return self._today + draw.randrange(_DAYS), 30 * draw.randrange(16, 44)
        start, stop, step, _, day, minute = draw.choice(self._periods)
        return day, minute + draw.randrange(0, stop - start, step)

    def _day_wishes(self, day: int) -> list[Constraint]:
        (kind,) = self._random.choices(list(_DAY_WISHES), list(_DAY_WISHES.values()))
        later = _day(day + self._random.randint(1, 6))
        return {
            "=": [Constraint(s.DAY, _day(day))],
            "between": [Constraint(s.DAY, _day(day), ">="), Constraint(s.DAY, later, "<=")],
            "any": [Constraint(s.DAY, (_day(day), later))],
            "!=": [Constraint(s.DAY, _day(self._today), "!=")],
        }.get(kind, [])

    def _time_wishes(self, minute: int) -> list[Constraint]:
        (kind,) = self._random.choices(list(_TIME_WISHES), list(_TIME_WISHES.values()))
        hour, width = minute - minute % 60, 60 * self._random.randint(1, 3)
        bounds = [Constraint(s.TIME, _time(hour), ">="), Constraint(s.TIME, _time(hour + width), "<=")]
        wishes = {
            "=": [Constraint(s.TIME, _time(minute))],
            "between": bounds,
            ">=": bounds[:1],
            "<=": bounds[1:],
        }
        return wishes.get(kind, [])

    def _detail(self, name: str) -> Value:
        diary, draw = self._domain.diary, self._random
        if name in self._domain.timed:
            day, minute = self._moment()
            least = int(self._domain.index.plan["least_nights"][0])
            return (
                _time(minute)
                if name == s.TIME
                else least + draw.randrange(4)
                if name == s.NIGHTS
                else _day(day)
            )
        party = super()._detail(name)
        if diary and self._domain.axes.get(name) == c.PARTY and draw.random() > _TOO_MANY:
            return min(int(party), diary.largest_party)
        return party
