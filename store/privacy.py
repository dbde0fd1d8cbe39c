"""Personal details: masking them in a conversation's turns, and erasing all that one person has left."""

from collections.abc import Container, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import sqlalchemy as sa

from ..kb.errors import InputError, brief
from ..kb.privacy.contacts import digits, is_email, is_phone, mentions
from ..kb.privacy.masking import Mask, personal_values, public_values
from ..kb.spec.schema import PERSONAL
from ..kb.tables.values import normal, spell
from .database import wipe, writing
from .tables import bookings, conversations, messages, outbox, runs, turns

_NOT_UNDERSTOOD = {"unclear", "unsearchable", "ask"}
_WRITTEN_BY_USERS = (  # each after the column that names the conversation
    turns.c["conversation", "said", "heard"],
    messages.c["conversation", "text"],
    conversations.c["id", "sender"],
)


def detail_kinds(connection: sa.Connection) -> dict[str, str]:
    """The kind of each detail that has one, over all the runs that have been served."""
    served = connection.scalars(sa.select(runs.c.features))
    kinds = (pair for features in served for pair in features.get("kinds", {}).items())
    return dict(sorted(kinds, key=lambda pair: pair[1] in PERSONAL))  # personal in any run is personal


def mask_for(said: Sequence[Any], kinds: Mapping[str, str], public_phones: Container[str] = ()) -> Mask:
    """The mask for one conversation, from its turns in order. Each has `said`, `heard` and `reply`."""
    known, asked = {}, False
    for turn in said:
        for act in (act for act in turn.heard if act["act"] == "inform"):
            known |= (given := personal_values({act["slot"]: act["value"]}, kinds))
            if any(normal(value) not in normal(turn.said) for value in given):
                known[turn.said] = "private"  # it was put another way, as in "jo at example dot com"
        if asked and {act["act"] for act in turn.heard} <= _NOT_UNDERSTOOD:
            known[turn.said] = "private"  # the parser's failure must not be what exposes it
        move = ((turn.reply or {}).get("acts") or [{}])[-1]
        known |= personal_values(
            move.get("echo", {}) | move.get("values", {}), kinds
        )  # an action may set them
        asked = move.get("act") == "request" and kinds.get(move["slot"]) in PERSONAL
    acts = (act for turn in said for act in (*turn.heard, *((turn.reply or {}).get("acts") or ())))
    return Mask(known, public_values(acts, kinds), public_phones)


def masked(said: Sequence[sa.Row], kinds: Mapping[str, str]) -> list[Any]:
    """One conversation's turns, masked in all that quotes the user. The agent's acts stay as they are."""
    found = [SimpleNamespace(**dict(zip(said[0]._fields, turn, strict=True))) for turn in said]
    mask = mask_for(found, kinds)
    for turn in found:
        turn.said, turn.heard = mask(turn.said), mask(turn.heard)
        if turn.reply:
            turn.reply |= {part: mask(turn.reply[part]) for part in ("text", "notices") if part in turn.reply}
    return found


class Traces(NamedTuple):
    conversations: set[str]
    bookings: set[str]  # by reference
    events: set[str]  # that wait for the webhook


class NotWiped(InputError):
    """The rows are deleted, but the files still hold them."""

    def __init__(self, traces: Traces) -> None:
        super().__init__(
            "deleted data is still in the database's files, because another program is reading them; "
            "close that program, and run the same command again"
        )
        self.traces = traces


def find_traces(engine: sa.Engine, contact: str) -> Traces:
    """Where a user gave this e-mail address or phone number. One that only the table has is no user's."""
    if not (is_email(contact) or is_phone(contact)):
        raise InputError(f"{brief(contact)} is neither an e-mail address nor a phone number; give all of it")

    with engine.connect().execution_options(yield_per=1000) as connection:
        kinds, talks, theirs = detail_kinds(connection), set[str](), set[str]()
        for conversation, *columns in _WRITTEN_BY_USERS:
            likely = sa.or_(*(_may_have(column, contact) for column in columns))
            rows = connection.execute(sa.select(conversation, *columns).where(likely))
            talks |= {found for found, *texts in rows if _has(texts, contact)}
        made = sa.select(bookings.c.reference, bookings.c.conversation, bookings.c["values"])
        for reference, conversation, values in connection.execute(made):
            if conversation in talks or _has([values.get(name) for name in kinds], contact):
                theirs.add(reference)
                talks |= {conversation} - {None}
        events = {
            event["id"]
            for event in connection.scalars(sa.select(outbox.c.event))
            if event["data"].get("reference") in theirs
            or event["data"]["conversation"] in talks
            or _has(event["data"].get("text"), contact)
        }
    return Traces(talks, theirs, events)


def erase(engine: sa.Engine, contact: str) -> Traces:
    """Delete that person's conversations and messages. Their bookings stay, without text details."""
    traces = find_traces(engine, contact)  # the search is long, so it holds no lock
    with writing(engine) as connection:
        kinds = detail_kinds(connection)

        def emptied(values: dict[str, Any]) -> dict[str, Any]:
            texts = {name for name, kind in kinds.items() if kind != "party"}
            return {
                name: None if name in texts or _has(one, contact) else one for name, one in values.items()
            }

        in_their_talks = bookings.c.conversation.in_(traces.conversations)  # one may be newer than the search
        is_theirs = bookings.c.reference.in_(traces.bookings) | in_their_talks
        made = connection.execute(bookings.select().where(is_theirs).with_for_update()).all()
        for booking in made:
            update = bookings.update().where(bookings.c.reference == booking.reference)
            connection.execute(update.values({"values": emptied(booking._mapping["values"])}))
        for waiting in connection.execute(outbox.select().where(outbox.c.id.in_(traces.events))).all():
            event, which = waiting.event, outbox.c.id == waiting.id
            if "values" in event["data"]:  # the owner must still hear that a row is taken or free again
                event["data"] |= {"values": emptied(event["data"]["values"]), "conversation": None}
                if previous := event["data"].get("previous"):
                    previous["values"] = emptied(previous["values"])
                connection.execute(outbox.update().where(which).values(event=event))
            else:
                connection.execute(outbox.delete().where(which))
        connection.execute(conversations.delete().where(conversations.c.id.in_(traces.conversations)))
    if not wipe(engine):  # even if nothing was found, since that may be the second try
        raise NotWiped(traces)
    return traces


def _may_have(column: sa.Column, contact: str) -> sa.ColumnElement[bool]:
    """A rough test that the database can make, so that few rows come to Python."""
    pattern = "@" if "@" in contact else "%".join(digits(contact)[-6:])
    return sa.cast(column, sa.Text).like(f"%{pattern}%")


def _has(thing: Any, contact: str) -> bool:
    return any(mentions(text, contact) for text in _texts(thing))


def _texts(thing: Any) -> Iterator[str]:
    if isinstance(thing, dict | list | tuple):
        for value in thing.values() if isinstance(thing, dict) else thing:
            yield from _texts(value)
    elif thing is not None:
        yield spell(thing)
