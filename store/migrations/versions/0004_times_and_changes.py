"""When a booking holds its row, which booking it changes, and the order in which bookings have changed."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0004", "0003"


def upgrade() -> None:
    op.add_column("bookings", sa.Column("changes", sa.Text))
    op.add_column("bookings", sa.Column("revision", sa.Integer, nullable=False, server_default="0"))
    op.create_index("ix_bookings_revision", "bookings", ["revision"])
    op.add_column("holds", sa.Column("member", sa.Text))
    op.add_column("holds", sa.Column("starts", sa.Integer))
    op.add_column("holds", sa.Column("stops", sa.Integer))
    op.create_index("ix_holds_stops", "holds", ["stops", "starts"])
