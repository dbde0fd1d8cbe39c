"""What a user's acts mean on a schedule, and the free times that go with the agent's move."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from ...kb.compiled import Array, kernel
from ...kb.constraints import Constraint
from ...kb.domain import Domain
from ...kb.index import bitsets
from ...kb.index.arrays import Index
from ...kb.index.calendar import NEVER
from ...kb.index.exact_lookup import FIRST_TERM, MATCHES, load_term, workspace
from ...kb.schedule import slots as s
from ...kb.schedule.free_times import OPENING, add_term, clear_query, copy_opening, search
from ...kb.search import matching_rows, offered_rows
from ...kb.spec.schema import MAX_NIGHTS
from .. import acts as a
from ..core.availability import has_opening, search_next_day, search_same_day
from ..core.records import REQUEST, SLOT_MOVES
from ..replies import Notice
from ..state import State
from .other_rows import cells_of

_MOST_SHOWN, _MOST_SOUGHT = 6, 100
_NUDGE = 2  # days. A check-in that moves further takes the check-out with it.
_day = partial(s.spelt_moment, s.DAY)


def on_the_calendar(acts: Sequence[a.UserAct], state: State) -> tuple[list[a.UserAct], list[Notice]]:
    """The acts with picks as days and times, a stay's ends in step, and one thing to book."""
    domain, notices, found = state.terms.domain, [], []
    held = {} if state.is_booked else exact_values(state.constraints, domain)
    given = exact_values([act for act in acts if isinstance(act, a.Inform)], domain)
    for act in acts:
        match act:
            case a.Inform(op="<" | "<=" | ">" | ">=") if act.slot in given:
                pass  # "next weekend, the 16th"
            case a.Deny() if isinstance(state.move, a.Offer) and _is_about_the_time(acts, domain):
                pass  # the row stays
            case a.Pick():
                found += _picked(act, state)
            case a.Prefer() if act.slot in domain.timed and act.slot in held:
                is_given = any(isinstance(one, a.Inform) and one.slot == act.slot for one in acts)
                found += [a.DontCare(act.slot)] * (not is_given) + [act]
            case a.Inform(op="all", value=tuple(named)) if act.slot == domain.task.name_column:
                known = [one for one in named if len(matching_rows(domain, [Constraint(act.slot, one)]))]
                first, *others = known or named[:1]
                found.append(replace(act, value=first, op="="))
                notices += [Notice("one_at_a_time", act.slot, tuple(known))] * bool(others)
            case a.Affirm() if isinstance(state.move, a.Offer) and not has_opening(state.dialogues[0]):
                notices.append(Notice("time_taken"))
            case _:
                found.append(act)
    has_gone = getattr(state.move, "proposal", None) and not has_opening(state.dialogues[0])
    if has_gone and all(getattr(act, "slot", None) in domain.kinds for act in acts):
        notices.append(Notice("time_taken"))
    if s.CHECK_IN in domain.timed:
        found, faults = _in_step(_with_its_length(found, held), held, state)
        notices += faults
    return found, notices


def _is_about_the_time(acts: Sequence[a.UserAct], domain: Domain) -> bool:
    slots = {act.slot for act in acts if isinstance(act, a.Inform)}
    return bool(slots) and slots <= set(domain.timed) and not a.has(acts, a.Alternatives | a.Affirm)


def exact_values(wishes: Sequence[Constraint | a.Inform], domain: Domain) -> dict[str, int]:
    """The days, times and nights that are wanted exactly."""
    plain = ((w.slot, w.value) for w in wishes if w.op == "=" and w.slot in domain.timed)
    meanings = {name: domain.meaning(name, value) for name, value in plain if not isinstance(value, tuple)}
    return {name: int(number) for name, number in meanings.items() if isinstance(number, float)}


def _picked(pick: a.Pick, state: State) -> list[a.UserAct]:
    domain, move = state.terms.domain, state.move
    listed = move.alternatives if isinstance(move, a.NoMatch) else getattr(move, "free", ())
    if pick.index > len(listed):
        return [pick]
    member = {wish.slot for wish in state.constraints if wish.slot not in domain.details} & domain.axes.keys()
    chosen = listed[pick.index - 1]
    names = [name for name in (*domain.timed, *member) if chosen.get(name) and name != s.NIGHTS]
    informs = [
        a.Inform(name, chosen[name] or "", button=True) for name in names if chosen.keys() & domain.timed
    ]
    return [*informs, *[pick] * isinstance(move, a.NoMatch)]


