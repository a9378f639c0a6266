"""An index of the tables that have not finished, and the marks that a restore leaves on them."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    live = sa.text("finished_ms IS NULL")
    op.create_index("games_live", "games", ["opened_ms"], postgresql_where=live)
    op.create_table("spoilt", sa.Column("table_id", sa.Text(collation="C"), primary_key=True))
