"""What each booking holds of the stock, and what it takes to find its row again after an edit."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0003", "0002"


def upgrade() -> None:
    op.create_table(
        "lots",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("sightings", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lots"),
    )
    op.create_table(
        "holds",
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("booking", sa.Text, nullable=False, index=True),
        sa.Column("lot", sa.Text, nullable=False, index=True),
        sa.Column("quantity", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_holds"),
        sa.ForeignKeyConstraint(["booking"], ["bookings.reference"], "fk_holds_booking", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["lot"], ["lots.id"], "fk_holds_lot"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "editions",
        sa.Column("task", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("served_at", sa.DateTime, nullable=False),
        sa.Column("cells", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("task", "id", name="pk_editions"),
    )
