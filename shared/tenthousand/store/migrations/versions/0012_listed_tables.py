"""Which tables are in the public list, and their rules."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("games", sa.Column("listing", sa.Text))
    op.add_column("games", sa.Column("rules", sa.JSON))
    is_listed = sa.text("listing IS NOT NULL")
    op.create_index("games_listed", "games", ["opened_ms", "table_id"], postgresql_where=is_listed)
