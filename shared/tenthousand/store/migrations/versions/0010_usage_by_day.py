"""When each game started, and the kept counts of each day's usage."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_COUNTS = (
    "players",
    "new_guests",
    "games_started",
    "games_finished",
    "games_closed",
    "table_games",
    "match_games",
    "daily_games",
    "practice_games",
)

# The pattern leaves the column null for a damaged event, whose time would fail the cast.
_FILL_STARTED = r"""
UPDATE games SET started_ms = (
    SELECT 1000 * extract(epoch FROM CAST(
        substring(body FROM '"at"\:"(\d{4}-\d\d-\d\dT[0-9\:]{8}\.\d{3}Z)"') AS timestamptz
    ))
    FROM events WHERE table_id = games.table_id AND type = 'game_started' ORDER BY seq LIMIT 1
)
"""


def upgrade() -> None:
    op.add_column("games", sa.Column("started_ms", sa.BigInteger))
    # No trigger depends on the new column, and `index_games` would hold every game in memory.
    op.execute("ALTER TABLE games DISABLE TRIGGER USER")
    op.execute(_FILL_STARTED)
    op.execute("ALTER TABLE games ENABLE TRIGGER USER")
    for name, columns, where in (
        ("games_by_start", ["started_ms"], "started_ms IS NOT NULL"),
        ("games_by_finish", ["finished_ms"], "finished_ms IS NOT NULL"),
        (
            "games_overnight",
            ["finished_ms", "started_ms"],
            "sign(finished_ms / 86400000 - started_ms / 86400000) = 1",
        ),
    ):
        op.create_index(name, "games", columns, postgresql_where=sa.text(where))
    op.create_table(
        "usage_days",
        sa.Column("day", sa.Text(collation="C"), primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in _COUNTS),
    )
