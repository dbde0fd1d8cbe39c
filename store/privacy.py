"""Personal details: masking them in a conversation's turns, and erasing all that one person has left."""

from collections.abc import Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import sqlalchemy as sa

from ..kb.contacts import digits, is_email, is_phone, mentions
from ..kb.details import PERSONAL
from ..kb.errors import InputError, brief
from ..kb.masking import Mask, personal_values
from ..kb.values import spell
from .database import writing
from .tables import bookings, conversations, messages, outbox, runs, turns

_NOT_UNDERSTOOD = {"unclear", "unsearchable", "ask"}


def detail_kinds(connection: sa.Connection) -> dict[str, str]:
    """The kind of each detail that has one, over all the runs that have been served."""
    served = connection.scalars(sa.select(runs.c.features))
    kinds = (pair for features in served for pair in features.get("kinds", {}).items())
    return dict(sorted(kinds, key=lambda pair: pair[1] in PERSONAL))  # personal in any run is personal


def mask_for(said: Sequence[Any], kinds: Mapping[str, str]) -> Mask:
    """The mask for one conversation, from its turns in order. Each has `said`, `heard` and `reply`."""
    known, asked = {}, False
    for turn in said:
        for act in (act for act in turn.heard if act["act"] == "inform"):
            known |= personal_values({act["slot"]: act["value"]}, kinds)
        if asked and {act["act"] for act in turn.heard} <= _NOT_UNDERSTOOD:
            known[turn.said] = "private"  # the parser's failure must not be what exposes it
        move = ((turn.reply or {}).get("acts") or [{}])[-1]
        known |= personal_values(
            move.get("echo", {}) | move.get("values", {}), kinds
        )  # an action may set them
        asked = move.get("act") == "request" and kinds.get(move["slot"]) in PERSONAL
    return Mask(known)


def masked(said: Sequence[sa.Row], kinds: Mapping[str, str]) -> list[Any]:
    """One conversation's turns, masked in all that quotes the user. The agent's acts stay as they are."""
    mask, found = mask_for(said, kinds), [SimpleNamespace(**turn._asdict()) for turn in said]
    for turn in found:
        turn.said, turn.heard = mask(turn.said), mask(turn.heard)
        if turn.reply:
            turn.reply |= {part: mask(turn.reply[part]) for part in ("text", "notices") if part in turn.reply}
    return found


class Traces(NamedTuple):
    conversations: set[str]
    bookings: set[str]  # by reference
    events: set[str]  # that wait for the webhook


def find_traces(engine: sa.Engine, contact: str) -> Traces:
    """Where a user gave this e-mail address or phone number. One that only the table has is no user's."""
    if not (is_email(contact) or is_phone(contact)):
        raise InputError(f"{brief(contact)} is neither an e-mail address nor a phone number; give all of it")

    def has_it(thing: Any) -> bool:
        return any(mentions(text, contact) for text in _texts(thing))

    with engine.connect() as connection:
        kinds = detail_kinds(connection)

        def rows(*columns: Any, where: Any = True) -> sa.Result:
            return connection.execute(sa.select(*columns).where(where).execution_options(yield_per=1000))

        talks = {
            conversation
            for conversation, *texts in (
                row
                for owner, *columns in (
                    (turns.c.conversation, turns.c.said, turns.c.heard),
                    (messages.c.conversation, messages.c.text),
                    (conversations.c.id, conversations.c.sender),
                )
                for row in rows(owner, *columns, where=sa.or_(*(_may_have(one, contact) for one in columns)))
            )
            if has_it(texts)
        }
        made = {
            reference: conversation
            for reference, conversation, values in rows(*bookings.c["reference", "conversation", "values"])
            if conversation in talks or has_it([values.get(name) for name in kinds])
        }
        talks |= {conversation for conversation in made.values() if conversation}
        made |= {
            reference: conversation
            for reference, conversation in rows(*bookings.c["reference", "conversation"])
            if conversation in talks
        }
        events = {
            event["id"]
            for (event,) in rows(outbox.c.event)
            for data in [event["data"]]
            if data.get("reference") in made or data["conversation"] in talks or has_it(data.get("text"))
        }
    return Traces(talks, set(made), events)


def erase(engine: sa.Engine, contact: str) -> Traces:
    """Delete that person's conversations and messages. Their bookings stay, without text details."""
    traces = find_traces(engine, contact)  # the search is long, so it holds no lock
    with writing(engine) as connection:
        kinds = detail_kinds(connection)

        def emptied(values: dict[str, Any]) -> dict[str, Any]:
            return {
                name: None
                if kinds.get(name, "party") != "party" or any(mentions(t, contact) for t in _texts(value))
                else value
                for name, value in values.items()
            }

        is_theirs = bookings.c.reference.in_(traces.bookings) | bookings.c.conversation.in_(
            traces.conversations
        )
        made = connection.execute(bookings.select().where(is_theirs).with_for_update()).all()
        for booking in made:
            update = bookings.update().where(bookings.c.reference == booking.reference)
            connection.execute(update.values({"values": emptied(booking._mapping["values"])}))
        for waiting in connection.execute(outbox.select().where(outbox.c.id.in_(traces.events))).all():
            event, which = waiting.event, outbox.c.id == waiting.id
            if "values" in event["data"]:  # the owner must still hear that a row is taken or free again
                event["data"] |= {"values": emptied(event["data"]["values"]), "conversation": None}
                connection.execute(outbox.update().where(which).values(event=event))
            else:
                connection.execute(outbox.delete().where(which))
        connection.execute(conversations.delete().where(conversations.c.id.in_(traces.conversations)))
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:  # the log still holds the pages as they were
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return traces


def _may_have(column: sa.Column, contact: str) -> sa.ColumnElement[bool]:
    """A rough test that the database can make, so that few rows come to Python."""
    pattern = "@" if "@" in contact else "%".join(digits(contact)[-6:])
    return sa.cast(column, sa.Text).like(f"%{pattern}%")


def _texts(thing: Any) -> Iterator[str]:
    if isinstance(thing, dict | list | tuple):
        for value in thing.values() if isinstance(thing, dict) else thing:
            yield from _texts(value)
    elif thing is not None:
        yield spell(thing)
