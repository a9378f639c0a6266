"""Which tables are in the public list, with their rules and hosts."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("games", sa.Column("listing", sa.Text))
    op.add_column("games", sa.Column("rules", sa.JSON))
    op.add_column("games", sa.Column("host", sa.SmallInteger))
    is_listed = sa.text("listing IS NOT NULL")
    op.create_index("games_listed", "games", ["opened_ms", "table_id"], postgresql_where=is_listed)
