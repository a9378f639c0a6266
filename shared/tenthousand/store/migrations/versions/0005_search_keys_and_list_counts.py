"""Two tables that index `games`, and the triggers that keep them in step with it.

`store/games.py` explains `search_keys`, and `store/list_counts.py` explains `list_counts`.
"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0005"
down_revision = "0004"

ID = sa.Text(collation="C")

# The shifts give spans of 17 minutes and of 16 seconds.
_RANKING_KEY = """
CREATE FUNCTION ranking_key(won boolean, turns integer, total integer, finished_ms bigint)
RETURNS bigint[] LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT ARRAY[
        CAST(NOT won AS integer), turns, -total, finished_ms >> 20, finished_ms >> 14, finished_ms
    ]
$$
"""

_SEARCH_KEYS_OF = """
CREATE FUNCTION search_keys_of(game games)
RETURNS TABLE (guest text, day text, outcome text, mode text, opened_ms bigint, table_id text)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT guest, day, CASE
        WHEN game.finished_ms IS NULL THEN 'running' ELSE coalesce(game.closed_as, 'ended')
    END, game.mode, game.opened_ms, game.table_id
    FROM unnest(array_append(game.guests, '')) AS guest, (VALUES (''), (game.day)) AS days (day)
    WHERE day IS NOT NULL
$$
"""

# A guest's list is counted in spans of 3 days and of 17 minutes, the newest first.
_LIST_COUNTS_OF = """
CREATE FUNCTION list_counts_of(game games)
RETURNS TABLE (list text, parent bigint[], step bigint, running integer, finished integer)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT list, key[1:depth - 1], key[depth],
        CAST(game.finished_ms IS NULL AS integer), CAST(game.finished_ms IS NOT NULL AS integer)
    FROM (
        SELECT guest, ARRAY[-(game.opened_ms >> 28), -(game.opened_ms >> 20)], depth
        FROM unnest(game.guests) AS guest, (VALUES (1), (2)) AS depths (depth)
        UNION ALL
        SELECT game.day, ranking_key(game.won, game.turns, game.total, game.finished_ms), depth
        FROM (VALUES (1), (2), (3), (4), (5)) AS depths (depth) WHERE game.won IS NOT NULL
    ) AS nodes (list, key, depth)
$$
"""

# Table workers share rows of `list_counts`, so all must lock them in one order. A commit fires the
# UPDATE trigger and then the INSERT trigger. Each sorts its rows, and `by_insert` keeps the two
# triggers' rows apart.
# The first setting saves planning each call again. The second, and deleting key by key, keep a plan
# that was made while `search_keys` was small from reading all of it.
_INDEX_GAMES = """
CREATE FUNCTION index_games() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    removed games[] := '{}';
    added games[] := '{}';
    stale search_keys;
BEGIN
    IF TG_OP <> 'INSERT' THEN
        removed := ARRAY(SELECT CAST(old_games AS games) FROM old_games);
    END IF;
    IF TG_OP <> 'DELETE' THEN
        added := ARRAY(SELECT CAST(new_games AS games) FROM new_games);
    END IF;
    IF cardinality(removed) + cardinality(added) = 0 THEN
        RETURN NULL;
    END IF;

    FOR stale IN
        SELECT key.* FROM unnest(removed) AS game, search_keys_of(game) AS key
        EXCEPT SELECT key.* FROM unnest(added) AS game, search_keys_of(game) AS key
    LOOP
        DELETE FROM search_keys WHERE (guest, day, outcome, mode, opened_ms, table_id)
            = (stale.guest, stale.day, stale.outcome, stale.mode, stale.opened_ms, stale.table_id);
    END LOOP;
    INSERT INTO search_keys
    SELECT key.* FROM unnest(added) AS game, search_keys_of(game) AS key
    EXCEPT SELECT key.* FROM unnest(removed) AS game, search_keys_of(game) AS key
    ON CONFLICT DO NOTHING;

    INSERT INTO list_counts AS stored
    SELECT list, parent, step, TG_OP = 'INSERT', sum(sign * running), sum(sign * finished)
    FROM (
        SELECT -1 AS sign, node.* FROM unnest(removed) AS game, list_counts_of(game) AS node
        UNION ALL
        SELECT 1, node.* FROM unnest(added) AS game, list_counts_of(game) AS node
    ) AS changes
    GROUP BY list, parent, step HAVING sum(sign * running) <> 0 OR sum(sign * finished) <> 0
    ORDER BY list COLLATE "C", parent, step
    ON CONFLICT (list, parent, step, by_insert) DO UPDATE SET
        running = stored.running + excluded.running, finished = stored.finished + excluded.finished;
    RETURN NULL;
END
$$
"""
_TRANSITION_TABLES = {
    "insert": "NEW TABLE AS new_games",
    "update": "OLD TABLE AS old_games NEW TABLE AS new_games",
    "delete": "OLD TABLE AS old_games",
}

_FILL_SEARCH_KEYS = "INSERT INTO search_keys SELECT key.* FROM games, search_keys_of(games) AS key"
_FILL_LIST_COUNTS = """
INSERT INTO list_counts SELECT list, parent, step, false, sum(running), sum(finished)
FROM games, list_counts_of(games) GROUP BY list, parent, step
"""


def upgrade() -> None:
    op.execute("SET LOCAL work_mem = '64MB'")
    op.drop_index("games_of_a_guest")
    op.drop_index("games_ranked")
    for function in (_RANKING_KEY, _SEARCH_KEYS_OF, _LIST_COUNTS_OF):
        op.execute(function)
    key = sa.text("ranking_key(won, turns, total, finished_ms)")
    ranked = sa.text("won IS NOT NULL")
    op.create_index("games_ranked", "games", ["day", key, "table_id"], postgresql_where=ranked)
    _create_search_keys()
    _create_list_counts()
    op.execute(_INDEX_GAMES)
    for operation, tables in _TRANSITION_TABLES.items():
        op.execute(
            f"CREATE TRIGGER index_after_{operation} AFTER {operation} ON games "
            f"REFERENCING {tables} FOR EACH STATEMENT EXECUTE FUNCTION index_games()"
        )


def _create_search_keys() -> None:
    table = op.create_table(
        "search_keys",
        sa.Column("guest", ID, nullable=False),
        sa.Column("day", ID, nullable=False),
        sa.Column("outcome", ID, nullable=False),
        sa.Column("mode", ID, nullable=False),
        sa.Column("opened_ms", sa.BigInteger, nullable=False),
        sa.Column("table_id", ID, nullable=False),
    )
    # An index is quicker to build from a full table than to add to row by row.
    op.execute(_FILL_SEARCH_KEYS)
    op.create_primary_key("search_keys_pkey", "search_keys", table.columns.keys())


def _create_list_counts() -> None:
    op.create_table(
        "list_counts",
        sa.Column("list", ID, nullable=False),
        sa.Column("parent", ARRAY(sa.BigInteger), nullable=False),
        sa.Column("step", sa.BigInteger, nullable=False),
        sa.Column("by_insert", sa.Boolean, nullable=False),
        sa.Column("running", sa.Integer, nullable=False),
        sa.Column("finished", sa.Integer, nullable=False),
    )
    op.execute(_FILL_LIST_COUNTS)
    key = ["list", "parent", "step", "by_insert"]
    op.create_primary_key("list_counts_pkey", "list_counts", key)
