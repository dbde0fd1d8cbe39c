"""A change of a booking is a search that starts from all that the booking has."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ...kb.constraints import Constraint
from ...kb.domain import Domain
from ...kb.index.exact_lookup import NO_ROW
from ...kb.schedule import slots as s
from ...kb.schedule.diary import booking_number
from .. import acts as a
from ..bookings import Aftersales, Booked
from ..state import State

_TELLING = 0.5  # users mostly care about such a column, so the customer probably chose by it


def moving(sales: Aftersales) -> Booked | None:
    return sales.subject if sales.stage == "changing" else None


def with_own_rows(domain: Domain, sales: Aftersales) -> Domain:
    """A customer's own booking does not make its row sold out for them."""
    rows = list(domain.rows_in(booking.key).values()) if (booking := moving(sales)) else []
    if not domain.withdrawn[rows].any():
        return domain
    return domain.without(domain.withdrawn & ~np.isin(np.arange(len(domain.rows)), rows))


def kept_values(booking: Booked, heard: Sequence[a.UserAct], domain: Domain) -> list[a.Inform]:
    """The details, and the cells that another row should share if this one no longer does."""
    titles = {task.name_column for task in domain.tasks}
    names_a_row = any(isinstance(act, a.Inform) and act.slot in titles for act in heard)

    def is_kept(name: str) -> bool:
        slot, column = domain.slots[name], domain.rows.columns.get(name)
        if name in domain.details:
            return name != s.NIGHTS or not domain.diary
        if domain.diary:
            return slot.required or (name in domain.axes and not names_a_row)
        if name in titles:  # a film has several showings, and a restaurant is only itself
            return bool(column and column.counts()[1:].max() > 1) and not domain.is_composite
        is_telling = slot.type == "text" and domain.care[name] >= _TELLING and not names_a_row
        return slot.required or is_telling or name in domain.day_columns or slot.type == "date"

    given = ((name, booking.values.get(name)) for name in domain.tracked if is_kept(name))
    wishes = [Constraint(name, value) for name, value in given if value is not None]
    usable = (wish for wish in wishes if wish.slot not in domain.details or domain.is_usable_detail(wish))
    return [a.Inform(wish.slot, wish.value, button=True) for wish in usable]


def take_up(booking: Booked, state: State) -> None:
    """Put the booking's rows in the state's record, and mark the details that it keeps unseen."""
    domain, dialogue = state.terms.domain, state.dialogues[0]
    rows, booked = domain.rows_in(booking.key), domain.tasks_in(booking.values)
    dialogue["query"]["moving"] = booking_number(booking.reference)
    dialogue["focus"] = min(rows, default=0)
    for number, spec in enumerate(domain.tasks):
        task = dialogue["tasks"][number]
        task["row"], task["picked"] = rows.get(number, NO_ROW), number in rows
        task["chosen"] = task["row"] if domain.is_composite else NO_ROW
        task["skipped"] = spec.optional and domain.is_composite and spec not in booked
        for name in spec.details if spec in booked else ():
            dialogue["slots"][domain.number(name)]["kept"] = domain.kinds.get(name, "party") != "party"


def as_a_change(move: a.AgentAct, booking: Booked) -> a.AgentAct | None:
    """None for an offer of just what is booked."""
    if not isinstance(move, a.Offer) or move.partial:
        return move
    if move.key == booking.key and move.values.items() <= booking.values.items():
        return None
    return replace(move, changes=booking.reference, instead_of=booking.values)