def _with_its_length(acts: list[a.UserAct], held: dict[str, int]) -> list[a.UserAct]:
    """A stay that is moved to a stretch of days, such as another weekend, leaves its check-out behind."""
    ops = {(act.slot, act.op) for act in acts if isinstance(act, a.Inform)}
    slots = {slot for slot, _ in ops}
    is_loosened = s.CHECK_IN in slots and (s.CHECK_IN, "=") not in ops and s.CHECK_OUT not in slots
    if not (is_loosened and held.keys() >= {s.CHECK_IN, s.CHECK_OUT}):
        return acts
    nights = a.Inform(s.NIGHTS, held[s.CHECK_OUT] - held[s.CHECK_IN], button=True)
    return [*acts, a.DontCare(s.CHECK_OUT), *[nights] * (s.NIGHTS not in slots)]


def _shortest_stay(acts: Sequence[a.UserAct], state: State) -> int:
    """Among the rows that the user may mean."""
    domain = state.terms.domain
    given = [Constraint(act.slot, act.value, act.op) for act in acts if isinstance(act, a.Inform)]
    changed = {getattr(act, "slot", None) for act in acts}
    wishes = [*given, *(wish for wish in state.constraints if wish.slot not in changed)]
    rows = matching_rows(domain, [wish for wish in wishes if wish.slot in domain.searchable])
    nights = domain.index.calendar.rows["nights"]
    return int((nights[rows] if len(rows) else nights).min())


def _in_step(
    acts: list[a.UserAct], held: dict[str, int], state: State
) -> tuple[list[a.UserAct], list[Notice]]:
    """A check-out follows from the nights, and moves with a check-in that has clearly moved."""
    domain = state.terms.domain
    if a.DontCare(s.CHECK_OUT) in acts:
        held = {}
    given = exact_values([act for act in acts if isinstance(act, a.Inform)], domain)
    first, last, nights = ((held | given).get(name) for name in (s.CHECK_IN, s.CHECK_OUT, s.NIGHTS))
    if s.CHECK_OUT in given:
        if s.NIGHTS in given and not first:
            first = given[s.CHECK_OUT] - given[s.NIGHTS]
            acts = [*acts, a.Inform(s.CHECK_IN, _day(first), button=True)]
        acts = [act for act in acts if getattr(act, "slot", None) != s.NIGHTS]
        acts += [a.DontCare(s.NIGHTS)] * (s.NIGHTS in held)
    elif given and first and (nights or (last and s.CHECK_IN in held)):
        if not nights and last and first < last and abs(first - held[s.CHECK_IN]) <= _NUDGE:
            return acts, []
        last = first + (nights or held[s.CHECK_OUT] - held[s.CHECK_IN])
        acts = [*acts, a.Inform(s.CHECK_OUT, _day(last), button=True)]
    if not (given and first and last) or (least := _shortest_stay(acts, state)) <= last - first <= MAX_NIGHTS:
        return acts, []
    ends = (s.CHECK_OUT, s.NIGHTS)
    others = [act for act in acts if getattr(act, "slot", None) not in ends and act != a.Affirm()]
    return others, [Notice("stay_too_short", value=(least, MAX_NIGHTS))]


def asks_when(acts: Sequence[a.UserAct], state: State) -> bool:
    """Whether the user wants to hear what is free."""
    timed, has_one = state.terms.domain.timed, isinstance(state.move, a.Offer) or state.is_booked
    kinds = a.Options if has_one else a.Options | a.Question
    return any(isinstance(act, kinds) and act.slot in timed for act in acts)


def in_order(state: State, masks: np.ndarray) -> np.ndarray:
    """Nobody is asked when they leave before they are asked when they come."""
    domain = state.terms.domain
    if s.CHECK_IN not in domain.timed or s.CHECK_IN in {wish.slot for wish in state.constraints}:
        return masks
    first, last = (SLOT_MOVES * domain.number(name) + REQUEST for name in (s.CHECK_IN, s.CHECK_OUT))
    return masks & ((np.arange(masks.shape[1]) != last) | ~masks[0, first])


def slot_to_list(state: State) -> str:
    """The times of the one day that is wanted, or else the days."""
    domain = state.terms.domain
    return s.TIME if s.DAY in exact_values(state.constraints, domain) else domain.timed[0]


