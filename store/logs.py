"""What learning reads: the newest conversations, with the policy's decisions and what came of them."""

from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from ..kb.tables.pieces import uncollected
from .privacy import detail_kinds, masked
from .tables import bookings, conversations, runs, turns

MOST_CONVERSATIONS = 20_000


class Logged(NamedTuple):
    conversation: sa.Row
    turns: list[sa.Row]  # each with `booking`, the present status of the one that it made


def layouts(connection: sa.Connection) -> dict[str, dict[str, Any]]:
    """How to read each run's observations and masks."""
    return {run.id: run.features for run in connection.execute(runs.select())}


@uncollected()
def newest(connection: sa.Connection) -> list[Logged]:
    used = conversations.select().where(conversations.c.turns > 0)
    used = used.order_by(conversations.c.updated_at.desc()).limit(MOST_CONVERSATIONS)
    found = {conversation.id: conversation for conversation in connection.execute(used)}
    kinds = detail_kinds(connection)
    made = sa.select(sa.func.min(bookings.c.status)).where(
        bookings.c.conversation == turns.c.conversation, bookings.c.turn == turns.c.number
    )
    said = sa.select(turns, made.scalar_subquery().label("booking"))
    said = said.where(turns.c.conversation.in_(used.with_only_columns(conversations.c.id)))
    rows = connection.execute(
        said.order_by(turns.c.conversation, turns.c.number).execution_options(yield_per=1000)
    )
    return [
        Logged(found[conversation], masked(list(own), kinds))
        for conversation, own in groupby(rows, lambda turn: turn.conversation)
        if conversation in found  # or it began while this was reading
    ]
