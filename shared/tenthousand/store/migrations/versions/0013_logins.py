"""Which guest each of a site's own accounts is."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "logins",
        sa.Column("account_hash", sa.LargeBinary, primary_key=True),
        sa.Column("guest", sa.Text, nullable=False, unique=True),
    )
