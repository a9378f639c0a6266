"""Forbidden words, and players' reports of names."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "forbidden_words",
        sa.Column("id", sa.SmallInteger, primary_key=True, autoincrement=False),
        sa.Column("words", ARRAY(sa.Text), nullable=False),
    )
    op.create_table(
        "name_reports",
        sa.Column("guest", sa.Text, _guest(), primary_key=True),
        sa.Column("reporter", sa.Text, _guest(), primary_key=True, index=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("at_ms", sa.BigInteger, nullable=False),
        sa.Column("dismissed", sa.Boolean, nullable=False),
    )
    waiting = sa.text("NOT dismissed")
    op.create_index("name_reports_waiting", "name_reports", ["guest"], postgresql_where=waiting)
    op.create_index("guests_by_name", "guests", ["name"])


def _guest() -> sa.ForeignKey:
    return sa.ForeignKey("guests.id", ondelete="CASCADE")
