"""The tables. A change here needs a migration, and a test compares the two."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa


def now() -> datetime:
    return datetime.now(UTC)


class Moment(sa.TypeDecorator[datetime]):
    """Kept as UTC with no zone, because SQLite would drop a zone without converting."""

    impl, cache_ok = sa.DateTime, True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Words(sa.TypeDecorator[str]):
    """Text from outside. PostgreSQL cannot hold a NUL."""

    impl, cache_ok = sa.Text, True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        return value and value.replace("\0", "\ufffd")


Json = sa.JSON(none_as_null=True)
metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)


def _conversation(on_delete: str, **options: Any) -> sa.Column:
    return sa.Column("conversation", sa.ForeignKey("conversations.id", ondelete=on_delete), **options)


runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("policy", sa.Text, nullable=False),
    sa.Column("features", Json, nullable=False),  # how to read its turns' observations and masks
    sa.Column("name", Words),  # of its folder
    sa.Column("share", sa.Double),  # of the traffic, when it was last served; null for a main run
    sa.Column("withdrawn_at", Moment),  # by a roll-back
)

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # a hash, so the database holds no token
    sa.Column("sender", Words),  # on the REST channel
    sa.Column("started_at", Moment, nullable=False),
    sa.Column("updated_at", Moment, nullable=False),
    sa.Column("turns", sa.Integer, nullable=False),
    sa.Column("status", sa.Text, nullable=False, index=True),  # empty, open, closed, limit or abandoned
    sa.Column("rating", sa.Integer),
    sa.Column("state", Json),
)

turns = sa.Table(
    "turns",
    metadata,
    # Two processes that answer at once collide on this key, and the later one starts again.
    _conversation("CASCADE", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("message_id", sa.Text, nullable=False),  # as JSON, which tells 1 from "1"
    sa.Column("at", Moment, nullable=False),
    sa.Column("said", Words, nullable=False),
    sa.Column("typed", sa.Boolean, nullable=False),
    sa.Column("heard", Json, nullable=False),
    sa.Column("reply", Json),  # null while an action carries out the booking
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("observation", sa.LargeBinary),  # little-endian float32; null if the policy was not asked
    sa.Column("mask", sa.LargeBinary),  # a byte for each action
    sa.Column("action", sa.Integer),
    sa.Column("probability", sa.Double),
    sa.Column("reward", sa.Double, nullable=False),
    sa.Column("override", sa.Text),  # what the server said in the policy's place
)

bookings = sa.Table(
    "bookings",
    metadata,
    sa.Column("reference", sa.Text, primary_key=True),
    _conversation("SET NULL", index=True),
    sa.Column("turn", sa.Integer, nullable=False),
    sa.Column("made_at", Moment, nullable=False),
    sa.Column("status", sa.Text, nullable=False, index=True),
    sa.Column("task", Words, nullable=False),
    sa.Column("row_key", Words, nullable=False, index=True),
    sa.Column("title", Words, nullable=False),
    sa.Column("quantity", sa.Integer, nullable=False),
    sa.Column("values", Json, nullable=False),
    sa.Column("owner_reference", Words),
    sa.Column("idempotency_key", sa.Text, nullable=False),
    sa.Column("due_at", Moment, nullable=False),  # still pending then, it counts as unknown
    sa.Column("announced", sa.Boolean, nullable=False),  # whether its changes go to the webhook
    sa.Column("changes", sa.Text),  # the booking that this one is a change of, until it is applied
    sa.Column(
        "revision", sa.Integer, nullable=False, server_default="0", index=True
    ),  # rises with any change
)

lots = sa.Table(
    "lots",
    metadata,
    sa.Column("id", Words, primary_key=True),  # a task, and the hash of a row as it was booked
    sa.Column("sightings", Json, nullable=False),  # that row as it was last seen; several if that is in doubt
)

holds = sa.Table(
    "holds",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("booking", sa.ForeignKey("bookings.reference", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("lot", sa.ForeignKey("lots.id"), nullable=False, index=True),
    sa.Column("quantity", sa.Integer, nullable=False),
    sa.Column("member", Words),  # on a schedule: who is kept busy, unless it is the row itself
    sa.Column("starts", sa.Integer),  # minutes since the year 1
    sa.Column("stops", sa.Integer),
    sa.Index("ix_holds_stops", "stops", "starts"),
    sqlite_autoincrement=True,  # a number is never used again
)

editions = sa.Table(
    "editions",
    metadata,
    sa.Column("task", Words, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("served_at", Moment, nullable=False),
    sa.Column("cells", sa.LargeBinary, nullable=False),  # digests of the table's cells, never their text
)

messages = sa.Table(
    "messages",
    metadata,
    _conversation("CASCADE", primary_key=True),
    sa.Column("turn", sa.Integer, primary_key=True),
    sa.Column("at", Moment, nullable=False),
    sa.Column("text", Words, nullable=False),
)

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("event", Json, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("due_at", Moment, nullable=False, index=True),
)

participants = sa.Table(
    "participants",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),  # reports show this, never the worker's id
    sa.Column("study", sa.Text, nullable=False),
    sa.Column("worker", sa.Text, nullable=False, unique=True),
    sa.Column("scripted", sa.Boolean, nullable=False),
    sa.Column("consented_at", Moment, nullable=False),
    sa.Column("submission", sa.Text),  # the platform's id for this piece of work
    sa.Column("finished_at", Moment),
)

trials = sa.Table(
    "trials",
    metadata,
    sa.Column("participant", sa.ForeignKey("participants.number"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    _conversation("CASCADE", nullable=False, unique=True),
    sa.Column("run", sa.Text, nullable=False),  # its name in the study
    sa.Column("card", sa.Integer, nullable=False),
    sa.Column("started_at", Moment, nullable=False),
    sa.Column("pasted", sa.Boolean, nullable=False),
    sa.Column("answered_at", Moment),
    sa.Column("answers", Json),
)
