"""Bans and their effect on rankings, the names that operators erased, and searching by name.

`store/bans.py` explains `games.unranked`, and `store/guest_search.py` explains `search_name`.
"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

from tenthousand.store.guest_search import search_form

revision = "0008"
down_revision = "0007"

_GUESTS_PER_STATEMENT = 50_000

_IS_UNRANKED = """
CREATE FUNCTION is_unranked(game games) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT true FROM bans WHERE guest = game.guests[1] AND game.won IS NOT NULL
$$
"""
_SET_UNRANKED = """
CREATE FUNCTION set_unranked() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.unranked := is_unranked(NEW);
    RETURN NEW;
END
$$
"""
# The update makes `set_unranked` judge each game again. It includes the running games, whose row
# locks put a game's end either before the ban or after it.
_RANK_AGAIN = """
CREATE FUNCTION rank_again() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    UPDATE games SET unranked = NULL WHERE table_id = ANY (ARRAY(
        SELECT table_id FROM search_keys
        WHERE guest = coalesce(NEW.guest, OLD.guest) AND day = '' AND mode = 'daily'
    ));
    RETURN NULL;
END
$$
"""
_TRIGGERS = (
    "CREATE TRIGGER set_unranked BEFORE INSERT OR UPDATE ON games FOR EACH ROW "
    "WHEN (NEW.won IS NOT NULL OR NEW.unranked) EXECUTE FUNCTION set_unranked()",
    "CREATE TRIGGER rank_again AFTER INSERT OR DELETE ON bans FOR EACH ROW "
    "EXECUTE FUNCTION rank_again()",
)
_LIST_COUNTS_OF = """
CREATE OR REPLACE FUNCTION list_counts_of(game games)
RETURNS TABLE (list text, parent bigint[], step bigint, running integer, finished integer)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT list, key[1:depth - 1], key[depth],
        CAST(game.finished_ms IS NULL AS integer), CAST(game.finished_ms IS NOT NULL AS integer)
    FROM (
        SELECT guest, ARRAY[-(game.opened_ms >> 28), -(game.opened_ms >> 20)], depth
        FROM unnest(game.guests) AS guest, (VALUES (1), (2)) AS depths (depth)
        UNION ALL
        SELECT game.day, ranking_key(game.won, game.turns, game.total, game.finished_ms), depth
        FROM (VALUES (1), (2), (3), (4), (5)) AS depths (depth)
        WHERE game.won IS NOT NULL AND game.unranked IS NULL
    ) AS nodes (list, key, depth)
$$
"""

_NEXT_NAMES = sa.text("SELECT id, name FROM guests WHERE id > :after ORDER BY id LIMIT :limit")
_SET_SEARCH_NAMES = sa.text("""
UPDATE guests SET search_name = form
FROM unnest(CAST(:ids AS text[]), CAST(:forms AS text[])) AS given (guest, form)
WHERE id = guest AND id BETWEEN :first AND :last
""")


def upgrade() -> None:
    op.create_table(
        "bans",
        sa.Column("guest", sa.Text, primary_key=True),
        sa.Column("at_ms", sa.BigInteger, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    _leave_bans_out_of_rankings()
    hashes = ARRAY(sa.LargeBinary)
    op.add_column("guests", sa.Column("erased_names", hashes, nullable=False, server_default="{}"))
    _add_search_names()


def _leave_bans_out_of_rankings() -> None:
    op.add_column("games", sa.Column("unranked", sa.Boolean))
    for statement in (_IS_UNRANKED, _SET_UNRANKED, _RANK_AGAIN, *_TRIGGERS, _LIST_COUNTS_OF):
        op.execute(statement)
    op.drop_index("games_ranked")
    key = sa.text("ranking_key(won, turns, total, finished_ms)")
    ranked = sa.text("won IS NOT NULL AND unranked IS NULL")
    op.create_index("games_ranked", "games", ["day", key, "table_id"], postgresql_where=ranked)


def _add_search_names() -> None:
    text = sa.Text(collation="C")
    op.add_column("guests", sa.Column("search_name", text, nullable=False, server_default=""))
    connection, last = op.get_bind(), ""
    while rows := connection.execute(
        _NEXT_NAMES, {"after": last, "limit": _GUESTS_PER_STATEMENT}
    ).all():
        ids, forms = [row.id for row in rows], [search_form(row.name) for row in rows]
        last = ids[-1]
        connection.execute(
            _SET_SEARCH_NAMES, {"ids": ids, "forms": forms, "first": ids[0], "last": last}
        )
    op.create_index(
        "guests_by_time", "guests", ["created_ms", "id"], postgresql_include=["search_name"]
    )
