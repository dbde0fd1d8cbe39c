"""Keeping a conversation to the clock: no day and time that has passed is taken as a detail, or booked."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...kb.booking.expiry import MINUTE, moment_of, start_times, time_for
from ...kb.constraints import Constraint
from ...kb.domain import Domain
from ...kb.tables.values import Value
from .. import acts as a
from ..core import records as r
from ..replies import Notice
from ..state import State


def caught_up(state: State, domain: Domain, resume: Callable[[Any], State]) -> State:
    """The state on the rows that can be had now, without the details and the offer that have passed."""
    lapsed = _lapsed_details(state)
    is_stale = state.dialogues["reply"]["kind"][0] == r.OFFER and _has_expired(state)
    if state.terms.domain is domain.current() and not lapsed and not is_stale:
        return state
    saved = state.to_json()
    state = resume(
        saved | {"beliefs": [one for one in saved["beliefs"] if one["wish"]["slot"] not in lapsed]}
    )
    if _has_expired(state):  # so that it is not put again
        state.dialogues["reply"]["kind"] = r.NO_MOVE
        state.dialogues["tasks"]["wants_offer"][0, state.focus] = 1
    return state


def in_time(acts: Sequence[a.UserAct], state: State) -> tuple[list[a.UserAct], list[Notice]]:
    """The acts less those that would ask for, or agree to, a moment that has passed, and why they went."""
    domain, move = state.terms.domain, state.last_acts[-1] if state.last_acts else None
    others: list[a.UserAct] = [act for act in acts if not isinstance(act, a.Affirm | a.Deny)]
    informs = [act for act in acts if isinstance(act, a.Inform) and act.op == "="]
    given = {domain.names[domain.number(act.slot)]: act for act in informs}
    if given and _has_timed_details(domain):
        values = _settled([*state.constraints, *(Constraint(name, act.value) for name, act in given.items())])
        for day, time in _passed_times(domain, values):
            if late := next((name for name in (time, day) if name in given and name in domain.details), None):
                return [act for act in others if act is not given[late]], [_too_late(time, values)]
    if isinstance(move, a.Offer) and any(isinstance(act, a.Affirm) for act in acts):
        if _has_expired(state):
            return others, [Notice("offer_passed")]
        for _, time in _passed_times(domain, move.values):
            return others + [a.Alternatives()] * (time not in domain.details), [_too_late(time, move.values)]
    return list(acts), []


def _too_late(time: str, values: Mapping[str, Value | None]) -> Notice:
    return Notice("time_passed", time, values[time])


def _timed(domain: Domain, kind: str) -> list[str]:
    """A schedule keeps its own days and times to the clock."""
    details = domain.task.details.items()
    return [name for name, slot in details if slot.type == kind and not (slot.past or name in domain.timed)]


def _has_timed_details(domain: Domain) -> bool:
    return bool(_timed(domain, "date") or _timed(domain, "time"))


def _settled(wishes: Sequence[Constraint]) -> dict[str, Value]:
    """Details, and wishes for just one value."""
    return {wish.slot: wish.values[0] for wish in wishes if wish.op == "=" and len(wish.values) == 1}


def _lapsed_details(state: State) -> set[str]:
    """Those that were good when they were given."""
    if not _has_timed_details(domain := state.terms.domain):
        return set()
    held = _settled(state.constraints)
    times = {time for _, time in _passed_times(domain, held) if time in domain.details}
    return times | set(_passed_days(domain, held))


def _passed_days(domain: Domain, values: Mapping[str, Value | None]) -> list[str]:
    days = (Constraint(name, day) for name in _timed(domain, "date") if (day := values.get(name)))
    return [day.slot for day in days if not domain.is_usable_detail(day)]


def _passed_times(domain: Domain, values: Mapping[str, Value | None]) -> list[tuple[str, str]]:
    """Each day that is today, with its time if that has passed. One of the two may be a row's cell."""
    found = []
    for task in domain.tasks if _has_timed_details(domain) else ():
        days, times = ([n for n in _timed(domain, kind) if n in task.details] for kind in ("date", "time"))
        if not days and not times:
            continue
        days = days or [name for name in domain.day_columns if name in task.slots]
        for day in days:
            time, now = time_for(day, times or start_times(task), days), domain.spec.now()
            if time and (on := values.get(day)) and (at := values.get(time)):
                minutes, today = domain.meaning(time, at), now.toordinal()
                is_today = domain.meaning(day, on) == today
                if is_today and isinstance(minutes, float) and today + minutes * MINUTE < moment_of(now):
                    found.append((day, time))
    return found


def _has_expired(state: State) -> bool:
    """Whether the last move is an offer of a row, or for a day, that has passed."""
    domain, offer = state.terms.domain, state.last_acts[-1] if state.last_acts else None
    if not isinstance(offer, a.Offer):
        return False
    rows = domain.rows_in(offer.key).values() if any(domain.expires) else ()
    return any(map(domain.has_passed, rows)) or bool(_passed_days(domain, offer.values))


def start_slots(domain: Domain) -> list[str]:
    """Those that may say on which day and at what time a booking starts, the likeliest first."""
    details = [
        name for name, slot in domain.task.details.items() if slot.type in ("date", "time") and not slot.past
    ]
    return list(dict.fromkeys([*domain.day_columns, *details, *start_times(domain.task)]))


def minutes_until(domain: Domain, values: a.Row) -> float | None:
    """To a booking's start by the wall clock, if it has a day. A day with no time starts at midnight."""

    def first(kind: str) -> float | None:
        names = (name for name in start_slots(domain) if domain.slots[name].type == kind)
        numbers = (domain.meaning(name, values.get(name) or "") for name in names)
        return next((number for number in numbers if isinstance(number, float)), None)

    day, now = first("date"), moment_of(domain.spec.now())
    return day and (day - now) / MINUTE + (0 if day % 1 else first("time") or 0)
