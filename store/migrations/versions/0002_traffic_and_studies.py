"""Split traffic, and the participants of studies."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0002", "0001"


def _required(**kinds: type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


def upgrade() -> None:
    text, whole, moment = sa.Text, sa.Integer, sa.DateTime
    for name, kind in (("name", text), ("share", sa.Double), ("withdrawn_at", moment)):
        op.add_column("runs", sa.Column(name, kind))
    op.create_table(
        "participants",
        *_required(number=whole, study=text, worker=text, scripted=sa.Boolean, consented_at=moment),
        sa.Column("submission", text),
        sa.Column("finished_at", moment),
        sa.PrimaryKeyConstraint("number", name="pk_participants"),
        sa.UniqueConstraint("worker", name="uq_participants_worker"),
    )
    op.create_table(
        "trials",
        *_required(participant=whole, number=whole, conversation=text, run=text, card=whole),
        *_required(started_at=moment, pasted=sa.Boolean),
        sa.Column("answered_at", moment),
        sa.Column("answers", sa.JSON),
        sa.PrimaryKeyConstraint("participant", "number", name="pk_trials"),
        sa.UniqueConstraint("conversation", name="uq_trials_conversation"),
        sa.ForeignKeyConstraint(["participant"], ["participants.number"], "fk_trials_participant"),
        sa.ForeignKeyConstraint(
            ["conversation"], ["conversations.id"], "fk_trials_conversation", ondelete="CASCADE"
        ),
    )
