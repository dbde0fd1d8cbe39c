"""Plain template wording for the agent's acts."""

from collections.abc import Iterable, Sequence

from ..agent import acts as a
from ..agent.replies import History, Notice
from ..kb.constraints import Constraint
from ..kb.domain import Domain
from ..kb.values import Value, spell

_RELATIONS = {
    "=": "",
    "!=": "not ",
    "<": "under ",
    "<=": "at most ",
    ">": "over ",
    ">=": "at least ",
    "contains": "with ",
    "all": "",
}
_IN_TIME = {"<": "before ", "<=": "no later than ", ">": "after ", ">=": "no earlier than "}
_NEEDED = {
    "text": "an answer",
    "number": "a number",
    "date": "a date like 2030-12-24",
    "time": "a time like 19:30",
    "yes/no": "a yes or a no",
}
_LISTED_COLUMNS = 6


class Wording:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._by_care = sorted(domain.searchable, key=lambda name: -domain.care[name])

    def say(
        self, acts: Sequence[a.AgentAct], notices: Sequence[Notice] = (), history: History | None = None
    ) -> str:
        move = acts[-1] if acts else None
        name = move.values[self.domain.task.name_column] if isinstance(move, a.Offer | a.Book) else None
        return " ".join([*map(self._notice, notices), *(self._act(act, name or "that one") for act in acts)])

    def wish(self, wish: Constraint) -> str:
        """A constraint in words: "price at most 30"."""
        is_temporal = self.domain.slots[wish.slot].type in ("date", "time")
        relation = (_RELATIONS | _IN_TIME if is_temporal else _RELATIONS)[wish.op]
        values = _joined([spell(value) for value in wish.values], "and" if wish.op == "all" else "or")
        return f"{self.domain.label(wish.slot)} {relation}{values}"

    def _wishes(self, wishes: Iterable[Constraint]) -> str:
        return _joined([self.wish(wish) for wish in wishes], "and")

    def _echo(self, heard: Sequence[Constraint]) -> str:
        return f"Noted: {self._wishes(heard)}. " if heard else ""

    def _row(self, row: a.Row, names: Iterable[str], most: int | None = None) -> str:
        title = self.domain.task.name_column
        facts = [
            f"{self.domain.label(n)}: {spell(v)}" for n in names if n != title and (v := row[n]) is not None
        ]
        return f"{row[title] or 'one with no name'}" + (f" ({'; '.join(facts[:most])})" if facts else "")

    def _list(self, rows: Sequence[a.Row], first: Iterable[str] = ()) -> str:
        """Rows by number, with the columns that matter now, then those that tell them apart."""
        varied = [name for name in self._by_care if len({row[name] for row in rows}) > 1]
        names = dict.fromkeys([*first, *varied, *self._by_care])
        return "".join(
            f"\n  {place}. {self._row(row, names, _LISTED_COLUMNS)}" for place, row in enumerate(rows, 1)
        )

    def _act(self, act: a.AgentAct, row_name: Value) -> str:
        label = self.domain.label
        match act:
            case a.Request():
                doubt = f"I am not sure that I got the {label(act.slot)}. " if act.again else ""
                return self._echo(act.heard) + doubt + self._question(act.slot)
            case a.Confirm():
                return f"Just to check: {self.wish(Constraint(act.slot, act.value, act.op))}?"
            case a.Answer(value=None):
                return f"I have no {label(act.slot)} listed for {row_name}."
            case a.Answer():
                return f"For {row_name}, {label(act.slot)}: {act.value}."
            case a.Offer():
                return f"{self._lead(act)} {self._row(act.values, act.values)}. Shall I book it?"
            case a.Book():
                return f"Booked: {self._row(act.values, act.values)}."
            case a.Results():
                shown = "" if len(act.rows) == act.matches else f"{len(act.rows)} of "
                count = (
                    "Here is the only match:"
                    if act.matches == 1
                    else f"Here are {shown}the {act.matches} matches:"
                )
                again = "That was all of them, so I am starting over. " if act.again else ""
                return f"{again}{count}{self._list(act.rows)}\nWhich would you like?"
            case a.NoMatch(alternatives=()):
                return "Sorry, there is nothing left to book."
            case a.NoMatch():
                nearest = self._list(act.alternatives, (wish.slot for wish in act.constraints))
                nothing = "nothing else that I can book" if act.after_refusal else "nothing"
                return (
                    f"Sorry, {nothing} matches {self._wishes(act.constraints)}. The nearest:{nearest}\n"
                    "Pick one, or change what you are looking for."
                )
            case a.ReqMore(opening=True):
                return "What are you looking for?"
            case a.ReqMore():
                return self._echo(act.heard) + "Is there anything else that matters to you?"
            case a.Hello():
                return "Hello!"
            case _:
                return "Goodbye!"

    def _question(self, name: str) -> str:
        slot, label = self.domain.slots[name], self.domain.label(name)
        if slot.ask:
            return slot.ask
        if slot.type == "yes/no":
            return f"Do you want {label}, yes or no?"
        return (
            f"For the booking, what shall I put for {label}?"
            if name in self.domain.details
            else f"Which {label} would you like?"
        )

    def _lead(self, offer: a.Offer) -> str:
        if offer.matches == 1:
            return "The only match is"
        if offer.again:
            return f"That was all {offer.matches} matches, so back to"
        if offer.best:
            quality = f"{offer.best.value}est {self.domain.label(offer.best.slot)}"
            return f"Of {offer.matches} matches, the one with the {quality} is"
        return f"One of {offer.matches} matches is"

    def _notice(self, notice: Notice) -> str:
        match notice.kind:
            case "unusable_detail":
                return self._requirement(notice.slot or "")
            case "not_understood":
                return "Sorry, I did not understand that."
            case "booking_refused":
                return "Sorry, that one could not be booked."
            case "booking_stands":
                return "Your booking stands as it is, and this is a new one."
            case "booking_unknown":
                return "I do not know whether the booking went through. Please check before you book again."
        return ""

    def _requirement(self, name: str) -> str:
        slot = self.domain.slots[name]
        bounds = (("at least", slot.min), ("at most", slot.max))
        limits = " and ".join(f"{words} {limit:g}" for words, limit in bounds if limit is not None)
        needed = "a whole number" if slot.whole else _NEEDED[slot.type]
        return f"For {self.domain.label(name)} I need {needed}{', ' * bool(limits)}{limits}."


def _joined(parts: Sequence[str], word: str) -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)