def with_free_times(move: a.AgentAct, state: State, is_asked: bool) -> a.AgentAct:
    """A question about the day or the time, or a proposal, with other choices that the wishes leave."""
    domain = state.terms.domain
    exact = exact_values(state.constraints, domain)
    if isinstance(move, a.Request) and move.slot in (domain.timed[0], s.TIME) and move.slot in domain.timed:
        loosened = {move.slot} & exact.keys() | {s.CHECK_OUT}
        wishes = [wish for wish in state.constraints if wish.slot not in loosened]
        wishes = [wish for wish in wishes if not (is_asked and wish.slot == s.TIME and s.TIME in exact)]
        free = _free(state, wishes, by_day=move.slot != s.TIME)
        return replace(move, free=free, again=move.again and move.slot in exact and not is_asked)
    values = (
        move.values if isinstance(move, a.Offer) else move.proposal if isinstance(move, a.Request) else None
    )
    is_wanted_first = state.dialogues["tasks"]["prefer_slot"][0, 0] >= len(domain.searchable)
    if not values or s.TIME not in domain.timed or s.TIME in exact or is_wanted_first:
        return move
    free = _free(state, [*state.constraints, Constraint(s.DAY, values[s.DAY] or "")], by_day=False)
    return replace(move, free=tuple(one for one in free if one[s.TIME] != values[s.TIME]))


def _free(state: State, wishes: Sequence[Constraint], by_day: bool) -> tuple[a.Row, ...]:
    """The first opening of each of the first days, or openings from all over the first day."""
    terms, domain = state.terms, state.terms.domain
    assert domain.diary
    narrowing = (wish for wish in wishes if wish.slot in domain.axes or wish.slot in domain.searchable)
    tokens = np.array(list(map(terms.token, narrowing)), np.int64)
    found, query = np.zeros(_MOST_SHOWN if by_day else _MOST_SOUGHT, OPENING), state.dialogues["query"].copy()
    count = _list_openings(query, terms.index, workspace(terms.index, 1), tokens, by_day, found)
    rounded = [
        one for one in found[:count] if by_day or one["start"] == found[0]["start"] or not one["minute"] % 30
    ]
    choices = rounded if len(rounded) >= _MOST_SHOWN else list(found[:count])
    places = np.linspace(0, len(choices) - 1, min(len(choices), _MOST_SHOWN)).round().astype(int)
    shown = (domain.diary.values(choices[place]) for place in places)
    return tuple({name: one[name] for name in domain.timed if name != s.NIGHTS} for one in shown)


def answers_at_once(acts: Sequence[a.UserAct], state: State) -> list[Notice]:
    """Questions on a service need not wait for a time. It changes the state's record."""
    domain, slots = state.terms.domain, state.dialogues["slots"][0]
    asked = [act for act in acts if isinstance(act, a.Question) and act.slot in domain.task.slots]
    task = state.dialogues["tasks"][0, 0]
    if not asked or task["row"] >= 0 or (task["matches"] == 1 and exact_values(state.constraints, domain)):
        return []
    others = set(domain.searchable) - {act.slot for act in asked}
    if not len(rows := offered_rows(domain, [wish for wish in state.constraints if wish.slot in others])):
        return []
    slots["unanswered"][[domain.number(act.slot) for act in asked]] = 0
    return [cells_of(rows, act, domain) for act in asked]


def reasons(move: a.AgentAct, state: State) -> list[Notice]:
    """Why nothing is free, where it is not that others have booked."""
    domain, index = state.terms.domain, state.terms.index
    if not (isinstance(move, a.NoMatch) and domain.diary):
        return []
    if [wish.slot for wish in move.constraints] == [s.PEOPLE] and not move.alternatives:
        return [Notice("party_too_large", s.PEOPLE, domain.diary.largest_party)]
    day, last = exact_values(move.constraints, domain).get(domain.timed[0]), int(index.plan["last_day"][0])
    if day and day > last:
        return [Notice("too_far_ahead", domain.timed[0], _day(last))]
    is_closed = day and day >= domain.spec.today().toordinal() and not domain.diary.is_open(index, day)
    return [Notice("closed", domain.timed[0], _day(day))] if day and is_closed else []


def warm_up(state: State) -> None:
    """Load now what the first list of times and the first booking would otherwise wait for."""
    domain = state.terms.domain
    for values in _free(state, (), by_day=True)[:1] if domain.diary else ():
        assert domain.diary
        domain.diary.claim(state.terms.index, 0, values)


@kernel
def _list_openings(
    queries: Array, index: Index, sets: Array, tokens: Array, by_day: bool, found: Array
) -> int:
    query, count = queries[0], 0
    clear_query(query)
    bitsets.fill(sets, MATCHES, len(index.ranks))
    for word in range(sets.shape[1]):
        sets[MATCHES, word] &= ~index.sold_out[word]
    for token in tokens:
        add_term(query, index, token)
        load_term(index, sets, FIRST_TERM, token)
        bitsets.intersect(sets, MATCHES, FIRST_TERM)
    goes_on = search(query, index, sets, MATCHES, 0, NEVER)
    while goes_on and count < len(found):
        copy_opening(found[count], query["found"])
        count += 1
        if by_day:
            goes_on = search_next_day(query, index, sets, MATCHES)
        else:
            goes_on = search_same_day(query, index, sets, MATCHES)
    return count
