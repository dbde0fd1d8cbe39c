"""Quick replies: for each of the agent's moves, the likeliest answers as ready-made acts."""

import math
import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec
from babel.dates import format_date

from ...agent import State
from ...agent import acts as a
from ...agent.stages.non_task_acts import listed_rows
from ...kb.constraints import Constraint
from ...kb.domain import Domain
from ...kb.errors import InputError
from ...kb.schedule.slots import DAY, TIME
from ...kb.search import common_values
from ...kb.tables.values import spell
from ...nlu.nlg.templates import TemplateNLG
from ...nlu.nlg.wordbook import WORDS, language_file

Button: TypeAlias = dict[str, Any]  # a title, with the acts or the text to send
_MOST_VALUES = 6
_TITLES = language_file("server")["buttons"]


def button(title: str, act: str, **fields: Any) -> Button:
    return {"title": title, "acts": [{"act": act, **fields}]}


START_OVER = button(_TITLES["restart"], "restart")


class Buttons:
    def __init__(self, wording: TemplateNLG) -> None:
        self._domain, self._wording = wording.domain, wording
        kind = wording.domain.spec.language.booking
        self._book, self._change, self._cancel = (
            _TITLES[name][kind] for name in ("book", "change", "cancel")
        )
        self._found = lru_cache(2048)(self._find_answers)

    def after(self, state: State) -> list[Button]:
        if asked := state.aftersales.asked:
            answers = language_file("server")["answers"][asked.__struct_config__.tag]
            return [button(title, act) for act, title in answers.items()]
        match move := state.last_acts[-1]:
            case a.Request(slot=slot) if slot in self._domain.timed or move.proposal:
                soonest = [button(_TITLES["earliest"], "prefer", slot=slot, value="low")] * (slot == DAY)
                return [*(self._time(one, TIME if move.proposal else slot) for one in move.free), *soonest]
            case a.Offer(changes=str()):
                return [button(_TITLES["make_the_change"], "affirm"), button(_TITLES["keep"], "deny")]
            case a.Offer() if move.free:
                return [button(self._book, "affirm"), *(self._time(one, TIME) for one in move.free)]
            case a.NoMatch(alternatives=(first, *_)) if first.keys() & self._domain.timed:
                titles = [self._opening(row, move.alternatives) for row in move.alternatives]
                return [*(button(title, "pick", index=n) for n, title in enumerate(titles, 1)), START_OVER]
            case a.Request(slot=slot):
                others = (
                    w for w in state.constraints if w.slot != slot and w.slot not in self._domain.details
                )
                return self._answers(slot, () if slot in self._domain.details else tuple(others))
            case a.Offer() if self._domain.task.finds:
                return [button(_TITLES["found"], "affirm"), button(_TITLES["not_found"], "deny")]
            case a.Confirm():
                return [button(_TITLES["yes"], "affirm"), button(_TITLES["no"], "deny")]
            case a.Offer():
                others = [button(_TITLES["another"], "alternatives"), button(_TITLES["list"], "browse")]
                return [
                    button(_TITLES["choose"] if move.partial else self._book, "affirm"),
                    *(others if move.matches > 1 else [START_OVER]),
                ]
            case a.Results() | a.NoMatch():
                names = [row[self._domain.tasks_in(row)[0].name_column] for row in listed_rows([move])]
                picks = [
                    button(spell(name or _TITLES["number"].format(n)), "pick", index=n)
                    for n, name in enumerate(names, 1)
                ]
                if self._domain.task.finds:
                    return [*picks, button(_TITLES["none"], "deny"), START_OVER]
                has_more = isinstance(move, a.Results) and move.matches > len(picks)
                return [*picks, button(_TITLES["more"], "alternatives") if has_more else START_OVER]
            case a.Choose():
                return [self._reading(reading) for reading in move.readings]
            case a.ReqMore() if state.aftersales.stage == "changing":
                return [button(_TITLES["keep"], "deny")]
            case a.ReqMore() if state.is_booked or state.aftersales.stage == "served":
                return [button(_TITLES["finished"], "thanks"), button(_TITLES["new_search"], "restart")]
            case a.ReqMore(opening=True):
                care, titles = self._domain.care, [task.name_column for task in self._domain.tasks]
                likeliest = max(care, key=lambda name: (name not in titles, care[name]))
                return [*self._answers(likeliest, ())[:-1], button(_TITLES["show"], "browse")]
            case a.ReqMore():
                return [button(_TITLES["nothing_else"], "deny")]
            case a.Book():
                others = [button(self._change, "change"), button(self._cancel, "cancel")]
                return [button(_TITLES["new_search"], "restart"), *others]
        return [START_OVER]

    def _time(self, opening: a.Row, slot: str) -> Button:
        """A time goes with its day, which the user may not have named."""
        names = (DAY, TIME) if slot == TIME else (slot,)
        acts = [{"act": "inform", "slot": name, "value": opening[name], "button": True} for name in names]
        return {"title": opening[TIME] if slot == TIME else _short_day(opening[slot]), "acts": acts}

    def _opening(self, row: a.Row, listed: Sequence[a.Row]) -> str:
        """When it is, and whatever else tells it from one at the same time."""
        domain, day = self._domain, self._domain.timed[0]
        twins = [one for one in listed if (one[day], one.get(TIME)) == (row[day], row.get(TIME))]
        names = [n for n in (domain.task.name_column, *domain.axes) if len({one.get(n) for one in twins}) > 1]
        return " ".join([_short_day(row[day]), *(spell(row[n] or "") for n in (TIME, *names) if n in row)])

    def _reading(self, reading: a.Inform | a.Prefer) -> Button:
        if isinstance(reading, a.Prefer):
            end = _TITLES["ends"][self._domain.slots[reading.slot].type][reading.value == "high"]
            return button(
                end.format(self._wording.label(reading.slot)),
                "prefer",
                slot=reading.slot,
                value=reading.value,
            )
        label = self._wording.label(reading.slot)  # the readings may differ in nothing else
        wish = self._wording.wish(Constraint(reading.slot, reading.value, reading.op))
        title = wish if label in wish else f"{label}: {wish}"
        return button(title, "inform", slot=reading.slot, value=reading.value, op=reading.op, button=True)

    def _answers(self, name: str, wishes: tuple[Constraint, ...]) -> list[Button]:
        return self._found(self._domain if self._domain.diary else self._domain.current(), name, wishes)

    def _find_answers(self, domain: Domain, name: str, wishes: tuple[Constraint, ...]) -> list[Button]:
        slot = domain.slots[name]

        def picks(values: Sequence[Any]) -> list[Button]:
            return [button(spell(value), "inform", slot=name, value=value, button=True) for value in values]

        if slot.type == "yes/no":
            answers = [
                button(_TITLES[value.lower()], "inform", slot=name, value=value, button=True)
                for value in ("Yes", "No")
            ]
        elif name in domain.details:
            least = math.ceil(1 if slot.min is None else slot.min)
            counts = range(least, least + _MOST_VALUES) if slot.whole else ()
            answers = picks([count for count in counts if slot.max is None or count <= slot.max])
        else:
            values = common_values(domain, name, wishes)
            if name not in domain.ordered:
                answers = picks(values[:_MOST_VALUES])
            elif len(values) <= _MOST_VALUES:
                answers = picks(sorted(values, key=lambda value: _order(domain.meaning(name, value))))
            else:
                answers = [self._reading(a.Prefer(name, end)) for end in ("low", "high")]
        way_out = (
            (_TITLES["dontknow"], "dontknow") if domain.task.finds else (_TITLES["dontcare"], "dontcare")
        )
        return answers if name in domain.details else [*answers, button(*way_out, slot=name)]


