"""A summary of each game, tickets for Find a game, and the daily seeds."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0002"
down_revision = "0001"

ID = sa.Text(collation="C")

# Under schema 0001 no seat was given up and no table closed, so five kinds of event are enough.
_SUMMARISE = """
WITH marks AS (
    SELECT table_id, type, CAST(body AS jsonb) AS event,
        CAST(extract(epoch FROM CAST(CAST(body AS jsonb) ->> 'at' AS timestamptz)) * 1000 AS bigint)
            AS at_ms
    FROM events
    WHERE type IN ('table_opened', 'seat_taken', 'briefing_started', 'game_started', 'game_ended')
), seats AS (
    SELECT seat.table_id,
        array_remove(array_agg(seat.event ->> 'guest' ORDER BY seat.event -> 'seat'), NULL)
            AS guests,
        json_agg(json_build_object(
            'seat', seat.event -> 'seat', 'guest', seat.event -> 'guest',
            'bot', seat.event -> 'bot',
            'total', ended.event -> 'totals' -> CAST(seat.event ->> 'seat' AS integer)
        ) ORDER BY seat.event -> 'seat') AS seats
    FROM marks AS seat
    LEFT JOIN marks AS ended ON ended.table_id = seat.table_id AND ended.type = 'game_ended'
    WHERE seat.type = 'seat_taken' GROUP BY seat.table_id
), phases AS (
    SELECT table_id, CASE
        WHEN bool_or(type = 'game_ended') THEN 'ended'
        WHEN bool_or(type = 'game_started') THEN 'playing'
        WHEN bool_or(type = 'briefing_started') THEN 'briefing' ELSE 'lobby' END AS phase
    FROM marks GROUP BY table_id
)
INSERT INTO games
    (table_id, mode, preset, code, phase, opened_ms, finished_ms, guests, seats, winners)
SELECT opened.table_id, opened.event ->> 'mode', opened.event ->> 'preset',
    opened.event ->> 'code', phase, opened.at_ms, ended.at_ms, guests, seats,
    CAST(translate(ended.event ->> 'winners', '[]', '{}') AS smallint[])
FROM marks AS opened JOIN seats USING (table_id) JOIN phases USING (table_id)
LEFT JOIN marks AS ended ON ended.table_id = opened.table_id AND ended.type = 'game_ended'
WHERE opened.type = 'table_opened'
"""

# From this schema on, every unfinished table has a closing time. Its owner sets that when woken.
_WAKE_THE_UNFINISHED = """
INSERT INTO wake_ups (table_id, due_ms)
SELECT table_id, opened_ms FROM games WHERE finished_ms IS NULL ON CONFLICT DO NOTHING
"""


def upgrade() -> None:
    _create_games()
    op.execute(_SUMMARISE)
    op.execute(_WAKE_THE_UNFINISHED)
    op.create_table(
        "tickets",
        sa.Column("guest", ID, primary_key=True),
        sa.Column("taken_ms", sa.BigInteger, nullable=False),
        sa.Column("seen_ms", sa.BigInteger, nullable=False),
        sa.Column("table_id", ID),
        sa.Column("seated", sa.Boolean, nullable=False),
        sa.Index("tickets_unseated", "taken_ms", postgresql_where=sa.text("NOT seated")),
    )
    op.create_table(
        "days",
        sa.Column("day", ID, primary_key=True),
        sa.Column("seed", sa.LargeBinary, nullable=False),
        sa.Column("announcements", sa.SmallInteger, nullable=False),
        sa.Column("claimed_until", sa.DateTime(timezone=True)),
    )
    op.execute(
        "CREATE TRIGGER seed_is_final BEFORE UPDATE OF day, seed OR DELETE OR TRUNCATE ON days "
        "FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
    )


def _create_games() -> None:
    op.create_table(
        "games",
        sa.Column("table_id", ID, primary_key=True),
        sa.Column("mode", sa.Text, nullable=False),
        sa.Column("preset", sa.Text, nullable=False),
        sa.Column("code", sa.Text),
        sa.Column("day", ID),
        sa.Column("phase", sa.Text, nullable=False),
        sa.Column("opened_ms", sa.BigInteger, nullable=False),
        sa.Column("finished_ms", sa.BigInteger),
        sa.Column("closed_as", sa.Text),
        sa.Column("guests", ARRAY(sa.Text), nullable=False),
        sa.Column("seats", sa.JSON, nullable=False),
        sa.Column("winners", ARRAY(sa.SmallInteger)),
        sa.Column("won", sa.Boolean),
        sa.Column("turns", sa.Integer),
        sa.Column("total", sa.Integer),
        sa.Column("used_hints", sa.Boolean),
        sa.Index("games_of_a_guest", "guests", postgresql_using="gin"),
        sa.Index("games_ranked", "day", postgresql_where=sa.text("won IS NOT NULL")),
    )
