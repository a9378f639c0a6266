"""Several tokens for one guest, the codes that make them, and each guest's daily tables."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "guest_tokens",
        sa.Column("token_hash", sa.LargeBinary, primary_key=True),
        sa.Column("guest", sa.Text, _guest(), nullable=False, index=True),
        sa.Column("created_ms", sa.BigInteger, nullable=False),
    )
    op.execute("INSERT INTO guest_tokens SELECT token_hash, id, created_ms FROM guests")
    op.drop_column("guests", "token_hash")
    op.create_table(
        "transfers",
        sa.Column("code_hash", sa.LargeBinary, primary_key=True),
        sa.Column("guest", sa.Text, _guest(), nullable=False, index=True),
        sa.Column("expires_ms", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "daily_tables",
        sa.Column("guest", sa.Text, _guest(), primary_key=True),
        sa.Column("day", sa.Text(collation="C"), primary_key=True),
        sa.Column("table_id", sa.Text(collation="C"), nullable=False),
    )
    op.execute("""
        INSERT INTO daily_tables
        SELECT guests.id, day, table_id FROM games JOIN guests ON guests.id = games.guests[1]
        WHERE mode = 'daily'
        ON CONFLICT DO NOTHING
    """)


def _guest() -> sa.ForeignKey:
    return sa.ForeignKey("guests.id", ondelete="CASCADE")
