"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0001", None


def _create(table: str, key: list[str], required: dict, optional: dict, on_delete: str | None = None) -> None:
    columns = [
        sa.Column(name, kind, nullable=name in optional) for name, kind in (required | optional).items()
    ]
    constraints: list[sa.Constraint] = [sa.PrimaryKeyConstraint(*key, name=f"pk_{table}")]
    if on_delete:
        name = f"fk_{table}_conversation"
        constraints.append(
            sa.ForeignKeyConstraint(["conversation"], ["conversations.id"], name, None, on_delete)
        )
    op.create_table(table, *columns, *constraints)


def upgrade() -> None:
    text, whole, moment, json, blob = sa.Text, sa.Integer, sa.DateTime, sa.JSON, sa.LargeBinary
    _create("runs", ["id"], {"id": text, "policy": text, "features": json}, {})
    _create(
        "conversations",
        ["id"],
        {"id": text, "started_at": moment, "updated_at": moment, "turns": whole, "status": text},
        {"sender": text, "rating": whole, "state": json},
    )
    _create(
        "turns",
        ["conversation", "number"],
        {"conversation": text, "number": whole, "message_id": text, "at": moment, "said": text}
        | {"typed": sa.Boolean, "heard": json, "run": text, "reward": sa.Double},
        {"reply": json, "observation": blob, "mask": blob, "action": whole, "probability": sa.Double}
        | {"override": text},
        on_delete="CASCADE",
    )
    _create(
        "bookings",
        ["reference"],
        {"reference": text, "turn": whole, "made_at": moment, "status": text, "task": text, "row_key": text}
        | {"title": text, "quantity": whole, "values": json, "idempotency_key": text, "due_at": moment}
        | {"announced": sa.Boolean},
        {"conversation": text, "owner_reference": text},
        on_delete="SET NULL",
    )
    _create(
        "messages",
        ["conversation", "turn"],
        {"conversation": text, "turn": whole, "at": moment, "text": text},
        {},
        on_delete="CASCADE",
    )
    _create("outbox", ["id"], {"id": text, "event": json, "attempts": whole, "due_at": moment}, {})
    for table, column in (
        ("conversations", "status"),
        ("bookings", "conversation"),
        ("bookings", "status"),
        ("bookings", "row_key"),
        ("outbox", "due_at"),
    ):
        op.create_index(f"ix_{table}_{column}", table, [column])