def _short_day(day: Any) -> str:
    return format_date(date.fromisoformat(day), WORDS["short_day"], WORDS["locale"])


def _order(value: float | str) -> tuple[bool, float | str]:
    return isinstance(value, str), value


def to_payload(pressed: Button) -> str:
    """A button in Rasa's notation, such as `/pick{"index":2}`."""
    if "text" in pressed:
        return pressed["text"]
    if pressed["acts"][1:]:
        return (
            f"/inform{msgspec.json.encode({act['slot']: act['value'] for act in pressed['acts']}).decode()}"
        )
    fields = dict(pressed["acts"][0])
    return f"/{fields.pop('act')}{msgspec.json.encode(fields).decode() if fields else ''}"


def from_payload(payload: str) -> list[dict[str, Any]] | None:
    """The acts in a payload, which may be Rasa's own `/inform{"area": "north"}`. None for anything else."""
    if not (found := re.fullmatch(r"/(\w+)(\{.*\})?", payload.strip(), re.DOTALL)):
        return None
    try:
        fields = msgspec.json.decode(found[2] or "{}")
        acts = [{**fields, "act": found[1]}]
        if found[1] == "inform" and "slot" not in fields:
            acts = [
                {"act": "inform", "slot": slot, "value": value, "button": True}
                for slot, value in fields.items()
            ]
        return acts if a.user_acts(acts) else None
    except (msgspec.DecodeError, RecursionError, InputError):
        return None
